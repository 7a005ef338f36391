"""Run `nmt train`, and then print what a target piece cost in matrix products, and what one core can do.

    count_products.py OUT ARGUMENT...

Both are in operations, of which a multiply-add is two. The run may be ended by SIGTERM.
"""

import json
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import mean, median
from typing import Any

import torch
from safetensors.numpy import load_file

from nmt.backends.cpu.backward.output_loss import ScoredPieces
from nmt.backends.cpu.kernels.tiles import HAS_BFLOAT16
from nmt.cli.main import main

ROWS, DEPTH, COLUMNS = 320, 256, 768
BY_SOURCE_PIECE = "encoder.", "decoder.attention.key."
BY_TARGET_PIECE = "decoder."
BY_SENTENCE = "decoder.bridge"


def train(folder: Path, arguments: list[str]) -> float:
    """Returns how many pieces the sampled output layer scored, on average."""
    drawn, counts = ScoredPieces.drawn, []

    def counting(certain: Any, sample: int, *rest: Any) -> ScoredPieces:
        scored = drawn(certain, sample, *rest)
        if sample:
            counts.append(len(scored.pieces))
        return scored

    ScoredPieces.drawn = counting  # type: ignore[assignment, method-assign]
    with suppress(SystemExit):
        main(["train", *arguments, "--out", str(folder)])
    return mean(counts)


def operations_a_piece(folder: Path, scored_pieces: float) -> float:
    """Each weight takes part in three products: forward, and for the gradients of its input and itself."""
    config = json.loads((folder / "config.json").read_text())
    weights = scored_pieces * config["settings"]["model"]["embedding_size"]
    for name, values in load_file(folder / "model.safetensors").items():
        if values.ndim == 2 and name.startswith(BY_SOURCE_PIECE):
            weights += values.size / config["corpus"]["length_ratio"]
        elif values.ndim == 2 and name.startswith(BY_TARGET_PIECE) and not name.startswith(BY_SENTENCE):
            weights += values.size
    return 3 * 2 * weights


def operations_a_second() -> float:
    """Of torch on one core, in the type that training uses here."""
    torch.set_num_threads(1)
    kind = torch.bfloat16 if HAS_BFLOAT16 else torch.float32
    left, right = torch.randn(ROWS, DEPTH, dtype=kind), torch.randn(DEPTH, COLUMNS, dtype=kind)
    seconds = []
    for _ in range(500):
        started = time.perf_counter()
        torch.mm(left, right)
        seconds.append(time.perf_counter() - started)
    return 2 * ROWS * DEPTH * COLUMNS / median(seconds)


if __name__ == "__main__":
    out = Path(sys.argv[1])
    print(json.dumps([operations_a_piece(out, train(out, sys.argv[2:])), operations_a_second()]))
