"""How much each link counts in training.

The two directions learn to agree (Liang, Taskar and Klein 2006): a link is counted by the product of
its probabilities in both. That stops a rare word from collecting every word that has no translation.
"""

import numpy as np

from nmt.alignment.word_model.blocks import Block, Ids
from nmt.alignment.word_model.lexicon import BothWays, OwnLinks
from nmt.alignment.word_model.pair_table import PairCounts
from nmt.ops.compiler import inlined, kernel
from nmt.values.arrays import Floats

TRACE = 0.1  # of the amount that each cell would have if nothing were known


def agreed_links(block: Block, links: BothWays, neighbour_share: float) -> tuple[PairCounts, OwnLinks]:
    """The amount of each cell that has more than a trace: by its two words, and by its place.

    Only one direction can give "Rettungsweste" both "life" and "jacket". The product alone would teach
    it to drop one, so a link also counts for `neighbour_share` if it extends an agreed link to the next word.
    """
    sources, targets, cells = np.empty((3, block.cells[-1]), np.int32)
    amounts = np.empty(block.cells[-1], np.float32)
    size = _agree(
        block,
        links,
        links.forward * links.backward,
        neighbour_share,
        PairCounts(sources, targets, amounts),
        cells,
    )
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
