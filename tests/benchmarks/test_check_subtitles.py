from pathlib import Path
from random import Random

from tests.stand_ins import read


def test_the_two_files_differ_only_in_whether_cues_are_joined(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    script, sentence = __import__("check_subtitles"), "A small dog runs across the grass with a ball."
    cues = script.cut(sentence, Random(1))
    assert " ".join(cues) == sentence and len(cues) > 1
    counts = [len(read("a.srt", script.subtitles([cues, cues], pause)).passages) for pause in (0, 10)]
    assert counts == [2, 2 * len(cues)]
