"""Choosing links from the probabilities that the two directions give them."""

from nmt.alignment.methods import Method
from nmt.alignment.word_model.forward_backward import Floats
from nmt.values.links import Link, WordPair

THRESHOLD = 0.5

_NEIGHBOURS = [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]


def choose_links(forward: Floats, backward: Floats, method: Method = "mean") -> list[Link]:
    """`forward` is [T, S] and `backward` is [S, T]. A link's confidence is its mean probability in both."""
    confidence = (forward.T + backward) / 2
    if method == "mean":
        chosen = set(zip(*(axis.tolist() for axis in (confidence > THRESHOLD).nonzero()), strict=True))
    else:
        one_way = {(source, target) for target, source in best_partners(forward)}
        other_way = best_partners(backward)
        if method == "intersection":
            chosen = one_way & other_way
        elif method == "union":
            chosen = one_way | other_way
        else:
            chosen = grow_diag_final_and(one_way, other_way)
    return [Link(source, target, float(confidence[source, target])) for source, target in sorted(chosen)]


def best_partners(probabilities: Floats) -> set[WordPair]:
    """(row, likeliest column) for each row in which that column is likelier than the null."""
    null = 1 - probabilities.sum(axis=1)
    linked = probabilities.max(axis=1, initial=0) > null
    return {(row, int(probabilities[row].argmax())) for row in linked.nonzero()[0].tolist()}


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
