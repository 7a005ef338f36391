"""The mark that ends a sentence, and the spaces between two, as the target language writes them.

A model that has seen only full stops writes one whatever it reads.
"""

import re

from nmt.text.conventions import SPECIAL
from nmt.text.markup import IN_ANGLES
from nmt.text.words import SPACED_LETTER

FULL_STOPS = ".。।։።"
NARROW, WIDE, ARABIC, GREEK = "?!:,;", "？！：，；", "؟!:،؛", ";!:,·"  # the same marks in each script
AS_NARROW = str.maketrans(WIDE + ARABIC, NARROW * 2)
ENDING = re.compile(r"(?:\.\.\.|…+|[?!]+|[:,;])$")
ENDS_IN_WORD = rf"(?:{SPACED_LETTER}|[{SPECIAL}])$"  # slow to compile, and seldom needed
SLOT_AFTER_END = re.compile(rf"[{FULL_STOPS}!?] ?[XYZ{SPECIAL}]$")
NEVER_MARKED = re.compile("[\u0e00-\u0eff]")  # Thai and Lao end a sentence with a space
ARABIC_LETTER, GREEK_WORD = re.compile("[\u0620-\u06d3]"), re.compile("[ά-ώ]{2}")
UNSPACED_LANGUAGES = {"ja", "jpn", "zh", "zho", "cmn", "yue", "wuu", "lzh"}
CLOSING_TAGS = re.compile(rf"(?:(?=</){IN_ANGLES})*")
# Sentences of one paragraph have at most tags and spaces between them.
BETWEEN_SENTENCES = re.compile(rf"(?:{IN_ANGLES}|[ \u3000])*")
SPACE_OUTSIDE_TAGS = re.compile(rf"({IN_ANGLES})|[ \u3000]")
SENTENCE_END = re.compile(r"[。！？，、；：][」』）”]*$")


def ends_in_full_stop(text: str) -> bool:
    return len(text) > 1 and text[-1] in FULL_STOPS and not text.endswith("..")


def wanted_ending(source: str, target: str) -> str | None:
    """What should replace the target's full stop, or follow its last word. None leaves it as it is."""
    last, ending = source.rstrip()[-1:], _ending_of(source.rstrip())
    if not ends_in_full_stop(target):
        # A comma or a semicolon may well be dropped on purpose.
        is_missing = ending not in ("", ",", ";") and re.search(ENDS_IN_WORD, target)
        return _in_script_of(target, ending) if is_missing else None
    if ending:
        return _in_script_of(target, ending)
    is_open = (last.isalnum() or last in SPECIAL) and not SLOT_AFTER_END.search(source[-4:])
    return "" if is_open and not NEVER_MARKED.match(last) else None


def _ending_of(source: str) -> str:
    if source.endswith(";") and GREEK_WORD.search(source[-6:]):
        return "?"
    match = ENDING.search(source[-3:].translate(AS_NARROW))
    return match[0] if match else ""


def _in_script_of(target: str, ending: str) -> str:
    if target[-1] == "。":
        marks = WIDE
    else:
        marks = ARABIC if ARABIC_LETTER.search(target) else GREEK if GREEK_WORD.search(target) else NARROW
    return ending.translate(str.maketrans(NARROW, marks))


def gap_between(gap: str, source_before: str, target_before: str, target_lang: str) -> str:
    """`gap` stood between two segments, of which the first was `source_before`, and is `target_before`."""
    if not BETWEEN_SENTENCES.fullmatch(gap):
        return gap
    bare = SPACE_OUTSIDE_TAGS.sub(lambda match: match[1] or "", gap)
    if re.split("[-_]", target_lang)[0].lower() in UNSPACED_LANGUAGES:
        return bare if SENTENCE_END.search(target_before[-8:]) else gap
    if bare != gap or (gap and not SENTENCE_END.search(source_before[-8:])):
        return gap.replace("\u3000", " ")
    return CLOSING_TAGS.sub(r"\g<0> ", gap, count=1)
