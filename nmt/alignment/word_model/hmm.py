"""The word HMM: a lexicon and the jumps of both directions, and their file in the model folder."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from nmt.alignment.word_model.jumps import Jumps, plain_jumps
from nmt.alignment.word_model.lexicon import Lexicon, Vocabulary
from nmt.alignment.word_model.pair_table import PairCounts
from nmt.errors import NmtError
from nmt.system.files import replacing

HMM_FILE = "alignment.safetensors"


@dataclass(frozen=True)
class WordHmm:
    lexicon: Lexicon
    forward: Jumps  # over the source, as the target is written
    backward: Jumps  # over the target, as the source is written


def save_hmm(hmm: WordHmm, folder: Path) -> None:
    arrays: dict[str, NDArray[Any]] = {}
    for name, side in (("source", hmm.lexicon.source), ("target", hmm.lexicon.target)):
        vocabulary = side.vocabulary
        arrays[f"{name}.words"] = _pack(vocabulary.words)
        arrays[f"{name}.frequencies"] = vocabulary.frequencies
        arrays[f"{name}.compounds"] = _pack(vocabulary.compounds)
        arrays[f"{name}.compound_frequencies"] = np.array(list(vocabulary.compounds.values()), np.int64)
    arrays |= {f"links.{field}": array for field, array in hmm.lexicon.counts._asdict().items()}
    for name, jumps in (("forward", hmm.forward), ("backward", hmm.backward)):
        arrays |= {f"{name}.{field}": array.astype(np.float32) for field, array in jumps._asdict().items()}
    with replacing(folder / HMM_FILE) as path:
        path.write_bytes(safetensors.numpy.save(arrays))


def load_hmm(folder: Path) -> WordHmm:
    path = folder / HMM_FILE
    try:
        return _from_arrays(safetensors.numpy.load(path.read_bytes()))
    except (OSError, safetensors.SafetensorError, LookupError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise NmtError(
            f"Cannot read {path}, which word links need: {cause}. Copy the model again, or retrain it."
        ) from error


def _from_arrays(arrays: dict[str, NDArray[Any]]) -> WordHmm:
    stem_ids: dict[str, int] = {}
    source, target = _vocabulary(arrays, "source", stem_ids), _vocabulary(arrays, "target", stem_ids)
    counts = PairCounts(*(arrays[f"links.{field}"] for field in PairCounts._fields))
    forward, backward = (
        Jumps(*(arrays[f"{name}.{field}"].astype(np.float64) for field in Jumps._fields))
        for name in ("forward", "backward")
    )
    # Compiled code checks no bounds.
    if any(weights.shape != plain_jumps().departures.shape for weights in (*forward, *backward)):
        raise ValueError("its jump weights have the wrong shape")
    return WordHmm(Lexicon(source, target, counts), forward, backward)


def _vocabulary(arrays: dict[str, NDArray[Any]], name: str, stem_ids: dict[str, int]) -> Vocabulary:
    frequencies = arrays[f"{name}.compound_frequencies"].tolist()
    compounds = dict(zip(_unpack(arrays[f"{name}.compounds"]), frequencies, strict=True))
    return Vocabulary(_unpack(arrays[f"{name}.words"]), arrays[f"{name}.frequencies"], compounds, stem_ids)


def _pack(words: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("".join(f"{word}\n" for word in words).encode(), np.uint8)


def _unpack(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]
