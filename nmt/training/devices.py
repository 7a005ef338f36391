"""The Trainer for this machine or cluster: its devices, processes, threads and precision."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pytorch_lightning as pl
import torch
from pytorch_lightning.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)
from pytorch_lightning.strategies import DDPStrategy

from nmt.base.errors import NmtError
from nmt.base.hardware import CORES, choose_device
from nmt.settings.definition import TrainingSettings
from nmt.training.checkpoint import AtomicWriter

OUT_OF_MEMORY = re.compile("out of memory|ALLOC_FAILED|DefaultCPUAllocator")  # on a GPU, in cuDNN, on a CPU


@dataclass(frozen=True)
class Layout:
    device: str
    nodes: int
    processes: int  # on each node
    threads: int  # for each process
    precision: str
    environment: ClusterEnvironment
    rank: int  # of this process, among those of all nodes

    @property
    def world_size(self) -> int:
        return self.nodes * self.processes

    @property
    def is_first(self) -> bool:
        """Whether this is the process that writes."""
        return self.rank == 0

    def __str__(self) -> str:
        processes = f"{self.world_size} processes" if self.world_size > 1 else "1 process"
        threads = f" of {self.threads} thread{'s' * (self.threads > 1)}" if self.device == "cpu" else ""
        return f"{self.device}, {processes}{threads}, {self.precision}"


def choose_layout(settings: TrainingSettings) -> Layout:
    device = choose_device(settings.device)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else CORES
    environment: ClusterEnvironment
    if TorchElasticEnvironment.detect():
        environment, processes = TorchElasticEnvironment(), int(os.environ["LOCAL_WORLD_SIZE"])
        nodes, rank = environment.world_size() // processes, environment.global_rank()
    elif tasks := _slurm_tasks_on_each_node(settings):
        environment, processes = SLURMEnvironment(auto_requeue=False), tasks
        nodes, rank = environment.world_size() // processes, environment.global_rank()
        cores = int(os.environ.get("SLURM_CPUS_PER_TASK", 0)) * processes or cores
    else:  # the first process starts the others, by running the same command again
        environment, nodes, processes = LightningEnvironment(), 1, settings.devices or 1
        rank = environment.local_rank() if processes > 1 else 0

    if settings.devices not in (None, processes):
        raise NmtError(
            f"The launcher started {processes} on each node, not {settings.devices}. Drop --devices."
        )
    present = {"cuda": torch.cuda.device_count(), "mps": 1}.get(device, processes)
    if processes > present:
        remedies: dict[type, str] = {
            SLURMEnvironment: f"Each task must see them all: ask for --gpus-per-node={processes}, "
            "and not for --gpus-per-task.",
            TorchElasticEnvironment: "Lower --nproc-per-node.",
        }
        raise NmtError(
            f"There are {processes} processes on this node, which shows {present} {device} device(s). "
            + remedies.get(type(environment), "Lower --devices.")
        )
    threads = settings.threads or max(1, min(torch.get_num_threads(), cores // processes))
    return Layout(device, nodes, processes, threads, _precision(settings, device), environment, rank)


def _slurm_tasks_on_each_node(settings: TrainingSettings) -> int:
    """0 unless srun has started several."""
    job = {
        name.removeprefix("SLURM_"): value for name, value in os.environ.items() if name.startswith("SLURM_")
    }
    tasks, nodes = int(job.get("NTASKS", 1)), int(job.get("NNODES", 1))
    if tasks == 1 or not SLURMEnvironment.detect():
        return 0
    if "PROCID" not in job or ("JOB_ID" in job and not {"STEP_ID", "STEPID"} & set(job)):
        if settings.devices:
            return 0
        raise NmtError(
            f"SLURM has room for {tasks} tasks, but only srun starts them. "
            "Put srun before nmt train, or give --devices to use this node alone."
        )
    if tasks % nodes or "," in job.get("STEP_TASKS_PER_NODE", job.get("TASKS_PER_NODE", "")):
        raise NmtError(
            f"The {nodes} nodes have unequal shares of the {tasks} tasks. Ask for --ntasks-per-node."
        )
    os.environ["SLURM_NTASKS_PER_NODE"] = str(tasks // nodes)  # Lightning insists on it
    return tasks // nodes


def _precision(settings: TrainingSettings, device: str) -> str:
    asked = settings.precision
    native_bfloat16 = device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    if asked == "16-mixed" and device == "cpu":
        raise NmtError("16-mixed needs a GPU. On a CPU, give --precision bf16-mixed or float32.")
    if asked == "bf16-mixed" and device == "cuda" and not native_bfloat16:
        raise NmtError("This GPU has no bfloat16. Give --precision 16-mixed or float32.")
    if asked != "auto":
        return asked
    if device == "cpu":
        from nmt.backends.cpu.kernels.tiles import HAS_BFLOAT16  # a GPU run need not import Numba

        native_bfloat16 = HAS_BFLOAT16 and settings.kernels
    return "bf16-mixed" if native_bfloat16 else "float32"


def make_trainer(layout: Layout, accumulate: int, callback: pl.Callback) -> pl.Trainer:
    """The module ends the run, and the callback validates, saves and reports."""
    return pl.Trainer(
        accelerator=layout.device,
        devices=layout.processes,
        num_nodes=layout.nodes,
        strategy=DDPStrategy(gradient_as_bucket_view=True) if layout.world_size > 1 else "auto",
        precision="32-true" if layout.precision == "float32" else layout.precision,  # type: ignore[arg-type]
        accumulate_grad_batches=accumulate,
        callbacks=[callback],
        plugins=[AtomicWriter(), layout.environment],
        max_epochs=-1,
        val_check_interval=1,
        num_sanity_val_steps=0,
        use_distributed_sampler=False,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def explaining_lack_of_memory(batch_pieces: int) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not OUT_OF_MEMORY.search(str(error)):
            raise
        raise NmtError(
            f"Out of memory. Lower training.batch_pieces, which is {batch_pieces:,}. "
            "Raising training.accumulate by as much keeps the size of an update."
        ) from error
