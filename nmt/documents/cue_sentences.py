"""A sentence that runs over several subtitles: joining their texts, and sharing its translation out again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from nmt.documents.passage import LETTER, Code, Piece, joined
from nmt.text.markup import pair_tags
from nmt.text.punctuation import FULL_STOPS
from nmt.text.unit import Kind, Stretch

MOST_CUES = 8
LONGEST_PAUSE, PAUSE_BEFORE_CAPITAL = 3.0, 0.5  # seconds inside a sentence
LEEWAY = 0.4  # of the shorter cue beside a cut, by which the links may move it from its fair place
PULL = 5  # characters by which a cut moves to reach a comma or a full stop
CUT = "cut"  # the name of the point that follows a cue's last word to its translation
SENTENCE_END = re.compile(rf"""[{FULL_STOPS}?!？！؟…]["'”’»)」』]*+\Z""")
NO_SPEECH = re.compile(r"\A[(\[♪…]|\A\.\.|[\]♪–—…]\Z|(?:--|\.\.)\Z|\A\(.*\)\Z")  # or broken off
# After a space, but not where a dash would then begin a line. Chinese and Japanese break between letters.
_WIDE_LETTER = "[\u3041-\u30fa\u3400-\u9fff]"
BREAK_HERE = re.compile(rf"(?<= )(?![ \-‐–—!?:;»])|(?<={_WIDE_LETTER}|[、。，！？])(?={_WIDE_LETTER})")


@dataclass
class Cue:
    start: int  # of its text in the file
    end: int
    seconds: list[float]  # at which it appears and goes
    pieces: list[Piece]
    begins_turn: bool

    @property
    def text(self) -> str:
        return "".join(piece for piece in self.pieces if isinstance(piece, str)).strip()

    def framed(self) -> tuple[list[Piece], list[Piece], list[Piece]]:
        """Its words, between the codes that belong to all of it, such as its position or its italics."""
        partners, first, last = _partners(self.pieces), 0, len(self.pieces)
        while isinstance(self.pieces[last - 1], Code) and last - 1 not in partners:
            last -= 1
        while isinstance(code := self.pieces[first], Code) and not code.content:  # as a speaker's label has
            if partners.get(first, last - 1) != last - 1:
                break
            first, last = first + 1, partners.get(first, last)
        return self.pieces[:first], self.pieces[first:last], self.pieces[last:]


def sentences_of(cues: list[Cue]) -> Iterator[list[Cue]]:
    """Cues that never come to a full stop are titles or a song, and stay apart."""
    group: list[Cue] = []
    for cue, following in pairwise([*cues, None]):
        assert cue
        group.append(cue)
        if not following or len(group) == MOST_CUES or not _runs_on(cue, following):
            has_end = any(SENTENCE_END.search(word) for one in group for word in one.text.split())
            yield from [group] if has_end else ([one] for one in group)
            group = []


def _runs_on(cue: Cue, following: Cue) -> bool:
    for one in cue, following:
        has_times = any(isinstance(piece, Code) and piece.kind is Kind.POINT for piece in one.pieces)
        if has_times or NO_SPEECH.search(one.text) or not LETTER.search(one.text):
            return False
    longest = PAUSE_BEFORE_CAPITAL if following.text[0].isupper() else LONGEST_PAUSE
    is_soon = cue.seconds[0] < following.seconds[0] <= cue.seconds[1] + longest
    return is_soon and not following.begins_turn and not SENTENCE_END.search(cue.text)


def joined_text(cues: list[Cue]) -> list[Piece]:
    if len(cues) == 1:
        return cues[0].pieces
    return [piece for cue in cues for piece in (*cue.framed()[1], Code(Kind.POINT, "", CUT), " ")][:-2]


def shared_out(translation: list[Piece], cues: list[Cue]) -> Iterator[list[Piece]]:
    """Each cue's part. Where there are too few words, a cue goes on showing those of the one before."""
    if len(cues) == 1:
        yield translation
        return
    linked = [_length(translation[:index]) for index, piece in enumerate(translation) if _is_cut(piece)]
    pieces = [
        part
        for piece in joined(piece for piece in translation if not _is_cut(piece))
        for part in (filter(None, BREAK_HERE.split(piece)) if isinstance(piece, str) else [piece])
    ]
    scale = _length(pieces) / sum(len(cue.text) for cue in cues)
    shares, gaps, start, part = [scale * len(cue.text) for cue in cues], _gaps(pieces), 0, pieces
    for number, (cue, fair) in enumerate(zip(cues, accumulate(shares), strict=True)):
        end, later = len(pieces), len(cues) - number - 1
        if later and (free := [gap for gap in gaps if gap > start]):
            leeway = LEEWAY * min(shares[number : number + 2])
            wanted = min(max(linked[number], fair - leeway), fair + leeway)
            misses = {gap: abs(gaps[gap] - wanted) - PULL * _ends_clause(pieces[gap - 1]) for gap in free}
            end = min(free[: max(1, len(free) - later + 1)], key=misses.__getitem__)
        part, start = pieces[start:end] or part, end
        before, _, after = cue.framed()
        *others, last = part
        yield joined([*before, *others, last.rstrip() if isinstance(last, str) else last, *after])


def _gaps(pieces: list[Piece]) -> dict[int, int]:
    """Before which pieces a cue may begin, with the length of the text up to there. No pair is parted."""
    partners, gaps, closing = _partners(pieces), {}, -1
    length = 0
    for index, (before, piece) in enumerate(pairwise(["", *pieces])):
        length += _length([before])
        is_word = isinstance(piece, str) or piece.kind is Kind.OPENING
        if is_word and index > closing and isinstance(before, str) and before:
            gaps[index] = length
        closing = max(closing, partners.get(index, -1))
    return gaps


def _partners(pieces: list[Piece]) -> dict[int, int]:
    codes = (one if isinstance(one, Code) else Code(Kind.POINT, one) for one in pieces)
    return pair_tags([Stretch(0, 0, code.kind, code.name) for code in codes])


def _is_cut(piece: Piece) -> bool:
    return isinstance(piece, Code) and piece.name == CUT


def _ends_clause(piece: Piece) -> bool:
    return isinstance(piece, str) and not piece.rstrip()[-1:].isalnum()


def _length(pieces: list[Piece]) -> int:
    return sum(len(piece) for piece in pieces if isinstance(piece, str))
