"""One corpus as arrays in which a text is found quickly. They are cached by the corpus's content."""

import hashlib
from array import array
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nmt.base.arrays import Indices
from nmt.base.cache_folder import cache_folder, writable_cache
from nmt.base.errors import NmtError
from nmt.base.messages import progress, warn
from nmt.corpora.readers.corpus import Corpus, fingerprint, read_pairs
from nmt.corpora.readers.request import Pair, context_of, with_tags
from nmt.store.tensor_file import load_arrays, save_arrays
from nmt.text.options import TextOptions
from nmt.text.pairs import read_pair
from nmt.text.reader import Reader
from nmt.text.segments import find_segments
from nmt.text.unit import Unit
from nmt.translation.memory.fingerprints import key_of, prose_of, words_of

INDEX_VERSION = 4  # raise it when reading a pair, or the arrays, change
MOST_POSTINGS = 2000  # that one look-up reads, so its time does not grow with the memory
SEPARATOR = b"\xff"  # which UTF-8 never holds

Arrays = dict[str, np.ndarray]


class Record(NamedTuple):
    """An entry of the memory, or one of an entry's several sentences."""

    source: str
    target: str
    context: str = ""
    read_source: str = ""  # a sentence as the model reads it; a paragraph has none
    read_target: str = ""


class MemoryIndex:
    def __init__(self, arrays: Arrays) -> None:
        self._arrays = arrays

    @classmethod
    def of(cls, corpus: Corpus, reader: Reader, options: TextOptions) -> "MemoryIndex":
        """From the cache if it is there and whole. A cache that cannot be written only costs time."""
        languages, options = (reader.language, reader.target_language), replace(options, glossary=None)
        recipe = INDEX_VERSION, fingerprint(corpus, *languages), replace(options, inflect=False)
        conventions, pieces = reader.conventions, reader.tokenizer
        habits = conventions.to_bytes() if conventions else b"", pieces.model if pieces else b""
        digest = hashlib.sha256(b"".join([repr(recipe).encode(), *habits]))
        name = f"{digest.hexdigest()[:32]}.safetensors"
        with suppress(OSError, ValueError):
            return cls(load_arrays(cache_folder() / "memories" / name)[0])
        arrays = _indexed(read_pairs(corpus, *languages, may_be_empty=True), reader, options)
        try:
            save_arrays(writable_cache("memories") / name, arrays)
        except NmtError as error:
            warn(f"The index of {corpus.location} is not kept. {error}")
        return cls(arrays)

    def __len__(self) -> int:
        return len(self._arrays["is_entry"])

    def record(self, row: int) -> Record:
        start, end = self._arrays["text_starts"][row : row + 2]
        return Record(*map(bytes.decode, self._arrays["texts"][start:end].tobytes().split(SEPARATOR)))

    def is_entry(self, row: int) -> bool:
        return bool(self._arrays["is_entry"][row])

    def words(self, row: int) -> list[int]:
        start, end = self._arrays["word_starts"][row : row + 2]
        return self._arrays["words"][start:end].tolist()

    def rows_with(self, key: int, most: int) -> list[int]:
        """The last so many."""
        keys = self._arrays["keys"]
        end = keys.searchsorted(key, "right")
        return self._arrays["key_rows"][max(keys.searchsorted(key), end - most) : end].tolist()

    def rows_like(self, words: Sequence[int], most: int) -> list[int]:
        """The sentences that share most of the rarer pairs of neighbouring words, for their length."""
        starts, postings = self._arrays["bucket_starts"], self._arrays["postings"]
        buckets = _buckets(np.array([0, *words, 0], np.uint32), len(starts) - 1)
        ends = starts[buckets + 1]
        lists, room = [], MOST_POSTINGS
        for size, end in sorted(set(zip((ends - starts[buckets]).tolist(), ends.tolist(), strict=True))):
            lists.append(postings[end - min(size, room) : end])
            if not (room := room - len(lists[-1])):
                break
        rows, shared = np.unique(np.concatenate(lists), return_counts=True)
        lengths = self._arrays["word_starts"][rows + 1] - self._arrays["word_starts"][rows]
        shares = shared / np.maximum(lengths, len(words)) + rows * 1e-12  # a tie goes to the later one
        return (rows[np.argpartition(shares, -most)[-most:]] if len(rows) > most else rows).tolist()


def _indexed(pairs: Iterable[Pair], reader: Reader, options: TextOptions) -> Arrays:
    builder = _Builder()
    with progress("Indexing", "entries") as advance:
        for pair in pairs:
            advance(1)
            source, target = pair.source.strip(), pair.target.strip()
            if not (source and target):
                continue
            context, sentences = context_of(pair), read_pair(source, target, reader, options)
            if tagged := with_tags(pair):  # only for an identical unit of an XLIFF file
                record = Record(tagged.source.strip(), tagged.target.strip(), context)
                builder.add(record, record.source, [], is_entry=True)
            # As a source is read at work, when no translation says what was really copied.
            alone, whole = find_segments(Unit(source), reader, options), (0, len(source))
            if sentences[0].source.span != whole or sentences[0].target.span != (0, len(target)):
                builder.add(
                    Record(source, target, context), prose_of(source, whole, alone), [], is_entry=True
                )
            for ours, theirs in sentences:
                texts = source[slice(*ours.span)], target[slice(*theirs.span)]
                inside = [one for one in alone if ours.span[0] <= one.span[0] and one.span[1] <= ours.span[1]]
                builder.add(
                    Record(*texts, context, ours.text, theirs.text),
                    prose_of(source, ours.span, inside),
                    words_of(ours).codes,
                    is_entry=texts == (source, target),
                )
    return builder.arrays()


class _Builder:
    def __init__(self) -> None:
        self.texts, self.words, self.is_entry = bytearray(), array("I"), array("B")
        self.text_starts, self.word_starts = array("q", [0]), array("q", [0])
        self.keys, self.key_rows = array("q"), array("i")

    def add(self, record: Record, prose: str, words: list[int], is_entry: bool) -> None:
        for key in {key_of(record.source), key_of(record.source, record.context), key_of(prose)}:
            self.keys.append(key)
            self.key_rows.append(len(self.is_entry))
        self.texts += SEPARATOR.join(text.encode(errors="replace") for text in record)
        self.text_starts.append(len(self.texts))
        self.words.extend(words)
        self.word_starts.append(len(self.words))
        self.is_entry.append(is_entry)

    def arrays(self) -> Arrays:
        arrays = {name: np.asarray(values) for name, values in vars(self).items()}
        order = np.argsort(arrays["keys"], kind="stable")
        arrays |= {name: arrays[name][order] for name in ("keys", "key_rows")}

        # A zero between the sentences makes pairs with their first and last words too.
        starts, count = arrays["word_starts"], len(self.words) // 4 + 1
        buckets = _buckets(np.insert(arrays["words"], starts, 0), count)
        rows = np.repeat(np.arange(len(self.is_entry), dtype=np.int32), np.diff(starts) + 1)
        sizes = np.bincount(buckets, minlength=count)
        return arrays | {
            "postings": rows[np.argsort(buckets, kind="stable")],
            "bucket_starts": np.append(0, sizes.cumsum()),
        }


def _buckets(words: np.ndarray, count: int) -> Indices:
    """For each two neighbours. Those that share a bucket by chance only add a poor candidate."""
    return ((words[:-1] * np.uint32(1_000_003) + words[1:]) % np.uint32(count)).astype(np.int64)
