"""What the search is told of a sentence's near matches."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from nmt.search.guided import Guide
from nmt.text.conventions import SPECIAL
from nmt.text.source import Segment
from nmt.text.tokenizer import Tokenizer
from nmt.translation.memory.fingerprints import WORD, Words
from nmt.translation.memory.lookup import Near
from nmt.translation.sentence import Source


def guide_for(source: Source, words: Words, matches: Sequence[Near], tokenizer: Tokenizer) -> Guide:
    """A match is trusted at the source's words that it has too, and more so the more alike it is."""
    pieces = tokenizer.pieces_of(source.segment.text)
    ends = [end for _, end in pieces.spans[:-1]]
    word_of_piece = np.searchsorted([start for start, _ in words.spans], ends) - 1
    trust, targets = [], []
    for match in matches:
        shared = {
            ours + step: theirs + step
            for ours, theirs, size in Levenshtein.editops(words.codes, match.words).as_matching_blocks()
            for step in range(size)
        }
        by_word = np.zeros(len(words.codes) + 1)  # the last is the end marker
        by_word[[*shared, -1]] = 1
        trust.append(match.likeness**2 * by_word[[*word_of_piece, -1]])
        targets.append(_renumbered(match, shared, source.segment, words))
    return Guide(tokenizer.encode(targets), np.array(trust, np.float32))


def _renumbered(match: Near, shared: dict[int, int], segment: Segment, words: Words) -> str:
    """The match's target, with the placeholders that this source has in the same places."""
    theirs = WORD.findall(match.record.read_source) if segment.slots else []
    if len(theirs) != len(match.words):
        return match.record.read_target
    pairs = ((theirs[other], segment.text[words.spans[own][0]]) for own, other in shared.items())
    return match.record.read_target.translate({ord(old): new for old, new in pairs if old in set(SPECIAL)})
