"""Cutting a corpus into training, validation and test sets that share no source sentence, or no file."""

import hashlib
import tempfile
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from nmt.base.errors import NmtError
from nmt.base.files import replacing
from nmt.corpora.readers.corpus import Corpus, read_pairs
from nmt.corpora.readers.request import Pair
from nmt.text.tokenizer import normalize

PARTS = ("train", "valid", "test")
DEFAULT_SHARE = 0.05
DEFAULT_MOST = 2000


@dataclass(frozen=True)
class Split:
    sizes: dict[str, int]  # pairs written, by part
    skipped: Counter[str]
    files: dict[str, list[Path]]  # by part, those that are held out whole


def split_corpus(
    corpus: Corpus,
    source_lang: str,
    target_lang: str,
    out: Path,
    valid_size: float | None = None,
    test_size: float | None = None,
    seed: int = 1,
    by_file: bool = False,
) -> Split:
    """Write `train`, `valid` and `test` prefixes in `out`. A size below 1 is a share of the pairs."""
    paths = {part: new_sides(out / part, source_lang, target_lang) for part in PARTS}
    skipped, written = Counter[str](), Counter[str]()
    files: list[Path] = []  # of a folder, up to the one that is being read

    def group_of(source: str) -> int:
        if by_file and not files:
            raise NmtError(f"{corpus.location} is not a folder of bilingual files. Leave out --by-file.")
        return _key(files[-1].as_posix() if by_file else source, seed)

    pairs = read_pairs(corpus, source_lang, target_lang, skipped, on_file=files.append)
    try:
        # The text waits on disk until the sizes are known, so memory holds only a number for each pair.
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as spool:
            keys = _spool(pairs, spool, group_of, skipped)
            sizes = {"test": _count(test_size, len(keys)), "valid": _count(valid_size, len(keys))}
            held_out = _hold_out(keys, sizes, corpus, "files" if by_file else "sources")
            spool.seek(0)
            parts = [part for part in PARTS if sizes.get(part) != 0]
            with written_together([path for part in parts for path in paths[part]]) as sides:
                for line, key in zip(spool, keys, strict=True):
                    first = 2 * parts.index(part := held_out.get(key, "train"))
                    source, _, target = line.partition("\t")
                    sides[first].write(source + "\n")
                    sides[first + 1].write(target)
                    written[part] += 1
    except OSError as error:
        raise NmtError(
            f"Cannot write a temporary file: {error.strerror}. Set TMPDIR to a folder with free space."
        ) from error
    whole = {
        part: [file for file in files if by_file and held_out.get(_key(file.as_posix(), seed)) == part]
        for part in sizes
    }
    return Split({part: written[part] for part in PARTS if written[part]}, skipped, whole)


def new_sides(prefix: Path, source_lang: str, target_lang: str) -> list[Path]:
    """The two files to write, of which neither exists."""
    if source_lang.lower() == target_lang.lower() or "/" in source_lang + target_lang:
        raise NmtError(
            f"-s {source_lang} and -t {target_lang} cannot end two different file names. "
            "Give two different language codes."
        )
    sides = [Path(f"{prefix}.{source_lang}"), Path(f"{prefix}.{target_lang}")]
    # A gzipped side would not be overwritten, but the new file would hide it.
    for path in (*sides, *(Path(f"{side}.gz") for side in sides)):
        if path.exists():
            raise NmtError(f"{path} already exists. Give another --out, or remove the old files.")
    return sides


@contextmanager
def written_together(paths: Sequence[Path]) -> Iterator[list[IO[str]]]:
    """Every file is closed before any takes its name, so a full disk leaves no half of a corpus."""
    with ExitStack() as stack:
        partial = [stack.enter_context(replacing(path)) for path in paths]
        yield [
            stack.enter_context(path.open("w", encoding="utf-8", errors="replace", newline="\n"))
            for path in partial
        ]


def _key(text: str, seed: int) -> int:
    """A seeded hash: a shuffle that keeps equals together."""
    return int.from_bytes(hashlib.blake2b(f"{seed} {text}".encode(errors="replace"), digest_size=8).digest())


def _spool(
    pairs: Iterable[Pair], spool: IO[str], group_of: Callable[[str], int], skipped: Counter[str]
) -> "array[int]":
    """Write the pairs out and return the key of each one's group."""
    keys = array("Q")
    for pair in pairs:
        source, target = normalize(pair.source), normalize(pair.target)
        if not source.strip() or not target.strip():
            skipped["empty"] += 1
            continue
        keys.append(group_of(source))
        spool.write(f"{source}\t{target}\n")  # normalised text has no tabs or line breaks
    return keys


def _count(size: float | None, total: int) -> int:
    if size is None:
        return max(1, min(DEFAULT_MOST, round(DEFAULT_SHARE * total)))
    return max(1, round(size * total)) if 0 < size < 1 else int(size)


def _hold_out(keys: "array[int]", sizes: dict[str, int], corpus: Corpus, noun: str) -> dict[int, str]:
    """Fill each part with whole groups of pairs that share a key, and map their keys to the part."""
    groups, counts = np.unique(np.asarray(keys), return_counts=True)
    held_out: dict[int, str] = {}
    for part, size in sizes.items():
        # Passing over a group that does not fit keeps one much-repeated sentence from swamping the part.
        free = counts[~np.isin(groups, np.array(list(held_out), groups.dtype))]
        room = max(size, free.min(initial=len(keys))) if size else 0
        for key, count in zip(map(int, groups), map(int, counts), strict=True):
            if room == 0:
                break
            if count <= room and key not in held_out:
                held_out[key] = part
                room -= count
    if len(held_out) == len(groups) or len(set(held_out.values())) < sum(map(bool, sizes.values())):
        raise NmtError(
            f"{corpus.location} has {len(keys)} pairs with {len(groups)} different {noun}: too few to "
            f"hold out {sizes['valid']} for validation and {sizes['test']} for testing. "
            "Lower --valid-size or --test-size."
        )
    return held_out
