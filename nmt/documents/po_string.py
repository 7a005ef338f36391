"""A catalogue's string. If it is flagged as a format string, a stray % or another order is a crash."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from nmt.documents.document import FindIdentical
from nmt.documents.message import message_of
from nmt.documents.notes import notes_on
from nmt.documents.passage import hidden, with_codes
from nmt.text.placeholders import PLACEHOLDER

# The mark before the letter that chooses a menu item from the keyboard: &Open in Qt, and _Open in GTK.

# Only a label that begins so shows that a catalogue has such marks, and not just names such as _thread.
SURE_SIGN = re.compile(r"([&_])[A-Z][a-z]++(?![\w;])")
MARKED = re.compile(r"(?<![\w&%{(])(?:[A-Z][a-z]*+)?+[&_](?=[A-Za-z][a-z]*+(?![\w;]))(?<![A-Z]&(?=[A-Z]))")
WORD_OR_CODE = re.compile(rf"{PLACEHOLDER.pattern}|<[^<>]*+>|&#?\w++;|(?P<word>[^\W\d_]++)")
LONGEST_LABEL = 60  # characters


class AccessKey(NamedTuple):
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


def access_key(message: str, marks: set[str]) -> AccessKey | None:
    """The message holds its mark just once."""
    found = MARKED.search(message) if marks and len(message) <= LONGEST_LABEL else None
    if found and (mark := found[0][-1]) in marks and message.count(mark) == 1:
        return AccessKey(mark, message[found.end()])
    return None


# These languages let a translation say which argument it means, as in %2$s.
NUMBERED = {"c-format", "objc-format", "php-format", "awk-format", "perl-format", "java-printf-format"}
PRINTF = NUMBERED | {"python-format", "javascript-format", "ruby-format", "lua-format", "sh-printf-format"}
DIRECTIVE = re.compile(
    r"(%(?:%|(?:\d++\$|\([^()]*+\))?[-+ #0']*+(?:\d++|\*(?:\d++\$)?)?(?:\.(?:\d++|\*(?:\d++\$)?)?)?"
    r"(?:<PRI\w++>|(?:hh?|ll?|[Lqjzt])?[A-Za-z@])))"
)
DIRECTIVE_OR_STRAY = re.compile(f"{DIRECTIVE.pattern[1:-1]}|%")
NUMBER = re.compile(r"\A%\d++\$")


class PoString:
    """Give `message` its translation, and then call `translation`."""

    def __init__(
        self, source: str, flags: list[str], key_marks: set[str], address: str, context: str
    ) -> None:
        formats = {flag.removeprefix("possible-") for flag in flags}
        self._source, self._is_printf, self._key = (
            source,
            bool(formats & PRINTF),
            access_key(source, key_marks),
        )
        text = source.replace(self._key.mark, "") if self._key else source
        # With a number, each directive is known again wherever the translation puts it.
        self._given = _numbered(text) if formats & NUMBERED else text
        self._was_numbered = self._given != text
        # The translator knows the usual directives, and must not miss a rare one.
        pieces = with_codes(
            [self._given], DIRECTIVE, lambda one: one if PLACEHOLDER.fullmatch(one) else hidden(one)
        )
        self.message = message_of(pieces if self._is_printf else [text], address, context)
        self._remembered = ""

    def remember(self, find: FindIdentical) -> None:
        """A person's translation has its own access key and order of arguments, and is taken as it is."""
        if not (match := find(self._source, self.message.context)):
            return
        if self._is_printf and _consumed(match.target) != _consumed(self._source):
            return
        before, _, after = self._source.partition(self._source.strip())
        self._remembered = before + match.target + after
        self.message.is_remembered, self.message.notes = True, notes_on(1, match)

    def translation(self) -> str:
        if self._remembered:
            return self._remembered
        if not self.message.is_changed:
            return self._source
        # gettext insists on the same newlines at both ends.
        before, _, after = self._source.partition(self._source.strip())
        text: str | None = before + self.message.written().strip() + after
        if text and self._is_printf:
            text = self._as_format_string(text)
        if not text:
            self.message.problems.append(
                "the translation's placeholders would not work, so the source was kept"
            )
            return self._source
        return self._key.put_into(text) if self._key else text

    def _as_format_string(self, text: str) -> str | None:
        allowed = Counter(DIRECTIVE_OR_STRAY.findall(self._given))

        def escaped(found: re.Match[str]) -> str:
            allowed[found[0]] -= 1
            return found[0] if allowed[found[0]] >= 0 or found[0] == "%%" else found[0].replace("%", "%%")

        text = DIRECTIVE_OR_STRAY.sub(escaped, text)
        found, expected = _arguments(text), _arguments(self._given)
        if sorted(found) != sorted(expected) or _unnamed(found) != _unnamed(expected):
            return None
        if self._was_numbered and found == expected:
            return DIRECTIVE.sub(lambda one: NUMBER.sub("%", one[0]), text)
        return text


def _numbered(text: str) -> str:
    """Not where a directive takes no argument, as %m, or two, as %*d."""
    directives, numbers = _arguments(text), count(1)
    if len(directives) < 2 or any(re.search(r"[$*(]|m\Z", directive) for directive in directives):
        return text
    return DIRECTIVE.sub(lambda one: one[0] if one[0] == "%%" else f"%{next(numbers)}${one[0][1:]}", text)


def _consumed(text: str) -> set[str]:
    """Which argument each directive takes, and as what. Two strings that agree in this are safe to swap."""
    numbers, directives = count(1), [one for one in DIRECTIVE_OR_STRAY.findall(text) if one != "%%"]
    return {f"%{next(numbers)}${one[1:]}" if _unnamed([one]) else one for one in directives}


def _arguments(text: str) -> list[str]:
    return [directive for directive in DIRECTIVE.findall(text) if directive != "%%"]


def _unnamed(directives: list[str]) -> list[str]:
    return [directive for directive in directives if "$" not in directive and "(" not in directive]
