import json
import os
import sys

import pytest

from benchmarks.benchmarking import ours, peers, tuning
from benchmarks.benchmarking.bench import bleu
from benchmarks.benchmarking.eole_reference import steps_in_ten_minutes
from benchmarks.benchmarking.eole_training import Stretch, TrainingRun, read_stretches
from benchmarks.benchmarking.processes import BenchmarkError, converse, run
from benchmarks.benchmarking.report import Findings, Row, Sample, Target
from benchmarks.benchmarking.sections.decoding import lines_for
from benchmarks.benchmarking.sections.start_up import imported_packages

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark pins processes to cores")


def python(code, *options):
    return [sys.executable, *options, "-c", code]


def last_core():
    return (max(os.sched_getaffinity(0)),)


@needs_linux
def test_a_command_gets_only_its_cores_and_as_many_threads():
    code = "import os; print(*os.sched_getaffinity(0), os.environ['OMP_NUM_THREADS'])"
    assert run(python(code), last_core()).output == f"{last_core()[0]} 1\n"


@needs_linux
def test_a_failed_command_is_never_timed():
    with pytest.raises(BenchmarkError, match=r"status 1:\nno such model"):
        run(python("import sys; sys.exit('no such ' + 'model')"), last_core())


@needs_linux
def test_a_conversation_times_the_first_answer_apart():
    echo = python("import sys\nfor line in sys.stdin: print(line, end='', flush=True)")
    assert len(converse(echo, last_core(), ["ä", "b", "c"]).answer_seconds) == 2
    with pytest.raises(BenchmarkError, match="answered 1 of 3"):
        converse(python("print(input(), flush=True); input()"), last_core(), ["a", "b", "c"])


@needs_linux
def test_imports_are_read_from_pythons_own_report():
    imported = imported_packages(run(python("import xml.dom", "-X", "importtime"), last_core()).log)
    assert "xml" in imported
    assert not {"dom", "imported", "csv"} & imported


def test_eoles_rate_leaves_out_the_steps_before_its_first_report():
    line = "[2025-01-01 10:00:{} INFO] Step {:2}/   15; sents: 320; bsz:  900/{:4}/64; 1/1 tok/s; 1 sec;\n"
    reports = [("10,000", 5, 9999), ("11,500", 10, 800), ("14,000", 15, 1200)]
    training = TrainingRun(read_stretches("".join(line.format(*report) for report in reports)), 0)
    assert training.pieces_per_second == 5 * (800 + 1200) / 4
    assert training.steps_per_second == 10 / 4


def test_a_burst_of_other_load_costs_eole_no_steps():
    stretches = [Stretch(1, 4000), Stretch(2, 8000), Stretch(1, 4000), Stretch(2, 8000)]
    disturbed = [*stretches[:3], Stretch(20, 8000)]
    assert TrainingRun(disturbed, 0).undisturbed_steps_per_second == pytest.approx(20 / 6)
    assert TrainingRun(stretches, 0).steps_per_second == pytest.approx(20 / 6)


def test_our_rate_is_pieces_over_time_without_the_first_report(tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/metrics.csv").write_text("step,pieces_per_second\n10,1\n20,1000\n20,\n30,3000\n")
    assert ours.training_rate(tmp_path) == pytest.approx(6000 / (3 + 1))


@pytest.mark.parametrize("rate", [0.1, 2.5, 2.51, 9.99])
def test_eole_never_gets_less_than_ten_minutes(rate):
    assert 0 <= steps_in_ten_minutes(rate) - 600 * rate < 50


def test_our_input_fills_the_time_within_what_there_is():
    assert lines_for(4, 0.5, 29_000) == 8 * peers.LINES
    assert lines_for(4, 60, 29_000) == peers.LINES
    assert lines_for(4, -0.1, 29_000) == 29_000


def test_tuning_keeps_each_gain_and_passes_over_a_setting_that_fails():
    def seconds(setting):
        if setting["dtype"] == "int8":
            raise BenchmarkError("unsupported")
        return {"fp32": 2, "bf16": 1}[setting["dtype"]] + abs(int(setting["batch"]) - 128)

    choices = {"dtype": ["fp32", "int8", "bf16"], "batch": ["64", "128", "256"]}
    assert tuning.fastest(choices, seconds) == {"dtype": "bf16", "batch": "128"}


def test_a_setting_is_looked_for_once(tmp_path):
    file = tmp_path / "settings.json"
    for name, found in [("here", "1"), ("there", "2"), ("here", "3")]:
        tuning.remembered(file, name, lambda found=found: {"batch": found})
    assert json.loads(file.read_text()) == {"here": {"batch": "1"}, "there": {"batch": "2"}}


def test_the_table_compares_medians_and_marks_misses():
    fast, slow = Sample([900, 300, 400], 250), Sample([100, 200, 800], 60)
    rows = [
        Row("A", fast, "peer", slow, Target("at least", 2)),
        Row("B", fast, "peer", slow, Target("at most", 199), "difference"),
        Row("C", fast, "peer", slow, Target("at least", 2), comparable=False),
    ]
    lines = Findings(rows, failed=["latency"]).markdown().splitlines()
    assert (
        lines[2]
        == "| A | 400 (300 to 900) | peer: 200 (100 to 800) | 2.00× | at least 2.00× | yes | 250 / 60 |"
    )
    assert "| +200.00 | at most +199.00 | **no** |" in lines[3]
    assert "**no**" in lines[4]
    assert "latency section failed" in lines[-1]


def test_too_few_translations_get_no_score(tmp_path):
    (tmp_path / "short").write_text("Ein Hund rennt schnell.\n")
    (tmp_path / "reference").write_text("Ein Hund rennt schnell.\nEine Katze schläft.\n", "utf-8")
    with pytest.raises(BenchmarkError, match="2 lines for 1"):
        bleu(tmp_path / "short", tmp_path / "reference")
