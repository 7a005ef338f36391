"""Pairs in a related language, rewritten word by word so that they pass for pairs in the small one.

No text between the two is needed. Two words that translate the same word of a third language, and look
alike, are cognates, and show how the spelling changes.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import regex
from rapidfuzz.distance import Levenshtein

from nmt.alignment.word_model.hmm_training import train_hmm
from nmt.alignment.word_model.vocabulary import fold
from nmt.base.errors import NmtError
from nmt.corpora.corpus_cache import Texts, cached_pairs
from nmt.corpora.mixture import TEMPERATURE, Component, texts_of
from nmt.corpora.monolingual import has_letters_of, monolingual_texts
from nmt.settings.definition import CorpusSettings, DataSettings

WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
MOST_PAIRS, MOST_WORDS = 10_000, 40  # that the word model learns from, and in each of their sides
PARTNERS = 3
ALIKE = 0.5  # the share of its letters that a cognate keeps
FEWEST_COGNATES = 0.3  # of the sure partners; unrelated languages share only names and loans
SURE = 2  # links between a word and its partner
REGULAR = 0.3  # of a word's links

CONTEXTS = (0, 0), (0, 1), (1, 1), (1, 2), (2, 2)  # letters before and after, each within the next
MARGIN = "  "
UNLIKELY = 0.01  # a letter's rewritings below this probability are not tried
BEAM = 12
UNKNOWN_WORD = 0.03  # sightings that a word is taken to have, if it has none

Pairs = list[tuple[str, str]]  # the shared language first
Choices = dict[str, float]


class Partner(NamedTuple):
    word: str
    share: float  # of this word's links
    is_sure: bool


def related_components(data: DataSettings, own: Texts, valid: Texts) -> list[Component]:
    """`own` are the main direction's training pairs."""
    lines = [
        one.select((~has_letters_of(one, valid)).nonzero()[0]) for one in map(monolingual_texts, data.mono)
    ]
    mixture = []
    for corpus in data.related:
        is_source = _is_source_related(corpus, data)
        [texts] = texts_of([corpus], data)
        if is_source:
            new = _rewritten_corpus(corpus.location, texts.swapped(), own.swapped(), []).swapped()
        else:
            new = _rewritten_corpus(corpus.location, texts, own, lines)
        # As between directions, a large corpus must not drown a small one.
        weight = corpus.weight * min(1, len(own) / len(new)) ** (1 - 1 / TEMPERATURE)
        mixture.append(Component(data.direction, replace(new, skipped=texts.skipped), weight, "related"))
    return mixture


def _is_source_related(corpus: CorpusSettings, data: DataSettings) -> bool:
    theirs, ours = data.direction_of(corpus), data.direction
    if (theirs.source == ours.source) == (theirs.target == ours.target) or theirs.source == theirs.target:
        raise NmtError(
            f"The related corpus {corpus.location} is for {theirs}. It must have one language of {ours} "
            "in the same place, and a relative of the other."
        )
    return theirs.source != ours.source


def _rewritten_corpus(name: str, related: Texts, own: Texts, lines: list[Texts]) -> Texts:
    """The targets are rewritten."""

    def pairs(_: Counter[str]) -> Iterator[tuple[str, str]]:
        known = Counter(
            word for one in (own, *lines) for text in one.side("target") for word in _words_of(text)
        )
        if not (matches := _matched_words(theirs := related.pairs(), own.pairs(), known)):
            raise NmtError(
                f"Too few words of {name} look like those of the training pairs. Its language is not close "
                "or has another script, or the training pairs are too few to tell. List it in data.train "
                "with its own languages instead."
            )
        return ((source, rewritten(target, matches, source)) for source, target in theirs)

    return cached_pairs(("related", [one.digest for one in (related, own, *lines)]), pairs)


def rewritten(text: str, matches: Mapping[str, str], other_side: str) -> str:
    """Capitals stay. So does a word that stands on both sides, since it is a name, a tag or code."""
    kept = set(WORD.findall(other_side))

    def rewrite(found: regex.Match[str]) -> str:
        word = found[0]
        if word in kept or (new := matches.get(word.lower(), word.lower())) == word.lower():
            return word
        return new.upper() if word[1:].isupper() else new.capitalize() if word[0].isupper() else new

    return WORD.sub(rewrite, text)


def _words_of(text: str) -> list[str]:
    return WORD.findall(text.lower())


def _matched_words(related: Pairs, own: Pairs, known: Mapping[str, int]) -> dict[str, str]:
    """`known` counts the small language's words. The result is empty if the languages are not close."""
    of_related, of_own = _partners(related), _partners(own)
    shared = [(theirs, of_own[word]) for word, theirs in of_related.items() if word in of_own]
    sure = [(theirs, ours) for theirs, ours in shared if theirs[0].is_sure and ours[0].is_sure]
    if sum(_most_alike(*both)[0] >= ALIKE for both in sure) <= FEWEST_COGNATES * len(sure):
        return {}

    alike = sorted(_most_alike(*both) for both in shared)
    respell = Respeller({their: our for likeness, their, our in alike if likeness >= ALIKE}.items(), known)
    counts = Counter(word for _, text in related for word in _words_of(text))
    scale = sum(known.values()) / counts.total()
    matches = {word: respell(word, scale * count) for word, count in counts.items()}

    # Common words are often no cognates. Their partners decide, unless those bear the respelling out.
    borne_out = {
        their.word
        for theirs, ours in shared
        for their in theirs
        if their.share >= REGULAR and matches[their.word] in (our.word for our in ours)
    }
    return matches | {
        theirs[0].word: ours[0].word for theirs, ours in sure if theirs[0].word not in borne_out
    }


def _most_alike(theirs: list[Partner], ours: list[Partner]) -> tuple[float, str, str]:
    return max(
        (Levenshtein.normalized_similarity(a.word, b.word), a.word, b.word) for a in theirs for b in ours
    )


def _partners(pairs: Pairs) -> dict[str, list[Partner]]:
    """For each word of the shared language, its likeliest translations by the word model."""
    sample = [
        [_words_of(text)[:MOST_WORDS] for text in pair]
        for pair in pairs[:: math.ceil(len(pairs) / MOST_PAIRS)]
    ]
    lexicon = train_hmm([(".", "."), *((" ".join(a), " ".join(b)) for a, b in sample)], rounds=1).lexicon
    shared, others = lexicon.source.vocabulary.words, lexicon.target.vocabulary.words
    spellings = {fold(word): word for word in Counter(word for _, words in sample for word in words)}
    partners = defaultdict[str, list[Partner]](list)
    rows = zip(*(column.tolist() for column in lexicon.translations(0.1, 0.5)), strict=True)
    for word, other, probability, share, links in rows:
        if others[other] in spellings and len(partners[shared[word]]) < PARTNERS:
            is_sure = links >= SURE and min(probability, share) >= REGULAR
            partners[shared[word]].append(Partner(spellings[others[other]], share, is_sure))
    return partners


class Respeller:
    """Rewrites the words of a close language as those of another, from examples such as *hora* and *góra*.

    Close languages differ by regular changes of sound. So each letter is rewritten as it was in the examples
    that share the most letters around it, and a result that is a known word is preferred.
    """

    def __init__(self, examples: Iterable[tuple[str, str]], known: Mapping[str, int]) -> None:
        """`known` counts the words of the language to write."""
        self.known = known
        self.beginnings = {word[:end] for word in known for end in range(len(word) + 1)}
        self.counts = [defaultdict[str, Counter[str]](Counter) for _ in CONTEXTS]
        for word, respelt in examples:
            for window, written in zip(_windows(word), _by_letter(word, respelt), strict=True):
                for level, counts in enumerate(self.counts):
                    counts[_context(window, level)][written] += 1
        self._choices = cache(self._interpolated)

    def __call__(self, word: str, expected: float) -> str:
        """A result with fewer than the `expected` sightings is probably some other word."""
        letters = [self._choices(window) for window in _windows(word)]
        plainest, probability, begun = "", 1.0, {"": 1.0}
        for choices in letters:
            best = max(choices, key=choices.__getitem__)
            plainest, probability = plainest + best, probability * choices[best]
            longer = [
                (so_far * chance, start + written)
                for start, so_far in begun.items()
                for written, chance in choices.items()
                if start + written in self.beginnings
            ]
            begun = {text: chance for chance, text in sorted(longer)[-BEAM:]}
        begun[plainest or word] = probability
        enough = max(1, expected / 2)
        return max(begun, key=lambda one: begun[one] * min(self.known.get(one, UNKNOWN_WORD), enough))

    def _interpolated(self, window: str) -> Choices:
        """A wider context is trusted by how often it was seen, against how varied it was (Witten-Bell)."""
        choices = {_context(window, 0): 1.0}
        for level, counts in enumerate(self.counts):
            if not (seen := counts.get(_context(window, level))):
                break
            kinds, total = len(seen), len(seen) + seen.total()
            mixed = {one: (seen[one] + kinds * choices.get(one, 0)) / total for one in (*choices, *seen)}
            choices = {one: chance for one, chance in mixed.items() if chance >= UNLIKELY} or choices
        return choices


def _windows(word: str) -> list[str]:
    """Each letter between its neighbours."""
    padded = MARGIN + word + MARGIN
    return [padded[place : place + 2 * len(MARGIN) + 1] for place in range(len(word))]


def _context(window: str, level: int) -> str:
    before, after = CONTEXTS[level]
    return window[len(MARGIN) - before : len(MARGIN) + after + 1]


def _by_letter(word: str, respelt: str) -> list[str]:
    """What each letter becomes. An added letter goes with the one before it, or else with the first."""
    parts = [""] * len(word)
    for edit in Levenshtein.opcodes(word, respelt):
        for offset, letter in enumerate(respelt[edit.dest_start : edit.dest_end]):
            place = max(edit.src_start - 1, 0) if edit.tag == "insert" else edit.src_start + offset
            parts[place] += letter
    return parts
