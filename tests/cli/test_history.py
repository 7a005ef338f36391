import re

import pytest
from PIL import Image

import nmt
from nmt.plots.run_logs import keep_attention


@pytest.fixture(scope="module")
def run(toy_model, tmp_path_factory):
    folder, inspection = tmp_path_factory.mktemp("run"), nmt.Translator.load(toy_model).inspect("The king")
    for step in 5, 1_000_000, 200:
        keep_attention(folder, step, [inspection])
    (folder / "logs" / "metrics.csv").write_text("step,seconds,valid_bleu\n5,1,7.5\n200,2,\n")
    return folder


def texts(path):
    return re.findall("<!-- (.*) -->", path.read_text("utf-8"))


def test_the_attention_is_a_strip_or_an_animation(command, run, tmp_path):
    assert command("history", run, "--attention", "-o", tmp_path / "a.svg").status == 0
    steps = [text for text in texts(tmp_path / "a.svg") if text.startswith("step")]
    assert steps == ["step 5", "step 200", "step 1,000,000"]
    assert command("history", run, "-o", tmp_path / "a.gif").status == 0
    with Image.open(tmp_path / "a.gif") as animation:
        assert animation.n_frames == 3


def test_the_curves_of_runs_are_overlaid(command, run, tmp_path):
    assert command("history", run, run, "--label", "a", "--label", "b", "-o", tmp_path / "a.svg").status == 0
    assert texts(tmp_path / "a.svg")[-2:] == ["a: best 7.5 at step 5", "b: best 7.5 at step 5"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "metrics.csv is missing"),
        (["nowhere", "--attention"], "holds no attention"),
        (["--attention", "--sentence", "0"], "from 1 to 1"),
    ],
)
def test_a_mistake_gets_a_message(command, run, tmp_path, arguments, message):
    result = command("history", run, *arguments, "-o", tmp_path / "a.png")
    assert result.status == 2 and message in result.err
