from random import Random

import datasets
import pyarrow as pa
import pytest

from nmt import NmtError
from nmt.corpora.readers.corpus import Corpus
from nmt.tasks.classes.labelled import held_out_groups, read_examples

EXPECTED = [('"NA", a café', "007", "03"), ("null", "7", "3")]


def read(location, audio=False, columns=None):
    examples = read_examples(Corpus(str(location), columns), audio)
    return [(one.source.open().read() if audio else one.source, one.label, one.speaker) for one in examples]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", 'text\tlabel\tspeaker\n"NA", a café\t007\t03\nnull\t7\t3\n'),
        ("a.tsv", '\ufeffSpeaker\tLabel \tid\tText\r\n03\t007 \t\t"NA", a cafe\u0301\r\n\r\n3\t7\t\tnull'),
        ("a.tsv", '"text"\t"label"\t"speaker"\n"""NA\\", a café"\t"007"\t"03"\n"null"\t7\t3\n'),
        ("a.csv", 'text,label,speaker\n"""NA"", a café",007,03\n\ufefftext,label,speaker\nnull,7,3\n'),
    ],
)
def test_a_table_however_it_was_saved(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read(tmp_path / name) == EXPECTED


def test_paths_are_absolute_or_relative_to_the_table(tmp_path):
    (tmp_path / "a.wav").write_bytes(b"a")
    (tmp_path / "a.tsv").write_text(f"file\tmood\na.wav\tx\n{tmp_path}/a.wav\ty\n")
    assert read(tmp_path / "a.tsv", True, ("file", "mood")) == [(b"a", "x", ""), (b"a", "y", "")]


def test_a_folder_for_each_class(tmp_path):
    for name in "x/1.wav", "x/deep/2.MP3", "x/._1.wav", "y [1]/3.flac", "y [1]/4.txt", ".git/5.wav", "6.wav":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{name[-5]}\nb")
    assert read(tmp_path, audio=True) == [(b"1\nb", "x", ""), (b"2\nb", "x", ""), (b".\nb", "y [1]", "")]
    assert read(tmp_path) == [("4 b", "y [1]", "")]


def test_a_hugging_face_data_set_needs_no_decoder(tmp_path):
    clips = [{"bytes": b"a", "path": None}, {"bytes": b"b", "path": None}]
    table = pa.table({"audio": clips, "sentence": ["one", "two"], "label": [1, -1], "speaker_id": [3, 4]})
    dataset = datasets.Dataset(table).cast_column("audio", datasets.Audio())
    dataset.cast_column("label", datasets.ClassLabel(names=["x", "y"])).save_to_disk(tmp_path)
    assert read(f"hf:{tmp_path}:train") == [("one", "y", "3"), ("two", "", "4")]
    assert read(f"hf:{tmp_path}:train", audio=True) == [(b"a", "y", "3"), (b"b", "", "4")]
    with pytest.raises(NmtError, match="--columns"):
        read(f"hf:{tmp_path}:train", columns=("sentence", "mood"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("path\tlabel\na.wav\tx\n", "one column text"),
        ("text\tlabel\na\t\n", "no labelled texts"),
        ("text\tlabel\na broken\nline\tx\n", "line 2: fewer cells"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / "a.tsv").write_text(text)
    with pytest.raises(NmtError, match=message):
        read(tmp_path / "a.tsv")


def test_holding_out_takes_a_tenth_of_each_class_and_never_all_of_one():
    labels = ["common"] * 200 + ["rare"] * 20 + ["pair"] * 2 + ["single"]
    Random(0).shuffle(labels)
    chosen = held_out_groups(list(map(str, range(len(labels)))), labels)
    assert sorted(labels[int(group)] for group in chosen) == ["common"] * 20 + ["pair"] + ["rare"] * 2
    assert held_out_groups(["a", "a", "b", "b", ""], ["x", "y", "x", "z", "y"]) == {"a"}
