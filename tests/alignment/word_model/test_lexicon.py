import numpy as np
import pytest

from nmt.alignment.word_model.blocks import Sentences, block_of
from nmt.alignment.word_model.lexicon import PRIOR, Lexicon, OwnLinks
from nmt.alignment.word_model.pair_table import PairCounts
from nmt.alignment.word_model.vocabulary import Vocabulary

# No word is spelt like one of the other side.
SOURCE, TARGET = {"walked": 9, "walker": 4, "wall": 3, "sun": 2}, {"ging": 8, "gingen": 5, "zyx": 1}
LINKS = {("walked", "ging"): 5, ("walked", "gingen"): 3, ("walker", "gingen"): 1, ("wall", "zyx"): 0.5}


def lexicon_of(links):
    source, target = (Vocabulary(list(side), np.array(list(side.values())), {}) for side in (SOURCE, TARGET))
    ids = np.array([[source.words.index(s), target.words.index(t)] for s, t in links], np.int32)
    return Lexicon(source, target, PairCounts(*ids.T.copy(), np.array(list(links.values()), np.float32)))


def emissions(lexicon, source, target, without=None):
    texts = (
        Sentences(np.arange(len(side), dtype=np.int32), np.array([0, len(side)])) for side in (source, target)
    )
    words = lexicon.source.describe(source), lexicon.target.describe(target)
    return lexicon.emissions(block_of(*texts), *words, without).cells


def plain_probability(word, given, links, frequencies):
    probability, frequencies = 1 / len(frequencies), {word: 1} | frequencies
    for length in (3, 5, None):
        of_given = {pair: count for pair, count in links.items() if pair[0][:length] == given[:length]}
        both = sum(count for (_, other), count in of_given.items() if other[:length] == word[:length])
        share = frequencies[word] / sum(
            n for other, n in frequencies.items() if other[:length] == word[:length]
        )
        probability = (both * share + PRIOR * probability) / (sum(of_given.values()) + PRIOR)
    return probability


def test_emissions_equal_the_plain_formula():
    source, target = [*SOURCE, "walkers", "moth"], [*TARGET, "gingst"]
    forward, backward = emissions(lexicon_of(LINKS), source, target)
    turned = {(t, s): count for (s, t), count in LINKS.items()}
    assert forward == pytest.approx(
        [plain_probability(t, s, LINKS, TARGET) for s in source for t in target], 1e-5
    )
    assert backward == pytest.approx(
        [plain_probability(s, t, turned, SOURCE) for s in source for t in target], 1e-5
    )


def test_leaving_out_a_pairs_links_equals_never_counting_them():
    pair, own = (
        (["sun", "walked"], ["gingen", "zyx"]),
        OwnLinks(np.array([2], np.int32), np.ones(1, np.float32)),
    )
    expected = emissions(lexicon_of(LINKS | {("walked", "gingen"): 2}), *pair)
    np.testing.assert_allclose(emissions(lexicon_of(LINKS), *pair, own), expected, rtol=1e-5)


def test_translations_are_each_words_shares_with_the_likeliest_first():
    found = lexicon_of(LINKS).translations(least_count=1)
    expected = [[0, 0, 5 / 8, 1, 5], [0, 1, 3 / 8, 3 / 4, 3], [1, 1, 1, 1 / 4, 1]]
    np.testing.assert_allclose(np.transpose(found), expected)
