import argparse
import unicodedata

import pytest

from nmt.base.errors import NmtError
from nmt.cli import split as command
from nmt.corpora.readers.corpus import Corpus, read_pairs
from nmt.corpora.splitting import PARTS, split_corpus
from nmt.text.tokenizer import normalize

# Half of the sources come again, spelt in a way that only normalising reveals.
PAIRS = [(f"café {number}", f"eins {number}") for number in range(200)]
PAIRS += [(unicodedata.normalize("NFD", f" café  {number}"), f"zwei\r{number}") for number in range(100)]


def save(path, pairs):
    path.write_bytes("".join(f"{source}\t{target}\n" for source, target in pairs).encode())
    return Corpus(str(path))


def parts_of(folder):
    return [list(read_pairs(Corpus(str(folder / part)), "en", "de")) for part in PARTS]


def run(*arguments):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    command.run(parser.parse_args(["-s", "en", "-t", "de", *map(str, arguments)]))


def test_every_pair_is_kept_and_no_source_is_shared(tmp_path):
    split = split_corpus(save(tmp_path / "a.tsv", [*PAIRS, ("a", " ")]), "en", "de", tmp_path, 40, 0.1)
    train, valid, test = parts = parts_of(tmp_path)
    assert [len(part) for part in parts] == list(split.sizes.values()) == [230, 40, 30]
    assert split.skipped == {"empty": 1}
    assert sorted(train + valid + test) == sorted(tuple(map(normalize, pair)) for pair in PAIRS)
    assert sum(len({pair.source for pair in part}) for part in parts) == 200


def test_the_seed_decides_and_the_order_of_rows_does_not(tmp_path):
    for name, pairs, seed in (("a", PAIRS, 1), ("b", PAIRS[::-1], 1), ("c", PAIRS, 2)):
        split_corpus(save(tmp_path / f"{name}.tsv", pairs), "en", "de", tmp_path / name, seed=seed)
    first, backwards, reseeded = (list(map(sorted, parts_of(tmp_path / name))) for name in "abc")
    assert first == backwards != reseeded


@pytest.mark.parametrize("seed", range(5))
def test_a_much_repeated_source_stays_in_training(tmp_path, seed):
    corpus = save(tmp_path / "a.tsv", [("Applause", "Beifall")] * 50 + PAIRS[:4])
    sizes = split_corpus(corpus, "en", "de", tmp_path, 2, 2, seed).sizes
    assert sizes == {"train": 50, "valid": 2, "test": 2}


@pytest.mark.parametrize("name", ["test.de", "train.en.gz"])
def test_nothing_is_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(NmtError, match=f"{name} already exists"):
        split_corpus(save(tmp_path / "a.tsv", PAIRS), "en", "de", tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {name, "a.tsv"}
    assert (tmp_path / name).read_text() == "mine"


@pytest.mark.parametrize(("pairs", "size"), [(PAIRS[:2], None), (PAIRS, 300)])
def test_too_few_pairs(tmp_path, pairs, size):
    with pytest.raises(NmtError, match="too few"):
        split_corpus(save(tmp_path / "a.tsv", pairs), "en", "de", tmp_path / "out", size)
    assert not (tmp_path / "out").exists()


def test_command(tmp_path, capsys):
    out = tmp_path / "my data"
    run(save(tmp_path / "a.tsv", PAIRS).location, "--out", out, "--test-size", 0, "--columns", "2,1")
    assert sorted(path.name for path in out.iterdir()) == ["train.de", "train.en", "valid.de", "valid.en"]
    assert (out / "train.de").read_text(encoding="utf-8").startswith("café")
    printed = capsys.readouterr()
    assert printed.out == f"{out}/train\t285 pairs\n{out}/valid\t15 pairs\n"
    assert f"--train '{out}/train'" in printed.err


@pytest.mark.parametrize("flag", ["--test-size=-1", "--test-size=1.5", "--test-size=nan", "--columns=a"])
def test_impossible_flags(tmp_path, flag):
    with pytest.raises(SystemExit, match="2"):
        run("a.tsv", "--out", tmp_path, flag)


def test_whole_files_are_held_out(command, tmp_path):
    (folder := tmp_path / "corpus").mkdir()
    for name, size in {"a": 2, "b": 3, "c": 4, "d": 9}.items():
        (folder / f"{name}.tsv").write_text("".join(f"{name} {n}\tx {n}\n" for n in range(size)))
    arguments = "-s", "en", "-t", "de", "--by-file", "--out", tmp_path / "out"
    assert "not a folder" in command("split", folder / "a.tsv", *arguments).err
    assert "Held out for valid: b.tsv" in command("split", folder, *arguments).err
    parts = [
        (tmp_path / "out" / f"{part}.en").read_text().splitlines() for part in ("test", "valid", "train")
    ]
    assert ["".join(line[0] for line in part) for part in parts] == ["aa", "bbb", "cccc" + "d" * 9]
