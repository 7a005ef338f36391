"""Text in the target language alone. It is held as pairs with two equal sides, like any corpus."""

import hashlib
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from nmt.base.direction import Direction
from nmt.base.encodings import encoding_of
from nmt.base.errors import NmtError
from nmt.base.lines import read_blocks, read_lines
from nmt.corpora.cleaning.swaps import identifier_of, sample_of, words_of
from nmt.corpora.corpus_cache import Texts, cached_pairs
from nmt.corpora.readers.corpus import BILINGUAL, format_suffix
from nmt.settings.definition import TextSettings
from nmt.text.language_identifier import CLEAR_ODDS
from nmt.text.languages import language_name

STRAY_SHARE = 0.01  # of a sample; with fewer in the source language, the rest are not looked at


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


def in_source_language(lines: Texts, name: str, pairs: Texts, direction: Direction) -> np.ndarray:
    """Which lines clearly are, as the training `pairs` teach. A file that mostly is, is refused."""
    identifier = identifier_of(pairs)
    leans = identifier.leans(words_of(sample_of(lines)[1]))
    if np.sum(leans > CLEAR_ODDS) > np.sum(leans < -CLEAR_ODDS):
        source, target = map(language_name, direction)
        raise NmtError(
            f"--mono {name} looks like {source}, the source language, and not like {target}. "
            f"Back-translation needs text in the target language. Give {target} text, or leave it out."
        )
    if np.mean(leans > CLEAR_ODDS) < STRAY_SHARE:
        return np.zeros(len(lines), bool)
    blocks = (block["target"].to_pylist() for block in lines.table.to_batches() if len(block))
    return np.concatenate([identifier.leans(words_of(block)) > CLEAR_ODDS for block in blocks])


def has_letters_of(texts: Texts, others: Texts) -> np.ndarray:
    """Which targets are among the others', whatever their case, spaces and marks."""
    ours, theirs = (
        pc.replace_substring_regex(pc.utf8_lower(one.table["target"]), r"\PL+", "") for one in (texts, others)
    )
    return pc.is_in(ours, theirs.combine_chunks()).to_numpy()
