"""One of our models and a pretrained one write a translation together.

The large model writes a draft. Wherever the small model's own translations differ from it, their wording is
tried in the draft, one place at a time. Both models score each variant, and all the changes that raise the
weighted sum are made. So the user's terms get into the large model's sentences.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from nmt.backends.teacher_forcing import Reading
from nmt.search.beam import Hypothesis
from nmt.search.search_options import SearchOptions
from nmt.text.placeholders import is_count
from nmt.text.slots import has_every_slot
from nmt.translation.pipeline import Pipeline
from nmt.translation.pretrained_pipeline import PretrainedPipeline, Proposal
from nmt.translation.sentence import Source

# benchmarks/check_pretrained.py measures these, which were chosen on validation data.
SHARE = 0.4  # the small model's weight
FLOOR = -8.0  # nats for a piece; a word that the small model has never seen is not that much worse
REWARD = 0.25  # nats for a character, or the shorter text would always win
SURE = -0.25  # nats for a piece, from which the small model's translation stands
PROMISING, MOST_TRIED = 2.0, 4  # the large model scores only variants that gain so many nats from the small
DRAFTS, WORDINGS = 2, 3  # the translations that each model offers

WORD = re.compile(r"\s*(?:\w+['’]?|\S)")  # with the space before it


@dataclass
class _Candidate:
    text: str
    large: float | None = None  # its log-probability
    small: float = 0.0  # the same, with the floor and with what a memory's guide adds
    pieces: Sequence[int] = ()
    reading: Reading | None = None

    @property
    def value(self) -> float:
        assert self.large is not None
        return SHARE * self.small + (1 - SHARE) * self.large + REWARD * len(self.text)


class TogetherPipeline(PretrainedPipeline):
    def _search(self, sources: list[Source], options: SearchOptions) -> list[list[Hypothesis]]:
        wanted = min(options.beam, max(options.n_best, WORDINGS))
        found = Pipeline._search(self, sources, replace(options, n_best=wanted))
        asked = [number for number, source in enumerate(sources) if _is_open(source, found[number][0])]
        sources = [sources[number] for number in asked]
        beam = min(options.beam, max(options.n_best, DRAFTS))
        drafts = self._propose(sources, replace(options, beam=beam))
        wordings = [[self.model.tokenizer.decode(one.pieces) for one in found[number]] for number in asked]

        pools = list(map(_pool, sources, drafts, wordings))
        self._read(sources, pools)
        pools = list(map(_promising, pools))
        self._score(pools, drafts)
        merged = [[_merged(pool)] for pool in pools]
        self._read(sources, merged)
        for number, source, [best], pool in zip(asked, sources, merged, pools, strict=True):
            is_whole = has_every_slot(source.segment, best.text)
            others = (one for one in pool if not (is_whole and one.text == best.text))
            ranked = [best] * is_whole + sorted(others, key=lambda one: -one.value)
            found[number] = [self._written(source, one, options) for one in ranked[: options.n_best]]
        return [own[: options.n_best] for own in found]

    def _read(self, sources: list[Source], pools: list[list[_Candidate]]) -> None:
        """The small model's opinion of each candidate."""
        pairs = [(source, one) for source, pool in zip(sources, pools, strict=True) for one in pool]
        targets = self.model.tokenizer.encode([one.text for _, one in pairs])
        readings = self.decoding.read([source.ids for source, _ in pairs], targets)
        for (source, one), pieces, reading in zip(pairs, targets, readings, strict=True):
            one.pieces, one.reading, one.small = pieces, reading, FLOOR * len(pieces)
            if reading:
                one.small = float(reading.log_probabilities.clip(min=FLOOR).sum())
                one.small += source.guide.gain(pieces, reading.attention) if source.guide else 0

    def _score(self, pools: list[list[_Candidate]], drafts: list[list[Proposal]]) -> None:
        """The large model's, of those that are not its own."""
        shown = [own[0].stand_ins for own in drafts]
        new = [
            (own, one) for own, pool in zip(shown, pools, strict=True) for one in pool if one.large is None
        ]
        scores = self.transformer.score([(own.source, own.disguised(one.text)) for own, one in new])
        for (_, one), score in zip(new, scores, strict=True):
            one.large = -np.inf if score is None else float(score.sum())

    def _written(self, source: Source, one: _Candidate, options: SearchOptions) -> Hypothesis:
        """As if the small model had written it, so that its word links and its checks serve."""
        total, length = one.value - REWARD * len(one.text), len(one.pieces)
        attention = one.reading.attention if one.reading else np.zeros((length, 0), np.float32)
        found = Hypothesis([*one.pieces], total / length**options.penalty, attention, log_probability=total)
        return found._replace(attention=self._pinned(source, found))


def _is_open(source: Source, best: Hypothesis) -> bool:
    """Whether neither a memory nor the small model is sure enough to do without the large one."""
    if source.reused or source.dictated:
        return False
    has_count = any(is_count(slot.output) for slot in source.segment.slots)  # whose noun must agree
    return has_count or best.log_probability < SURE * len(best.pieces)


def _pool(source: Source, drafts: list[Proposal], wordings: list[str]) -> list[_Candidate]:
    """The best draft comes first. No other may lose a slot."""
    pool = {one.text: _Candidate(one.text, one.output.log_probability) for one in drafts}
    for text in (*wordings, *_variants(drafts[0].text, wordings)):
        if text and text not in pool and has_every_slot(source.segment, text):
            pool[text] = _Candidate(text)
    return list(pool.values())


def _variants(draft: str, others: Sequence[str]) -> Iterator[str]:
    """The draft with one stretch of another translation in the place of its own."""
    words = WORD.findall(f" {draft}")
    for theirs in (WORD.findall(f" {other}") for other in others):
        for change, start, end, first, last in SequenceMatcher(None, words, theirs, False).get_opcodes():
            if change != "equal":
                yield "".join([*words[:start], *theirs[first:last], *words[end:]]).strip()


def _promising(pool: list[_Candidate]) -> list[_Candidate]:
    drafts = [one for one in pool if one.large is not None]
    new = [one for one in pool if one.large is None and one.small > drafts[0].small + PROMISING]
    return drafts + sorted(new, key=lambda one: -one.small)[:MOST_TRIED]


def _merged(pool: list[_Candidate]) -> _Candidate:
    """The draft with the best set of changes that do not touch, whose gains are taken to add up."""
    draft, words = pool[0], WORD.findall(f" {pool[0].text}")
    changes = []
    for one in pool[1:]:
        theirs = WORD.findall(f" {one.text}")
        start = Prefix.similarity(words, theirs)
        same = Postfix.similarity(words[start:], theirs[start:])
        changes.append((len(words) - same, start, theirs[start : len(theirs) - same], one))
    # Each plan has its gain, the draft's words that it has passed, its own words, and its `large`.
    plans: list[tuple[float, int, list[str], float]] = [(0.0, -1, [], draft.large or 0.0)]
    for end, start, new, one in sorted(changes, key=lambda change: change[0]):
        gain, done, written, large = max(plan for plan in plans if plan[1] < start)
        written = [*written, *words[max(0, done) : start], *new]
        plans.append(
            (gain + one.value - draft.value, end, written, large + (one.large or 0) - (draft.large or 0))
        )
    _, done, written, large = max(plans)
    return _Candidate("".join([*written, *words[max(0, done) :]]).strip(), large)
