import re

import pytest

from nmt.corpora.toy_grammar import generate_pairs

PAIRS = generate_pairs(30_000, seed=1)


def test_pairs_are_distinct_and_follow_the_seed():
    assert len({pair.source for pair in PAIRS}) == len({pair.target for pair in PAIRS}) == 30_000
    assert generate_pairs(50, seed=1) == PAIRS[:50] != generate_pairs(50, seed=2)


@pytest.mark.parametrize(
    ("english", "german"),
    [
        (r"^The \w+ picks up the \w+\.$", r"^D\w+ \w+ hebt d\w+ \w+ auf\.$"),
        (r"that the \w+ picks up", r", dass .* aufhebt\.$"),
        (r"that the \w+ have thrown away", r", dass die .* weggeworfen haben\.$"),
        (r"^Today the \w+ can unpack", r"^Heute k(ann|önnen) d\w+ .* auspacken\.$"),
        (r"^Because .*, the \w+ sees", r"^Weil .*, sieht d"),
        (r"[Aa]n old man", r"[Ee]in alter Mann"),
        (r"[Tt]he young girls", r"[Dd]ie jungen Mädchen"),
        (r"a red ball", r"einen roten Ball"),
        (r"a new book", r"ein neues Buch"),
        (r"two green lamps", r"zwei grüne Lampen"),
        (r"in the garden", r"im Garten"),
        (r"in a kitchen", r"in einer Küche"),
    ],
)
def test_german_order_and_agreement(english, german):
    targets = [pair.target for pair in PAIRS if re.search(english, pair.source)]
    assert targets
    assert [target for target in targets if not re.search(german, target)] == []
