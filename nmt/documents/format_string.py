"""A catalogue's string: its access key, and the directives that its gettext flags say it holds."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from nmt.documents.document import FindIdentical
from nmt.documents.message import java_choice, message_of
from nmt.documents.passage import Piece, hidden, with_codes
from nmt.documents.plurals import Form, Plurals
from nmt.text.markup import ANY_TAG, ENTITY
from nmt.text.placeholders import (
    ANGLED,
    PLACEHOLDER,
    PRINTF,
    PRINTF_DIALECTS,
    dialects_of,
    directives,
    names_its_argument,
)
from nmt.text.unit import Kind

# These languages let a translation say which argument it means, as in %2$s.
NUMBERED = {"c", "objc", "php", "awk", "perl", "java-printf"}
NUMBER = re.compile(r"\A%\d++\$")

# Only a label that begins so shows that a catalogue has such marks, and not just names such as _thread.
SURE_SIGN = re.compile(r"([&_])[A-Z][a-z]++(?![\w;])")
MARKED = re.compile(r"(?<![\w&%{(])(?:[A-Z][a-z]*+)?+[&_](?=[A-Za-z][a-z]*+(?![\w;]))(?<![A-Z]&(?=[A-Z]))")
QT_MARKED = re.compile(r"&(?=\w)(?!\w++;)")
WORD_OR_CODE = re.compile(rf"{PLACEHOLDER.pattern}|{ANY_TAG}|{ENTITY}|(?P<word>[^\W\d_]++)")
LONGEST_LABEL = 60  # characters


class _AccessKey(NamedTuple):
    """The letter that chooses a menu item from the keyboard: &Open in Qt, and _Open in GTK."""

    mark: str
    letter: str

    def put_into(self, translation: str) -> str:
        """Before the same letter if there is one, at best a word's first. Other scripts add it at the end."""
        words = [found.span() for found in WORD_OR_CODE.finditer(translation) if found["word"]]
        places = [start for start, _ in words] + [place for word in words for place in range(*word)]
        latin = [place for place in places if translation[place].isascii()]
        same = [place for place in latin if translation[place].lower() == self.letter.lower()]
        if latin:
            place = (same or latin)[0]
            return translation[:place] + self.mark + translation[place:]
        end = len(translation.rstrip(".…:： \n"))
        return f"{translation[:end]}({self.mark}{self.letter.upper()}){translation[end:]}"


def marks_in(messages: Iterable[str]) -> set[str]:
    return {found[1] for message in messages if (found := SURE_SIGN.match(message))}


def _access_key(message: str, marks: set[str], flags: list[str]) -> _AccessKey | None:
    """The message holds its mark just once. In Qt, that may stand before any letter."""
    if "qt-format" in flags and "://" not in message and message.count("&") == 1:
        found = QT_MARKED.search(message)
        return found and _AccessKey("&", message[found.end()])
    found = MARKED.search(message) if marks and len(message) <= LONGEST_LABEL else None
    if found and (mark := found[0][-1]) in marks and message.count(mark) == 1:
        return _AccessKey(mark, message[found.end()])
    return None


def printf_flags(text: str, flag: str) -> list[str]:
    """For a file with no flags of its own. "50% off" is no format string."""
    return [flag] * any(re.fullmatch(PRINTF, one) for one in PLACEHOLDER.findall(text))


def plain(text: str, flags: list[str], key_marks: set[str]) -> str:
    """As a model should learn it."""
    if key := _access_key(text, key_marks, flags):
        text = re.sub(rf" ?\({key.mark}\w\)|{key.mark}", "", text)
    return text.replace("''", "'") if "java-format" in flags else text


class FormatString:
    """Give `message` its translation, and then call `translation`."""

    def __init__(
        self,
        source: str,
        flags: list[str],
        key_marks: set[str],
        address: str,
        context: str,
        plurals: Plurals,
        form: Form | None = None,
        verbatim: re.Pattern[str] | None = None,
    ) -> None:
        dialects = dialects_of(flags)
        self._source, self._key = source, _access_key(source, key_marks, flags)
        self._directive = directives(dialects)
        # In a format string, the character that begins a directive is doubled where it begins none.
        is_lisp = "scheme" in dialects or "lisp" in dialects
        self._mark = "%" if PRINTF_DIALECTS.keys() & dialects else "~" if is_lisp else ""
        text = source.replace(self._key.mark, "") if self._key else source
        # With a number, each directive is known again wherever the translation puts it.
        self._given = self._numbered(text) if NUMBERED.intersection(dialects) else text
        self._was_numbered = self._given != text
        pieces: Iterable[Piece] = with_codes([self._given], verbatim) if verbatim else [self._given]
        is_java = "java" in dialects

        def code(directive: str) -> Piece:
            """The translator knows the usual ones, with any letters that touch them."""
            if is_java and (choice := java_choice(directive, address, context)):
                return choice
            if directive == "~%":  # a line's end in Lisp
                return hidden(directive, Kind.BREAK)
            return directive if directive in usual else hidden(directive)

        if self._directive:
            usual = set(PLACEHOLDER.findall(self._given))
            pieces = with_codes(pieces, re.compile(f"({ANGLED.pattern}|{self._directive.pattern})"), code)
        self.message = message_of(pieces, address, context, plurals, is_java)
        self._is_usual = not form or form.is_usual
        if form:
            self.message.count_as(form.number)

    def remember(self, find: FindIdentical) -> None:
        """A person's translation has its own access key and order of arguments, and is taken as it is."""
        match = find(self._source, self.message.context) if self._is_usual else None
        if match and self._consumed(match.target) == self._consumed(self._source):
            self.message.reuse([match.target], match)

    def translation(self) -> str:
        if not self.message.is_changed and not self.message.is_remembered:
            return self._source
        # gettext insists on the same newlines at both ends.
        before, _, after = self._source.partition(self._source.strip())
        text = before + self.message.written().strip() + after
        if self.message.is_remembered:
            return text
        text = self._with_strays_doubled(text)
        if self._consumed(text) != self._consumed(self._given):
            self.message.problems.append(
                "the translation's placeholders would not work, so the source was kept"
            )
            return self._source
        if self._directive and self._was_numbered and self._arguments(text) == self._arguments(self._given):
            text = self._directive.sub(lambda one: NUMBER.sub("%", one[0]), text)
        return self._key.put_into(text) if self._key else text

    def _numbered(self, text: str) -> str:
        """Not where a directive takes no argument, as %m, or two, as %*d."""
        found, numbers = self._arguments(text), count(1)
        if not self._directive or len(found) < 2 or any(re.search(r"[$*({]|[mn]\Z", one) for one in found):
            return text
        return self._directive.sub(
            lambda one: one[0] if one[0] == "%%" else f"%{next(numbers)}${one[0][1:]}", text
        )

    def _with_strays_doubled(self, text: str) -> str:
        if not self._directive or not (mark := self._mark):
            return text
        pattern = re.compile(f"{self._directive.pattern}|{mark}")
        allowed = Counter(pattern.findall(self._given))

        def doubled(found: re.Match[str]) -> str:
            allowed[found[0]] -= 1
            is_stray = allowed[found[0]] < 0 and found[0] != 2 * mark
            return found[0].replace(mark, 2 * mark) if is_stray else found[0]

        return pattern.sub(doubled, text)

    def _arguments(self, text: str) -> list[str]:
        """Its directives, and any mark that begins none, but not those that only stand for a character."""
        pattern = "|".join(filter(None, [self._directive.pattern, self._mark])) if self._directive else "(?!)"
        return [one for one in re.findall(pattern, text) if one not in ("%%", "~~", "{{", "}}")]

    def _consumed(self, text: str) -> set[str]:
        """Which argument each directive takes, and as what. Strings that agree in this are safe to swap."""
        numbers, consumed = count(1), set()
        for one in self._arguments(text):
            if self._mark and not (names_its_argument(one) or re.fullmatch(r"%\{.*|%\d+%", one)):
                one = f"{self._mark}{next(numbers)}${one[1:]}"
            consumed.add(one.partition(",")[0] if one.startswith("{") else one)  # a choice has words in it
        return consumed
