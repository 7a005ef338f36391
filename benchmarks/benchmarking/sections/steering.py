"""What a memory and a glossary add to the time of translating a file."""

import re
from collections import Counter
from itertools import product
from random import Random

from .. import ours
from ..bench import BEAM, Bench, lines_of, write_lines
from ..processes import Command, run
from ..report import Findings, Row, Sample, Target

LINES, TERMS = 2500, 1000
WORD = re.compile(r"\w{4,}")
LEAST_DICE = 0.4


def dictionary(pairs: list[tuple[str, str]]) -> dict[str, str]:
    """Each source word with the target word that goes with it most, the commonest first."""
    sources, targets, together = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    for source, target in pairs:
        words = sorted(set(WORD.findall(source.lower()))), sorted(set(WORD.findall(target)))
        sources.update(words[0])
        targets.update(words[1])
        together.update(product(*words))
    dice = {(a, b): 2 * count / (sources[a] + targets[b]) for (a, b), count in together.items() if count > 1}
    best = {a: b for a, b in sorted(dice, key=dice.__getitem__) if dice[a, b] >= LEAST_DICE}
    return {word: best[word] for word, _ in sources.most_common() if word in best}


def measure(bench: Bench) -> Findings:
    lines = bench.sentences[:LINES]
    pairs = list(zip(*(lines_of(bench.data / f"train.{code}") for code in ("en", "de")), strict=True))
    given, terms = set(lines), list(dictionary(pairs).items())
    remembered = [pair for pair in pairs if pair[0] not in given][:10_000]
    for side, code in enumerate(("en", "de")):
        write_lines(bench.scratch / f"memory.{code}", [pair[side] for pair in remembered])
    flags: dict[str, Command] = {
        "": [],
        f"A memory of {len(remembered):,} pairs": ["--memory", bench.scratch / "memory"],
    }
    count = min(TERMS, len(terms))
    for kind, chosen in ("random", Random(0).sample(terms, count)), ("commonest", terms[:count]):
        file = write_lines(bench.scratch / f"{kind}.tsv", ["\t".join(term) for term in chosen])
        known = dict(chosen).keys()
        share = sum(not known.isdisjoint(WORD.findall(line.lower())) for line in lines) / len(lines)
        flags[f"A glossary of {count:,} {kind} terms, in {share:.0%} of the lines"] = ["--glossary", file]

    def seconds(count: int, own: Command) -> tuple[float, float]:
        files: Command = [bench.input_file(count), "-o", bench.scratch / "steered.txt", *own]
        finished = run(ours.translate_command(bench, bench.one_core, BEAM, files), bench.one_core)
        return finished.seconds, finished.peak_megabytes

    for own in flags.values():  # indexes the memory
        seconds(1, own)
    samples = {name: Sample() for name in flags}
    for _, (name, own) in product(range(bench.rounds), flags.items()):
        (idle, _), (busy, peak) = seconds(1, own), seconds(LINES, own)
        samples[name].add(busy - idle, peak)
    plain = samples.pop("")
    note = (
        f"A memory and a glossary are timed on {len(lines):,} lines at beam 5 on one core, less start-up. "
        "The memory holds other lines of the corpus, and the terms are pairs of its words that go together."
    )
    rows = [
        Row(f"{name}, s", own, "without", plain, Target("at most", 1.25)) for name, own in samples.items()
    ]
    return Findings(rows, [note])
