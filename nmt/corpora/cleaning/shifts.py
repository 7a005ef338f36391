"""The stretches of a corpus in which each line's translation stands a few lines away.

Each line is compared with the nearby lines of the other side, by length and by a small lexicon. The best
path through these comparisons, which pays for each change of offset, gives the stretches.
"""

import re
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt.backends.cpu.kernels.compiler import kernel
from nmt.base.arrays import Floats, Indices
from nmt.corpora.corpus_cache import SIDES, Texts
from nmt.text.words import UNSPACED

REACH = 10  # lines
OFFSETS = np.arange(-REACH, REACH + 1)
STEM_LETTERS, STEM_HASHES = 4, 1 << 16
ENTRIES = 512  # of the lexicon
SAMPLE_RUNS, RUN_PAIRS, BLOCK_PAIRS = 20, 250, 10_000
FEWEST_PAIRS = 50
FEWEST_SIGHTINGS = 3  # a rarer stem would vouch for whichever line it was first matched with
# In standard deviations of the agreement of unrelated lines: for each shifted line, and for each change.
SHIFT_COST, CHANGE_COST = 0.5, 25.0


class Shift(NamedTuple):
    rows: range
    offset: int  # the source of row `n` is translated by the target of row `n + offset`


class _Stems(NamedTuple):
    stems: Indices  # hashes, of all its lines
    lines: Indices  # for each stem
    log_lengths: Floats


def find_shifts(texts: Texts) -> list[Shift]:
    if len(texts) < FEWEST_PAIRS:
        return []
    matcher = _LineMatcher(texts)
    totals, begun = np.where(OFFSETS == 0, 0, -CHANGE_COST), np.zeros(len(OFFSETS), np.int64)
    best = np.empty((len(texts), 2), np.int64)
    for first in range(0, len(texts), BLOCK_PAIRS):
        scores = matcher.agreement(_sides(texts, first, BLOCK_PAIRS + REACH))[:BLOCK_PAIRS]
        _extend_paths(scores - np.float32(SHIFT_COST) * (OFFSETS != 0), first, totals, begun, best)
    shifts, end = [], len(texts)
    while end:
        column, start = best[end - 1].tolist()
        # In a short stretch of a repetitive list, a line far off can fit better by chance.
        if (offset := int(OFFSETS[column])) and end - start > 3 * abs(offset):
            shifts.append(Shift(range(start, end), offset))
        end = start
    return shifts[::-1]


class _LineMatcher:
    """It learns from runs of lines all over the corpus, and favours no offset."""

    def __init__(self, texts: Texts) -> None:
        starts = range(0, len(texts), max(RUN_PAIRS, len(texts) // SAMPLE_RUNS))
        rows = np.concatenate([np.arange(start, min(start + RUN_PAIRS, len(texts))) for start in starts])
        source, target = sample = _sides(texts.select(rows), 0, len(rows))
        self.entries = _lexicon(source, target)
        self.usual_ratio = np.median(target.log_lengths) - np.median(source.log_lengths)
        likeness = self._likeness(sample)
        self.weights = 1 / (likeness.std(axis=2).mean(axis=1) + 1e-3) * np.array([1, 0.5], np.float32)

    def agreement(self, sides: list[_Stems]) -> Floats:
        """[lines, OFFSETS]"""
        return np.tensordot(self.weights, self._likeness(sides), 1)

    def _likeness(self, sides: list[_Stems]) -> Floats:
        """[2, lines, OFFSETS], by words and by length. A row stands for the earlier of the two lines."""
        source, target = sides
        source_bits, target_bits = (
            np.packbits(_holds(side, stems), axis=1).view(np.uint64)
            for side, stems in zip(sides, self.entries, strict=True)
        )
        source_size, target_size = (np.bitwise_count(bits).sum(axis=1) for bits in (source_bits, target_bits))
        lines = np.arange(len(source_bits))
        likeness = np.empty((2, len(lines), len(OFFSETS)), np.float32)
        for column, offset in enumerate(range(-REACH, REACH + 1)):
            s, t = ((lines + max(0, ahead)).clip(max=lines[-1]) for ahead in (-offset, offset))
            shared = np.bitwise_count(source_bits[s] & target_bits[t]).sum(axis=1)
            likeness[0, :, column] = shared / (source_size[s] + target_size[t] + 4)
            ratio = target.log_lengths[t] - source.log_lengths[s] - self.usual_ratio
            likeness[1, :, column] = -np.abs(ratio).clip(max=1)
        return likeness


def _lexicon(source: _Stems, target: _Stems) -> tuple[Indices, Indices]:
    """Frequent source stems, each with the target stem that is most often near it.

    The word model cannot give these: it learns from lines that belong together, and here none may.
    """
    sources, targets = (
        np.argsort(-np.bincount(side.stems, minlength=STEM_HASHES), kind="stable")[:count]
        for side, count in ((source, ENTRIES), (target, 2 * ENTRIES))
    )
    counts = np.bincount(source.stems, minlength=STEM_HASHES)
    sources[counts[sources] < FEWEST_SIGHTINGS] = counts.argmin()  # a stem that no line holds
    here, there = _holds(source, sources).astype(np.float32), _holds(target, targets).astype(np.float32)
    sums = np.pad(here, ((REACH + 1, REACH), (0, 0))).cumsum(axis=0)
    near = sums[len(OFFSETS) :] - sums[: -len(OFFSETS)]
    together = (near - near.mean(axis=0)).T @ there
    return sources, targets[(together / np.sqrt(there.sum(axis=0) + 5)).argmax(axis=1)]


def _holds(side: _Stems, stems: Indices) -> NDArray[np.bool_]:
    """[lines, stems]"""
    distinct, columns = np.unique(stems, return_inverse=True)
    column_of = np.full(STEM_HASHES, len(distinct))
    column_of[distinct] = np.arange(len(distinct))
    holds = np.zeros((len(side.log_lengths), len(distinct) + 1), bool)
    holds[side.lines, column_of[side.stems]] = True
    return holds.take(columns, axis=1)


def _sides(texts: Texts, first: int, count: int) -> list[_Stems]:
    sides = []
    for side in SIDES:
        text = "\n".join(texts.table[side].slice(first, count).to_numpy()).lower() + "\n"
        codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
        stems, lines = np.empty((2, len(codes)), np.int64)
        found = _hash_stems(codes, _stands_alone(), stems, lines)
        lengths = np.diff(np.flatnonzero(codes == ord("\n")), prepend=-1)
        sides.append(_Stems(stems[:found], lines[:found], np.log(lengths, dtype=np.float32)))
    return sides


@cache
def _stands_alone() -> NDArray[np.bool_]:
    """By code: punctuation, and the characters that are a word or a syllable each."""
    alone = re.compile(f"[!-/:-@\u2010-\u205e\u3001-\u303f\uff01-\uff0f\uac00-\ud7af{UNSPACED}]")
    return np.array([bool(alone.match(chr(code))) for code in range(1 << 16)])


@kernel
def _hash_stems(codes: NDArray[np.uint32], alone: NDArray[np.bool_], stems: Indices, lines: Indices) -> int:
    """Returns how many there are. Cutting true words would take ten times as long."""
    found = line = letters = 0
    for code in codes:
        if code <= 32:
            line, letters = line + (code == 10), 0
            continue
        is_alone = code >= len(alone) or alone[code]
        if is_alone or not letters:
            stems[found], lines[found], found, letters = 0, line, found + 1, 0
        if letters < STEM_LETTERS:
            stems[found - 1] = (stems[found - 1] * 8191 + code) % STEM_HASHES
        letters = 0 if is_alone else letters + 1
    return found


@kernel
def _extend_paths(
    scores: Floats, first: int, totals: NDArray[np.float64], begun: Indices, best: Indices
) -> None:
    """Viterbi's recursion. `best` gets each row's leading column, and where its path took that."""
    leader = best[first - 1, 0] if first else REACH
    for row in range(len(scores)):
        after_change, leader = totals[leader] - CHANGE_COST, 0
        for column in range(len(totals)):
            if totals[column] < after_change:
                totals[column], begun[column] = after_change, first + row
            totals[column] += scores[row, column]
            if totals[column] > totals[leader]:
                leader = column
        best[first + row, 0], best[first + row, 1] = leader, begun[leader]
