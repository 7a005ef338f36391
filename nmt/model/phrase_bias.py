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
from nmt.base.pieces import PAD
from nmt.model import PHRASE_GLANCE
from nmt.settings.definition import ModelSettings
from nmt.store.phrase_table import (
    COUNTED,
    HISTORY,
    KEY_BITS,
    PIECE_BITS,
    PIECE_MASK,
    TABLE_NAMES,
    PhraseTable,
    keys_of,
)


class Contexts(NamedTuple):
    """What R rows look up."""

    source_keys: Indices  # [B, S, kinds]
    sentences: Indices  # [R]
    history: Indices  # [R, HISTORY], the latest target pieces, latest first
    own: Indices | None = None  # [B, ...], the sightings to leave out, each row in rising order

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


class Found(NamedTuple):
    """The table's entries that some rows have found. Entries with one row and one piece share a *cell*."""

    rows: Tensor  # [cells], in rising order
    pieces: Tensor  # [cells]
    cells: Tensor  # [entries]
    askers: Tensor  # [entries], the glance times the number of kinds, plus the kind
    probabilities: Tensor  # [entries]


class Gains(NamedTuple):
    """What is added to a few of the logits, [R, V]. The rows are in rising order."""

    rows: Tensor
    pieces: Tensor
    amounts: Tensor


class PhraseBias(nn.Module):
    def __init__(self, settings: ModelSettings, vocab_size: int, feature_size: int) -> None:
        super().__init__()
        self.table, self.kinds, self.floor = (
            PhraseTable.empty(vocab_size),
            settings.phrase_kinds,
            settings.phrase_floor,
        )
        self.gate = nn.Linear(
            feature_size, self.kinds + 1
        )  # a weight for each kind, and the trust in them all
        nn.init.zeros_(self.gate.weight)
        self._placed: dict[tuple[PhraseTable, torch.device], list[Tensor]] = {}

    def source_keys(self, source: Indices) -> Indices:
        return self.table.source_keys(source, range(self.kinds))

    def forward(self, features: Tensor, weights: Tensor, contexts: Contexts) -> Gains:
        """From the decoder's features, [R, E], and its attention, [R, S]."""
        glances = glances_of(weights)
        return self.gains(features, weights, glances, self.look_up(glances, contexts))

    def gains(self, features: Tensor, weights: Tensor, glances: Tensor, found: Found) -> Gains:
        gates = torch.sigmoid(self.gate(features).float())
        attention = weights[glances[:, 0], glances[:, 1], None].float() - PHRASE_GLANCE
        shares = (attention * gates[:, :-1].index_select(0, glances[:, 0])).flatten()
        mixture = shares.new_zeros(len(found.rows)).index_add(
            0, found.cells, shares.index_select(0, found.askers) * found.probabilities
        )
        trust = 2 * gates[:, -1].index_select(0, found.rows)
        return Gains(found.rows, found.pieces, trust * torch.log1p(mixture / self.floor))

    def look_up(self, glances: Tensor, contexts: Contexts) -> Found:
        (rows, positions), device = glances.T, glances.device
        source_keys, sentences, history = (torch.as_tensor(one, device=device) for one in contexts[:3])
        source_keys, history = source_keys[sentences[rows], positions], history[rows]
        keys = torch.stack([keys_of(kind, source_keys[:, kind], history) for kind in range(self.kinds)], 1)

        askers, pieces, counts = self._entries(keys[:, :COUNTED], sentences[rows], contexts.own)
        totals = torch.ones_like(keys).flatten().index_add(0, askers, counts)
        probabilities = counts / totals[askers]
        if self.kinds > COUNTED:
            copies, word_totals = keys[:, COUNTED:], totals.view_as(keys)[:, :1]
            applies = copies >> PIECE_BITS == history[:, :1]
            applies[:, 0] = True
            numbers = torch.arange(keys.numel(), device=device).view_as(keys)[:, COUNTED:]
            askers = torch.cat([askers, numbers.flatten()])
            pieces = torch.cat([pieces, copies.flatten() & PIECE_MASK])
            probabilities = torch.cat([probabilities, (applies / word_totals).flatten()])

        is_kept = (probabilities > 0) & (pieces != PAD) & (pieces < len(self.table.letters))
        askers, pieces = askers[is_kept], pieces[is_kept]
        cells, places = torch.unique(rows[askers // self.kinds] << PIECE_BITS | pieces, return_inverse=True)
        return Found(cells >> PIECE_BITS, cells & PIECE_MASK, places, askers, probabilities[is_kept])

    def _entries(self, keys: Tensor, sentences: Tensor, own: Indices | None) -> tuple[Tensor, Tensor, Tensor]:
        """The asker, the piece and the count of each entry under the `keys`, [glances, counted kinds]."""
        (table_keys, table_values), kinds, keys = self._table_on(keys.device), keys.shape[1], keys.flatten()
        first, end = (torch.searchsorted(table_keys, keys.int(), right=right) for right in (False, True))
        numbers, skipped = torch.repeat_interleave(end - first), end - (end - first).cumsum(0)
        values = table_values[torch.arange(len(numbers), device=keys.device) + skipped[numbers]].long()
        glances, pieces, counts = numbers // kinds, values & PIECE_MASK, values >> PIECE_BITS
        if own is not None:
            shift = KEY_BITS + PIECE_BITS
            rising = torch.as_tensor(
                np.arange(len(own))[:, None] << shift | own, device=keys.device
            ).flatten()
            seen = sentences[glances] << shift | keys[numbers] << PIECE_BITS | pieces
            counts = counts - torch.searchsorted(rising, seen, right=True) + torch.searchsorted(rising, seen)
        return glances * self.kinds + numbers % kinds, pieces, counts.relu()

    # The table is saved with the weights. It is no buffer, since DDP would send it again at every step.
    def _table_on(self, device: torch.device) -> list[Tensor]:
        if (name := (self.table, device)) not in self._placed:
            arrays = self.table.keys, self.table.values
            self._placed = {name: [torch.as_tensor(one, device=device) for one in arrays]}
        return self._placed[name]

    def _save_to_state_dict(self, destination: dict[str, Any], prefix: str, keep_vars: bool) -> None:
        for name, values in self.table.as_weights().items():
            destination[prefix + name.removeprefix("phrases.")] = torch.from_numpy(values)

    def _load_from_state_dict(self, state_dict: dict[str, Any], prefix: str, *_: Any) -> None:
        parts = {name: state_dict.get(prefix + name.removeprefix("phrases.")) for name in TABLE_NAMES}
        table = PhraseTable.among({name: () if one is None else one.cpu() for name, one in parts.items()})
        if table.keys.shape != table.values.shape or table.letters.shape != self.table.letters.shape:
            raise ValueError("the phrase table is not whole")
        self.table = table


def glances_of(weights: Tensor) -> Tensor:
    """[..., 2]: the rows and the positions that have enough attention to be looked up."""
    return (weights > PHRASE_GLANCE).nonzero()
