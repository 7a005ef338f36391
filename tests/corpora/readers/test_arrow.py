"""Parquet files and Hugging Face data sets."""

import io
import socket

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nmt.base.errors import NmtError
from nmt.corpora.readers.corpus import Corpus, corpus_files, fingerprint, read_pairs
from nmt.corpora.readers.hub import load_hub

PAIRS = [("NA", "007"), ("dog", "Hund"), ("cat", "")]
PLAIN = {"id": [1, 2, 3], "de": ["007", "Hund", None], "en": ["NA", "dog", "cat"]}
NESTED = {"translation": [{"de": de, "en": en} for de, en in zip(PLAIN["de"], PLAIN["en"], strict=True)]}
UNNAMED = {"n": PLAIN["id"], "a": pa.array(PLAIN["en"]).dictionary_encode(), "b": PLAIN["de"]}


def parquet(columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, row_group_size=2)
    return file.getvalue()


def hub_pairs(location):
    return list(read_pairs(Corpus(location), "en", "de"))


@pytest.fixture(autouse=True)
def no_network(tmp_path, monkeypatch):
    """Fail on any attempt to reach a host, even one whose error the library would swallow."""
    attempts = []

    def refuse(*arguments, **_options):
        attempts.append(arguments)
        raise OSError("no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    yield
    assert not attempts


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "my set").mkdir()
    return tmp_path / "my set"


@pytest.mark.parametrize("columns", [PLAIN, NESTED, UNNAMED])
def test_parquet(read, columns):
    assert read("my corpus [1].parquet", parquet(columns)) == PAIRS


def test_bad_parquet(read):
    with pytest.raises(NmtError, match="as Parquet"):
        read("a.parquet", parquet(PLAIN)[:-20])
    with pytest.raises(NmtError, match="'de' does not hold text"):
        read("a.parquet", parquet({"en": ["a"], "de": [["b"]]}))
    with pytest.raises(NmtError, match="row 2: longer than"):
        read("a.parquet", parquet({"en": ["a", "b" * 1_000_001], "de": ["a", "b"]}))


@pytest.mark.parametrize("columns", [PLAIN, NESTED])
def test_local_data_set(folder, columns):
    (folder / "train.parquet").write_bytes(parquet(columns))
    assert hub_pairs(f"hf:{folder}:train") == PAIRS
    assert hub_pairs(f"hf:{folder}:train[1:2]") == PAIRS[1:2]


def test_csv_data_set_stays_text(folder):
    (folder / "train.csv").write_text("de,en\n007,NA\n1.50,None\n")
    assert hub_pairs(f"hf:{folder}:train") == [("NA", "007"), ("None", "1.50")]


def test_a_folder_that_looks_like_a_pattern(folder):
    (folder / "[1]").mkdir()
    with pytest.raises(NmtError, match="Rename the folder"):
        hub_pairs(f"hf:{folder}/[1]:train")


def test_configuration(folder):
    (folder / "a.jsonl").write_text('{"translation": {"en": "a", "de": "b"}}\n')
    (folder / "b.jsonl").write_text('{"translation": {"en": "c", "de": "d"}}\n')
    configs = "- {config_name: one, data_files: a.jsonl}\n- {config_name: de-en, data_files: b.jsonl}"
    (folder / "README.md").write_text(f"---\nconfigs:\n{configs}\n---\n")
    assert hub_pairs(f"hf:{folder}:de-en:train") == [("c", "d")]


def test_saved_to_disk(folder):
    features = datasets.Features({"translation": datasets.Translation(["en", "de"])})
    datasets.DatasetDict(test=datasets.Dataset.from_dict(NESTED, features)).save_to_disk(folder)
    assert hub_pairs(f"hf:{folder}:test") == hub_pairs(f"hf:{folder}/test:test") == PAIRS
    with pytest.raises(NmtError, match="its splits are test"):
        hub_pairs(f"hf:{folder}:train")
    with pytest.raises(NmtError, match="its splits are train, test"):
        hub_pairs(f"hf:{folder}/test:validation")
    assert hub_pairs(f"hf:{folder}:test[:2]") == hub_pairs(f"hf:{folder}/test:train[:67%]") == PAIRS[:2]
    assert hub_pairs(f"hf:{folder}:test[-1:]+test[:1]") == [PAIRS[2], PAIRS[0]]
    assert folder / "test" / "state.json" in corpus_files(Corpus(f"hf:{folder}:test"), "en", "de")


@pytest.mark.parametrize("header", ["", "en\tde\n"])
def test_a_table_gives_the_same_with_and_without_the_prefix(folder, header):
    pairs = [('"Open', "Auf"), ("dog", "Hund"), ('shut"', '"zu"')]
    (folder / "train.tsv").write_text(header + "".join(f"{a}\t{b}\n" for a, b in pairs))
    assert hub_pairs(f"hf:{folder}:train") == hub_pairs(f"{folder}/train.tsv") == pairs
    assert hub_pairs(f"hf:{folder}:train[1:]") == pairs[1:]
    with pytest.raises(NmtError, match="its splits are train"):
        hub_pairs(f"hf:{folder}:test")
    if header:  # as captions and classes load it
        assert list(load_hub(f"hf:{folder}:train")["en"]) == ['"Open', "dog", 'shut"']


def test_an_edited_data_set_is_read_afresh(folder):
    corpus = Corpus(f"hf:{folder}:train")
    (folder / "train.jsonl").write_text('{"en": "a", "de": "b"}\n')
    before = fingerprint(corpus, "en", "de")
    (folder / "train.jsonl").write_text('{"en": "a", "de": "c"}\n')
    assert hub_pairs(corpus.location) == [("a", "c")]
    assert fingerprint(corpus, "en", "de") != before


@pytest.mark.parametrize(
    ("ending", "message"), [("", "hf:NAME:SPLIT"), (":dev", "dev.*train"), ("/typo:train", "no such folder")]
)
def test_wrong_location(folder, ending, message):
    (folder / "train.parquet").write_bytes(parquet(PLAIN))
    with pytest.raises(NmtError, match=message):
        hub_pairs(f"hf:{folder}{ending}")
