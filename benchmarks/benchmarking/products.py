"""Our speed as a share of the rate at which the machine multiplies matrices."""

import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import sentencepiece
from safetensors import safe_open

from . import ours, peers
from .bench import BEAM, DRIVERS, Bench, lines_of
from .processes import run
from .report import Findings, Row, Sample


@dataclass(frozen=True)
class Work:
    """The plain model's multiplications and additions in products with its weights, for one piece."""

    source_piece: int
    target_piece: int


def work_of(shapes: dict[str, list[int]]) -> Work:
    sizes = {name: math.prod(shape) for name, shape in shapes.items() if len(shape) == 2}

    def total(*prefixes: str) -> int:
        return sum(size for name, size in sizes.items() if name.startswith(prefixes))

    keys, once_a_sentence = total("decoder.attention.key."), total("decoder.bridge.")
    output_layer = sizes["embeddings.0"]  # tied or not, it has this shape
    decoder = total("decoder.") - keys - once_a_sentence + output_layer
    return Work(2 * (total("encoder.") + keys), 2 * decoder)


def decoding_share(bench: Bench, sentences_per_second: Sample) -> Findings:
    work = _work(bench.model)
    sources = _mean_pieces(bench.model, bench.input_file(peers.LINES))
    targets = _mean_pieces(bench.model, ours.output_file(bench, peers.LINES, BEAM))
    each = sources * work.source_piece + BEAM * targets * work.target_piece
    rates = _machine_rates(bench)
    measured = ", ".join(f"{name} {rate / 1e9:,.0f}" for name, rate in rates.items())
    note = (
        f"A 320 x 256 x 768 product runs on one core at, in billions of operations a second: {measured}. "
        "nmt is credited with the plain model's products, five hypotheses to each output piece. That counts "
        "work which a look-up table or a shortlist avoids, so the share can pass one."
    )
    return Findings([_share("Beam 5, one core", sentences_per_second, each, rates)], [note])


def training_share(bench: Bench, pieces_per_second: Sample) -> Findings:
    work = _work(bench.model)
    sources, targets = (_mean_pieces(bench.model, bench.data / name) for name in ("train.en", "train.de"))
    each = 3 * (work.source_piece * sources / targets + work.target_piece)  # backward is twice forward
    units = len(bench.cores) if bench.device == "cpu" else 1
    rates = {name: units * rate for name, rate in _machine_rates(bench).items() if "int8" not in name}
    return Findings([_share("Training, two cores", pieces_per_second, each, rates)])


def _share(measure: str, speed: Sample, operations_each: float, rates: dict[str, float]) -> Row:
    best = max(rates, key=rates.__getitem__)
    achieved = Sample([value * operations_each / 1e9 for value in speed.values])
    return Row(f"{measure}, billion operations/s", achieved, f"{best} products", Sample([rates[best] / 1e9]))


def _machine_rates(bench: Bench) -> dict[str, float]:
    return json.loads(
        run([sys.executable, DRIVERS / "time_products.py", bench.device], bench.one_core).output
    )


def _work(model: Path) -> Work:
    with safe_open(model / "model.safetensors", "numpy") as weights:
        return work_of({name: weights.get_slice(name).get_shape() for name in weights.keys()})  # noqa: SIM118


def _mean_pieces(model: Path, text: Path) -> float:
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(next(model.glob("*.model"))))
    return fmean(len(sentence) + 1 for sentence in pieces.encode(lines_of(text)))  # and the end mark
