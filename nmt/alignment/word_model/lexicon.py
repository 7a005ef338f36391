"""How probable a word is as the translation of another, from counts of the links between them.

One set of counts serves both directions. A rare word leans on the words that begin as it does (its
*stem*), and a word never seen has only those, and its spelling.
"""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt.alignment.word_model.forward_backward import Floats
from nmt.alignment.word_model.pair_table import PairCounts, PairTable, look_up, table_of
from nmt.ops.compiler import allocating, inlined_allocating

STEM_LENGTH = 5
STEM_PRIOR = 10.0  # a word's stem has the say of this many of the word's own links
UNIFORM_PRIOR = 10.0  # and the uniform distribution that of this many of the stem's
SAME_STEM_LINKS = 1.0  # credited to two words that begin alike: names, numbers, cognates
NULL_SHARE = 0.2
UNLINKED_PRIOR = 0.1

# All that compiled code knows of a word. Ids go by falling frequency.
WORD = np.dtype(
    [
        ("id", np.int32),
        ("stem", np.int32),
        ("links", np.float32),
        ("stem_links", np.float32),
        ("share_of_stem", np.float32),
        ("null", np.float32),  # its probability from no word
    ]
)
Words = NDArray[np.void]


def fold(word: str) -> str:
    """The form under which a word is counted."""
    return unicodedata.normalize("NFKC", word).casefold()


def stem_of(word: str) -> str:
    """The first letters, without accents. Decomposing also spells a Hangul syllable as its letters."""
    letters = [letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter)]
    return "".join(letters[:STEM_LENGTH])


class Vocabulary:
    """One language's folded words, the most frequent first, and the compounds that its text is cut into."""

    def __init__(
        self,
        words: list[str],
        frequencies: NDArray[np.int64],
        compounds: dict[str, int],
        stem_ids: dict[str, int],
    ) -> None:
        """The two languages share `stem_ids`, and each adds its own stems to it."""
        self.words = words
        self.frequencies = frequencies
        self.compounds = compounds
        self.stem_ids = stem_ids
        self.ids = {word: index for index, word in enumerate(words)}
        self.stems = np.array([stem_ids.setdefault(stem_of(word), len(stem_ids)) for word in words], np.int32)


class Side:
    """One language's words, with what the counts say of each."""

    def __init__(self, vocabulary: Vocabulary, linked: NDArray[np.int32], amounts: NDArray[np.float32]):
        self.vocabulary = vocabulary
        stems, frequencies, stem_count = vocabulary.stems, vocabulary.frequencies, len(vocabulary.stem_ids)
        links = np.bincount(linked, amounts, len(stems))
        unlinked = np.maximum(frequencies - links, 0) + UNLINKED_PRIOR
        self._stem_links = np.bincount(stems, links, stem_count)
        self._stem_frequencies = np.bincount(stems, frequencies, stem_count)
        self._unseen_null = NULL_SHARE * UNLINKED_PRIOR / unlinked.sum()

        self.known: Words = np.empty(len(stems), WORD)
        self.known["id"] = np.arange(len(stems))
        self.known["stem"] = stems
        self.known["links"] = links
        self.known["stem_links"] = self._stem_links[stems]
        self.known["share_of_stem"] = frequencies / self._stem_frequencies[stems]
        self.known["null"] = NULL_SHARE * unlinked / unlinked.sum()

    def describe(self, words: Sequence[str], new_stems: dict[str, int]) -> Words:
        """The two sides of a pair share `new_stems`, so that an unseen name finds itself."""
        described = np.empty(len(words), WORD)
        for position, word in enumerate(map(fold, words)):
            index = self.vocabulary.ids.get(word)
            described[position] = self._unseen(word, new_stems) if index is None else self.known[index]
        return described

    def _unseen(self, word: str, new_stems: dict[str, int]) -> np.void:
        stem, stem_ids = stem_of(word), self.vocabulary.stem_ids
        if stem in stem_ids:
            stem_id = stem_ids[stem]
            stem_links, share = self._stem_links[stem_id], 1 / (self._stem_frequencies[stem_id] + 1)
        else:
            stem_id = new_stems.setdefault(stem, len(stem_ids) + len(new_stems))
            stem_links, share = 0, 1
        return np.array([(len(self.known), stem_id, 0, stem_links, share, self._unseen_null)], WORD)[0]


class LinkTables(NamedTuple):
    words: PairTable
    stems: PairTable
    source_size: int
    target_size: int


class Lexicon:
    def __init__(self, source: Vocabulary, target: Vocabulary, counts: PairCounts) -> None:
        """`counts` holds the expected number of links for pairs of a source id and a target id."""
        self.counts = counts
        self.source = Side(source, counts.first, counts.amounts)
        self.target = Side(target, counts.second, counts.amounts)
        by_stem = PairCounts(source.stems[counts.first], target.stems[counts.second], counts.amounts)
        self.tables = LinkTables(table_of(counts), table_of(by_stem), len(source.words), len(target.words))


class Emissions(NamedTuple):
    forward: Floats  # [T, S]: p(target word | source word)
    backward: Floats  # [S, T]: p(source word | target word)


@inlined_allocating
def _probability(word: np.void, given: np.void, links: float, stem_links: float, size: int) -> float:
    by_stem = stem_links * word["share_of_stem"] + UNIFORM_PRIOR / size
    by_stem /= given["stem_links"] + UNIFORM_PRIOR
    return (links + STEM_PRIOR * by_stem) / (given["links"] + STEM_PRIOR)


@allocating
def emissions_of(tables: LinkTables, source: Words, target: Words) -> Emissions:
    forward = np.empty((len(target), len(source)))
    backward = np.empty((len(source), len(target)))
    word_table, stem_table = tables.words, tables.stems
    for t in range(len(target)):
        for s in range(len(source)):
            stem_links = look_up(stem_table, source[s]["stem"], target[t]["stem"])
            links = look_up(word_table, source[s]["id"], target[t]["id"]) if stem_links > 0 else 0.0
            if source[s]["stem"] == target[t]["stem"]:
                links += SAME_STEM_LINKS
            forward[t, s] = _probability(target[t], source[s], links, stem_links, tables.target_size)
            backward[s, t] = _probability(source[s], target[t], links, stem_links, tables.source_size)
    return Emissions(forward, backward)
