"""What the benchmark runs on."""

import os
import platform
import re
import sys
from pathlib import Path

from .processes import BenchmarkError, Cores, run


def _cpu_field(name: str) -> str:
    found = re.search(rf"^{name}\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else ""


def _features() -> set[str]:
    return set((_cpu_field("flags") or _cpu_field("Features")).split())


def processor() -> str:
    """Virtual machines often give a vague name, so the family and the vector instructions go with it."""
    details = [f"{key} {value}" for key in ("cpu family", "model") if (value := _cpu_field(key))]
    wanted = ("avx2", "avx512f", "avx512_vnni", "avx_vnni", "avx512_bf16", "amx_int8", "asimddp", "bf16")
    details += [feature for feature in wanted if feature in _features()]
    return f"{_cpu_field('model name') or platform.machine()} ({', '.join(details)})"


def float_types(device: str) -> list[str]:
    """Eole's names for the types worth trying. Without instructions for it, bfloat16 is emulated."""
    if device == "cuda":
        return ["fp32", "fp16", "bf16"]
    return ["fp32", "bf16"] if _features() & {"avx512_bf16", "amx_bf16", "bf16"} else ["fp32"]


def two_cores(chosen: list[int] | None) -> Cores:
    allowed = sorted(os.sched_getaffinity(0))
    cores = tuple(chosen or allowed[:2])
    if len(set(cores) & set(allowed)) < 2:
        raise BenchmarkError(f"The benchmark needs two different cores out of {allowed}; see --cores.")
    return cores


def gpu(cores: Cores) -> str | None:
    # In another process: a child's peak memory starts from its parent's, so this one stays small.
    question = "import torch; print(torch.cuda.get_device_name() if torch.cuda.is_available() else '')"
    return run([sys.executable, "-c", question], cores).output.strip() or None
