"""Links between the words of sentence pairs. docs/alignment.md explains the method."""

import copy
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import torch

from nmt.alignment.combine import network_factors
from nmt.alignment.methods import METHODS, Method
from nmt.alignment.posterior import CANDIDATES, CANDIDATES_WITH_HMM, Evidence, posteriors
from nmt.alignment.symmetrize import choose_all_links
from nmt.alignment.word_model.hmm_file import load_hmm
from nmt.alignment.word_model.linking import LinkedPairs, link_pairs
from nmt.errors import NmtError
from nmt.ops.tiles import HAS_INT8
from nmt.runtime.frozen_output import Int8LogProbability
from nmt.settings.definition import LONGEST_SENTENCE
from nmt.store.folder import StoredModel, load_model
from nmt.system.hardware import choose_device, choose_threads, torch_threads
from nmt.system.messages import warn
from nmt.values.links import WordAlignment
from nmt.values.pieces import Pieces

CHUNK = 1024  # pairs that are read ahead and sorted by length
CHUNK_AREA = 100_000_000  # source characters times target characters; bounds the memory of long pairs
BATCH_PIECES = 2048  # on the longer side, padding included


class Aligner:
    """Any model with attention will do. `reverse` translates the other way, and gives a second opinion."""

    def __init__(
        self,
        model: StoredModel,
        reverse: StoredModel | None = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> None:
        threads = choose_threads(threads)
        if reverse is not None:
            _check_opposite(model, reverse)
        self.source_lang, self.target_lang = model.source_lang, model.target_lang
        chosen = choose_device(device)
        self._threads = threads if chosen.type == "cpu" else 1
        self._forward = _Reader(model, chosen)
        self._backward = _Reader(reverse, chosen) if reverse else None
        self._hmm = load_hmm(model.folder) if model.settings.alignment.hmm else None

    @classmethod
    def load(
        cls,
        folder: str | os.PathLike[str],
        reverse: str | os.PathLike[str] | None = None,
        *,
        device: str | None = None,
        threads: int | None = None,
    ) -> "Aligner":
        return cls(load_model(folder), None if reverse is None else load_model(reverse), device, threads)

    def align(
        self, source: str, target: str, *, tokenized: bool = False, method: Method = "mean"
    ) -> WordAlignment:
        """With `tokenized`, the words are what stands between spaces."""
        return next(self.align_all([(source, target)], tokenized=tokenized, method=method))

    def align_all(
        self, pairs: Iterable[tuple[str, str]], *, tokenized: bool = False, method: Method = "mean"
    ) -> Iterator[WordAlignment]:
        """One result for each pair, in order. It reads only a little ahead, so `pairs` may be endless."""
        if method not in METHODS:
            raise NmtError(f"There is no method '{method}'. Choose from {', '.join(METHODS)}.")
        done = 0
        for chunk in _chunks(pairs):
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
        forward = self._forward.read(pairs, self._threads)
        backward = self._backward and self._backward.read([(t, s) for s, t in pairs], self._threads)
        evidence = partial(network_factors, forward, backward)
        linked = link_pairs(self._hmm, pairs, tokenized=tokenized, threads=self._threads, evidence=evidence)
        return linked, (linked.too_long | [one_way is None for one_way in forward]).tolist()


def _chunks(pairs: Iterable[tuple[str, str]]) -> Iterator[list[tuple[str, str]]]:
    chunk, area = [], 0
    for source, target in pairs:
        chunk.append((source, target))
        area += len(source) * len(target)
        if len(chunk) == CHUNK or area > CHUNK_AREA:
            yield chunk
            chunk, area = [], 0
    if chunk:
        yield chunk


class _Reader:
    """One direction's network, run over given translations."""

    def __init__(self, model: StoredModel, device: torch.device) -> None:
        model.require_attention()
        self._tokenizer, self._network = model.tokenizer, model.network
        if self._network.output_bias.device.type != device.type:
            self._network = copy.deepcopy(self._network).to(device)  # a translator may share the original
        self._candidates = CANDIDATES_WITH_HMM if model.settings.alignment.hmm else CANDIDATES
        # The output layer is most of the posterior's work.
        self._score = Int8LogProbability(self._network) if device.type == "cpu" and HAS_INT8 else None

    def read(self, pairs: list[tuple[str, str]], threads: int) -> list[Evidence | None]:
        """None for a pair with too many pieces."""
        sources = [self._tokenizer.pieces_of(source) for source, _ in pairs]
        targets = [self._tokenizer.pieces_of(target) for _, target in pairs]
        batches = list(_batches(sources, targets))
        evidence: list[Evidence | None] = [None] * len(pairs)
        with torch_threads(1), ThreadPoolExecutor(threads) as pool:
            results = pool.map(
                partial(posteriors, self._network, score=self._score, candidates=self._candidates),
                ([sources[n] for n in batch] for batch in batches),
                ([targets[n] for n in batch] for batch in batches),
            )
            for batch, result in zip(batches, results, strict=True):
                for n, item in zip(batch, result, strict=True):
                    evidence[n] = item
        return evidence


def _batches(sources: list[Pieces], targets: list[Pieces]) -> Iterator[list[int]]:
    """The numbers of pairs of like length. Those that are too long are left out."""
    lengths = [max(len(source.ids), len(target.ids)) for source, target in zip(sources, targets, strict=True)]
    waiting = sorted(
        (n for n, length in enumerate(lengths) if length <= LONGEST_SENTENCE), key=lengths.__getitem__
    )
    while waiting:
        size = BATCH_PIECES // lengths[waiting[-1]]
        yield waiting[-size:]
        del waiting[-size:]


def _check_opposite(model: StoredModel, reverse: StoredModel) -> None:
    if (reverse.source_lang, reverse.target_lang) != (model.target_lang, model.source_lang):
        raise NmtError(
            f"{reverse.folder} translates {reverse.source_lang} to {reverse.target_lang}, so it is not the "
            f"reverse of {model.folder}. "
            f"Give a model trained with -s {model.target_lang} -t {model.source_lang}."
        )
