"""The say of counted phrases in the next piece.

A network needs many sightings to learn what counting learns from one: a rare word's translation, the form
that a word takes beside its neighbour, or how a phrase goes on. So each position that has attention looks
up its contexts in a `PhraseTable`, and the network learns how far to trust each kind of context. In training
a pair's own sightings are left out, or the table would always be right, and be trusted too much.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from nmt.base.arrays import Indices
from nmt.model import PHRASE_FLOOR, PHRASE_GLANCE
from nmt.store.phrase_table import HISTORY, KINDS, PIECE_BITS, PIECE_MASK, PhraseTable, keys_of


class Contexts(NamedTuple):
    """What R rows look up. It stays on the host, as the table does."""

    source_keys: Indices  # [B, S, KINDS]
    sentences: Indices  # [R]
    history: Indices  # [R, HISTORY], the latest target pieces, latest first
    own: Indices | None = None  # [B, ...], the sightings to leave out

    @classmethod
    def at_start(cls, source_keys: Indices) -> "Contexts":
        return cls(source_keys, np.arange(len(source_keys)), np.zeros((len(source_keys), HISTORY), np.int64))

    def after(self, previous: Indices) -> "Contexts":
        return self._replace(history=np.column_stack([previous, self.history[:, :-1]]))

    def select(self, rows: Indices) -> "Contexts":
        return self._replace(sentences=self.sentences[rows], history=self.history[rows])

    def narrow(self, rows: Indices, positions: Indices) -> "Contexts":
        alone = self.source_keys[self.sentences[rows], positions, None]
        return Contexts(alone, np.arange(len(rows)), self.history[rows])


class Gains(NamedTuple):
    """What is added to a few of the logits, [R, V]. The rows are in rising order."""

    rows: Indices
    pieces: Indices
    amounts: Tensor


class PhraseBias(nn.Module):
    def __init__(self, vocab_size: int, feature_size: int) -> None:
        super().__init__()
        self.table = PhraseTable.empty(vocab_size)
        self.gate = nn.Linear(feature_size, KINDS + 1)  # a weight for each kind, and the trust in them all
        nn.init.zeros_(self.gate.weight)

    def forward(self, features: Tensor, weights: Tensor, contexts: Contexts) -> Gains:
        """From the decoder's features, [R, E], and its attention, [R, S]."""
        rows, positions = np.nonzero((weights > PHRASE_GLANCE).cpu().numpy())
        sentences = contexts.sentences[rows]
        keys = keys_of(contexts.source_keys[sentences, positions], contexts.history[rows])
        askers, pieces, probabilities = self.table.look_up(
            keys.ravel(), sentences.repeat(KINDS), contexts.own
        )
        cells, places = np.unique(rows[askers // KINDS] << PIECE_BITS | pieces, return_inverse=True)

        def at(values: Tensor, indices: Indices) -> Tensor:
            return values.index_select(0, torch.as_tensor(indices, device=values.device))

        gates = torch.sigmoid(self.gate(features).float())
        attention = at(weights.float().flatten(), rows * weights.shape[1] + positions) - PHRASE_GLANCE
        shares = at((attention[:, None] * at(gates[:, :KINDS], rows)).flatten(), askers)
        mixture = shares.new_zeros(len(cells)).index_add(
            0, torch.as_tensor(places, device=shares.device), shares * shares.new_tensor(probabilities)
        )
        trust = 2 * at(gates[:, KINDS], cells >> PIECE_BITS)
        return Gains(cells >> PIECE_BITS, cells & PIECE_MASK, trust * torch.log1p(mixture / PHRASE_FLOOR))

    # The table is saved with the weights. It is no buffer, since it has no fixed size and needs no device.
    def _save_to_state_dict(self, destination: dict[str, Any], prefix: str, keep_vars: bool) -> None:
        destination |= {prefix + name: torch.from_numpy(one) for name, one in self.table._asdict().items()}

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *_: Any) -> None:
        parts = [state_dict.get(prefix + name) for name in PhraseTable._fields]
        table = PhraseTable._make(np.asarray(() if one is None else one.cpu(), np.int32) for one in parts)
        if table.keys.shape != table.values.shape or table.letters.shape != self.table.letters.shape:
            raise ValueError("the phrase table is not whole")
        self.table = table
