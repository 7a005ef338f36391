import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import nmt
from nmt.base.hardware import choose_threads
from nmt.base.workers import Workers
from nmt.training.devices import torch_threads


def test_only_the_workers_get_fewer_torch_threads():
    with torch_threads(3):
        workers = Workers(2, torch_threads=1)
        both = threading.Barrier(2)  # or one may do both jobs while the other is still being set up
        assert workers.map(lambda _: (both.wait(30), torch.get_num_threads())[1], [0, 1]) == [1, 1]
        assert torch.get_num_threads() == ThreadPoolExecutor(1).submit(torch.get_num_threads).result() == 3


@pytest.mark.parametrize("precision", ["auto", "float32"])
def test_a_translator_starts_its_threads_once(toy_model, precision, monkeypatch):
    translator, started = nmt.Translator.load(toy_model, threads=2, precision=precision), []
    start = threading.Thread.start
    monkeypatch.setattr(
        threading.Thread, "start", lambda thread: started.append(thread.name) or start(thread)
    )
    for _ in range(5):
        assert len(list(translator.translate_all(["The king sleeps."] * 4))) == 4
    assert 1 <= sum(name.startswith("nmt") for name in started) <= 2


def test_a_gpu_is_fed_by_one_thread():
    assert [choose_threads(4, device) for device in ("cpu", "cuda", "mps")] == [4, 1, 1]
