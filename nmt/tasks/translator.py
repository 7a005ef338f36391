"""Text in, translations out."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from nmt.config import LONGEST_SENTENCE
from nmt.data.tokenizer import Tokenizer
from nmt.errors import NmtError
from nmt.hardware import CORES, choose_device
from nmt.results import Inspection
from nmt.search.beam import SearchOptions
from nmt.store import StoredModel, load_model
from nmt.tasks.decoding import Decoding, Precision
from nmt.tasks.inspection import check_inspectable, inspect_pair

CHUNK_LINES = 2048  # read ahead and sorted by length


@dataclass(frozen=True, eq=False)
class Translation:
    text: str
    score: float  # log-probability / length ** length_penalty
    attention: NDArray[np.float32] = field(repr=False)  # [pieces, source_pieces]
    _ids: Sequence[int] = field(repr=False)
    _source_ids: Sequence[int] = field(repr=False)
    _tokenizer: Tokenizer = field(repr=False)

    @cached_property
    def pieces(self) -> list[str]:
        return self._tokenizer.locate(self._ids).labels

    @cached_property
    def source_pieces(self) -> list[str]:
        return self._tokenizer.locate(self._source_ids).labels


class Translator:
    def __init__(
        self,
        model: StoredModel,
        device: str | None = None,
        threads: int | None = None,
        precision: Precision = "auto",
    ) -> None:
        self.model = model
        self.source_lang, self.target_lang = model.source_lang, model.target_lang
        network = model.network.to(choose_device(device))
        threads = CORES if threads is None else threads
        self._decoding = Decoding(
            network, model.tokenizer.unwritable, model.corpus.length_ratio, threads, precision
        )

    @classmethod
    def load(
        cls,
        folder: str | os.PathLike[str],
        *,
        device: str | None = None,
        threads: int | None = None,
        precision: Precision = "auto",
    ) -> "Translator":
        return cls(load_model(folder), device, threads, precision)

    def translate(self, text: str, *, beam: int = 5, length_penalty: float = 1.0) -> Translation:
        return self.search([text], SearchOptions(beam, 1, length_penalty))[0][0]

    def translate_all(
        self, lines: Iterable[str], *, beam: int = 5, length_penalty: float = 1.0
    ) -> Iterator[Translation]:
        """One translation for each line, in order and in constant memory."""
        if isinstance(lines, str):
            raise TypeError("translate_all takes lines. For one text, call translate.")
        options, remaining = SearchOptions(beam, 1, length_penalty), iter(lines)
        chunks = iter(lambda: list(islice(remaining, CHUNK_LINES)), [])
        return (best for chunk in chunks for best, *_ in self.search(chunk, options))

    def n_best(
        self, text: str, n: int, *, beam: int | None = None, length_penalty: float = 1.0
    ) -> list[Translation]:
        """Up to `n` translations, best first."""
        return self.search([text], SearchOptions(beam or max(n, 5), n, length_penalty))[0]

    def search(self, lines: Sequence[str], options: SearchOptions) -> list[list[Translation]]:
        tokenizer = self.model.tokenizer
        sources = tokenizer.encode(lines)
        if any(len(source) > LONGEST_SENTENCE for source in sources):
            raise NmtError(
                f"A line has more than {LONGEST_SENTENCE:,} pieces. Put one sentence on each line."
            )
        found = iter(self._decoding.search([source for source in sources if len(source) > 1], options))
        blank = Translation("", 0.0, np.zeros((0, 0), np.float32), [], [], tokenizer)
        return [
            [
                Translation(
                    tokenizer.decode(one.pieces), one.score, one.attention, one.pieces, source, tokenizer
                )
                for one in next(found)
            ]
            if len(source) > 1
            else [blank]
            for source in sources
        ]

    def inspect(
        self, source: str, target: str | None = None, *, beam: int = 5, length_penalty: float = 1.0
    ) -> Inspection:
        """The attention for one sentence, with the given target or else the model's own translation."""
        self.model.require_attention()
        tokenizer = self.model.tokenizer
        source_pieces = tokenizer.pieces_of(source)
        if target is not None:
            return inspect_pair(self.model.network, source_pieces, tokenizer.pieces_of(target))
        check_inspectable(source_pieces, "source")
        [[best]] = self._decoding.search([source_pieces.ids], SearchOptions(beam, 1, length_penalty))
        return inspect_pair(self.model.network, source_pieces, tokenizer.locate(best.pieces))
