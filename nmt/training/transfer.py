"""Carrying a model's weights over to other languages, which have a vocabulary of their own."""

import numpy as np

from nmt.store.folder import ModelFolder
from nmt.text.tokenizer import Tokenizer

BY_PIECE = "embeddings.", "output_bias"  # these have a row for each piece
COUNTED = "lexicon.pieces", "lexicon.probabilities"


def transferred(donor: ModelFolder, tokenizer: Tokenizer) -> dict[str, np.ndarray]:
    """A piece that both know keeps its rows. Another gets the mean of those that the donor spells it with."""
    assert donor.tokenizer
    spellings = _spellings(tokenizer, donor.tokenizer)
    random = np.random.default_rng(0)

    def rows(table: np.ndarray) -> np.ndarray:
        mean, spread = table.mean(axis=0), table.std(axis=0)
        drawn = random.normal(mean, spread, (len(spellings), *table.shape[1:]))
        return np.array(
            [table[own].mean(axis=0) if own else drawn[piece] for piece, own in enumerate(spellings)],
            np.float32,
        )

    return {
        name: rows(values) if name.startswith(BY_PIECE) else values
        for name, values in donor.weights.items()
        if name not in COUNTED
    }


def _spellings(tokenizer: Tokenizer, donor: Tokenizer) -> list[list[int]]:
    """Each piece in the donor's longest pieces. One with a letter that the donor lacks has none."""
    numbers = {name: piece for piece, name in enumerate(donor.names)}

    def spelt(name: str) -> list[int]:
        pieces: list[int] = []
        while name:
            end = next((end for end in range(len(name), 0, -1) if name[:end] in numbers), 0)
            if not end:
                return []
            pieces, name = [*pieces, numbers[name[:end]]], name[end:]
        return pieces

    return list(map(spelt, tokenizer.names))
