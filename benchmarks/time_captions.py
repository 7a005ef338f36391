"""Time captioning a folder beside its CNN alone, in turns, with both already loaded.

python benchmarks/time_captions.py runs/captions photos/
"""

import argparse
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import median

import nmt
from nmt.base.hardware import choose_device, choose_threads
from nmt.base.workers import Workers
from nmt.tasks.captions.cnn import Cnn
from nmt.tasks.inputs import PICTURES, files_at, media_at

ROUNDS = 5


def seconds_of(results: Iterable[object]) -> float:
    started = time.perf_counter()
    for _ in results:
        pass
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    captioner, files = nmt.Captioner.load(args.model), files_at([args.folder], PICTURES)
    cnn = Cnn(captioner.model.settings.image, choose_device(None))
    workers = Workers(choose_threads(None, cnn.device), torch_threads=1)
    pixels = [cnn.read(media_at(file)) for file in files]
    captioner.caption(files[0])  # loads the kernels
    rounds = [
        (seconds_of(captioner.caption_all(files)), seconds_of(workers.stream(cnn, pixels, cnn.batch)))
        for _ in range(ROUNDS)
    ]
    ratios, rate = [whole / alone for whole, alone in rounds], len(files) / median(one for one, _ in rounds)
    print(f"{rate:.1f} images/s; {median(ratios):.2f} times the CNN ({min(ratios):.2f} to {max(ratios):.2f})")


if __name__ == "__main__":
    main()
