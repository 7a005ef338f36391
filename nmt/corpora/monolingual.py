"""Text in the target language alone. It is held as pairs with two equal sides, like any corpus."""

import hashlib
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from nmt.base.encodings import encoding_of
from nmt.base.errors import NmtError
from nmt.base.lines import read_blocks, read_lines
from nmt.corpora.corpus_cache import Texts, cached_pairs
from nmt.corpora.readers.corpus import BILINGUAL, format_suffix
from nmt.settings.definition import TextSettings


def monolingual_texts(file: TextSettings) -> Texts:
    path, digest = Path(file.location).expanduser(), hashlib.sha256()
    if format_suffix(path) in BILINGUAL or not path.is_file():
        raise NmtError(
            f"--mono {path} is no plain text file. Give one with a sentence or a paragraph on each line."
        )
    for block in read_blocks(path, None):
        digest.update(block)
    key = "one language", digest.digest(), encoding_of(path, file.encoding)
    texts = cached_pairs(key, lambda _: ((line, line) for line in read_lines(path, file.encoding)))
    if not texts:
        raise NmtError(f"{path} holds no text. Give --mono another file.")
    return texts


def has_letters_of(texts: Texts, others: Texts) -> np.ndarray:
    """Which targets are among the others', whatever their case, spaces and marks."""
    ours, theirs = (
        pc.replace_substring_regex(pc.utf8_lower(one.table["target"]), r"\PL+", "") for one in (texts, others)
    )
    return pc.is_in(ours, theirs.combine_chunks()).to_numpy()
