from collections import Counter

import numpy as np

from nmt.alignment.word_model import pair_table
from nmt.alignment.word_model.pair_table import PairCounts, PairTable


def test_behaves_like_a_counter_as_it_grows():
    first, second = np.random.default_rng(0).integers(0, 40, (2, 2000), dtype=np.int32) * 50_000_000
    expected, table = Counter(zip(first[:1000].tolist(), second[:1000].tolist(), strict=True)), PairTable()
    for part in np.split(np.arange(1000), 10):
        table.add(PairCounts(first[part], second[part], np.ones(100, np.float32)))
    assert {(a, b): count for a, b, count in zip(*table.counts(), strict=True)} == expected
    found = np.empty(2000, np.float32)
    table.look_up(first, second, found)
    assert found.tolist() == [expected[pair] for pair in zip(first.tolist(), second.tolist(), strict=True)]


def test_a_full_table_forgets_the_smallest_counts(monkeypatch):
    monkeypatch.setattr(pair_table, "MAX_PAIRS", 50)
    table = PairTable()
    for number in range(1, 1000):
        ids = np.array([0, number], np.int32)
        table.add(PairCounts(ids, ids, np.array([1, 1 / number], np.float32)))
    counts = table.counts()
    assert len(counts.amounts) < 200
    assert counts.amounts[counts.first == 0].tolist() == [999]
