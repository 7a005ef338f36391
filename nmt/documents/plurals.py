"""Which plural forms a language has, by CLDR, and which of the source's forms each one translates.

English has two forms and Russian four, so `few` and `many` both come from `other`. They differ because each
is translated with a number of its own in the place of the count: "2 files" and "5 files".
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from babel.plural import PluralRule

from nmt.base.pieces import Span
from nmt.text.languages import MANY, locale_of
from nmt.text.markup import ANY_TAG
from nmt.text.placeholders import INTEGER, NAMED_COUNT, PLACEHOLDER, placeholders_in

CATEGORIES = "zero", "one", "two", "few", "many", "other"
NUMBERS = *range(1, 200), 0  # the most natural first
CODE = re.compile(rf"%arg|{PLACEHOLDER.pattern}|{ANY_TAG}")


class Form(NamedTuple):
    """Of the translation."""

    source: str  # the name of the source's form
    number: int | None  # that stands for the count
    is_usual: bool  # it is the target's singular or its plain plural, and so is what a memory holds


class Plurals(NamedTuple):
    source_lang: str
    target_lang: str

    def forms(
        self, sources: Mapping[str, str], is_ordinal: bool = False, exact: Sequence[int] = ()
    ) -> dict[str, Form]:
        """By category. `sources` has `other` at least, and the `exact` numbers have wordings of their own."""
        forms = {}
        for category, numbers in numbers_by_category(self.target_lang, is_ordinal).items():
            left = [number for number in numbers if number not in exact]
            if left or not numbers or category == "other":
                forms[category] = form_for(left, sources, self.source_lang, is_ordinal)
        return forms


def form_for(
    numbers: Sequence[int], sources: Mapping[str, str], source_lang: str, is_ordinal: bool = False
) -> Form:
    """A form that serves these numbers. "One file" will not do for one that is also used for 21."""
    rule, general = _rule(source_lang, is_ordinal), placeholders_in(sources["other"])

    def source_for(number: int) -> str | None:
        name = rule(number) if rule(number) in sources else "other"
        own = placeholders_in(sources[name])
        return name if own == general or (len(numbers) == 1 and set(own) <= set(general)) else None

    choices = [number for number in numbers if number != 1 or 2 not in numbers] or [5]
    number = next(filter(source_for, choices), choices[0])
    name = source_for(number) or "other"
    is_usual = MANY in numbers or (1 in numbers and name != "other")
    return Form(name, None if is_ordinal else number, is_usual)


@cache
def numbers_by_category(language: str, is_ordinal: bool = False) -> dict[str, list[int]]:
    """A category that is only for millions or fractions has none."""
    rule = _rule(language, is_ordinal)
    categories = (one for one in CATEGORIES if one in rule.tags or one == "other")
    return {category: [number for number in NUMBERS if rule(number) == category] for category in categories}


def count_among(placeholders: Mapping[Span, str], name: str = "") -> Span | None:
    """The place of the one that holds the number, if that is clear. ICU's messages say its `name`."""
    named = [
        span
        for span, one in placeholders.items()
        if NAMED_COUNT.fullmatch(one) or re.split("[,}]", one)[0] == "{" + name != "{"
    ]
    found = named or [span for span, one in placeholders.items() if INTEGER.fullmatch(one)]
    return found[0] if len(found) == 1 else None


def codes_in(text: str) -> dict[Span, str]:
    return {found.span(): found[0] for found in CODE.finditer(text)}


def place_of(number: int, text: str) -> Span | None:
    """Where it first stands by itself, and not in a placeholder or a tag."""
    found = re.finditer(rf"{CODE.pattern}|(?<!\d)(?<!\d[.,])(?P<number>{number})(?![.,]?\d)", text)
    return next((one.span() for one in found if one["number"]), None)


def numbered(source: str, target: str, form: Form) -> tuple[str, str] | None:
    """A person's form with its number in place. Only that tells a language's several plurals apart."""
    ours, theirs = count_among(codes_in(source)), count_among(codes_in(target))
    if form.number is None or not ours or not theirs or placeholders_in(source) != placeholders_in(target):
        return None
    return with_number(source, ours, form.number), with_number(target, theirs, form.number)


def with_number(text: str, place: Span, number: int) -> str:
    return f"{text[: place[0]]}{number}{text[place[1] :]}"


@cache
def _rule(language: str, is_ordinal: bool) -> PluralRule:
    if locale := locale_of(language):
        return locale.ordinal_form if is_ordinal else locale.plural_form
    return PluralRule({} if is_ordinal else {"one": "n is 1"})
