"""A catalogue's message, which may be flagged as a format string: a stray % or another order is a crash."""

import re
from collections import Counter
from itertools import count

from nmt.formats.documents.message import Message, message_of
from nmt.formats.documents.passage import hidden, with_codes
from nmt.text.patterns import PLACEHOLDER

# These languages let a translation say which argument it means, as in %2$s.
NUMBERED = {"c-format", "objc-format", "php-format", "awk-format", "perl-format", "java-printf-format"}
PRINTF = NUMBERED | {"python-format", "javascript-format", "ruby-format", "lua-format", "sh-printf-format"}
DIRECTIVE = re.compile(
    r"(%(?:%|(?:\d++\$|\([^()]*+\))?[-+ #0']*+(?:\d++|\*(?:\d++\$)?)?(?:\.(?:\d++|\*(?:\d++\$)?)?)?"
    r"(?:<PRI\w++>|(?:hh?|ll?|[Lqjzt])?[A-Za-z@])))"
)
DIRECTIVE_OR_STRAY = re.compile(f"{DIRECTIVE.pattern[1:-1]}|%")
NUMBER = re.compile(r"\A%(\d++)\$")


class FormatString:
    """Give `message` its translation, and then read `translation`."""

    def __init__(self, text: str, flags: list[str], address: str, context: str) -> None:
        flags = [flag.removeprefix("possible-") for flag in flags]
        self._is_printf = not PRINTF.isdisjoint(flags)
        self._source, directives = text, _arguments(text)
        self._is_numbered = (
            not NUMBERED.isdisjoint(flags)
            and len(directives) > 1
            and not any(set(directive) & set("$*(") or directive == "%m" for directive in directives)
        )
        if self._is_numbered:  # so that each is known again, wherever the translation puts it
            numbers = count(1)
            text = DIRECTIVE.sub(
                lambda one: one[0] if one[0] == "%%" else f"%{next(numbers)}${one[0][1:]}", text
            )
        self._given = text
        # The translator knows the usual directives, and must not miss a rare one.
        pieces = with_codes([text], DIRECTIVE, lambda one: one if PLACEHOLDER.fullmatch(one) else hidden(one))
        self.message: Message = message_of(pieces if self._is_printf else [text], address, context)

    def translation(self) -> str:
        text = self.message.written()
        if not self._is_printf or text == self._given:
            return text if self.message.is_changed else self._source
        allowed = Counter(DIRECTIVE_OR_STRAY.findall(self._given))

        def escaped(found: re.Match[str]) -> str:
            allowed[found[0]] -= 1
            return found[0] if allowed[found[0]] >= 0 or found[0] == "%%" else found[0].replace("%", "%%")

        text = DIRECTIVE_OR_STRAY.sub(escaped, text)
        found, expected = _arguments(text), _arguments(self._given)
        if sorted(found) != sorted(expected) or _unnamed(found) != _unnamed(expected):
            self.message.problems.append(
                "the translation's placeholders would not work, so the source was kept"
            )
            return self._source
        if self._is_numbered and found == expected:
            return DIRECTIVE.sub(lambda one: NUMBER.sub("%", one[0]), text)
        return text


def _arguments(text: str) -> list[str]:
    return [directive for directive in DIRECTIVE.findall(text) if directive != "%%"]


def _unnamed(directives: list[str]) -> list[str]:
    return [directive for directive in directives if "$" not in directive and "(" not in directive]
