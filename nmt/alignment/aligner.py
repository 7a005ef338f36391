"""Links between the words of sentence pairs. docs/alignment.md explains the method."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import tee

from nmt.alignment.posterior import NetworkReader, network_factors
from nmt.alignment.symmetrize import choose_all_links
from nmt.alignment.word_model.bulk_links import LinkedPairs, link_pairs
from nmt.alignment.word_model.hmm import WordHmm
from nmt.alignment.word_model.hmm_file import WordModel, load_hmm, load_word_model
from nmt.backends.decoding import Decoding
from nmt.base.errors import NmtError
from nmt.base.hardware import choose_threads
from nmt.base.links import METHODS, Method, WordAlignment
from nmt.base.messages import warn
from nmt.settings.definition import LONGEST_SENTENCE
from nmt.store.downloads import local_folder
from nmt.store.ensembles import load_in_direction, load_reverse
from nmt.store.folder import is_word_model
from nmt.text.words import word_spans

CHUNK = 1024  # pairs that are read ahead and sorted by length
WORD_MODEL_CHUNK = 16_384  # each distinct word of a chunk is cut and looked up once
CHUNK_AREA = 100_000_000  # source characters times target characters; bounds the memory of long pairs


class Aligner:
    """A word model will do, or any network with attention. `backward` gives that a second opinion."""

    def __init__(
        self, forward: Decoding | WordModel, backward: Decoding | None = None, threads: int | None = None
    ) -> None:
        """A network has its own number of threads."""
        self._forward = self._backward = self._reader = None
        self.hmm: WordHmm | None
        if isinstance(forward, WordModel):
            self.source_lang, self.target_lang = forward.source_lang, forward.target_lang
            self.hmm, self._threads = forward.hmm, choose_threads(threads)
            return
        model = forward.model
        self.source_lang, self.target_lang = model.source_lang, model.target_lang
        self._forward, self._threads = NetworkReader(forward), forward.threads
        self._reader = model.reader
        if backward:
            self._backward = NetworkReader(backward)
        self.hmm = load_hmm(model.folder) if model.settings.alignment.hmm else None

    @classmethod
    def load(
        cls,
        folder: str | os.PathLike[str],
        reverse: str | os.PathLike[str] | None = None,
        *,
        source_lang: str | None = None,
        target_lang: str | None = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> "Aligner":
        """Open a word model's folder, or a translation model's and perhaps one for the other direction."""
        folder = local_folder(folder)
        if reverse is None and is_word_model(folder):
            return cls(load_word_model(folder), threads=threads)
        folders = [folder] if reverse is None else [folder, reverse]
        for one in filter(is_word_model, folders):
            raise NmtError(f"{one} is a word model, which has both directions already. Leave out --reverse.")
        model = load_in_direction(folder, source_lang, target_lang)
        backward = None if reverse is None else Decoding(load_reverse(reverse, model), device, threads)
        return cls(Decoding(model, device, threads), backward)

    def align(
        self, source: str, target: str, *, tokenized: bool = False, method: Method = "mean"
    ) -> WordAlignment:
        """With `tokenized`, the words are what stands between spaces."""
        return next(self.align_all([(source, target)], tokenized=tokenized, method=method))

    def align_all(
        self, pairs: Iterable[tuple[str, str]], *, tokenized: bool = False, method: Method = "mean"
    ) -> Iterator[WordAlignment]:
        """One result for each pair, in order. It reads only a little ahead, so `pairs` may be endless."""
        if not (reader := self._reader):
            yield from self.align_as_read(pairs, tokenized, method)
            return
        from nmt.text.pairs import read_whole  # translating has read its text already, and starts sooner

        given, ahead = tee((pair, read_whole(*pair, reader, tokenized)) for pair in pairs)
        texts = (
            _same_tokens(pair, (a.text, b.text)) if tokenized else (a.text, b.text) for pair, (a, b) in ahead
        )
        for (pair, (ours, theirs)), found in zip(
            given, self.align_as_read(texts, tokenized, method), strict=True
        ):
            if tokenized:
                spans = word_spans(pair[0], True), word_spans(pair[1], True)
            else:
                spans = (
                    list(map(ours.in_line, found.source_spans)),
                    list(map(theirs.in_line, found.target_spans)),
                )
            yield WordAlignment(*pair, *spans, found.links)

    def align_as_read(
        self, pairs: Iterable[tuple[str, str]], tokenized: bool = False, method: Method = "mean"
    ) -> Iterator[WordAlignment]:
        """The same for texts that are already as the model reads and writes them."""
        if method not in METHODS:
            raise NmtError(f"There is no method '{method}'. Choose from {', '.join(METHODS)}.")
        done = 0
        for chunk in _chunks(pairs, CHUNK if self._forward else WORD_MODEL_CHUNK):
            linked, too_long = self._link(chunk, tokenized)
            source_words, target_words = linked.source.as_lists(), linked.target.as_lists()
            for n, links in enumerate(choose_all_links(linked, method)):
                done += 1
                if too_long[n]:
                    links = []
                    warn(
                        f"Pair {done} gets no links: a side has over {LONGEST_SENTENCE} words or pieces. "
                        "Split it into sentences."
                    )
                yield WordAlignment(*chunk[n], next(source_words), next(target_words), links)

    def _link(self, pairs: list[tuple[str, str]], tokenized: bool) -> tuple[LinkedPairs, list[bool]]:
        """Also says which pairs are too long."""
        if self._forward is None:
            linked = link_pairs(self.hmm, pairs, tokenized=tokenized, threads=self._threads)
            return linked, linked.too_long.tolist()
        forward = self._forward.read(pairs)
        backward = self._backward.read([(t, s) for s, t in pairs]) if self._backward else None
        evidence = partial(network_factors, forward, backward)
        linked = link_pairs(self.hmm, pairs, tokenized=tokenized, threads=self._threads, evidence=evidence)
        return linked, (linked.too_long | [one_way is None for one_way in forward]).tolist()


def _same_tokens(given: tuple[str, str], read: tuple[str, str]) -> tuple[str, str]:
    """What the model reads, unless that has lost a token, such as a list's marker."""
    return read if all(len(a.split()) == len(b.split()) for a, b in zip(given, read, strict=True)) else given


def _chunks(pairs: Iterable[tuple[str, str]], size: int) -> Iterator[list[tuple[str, str]]]:
    chunk, area = [], 0
    for source, target in pairs:
        chunk.append((source, target))
        area += len(source) * len(target)
        if len(chunk) == size or area > CHUNK_AREA:
            yield chunk
            chunk, area = [], 0
    if chunk:
        yield chunk
