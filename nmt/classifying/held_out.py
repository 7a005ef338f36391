"""Choosing a classifier's validation examples, when the user has given none."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence

SHARE = 0.1
MOST = 1000
MOST_SHARE = 0.3  # a rare class is not worth more speakers than this


def held_out_groups(groups: Sequence[str], labels: Sequence[str]) -> set[str]:
    """Whole groups, such as speakers, that make up a tenth of each class and leave some of it to train on.

    An example whose group is empty stays in training.
    """
    members: dict[str, Counter[str]] = defaultdict(Counter)
    for group, label in zip(groups, labels, strict=True):
        members[group][label] += 1
    sizes, share = Counter(labels), min(SHARE, MOST / len(labels))
    taken: Counter[str] = Counter()
    chosen: set[str] = set()
    for group in sorted(filter(None, members), key=lambda name: hashlib.sha256(name.encode()).digest()):
        counts = members[group]
        wanted = any(taken[label] < max(1, share * sizes[label] - counts[label] / 2) for label in counts)
        spared = all(taken[label] + counts[label] < sizes[label] for label in counts)
        if wanted and spared and taken.total() < MOST_SHARE * len(labels):
            chosen.add(group)
            taken += counts
    return chosen
