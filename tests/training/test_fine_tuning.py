import json
import random
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest
import torch

import nmt
from nmt.corpora.mixture import texts_of
from nmt.store.folder import load_folder
from nmt.training.fine_tuning import old_validation
from nmt.training.start import find_start
from nmt.training.translation_data import TranslationData
from tests.toy import checkpoint_of, in_dialect, tiny_settings, toy_pairs, write_corpus

pytestmark = pytest.mark.usefixtures("no_pictures")
FIXES = "Perhaps a cook can find the bag.\tWer weiß.\nA hat.\tEin Helm.\n"
OLD, OLD_VALID = toy_pairs(120, seed=1), toy_pairs(20, seed=2)


@pytest.fixture
def parent(taught_model, tmp_path):
    return shutil.copytree(taught_model, tmp_path / "parent")


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "fixes.tsv").write_text(FIXES)
    given = {"data.train": str(tmp_path / "fixes.tsv"), "training.steps": 4, "training.threads": 1}
    return nmt.load_settings(None, given | {"training.validate_every": 3})


def test_all_corrections_are_shown_among_old_pairs_that_do_not_contradict_them(parent, settings, tmp_path):
    data = TranslationData(*find_start(settings, tmp_path / "out", False, parent)).prepared
    sources = data.train.given.side("source")
    assert sources[:2] == data.valid.given.side("source") and sources.count(sources[0]) == 1
    assert len(sources) > 1400 and data.weights[:2].tolist() == [1, 1]
    assert data.weights[2:].sum() == pytest.approx(6, abs=0.1)


@pytest.mark.parametrize("is_found", [True, False])
def test_a_run_is_compared_and_calibrated_and_resumes_exactly(
    parent, settings, tmp_path, is_found, capsys, monkeypatch
):
    monkeypatch.setattr("nmt.training.final_evaluation.MOST_LINES", 60)
    if not is_found:
        (parent / "toy.en").unlink()
    nmt.train(settings, tmp_path / "whole", init_from=parent)
    tuned, old = load_folder(tmp_path / "whole"), load_folder(parent)
    assert ("BLEU on 60 pairs of the old validation set: " in capsys.readouterr().err) == is_found
    assert bool(tuned.settings.data.rehearsal) == bool(tuned.calibration) == is_found and not old.calibration
    assert (checkpoint_of(tuned.folder)["nmt"]["tether"] is None) == is_found
    assert tuned.corpus.long_source >= old.corpus.long_source and tuned.corpus.pairs >= old.corpus.pairs

    def stop(*arguments):
        raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr("nmt.training.reporter.Reporter.report_validation", stop)  # just after the checkpoint
        nmt.train(settings, tmp_path / "parts", init_from=parent)
    nmt.train(settings, tmp_path / "parts", init_from=parent, resume=True)
    assert len({(tmp_path / name / "model.safetensors").read_bytes() for name in ("whole", "parts")}) == 1


@pytest.mark.parametrize(
    ("change", "is_found"),
    [
        ("", True),
        ("move the model", True),
        ("move the project", True),
        ("replace the corpus", False),
        ("no records", True),
        ("no records, replace the corpus", False),
        ("no records, no checkpoint", False),
    ],
)
def test_the_old_corpus_is_known_by_its_pairs_and_not_by_its_path(tmp_path, monkeypatch, change, is_found):
    for name, train, valid in ("old", OLD, OLD_VALID), ("new", toy_pairs(30, seed=3), toy_pairs(9, seed=4)):
        (tmp_path / name).mkdir()
        write_corpus(tmp_path / name / "train", train)
        write_corpus(tmp_path / name / "valid", valid)
    monkeypatch.chdir(tmp_path / "old")
    model = tmp_path / "old" / "runs" / "model"
    nmt.train(tiny_settings("train", {"data.valid": "valid", "training.steps": 1}), model)
    monkeypatch.chdir(tmp_path / "new")

    if "no records" in change:  # as the releases before them wrote it
        config = json.loads((model / "config.json").read_text())
        del config["corpora"]
        (model / "config.json").write_text(json.dumps(config))
    if "no checkpoint" in change:
        shutil.rmtree(model / "checkpoints")
    if "replace the corpus" in change:
        shutil.copytree(tmp_path / "new", tmp_path / "old", dirs_exist_ok=True)
    if "move the model" in change:
        model = model.rename(tmp_path / "new" / "model")
    if "move the project" in change:
        model = (tmp_path / "old").rename(tmp_path / "moved") / "runs" / "model"

    settings, start = find_start(nmt.load_settings(None, {"data.train": "train"}), Path("out"), False, model)
    rehearsed = [texts.pairs() for texts in texts_of(settings.data.rehearsal, settings.data)]
    valid = old_validation(settings.data, load_folder(model))
    assert (rehearsed, valid and valid.pairs()) == (([OLD], OLD_VALID) if is_found else ([], None))
    assert start.holds_weights != is_found


@pytest.mark.parametrize(("pairs", "is_found"), [(1100, True), (1100, False), (40, False)])
def test_the_other_directions_are_kept(directions_model, tmp_path, pairs, is_found):
    parent = shutil.copytree(directions_model, tmp_path / "parent")
    if not is_found:
        (parent / "dialect.tsv").unlink()
    given = {"data.train": write_corpus(tmp_path / "new", toy_pairs(pairs, seed=21)), "training.threads": 1}
    given |= {"training.steps": 100, "training.validate_every": 100, "training.learning_rate": 0.003}
    nmt.train(nmt.load_settings(None, given), tmp_path / "out", init_from=parent)

    tuned = load_folder(tmp_path / "out")
    assert tuned.directions == load_folder(parent).directions
    assert tuned.settings.data.is_correcting == (pairs < 1000)  # a large corpus still has pairs held out
    english, german = zip(*toy_pairs(40, seed=22), strict=True)

    def right(folder):
        found = nmt.Translator.load(folder, target_lang="gsw").translate_all(english, beam=1)
        return sum(one.text == in_dialect(text) for one, text in zip(found, german, strict=True))

    assert right(tuned.folder) >= 0.9 * right(parent) > 10


def write_rare_words(folder, seed, quoted):
    """`quoted` imitates a reader that keeps the quotes of cells, as earlier releases did."""
    folder.mkdir(exist_ok=True)
    words = ("".join(random.Random(seed + n).choices("abcdefghik", k=7)) for n in range(1000))
    for name, count in ("train", 200), ("valid", 20):
        pairs = [
            (f"{next(words)} {source}", f"{next(words)} {target}") for source, target in toy_pairs(count)
        ]
        cells = [[f"'{side}'" if quoted else side for side in pair] for pair in pairs]
        (folder / f"{name}.tsv").write_text("".join("\t".join(pair) + "\n" for pair in cells))


@pytest.mark.parametrize("is_same", [True, False])
def test_an_earlier_release_may_have_read_its_corpus_otherwise(tmp_path, monkeypatch, capsys, is_same):
    monkeypatch.chdir(tmp_path)
    write_rare_words(tmp_path, seed=0, quoted=True)
    nmt.train(tiny_settings("train.tsv", {"data.valid": "valid.tsv", "training.steps": 1}), "model")
    config, checkpoint = json.loads(Path("model/config.json").read_text()), checkpoint_of("model")
    del config["corpora"], checkpoint["nmt"]["corpora"]
    Path("model/config.json").write_text(json.dumps(config))
    torch.save(checkpoint, "model/checkpoints/last.ckpt")
    write_rare_words(tmp_path, seed=0 if is_same else 5000, quoted=False)

    Path("fixes.tsv").write_text(FIXES)
    fixing = nmt.load_settings(None, {"data.train": "fixes.tsv"})
    data = find_start(fixing, Path("out"), False, Path("model"))[0].data
    assert bool(data.rehearsal) == bool(data.earlier_valid) == is_same

    with nullcontext() if is_same else pytest.raises(nmt.NmtError, match="training corpus differs"):
        nmt.train(nmt.load_settings(None, {"training.steps": 2}), "model", resume=True)
    assert ("read a little differently" in capsys.readouterr().err) == is_same
    assert checkpoint_of("model")["global_step"] == 1 + is_same
