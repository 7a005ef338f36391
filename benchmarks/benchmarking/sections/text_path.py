"""The other models' own text, paragraphs and markup included, against CTranslate2 on the same pieces."""

import math
from pathlib import Path

import nmt
from nmt.search.search_options import SearchOptions

from .. import ours, peers
from ..bench import BEAM, Bench, Validation, lines_of, write_lines
from ..report import Findings, Row, Sample, Target
from .decoding import WORK_SECONDS


def measure(bench: Bench) -> Findings:
    note = (
        "On the whole text path, nmt cuts lines into sentences, protects their markup and puts it back. It "
        "reads the file several times over, so that its timing is steady. CTranslate2 is handed the "
        "sentences as nmt's model read them, and has the same pieces."
    )
    return Findings([_row(bench, other) for other in bench.other_models], [note] * bool(bench.other_models))


def _row(bench: Bench, other: Validation) -> Row:
    lines = lines_of(other.source)

    def seconds_and_peak(given: list[str]) -> tuple[float, float]:
        source = write_lines(bench.scratch / "lines.txt", given)
        finished = ours.translate_file(bench, other.model, source, bench.scratch / "out.txt", bench.one_core)
        return finished.seconds, finished.peak_megabytes

    read, written = _sentences(bench, other.model, lines)
    peer = peers.ctranslate2(bench, BEAM, written, other.model / "sentencepiece.model")
    setting = peer.fastest_setting(read)
    pilot = seconds_and_peak(lines)[0] - seconds_and_peak(lines[:1])[0]
    repeated = lines * math.ceil(WORK_SECONDS / max(pilot, 0.1))
    our_rates, their_rates = Sample(), Sample()
    for _ in range(bench.rounds):
        (idle, _), (seconds, peak) = seconds_and_peak(lines[:1]), seconds_and_peak(repeated)
        our_rates.add((len(repeated) - 1) / (seconds - idle), peak)
        decoded = peer.translate(read, setting)
        their_rates.add(len(lines) / decoded.seconds, decoded.peak_megabytes)
    name = f"Beam 5 on {other.name}, whole text path, one core, lines/s"
    return Row(name, our_rates, peers.TINY_TRANSFORMER, their_rates, Target("at least", 3))


def _sentences(bench: Bench, model: Path, lines: list[str]) -> tuple[Path, Path]:
    """Files of what the model read and wrote, with a line for each of its runs."""
    found = nmt.Translator.load(model, device=bench.device).search(lines, SearchOptions())
    runs = [run for [best] in found for run in best.sentences]
    return (
        write_lines(bench.scratch / "read.txt", [run.segment.text for run in runs]),
        write_lines(bench.scratch / "written.txt", [run.own_text for run in runs]),
    )
