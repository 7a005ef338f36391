"""Training the word HMM by expectation-maximisation, with no gold links.

The two directions learn to agree (Liang, Taskar and Klein 2006): a link is counted by the product of
its probabilities in both. That stops a rare word from collecting every word that has no translation.
"""

import random
import time
from array import array
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmt.alignment.word_model.forward_backward import Floats
from nmt.alignment.word_model.hmm import WordHmm
from nmt.alignment.word_model.jumps import (
    JumpCounts,
    Jumps,
    count_jumps,
    estimate_jumps,
    no_jump_counts,
    plain_jumps,
    walk,
)
from nmt.alignment.word_model.lexicon import Lexicon, LinkTables, Vocabulary, Words, emissions_of, fold
from nmt.alignment.word_model.pair_table import PairTable, add, counts_in, empty_table
from nmt.alignment.word_model.units import find_compounds, unit_spans
from nmt.errors import NmtError
from nmt.ops.compiler import allocating

ORDERLESS_ROUNDS = 3  # of IBM Model 1, which ignores word order and so cannot start off wrong
MAX_WORDS = 100  # a pair costs the cube of its length
MAX_WORD_PAIRS = 10_000_000  # bounds memory; a pair that finds no room in one round may in the next
SMALLEST_COUNT = 1e-3
NEIGHBOUR_SHARE = 0.15  # of a link, for one that only lies beside an agreed link


class Text(NamedTuple):
    """One side of a corpus. Sentence `n` is `ids[starts[n] : starts[n + 1]]`, or empty if too long."""

    ids: NDArray[np.int32]
    starts: NDArray[np.int64]


class _Direction(NamedTuple):
    jumps: Jumps
    counts: JumpCounts


def train_hmm(
    pairs: Iterable[tuple[str, str]], rounds: int, max_pairs: int, seed: int, deadline: float | None = None
) -> WordHmm:
    """Train on a sample of at most `max_pairs`. No round starts after `deadline`, a `time.monotonic()`."""
    sample = _sample(pairs, max_pairs, seed)
    stem_ids: dict[str, int] = {}
    source_vocabulary, source = _read_side([source for source, _ in sample], stem_ids)
    target_vocabulary, target = _read_side([target for _, target in sample], stem_ids)
    del sample
    meetings = int(np.diff(source.starts) @ np.diff(target.starts))
    if meetings == 0:
        raise NmtError(
            f"No training pair has from 1 to {MAX_WORDS} words a side, as the word HMM needs. "
            "Split the text into sentences, or set alignment.hmm=false."
        )

    lexicon = Lexicon(source_vocabulary, target_vocabulary, counts_in(empty_table(0), SMALLEST_COUNT))
    hmm = WordHmm(lexicon, plain_jumps(), plain_jumps())
    for finished in range(ORDERLESS_ROUNDS + rounds):
        hmm = _improve(hmm, source, target, min(meetings, MAX_WORD_PAIRS), finished >= ORDERLESS_ROUNDS)
        if deadline is not None and time.monotonic() > deadline:
            break
    return hmm


def _sample(pairs: Iterable[tuple[str, str]], size: int, seed: int) -> list[tuple[str, str]]:
    """A uniform sample from one pass (reservoir sampling)."""
    generator = random.Random(seed)
    kept: list[tuple[str, str]] = []
    for seen, pair in enumerate(pairs):
        if seen < size:
            kept.append(pair)
        elif (place := generator.randrange(seen + 1)) < size:
            kept[place] = pair
    return kept


def _read_side(texts: list[str], stem_ids: dict[str, int]) -> tuple[Vocabulary, Text]:
    tokens = Counter(chain.from_iterable(map(str.split, texts)))
    compounds = find_compounds(tokens)
    # Each distinct token is cut up once, which is several times quicker than cutting each sentence.
    first_seen: dict[str, int] = {}
    token_ids = {
        token: [
            first_seen.setdefault(fold(token[start:end]), len(first_seen))
            for start, end in unit_spans(token, compounds)
        ]
        for token in tokens
    }
    ids, starts = array("i"), array("q", [0])
    for text in texts:
        sentence = [word for token in text.split() for word in token_ids[token]]
        if len(sentence) <= MAX_WORDS:
            ids.extend(sentence)
        starts.append(len(ids))

    # Number the words again, by falling frequency.
    words, frequencies = list(first_seen), np.bincount(ids)
    order = np.argsort(-frequencies, kind="stable")
    new_ids = np.argsort(order).astype(np.int32)
    order = order[: np.count_nonzero(frequencies)]
    vocabulary = Vocabulary([words[index] for index in order], frequencies[order], compounds, stem_ids)
    return vocabulary, Text(new_ids[np.asarray(ids)], np.asarray(starts))


def _improve(hmm: WordHmm, source: Text, target: Text, room: int, use_order: bool) -> WordHmm:
    """One round: count the links and jumps that `hmm` expects, and make a new model of the counts."""
    old, links = hmm.lexicon, empty_table(room)
    forward, backward = _Direction(hmm.forward, no_jump_counts()), _Direction(hmm.backward, no_jump_counts())
    _count(
        old.tables, old.source.known, old.target.known, source, target, use_order, links, forward, backward
    )
    lexicon = Lexicon(old.source.vocabulary, old.target.vocabulary, counts_in(links, SMALLEST_COUNT))
    if not use_order:
        return WordHmm(lexicon, hmm.forward, hmm.backward)
    return WordHmm(lexicon, estimate_jumps(forward.counts), estimate_jumps(backward.counts))


@allocating
def _count(
    tables: LinkTables,
    source_words: Words,
    target_words: Words,
    source_text: Text,
    target_text: Text,
    use_order: bool,
    links: PairTable,
    forward: _Direction,
    backward: _Direction,
) -> None:
    for n in range(len(source_text.starts) - 1):
        source = source_words[source_text.ids[source_text.starts[n] : source_text.starts[n + 1]]]
        target = target_words[target_text.ids[target_text.starts[n] : target_text.starts[n + 1]]]
        if len(source) == 0 or len(target) == 0:
            continue
        emissions = emissions_of(tables, source, target)
        forward_links = _expect(forward, emissions.forward, source, target, use_order)
        backward_links = _expect(backward, emissions.backward, target, source, use_order)
        amounts = agreement(forward_links, backward_links, NEIGHBOUR_SHARE if use_order else 0.0)
        for t in range(len(target)):
            for s in range(len(source)):
                if amounts[t, s] > SMALLEST_COUNT / 100:
                    add(links, source[s]["id"], target[t]["id"], amounts[t, s])


@allocating
def agreement(forward: Floats, backward: Floats, neighbour_share: float) -> Floats:
    """[T, S] and [S, T] -> [T, S]: how much each link counts.

    Only one direction can give "Rettungsweste" both "life" and "jacket". The product alone would teach
    it to drop one, so a link also counts a little if it extends an agreed link to the next word.
    """
    targets, sources = forward.shape
    agreed = np.zeros((targets + 2, sources + 2))  # with a margin
    for t in range(targets):
        for s in range(sources):
            agreed[t + 1, s + 1] = forward[t, s] * backward[s, t]
    amounts = np.empty((targets, sources))
    for t in range(targets):
        for s in range(sources):
            beside = forward[t, s] * (agreed[t, s + 1] + agreed[t + 2, s + 1])
            beside += backward[s, t] * (agreed[t + 1, s] + agreed[t + 1, s + 2])
            amounts[t, s] = agreed[t + 1, s + 1] + neighbour_share * beside
    return amounts


@allocating
def _expect(
    direction: _Direction, emissions: Floats, source: Words, target: Words, use_order: bool
) -> Floats:
    """[T, S]: the probability of each link in one direction, whose jumps are counted on the way."""
    if not use_order:
        # No null yet: with nothing learnt it would take every frequent word, and keep it.
        return emissions / emissions.sum(axis=1).reshape(-1, 1)
    null = np.empty(len(target))
    for t in range(len(target)):
        null[t] = target[t]["null"]
    posterior = walk(direction.jumps, emissions, null, source, target)
    count_jumps(direction.counts, posterior, source, target)
    return posterior.links
