"""The tuned loss, for as long as it is a twin of the network's own, which someone may have changed."""

import copy
from functools import partial

import torch
from torch import Tensor

from nmt.backends.cpu.backward.packed_network import PACKED
from nmt.backends.cpu.backward.shards import ShardedLoss
from nmt.backends.cpu.support import unknown_wiring
from nmt.base.messages import warn
from nmt.model.network import Network
from nmt.model.penalties import Penalties

CHECKED_PAIRS = 2
TOLERANCE = 1e-3  # of the gradient's norm
TRIES = 2  # where a weight of the attention is right at a threshold, rounding alone can part the gradients


class CheckedLoss:
    """It compares the two on the run's own batch whenever the penalties change, as when one sets in late."""

    def __init__(self, network: Network, workers: int, threads_each: int = 1) -> None:
        self.network, self.is_tuned = network, True
        self._sharded = ShardedLoss(network, workers, threads_each)
        self._checked = set[tuple[Penalties, bool]]()
        if part := unknown_wiring(network.settings) if type(network) in PACKED else type(network).__name__:
            self._stand_aside(f"do not know {part}")

    def __call__(
        self,
        source: Tensor,
        target: Tensor,
        penalties: Penalties,
        links: Tensor | None = None,
        sample: int = 0,
        own: Tensor | None = None,
    ) -> Tensor:
        if self.is_tuned and (penalties, links is None) not in self._checked:
            self._checked.add((penalties, links is None))
            agree = partial(_gradients_agree, self.network, source, target, penalties, links)
            firsts = range(0, max(1, len(source) - 1), CHECKED_PAIRS)[:TRIES]
            if not any(agree(slice(first, first + CHECKED_PAIRS)) for first in firsts):
                self._stand_aside("give another gradient than nmt/model does")
        if self.is_tuned:
            return self._sharded(source, target, penalties, links, sample, own)
        return self.network.loss(source, target, penalties, links, own)

    def _stand_aside(self, cause: str) -> None:
        self.is_tuned = False
        warn(f"The tuned kernels {cause}, so this network trains in plain PyTorch, which is slower.")


@torch.inference_mode(False)
@torch.enable_grad()
@torch.autocast("cpu", enabled=False)
def _gradients_agree(
    original: Network, source: Tensor, target: Tensor, penalties: Penalties, links: Tensor | None, part: slice
) -> bool:
    network = copy.deepcopy(original).train()
    network.use_dropout(0)  # the two draw it differently
    # In float32, torch's label smoothing rounds off more of a trained network's gradient than is tolerated.
    logits = network.logits
    network.logits = lambda *given: logits(*given).double()  # type: ignore[method-assign, assignment]
    source, target = source[part].clone(), target[part].clone()

    class UnlikePasses(Penalties):
        """Without dropout, two passes would never diverge. So the second reads another pair's source."""

        def copies_of(self, batch: Tensor) -> Tensor:
            copies = super().copies_of(batch)
            if self.consistency and batch is source:
                copies[1::2] = source.roll(1, dims=0)
            return copies

    batch = source, target, UnlikePasses(*penalties), None if links is None else links[part].clone()
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    try:
        with torch.random.fork_rng(devices=[]):
            losses = network.loss(*batch), PACKED[type(network)](network).loss(*batch)
        plain, tuned = (
            torch.cat([own.to_dense().flatten() for own in torch.autograd.grad(one, parameters)])
            for one in losses
        )
    except (RuntimeError, AttributeError):  # a weight that one side lacks
        return False
    size = max(plain.norm(), target.numel() ** 0.5)  # pairs known by heart leave little but the rounding
    return not (plain - tuned).norm() > TOLERANCE * size
