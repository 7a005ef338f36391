"""The choice between a model's two paths: the tuned runtime, and the plain network that defines it."""

import hashlib
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from nmt.backends.cpu.frozen_stepper import FrozenStepper
from nmt.backends.cpu.support import DECODERS, unsupported_part
from nmt.base.errors import NmtError
from nmt.base.messages import warn
from nmt.base.pieces import END, START
from nmt.search.ensemble import EnsembleStepper, mean_on_host
from nmt.search.stepper import NetworkStepper, Stepper
from nmt.store.folder import CONFIG, WEIGHTS, StoredModel, damaged

Precision = Literal["auto", "float32"]
# `model_fingerprint()` when the twin tests last passed. While it holds, translating need not import torch.
TESTED_MODEL = "df76279aaae27610"


class Paths:
    """Gives steppers over one model or ensemble, for each kind of work."""

    def __init__(self, model: StoredModel, device: str, precision: Precision) -> None:
        if precision not in get_args(Precision):
            raise NmtError(f"There is no precision '{precision}'. Choose auto or float32.")
        self.members, self.networks = (model, *model.partners), []
        self.is_tuned = device == "cpu" and precision == "auto" and all(map(_can_be_tuned, self.members))
        if not self.is_tuned:
            from nmt.backends.plain.loading import plain_network

            self.networks = [plain_network(member, device) for member in self.members]

    def for_searching(self) -> Stepper:
        """It never writes a marker or a line break, and may round to int8."""
        lead = self.members[0]
        return self._together(self._each(lead.tokenizer.unwritable, lead.corpus.unwritten_pieces, int8=True))

    def for_scoring(self) -> Stepper:
        """Every piece has its own probability, in float32."""
        return self._together(self._each([], [], int8=False))

    def for_linking(self) -> NetworkStepper:
        """The first member, in which every piece has its own probability."""
        return self._each([], [], int8=True)[0]

    def _each(self, banned: list[int], unwritten: list[int], int8: bool) -> list[NetworkStepper]:
        if self.is_tuned:
            return [FrozenStepper(one.settings, one.weights, banned, unwritten, int8) for one in self.members]
        from nmt.backends.plain.plain_stepper import PlainStepper

        return [PlainStepper(network, banned) for network in self.networks]

    def _together(self, steppers: list[NetworkStepper]) -> Stepper:
        if len(steppers) == 1:
            return steppers[0]
        if self.is_tuned:
            return EnsembleStepper(steppers, mean_on_host)
        from nmt.backends.plain.plain_stepper import mean_on_device

        return EnsembleStepper(steppers, mean_on_device)


def model_fingerprint(folder: Path = Path(__file__).parents[1] / "model") -> str:
    """Of the code that the kernels stand in for: no comment or docstring, and no decoder that they lack.

    Patterns are far quicker than a syntax tree, and the same in every Python. What they miss only counts.
    """
    code = "".join(path.read_text("utf-8") for path in sorted(folder.glob("*.py")))
    code = re.sub(r'(?ms)^ *""".*?"""|(^| ) *#[^\n]*', "", code)
    for row, name, decoder in re.findall(r'(?m)^( +"(.+)": (\w+Decoder),)$', code):
        if name not in DECODERS:
            code = re.sub(rf"(?m)^class {decoder}\(.*\n( .*\n|\n)*", "", code.replace(row, ""))
    return hashlib.sha256("\n".join(filter(str.strip, code.splitlines())).encode()).hexdigest()[:16]


def _can_be_tuned(model: StoredModel) -> bool:
    part = unsupported_part(model)
    # A program that has imported the plain network may have changed it, too.
    if not part and "nmt.model" not in sys.modules and model_fingerprint() == TESTED_MODEL:
        return True
    if not find_spec("torch"):
        if part:
            raise damaged(model.folder / WEIGHTS, f"{part} does not fit the settings in {CONFIG}")
        return True
    from nmt.backends.plain.loading import plain_network
    from nmt.backends.plain.plain_stepper import PlainStepper

    plain = PlainStepper(plain_network(model))
    if not part and _agree(FrozenStepper(model.settings, model.weights, int8=False), plain, model):
        return True
    cause = f"do not know {part}" if part else "give another result than nmt/model does"
    warn(f"The tuned kernels {cause}, so this model runs in plain PyTorch, which is slower.")
    return False


def _agree(tuned: Stepper, plain: Stepper, model: StoredModel) -> bool:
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
