"""The model folder: weights, settings and tokenizer, and no pickle. docs/model-folder.md has the format."""

import hashlib
import json
import math
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from nmt.base.arrays import Floats
from nmt.base.direction import Direction
from nmt.base.errors import NmtError
from nmt.base.files import replacing
from nmt.base.pieces import END, LANGUAGE_ENDS
from nmt.settings.definition import Settings, Task
from nmt.store.counterparts import Counterparts
from nmt.store.downloads import local_folder, name_of, remedy_for
from nmt.store.tensor_file import load_arrays, save_arrays
from nmt.store.versions import FORMAT_VERSION, stored_settings
from nmt.text.conventions import NO_WORDS, Conventions
from nmt.text.reader import Reader
from nmt.text.tokenizer import Tokenizer

WEIGHTS = "model.safetensors"
CONFIG = "config.json"
TOKENIZER = "sentencepiece.model"
CONVENTIONS = "usage.json"
CALIBRATION = "confidence.json"
COUNTERPARTS = "counterparts.safetensors"
HMM_FILE = "alignment.safetensors"  # the word model beside a network
WORDS_FILE = "words.safetensors"  # all that the --out folder of nmt align holds
MODEL_FILES = WEIGHTS, CONFIG, TOKENIZER, CONVENTIONS, CALIBRATION, COUNTERPARTS, HMM_FILE  # all are exported
LOW_BLEU = 5  # below it, a few lucky runs of four words decide BLEU

Weights = Mapping[str, Floats]  # under the names of the network's `state_dict`


@dataclass(frozen=True)
class CorpusFacts:
    """What decoding needs to know about the training text."""

    pairs: int
    long_source: int = 0  # pieces; one source in a thousand is longer
    length_ratio: float = 1.0  # target pieces for each source piece
    unwritten: str = "0"  # in hexadecimal, with bit n set if no target ever held piece n
    end_mark: int = END  # closes each source, and so says which language to write
    others: dict[str, "CorpusFacts"] = field(default_factory=dict)  # by direction, if the model has several

    def __post_init__(self) -> None:
        for name in "pairs", "long_source", "length_ratio":
            if not isinstance(value := getattr(self, name), int | float) or not 0 <= value < 1e15:
                raise ValueError(f"corpus.{name} is {json.dumps(value)}, and must be a number from 0 up")
        if self.end_mark not in LANGUAGE_ENDS:
            raise ValueError(f"corpus.end_mark is {json.dumps(self.end_mark)}, which marks no language")

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "CorpusFacts":
        others = dict(dict(fields).get("others", {}))
        named = {str(Direction.named(name)): cls.from_fields(own) for name, own in others.items()}
        return replace(cls(**fields), others=named)

    @property
    def unwritten_pieces(self) -> list[int]:
        return [piece for piece, bit in enumerate(reversed(f"{int(self.unwritten, 16):b}")) if bit == "1"]

    def with_unwritten(self, pieces: set[int]) -> "CorpusFacts":
        return replace(self, unwritten=f"{sum(1 << piece for piece in pieces):x}")


class CorpusRecord(NamedTuple):
    """A corpus that a run read."""

    location: str  # as the settings have it
    path: str  # the same, from any folder
    digest: str  # of its pairs


def corpus_records(stored: dict[str, Any]) -> list[CorpusRecord] | None:
    """From a config or a checkpoint."""
    records = stored.get("corpora")
    return records and [CorpusRecord(*(str(one[name]) for name in CorpusRecord._fields)) for one in records]


@dataclass(frozen=True)
class Validation:
    step: int
    loss: float
    bleu: float | None = None
    recall: float | None = None  # a classifier's, averaged over the classes
    beam: int = 1
    chrf: float | None = None

    @property
    def score(self) -> float:
        return self.bleu or self.recall or 0.0

    def beats(self, other: "Validation", choose_by: str) -> bool:
        """A tie goes to the lower loss."""
        by_chrf = choose_by == "chrf" or (choose_by == "auto" and max(self.score, other.score) < LOW_BLEU)
        if by_chrf and self.chrf is not None and other.chrf is not None:
            return (self.chrf, -self.loss) > (other.chrf, -other.loss)
        return (self.score, -self.loss) > (other.score, -other.loss)

    def __str__(self) -> str:
        if self.recall is not None:
            return f"average recall {self.recall:.2f}"
        search = "greedy" if self.beam == 1 else f"beam-{self.beam}"
        return f"{search} BLEU {self.score:.2f}" + ("" if self.chrf is None else f", chrF {self.chrf:.2f}")


@dataclass(frozen=True)
class ModelFolder:
    folder: Path
    settings: Settings
    corpus: CorpusFacts
    tokenizer: Tokenizer | None  # speech has none
    weights: Weights
    validation: Validation | None  # of these weights
    calibration: dict[str, float] | None = field(default=None, kw_only=True)  # each sign's weight
    counterparts: Counterparts | None = field(default=None, kw_only=True)
    corpora: Sequence[CorpusRecord] | None = field(default=None, kw_only=True)

    @property
    def name(self) -> str:
        return name_of(self.folder)

    @property
    def has_attention(self) -> bool:
        return self.settings.has_attention

    @property
    def directions(self) -> list[Direction]:
        """Those of a translation model. The first is the one in use."""
        return [self.settings.data.direction, *map(Direction.named, self.corpus.others)]

    @property
    def is_guided(self) -> bool:
        """Whether word links guided the attention in training."""
        return bool(self.settings.alignment.guidance)

    def require_attention(self) -> None:
        if not self.has_attention:
            key = "pooling" if self.settings.task == "classify" else "decoder"
            raise NmtError(
                f"{self.name} has no attention (model.{key} is {getattr(self.settings.model, key)}), "
                f"and this needs it. Use a model trained with another {key}."
            )


@dataclass(frozen=True)
class StoredModel(ModelFolder):
    """A model that writes text."""

    tokenizer: Tokenizer
    partners: tuple["StoredModel", ...] = ()  # the other members of an ensemble

    @property
    def source_lang(self) -> str:
        return str(self.settings.data.source_lang)

    @property
    def target_lang(self) -> str:
        return str(self.settings.data.target_lang)

    @property
    def places_slots(self) -> bool:
        """Whether it knows where it wrote a term or protected text."""
        return self.has_attention

    def require_scores(self) -> None:
        """Only one that works beside a pretrained model has none for a given pair."""

    def require_glossary(self) -> None:
        if not self.places_slots:
            self.require_attention()

    @cached_property
    def reader(self) -> Reader:
        languages, tokenizer = (self.source_lang, self.target_lang), self.tokenizer
        return Reader(languages, tokenizer.conventions, tokenizer, self.corpus.long_source)


def save_model(
    folder: Path,
    settings: Settings,
    corpus: CorpusFacts,
    tokenizer: Tokenizer | None,
    weights: Weights,
    validation: Validation | None = None,
    corpora: Sequence[CorpusRecord] | None = None,
) -> None:
    """Only the weights change during a run, and they go last, so a folder that has them is whole."""
    conventions = tokenizer.conventions.to_bytes() if tokenizer and tokenizer.has_placeholders else None
    config = {
        "format_version": FORMAT_VERSION,
        "task": settings.task,
        "source_lang": settings.data.source_lang,
        "target_lang": settings.data.target_lang,
        "settings": settings.model_dump(mode="json"),
        "corpus": asdict(corpus),
        "corpora": None if corpora is None else [one._asdict() for one in corpora],
        "tokenizer_sha256": tokenizer and hashlib.sha256(tokenizer.model).hexdigest(),
        "usage_sha256": conventions and hashlib.sha256(conventions).hexdigest(),
    }
    contents = {TOKENIZER: tokenizer.model} if tokenizer else {}
    contents |= {CONVENTIONS: conventions} if conventions else {}
    for name, content in (contents | {CONFIG: json.dumps(config, indent=2).encode() + b"\n"}).items():
        with replacing(folder / name) as partial:
            partial.write_bytes(content)
    save_arrays(folder / WEIGHTS, weights, {"validation": json.dumps(validation and asdict(validation))})


def save_calibration(folder: Path, calibration: dict[str, float]) -> None:
    with replacing(folder / CALIBRATION) as partial:
        partial.write_text(json.dumps(calibration, indent=2) + "\n")


def _calibration(path: Path) -> dict[str, float] | None:
    if not path.exists():
        return None
    weights = dict(json.loads(path.read_bytes()))
    if not all(map(math.isfinite, weights.values())):
        raise ValueError("some weights are not numbers")
    return weights


def _counterparts(path: Path, pieces: int) -> Counterparts | None:
    if not path.exists():
        return None
    table = Counterparts.from_arrays(load_arrays(path)[0])
    if len(table.stemmer.parts) != pieces:  # compiled code checks no bounds
        raise ValueError("it was made for another tokenizer")
    return table


def load_model(
    location: str | os.PathLike[str], task: Literal["translate", "caption"] = "translate"
) -> StoredModel:
    return StoredModel(**vars(load_folder(location, task)))


def is_word_model(location: str | os.PathLike[str]) -> bool:
    """A network that was later trained into the same folder comes first."""
    has_words, has_config = (os.path.exists(Path(location) / name) for name in (WORDS_FILE, CONFIG))  # noqa: PTH110
    return has_words and not has_config


def is_pretrained(folder: Path) -> bool:
    """Whether it has Hugging Face's layout. Loading it will name whatever else is wrong."""
    with suppress(OSError, ValueError, TypeError, RecursionError):
        config = dict(json.loads((folder / CONFIG).read_bytes()))
        return "model_type" in config and "format_version" not in config
    return False


def load_folder(location: str | os.PathLike[str], task: Task | None = None) -> ModelFolder:
    """A model for another task than the given one is refused."""
    folder = local_folder(location)
    if not folder.is_dir():
        raise NmtError(f"There is no model folder {folder}. Give the --out folder of nmt train.")
    if is_word_model(folder):
        raise NmtError(
            f"{location} is a word model, for nmt align and nmt plot. Give the --out folder of nmt train."
        )
    if is_pretrained(folder):
        raise NmtError(
            f"{location} is a pretrained model, for nmt translate, evaluate, score and serve. "
            "Here, give the --out folder of nmt train."
        )
    reading = CONFIG
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        settings, corpus = stored_settings(folder, config), CorpusFacts.from_fields(config["corpus"])
        corpora = corpus_records(config)
        if task not in (None, settings.task):
            raise NmtError(
                f"{location} is a model for nmt {settings.task}. Use that, or give a model trained to {task}."
            )
        checksum, conventions = config["tokenizer_sha256"], NO_WORDS

        if config.get("usage_sha256"):
            reading = CONVENTIONS
            conventions = Conventions.from_bytes(_checked_bytes(folder / CONVENTIONS, config["usage_sha256"]))

        reading = TOKENIZER
        tokenizer = (
            None
            if settings.audio.features
            else Tokenizer(_checked_bytes(folder / TOKENIZER, checksum), conventions)
        )

        reading = CONFIG
        for facts in corpus, *corpus.others.values():
            if max(facts.unwritten_pieces, default=-1) >= len(tokenizer or ()):
                raise ValueError("it names pieces that the tokenizer lacks")
        if corpus.others.keys() != conventions.others.keys():
            raise ValueError(f"it names other directions than {CONVENTIONS} does")

        reading = CALIBRATION
        calibration = _calibration(folder / CALIBRATION)

        reading = COUNTERPARTS
        counterparts = _counterparts(folder / COUNTERPARTS, len(tokenizer or ()))

        reading = WEIGHTS
        weights, metadata = load_arrays(folder / WEIGHTS)
        validation = json.loads(metadata.get("validation", "null"))
        return ModelFolder(
            folder,
            _with_own_network(settings, folder),
            corpus,
            tokenizer,
            _checked(weights),
            validation and Validation(**validation),
            calibration=calibration,
            counterparts=counterparts,
            corpora=corpora,
        )
    except FileNotFoundError as error:
        remedy = remedy_for(folder, "Give the --out folder of nmt train, after its first validation.")
        raise NmtError(f"{name_of(folder)} holds no {reading}. {remedy}") from error
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).splitlines()[0]
        raise damaged(folder / reading, cause) from error


def _with_own_network(settings: Settings, folder: Path) -> Settings:
    """An exported model may carry its frozen network."""
    for name, section in ("image", settings.image), ("audio", settings.audio):
        if section.sha256 and (own := folder / section.network).is_dir():
            return settings.model_copy(update={name: section.model_copy(update={"network": str(own)})})
    return settings


def _checked_bytes(path: Path, checksum: str) -> bytes:
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != checksum:
        raise ValueError("it is not the one that the model was trained with")
    return content


def _checked(weights: dict[str, np.ndarray]) -> Weights:
    if not all(np.isfinite(values.sum(dtype=np.float32)) for values in weights.values()):
        raise ValueError("some weights are not numbers")
    return {
        name: values.astype(np.int32 if values.dtype.kind == "i" else np.float32, copy=False)
        for name, values in weights.items()
    }


def damaged(path: Path, cause: str) -> NmtError:
    return NmtError(f"{Path(name_of(path.parent), path.name)} is damaged: {cause}. {remedy_for(path.parent)}")
