"""Translators that need no model, for testing what is done with their results. Each takes a `Unit`."""

import random
import re
from pathlib import Path

from nmt.documents.document import Original
from nmt.documents.known_formats import format_of, read_document
from nmt.text.placeholders import PLACEHOLDER
from nmt.text.unit import Kind

HOSTILE = [
    "<",
    "&",
    '"',
    "*",
    "]",
    "-->",
    "\n",
    "\n\n",
    "<b>",
    "&amp;",
    "]]>",
    "[",
    "`",
    "_",
    "|",
    "\\",
    "'",
    "# ",
]
CHECKSUM = re.compile(
    r'# nmt: checksum .*\n|(\s*<notes>)?(\s*<note \w+="nmt">[^<]*checksum [^<]*</note>)+(?(1)\s*</notes>)'
)
WORDS = re.compile(rf"({PLACEHOLDER.pattern}|<[^<>]*>)|[^\W\d_]+")


def identity(unit):
    return unit.text


def shouting(unit):
    """Every word in capitals, but not those of placeholders and tags."""
    return "".join(
        WORDS.sub(lambda word: word[1] or word[0].upper(), part) if isinstance(part, str) else part[0]
        for part in _parts(unit)
    )


def saying(text):
    """`text`, in which [0], [1] and so on stand for the unit's codes."""
    return lambda unit: re.sub(
        r"\[(\d+)\]", lambda code: unit.text[slice(*unit.stretches[int(code[1])][:2])], text
    )


def hostile(unit):
    """Writes markup for words, and shuffles whatever the translator's promise lets it shuffle."""
    chance = random.Random(unit.text)
    levels, result = [[]], []
    for part in _parts(unit):
        if isinstance(part, str):
            words = [word[1] or _nonsense(chance) for word in WORDS.finditer(part)]
            levels[-1] += [" ".join(words)] if words else [part]
        elif part[1] is Kind.OPENING:
            levels.append([part[0]])
        elif part[1] is Kind.CLOSING and len(levels) > 1:
            opening, *inside = levels.pop()
            chance.shuffle(inside)
            levels[-1].append("".join([opening, *inside, part[0]]))
        elif part[1] in (Kind.BREAK, Kind.CLOSING):
            result += [*(one for level in levels for one in level), part[0]]
            levels = [[]]
        else:
            levels[-1].append(part[0])
    if len(levels) == 1:
        chance.shuffle(levels[0])
    return "".join([*result, *(one for level in levels for one in level)])


def careless(unit):
    """Breaks the translator's promise: the codes are lost."""
    return 'a < b & "c" * ] -->\nd'


def _nonsense(chance):
    return "".join(chance.sample([*chance.sample(HOSTILE, 2), "zé"], 3))


def _parts(unit):
    unit = unit._replace(stretches=[one for one in unit.stretches if not one.quantity])  # a count is read
    done = 0
    for start, end, kind, _ in unit.stretches:
        yield from [unit.text[done:start], (unit.text[start:end], kind)]
        done = end
    yield unit.text[done:]


def read(name, data, target="de", **options):
    data = data.encode() if isinstance(data, str) else data
    return read_document(Original(Path(name), data, "en", target, **options), format_of(Path(name)))


def units(name, data, **options):
    """The text of each unit, with its codes as [0], [1] and so on."""
    found = []
    for passage in read(name, data, **options).passages:
        for member in passage.family():
            numbers = iter(range(len(member.unit.stretches)))
            found.append(
                "".join(one if isinstance(one, str) else f"[{next(numbers)}]" for one in _parts(member.unit))
            )
    return found


def translate(name, data, stand_in=shouting, problems=None, checksums=False, find=None, **options):
    """The translated file, as bytes or as text like `data`. Warnings are added to `problems`."""
    document = read(name, data, **options)
    if find:
        document.remember(find)
    passages = [member for one in document.passages if not one.is_remembered for member in one.family()]
    for passage in passages:
        passage.accept(stand_in(passage.unit))
    result = document.to_bytes()
    if not checksums:
        encoding = "utf-16" if result.startswith(b"\xff\xfe") else "latin-1"
        result = CHECKSUM.sub("", result.decode(encoding)).encode(encoding)
    if problems is not None:
        problems += document.warnings
        problems += [f"{passage.address}: {one}" for passage in passages for one in passage.problems]
    return result.decode() if isinstance(data, str) else result
