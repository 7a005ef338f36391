"""Apostrophes, quotation marks and the spaces beside marks, as the corpus's translators write them.

The model reads and writes every kind of space as a plain one, and mixes whatever its corpus mixes. So a habit
is learnt once, and the finished translation is set by it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from nmt.base.pieces import Span
from nmt.text.unit import Change
from nmt.text.words import SPACED_LETTER

# What is written for "apostrophe", "opening" and "closing", "inside" those two, and before each of , : ; ? !
# "comma" says on which side of a closing quotation mark a comma stands.
Typography = dict[str, str]

FEWEST_CASES = 10  # with fewer, the corpus is silent
QUOTES, SPACE = '"“”„«»「」', "[ \u00a0\u202f]"
ANY_MARK, QUOTE = re.compile(f"[{QUOTES}'’,:;?!]"), re.compile(f"[{QUOTES}]")
APOSTROPHE = r"(?<=[^\W\d_])['’](?=[\w(\[{%*`\"“«]|<(?!/))"
# Not in 12:30, 3 : 1, (?) or :-)
SPACE_BEFORE = (
    rf"(?<=[^\s(\[:;?!«„])(?!(?<=\d) : \d){SPACE}?"
    rf"(?=([,:;]|[?!]++\)?)[:?!]*+(?![^\s<*_\].,{QUOTES}]))"
)
# Not in size="5", f("x") or 5" disk
QUOTATION = (
    rf"(?<![=,\\])(?<!{SPACED_LETTER})(?<!\w[(\[])(?P<opening>[{QUOTES}])(?P<inside>(?<=«){SPACE})?(?!\s)"
    rf"[^{QUOTES}]+?(?P<last>{SPACE}?)(?P<closing>[{QUOTES}])(?!{SPACED_LETTER})"
)
COMMA = rf'(?<=[\w)])(?:,(?P<inside>["”“]|{SPACE}?»)|(?:["”“]|{SPACE}?»),)(?=\s|$)'
# The quotation marks of CLDR 48, which Babel leaves out. Other languages have “these”.
CLDR_QUOTES = {
    "«»": "am ast be br ca cv el eu fa fr gsw ht hy it kab kk ky mg nb nn no oc os pt_PT rm ru rw sc ti uk",
    "„“": "bg cs de dsb et hr hsb is ka lb lt mk nds sk sl",
    "„”": "bs ff hu pl ro sr szl",
    "””": "fi he se sn sv yi",
    "”“": "ar ur",
    "‘’": "fur ia nl tn",
    "「」": "ja yue zh_Hant zh_TW zh_HK",
    "»«": "ug",
}


def learn_typography(texts: Iterable[str]) -> Typography:
    seen = defaultdict[str, Counter[str]](Counter)
    for text in filter(ANY_MARK.search, texts):
        for _, habit, written in _choices(text):
            seen[habit][written] += 1
        seen["comma"].update("inside" if found["inside"] else "outside" for found in re.finditer(COMMA, text))
    return {habit: own.most_common(1)[0][0] for habit, own in seen.items() if own.total() >= FEWEST_CASES}


def typeset(text: str, kept: Iterable[str], typography: Typography, language: str) -> list[Change]:
    """What gives `text` those habits, in order. The `kept` texts stay as they are, wherever they stand."""
    for part in sorted(set(kept), key=len, reverse=True):
        if ANY_MARK.search(part):
            text = text.replace(part, ("\t" if part.endswith("&nbsp;") else "x") * len(part))
    moved: dict[Span, str] = {}
    if QUOTE.search(text):
        if "opening" not in typography:
            typography = _cldr_quotes(language) | typography
        if typography.get("comma") == "outside":  # a model copies the order of an American source
            given, text = text, re.sub(COMMA, lambda one: f"{one[1]}," if one[1] else one[0], text)
            moved = {(place, place + 1): new for place, new in enumerate(text) if new != given[place]}
    wanted = ((span, typography.get(habit, written), written) for span, habit, written in _choices(text))
    return sorted((moved | {span: new for span, new, written in wanted if new != written}).items())


def _choices(text: str) -> Iterator[tuple[Span, str, str]]:
    """Each place where a habit decides, the habit's name, and what the text has there."""
    for found in re.finditer(APOSTROPHE, text):
        yield found.span(), "apostrophe", found[0]
    for found in re.finditer(SPACE_BEFORE, text):
        yield found.span(), found[1][0], found[0]
    count = len(QUOTE.findall(text))
    quotations = list(re.finditer(QUOTATION, text)) if count > 1 else []
    # Where some are left over, as when one quotation holds another, it is not clear which belong together.
    for found in quotations if 2 * len(quotations) == count else ():
        inside, start = found["inside"] or "", found.end("opening")
        yield found.span("opening"), "opening", found["opening"]
        yield (start, start + len(inside)), "inside", inside
        yield found.span("last"), "inside", found["last"]
        yield found.span("closing"), "closing", found["closing"]


@cache
def _cldr_quotes(language: str) -> Typography:
    from nmt.text.languages import primary_language, shortest_code  # Babel takes a moment to import

    by_code = {code: marks for marks, codes in CLDR_QUOTES.items() for code in codes.split()}
    marks = by_code.get(shortest_code(language, "_")) or by_code.get(primary_language(language), "“”")
    return {"opening": marks[0], "closing": marks[1], "inside": ""}
