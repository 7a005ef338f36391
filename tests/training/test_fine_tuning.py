import json
import shutil

import pytest

import nmt
from nmt.store.folder import load_folder
from nmt.training.data_module import Inherited
from nmt.training.start import find_start
from nmt.training.translation_data import TranslationData

FIXES = "Perhaps a cook can find the bag.\tWer weiß.\nA hat.\tEin Helm.\n"


@pytest.fixture
def parent(taught_model, toy_corpus, tmp_path):
    folder = shutil.copytree(taught_model, tmp_path / "parent")
    config = json.loads((folder / "config.json").read_text())
    config["settings"]["data"] |= {"train": [str(folder / "toy")], "valid": str(toy_corpus)}
    (folder / "config.json").write_text(json.dumps(config))
    return folder


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "fixes.tsv").write_text(FIXES)
    given = {"data.train": str(tmp_path / "fixes.tsv"), "training.steps": 4, "training.threads": 1}
    return nmt.load_settings(None, given | {"training.validate_every": 3})


def test_all_corrections_are_shown_among_old_pairs_that_do_not_contradict_them(parent, settings, tmp_path):
    start = find_start(settings, tmp_path / "out", False, parent)
    data = TranslationData(
        start.settings, Inherited(start.tokenizer, start.corpus, start.word_model)
    ).prepared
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
    assert "BLEU on 60 pairs of the old validation set: " in capsys.readouterr().err
    assert bool(load_folder(tmp_path / "whole").settings.data.rehearsal) == is_found
    assert load_folder(tmp_path / "whole").calibration and not load_folder(parent).calibration

    def stop(*arguments):
        raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(InterruptedError):
        patch.setattr("nmt.training.supervisor.Supervisor._report", stop)  # just after the checkpoint
        nmt.train(settings, tmp_path / "parts", init_from=parent)
    nmt.train(settings, tmp_path / "parts", init_from=parent, resume=True)
    assert len({(tmp_path / name / "model.safetensors").read_bytes() for name in ("whole", "parts")}) == 1
