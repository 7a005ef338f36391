"""What the network did for a translated line, under the words that the user wrote and reads.

The network saw a sentence at a time, without tags, and with stand-ins for protected text. Running it over
the finished line would show attention that it never paid, so its real runs are joined instead.
"""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

import numpy as np

from nmt.decoding.batches import Decoding
from nmt.errors import NmtError
from nmt.text.words import word_spans
from nmt.translation.inspection import check_length, inspect_pair
from nmt.translation.sentence import Sentence
from nmt.values.links import WordAlignment
from nmt.values.pieces import END_LABEL, Pieces, Span
from nmt.values.results import Inspection


def inspect_line(
    sentences: list[Sentence], alignment: Callable[[], WordAlignment], decoding: Decoding
) -> Inspection:
    tokenizer = decoding.model.tokenizer
    decoding.model.require_attention()
    if not sentences:
        raise NmtError(
            "The source is blank, or is copied as it stands. Give a sentence with words to translate."
        )
    check_length(sum(len(one.source_ids) - 1 for one in sentences) + 1, "source")
    runs = [
        inspect_pair(decoding, tokenizer.pieces_of(one.segment.text), tokenizer.locate(one.hypothesis.pieces))
        for one in sentences
    ]
    if not sentences[0].segment.origins:
        return runs[0]

    words, source_spans, target_spans = alignment(), [], []
    for sentence, run in zip(sentences, runs, strict=True):
        source_spans += _moved(run.source.spans[:-1], sentence.segment.origins)
        target_spans += _moved(run.target.spans[:-1], _destinations(sentence))
    source = _joined([run.source for run in runs], words.source, source_spans, words.source_spans)
    target = _joined([run.target for run in runs], words.target, target_spans, words.target_spans)
    return _side_by_side(runs, source, target)


def _moved(spans: Sequence[Span], places: Sequence[Span]) -> list[Span]:
    """`places` says where each character of the spans' text went."""
    starts = [start for start, _ in places] + [places[-1][1] if places else 0]
    return [(starts[start], places[end - 1][1] if end > start else starts[start]) for start, end in spans]


def _destinations(sentence: Sentence) -> list[Span]:
    """Where each character that the model wrote is in the line. A replaced one spans its replacement."""
    assert sentence.written
    text = sentence.written.text
    kept = [place for start, end in sentence.written.target_spans for place in range(start, end)]
    own = [place for start, end in word_spans(sentence.own_text) for place in range(start, end)]
    # The stand-ins are blanked, so that none can match a letter of the text that replaced it.
    replaced = {place for filling in sentence.fillings for place in range(*filling.span)}
    written = [None if place in replaced else sentence.own_text[place] for place in own]
    matcher = SequenceMatcher(None, written, [text[place] for place in kept], autojunk=False)

    found: dict[int, Span] = {}
    for change, first, last, start, end in matcher.get_opcodes():
        for step, place in enumerate(own[first:last] if start < end else []):
            left, right = (start + step, start + step) if change == "equal" else (start, end - 1)
            found[place] = (sentence.offset + kept[left], sentence.offset + kept[right] + 1)
    places, end = [], sentence.offset
    for place in range(len(sentence.own_text)):
        places.append(found.get(place, (end, end)))
        end = places[-1][1]
    return places


def _joined(sides: list[Pieces], text: str, spans: list[Span], words: list[Span]) -> Pieces:
    """With one end marker. The labels stay the model's own."""
    ids = [piece for side in sides for piece in side.ids[:-1]] + sides[-1].ids[-1:]
    labels = [label for side in sides for label in side.labels[:-1]] + [END_LABEL]
    return Pieces(text, ids, labels, [*spans, (len(text), len(text))], words)


def _side_by_side(runs: list[Inspection], source: Pieces, target: Pieces) -> Inspection:
    """A block for each run. Words of different runs never met: they get no attention and the lowest score."""
    shape = len(target.ids), len(source.ids)
    attention, probabilities = np.zeros(shape, np.float32), np.zeros(shape[0], np.float32)
    scores = np.full(shape, min(run.scores.min() for run in runs), np.float32)
    row = column = 0
    for run in runs:
        height, width = len(run.target.ids) - (run is not runs[-1]), len(run.source.ids) - 1
        rows, columns = slice(row, row + height), [*range(column, column + width), -1]
        attention[rows, columns], scores[rows, columns] = run.attention[:height], run.scores[:height]
        probabilities[rows] = run.probabilities[:height]
        row, column = row + height, column + width
    return Inspection(source, target, attention, scores, probabilities)
