import gzip
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from nmt.base.files import replacing
from tests.toy import NMT, start, toy_pairs, train_arguments, write_corpus

SOURCE = toy_pairs(1)[0][0]


@pytest.fixture
def work(taught_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(taught_model, "M")
    shutil.copy(write_corpus("c", toy_pairs(3)) + ".de", "other.de")
    Path("g.csv").write_text("en,de\nkey,Dietrich\n")
    Path("link.csv").symlink_to("g.csv")


@pytest.mark.parametrize(
    "line",
    [
        "evaluate M --test c --glossary g.csv -o g.csv",
        "evaluate M --test c -o M/config.json",
        "evaluate M,M --test c -o M/sentencepiece.model",
        "evaluate other.de --test c -s en -t de -o other.de",
        "evaluate M --test c -o ./c.en",
        "translate M c.en -o M/model.safetensors",
        "translate M c.en --glossary g.csv -o link.csv",
        "plot M --pairs c -o M/config.json",
    ],
)
def test_an_output_never_replaces_an_input(command, work, line):
    before = Path(line.split()[-1]).read_bytes()
    result = command(*line.split())
    assert result.status == 2 and "also an input" in result.err
    assert Path(line.split()[-1]).read_bytes() == before


def test_nor_one_that_comes_through_standard_input(work):
    Path("pairs").write_text("a key ||| ein Dietrich\n")
    result = subprocess.run(f"{NMT} align --pairs - --lexicon pairs < pairs", shell=True, capture_output=True)
    assert b"also an input" in result.stderr and "|||" in Path("pairs").read_text()


def test_two_outputs_cannot_share_a_name(command, work):
    assert "both name" in command("evaluate", "M", "--test", "c", "-o", "a.png", "--plot", "./a.png").err


def test_training_spares_a_users_own_log(command, toy_corpus, tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs" / "metrics.csv").write_text("day,weight\n1,80\n")
    result = command(*train_arguments(toy_corpus, tmp_path))
    assert result.status == 2 and "metrics.csv" in result.err
    assert (tmp_path / "logs" / "metrics.csv").read_text() == "day,weight\n1,80\n"


def test_figures_of_an_earlier_run_are_named(command, work):
    assert "earlier run" not in command("plot", "M", "--input", "c.en", "-o", "figs/").err
    again = command("plot", "M", "--input", "-", "-o", "figs/", stdin=SOURCE.encode())
    assert "2 from an earlier run: 0002.png, 0003.png" in again.err


def test_of_two_writers_the_last_to_finish_wins_whole(tmp_path):
    path = tmp_path / ("x" * 255)
    with replacing(path) as slow:
        slow.write_text("slow")
        with replacing(path) as quick:
            quick.write_text("the quick one")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["slow"]


def test_a_gz_output_is_compressed_and_can_be_evaluated(command, work):
    command("translate", "M", "c.en", "-o", "out.de.gz")
    assert gzip.decompress(Path("out.de.gz").read_bytes()).decode() == command("translate", "M", "c.en").out
    assert command("evaluate", "out.de.gz", "--test", "c", "-s", "en", "-t", "de").status == 0


@pytest.mark.parametrize("redirection", ["-o /dev/stdout >> log", "-o /dev/fd/3 3>> log"])
def test_a_log_that_the_shell_opened_keeps_its_lines(work, redirection):
    Path("log").write_text("earlier\n")
    subprocess.run(f"{NMT} translate M c.en {redirection}", shell=True, check=True)
    lines = Path("log").read_text(encoding="utf-8").splitlines()
    assert (lines[0], len(lines)) == ("earlier", 4)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no /dev/full")
@pytest.mark.parametrize(
    "line", ["translate M c.en >", "translate M c.en -o", "info M >", "score M --pairs c >", "--version >"]
)
def test_a_full_disk_gives_one_message(work, line):
    result = subprocess.run(f"{NMT} {line} /dev/full", shell=True, capture_output=True, text=True)
    assert (
        result.returncode == 2
        and "No space left" in result.stderr.splitlines()[-1]
        and "Traceback" not in result.stderr
    )


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_partial_file(work, number):
    process = start([NMT, "translate", "M", "-o", "out"])
    while not list(Path().glob("*.partial")):
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(number)
    assert process.wait(60) == 128 + number and not list(Path().glob("*.partial"))
