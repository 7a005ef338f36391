"""What the networks do as they write a given target: their attention, scores and probabilities."""

from collections.abc import Sequence

import torch
from torch import Tensor

from nmt.errors import NmtError
from nmt.model.decoder import Decoded
from nmt.model.network import Network
from nmt.search.ensemble import log_mean
from nmt.settings.definition import LONGEST_SENTENCE
from nmt.values.pieces import Pieces
from nmt.values.results import Inspection


@torch.inference_mode()
def inspect_pair(networks: Sequence[Network], source: Pieces, target: Pieces) -> Inspection:
    check_inspectable(source, "source")
    check_inspectable(target, "target")
    device = networks[0].output_bias.device
    source_ids, target_ids = (torch.tensor([side.ids], device=device) for side in (source, target))
    runs, log_probabilities = teacher_forced(networks, source_ids, target_ids)
    scores = [run.scores.float() for run in runs if run.scores.shape[2]]
    # An ensemble's scores are those whose softmax is its mean attention.
    joint = scores[0] if len(scores) == 1 else log_mean([one.log_softmax(dim=-1) for one in scores])
    parts = joint.softmax(dim=-1), joint, log_probabilities.exp()
    return Inspection(source, target, *(part[0].cpu().numpy() for part in parts))


def teacher_forced(
    networks: Sequence[Network], source: Tensor, target: Tensor
) -> tuple[list[Decoded], Tensor]:
    """Each network's run, and the log of their mean probability for each target piece, [B, T]."""
    runs = [network(source, target) for network in networks]
    chosen = [
        network.logits(run.features).float().log_softmax(dim=-1).gather(2, target[..., None])[..., 0]
        for network, run in zip(networks, runs, strict=True)
    ]
    return runs, log_mean(chosen)


def check_inspectable(pieces: Pieces, side: str) -> None:
    if len(pieces.ids) < 2:
        raise NmtError(f"The {side} is blank. Give a sentence.")
    if len(pieces.ids) > LONGEST_SENTENCE:
        raise NmtError(
            f"The {side} has {len(pieces.ids):,} pieces, and the limit is {LONGEST_SENTENCE:,}. "
            "Give one sentence at a time."
        )
