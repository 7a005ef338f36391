"""The tuned loss, for as long as it is a twin of the network's own, which someone may have changed."""

import copy

import torch
from torch import Tensor

from nmt.backends.cpu.backward.packed_network import PACKED
from nmt.backends.cpu.backward.shards import ShardedLoss
from nmt.backends.cpu.support import unknown_wiring
from nmt.base.messages import warn
from nmt.model.network import Network
from nmt.model.penalties import Penalties

CHECKED_PAIRS = 2


class CheckedLoss:
    """It compares the two on the run's own batch whenever the penalties change, as when one sets in late."""

    def __init__(self, network: Network, shards: int, threads_each: int = 1) -> None:
        self.network, self.is_tuned = network, True
        self._sharded, self._checked = (
            ShardedLoss(network, shards, threads_each),
            set[tuple[Penalties, bool]](),
        )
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
            if not _gradients_agree(self.network, source, target, penalties, links):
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
    original: Network, source: Tensor, target: Tensor, penalties: Penalties, links: Tensor | None
) -> bool:
    network = copy.deepcopy(original).train()
    network.use_dropout(0)  # the two draw it differently
    source, target = source[:CHECKED_PAIRS].clone(), target[:CHECKED_PAIRS].clone()

    class UnlikePasses(Penalties):
        """Without dropout, two passes would never diverge. So the second reads another pair's source."""

        def copies_of(self, batch: Tensor) -> Tensor:
            copies = super().copies_of(batch)
            if self.consistency and batch is source:
                copies[1::2] = source.roll(1, dims=0)
            return copies

    batch = source, target, UnlikePasses(*penalties), None if links is None else links[:CHECKED_PAIRS].clone()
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
    return not (plain - tuned).norm() > 1e-4 * plain.norm()
