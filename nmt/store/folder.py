"""The model folder: weights, settings and tokenizer, and no pickle. docs/model-folder.md has the format."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

import safetensors.torch
import torch
from pydantic import ValidationError
from safetensors import SafetensorError, safe_open
from torch import Tensor

from nmt.errors import NmtError
from nmt.model.base import BaseNetwork
from nmt.model.classifier_networks import ClassifierNetwork, classifier_for
from nmt.model.network import Network, network_for
from nmt.settings.definition import Settings, Task
from nmt.system.files import replacing
from nmt.tokenizing.tokenizer import Tokenizer

FORMAT_VERSION = 1
WEIGHTS = "model.safetensors"
CONFIG = "config.json"
TOKENIZER = "sentencepiece.model"


@dataclass(frozen=True)
class CorpusFacts:
    """What decoding needs to know about the training text."""

    pairs: int
    long_source: int = 0  # pieces; one source in a thousand is longer
    length_ratio: float = 1.0  # target pieces for each source piece
    unwritten: str = "0"  # in hexadecimal, with bit n set if no target ever held piece n

    @property
    def unwritten_pieces(self) -> list[int]:
        return [piece for piece, bit in enumerate(reversed(f"{int(self.unwritten, 16):b}")) if bit == "1"]

    def with_unwritten(self, pieces: set[int]) -> "CorpusFacts":
        return replace(self, unwritten=f"{sum(1 << piece for piece in pieces):x}")


@dataclass(frozen=True)
class Validation:
    step: int
    loss: float
    bleu: float | None = None
    recall: float | None = None  # a classifier's, averaged over the classes
    beam: int = 1

    @property
    def score(self) -> float:
        return self.bleu or self.recall or 0.0

    def __str__(self) -> str:
        search = "greedy" if self.beam == 1 else f"beam-{self.beam}"
        return (
            f"{search} BLEU {self.score:.2f}" if self.recall is None else f"average recall {self.score:.2f}"
        )


@dataclass(frozen=True)
class ModelFolder:
    folder: Path
    settings: Settings
    corpus: CorpusFacts
    tokenizer: Tokenizer | None  # speech has none
    network: BaseNetwork
    validation: Validation | None  # of these weights

    @property
    def has_attention(self) -> bool:
        return self.settings.has_attention

    def require_attention(self) -> None:
        if not self.has_attention:
            key = "pooling" if self.settings.task == "classify" else "decoder"
            raise NmtError(
                f"{self.folder} has no attention (model.{key} is {getattr(self.settings.model, key)}), "
                f"and this needs it. Use a model trained with another {key}."
            )


@dataclass(frozen=True)
class StoredModel(ModelFolder):
    """A model that writes text."""

    tokenizer: Tokenizer
    network: Network
    partners: tuple[Network, ...] = ()  # the other members of an ensemble

    @property
    def networks(self) -> tuple[Network, ...]:
        return self.network, *self.partners

    @property
    def source_lang(self) -> str:
        return str(self.settings.data.source_lang)

    @property
    def target_lang(self) -> str:
        return str(self.settings.data.target_lang)


@dataclass(frozen=True)
class StoredClassifier(ModelFolder):
    network: ClassifierNetwork

    @property
    def classes(self) -> tuple[str, ...]:
        return self.settings.data.classes or ()


def save_model(
    folder: Path,
    settings: Settings,
    corpus: CorpusFacts,
    tokenizer: Tokenizer | None,
    weights: Mapping[str, Tensor],
    validation: Validation | None = None,
) -> None:
    """Only the weights change during a run, and they go last, so a folder that has them is whole."""
    config = {
        "format_version": FORMAT_VERSION,
        "task": settings.task,
        "source_lang": settings.data.source_lang,
        "target_lang": settings.data.target_lang,
        "settings": settings.model_dump(mode="json"),
        "corpus": asdict(corpus),
        "tokenizer_sha256": tokenizer and hashlib.sha256(tokenizer.model).hexdigest(),
    }
    tensors = {name: tensor.detach().to("cpu", copy=True) for name, tensor in weights.items()}
    metadata = {"validation": json.dumps(validation and asdict(validation))}
    contents = {TOKENIZER: tokenizer.model} if tokenizer else {}
    contents |= {
        CONFIG: json.dumps(config, indent=2).encode() + b"\n",
        WEIGHTS: safetensors.torch.save(tensors, metadata),
    }
    for name, content in contents.items():
        with replacing(folder / name) as partial:
            partial.write_bytes(content)


def load_model(
    location: str | os.PathLike[str], task: Literal["translate", "caption"] = "translate"
) -> StoredModel:
    return StoredModel(**vars(load_folder(location, task)))


def load_classifier(location: str | os.PathLike[str]) -> StoredClassifier:
    return StoredClassifier(**vars(load_folder(location, "classify")))


def load_folder(location: str | os.PathLike[str], task: Task | None = None) -> ModelFolder:
    """A model for another task than the given one is refused."""
    folder = Path(location)
    if not folder.is_dir():
        raise NmtError(f"There is no model folder {folder}. Give the --out folder of nmt train.")
    reading = CONFIG
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        _check_version(folder, config)
        settings, corpus = stored_settings(folder, config["settings"]), CorpusFacts(**config["corpus"])
        if task not in (None, settings.task):
            raise NmtError(
                f"{folder} is a model for nmt {settings.task}. Use that, or give a model trained to {task}."
            )
        checksum = config["tokenizer_sha256"]

        reading = TOKENIZER
        tokenizer = None if settings.audio.features else _tokenizer_in(folder, checksum)
        vocab_size = len(tokenizer or ())

        reading = CONFIG
        if max(corpus.unwritten_pieces, default=-1) >= vocab_size:
            raise ValueError("it names pieces that the tokenizer lacks")

        reading = WEIGHTS
        with safe_open(folder / WEIGHTS, "pt") as file:
            validation = json.loads((file.metadata() or {}).get("validation", "null"))
            network = _network_with(settings, vocab_size, file.get_tensors())
        return ModelFolder(
            folder, settings, corpus, tokenizer, network, validation and Validation(**validation)
        )
    except FileNotFoundError as error:
        raise NmtError(
            f"{folder} holds no {reading}. Give the --out folder of nmt train, after its first validation."
        ) from error
    except (OSError, ValueError, KeyError, TypeError, RecursionError, SafetensorError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).splitlines()[0]
        raise NmtError(
            f"{folder / reading} is damaged: {cause}. Copy the model again, or retrain it."
        ) from error


def _check_version(folder: Path, config: dict[str, Any]) -> None:
    if config["format_version"] > FORMAT_VERSION:
        raise NmtError(
            f"{folder} has format version {config['format_version']}, which is newer than the "
            f"{FORMAT_VERSION} that this nmt reads. Upgrade nmt."
        )


def stored_settings(path: Path, tree: Any) -> Settings:
    """A later release may add a setting without a new format version."""
    try:
        return Settings.model_validate(tree)
    except ValidationError as error:
        problem = error.errors()[0]
        name = ".".join(map(str, problem["loc"])) or "settings"
        if problem["type"] == "extra_forbidden":
            raise NmtError(f"{path} has the setting {name}, which this nmt lacks. Upgrade nmt.") from error
        raise ValueError(f"{name}: {problem['msg']}") from error


def _tokenizer_in(folder: Path, checksum: str) -> Tokenizer:
    model = (folder / TOKENIZER).read_bytes()
    if hashlib.sha256(model).hexdigest() != checksum:
        raise ValueError("it is not the one that the model was trained with")
    return Tokenizer(model)


def _network_with(settings: Settings, vocab_size: int, weights: dict[str, Tensor]) -> BaseNetwork:
    with torch.random.fork_rng(devices=[]):  # loading must not disturb the caller's random numbers
        network = (classifier_for if settings.task == "classify" else network_for)(settings, vocab_size)
    try:
        network.load_state_dict(weights)
    except RuntimeError as error:
        raise ValueError(f"its weights do not fit the settings in {CONFIG}") from error
    if not all(tensor.sum().isfinite() for tensor in weights.values()):
        raise ValueError("some weights are not numbers")
    return network.eval().requires_grad_(False)
