"""Two real processes, joined by gloo."""

import os
import signal
import socket
import sys
import time
from itertools import islice

import pytest
import torch

import nmt
from nmt.backends.plain.loading import plain_network
from nmt.model.network import Penalties
from nmt.store.folder import load_model
from nmt.training.translation_epochs import TranslationEpochs
from tests.toy import NMT, assert_same_run, checkpoint_of, start, tiny_settings, train_arguments

TWO = {"training.devices": 2, "training.threads": 1}
RUN = {"training.steps": 60, "training.validate_every": 30, "training.checkpoint_every": 5}


def finish(process):
    """Standard error closes only when every rank has gone."""
    errors = process.communicate(timeout=200)[1]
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
                data.prepared, data.full_settings, data.end_marks, data._links, 0, 1, 2
            ).batches(),
            2,
        )
    )
    pieces = [int(batch.target.count_nonzero()) for batch in both]
    assert pieces[0] != pieces[1]
    network = plain_network(model).requires_grad_()  # the rate was too small to move it
    (
        sum(network.loss(batch.source, batch.target, penalties, batch.links) for batch in both)
        / (2 * both[0].mean_pieces)
    ).backward()
    first_moments = checkpoint_of(tmp_path / "two")["optimizer_states"][0]["state"]
    for number, parameter in enumerate(sorted(network.parameters(), key=lambda p: p.dim() <= 1)):
        torch.testing.assert_close(
            first_moments[number]["exp_avg"] / 0.1, parameter.grad, atol=1e-6, rtol=1e-3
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
