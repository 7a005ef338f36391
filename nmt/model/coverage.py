"""What the attention knows of its own past (Tu et al. 2016; Cohn et al. 2016).

Content alone says slowly, and poorly, which of two like words is next, or that a word is done with. So the
decoder keeps a *trail*, [B, 2, S]: its latest attention, and the sum of all so far. Each position reads a
few cues from it, and the decoder's state says what each cue is worth.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from nmt.model import CUES


class Coverage(nn.Module):
    def __init__(self, state_size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(CUES, state_size))
        self.bias = nn.Parameter(torch.zeros(CUES))

    def forward(self, state: Tensor, trail: Tensor) -> Tensor:
        """What is added to the scores, [B, S], from s, [B, H]."""
        worth = nn.functional.linear(state, self.weight, self.bias)
        return (cues_of(trail) * worth[:, None]).sum(dim=-1)


def cues_of(trail: Tensor) -> Tensor:
    """[B, S, CUES]. Distances count a quarter, so that they are about as large as the rest."""
    latest, covered = trail[:, 0], trail[:, 1].clamp(max=1)
    positions = torch.arange(trail.shape[2], device=trail.device)
    distance = (positions - (latest * positions).sum(dim=1, keepdim=True)) / 4
    cues = [
        latest,  # staying
        pad(latest[:, :-1], (1, 0)),  # moving on by one
        pad(latest[:, 1:], (0, 1)),  # moving back by one
        covered,
        pad(covered[:, :-1], (1, 0), value=1),  # following what is covered
        distance.relu(),  # jumping ahead
        (-distance).relu(),  # jumping back
        pad((1 - covered[:, :-1]).cumsum(dim=1), (1, 0)) / 4,  # leaving words behind
    ]
    return torch.stack(cues, dim=-1)


def extended(trail: Tensor, weights: Tensor) -> Tensor:
    """After one more step's attention, [B, S]. No gradient flows back through a trail."""
    weights = weights.detach().float()
    return torch.stack([weights, trail[:, 1] + weights], dim=1)
