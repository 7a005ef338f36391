"""What the network did for a translated line, under the words that the user wrote and reads.

The network saw a sentence at a time, without tags, and with stand-ins for protected text. Running it over
the finished line would show attention that it never paid, so its real runs are joined instead.
"""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from nmt.backends.decoding import Decoding
from nmt.base.errors import NmtError
from nmt.base.pieces import Pieces, Span
from nmt.base.results import Inspection
from nmt.settings.definition import LONGEST_SENTENCE
from nmt.text.options import TextOptions
from nmt.text.pairs import read_pair, read_whole
from nmt.text.source import Segment
from nmt.text.tokenizer import Tokenizer, relocated
from nmt.text.words import word_spans
from nmt.translation.sentence import Sentence
from nmt.translation.translated_unit import TranslatedUnit, alignment_of

LONGEST_TEXT = 20_000  # characters; a longer side is measured before any work is done on it


def inspect_own(linked: TranslatedUnit, decoding: Decoding) -> Inspection:
    """For a translation that the model wrote."""
    tokenizer, words, runs = decoding.model.tokenizer, alignment_of(linked), []
    if not linked.sentences:
        raise NmtError(
            "The source is blank, or is copied as it stands. Give a sentence with words to translate."
        )
    _check_length(sum(len(one.source.ids) - 1 for one in linked.sentences) + 1, "source")
    for one in linked.sentences:
        source = _segment_in(linked.source, one.segment, tokenizer)
        pieces = tokenizer.locate(one.hypothesis.pieces)
        target = _in_line(pieces, linked.text, _destinations(one), one.offset)
        runs.append(_read(source, target, decoding))
    return _side_by_side(runs, words.source_spans, words.target_spans)


def inspect_given(
    source: str,
    target: str,
    options: TextOptions,
    decoding: Decoding,
    whole: bool = False,
    own_pieces: Sequence[int] = (),
) -> Inspection:
    """For a given translation, which is read as if the model had written it.

    `whole` reads it in one run. An edit of the model's translation keeps its `own_pieces` where it can.
    """
    tokenizer, reader = decoding.model.tokenizer, decoding.model.reader
    for side, text in ("source", source), ("target", target):
        _check_length(reader.count_pieces(text) if len(text) > LONGEST_TEXT else 1 + bool(text.strip()), side)
    runs = [
        _read(
            _segment_in(source, ours, tokenizer), _segment_in(target, theirs, tokenizer, own_pieces), decoding
        )
        for ours, theirs in read_pair(source, target, reader, options, whole)
    ]
    _check_length(sum(len(run.source.ids) - 1 for run in runs) + 1, "source")
    sides = read_whole(source, target, reader)
    return _side_by_side(runs, *([side.in_line(span) for span in word_spans(side.text)] for side in sides))


def _read(source: Pieces, target: Pieces, decoding: Decoding) -> Inspection:
    """What the model does as it writes one sentence."""
    _check_length(len(source.ids), "source")
    _check_length(len(target.ids), "target")
    [reading] = decoding.read([source.ids], [target.ids])
    assert reading
    probabilities, guided = np.exp(reading.log_probabilities), decoding.model.is_guided
    return Inspection(source, target, reading.attention, reading.scores, probabilities, guided)


def _check_length(pieces: int, side: str) -> None:
    if pieces < 2:
        raise NmtError(f"The {side} is blank. Give a sentence.")
    if pieces > LONGEST_SENTENCE:
        raise NmtError(
            f"The {side} has {pieces:,} pieces, and the limit is {LONGEST_SENTENCE:,}. "
            "Give one sentence at a time."
        )


def _segment_in(line: str, segment: Segment, tokenizer: Tokenizer, like: Sequence[int] = ()) -> Pieces:
    origins = segment.origins or list(pairwise(range(len(segment.text) + 1)))
    return _in_line(tokenizer.pieces_of(segment.text, like), line, origins, segment.span[0])


def _in_line(pieces: Pieces, line: str, places: Sequence[Span], offset: int) -> Pieces:
    """An empty text is at `offset`."""
    return relocated(pieces, line, places, places[-1][1] if places else offset)


def _destinations(sentence: Sentence) -> list[Span]:
    """Where each character that the model wrote is in the line. A replaced one spans its replacement."""
    assert sentence.written
    text = sentence.written.text
    words = sentence.written.target_spans
    kept = [place for span in words for place in range(*span) if not text[place].isspace()]
    # What the model wrote, with each stand-in replaced, is nearly the line's text. Each character
    # of it comes with the stretch of the model's own text that it stands for.
    replaced = {place for filling in sentence.fillings for place in range(*filling.span)}
    parts = [(filling.span, filling.slot.output) for filling in sentence.fillings]
    parts += [((at, at + 1), own) for at, own in enumerate(sentence.own_text) if at not in replaced]
    expected = [(span, one) for span, part in sorted(parts) for one in part if not one.isspace()]
    matcher = SequenceMatcher(
        None, [one.lower() for _, one in expected], [text[at].lower() for at in kept], autojunk=False
    )

    found: dict[int, Span] = {}
    for change, first, last, start, end in matcher.get_opcodes():
        for step, (span, _) in enumerate(expected[first:last] if start < end else []):
            left, right = (start + step, start + step) if change == "equal" else (start, end - 1)
            for place in range(*span):
                begin = found[place][0] if place in found else kept[left]
                found[place] = (begin, kept[right] + 1)
    places, end = [], 0
    for place in range(len(sentence.own_text)):
        places.append(found.get(place, (end, end)))
        end = places[-1][1]
    return list(map(sentence.in_line, places))


def _joined(sides: list[Pieces], words: list[Span]) -> Pieces:
    """With one end marker. The labels stay the model's own."""
    last = sides[-1]
    ids = [piece for side in sides for piece in side.ids[:-1]] + last.ids[-1:]
    labels = [label for side in sides for label in side.labels[:-1]] + last.labels[-1:]
    spans = [span for side in sides for span in side.spans[:-1]] + [(len(last.text), len(last.text))]
    return Pieces(last.text, ids, labels, spans, words)


def _side_by_side(runs: list[Inspection], source_words: list[Span], target_words: list[Span]) -> Inspection:
    """A block for each run. Words of different runs never met, so they have no attention and no score."""
    source = _joined([run.source for run in runs], source_words)
    target = _joined([run.target for run in runs], target_words)
    shape = len(target.ids), len(source.ids)
    attention, probabilities = np.zeros(shape, np.float32), np.zeros(shape[0], np.float32)
    scores = np.full(shape, -np.inf, np.float32)
    row = column = 0
    for run in runs:
        height, width = len(run.target.ids) - (run is not runs[-1]), len(run.source.ids) - 1
        rows, columns = slice(row, row + height), [*range(column, column + width), -1]
        attention[rows, columns], scores[rows, columns] = run.attention[:height], run.scores[:height]
        probabilities[rows] = run.probabilities[:height]
        row, column = row + height, column + width
    sentences = tuple(runs) if len(runs) > 1 else ()
    return Inspection(source, target, attention, scores, probabilities, runs[0].guided, sentences)
