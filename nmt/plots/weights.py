"""A sentence pair's numbers under readable labels, by word or by piece. Every picture starts here."""

from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise, product
from typing import Literal, NamedTuple

import numpy as np
import regex

from nmt.base.arrays import Floats
from nmt.base.links import GoldLinks, Link, WordAlignment, WordPair
from nmt.base.pieces import END_LABEL, Pieces, Span
from nmt.base.results import Inspection
from nmt.text.markup import ANY_TAG
from nmt.text.words import pool_probabilities, pool_scores, pool_weights, word_shares, word_spans

Level = Literal["words", "pieces"]
Show = Literal["attention", "scores", "links"]
Cell = tuple[int, int]  # (source position, target position)

WORD_START = "▁"
_TAG = regex.compile(f"{ANY_TAG}|<!--.*?-->")
_TAG_OR_TOKEN = regex.compile(rf"{_TAG.pattern}|(?P<token>\S[^\s<]*)")
_VISIBLE = regex.compile(r"[^\s\p{Cc}\p{Cf}\p{Variation_Selector}]")


class Label(NamedTuple):
    text: str
    span: Span  # in the line
    starts_word: bool = False  # only a piece needs to say so

    @property
    def marked(self) -> str:
        return WORD_START + self.text if self.starts_word else self.text


@dataclass(frozen=True)
class Labels:
    """The columns or the rows of a picture: a text's words or pieces as written, and the end marker."""

    text: str
    labels: list[Label]
    shares: Floats  # [labels, pieces]: the share of each piece that goes to each label
    positions_of_word: dict[int, list[int]]  # under the word's number in the line, by which links count

    @property
    def marked_labels(self) -> list[str]:
        return [label.marked for label in self.labels]

    @property
    def unseen(self) -> list[int]:
        """The positions of text that went around the model, as an emoji does."""
        return np.flatnonzero(~self.shares.any(axis=1)).tolist()


def _words_of(pieces: Pieces, tokenized: bool) -> list[Span]:
    """With `tokenized`, words are what the spaces give."""
    return word_spans(pieces.text, tokenized) if tokenized or pieces.words is None else pieces.words


def _labels_of(pieces: Pieces, words: list[Span], extent: Span, unit: Level) -> Labels:
    """`words` are the whole line's, and `extent` is the part of the line that `pieces` stand for."""
    text = pieces.text
    own = {number: span for number, span in enumerate(words) if span[0] < extent[1] and span[1] > extent[0]}
    shares = word_shares(pieces.spans, list(own.values()))
    if unit == "words":
        labels = [Label(text[slice(*span)], span) for span in own.values()]
        members = [[index] for index in range(len(own))]
        # The end marker stays in the picture, or the attention that it draws would seem to vanish.
        # It also takes the rare piece that is in no word, such as an invisible direction mark.
        shares = np.vstack([shares, ~shares.any(axis=0)])
    else:
        labels, members = _piece_labels(pieces), [np.flatnonzero(row).tolist() for row in shares]
        shares = np.eye(len(pieces.ids), dtype=np.float32)

    # What the model never saw is put in its place in the text, with no share of any piece.
    others = _visible_between(text, [label.span for label in labels], extent)
    starts = [*accumulate((label.span[0] for label in labels), max), len(text) + 1]
    order = np.argsort([*starts, *(start for start, _ in others)], kind="stable")
    labels.append(Label(END_LABEL, (extent[1], extent[1])))
    labels += [Label(text[slice(*span)], span) for span in others]
    position_of = np.argsort(order)
    return Labels(
        text[slice(*extent)].strip(),
        [labels[index] for index in order],
        np.pad(shares, ((0, len(others)), (0, 0)))[order],
        {number: position_of[indices].tolist() for number, indices in zip(own, members, strict=True)},
    )


def _extents_of(sentences: list[Pieces]) -> list[Span]:
    """The line cut between its sentences, at a space outside a tag, so a closing quote stays behind."""
    text, cuts = sentences[0].text, []
    for before, after in pairwise(sentences):
        end, start = before.spans[-1][1], after.spans[0][0]
        space = _TAG.sub(lambda tag: "_" * len(tag[0]), text[end:start]).find(" ")
        cuts.append(start if space < 0 else end + space)
    return list(pairwise([0, *cuts, len(text)]))


def _visible_between(text: str, spans: list[Span], extent: Span) -> list[Span]:
    """What a reader sees outside the spans, which are in order. Tags are not seen."""
    edges = list(accumulate([extent[0], *(edge for span in spans for edge in span), extent[1]], max))
    return [
        match.span()
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        for match in _TAG_OR_TOKEN.finditer(text, start, end)
        if _VISIBLE.search(match["token"] or "")
    ]


def _piece_labels(pieces: Pieces) -> list[Label]:
    """All but the end marker. Pieces that spell one thing together, as bytes do, are numbered."""
    labels: list[Label] = []
    done, is_marked = None, False
    for span, group in groupby(zip(pieces.spans[:-1], pieces.labels, strict=False), lambda piece: piece[0]):
        own_labels, written = [label for _, label in group], pieces.text[slice(*span)]
        if not written:  # a lone space, or a marker that only the tokenizer can name
            labels += [Label(label.strip() or WORD_START, span) for label in own_labels]
            is_marked |= not all(map(str.strip, own_labels))
            continue
        if not _VISIBLE.search(written):
            written = " ".join(f"U+{ord(character):04X}" for character in written)
        follows_space = done is None or _TAG.sub("", pieces.text[done : span[0]])[-1:].isspace()
        for part in range(1, len(own_labels) + 1):
            count = f" {part}/{len(own_labels)}" if len(own_labels) > 1 else ""
            labels.append(Label(written + count, span, part == 1 and follows_space and not is_marked))
        done, is_marked = span[1], False
    return labels


@dataclass(frozen=True)
class LabelledWeights:
    source: Labels
    target: Labels
    attention: Floats  # [T, S]; each row that the model wrote sums to 1
    scores: Floats  # [T, S]; minus infinity where none was computed
    probabilities: Floats  # [T]; not a number for what the model did not write

    def link_cells(self, alignment: WordAlignment) -> list[Link]:
        """The links, with positions in the place of the line's word numbers."""
        return [
            Link(*cell, link.confidence)
            for link in alignment.links
            for cell in self.cells((link.source, link.target))
        ]

    def gold_cells(self, gold: GoldLinks) -> GoldLinks:
        return GoldLinks(
            sure=frozenset(cell for link in gold.sure for cell in self.cells(link)),
            possible=frozenset(cell for link in gold.possible for cell in self.cells(link)),
        )

    def cells(self, link: WordPair) -> list[Cell]:
        """Where a link lies: one cell by word, a block of them by piece, and none in another sentence."""
        columns, rows = self.source.positions_of_word, self.target.positions_of_word
        return list(product(columns.get(link[0], []), rows.get(link[1], [])))


def weights_of(inspection: Inspection, unit: Level = "words", tokenized: bool = False) -> LabelledWeights:
    """Of the whole line."""
    source, target = (
        _labels_of(side, _words_of(side, tokenized), (0, len(side.text)), unit)
        for side in (inspection.source, inspection.target)
    )
    return _pooled(inspection, source, target)


def weights_by_sentence(
    inspection: Inspection, unit: Level, tokenized: bool = False
) -> list[LabelledWeights]:
    runs = inspection.sentences or [inspection]

    def labels_of(line: Pieces, sentences: list[Pieces]) -> list[Labels]:
        words, extents = _words_of(line, tokenized), _extents_of(sentences)
        return [_labels_of(one, words, extent, unit) for one, extent in zip(sentences, extents, strict=True)]

    sources = labels_of(inspection.source, [run.source for run in runs])
    targets = labels_of(inspection.target, [run.target for run in runs])
    return list(map(_pooled, runs, sources, targets))


def _pooled(inspection: Inspection, source: Labels, target: Labels) -> LabelledWeights:
    scores = pool_scores(inspection.scores, target.shares, source.shares)
    never_met = np.isfinite(inspection.scores) @ source.shares.T == 0  # [target pieces, source labels]
    scores[target.shares @ never_met > 0] = scores[target.unseen] = -np.inf
    probabilities = pool_probabilities(inspection.probabilities, target.shares)
    probabilities[target.unseen] = np.nan
    attention = pool_weights(inspection.attention, target.shares, source.shares)
    return LabelledWeights(source, target, attention, scores, probabilities)
