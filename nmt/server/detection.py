"""Which of the models' source languages a text is in, by the words that their folders record."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from nmt.store.directions import by_direction
from nmt.store.folder import StoredModel
from nmt.text.casing import WORD
from nmt.text.language_identifier import LanguageIdentifier, usual_letter, words_in

SAMPLE = 1000  # characters of a text that are read
LEAST_USUAL = 0.2  # of the words; with fewer in the usual script, the corpus is in another


class Detector:
    def __init__(self, words: Mapping[str, Counter[str]]) -> None:
        self._languages, self._identifier = list(words), LanguageIdentifier(words.values())

    def confidences(self, text: str, among: Sequence[str]) -> dict[str, float]:
        """From 0 to 1, the likeliest first."""
        found = dict(
            zip(self._languages, self._identifier.probabilities(words_in(text[:SAMPLE])), strict=True)
        )
        return {language: found[language] for language in sorted(among, key=lambda one: -found[one])}


def source_words(model: StoredModel) -> Counter[str]:
    """The known words are at most those of scripts with case, so the pieces stand in for the rest."""
    known, pieces = model.tokenizer.conventions.source, map(model.tokenizer.text_of, _source_pieces(model))
    counts = _by_rank(known) + _by_rank(piece for piece in pieces if not (known and WORD.search(piece)))
    letter = usual_letter(model.source_lang)
    usual = Counter({word: count for word, count in counts.items() if letter and letter.match(word)})
    return usual if len(usual) > LEAST_USUAL * len(counts) else counts


def _source_pieces(model: StoredModel) -> list[int]:
    """Commonest first. The tokenizer is shared, but each direction records what its targets never held."""
    every = range(len(model.tokenizer))
    for direction, facts in by_direction(model.corpus, model.directions[0]).items():
        if direction.target == model.source_lang:
            return sorted(set(every) - set(facts.unwritten_pieces))
    return [*model.corpus.unwritten_pieces, *(() if model.tokenizer.conventions.source else every)]


def _by_rank(texts: Iterable[str]) -> Counter[str]:
    """Zipf's law: the nth word is n times as rare as the first."""
    ranked = dict.fromkeys(words_in(" ".join(texts)))
    return Counter({word: len(ranked) // rank for rank, word in enumerate(ranked, 1)})
