"""Translate with the engine behind `eole predict`: a file, timed without start-up, or a pipe line by line."""

import argparse
import json
import sys
import time
from pathlib import Path

from eole.config.run import PredictConfig
from eole.inference_engine import InferenceEnginePY

WARM_UP_LINES = 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--source", type=Path, help="without it, answer each line of standard input")
    parser.add_argument("--output", default="")
    parser.add_argument("--beam", type=int, required=True)
    parser.add_argument("--device", required=True)
    parser.add_argument("--dtype", required=True)
    parser.add_argument("--batch-size", type=int, required=True)
    args = parser.parse_args()

    engine = InferenceEnginePY(
        PredictConfig(
            model_path=args.model,
            src=str(args.source),
            output=args.output,
            beam_size=args.beam,
            top_k=1 if args.beam == 1 else 0,  # with a beam of one, Eole samples unless told not to
            compute_dtype=args.dtype,
            batch_size=args.batch_size,
            gpu_ranks=[0] if args.device == "cuda" else [],
        )
    )
    if args.source is None:
        for line in sys.stdin:
            _, _, translations = engine.infer_list([line.rstrip("\n")])
            print(translations[0][0], flush=True)
    else:
        engine.infer_list(args.source.read_text("utf-8").splitlines()[:WARM_UP_LINES])
        started, cpu_started = time.perf_counter(), time.process_time()
        engine.infer_file()
        seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
        print(json.dumps({"seconds": seconds, "cpu_seconds": cpu_seconds}))
    engine.terminate()


if __name__ == "__main__":
    main()
