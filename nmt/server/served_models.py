"""The directions that a server offers, and which of them a request means: by its codes, or by its words."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

from nmt.base.direction import Direction
from nmt.base.errors import NmtError
from nmt.server.protocol import AUTO, Detection, Language, OfferedLanguage
from nmt.store.directions import by_direction
from nmt.store.folder import StoredModel
from nmt.text.casing import WORD
from nmt.text.language_identifier import LanguageIdentifier, usual_letter, words_in
from nmt.text.languages import best_matches, language_name, primary_language, script_of, shortest_code
from nmt.translation.translator import Translator

SAMPLE = 1000  # characters of a text that are read
LEAST_USUAL = 0.2  # of the words; with fewer in the usual script, the corpus is in another


class ServedModels:
    def __init__(self, translators: Sequence[Translator]) -> None:
        """One for each direction. The first is the default."""
        self.translators = {one.directions[0]: one for one in translators}
        self._codes = list(dict.fromkeys(code for direction in self.translators for code in direction))
        words: dict[str, Counter[str]] = defaultdict(Counter)
        for translator in translators:
            words[translator.source_lang] += source_words(translator.model)
        self._sources, self._detector = list(words), Detector(words)
        self.commonest_words = {
            code: max(own, key=own.__getitem__, default="") for code, own in words.items()
        }

    def languages(self) -> list[OfferedLanguage]:
        """Also those that are only targets, since clients look for both of their languages in the list."""
        return [
            OfferedLanguage(
                **dict(described(code)), targets=[to for source, to in self.translators if source == code]
            )
            for code in self._codes
        ]

    def languages_for_weblate(self) -> list[Language]:
        """It uses only those that are listed in its own spelling: pt-BR for pt_BR, zh-Hans for zh_CN."""
        return [
            Language(code=spelling, name=language_name(code))
            for code in self._codes
            for spelling in (shortest_code(code, "-"), f"{primary_language(code)}-{script_of(code)}")
        ]

    def detect(self, texts: Sequence[str], among: Sequence[str] = ()) -> list[Detection]:
        """The likeliest first. Each text counts by its length."""
        texts = [text for text in texts if text] or [" "]
        size, means = sum(map(len, texts)), defaultdict[str, float](float)
        for text in texts:
            for code, value in self._detector.confidences(text, among or self._sources).items():
                means[code] += value * len(text) / size
        ranked = sorted(means, key=lambda code: -means[code])
        return [Detection(language=code, confidence=round(100 * means[code], 1)) for code in ranked]

    def directions(self, source: str, target: str) -> list[Direction]:
        """The one that is meant, or those to choose from for `auto`. A language may lead to itself."""
        targets = _meant_by(target, self._codes)
        if source.lower() == AUTO:
            found = [one for one in self.translators if one.target in targets]
            found += [Direction(code, code) for code in targets if found and code in self._sources]
        else:
            sources = _meant_by(source, self._codes)
            found = [one for one in self.translators if one.source in sources and one.target in targets]
            found = (found or [Direction(code, code) for code in sources if code in targets])[:1]
        if not found:
            offered = ", ".join(map(str, self.translators))
            raise NmtError(f"No model translates {source} to {target}. This server has {offered}.")
        return found

    def choose(self, directions: Sequence[Direction], text: str) -> tuple[Direction, Detection]:
        """The direction whose source the text is likeliest to be in."""
        best = self.detect([text], [source for source, _ in directions])[0]
        return next(one for one in directions if one.source == best.language), best


def described(code: str) -> Language:
    name = language_name(code)
    return Language(code=code, name=name if code.isalpha() or name == code else f"{name} ({code})")


def _meant_by(label: str, codes: Collection[str]) -> list[str]:
    """`de-AT` and `DE` mean `de`, unless a model has that very code."""
    if label in codes:
        return [label]
    same = [code for code in codes if code.lower().replace("_", "-") == label.lower().replace("_", "-")]
    return same or [code for code in codes if best_matches(code, [label])]


class Detector:
    """Tells the source languages apart, by the words that the models' folders record."""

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
