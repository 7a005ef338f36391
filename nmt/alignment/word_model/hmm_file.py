"""The word model on disk: one file of plain arrays, in a translation model's folder or in its own."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nmt.alignment.word_model.hmm import JUMPS, ROWS, Jumps, WordHmm
from nmt.alignment.word_model.lexicon import Lexicon
from nmt.alignment.word_model.pair_table import PairCounts
from nmt.alignment.word_model.vocabulary import Vocabulary
from nmt.base.errors import UPGRADE, NmtError
from nmt.store.downloads import name_of, remedy_for
from nmt.store.folder import HMM_FILE, WORDS_FILE
from nmt.store.tensor_file import load_arrays, save_arrays

FORMAT_VERSION = 2  # the first has no version, languages or checksum

Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class WordModel:
    """A word HMM with no network. Pairs written as `source ||| target` have no languages."""

    hmm: WordHmm
    source_lang: str | None = None
    target_lang: str | None = None


def load_hmm(folder: Path) -> WordHmm:
    return load_word_file(folder / HMM_FILE).hmm


def load_word_model(folder: str | os.PathLike[str]) -> WordModel:
    return load_word_file(Path(folder) / WORDS_FILE)


def save_word_file(model: WordModel, path: Path) -> None:
    hmm = model.hmm
    about = {
        "format_version": FORMAT_VERSION,
        "source_lang": model.source_lang,
        "target_lang": model.target_lang,
    }
    arrays: Arrays = {"about": _pack([json.dumps(about)])}
    for name, side in (("source", hmm.lexicon.source), ("target", hmm.lexicon.target)):
        vocabulary = side.vocabulary
        arrays[f"{name}.words"] = _pack(vocabulary.words)
        arrays[f"{name}.frequencies"] = vocabulary.frequencies
        arrays[f"{name}.compounds"] = _pack(vocabulary.compounds)
        arrays[f"{name}.compound_frequencies"] = np.array(list(vocabulary.compounds.values()), np.int64)
    for name, part in (("links", hmm.lexicon.counts), ("forward", hmm.forward), ("backward", hmm.backward)):
        arrays |= {f"{name}.{field}": array for field, array in part._asdict().items()}
    save_arrays(path, arrays)


def load_word_file(path: Path) -> WordModel:
    try:
        arrays, _ = load_arrays(path)
        if "about" not in arrays:
            return WordModel(_hmm_of(arrays))
        about = json.loads(arrays["about"].tobytes())
        if about["format_version"] > FORMAT_VERSION:
            raise NmtError(
                f"{path} has format version {about['format_version']}, which is newer than the "
                f"{FORMAT_VERSION} that this nmt reads. {UPGRADE}"
            )
        return WordModel(_hmm_of(arrays), about["source_lang"], about["target_lang"])
    except (OSError, LookupError, ValueError, TypeError) as error:
        cause = "there is no such file" if isinstance(error, FileNotFoundError) else error
        name, remedy = Path(name_of(path.parent), path.name), remedy_for(path.parent)
        raise NmtError(f"Cannot read {name}, which word links need: {cause}. {remedy}") from error


def _hmm_of(arrays: Arrays) -> WordHmm:
    counts = PairCounts(*(arrays[f"links.{field}"] for field in PairCounts._fields))
    forward, backward = (
        Jumps(*(arrays[f"{name}.{field}"].astype(np.float32) for field in Jumps._fields))
        for name in ("forward", "backward")
    )
    # Compiled code checks no bounds.
    if any(weights.shape != (ROWS, JUMPS) for weights in (*forward, *backward)):
        raise ValueError("its jump weights have the wrong shape")
    return WordHmm(
        Lexicon(_vocabulary(arrays, "source"), _vocabulary(arrays, "target"), counts), forward, backward
    )


def _vocabulary(arrays: Arrays, name: str) -> Vocabulary:
    frequencies = arrays[f"{name}.compound_frequencies"].tolist()
    compounds = dict(zip(_unpack(arrays[f"{name}.compounds"]), frequencies, strict=True))
    return Vocabulary(_unpack(arrays[f"{name}.words"]), arrays[f"{name}.frequencies"], compounds)


def _pack(words: Iterable[str]) -> NDArray[np.uint8]:
    return np.frombuffer("".join(f"{word}\n" for word in words).encode(errors="surrogatepass"), np.uint8)


def _unpack(packed: NDArray[np.uint8]) -> list[str]:
    return packed.tobytes().decode(errors="surrogatepass").split("\n")[:-1]
