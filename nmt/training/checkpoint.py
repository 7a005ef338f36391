"""Lightning's checkpoint file: written whole or not at all, and read without running any pickle."""

import io
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import torch
from pytorch_lightning.plugins.io import TorchCheckpointIO

from nmt.base.errors import NmtError
from nmt.base.files import replacing
from nmt.settings.definition import Settings
from nmt.store.folder import CorpusFacts, CorpusRecord, Validation, Weights, corpus_records, save_model
from nmt.store.versions import stored_settings
from nmt.text.conventions import Conventions
from nmt.text.tokenizer import Tokenizer

LAST_CHECKPOINT = Path("checkpoints", "last.ckpt")
SUPERVISOR_KEY = "nmt.supervisor"


class DeferredWriter(TorchCheckpointIO):
    """Holds what Lightning hands it until `write`, where a failure can be shared with the other processes."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        self._pending = checkpoint, Path(path)

    def write(self) -> None:
        checkpoint, path = self._pending
        del self._pending
        content = io.BytesIO()  # torch's own writer would hide a full disk behind another error
        torch.save(checkpoint, content)
        with replacing(path) as partial:
            partial.write_bytes(content.getbuffer())


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    step: int
    settings: Settings
    tokenizer: Tokenizer | None
    corpus: CorpusFacts
    corpora: list[CorpusRecord] | None
    digests: dict[str, str]
    budget: dict[str, float]
    best: Validation | None
    stale_validations: int
    weights: Weights

    def export_if_best(self, folder: Path) -> None:
        """A kill can fall between a checkpoint and the saving of its weights as the best."""
        if self.best and self.best.step == self.step:
            save_model(
                folder, self.settings, self.corpus, self.tokenizer, self.weights, self.best, self.corpora
            )

    def require_same_corpus(self, digests: dict[str, str]) -> None:
        earlier = self.settings.data
        given = {
            "monolingual": [one.location for one in earlier.mono] or ["none"],
            "training": [one.location for one in (*earlier.train, *earlier.words, *earlier.related)]
            + ["their reverses"] * earlier.both_directions,
            "validation": [earlier.valid.location if earlier.valid else "held-out pairs"],
        }
        for purpose, names in given.items():
            if digests.get(purpose) != self.digests.get(purpose):
                raise NmtError(
                    f"Cannot resume: the {purpose} corpus differs from the one that the run had "
                    f"({' and '.join(names)}). Give that one, or use --init-from with a new --out."
                )


def read_checkpoint(path: Path) -> Checkpoint:
    try:
        with ZipFile(path) as archive:
            if archive.testzip():  # torch writes checksums, and does not read them
                raise BadZipFile
        content = torch.load(path, map_location="cpu", weights_only=True)
        ours = content["nmt"]
        settings = stored_settings(path, ours)
        conventions = Conventions.from_fields(ours["usage"]) if ours.get("usage") else None
        supervisor = content["callbacks"][SUPERVISOR_KEY]
        return Checkpoint(
            path,
            content["global_step"],
            settings,
            None
            if ours["tokenizer"] is None
            else Tokenizer(ours["tokenizer"].numpy().tobytes(), conventions),
            CorpusFacts.from_fields(ours["corpus"]),
            corpus_records(ours),
            ours["digests"],
            ours["budget"],
            supervisor["best"] and Validation(**supervisor["best"]),
            supervisor["stale_validations"],
            {name.removeprefix("network."): tensor.numpy() for name, tensor in content["state_dict"].items()},
        )
    except (
        OSError,
        RuntimeError,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
        pickle.UnpicklingError,
        BadZipFile,
    ) as error:
        raise NmtError(
            f"{path} is damaged, or is not a checkpoint of nmt train. "
            f"To go on from the best weights, give --init-from {path.parent.parent} and a new --out."
        ) from error
