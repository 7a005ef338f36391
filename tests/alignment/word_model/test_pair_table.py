from collections import Counter

import numpy as np

from nmt.alignment.word_model.pair_table import PairCounts, add, counts_in, empty_table, look_up, table_of


def test_behaves_like_a_counter():
    first, second = np.random.default_rng(0).integers(0, 40, (2, 2000), dtype=np.int32) * 50_000_000
    expected = Counter(zip(first.tolist(), second.tolist(), strict=True))
    table = table_of(PairCounts(first, second, np.ones(2000, np.float32)))
    assert all(look_up(table, *pair) == count for pair, count in expected.items())
    assert look_up(table, 1, 1) == 0
    frequent = {(a, b): count for a, b, count in zip(*counts_in(table, 2), strict=True)}
    assert frequent == {pair: count for pair, count in expected.items() if count >= 2}


def test_a_full_table_keeps_counting_the_pairs_it_has():
    table = empty_table(10)
    for number in [*range(100), 0]:
        add(table, number, number, 1.0)
    assert 10 <= len(counts_in(table, 1).amounts) < len(table.keys)
    assert (look_up(table, 0, 0), look_up(table, 99, 99)) == (2, 0)
