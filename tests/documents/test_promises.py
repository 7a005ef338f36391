"""What holds for every format."""

import io
import random
import re
import zipfile

import pytest

from nmt.base.errors import NmtError
from nmt.documents import document
from tests.judges import JUDGES, without_targets
from tests.samples import SAMPLES, TEXTS, WORD_BODY, word_file
from tests.stand_ins import careless, hostile, identity, read, saying, shouting, translate, units

BILINGUAL = ".po", ".xlf", ".xliff"
MARKS = rb'#, fuzzy\n|(?<=#), fuzzy| (?:state|state-qualifier|subState)="[^"]*"'


def judge(name, data):
    return JUDGES[name[name.rindex(".") :]](data)


def check(name, data, target="de"):
    """Only the text changes, and the structure survives any translation."""
    same = translate(name, data, identity, target=target)
    if name.endswith(BILINGUAL):
        start = re.search(rb"\n\n|<xliff", data)[0]  # a template's header is filled in
        assert (
            len({without_targets(re.sub(MARKS, b"", one)).partition(start)[2] for one in (same, data)}) == 1
        )
    else:
        assert same == data
    for stand_in in (hostile, careless):
        assert judge(name, translate(name, data, stand_in, target=target)) == judge(name, data)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_keeps_its_bytes_and_its_structure(name):
    check(name, SAMPLES[name])
    assert "zé" in "".join(units(name, translate(name, SAMPLES[name], hostile))) or name.endswith(BILINGUAL)


@pytest.mark.parametrize("pattern", ["documents/*/*", "formats/*", "python-docs/test/c-api/*"])
def test_real_files_keep_their_bytes_and_their_structure(shared_data, pattern):
    paths = [
        one for one in shared_data.glob(pattern) if one.suffix in JUDGES and one.stem != "commonmark-spec"
    ]
    assert paths
    for path in paths:
        data, target = path.read_bytes(), "ko" if re.search("ko|sap", path.name) else "es"
        check(path.name, without_targets(data) if path.suffix in BILINGUAL else data, target)


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\n"), ("utf-8", "\r\n"), ("utf-16", "\r\n")]
)
def test_a_file_saved_another_way_gives_the_same_translation_saved_that_way(name, encoding, newline):
    def saved(text):
        return text.replace("\n", newline).encode(encoding)

    assert translate(name, saved(TEXTS[name])) == saved(translate(name, TEXTS[name]))


def test_text_that_looks_like_a_code_stays_text():
    assert translate("a.html", "a <b>(\U00100000)</b>") == "A <b>(\U00100000)</b>"
    assert translate("a.html", "a", saying("b\0\U00100001\ud800")) == "b"


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.html", "<td>7</td><td>1,500</td>"), ("a.md", "| 7 | 1,500 |\n| - | - |"), ("a.md", "1. # 1,500")],
)
def test_a_number_that_stands_alone_is_translated_unless_a_program_reads_it(name, text):
    assert translate(name, text, saying("1.500")) == text.replace("1,500", "1.500")
    assert units("a.json", '["1,500"]') == []


def test_an_empty_translation_is_not_used():
    problems = []
    assert translate("a.json", '[\n"a"]', saying(" "), problems) == '[\n"a"]'
    assert problems == ["a.json, line 2: the translation is empty, so the source was kept"]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.json", '{\n"a": "b",\n}', "a.json, line 3: not valid JSON"),
        ("a.md", b"a\n\xe9", "a.md, line 2: not valid UTF-8. Name this file's encoding"),
        ("a.xlf", "<xliff>\n<a></xliff>", "a.xlf, line 2: cannot be read as XML"),
        ("a.xlf", '<!DOCTYPE x [<!ENTITY a "b">]><xliff/>', "the entity 'a' is refused"),
        ("a.srt", "a", "a.srt, line 1: found no times"),
        ("a.vtt", TEXTS["a.srt"], "does not begin with WEBVTT"),
        ("a.docx", "a", "a.docx cannot be read as a DOCX file"),
        ("a.docx", word_file("<w:p>"), "a.docx:word/document.xml, line 1: cannot be read as XML"),
        ("a.json", "[" * 10_000, "line 1: nested deeper than the limit"),
        ("a.html", "<div>" * 10_000, "line 1: nested deeper than the limit"),
        ("a.md", ">" * 10_000, "line 1: nested deeper than the limit"),
        ("a.xlf", "<xliff>" * 10_000, "line 1: nested deeper than the limit"),
        ("a.docx", word_file("<w:tbl>" * 10_000), "line 1: nested deeper than the limit"),
        ("a.html", "a<img>" * 10_001, "line 1: more than the limit of 10,000 tags"),
        ("a.json", f'["{"a<b>" * 10_001}"]', "line 1: more than the limit of 10,000 tags"),
        ("a.po", f'msgid "{"a<b>" * 10_001}"\nmsgstr ""', "line 1: more than the limit of 10,000 tags"),
        ("a.json", f'["{"a" * 1_000_001}"]', "line 1: longer than the limit of 1,000,000 characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_and_input_past_a_limit_are_refused_with_an_address(name, data, message):
    with pytest.raises(NmtError, match=re.escape(message)):
        read(name, data)


def test_size_is_limited_before_anything_is_parsed_or_unpacked(monkeypatch):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("word/document.xml", "")
        archive.getinfo("word/document.xml").file_size = 10**9
    with pytest.raises(NmtError, match="unpacks to more than the limit of 200 MB"):
        read("a.docx", packed.getvalue())
    monkeypatch.setattr(document, "MAX_FILE_SIZE", 10**6)
    with pytest.raises(NmtError, match=r"a\.md is larger than the limit of 1 MB"):
        read("a.md", b"\xff" * (10**6 + 1))


def damaged(data, chance):
    """Cut, copied within itself, or with a piece of some format's syntax put in."""
    syntax = [*"<>&\"'{}[]()*_`\\|#!-=%\n\r\t\0 ", "\n\n", "<!--", "</", "/>", "{{", "''", "&#", "é", "\xa0"]
    for _ in range(chance.randint(1, 4)):
        at, other = (chance.randrange(len(data) + 1) for _ in range(2))
        new = chance.choice(
            [b"", data[other : other + chance.randint(1, 30)], chance.choice(syntax).encode()]
        )
        data = data[:at] + new + data[at + chance.choice([0, 0, 1, 8]) :]
    return data


@pytest.mark.parametrize("name", [*SAMPLES, "body.docx"])
def test_a_damaged_file_gives_a_message_or_a_translation_that_can_be_read_again(name, rounds=80):
    chance = random.Random(name)
    for _ in range(rounds):
        data = damaged(SAMPLES.get(name, WORD_BODY.encode()), chance)
        data = data if name in SAMPLES else word_file(data.decode(errors="replace"))
        try:
            same = translate(name, data, identity)
        except NmtError:
            continue
        assert same == data or name.endswith(BILINGUAL)
        for stand_in in (shouting, hostile):
            read(name, translate(name, data, stand_in))
