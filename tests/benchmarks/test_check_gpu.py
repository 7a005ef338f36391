import importlib
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the check signals process groups")


@pytest.fixture
def check_gpu(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("check_gpu")


def test_without_a_gpu_nothing_passes(check_gpu, monkeypatch, capsys):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("sys.argv", ["check_gpu.py"])
    with pytest.raises(SystemExit, match="2"):
        check_gpu.main()
    assert "finds no GPU" in capsys.readouterr().err


def test_a_failed_command_fails_its_check_and_the_rest_still_run(check_gpu, tmp_path, capsys):
    checks = check_gpu.Checks(tmp_path, "cpu", steps=2)
    planned = {"first": lambda: checks.agrees_with_cpu("absent", 1), "second": lambda: "fine"}
    assert check_gpu.report(planned) == 1
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "FAILED  first: nmt translate ended with status 2:"
    assert "absent" in lines[1]
    assert lines[-1] == "ok      second: fine"


def test_one_gpu_is_not_reported_as_several(check_gpu, tmp_path):
    checks = check_gpu.Checks(tmp_path, "cuda", steps=2)
    one, four = (check_gpu.plan(checks, ["float32"], gpus) for gpus in (1, 4))
    assert four.keys() - one.keys() == {"train on 4 devices"}
    assert not any("devices" in name for name in one)


def test_the_check_scores_sentences_that_training_never_saw(check_gpu, tmp_path):
    check_gpu.Checks(tmp_path, "cpu", steps=2).write_corpus()
    train, test = (set(check_gpu.lines_of(tmp_path / name)) for name in ("train.en", "test.en"))
    assert len(test) == check_gpu.TEST_PAIRS
    assert not train & test
