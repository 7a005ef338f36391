"""Pairs in a related language, rewritten word by word so that they pass for pairs in the small one."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

import regex

from nmt.base.errors import NmtError
from nmt.corpora.cognates import WORD, matched_words, words_of
from nmt.corpora.corpus_cache import Texts, cached_pairs
from nmt.corpora.mixture import TEMPERATURE, Component, texts_of
from nmt.corpora.monolingual import has_letters_of, monolingual_texts
from nmt.settings.definition import CorpusSettings, DataSettings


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
            word for one in (own, *lines) for text in one.side("target") for word in words_of(text)
        )
        if not (matches := matched_words(theirs := related.pairs(), own.pairs(), known)):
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
