"""Text in, translations out."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from nmt.decoding.batches import Decoding, Precision
from nmt.search.beam import SearchOptions
from nmt.store.folder import StoredModel
from nmt.store.members import Folder, load_ensemble
from nmt.system.hardware import choose_device, choose_threads
from nmt.system.workers import map_batches
from nmt.text.glossary import Glossary
from nmt.text.options import TextOptions
from nmt.translation.inspection import check_inspectable, inspect_pair
from nmt.translation.pair_scores import CHUNK_PAIRS, score_pairs
from nmt.translation.pipeline import LineTranslator
from nmt.translation.result import Translation
from nmt.values.results import Inspection, PairScore

__all__ = ["CHUNK_LINES", "Translation", "Translator"]

CHUNK_LINES = 2048  # read ahead and sorted by length


class Translator:
    def __init__(
        self,
        model: StoredModel,
        device: str | None = None,
        threads: int | None = None,
        precision: Precision = "auto",
        text: TextOptions | None = None,
    ) -> None:
        self.model = model
        self.source_lang, self.target_lang = model.source_lang, model.target_lang
        networks = [network.to(choose_device(device)) for network in model.networks]
        threads = choose_threads(threads)
        self._decoding = Decoding(
            networks, model.tokenizer.unwritable, model.corpus, model.settings.search, threads, precision
        )
        self._lines = LineTranslator(model, self._decoding, text or TextOptions())

    @classmethod
    def load(
        cls,
        folder: Folder | Sequence[Folder],
        *,
        device: str | None = None,
        threads: int | None = None,
        precision: Precision = "auto",
        glossary: str | os.PathLike[str] | Mapping[str, str] | None = None,
        split: bool = True,
        protect: Collection[str] = (),
        unprotect: Collection[str] = (),
    ) -> "Translator":
        model, terms = load_ensemble(folder), None
        if isinstance(glossary, Mapping):
            terms = Glossary(glossary.items())
        elif glossary is not None:
            from nmt.formats.glossary_file import read_glossary  # Babel takes a moment to import

            terms = read_glossary(Path(glossary), model.source_lang, model.target_lang)
        return cls(model, device, threads, precision, TextOptions(split, terms, protect, unprotect))

    def translate(self, text: str, *, beam: int = 5, length_penalty: float | None = None) -> Translation:
        return self.search([text], SearchOptions(beam, 1, length_penalty))[0][0]

    def translate_all(
        self, lines: Iterable[str], *, beam: int = 5, length_penalty: float | None = None
    ) -> Iterator[Translation]:
        """One translation for each line, in order and in constant memory."""
        if isinstance(lines, str):
            raise TypeError("translate_all takes lines. For one text, call translate.")
        options, remaining = SearchOptions(beam, 1, length_penalty), iter(lines)
        chunks = iter(lambda: list(islice(remaining, CHUNK_LINES)), [])
        return (best for chunk in chunks for best, *_ in self.search(chunk, options))

    def n_best(
        self, text: str, n: int, *, beam: int | None = None, length_penalty: float | None = None
    ) -> list[Translation]:
        """Up to `n` translations, best first."""
        return self.search([text], SearchOptions(beam or max(n, 5), n, length_penalty))[0]

    def score(self, source: str, target: str) -> PairScore:
        return score_pairs(self.model, [(source, target)])[0]

    def score_all(self, pairs: Iterable[tuple[str, str]]) -> Iterator[PairScore]:
        """One score for each pair, in order and in constant memory."""
        work = partial(score_pairs, self.model)
        return chain.from_iterable(map_batches(work, pairs, CHUNK_PAIRS, self._decoding.threads))

    def search(self, lines: Sequence[str], options: SearchOptions) -> list[list[Translation]]:
        return self._lines.search(lines, options)

    def link(self, translations: Sequence[Translation]) -> None:
        """Work out the `alignment` of many translations at once, which is faster than one by one."""
        self.model.require_attention()
        self._lines.link(translations)

    def inspect(
        self, source: str, target: str | None = None, *, beam: int = 5, length_penalty: float | None = None
    ) -> Inspection:
        """The attention for one sentence, with the given target or else the model's own translation."""
        self.model.require_attention()
        tokenizer = self.model.tokenizer
        source_pieces = tokenizer.pieces_of(source)
        if target is not None:
            return inspect_pair(self.model.networks, source_pieces, tokenizer.pieces_of(target))
        check_inspectable(source_pieces, "source")
        [[best]] = self._decoding.search_past_loops(
            [source_pieces.ids], SearchOptions(beam, 1, length_penalty)
        )
        return inspect_pair(self.model.networks, source_pieces, tokenizer.locate(best.pieces))
