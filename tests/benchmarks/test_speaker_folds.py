from pathlib import Path

import pytest


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return __import__("speaker_folds")


def test_each_speaker_tests_once_and_validates_once_and_then_does_not_train(script):
    clips = [script.Clip(Path(f"{n}.wav"), "xy"[n % 2], "abcd"[n // 2]) for n in range(8)]
    speakers = [
        ["".join(sorted({clip.speaker for clip in part})) for part in fold] for fold in script.folds_of(clips)
    ]
    assert speakers == [["cd", "b", "a"], ["ad", "c", "b"], ["ab", "d", "c"], ["bc", "a", "d"]]
    summary = script.summary([clips[:2], clips[2:6]], [["x", "y"], ["x", "x", "x", "x"]])
    assert "recall 75.0, standard deviation 35.4, from 50.0 to 100.0; 66.7 over all" in summary
