"""What a backend is, and the one place that chooses one for a model."""

import hashlib
import re
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Protocol, get_args

import numpy as np

from nmt.backends.cpu.support import DECODERS, unknown_wiring, unsupported_part
from nmt.base.errors import NmtError, not_installed
from nmt.base.messages import warn
from nmt.base.pieces import END, START
from nmt.search.beam import Hypothesis
from nmt.search.constraints import Steering
from nmt.search.search_options import SearchOptions
from nmt.search.stepper import NetworkStepper, Stepper
from nmt.store.folder import CONFIG, WEIGHTS, StoredModel, damaged

Precision = Literal["auto", "float32"]
# `model_fingerprint()` when the twin tests last passed. While it holds, translating need not import torch.
TESTED_MODEL = "b1d677d48118cb4b"


class Backend(Protocol):
    """What runs a model, or an ensemble, on one batch."""

    rows: int  # hypotheses in a batch
    torch_threads: int  # for each worker, or 0 to leave torch alone

    def rows_per_input(self, options: SearchOptions, steering: Steering) -> int:
        """How much of a batch's room one input takes."""

    def search(
        self, inputs: np.ndarray, limits: Sequence[int], options: SearchOptions, steering: Steering
    ) -> list[list[Hypothesis]]:
        """As `beam_search` defines it. It never writes a marker or a line break."""

    @property
    def scoring(self) -> Stepper:
        """For given targets. Every piece has its own probability, in float32."""

    @property
    def linking(self) -> NetworkStepper:
        """The same for word links, which ask only an ensemble's first model, and allow rounding."""


def choose_backend(model: StoredModel, device: str, precision: Precision) -> Backend:
    """Only the chosen one is imported, since torch and Numba each take long to."""
    if precision not in get_args(Precision):
        raise NmtError(f"There is no precision '{precision}'. Choose auto or float32.")
    models = model, *model.partners
    if device == "cpu" and precision == "auto" and all(map(_kernels_can_run, models)):
        from nmt.backends.cpu.cpu_backend import CpuBackend

        return CpuBackend(models)
    from nmt.backends.plain.plain_backend import PlainBackend

    return PlainBackend(models, device)


def model_fingerprint(folder: Path = Path(__file__).parents[1] / "model") -> str:
    """Of the code that the kernels stand in for: no comment or docstring, and no decoder that they lack.

    Patterns are far quicker than a syntax tree, and the same in every Python.
    """
    code = "".join(path.read_text("utf-8") for path in sorted(folder.glob("*.py")))
    code = re.sub(r'(?ms)^ *""".*?"""|(^| ) *#[^\n]*', "", code)
    for row, name, decoder in re.findall(r'(?m)^( +"(.+)": (\w+Decoder),)$', code):
        if name not in DECODERS:
            code = re.sub(rf"(?m)^class {decoder}\(.*\n( .*\n|\n)*", "", code.replace(row, ""))
    return hashlib.sha256("\n".join(filter(str.strip, code.splitlines())).encode()).hexdigest()[:16]


def _kernels_can_run(model: StoredModel) -> bool:
    part = unsupported_part(model)
    # A program that has imported the plain network may have changed it, too.
    if not part and "nmt.model.network" not in sys.modules and model_fingerprint() == TESTED_MODEL:
        return True
    if not find_spec("torch"):
        if unknown_wiring(model.settings.model):
            raise not_installed(f"PyTorch, for {part}")
        if part:
            raise damaged(model.folder / WEIGHTS, f"{part} does not fit the settings in {CONFIG}")
        return True
    from nmt.backends.plain.loading import plain_network
    from nmt.backends.plain.plain_stepper import PlainStepper

    plain = PlainStepper(plain_network(model))
    if not part and _agrees(plain, model):
        return True
    cause = f"do not know {part}" if part else "give another result than nmt/model does"
    warn(f"The tuned kernels {cause}, so this model runs in plain PyTorch, which is slower.")
    return False


def _agrees(plain: Stepper, model: StoredModel) -> bool:
    from nmt.backends.cpu.frozen_stepper import FrozenStepper

    tuned: Stepper = FrozenStepper(model.settings, model.weights, int8=False)
    random, vocab_size = np.random.default_rng(0), len(model.tokenizer)
    inputs: np.ndarray = random.integers(END + 1, vocab_size, (2, 9))
    if model.settings.task == "caption":
        inputs = random.random((2, 9, model.settings.image.feature_size or 0), np.float32)
    states = [tuned.start(inputs), plain.start(inputs)]
    for previous in np.full(2, START), *random.integers(END + 1, vocab_size, (3, 2)):
        ours, theirs = tuned.step(states[0], previous), plain.step(states[1], previous)
        if not np.allclose(ours.distribution.all(), theirs.distribution.all(), rtol=1e-4, atol=2e-3):
            return False
        states = [ours.state, theirs.state]
    return True
