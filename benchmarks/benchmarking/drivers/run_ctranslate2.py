"""Time CTranslate2 on a file, tokenising included, with each batch's output length forced."""

import argparse
import json
import os
import time
from pathlib import Path
from statistics import fmean
from typing import Any

import sentencepiece

BATCH_SIZE = 64

# Left to itself, CTranslate2 uses MKL on Intel processors and oneDNN on others.
LIBRARIES = {
    "default": {},
    "mkl": {"CT2_USE_MKL": "1"},
    "mkl-packed": {"CT2_USE_MKL": "1", "CT2_USE_EXPERIMENTAL_PACKED_GEMM": "1", "CT2_PACKED_GEMM": "1"},
    "onednn": {"CT2_USE_MKL": "0"},
}


def lines_of(file: Path) -> list[str]:
    return file.read_text("utf-8").removesuffix("\n").split("\n")


def translate(translator: Any, pieces: Any, lines: list[str], lengths: list[int], beam: int) -> list[str]:
    sources = pieces.encode(lines, out_type=str, add_eos=True, num_threads=1)
    order = sorted(range(len(lines)), key=lambda index: len(sources[index]))
    translations = [""] * len(lines)
    for start in range(0, len(order), BATCH_SIZE):
        batch = order[start : start + BATCH_SIZE]
        # One length holds for a whole call. The mean gives as many pieces in all as ours has.
        length = round(fmean(lengths[index] for index in batch))
        results = translator.translate_batch(
            [sources[index] for index in batch],
            beam_size=beam,
            min_decoding_length=length,
            max_decoding_length=length,
        )
        for index, result in zip(batch, results, strict=True):
            translations[index] = pieces.decode(result.hypotheses[0])
    return translations


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--pieces", required=True)
    parser.add_argument("--source", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--as-long-as", type=Path, required=True, help="translations whose lengths to match")
    parser.add_argument("--beam", type=int, required=True)
    parser.add_argument("--device", required=True)
    parser.add_argument("--dtype", required=True)
    parser.add_argument("--library", choices=LIBRARIES, required=True)
    args = parser.parse_args()

    os.environ.update(LIBRARIES[args.library])
    import ctranslate2  # reads those variables as it loads

    translator = ctranslate2.Translator(args.model, args.device, compute_type=args.dtype, intra_threads=1)
    pieces = sentencepiece.SentencePieceProcessor(model_file=args.pieces)
    ours = lines_of(args.as_long_as)
    lengths = [len(ids) for ids in pieces.encode(ours, add_eos=True)]
    lines = lines_of(args.source)
    translate(translator, pieces, lines[:BATCH_SIZE], lengths, args.beam)

    started, cpu_started = time.perf_counter(), time.process_time()
    translations = translate(translator, pieces, lines, lengths, args.beam)
    args.output.write_text("".join(f"{line}\n" for line in translations), "utf-8")
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started
    print(json.dumps({"seconds": seconds, "cpu_seconds": cpu_seconds}))


if __name__ == "__main__":
    main()
