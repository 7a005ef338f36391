"""Choosing links from the probabilities that the two directions give them."""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from nmt.alignment.word_model.bulk_links import LinkedPairs
from nmt.base.arrays import Floats
from nmt.base.links import Link, Method, WordPair

_NEIGHBOURS = [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]


def choose_all_links(linked: LinkedPairs, method: Method) -> Iterator[list[Link]]:
    """For each pair. A link's confidence is its mean probability in both directions."""
    if method == "mean":
        source, target, confidences, starts = (column.tolist() for column in linked.links())
        links = map(Link._make, zip(source, target, confidences, strict=True))
        return (list(islice(links, end - start)) for start, end in pairwise(starts))
    return (
        combine_best_links(*linked.matrices(n), method) if size else []
        for n, size in enumerate(np.diff(linked.cells))
    )


def combine_best_links(forward: Floats, backward: Floats, method: Method) -> list[Link]:
    """Both are [S, T]. Each direction offers the likeliest link of every word that it writes."""
    one_way = {(source, target) for target, source in best_partners(forward.T)}
    other_way = best_partners(backward)
    if method == "intersection":
        chosen = one_way & other_way
    elif method == "union":
        chosen = one_way | other_way
    else:
        chosen = grow_diag_final_and(one_way, other_way)
    confidence = ((forward + backward) / 2).clip(max=1)
    return [Link(source, target, float(confidence[source, target])) for source, target in sorted(chosen)]


def best_partners(probabilities: Floats) -> set[WordPair]:
    """(row, likeliest column) for each row in which that column is likelier than the null."""
    linked = np.flatnonzero(probabilities.max(axis=1) > 1 - probabilities.sum(axis=1))
    return set(zip(linked.tolist(), probabilities.argmax(axis=1)[linked].tolist(), strict=True))


def grow_diag_final_and(one_way: set[WordPair], other_way: set[WordPair]) -> set[WordPair]:
    """The heuristic of Koehn and others (2005). It starts from the links that both directions have.

    It adds a link of either direction that touches a chosen one, if one of its words is still free.
    Last, it adds those whose words are both free.
    """
    chosen, candidates = one_way & other_way, one_way ^ other_way
    sources, targets = {source for source, _ in chosen}, {target for _, target in chosen}

    def choose(source: int, target: int) -> None:
        chosen.add((source, target))
        sources.add(source)
        targets.add(target)

    size = -1
    while size < len(chosen):
        size = len(chosen)
        for source, target in sorted(candidates - chosen):
            touches = any((source + down, target + across) in chosen for down, across in _NEIGHBOURS)
            if touches and (source not in sources or target not in targets):
                choose(source, target)
    for source, target in [*sorted(one_way), *sorted(other_way)]:
        if source not in sources and target not in targets:
            choose(source, target)
    return chosen
