"""Training the word HMM by expectation-maximisation, with no gold links.

The two directions learn to agree (Liang, Taskar and Klein 2006): a link is counted by the product of
its probabilities in both. That stops a rare word from collecting every word that has no translation.
"""

import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nmt.alignment.word_model.blocks import Block, Ids
from nmt.alignment.word_model.hmm import JUMPS, ROWS, JumpCounts, WordHmm, estimate_jumps, plain_jumps
from nmt.alignment.word_model.lexicon import BothWays, Lexicon, OwnLinks
from nmt.alignment.word_model.pair_table import PairCounts, PairTable
from nmt.alignment.word_model.training_text import TimeBudget, TrainingBlocks, read_text
from nmt.backends.cpu.kernels.compiler import inlined, kernel
from nmt.base.arrays import Floats
from nmt.base.messages import progress
from nmt.base.workers import Workers

ORDERLESS_ROUNDS = 2  # of IBM Model 1, which ignores word order and so cannot start off wrong
ROUNDS = 5
# The first rounds only learn the common words and jumps, for which a part of a large corpus is enough.
EARLY_ROUNDS, EARLY_BLOCKS = 4, 500
# The rounds that are always run, if need be on fewer pairs. The last makes the lexicon that is kept.
TIME_SHARES = 1, 1, 2, 2, 3
COUNTING_SHARE = 0.85  # of a round's time; the rest makes a model of the counts
SMALLEST_SHARE = 1e-4  # of the links of one of its words, which a pair needs to be kept
NEIGHBOUR_SHARE = 0.15  # of a link, for one that only lies beside an agreed link
TRACE = 0.1  # of the amount that each cell would have if nothing were known


class _Counts(NamedTuple):
    links: PairCounts
    own: OwnLinks
    jumps: Floats  # [2 directions, 3 fields of JumpCounts, ROWS, JUMPS]


def train_hmm(
    pairs: Iterable[tuple[str, str]],
    *,
    threads: int = 1,
    seed: int = 0,
    seconds: float | None = None,
    rounds: int = ROUNDS,
    max_pairs: int | None = None,
) -> WordHmm:
    """Learn from the pairs, or from a sample of `max_pairs`. Raises `NoUsablePairs` if there are none.

    To finish in about `seconds`, reading included, it drops rounds and then pairs. Without that limit,
    the result is always the same, whatever the number of threads.
    """
    if seconds is not None:
        # Compiling would otherwise leave the first rounds no time.
        started = time.monotonic()
        train_hmm([("a", "b")], rounds=1)
        seconds = max(seconds - (time.monotonic() - started), seconds / 2)
    budget = TimeBudget(seconds)
    learner = _Learner(read_text(pairs, max_pairs, seed, budget), threads)
    everything, all_rounds = len(learner.text.blocks), ORDERLESS_ROUNDS + rounds
    sizes = [min(everything, EARLY_BLOCKS) if n < EARLY_ROUNDS else everything for n in range(all_rounds)]
    sizes[-1] = everything
    shares, block_seconds = TIME_SHARES[:all_rounds], 0.0
    with progress("Learning", "blocks", sum(sizes)) as advance:
        for finished, size in enumerate(sizes):
            numbers: Iterable[int] = range(size)
            if finished < len(shares):
                numbers = budget.within(numbers, COUNTING_SHARE * shares[finished] / sum(shares[finished:]))
            elif size * block_seconds > COUNTING_SHARE * budget.left:
                break  # a round over fewer pairs would forget more than it learns
            started = time.monotonic()
            counted = learner.improve(numbers, finished >= ORDERLESS_ROUNDS, advance)
            block_seconds = (time.monotonic() - started) / counted
    return learner.hmm


class _Learner:
    def __init__(self, text: TrainingBlocks, threads: int) -> None:
        self.text, self._workers = text, Workers(threads)
        self.hmm = WordHmm(
            Lexicon(text.source, text.target, PairTable().counts()), plain_jumps(), plain_jumps()
        )
        self._own_links: dict[int, OwnLinks | None] = {}  # of each block that the last round counted

    def improve(self, numbers: Iterable[int], use_order: bool, advance: Callable[[int], object]) -> int:
        """One round: make a new model of the counts that this one expects. Returns the blocks counted."""
        links, jumps = PairTable(len(self.hmm.lexicon.counts.amounts)), np.zeros((2, 3, ROWS, JUMPS))
        own_links = []
        # The counts are added in the blocks' order, so the number of threads changes no sum.
        for counts in self._workers.stream(lambda one: self._count(one[0], use_order), numbers, 1):
            links.add(counts.links)
            jumps += counts.jumps
            # In the first round every cell has a share, which would be much to keep and is little to gain.
            own_links.append(counts.own if len(self.hmm.lexicon.counts.amounts) else None)
            advance(1)
        self._own_links = dict(enumerate(own_links))
        counted = self.text.blocks[: len(own_links)]
        source = self.text.source.counted_in([block.source for block in counted])
        target = self.text.target.counted_in([block.target for block in counted])
        lexicon = Lexicon(source, target, _pruned(links.counts()))
        if use_order:
            self.hmm = WordHmm(lexicon, *(estimate_jumps(JumpCounts(*counts)) for counts in jumps))
        else:
            self.hmm = replace(self.hmm, lexicon=lexicon)
        return len(counted)

    def _count(self, number: int, use_order: bool) -> _Counts:
        block, lexicon = self.text.blocks[number], self.hmm.lexicon
        source, target = lexicon.source.known, lexicon.target.known
        jumps = np.zeros((2, 3, ROWS, JUMPS), np.float32)
        emissions = lexicon.emissions(block, source, target, self._own_links.pop(number, None))
        if use_order:
            counts = JumpCounts(*jumps[0]), JumpCounts(*jumps[1])
            links = self.hmm.link_probabilities(block, source, target, emissions, counts)
        else:
            ignore_order(block, links := emissions.cells)
        return _Counts(*agreed_links(block, links, NEIGHBOUR_SHARE if use_order else 0.0), jumps)


def _pruned(counts: PairCounts) -> PairCounts:
    """Without the pairs that matter to neither of their words."""
    source, target = (np.bincount(ids, counts.amounts)[ids] for ids in (counts.first, counts.second))
    return counts.where(counts.amounts >= SMALLEST_SHARE * np.minimum(source, target))


def agreed_links(block: Block, links: BothWays, neighbour_share: float) -> tuple[PairCounts, OwnLinks]:
    """The amount of each cell that has more than a trace: by its two words, and by its place.

    Only one direction can give "Rettungsweste" both "life" and "jacket". The product alone would teach
    it to drop one, so a link also counts for `neighbour_share` if it extends an agreed link to the next word.
    """
    sources, targets, cells = np.empty((3, block.cells[-1]), np.int32)
    amounts = np.empty(block.cells[-1], np.float32)
    agreed = links.forward * links.backward
    size = _agree(block, links, agreed, neighbour_share, PairCounts(sources, targets, amounts), cells)
    own = OwnLinks(cells[:size].copy(), amounts[:size].copy())  # they are kept, and the rest need not be
    return PairCounts(sources[:size], targets[:size], own.amounts), own


@kernel
def _agree(
    block: Block, links: BothWays, agreed: Floats, neighbour_share: float, out: PairCounts, cells: Ids
) -> int:
    cell = size = 0
    for n in range(len(block.cells) - 1):
        source = block.source.ids[block.source.starts[n] : block.source.starts[n + 1]]
        target = block.target.ids[block.target.starts[n] : block.target.starts[n + 1]]
        least = TRACE / (len(source) * len(target))
        for s in range(len(source)):
            for t in range(len(target)):
                left = agreed[cell - 1] if t > 0 else 0
                right = agreed[cell + 1] if t + 1 < len(target) else 0
                above = agreed[cell - len(target)] if s > 0 else 0
                below = agreed[cell + len(target)] if s + 1 < len(source) else 0
                beside = links.forward[cell] * (left + right) + links.backward[cell] * (above + below)
                amount = agreed[cell] + neighbour_share * beside
                out.first[size], out.second[size], out.amounts[size] = source[s], target[t], amount
                cells[size] = cell
                size += amount > least
                cell += 1
    return size


@kernel
def ignore_order(block: Block, emissions: BothWays) -> None:
    """Turn emissions into the link probabilities of IBM Model 1, in place.

    There is no null yet: with nothing learnt it would take every frequent word, and keep it.
    """
    for n in range(len(block.cells) - 1):
        first, last = block.cells[n], block.cells[n + 1]
        targets = block.target.starts[n + 1] - block.target.starts[n]
        for t in range(targets):
            _normalise(emissions.forward, first + t, last, targets)
        for row in range(first, last, targets):
            _normalise(emissions.backward, row, row + targets, np.int64(1))


@inlined
def _normalise(cells: Floats, first: int, end: int, step: int) -> None:
    total = np.float32(0)
    for cell in range(first, end, step):
        total += cells[cell]
    for cell in range(first, end, step):
        cells[cell] /= total
