"""Two real processes, joined by gloo."""

import os
import signal
import socket
import sys
import time
import zipfile
from itertools import islice
from pathlib import Path

import pytest
import torch

import nmt
from nmt.alignment.word_model.hmm_training import train_hmm
from nmt.backends.plain.loading import plain_network
from nmt.model.network import Penalties
from nmt.store.folder import CONVENTIONS, HMM_FILE, TOKENIZER, load_model
from nmt.training.translation_epochs import TranslationEpochs
from tests.toy import (
    NMT,
    assert_same_run,
    checkpoint_of,
    start,
    tiny_settings,
    toy_pairs,
    train_arguments,
    write_corpus,
)

TWO = {"training.devices": 2, "training.threads": 1}
RUN = {"training.steps": 60, "training.validate_every": 30, "training.checkpoint_every": 5}


# `nmt`, with a fault in the second process. After it the first hangs, as it would under NCCL.
FAULTY = """
import os, signal, time, torch
from nmt.cli.main import main
from nmt.training.supervisor import Supervisor

def step(self, trainer, *_, original=Supervisor.on_train_batch_start):
    original(self, trainer, *_)
    if trainer.global_step == 1:
        torch.distributed.destroy_process_group = lambda *_: time.sleep(1000)
        if trainer.global_rank == 1:
            {fault}
        {then}

Supervisor.on_train_batch_start = step
main()
"""


@pytest.fixture(autouse=True)
def loopback(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")


@pytest.fixture
def caches(tmp_path):
    """One for each of two nodes."""
    caches = [tmp_path / "first", tmp_path / "second"]
    for cache in caches:
        cache.mkdir()
        (cache / "kernels").symlink_to(Path(os.environ["NMT_CACHE"], "kernels"))
    return caches


def finish(process):
    """Standard error closes only when every rank has gone."""
    errors = process.communicate(timeout=400)[1]
    return process.returncode, errors


def wait_for_checkpoint(folder, process):
    def version():
        return [file.stat().st_mtime_ns for file in folder.glob("checkpoints/last.ckpt")]

    before = version()
    while version() == before:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


def test_two_torchrun_nodes_give_the_gradient_and_score_of_one_process(toy_corpus, tmp_path):
    overrides = {
        "training.steps": 1,
        "model.dropout": 0,
        "training.clip_norm": 1e9,
        "training.learning_rate": 1e-30,
    }
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nnodes=2",
        "--master-addr=127.0.0.1",
        f"--master-port={free_port()}",
    ]
    arguments = ["-m", "nmt", *train_arguments(toy_corpus, tmp_path / "two", overrides)]
    nodes = [start([*torchrun, f"--node-rank={rank}", *arguments]) for rank in (0, 1)]
    (first_status, first_errors), (second_status, second_errors) = map(finish, nodes)
    assert (first_status, second_status) == (0, 0), first_errors + second_errors
    assert "2 processes" in first_errors and "Validation" not in second_errors

    settings, model = tiny_settings(toy_corpus, overrides), load_model(tmp_path / "two")
    data = nmt.TranslationData(settings)
    penalties = Penalties(0.1, guidance=model.settings.alignment.guidance)
    both = list(
        islice(
            TranslationEpochs(
                data.prepared, data.settings, data.end_marks, data.links, data.phrases, 0, 1, 2
            ).batches(),
            2,
        )
    )
    pieces = [int(batch.target.count_nonzero()) for batch in both]
    assert pieces[0] != pieces[1]
    network = plain_network(model).requires_grad_()  # the rate was too small to move it
    (
        sum(network.loss(batch.source, batch.target, penalties, batch.links, batch.own) for batch in both)
        / (2 * both[0].mean_pieces)
    ).backward()
    first_moments = checkpoint_of(tmp_path / "two")["optimizer_states"][0]["state"]
    for number, parameter in enumerate(sorted(network.parameters(), key=lambda p: p.dim() <= 1)):
        torch.testing.assert_close(
            first_moments[number]["exp_avg"] / 0.1, parameter.grad, atol=2e-5, rtol=1e-3
        )

    nmt.train(settings, tmp_path / "one")
    alone = load_model(tmp_path / "one").validation
    assert (model.validation.bleu, model.validation.loss) == (alone.bleu, pytest.approx(alone.loss))


def test_two_processes_survive_sigterm_and_sigkill_bit_for_bit(toy_corpus, tmp_path):
    whole, cut = tmp_path / "whole", tmp_path / "cut"
    status, errors = finish(start([NMT, *train_arguments(toy_corpus, whole, TWO | RUN)]))
    assert status == 0 and errors.count("Finished") == 1, errors

    command = [NMT, *train_arguments(toy_corpus, cut, TWO | RUN), "--resume"]
    wait_for_checkpoint(cut, process := start(command))
    process.terminate()  # only the first process hears of it
    status, errors = finish(process)
    assert status == 143 and "Traceback" not in errors, errors

    wait_for_checkpoint(cut, process := start(command))
    os.killpg(process.pid, signal.SIGKILL)
    finish(process)

    status, errors = finish(start(command))
    assert status == 0 and "resuming from step" in errors, errors
    assert_same_run(whole, cut)


def test_slurm_tasks_stop_together_when_the_first_cannot_write(toy_corpus, tmp_path):
    (tmp_path / "logs").write_text("a file in the place of the folder")
    job = {"SLURM_NTASKS": "2", "SLURM_NNODES": "1", "SLURM_NODEID": "0"}
    address = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port()}
    command = [NMT, *train_arguments(toy_corpus, tmp_path, {"training.minutes": 0.01})]
    tasks = [start(command, **job, **address, SLURM_PROCID=rank, SLURM_LOCALID=rank) for rank in "01"]
    (first_status, first_errors), (second_status, second_errors) = map(finish, tasks)
    assert (first_status, second_status) == (2, 2), first_errors + second_errors
    assert "Cannot write" in first_errors and "Traceback" not in first_errors + second_errors


def two_nodes(command, caches=None, only_second=()):
    """As srun starts them. It does not end one task when another fails."""
    job = {"SLURM_NTASKS": "2", "SLURM_NNODES": "2", "SLURM_LOCALID": "0"}
    job |= {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port()}
    caches = caches or [os.environ["NMT_CACHE"]] * 2
    nodes = [
        start([*command, *more], **job, SLURM_PROCID=rank, SLURM_NODEID=rank, NMT_CACHE=str(cache))
        for rank, cache, more in zip("01", caches, [(), only_second], strict=True)
    ]
    return list(map(finish, nodes))


@pytest.mark.parametrize(
    ("fault", "then", "cause"),
    [
        ("1 / 0", "time.sleep(1000)", "ZeroDivisionError"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "pass", ""),
    ],
)
def test_a_failure_on_one_node_ends_the_other(toy_corpus, tmp_path, fault, then, cause):
    program = FAULTY.format(fault=fault, then=then)
    first, second = two_nodes([sys.executable, "-c", program, *train_arguments(toy_corpus, tmp_path, RUN)])
    assert first[0] == 2 and "Process 1 has failed" in first[1] and "Traceback" not in first[1], first[1]
    assert second[0] != 0 and cause in second[1], second[1]


def test_started_as_pip_does_on_windows_it_stops_when_one_process_has_no_memory(toy_corpus, tmp_path):
    with zipfile.ZipFile(tmp_path / "nmt.exe", "w") as launcher:  # which hands itself to Python
        launcher.writestr("__main__.py", FAULTY.format(fault="torch.empty(1 << 58)", then="time.sleep(1000)"))
    arguments = train_arguments(toy_corpus, tmp_path / "run", TWO | RUN)
    status, errors = finish(start([sys.executable, str(tmp_path / "nmt.exe"), *arguments]))
    assert status == 2 and "training.batch_pieces, which is 600" in errors, errors
    assert "Traceback" not in errors


def test_a_node_uses_what_the_first_learnt_and_fills_its_cache_before_any_timed_collective(
    toy_corpus, tmp_path, caches, monkeypatch
):
    program = """
import os, pathlib, pytorch_lightning as pl
from nmt.cli.main import main

def fit(trainer, module, original=pl.Trainer.fit, **named):
    cache = pathlib.Path(os.environ["NMT_CACHE"])
    before = set(cache.glob("corpora/*"))
    module.save(cache / "used")
    original(trainer, module, **named)
    assert before and set(cache.glob("corpora/*")) == before

pl.Trainer.fit = fit
main()
"""
    overrides = {"training.steps": 2}
    with monkeypatch.context() as patch:  # the second has learnt from another sample, and in fewer rounds
        patch.setenv("NMT_CACHE", str(caches[1]))
        patch.setattr("nmt.corpora.prepare._sample", lambda part, _: part.texts.select(part.rows[:40]))
        patch.setattr("nmt.corpora.piece_links.train_hmm", lambda pairs, **_: train_hmm(pairs, rounds=1))
        nmt.TranslationModule(nmt.TranslationData(tiny_settings(toy_corpus, overrides))).save(
            tmp_path / "own"
        )
    arguments = train_arguments(toy_corpus, tmp_path / "run", overrides)
    first, second = two_nodes([sys.executable, "-c", program, *arguments], caches)
    assert (first[0], second[0]) == (0, 0), first[1] + second[1]
    for name in TOKENIZER, CONVENTIONS, HMM_FILE:
        saved, used, own = ((tmp_path / one / name).read_bytes() for one in ("run", "second/used", "own"))
        assert saved == used != own, name


def test_a_node_with_another_corpus_is_refused(toy_corpus, tmp_path):
    other = write_corpus(tmp_path / "other", toy_pairs(300, seed=1))
    command = [NMT, *train_arguments(toy_corpus, tmp_path / "run", {"training.steps": 1})]
    first, second = two_nodes(command, only_second=[f"data.train={other}"])
    assert (first[0], second[0]) == (2, 2) and "other training data" in second[1], first[1] + second[1]
