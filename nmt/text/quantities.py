"""Writing a quantity as the target language does: 1,500.5 is 1.500,5 in German, but version 3.11 stays."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from babel.numbers import get_currency_name, get_decimal_symbol, get_group_symbol

from nmt.text.conventions import Marks
from nmt.text.languages import locale_of
from nmt.text.patterns import UNITS
from nmt.text.reader import Reader

SPACES = " \u00a0\u202f"
GROUP_MARKS = f".,'’{SPACES}"
SPACED_DIGITS = re.compile(r"(?<![\w.,:+-])(?<!\d )[1-9]\d{0,2}(?: \d{3})++(?! ?\d)")  # 1 500
IP_ADDRESS = re.compile(r"(?:[12]?\d\d?\.){3}[12]?\d\d?")
# Where a number shows which decimal mark and which group mark a text has: 2,5 % and 1 500.
SAMPLES = (
    re.compile(rf"(?<![\d.,])\d++([.,])\d\d?[{SPACES}]?(?:[%€$]|(?:{UNITS})\b)"),
    re.compile(rf"(?<![\d.,])[1-9]\d{{0,2}}([{GROUP_MARKS}])\d00(?!\d)"),
)
FEWEST_SAMPLES = 5
# With a point and nothing more, a number may be a version, a section or an hour: 3.5, 10.30, 2.7-3.1.
# Not so with three decimals, which must not stay, since they would be read as thousands.
BARE_DECIMAL = re.compile(r"(?:\d++(?:\.\d\d?|\.\d{4,}+)?(?:[–-]|$))+")
THREE_DECIMALS = re.compile(r"\d++\.\d{3}")  # a version all the same after a name, as in "needs Perl 5.008"
BEFORE_UNIT = r"(?: \w{1,3} \d++\.\d++)?[\s-]?"  # in "1.5 to 2.5 miles", both numbers have it
# CLDR's units that come only whole, and whose names are common words: "Python 3.5 drops support".
NO_MEASURES = re.compile(r"\w+-(?:drop|chain|item|part|portion|dot|bit|byte|slug)")


def marks_in(texts: Sequence[str]) -> Marks:
    """Those that most of these texts have."""
    counts = (Counter(mark for text in texts for mark in sample.findall(text)) for sample in SAMPLES)
    decimal, group = (own.most_common()[0][0] if own.total() >= FEWEST_SAMPLES else "" for own in counts)
    return decimal, group


def with_joined_groups(text: str, reader: Reader) -> str:
    """Where the source writes 1 500, its spaces become no-break ones, so that it is found as one number."""
    marks = SPACED_DIGITS.search(text) and _marks(reader.language, reader.conventions.source_marks)
    if not marks or marks[1] not in SPACES:
        return text
    return SPACED_DIGITS.sub(lambda number: number[0].replace(" ", "\u00a0"), text)


def rewritten(number: re.Match[str], reader: Reader) -> str:
    """A number as the translation has it. It is "" if it needs no change, or may be no quantity."""
    if not any(mark in number[0] for mark in GROUP_MARKS):
        return ""
    ours = _marks(reader.language, reader.conventions.source_marks)
    theirs = _marks(reader.target_language, reader.conventions.target_marks)
    if not ours or not theirs or ours == theirs:
        return ""
    text = _respelt(number[0], ours[0], theirs)
    return text if text and _is_quantity(number, ours[0], reader) else ""


def spellings(quantity: str) -> list[str]:
    """The ways in which a translator may have written it: with any group mark, or none."""
    between_groups = re.compile(rf"(?<=\d)[{GROUP_MARKS}](?=\d{{3}}(?!\d))")
    return [quantity, *(between_groups.sub(mark, quantity) for mark in ("", *GROUP_MARKS))]


def _respelt(text: str, decimal: str, marks: Marks) -> str:
    """A quantity or a range of two. It is "" for anything else, such as 1500, 1.2.3, 1,2 and 12:30."""
    groups = GROUP_MARKS.replace(decimal, "")
    value = rf"([1-9]\d{{0,2}}(?:[{groups}]\d{{2,3}})*[{groups}]\d{{3}}|[1-9]\d*|0?)(?:[{decimal}](\d+))?"

    def spelt(match: re.Match[str]) -> str:
        whole = match[1] if match[1].isdecimal() else f"{int('0' + re.sub('[^0-9]', '', match[1])):,}"
        return whole.replace(",", marks[1]) + (marks[0] + match[2] if match[2] else "")

    form = rf"[-+−±]?[$€£¥]?{value}(?:[–-]{value})?(?:[%‰€]|°[CF]?)?"
    if len(text) > 60 or not re.fullmatch(form, text, re.ASCII) or IP_ADDRESS.fullmatch(text):
        return ""
    result = re.sub(rf"(?=[{decimal}]?\d){value}", spelt, text)
    return "" if result == text else result


def _is_quantity(number: re.Match[str], decimal: str, reader: Reader) -> bool:
    line, (start, end) = number.string, number.span()
    if re.search(r"\[$|\w\($", line[max(0, start - 2) : start]):  # the two numbers of [1,100] or f(1,100)
        return False
    may_be_version = decimal == "." and (
        BARE_DECIMAL.fullmatch(number[0])
        or (THREE_DECIMALS.fullmatch(number[0]) and _follows_name(number, reader))
    )
    return not may_be_version or bool(_unit_after(reader.language).match(line, end))


def _follows_name(number: re.Match[str], reader: Reader) -> bool:
    """A capitalised word. At the start of a sentence, not one that the corpus writes in lower case."""
    before = re.search(r"([\w,] )?(\w+) $", number.string[max(0, number.start() - 40) : number.start()])
    if not before or not before[2][0].isupper():
        return False
    return bool(before[1]) or not (reader.words.usual(before[2]) or "").islower()


@cache
def _marks(language: str, learnt: Marks) -> Marks | None:
    """The corpus's, and where it is silent CLDR's."""
    locale = locale_of(language)
    decimal = learnt[0] or (get_decimal_symbol(locale) if locale else "")
    groups = learnt[1], get_group_symbol(locale) if locale else "", *".,"
    return (decimal, next(mark for mark in groups if mark not in ("", decimal))) if decimal else None


@cache
def _unit_after(language: str) -> re.Pattern[str]:
    """A symbol, or CLDR's name of a unit, of money or of a large number: seconds, dollars, million."""
    names: list[str] = []
    if locale := locale_of(language):
        units = locale.unit_display_names.items()
        money = (get_currency_name(code, n, locale) for code in ("USD", "EUR", "GBP", "CHF") for n in (1, 2))
        large = (one.pattern for one in locale.compact_decimal_formats["long"]["other"].values())
        names += (own["long"] for unit, own in units if own.get("long") and not NO_MEASURES.fullmatch(unit))
        names += (name.split()[-1] for name in (*money, *large))
    words = "|".join([UNITS, *map(re.escape, names)])
    return re.compile(rf"{BEFORE_UNIT}(?:[%€$£°]|(?:{words})\b)")
