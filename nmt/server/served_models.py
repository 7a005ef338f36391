"""The directions that a server offers, and which of them a request means."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from nmt.base.direction import Direction
from nmt.base.errors import NmtError
from nmt.server.detection import Detector, source_words
from nmt.server.protocol import AUTO, Detection, Language, OfferedLanguage
from nmt.text.languages import best_matches, language_name
from nmt.translation.translator import Translator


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

    def detect(self, text: str, among: Sequence[str] = ()) -> list[Detection]:
        found = self._detector.confidences(text, among or self._sources)
        return [Detection(language=code, confidence=round(100 * value, 1)) for code, value in found.items()]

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
        best = self.detect(text, [source for source, _ in directions])[0]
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
