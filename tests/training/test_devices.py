import os

import pytest
import torch

import nmt
from nmt.settings.config_file import with_defaults
from nmt.settings.definition import TrainingSettings
from nmt.training.devices import choose_layout
from nmt.training.process_group import ProcessGroup
from tests.networks import random_network, random_sentences
from tests.toy import tiny_overrides

BATCH_SCRIPT = {"JOB_ID": 7, "NTASKS": 4, "NNODES": 1, "PROCID": 0, "LOCALID": 0, "NODEID": 0}
SRUN = BATCH_SCRIPT | {"STEP_ID": 0}


@pytest.fixture
def layout(monkeypatch):
    def choose(job, **settings):
        monkeypatch.setattr(os, "environ", os.environ | {f"SLURM_{name}": str(job[name]) for name in job})
        return choose_layout(TrainingSettings(**{"device": "cpu", "precision": "float32"} | settings))

    return choose


def test_ntasks_alone_is_enough(layout):
    chosen = layout(SRUN | {"NNODES": 2, "TASKS_PER_NODE": "2(x2)"})
    assert (chosen.nodes, chosen.processes) == (2, 2)


@pytest.mark.parametrize(
    ("job", "advice"),
    [
        (BATCH_SCRIPT | {"NTASKS_PER_NODE": 4}, "Put srun"),
        (SRUN | {"NNODES": 2, "TASKS_PER_NODE": "3,1"}, "--ntasks-per-node"),
    ],
)
def test_a_job_that_would_hang_is_refused(layout, job, advice):
    with pytest.raises(nmt.NmtError, match=advice):
        layout(job)


def test_without_srun_a_job_can_start_its_own_processes(layout):
    assert layout(BATCH_SCRIPT, devices=2).processes == 2


def test_one_visible_gpu_for_each_task_gets_advice_that_works(layout, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with pytest.raises(nmt.NmtError, match="--gpus-per-node=4"):
        layout(SRUN, device="cuda")


def test_the_encoders_layers_are_never_autocast():
    network, seen = random_network({"encoder_layers": 2}), []
    for layer in network.encoder.layers:
        layer.register_forward_hook(lambda *_: seen.append(torch.is_autocast_enabled("cpu")))
    with torch.autocast("cpu"):
        network.encode(random_sentences([3, 5]))
    assert seen == [False, False]


def test_only_a_new_run_takes_its_batch_from_the_corpus_and_the_device(toy_corpus, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr("nmt.settings.defaults.SIZES", (1, 2, 3, 4, 5))  # so that this corpus is a large one
    overrides = tiny_overrides(toy_corpus, {"alignment.hmm": False})
    del overrides["training.batch_pieces"]
    cpu, gpu = (nmt.load_settings(None, overrides | {"training.device": name}) for name in ("cpu", "cuda"))
    resumed = with_defaults(gpu, nmt.TranslationData(cpu).settings.model_dump(mode="json"))
    batches = [nmt.TranslationData(settings).epochs.batch_pieces for settings in (cpu, gpu, resumed)]
    assert batches == [2400, 8000, 2400]


@pytest.mark.parametrize(("has_nccl", "backend"), [(True, "nccl"), (False, "gloo")])
def test_a_process_takes_its_own_gpu_and_a_backend_that_exists(layout, monkeypatch, has_nccl, backend):
    taken = []

    def join(backend, **_):
        taken.append(backend)
        raise ConnectionError

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 4)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    monkeypatch.setattr(torch.cuda, "set_device", taken.append)
    monkeypatch.setattr(torch.distributed, "is_nccl_available", lambda: has_nccl)
    monkeypatch.setattr(torch.distributed, "init_process_group", join)
    chosen = layout(SRUN | {"PROCID": 3, "LOCALID": 3}, device="cuda")
    with pytest.raises(ConnectionError), ProcessGroup(chosen):
        pass
    assert taken == [3, backend]
