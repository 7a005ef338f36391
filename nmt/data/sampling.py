"""Subword sampling: training also sees other ways to cut the same text."""

import numpy as np
from numpy.typing import NDArray

from nmt.tokenizing.tokenizer import RESERVED_PIECES, Tokenizer


class PieceSplitter:
    """Undoes merges at random. SentencePiece's own sampler has a state that a checkpoint cannot hold."""

    def __init__(self, tokenizer: Tokenizer, rate: float) -> None:
        self.rate = rate
        numbers = {
            name: piece
            for piece, name in enumerate(tokenizer.names)
            if piece >= RESERVED_PIECES and piece not in tokenizer.special
        }
        self.halves: dict[int, list[tuple[int, int]]] = {}
        for name, piece in numbers.items():
            cuts = [(name[:cut], name[cut:]) for cut in range(1, len(name))]
            if halves := [(numbers[a], numbers[b]) for a, b in cuts if a in numbers and b in numbers]:
                self.halves[piece] = halves

    def parts_of(self, pieces: set[int]) -> set[int]:
        return {half for piece in pieces for halves in self.halves.get(piece, ()) for half in halves}

    def __call__(self, pieces: NDArray[np.int32], random: np.random.Generator) -> NDArray[np.int32]:
        return self.split(pieces, random)[0]

    def split(self, pieces: np.ndarray, random: np.random.Generator) -> tuple[NDArray[np.int32], np.ndarray]:
        """Also gives how many pieces each has become."""
        result, counts = pieces.tolist(), np.ones(len(pieces), int)
        for place in np.flatnonzero(random.random(len(pieces)) < self.rate)[::-1]:
            if halves := self.halves.get(result[place]):
                result[place : place + 1] = halves[random.integers(len(halves))]
                counts[place] = 2
        return np.array(result, np.int32), counts
