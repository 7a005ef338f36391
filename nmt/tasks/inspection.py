"""What the network does as it writes a given target: its attention, scores and probabilities."""

import torch

from nmt.config import LONGEST_SENTENCE
from nmt.errors import NmtError
from nmt.model.network import Network
from nmt.results import Inspection, Pieces


@torch.inference_mode()
def inspect_pair(network: Network, source: Pieces, target: Pieces) -> Inspection:
    check_inspectable(source, "source")
    check_inspectable(target, "target")
    device = network.output_bias.device
    source_ids, target_ids = (torch.tensor([side.ids], device=device) for side in (source, target))
    decoded = network(source_ids, target_ids)
    chosen = network.logits(decoded.features).float().softmax(dim=-1).gather(2, target_ids[..., None])
    parts = (decoded.weights, decoded.scores, chosen[..., 0])
    return Inspection(source, target, *(part[0].float().cpu().numpy() for part in parts))


def check_inspectable(pieces: Pieces, side: str) -> None:
    if len(pieces.ids) < 2:
        raise NmtError(f"The {side} is blank. Give a sentence.")
    if len(pieces.ids) > LONGEST_SENTENCE:
        raise NmtError(
            f"The {side} has {len(pieces.ids):,} pieces, and the limit is {LONGEST_SENTENCE:,}. "
            "Give one sentence at a time."
        )
