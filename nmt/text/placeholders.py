"""The places in a message that a program fills in: their grammar, and the order that some must keep.

No pattern here captures a group, so each can be part of another.
"""

import re
from collections.abc import Iterable

from nmt.base.pieces import Span
from nmt.text.unit import Change

# Which argument a directive takes: %2$s, Python's %(name)s, Ruby's %<name>s, Pascal's %1:s and Go's %[1]s.
_ARGUMENT = r"\d++\$|\([^()\0]{0,60}+\)|<(?!PRI)\w++>|\d++:|\[\d++\]"
_SIZE = r"(?:\d++|\*(?:\d++\$)?)"
PRINTF = (
    rf"%%|%(?:{_ARGUMENT})?(?:'[^\s%\0](?=\d)|[-+ #0',]){{0,6}}+{_SIZE}?(?:\.{_SIZE}?)?"
    r"(?:<PRI\w++>|(?:hh?|ll?|I(?:32|64)|[LZjqtz])?[A-Za-z@])"
)
_BRACES = r"\{(?:[^{}\0]|\{(?:[^{}\0]|\{[^{}\0]*+\})*+\})*+\}"  # {0}, {{name}}, and ICU's messages
_BOOST = r"%\d++%|%\|[^|\s\0]*+\|"
_QT = r"%L?(?:\d\d?|n)"

# What gettext's flags, such as "c-format", say that a message holds.
PRINTF_DIALECTS = {
    **dict.fromkeys(["c", "objc", "awk", "perl", "php", "java-printf", "sh-printf", "tcl", "d"], PRINTF),
    **dict.fromkeys(["python", "javascript", "lua", "go", "elisp", "librep", "object-pascal"], PRINTF),
    **dict.fromkeys(["gcc-internal", "gfc-internal"], rf"%[<>']|{PRINTF}"),
    "ruby": rf"%\{{\w++\}}|{PRINTF}",
    "boost": rf"{_BOOST}|{PRINTF}",
}
_DIALECTS = {
    **PRINTF_DIALECTS,
    **dict.fromkeys(["qt", "qt-plural", "kde", "kde-kuit", "smalltalk", "ycp"], _QT),
    **dict.fromkeys(["python-brace", "perl-brace", "csharp", "java", "rust", "c++"], _BRACES + r"|\{\{|\}\}"),
    **dict.fromkeys(["scheme", "lisp"], r"~(?:[-+\d,vV#]|'.){0,20}+[:@]{0,2}+[^\s\0]"),
    "sh": r"\$[A-Za-z_][A-Za-z0-9_]*+|\$\{\w++\}",
}

# Where no flag says which library reads the text, it may be any of them.
_BEGINS_WORD = r"(?<![0-9A-Za-z_À-ԯ:.!?)\]}])"
_NAME = r"[A-Za-z_][A-Za-z0-9_]*+"
_KEY = r"[\w-]++(?:[.:][\w-]++)*+"
_ANY_LIBRARY = [
    rf"%%?{_NAME}(?:[.-]{_NAME})*+%%?(?![A-Za-z0-9%@(])(?<!%[A-Za-z]%%)",  # Symfony's %name%
    rf"%#@\w++@|%\d++![^!\s\0]++!|(?:{_BOOST})(?![A-Za-z0-9%])",  # Apple's plurals, and Windows' %1!s!
    # Not the percentages in "50 % off", "5%-ig" and "50 %,and", nor Qt's "%1: failed".
    rf"(?!%(?:{_ARGUMENT})?[-+#0',]*+ |(?<=\d)%[-+',.(<]|%\d*+[.,][A-Za-z]{{3}})(?:{PRINTF})",
    rf"%\d++|{_QT}|%\[{_NAME}\]|%\({_NAME}\)",
    rf"[$#%]?{_BRACES}|\[\[\w++\]\]|\[_\d++\]|\[%[^%\0]++%\]|<%[^%\0]++%>|\*\|[\w:]++\|\*",
    r"\$t\((?:[^()\0]|\((?:[^()\0]|\([^()\0]*+\))*+\))*+\)",  # i18next's reference to another message
    rf"(?<!\w)@(?:\.[a-z]++)?:(?:{_KEY}|\({_KEY}\)|{_BRACES})",  # and Vue's
    rf"\$\$(?:\d++(?:[.,]\d++)*+)?|\$\(\w++\)|\${_NAME}(?:\$(?![A-Za-z_{{(]))?",
    rf"{_BEGINS_WORD}(?::{_NAME}(?::(?!\w))?|![a-z_][a-z0-9_]++)",  # Laravel's :name, and Drupal's !name
    r"__[A-Za-z][\w.-]{0,60}?__|@@\w++@@|\\\([\w.]++\)",
    r"(?<![\w|])\|[A-Za-z][\w-]*+\|(?![\w|])",  # a substitution in reStructuredText
    r"\\[nrt]",
]
PLACEHOLDER = re.compile(r"(?=[%$#{\[<*@:!_\\|])(?:" + "|".join(_ANY_LIBRARY) + ")")
# These hold what looks like a tag: %<count>d, %<PRIu64>, and code between GCC's %< and %>.
ANGLED = re.compile(rf"(?<![\d%])(?=%[\d$.]*+<)(?:(?:{PRINTF})(?![A-Za-z])|%<(?:[^%\0]|%[^<>]){{0,100}}+%>)")
# Symfony, Laravel, Vue I18n and Polyglot part plural forms with bars. Each may say which numbers it is for.
_BOUND = r"\s*+(?:[-+]?(?:\d++(?:\.\d++)?|Inf)|\*)\s*+"
PLURAL_RANGE = re.compile(
    rf"(?:\{{{_BOUND}(?:,{_BOUND})*+\}}|[][]{_BOUND}(?:,{_BOUND})?[][]"
    r"|(?:zero|one|two|few|some|many|more|other):(?=\s))\s*+"
)

# What a program fills with a number, by its type or by its name: %d, {count}, %(num_files)s, {{fileCount}}.
INTEGER = re.compile(r"%(?:\d++\$|\(\w++\))?[,']?(?:ll?|z)?[diu]")
_COUNT = r"(?:n|(?:nb|num|number|total)(?:[_A-Z]\w*+)?|(?:\w*_)?count|\w*Count|COUNT)"
NAMED_COUNT = re.compile(
    rf"#|%L?n|%arg|[%$]?\{{+ ?{_COUNT}\b[^{{}}]*+\}}+|%[(<]{_COUNT}[)>][sd]|[:%$]{_COUNT}[%$]?"
)

_HAS_ARGUMENT = re.compile(rf"%(?:{_ARGUMENT})")
_FILLED_IN_ORDER = re.compile(
    rf"(?:{PRINTF})(?<=[diouxXeEfFgGaAcsSpqrvw@>])|\{{(?:![rsa])?(?::[^{{}}]*+)?\}}"
)
_PART_OF_DATE = re.compile("%[-0]?[YyHMBbI]")  # these say by their letters what they are, and so may move
_ADDRESS, _ESCAPED_BYTE = re.compile(r"(?<![A-Za-z])[A-Za-z]++://\S++"), re.compile("%[0-9A-Fa-f]{2}")


def dialects_of(flags: Iterable[str]) -> list[str]:
    """Those that a PO entry's flags name: "c" for "c-format" and for "possible-c-format"."""
    names = (flag.removeprefix("possible-").removesuffix("-format") for flag in flags if "-format" in flag)
    return [name for name in names if name in _DIALECTS]


def directives(dialects: Iterable[str]) -> re.Pattern[str] | None:
    """All that is a directive in these dialects, such as the `% d` in C's "100% done"."""
    pattern = "|".join(dict.fromkeys(_DIALECTS[name] for name in dialects))
    return re.compile(pattern) if pattern else None


def names_its_argument(directive: str) -> bool:
    """As %2$s and %(name)s do, which may therefore stand anywhere."""
    return bool(_HAS_ARGUMENT.match(directive))


def is_count(placeholder: str) -> bool:
    return bool(NAMED_COUNT.fullmatch(placeholder) or INTEGER.fullmatch(placeholder))


def placeholders_in(text: str) -> list[str]:
    """A translation may number them to change their order: %2$s is %s."""
    return sorted(re.sub(r"^%\d+\$", "%", found) for found in PLACEHOLDER.findall(text))


def runs_into(placeholder: str, following: str) -> bool:
    """Whether a program would read the two as another placeholder, as it would `$name` and `s`."""
    alone, together = PLACEHOLDER.findall(placeholder), PLACEHOLDER.findall(placeholder + following)
    return following[:1].isalnum() and alone != together[: len(alone)]


def swaps_for_order(source: str, translation: str) -> list[Change]:
    """What gives the source's order to placeholders such as %s and {}. Their places stay as they are."""
    if source.count("%") < 2 and source.count("{") < 2:
        return []
    swaps = []
    expected, found = _filled_in_order(source), _filled_in_order(translation)
    for family in "%{":
        wanted = [source[start:end] for start, end in expected if source[start] == family]
        kinds = set(wanted)
        spans = [span for span in found if translation[slice(*span)] in kinds]
        written = [translation[start:end] for start, end in spans]
        if sorted(wanted) == sorted(written):
            swaps += [
                (span, new) for span, old, new in zip(spans, written, wanted, strict=True) if old != new
            ]
    return sorted(swaps)


def _filled_in_order(text: str) -> list[Span]:
    text = _ADDRESS.sub(lambda address: _ESCAPED_BYTE.sub("...", address[0]), text)  # %20a is no directive
    found = list(PLACEHOLDER.finditer(text))
    is_date = any(_PART_OF_DATE.fullmatch(one[0]) for one in found)
    return [
        one.span()
        for one in found
        if _FILLED_IN_ORDER.fullmatch(one[0])
        and not (names_its_argument(one[0]) or (is_date and one[0][0] == "%"))
    ]
