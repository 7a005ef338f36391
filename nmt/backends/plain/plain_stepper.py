"""The plain network as the search sees it, on any device. Only answers travel to the host."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nmt.base.arrays import Floats, Indices
from nmt.model.attention import Memory
from nmt.model.decoder import DecoderState
from nmt.model.network import Network
from nmt.model.phrase_bias import Contexts
from nmt.search.stepper import Candidates, Step

LEAST_TAKEN = 0.9  # of the seats; below that, the empty ones cost more than a copy without them


class DeviceDistribution(NamedTuple):
    scores: Tensor  # [R, V]

    def top(self, k: int) -> Candidates:
        scores, pieces = self.scores.topk(min(k, self.scores.shape[1]))
        both = torch.stack([scores, pieces.float()]).cpu().numpy()  # one transfer; exact up to 2 ** 24
        return Candidates(both[0], both[1].astype(np.int64))

    def of(self, pieces: Indices) -> Floats:
        return self.scores.gather(1, torch.as_tensor(pieces, device=self.scores.device)).cpu().numpy()

    def all(self) -> Floats:
        return self.scores.cpu().numpy()


def mean_on_device(distributions: Sequence[DeviceDistribution]) -> DeviceDistribution:
    total = torch.stack([distribution.scores for distribution in distributions]).logsumexp(dim=0)
    return DeviceDistribution(total - math.log(len(distributions)))


class PlainState(NamedTuple):
    """Each hypothesis has a *seat*, a row of the decoder's state. A sentence's seats are neighbours."""

    decoder: DecoderState
    source: Tensor  # [seats, S]
    first_seats: Indices  # [seats], the first of those that hold the same memory
    seats: Indices  # [R]
    contexts: Contexts | None  # of the R rows, for a network with phrases

    @classmethod
    def of(cls, decoder: DecoderState, source: Tensor, contexts: Contexts | None) -> "PlainState":
        """With another memory in each seat."""
        return cls(decoder, source, np.arange(len(source)), np.arange(len(source)), contexts)


class PlainStepper:
    def __init__(self, network: Network, banned: Sequence[int] = ()) -> None:
        """`banned` pieces are never written."""
        self.network = network
        self.ban = torch.zeros_like(network.output_bias)
        self.ban[list(banned)] = -torch.inf

    @torch.inference_mode()
    def start(self, inputs: np.ndarray) -> PlainState:
        source = self._on_device(inputs)
        pieces = source if source.dim() == 2 else source[..., 0]  # an image has none, and no lexicon either
        phrases = self.network.phrases
        contexts = Contexts.at_start(phrases.source_keys(inputs)) if phrases else None
        return PlainState.of(self.network.decoder.start(self.network.encode(source)), pieces, contexts)

    @torch.inference_mode()
    def step(self, state: PlainState, previous: Indices) -> Step:
        network, seats = self.network, self._on_device(state.seats)
        embedded = network.embed(self._seated(previous, state), network.target_embedding)
        decoder, output, attended = network.decoder.step(embedded, state.decoder)
        features = network.decoder.features(output, attended.context, embedded)[seats]
        attention = torch.stack([attended.weights, attended.scores])[:, seats]
        contexts = state.contexts and state.contexts.after(previous)
        logits = network.logits(features[:, None], attention[0, :, None], state.source[seats], contexts)[:, 0]
        distribution = DeviceDistribution(logits.log_softmax(dim=-1) + self.ban)
        weights, scores = attention.float().cpu().numpy()  # last, because it waits for the device
        return Step(state._replace(decoder=decoder, contexts=contexts), distribution, weights, scores)

    @torch.inference_mode()
    def reorder(self, state: PlainState, rows: Indices) -> PlainState:
        """The memory and the keys are far larger than the layers, so they stay in their seats if they can."""
        parents, places = state.seats[rows], np.arange(len(rows))
        firsts, contexts = state.first_seats[parents], state.contexts and state.contexts.select(rows)
        run_starts = np.maximum.accumulate(places * (np.diff(firsts, prepend=-1) != 0))
        seats = firsts + places - run_starts
        has_room = (seats < np.searchsorted(state.first_seats, firsts, side="right")).all()
        if has_room and (np.diff(seats) > 0).all() and len(rows) >= LEAST_TAKEN * len(state.source):
            state = state._replace(seats=seats, contexts=contexts)
            return state._replace(decoder=state.decoder.continuing(self._seated(parents, state)))
        chosen = self._on_device(parents)
        return PlainState(state.decoder.select(chosen), state.source[chosen], run_starts, places, contexts)

    @torch.inference_mode()
    def narrow(self, state: PlainState, rows: Indices, positions: Indices) -> PlainState:
        chosen, (layers, memory, keys) = self._on_device(state.seats[rows]), state.decoder
        only = chosen[:, None], self._on_device(positions)[:, None]
        alone = Memory(memory.states[only], memory.mask[only], memory.summary[chosen])
        decoder = DecoderState(tuple(layer[chosen] for layer in layers), alone, keys[only])
        contexts = state.contexts and state.contexts.narrow(rows, positions)
        return PlainState.of(decoder, state.source[only], contexts)

    def _seated(self, values: Indices, state: PlainState) -> Tensor:
        """From [R] to [seats]. What an empty seat computes is never read."""
        seated = np.zeros(len(state.source), np.int64)
        seated[state.seats] = values
        return self._on_device(seated)

    def _on_device(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, device=self.ban.device)
