import os
import signal
import subprocess
import sys
from functools import partial
from operator import mul
from pathlib import Path

import pytest

import nmt
from nmt.base.errors import NmtError
from nmt.base.processes import in_processes

# It has no guard for __main__.
SCRIPT = """
import signal, sys, time
from itertools import repeat
from nmt.base.processes import in_processes

signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
signal.signal(signal.SIGINT, lambda *_: sys.exit(1))
for number, _ in enumerate(in_processes(time.sleep, repeat(0.01), 2)):
    if number == 3:
        print("working", flush=True)
"""


def test_results_come_in_order_even_if_they_are_larger_than_a_pipe():
    items = [bytes([n]) * 200_000 for n in range(7)]
    assert list(in_processes(partial(mul, 2), items, 3)) == [2 * item for item in items]


def test_what_a_worker_prints_is_no_result():
    assert list(in_processes(partial(print, flush=True), "ab", 2)) == [None, None]


def test_a_workers_exception_reaches_the_caller():
    with pytest.raises(ValueError, match="'x'"):
        list(in_processes(int, "12x4", 2))


def test_a_worker_finds_nmt_after_its_parent_has_left_the_folder(monkeypatch, tmp_path):
    root = Path(nmt.__file__).parents[1]
    monkeypatch.setattr(sys, "path", ["", *(one for one in sys.path if Path(one).resolve() != root)])
    monkeypatch.chdir(tmp_path)
    assert list(in_processes(eval, ["__import__('nmt').__file__"], 2)) == [nmt.__file__]


def test_a_killed_worker_is_an_error():
    with pytest.raises(NmtError, match="worker process ended early"):
        list(in_processes(os._exit, [9] * 5, 2))


@pytest.mark.skipif(sys.platform == "win32", reason="it has no process groups to signal")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_worker_outlives_its_parent(tmp_path, name):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    parent = subprocess.Popen([sys.executable, script], start_new_session=True, **pipes)
    assert parent.stdout.readline() == b"working\n"
    os.killpg(parent.pid, getattr(signal, name))
    assert parent.communicate(timeout=120) == (b"", b"")  # the workers hold standard error until they end
