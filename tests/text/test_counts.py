import numpy as np
import pytest

from nmt.base.pieces import Pieces
from nmt.documents.message import Message
from nmt.text.assembly import fill
from nmt.text.conventions import LABELS, Conventions
from nmt.text.options import TextOptions
from nmt.text.reader import Reader
from nmt.text.segments import cut_unit
from nmt.text.slots import echoes, fill_slots
from nmt.text.unit import Unit
from nmt.text.words import word_spans

RARE = tuple(f"rare{'x' * n}" for n in range(1100))
SOURCE = ("one", "two", "three", "five", "files", "dogs", "learn", "more", "not", "line", *RARE, "csv", "fox")
TARGET = ("une", "un", "trois", "deux", "три", "пять", "not", "csv")


def segment_of(unit, target="fr", words=SOURCE):
    reader = Reader(("en", target), Conventions(words, TARGET, True, False))
    [segment] = cut_unit(Unit(unit) if isinstance(unit, str) else unit, reader, TextOptions()).segments
    return segment


def read(*arguments, **options):
    return segment_of(*arguments, **options).text.translate(str.maketrans(LABELS))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        *((f"{count} files", "three files") for count in ("%d", "%1$lld", "{count}", "{{fileCount}}", "%n")),
        ("1,500 files", "three files"),
        ("1 file", "one file"),
        ("{n} dogs, {total} files", "three dogs, two files"),
        ("three dogs, %d files", "three dogs, two files"),
        ("line 5 has", "line 5 has"),
        ("line %d", "line ⟦#1⟧"),
        ("2024 files", "⟦#1⟧ files"),
        ("{account} files", "⟦1⟧ files"),
        ("{icon}Dogs run", "dogs run"),
        ("see %1$slearn more%2$s.", "see learn more."),
        ("see files{name}.txt and files%d", "see ⟦1⟧ and ⟦2⟧"),
        ("more CSV files", "more ⟦1⟧ files"),
        ("more NOT FOX files", "more not fox files"),
    ],
)
def test_what_the_model_reads(line, expected):
    assert read(line) == expected


def test_the_word_takes_the_plural_form_of_its_number():
    found = [read(f"{count} files", "ru") for count in ("22", "11", "%d", "21")]
    assert found == ["three files", "five files", "five files", "21 files"]


def test_a_word_that_the_model_hardly_knows_is_not_used():
    assert read("%d files", words=(*RARE, "three")) == "⟦#1⟧ files"


def test_the_count_of_a_plural_form_is_one_wherever_it_stands():
    message = Message(["learn %d files"], "")
    message.count_as(2)
    assert read(message.unit) == "learn three files"


@pytest.mark.parametrize(
    ("line", "written", "expected", "spare"),
    [
        ("1 file", "un fichier", "1 fichier", []),
        ("1 file", "une page et une", "1 page et une", []),
        ("%d files", "Trois fichiers trois", "%d fichiers trois", [(15, 20)]),
    ],
)
def test_any_form_of_the_word_gives_way_to_the_count(line, written, expected, spare):
    segment = segment_of(line)
    source, target = (Pieces(one, [], [], [*word_spans(one), (99, 99)]) for one in (segment.text, written))
    attention = np.eye(len(target.spans), len(source.spans), dtype=np.float32)
    fillings = fill_slots(segment, source, target, attention, is_taught=True)
    assert fill(segment, written, fillings, "fr") == expected
    assert echoes(written, fillings) == spare
