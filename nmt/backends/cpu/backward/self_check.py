"""Whether the passes written by hand are still twins of a network, which someone may have changed."""

import copy

import torch
from torch import Tensor

from nmt.backends.cpu.backward.packed_network import PACKED
from nmt.backends.cpu.support import GATES
from nmt.base.messages import warn
from nmt.model.decoder import BahdanauDecoder, ConditionalDecoder, NoAttentionDecoder
from nmt.model.network import Network, Penalties

DECODERS = BahdanauDecoder, ConditionalDecoder, NoAttentionDecoder


def unsupported_part(network: Network) -> str | None:
    if type(network) not in PACKED:
        return f"the network {type(network).__name__}"
    if type(network.decoder) not in DECODERS:
        return f"the decoder {type(network.decoder).__name__}"
    cells = {network.settings.encoder_cell, network.settings.decoder_cell} - set(GATES)
    return f"the cell {min(cells)}" if cells else None


def can_be_tuned(network: Network, source: Tensor, target: Tensor) -> bool:
    """The batch is a sample. If not, the user is told why."""
    part = unsupported_part(network)
    if not part and _agree(network, source, target):
        return True
    cause = f"do not know {part}" if part else "give another gradient than nmt/model does"
    warn(f"The tuned kernels {cause}, so this network trains in plain PyTorch, which is slower.")
    return False


@torch.inference_mode(False)
@torch.enable_grad()
@torch.autocast("cpu", enabled=False)
def _agree(original: Network, source: Tensor, target: Tensor) -> bool:
    network, batch = copy.deepcopy(original).train(), (source.clone(), target.clone(), Penalties(0.1))
    network.use_dropout(0)
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    try:
        with torch.random.fork_rng(devices=[]):
            losses = network.loss(*batch), PACKED[type(network)](network).loss(*batch)
        plain, tuned = (
            torch.cat([part.to_dense().flatten() for part in torch.autograd.grad(one, parameters)])
            for one in losses
        )
    except (RuntimeError, AttributeError):  # a weight that one side lacks
        return False
    return not (plain - tuned).norm() > 1e-3 * plain.norm()
