"""Learning from a corpus how it writes its words, and which of them its translators leave alone."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from nmt.text import patterns
from nmt.text.casing import WORD
from nmt.text.conventions import Conventions
from nmt.text.quantities import marks_in
from nmt.text.typography import learn_typography

SENTENCE_BREAK = re.compile(r"[.!?:]\W*?\s")
DIGIT = re.compile(r"\d")
RARE = 5  # occurrences; a name that has no more is left to a placeholder
FEWEST_CASES = 20  # with fewer, a share says little
TYPESET = 30_000  # translations, which are enough to show how marks are set
MOST_WORDS = 100_000  # they are read at every start


class _Copies:
    """How often each string of the sources stood in their targets too."""

    def __init__(self) -> None:
        self.seen, self.copied = Counter[str](), Counter[str]()

    def add(self, strings: Iterable[str], target: str) -> None:
        for string in strings:
            self.seen[string] += 1
            self.copied[string] += string in target

    def is_mostly_copied(self, strings: Sequence[str]) -> bool | None:
        copied = sum(self.copied[string] / self.seen[string] for string in strings)
        return 2 * copied > len(strings) if len(strings) >= FEWEST_CASES else None

    def translated(self) -> list[str]:
        return [
            string for string, count in self.seen.items() if count > 1 and 2 * self.copied[string] < count
        ]


class _Forms:
    def __init__(self) -> None:
        self.inside, self.anywhere = Counter[str](), Counter[str]()

    def add(self, text: str) -> list[str]:
        """Returns the words. A capital counts only inside a sentence that is no title."""
        found = []
        for sentence in SENTENCE_BREAK.split(text):
            words = WORD.findall(sentence)
            found += words
            if any(word.islower() and len(word) > 2 for word in words):
                self.inside.update(words if words[0].islower() else words[1:])
        self.anywhere.update(found)
        return found

    def listed(self) -> list[str]:
        folded = {word.lower() for word in self.inside}
        others = [word for word, _ in self.anywhere.most_common() if word.lower() not in folded]
        return [word for word, _ in self.inside.most_common()] + others


def learn_conventions(pairs: Iterable[tuple[str, str]]) -> Conventions:
    source, target, capitals, codes, stressed = _Forms(), _Forms(), _Copies(), _Copies(), _Copies()
    with_numbers, translations = list[tuple[str, str]](), list[str]()
    for pair in pairs:
        prose, translation = (patterns.CODE.sub("0", side) if "`" in side else side for side in pair)
        words = source.add(prose)
        target.add(translation)
        translations.append(translation)
        if not prose.islower():
            capitals.add((word for word in words if not word.islower()), translation)
        found = (*patterns.identifiers(prose), *patterns.LAST_LETTERS.finditer(prose))
        codes.add({match[0]: None for match in found}, translation)
        if DIGIT.search(prose):
            with_numbers.append((prose, translation))
        if "*" in prose or "_" in prose:
            emphases = patterns.EMPHASIS.finditer(prose)
            stressed.add((match[0] for match in emphases if " " not in match[0]), translation)

    copies_names = capitals.is_mostly_copied([word for word in source.inside if capitals.seen[word] == 1])
    if copies_names is None:  # a name can stay wherever the target is written in the same letters
        letters = [set("".join(word.lower() for word in side.anywhere)) for side in (source, target)]
        copies_names = 2 * len(letters[0] & letters[1]) > len(letters[0])
    lower = {word for word in source.inside if word.islower()}

    def is_rare_name(word: str) -> bool:
        """GET beside "get" stays listed, or it would be read as shouting."""
        seen = capitals.seen[word]
        return (
            0 < seen <= RARE
            and capitals.copied[word] == seen
            and not (word.isupper() and word.lower() in lower)
        )

    words = [word for word in source.listed() if not (copies_names and is_rare_name(word))]
    return Conventions(
        tuple(dict.fromkeys([*words[:MOST_WORDS], *codes.translated(), *stressed.translated()])),
        tuple(target.listed()[:MOST_WORDS]),
        copies_names,
        copies_emphasis=bool(stressed.is_mostly_copied(list(stressed.seen))),
        source_marks=marks_in([ours for ours, _ in with_numbers]),
        target_marks=marks_in([theirs for _, theirs in with_numbers]),
        typography=learn_typography(translations[:: 1 + len(translations) // TYPESET]),
    )
