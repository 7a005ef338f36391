"""What training adds to the plain cross-entropy."""

from typing import NamedTuple

from torch import Tensor


class Penalties(NamedTuple):
    """The weight of each in the loss."""

    label_smoothing: float = 0.0
    coverage: float = 0.0
    consistency: float = 0.0
    guidance: float = 0.0

    @property
    def passes(self) -> int:
        """Consistency shows each pair twice, so that it meets two draws of dropout."""
        return 2 if self.consistency else 1

    def copies_of(self, batch: Tensor) -> Tensor:
        return batch.repeat_interleave(2, dim=0) if self.consistency else batch


NO_PENALTIES = Penalties()


def divergence(first: Tensor, second: Tensor) -> Tensor:
    """KL(p, q) + KL(q, p), [...], from the logits of p and of q, [..., V] (Liang et al. 2021)."""
    return ((first.softmax(dim=-1) - second.softmax(dim=-1)) * (first - second)).sum(dim=-1)


def guided_alignment_loss(weights: Tensor, links: Tensor) -> Tensor:
    """Minus the logarithm of the attention on each target piece's links, for those that have any."""
    on_links = (weights.float() * links).sum(dim=-1)
    return -((on_links + 1e-6).log() * links.any(dim=-1)).sum()


def unevenness(weights: Tensor, source_mask: Tensor, target_mask: Tensor) -> Tensor:
    """How far each position's total attention is from an equal share (Xu et al. 2015).

    The paper measures from 1. Since the totals add up to T, that differs only by a constant.
    """
    totals = (weights * target_mask[:, :, None]).sum(dim=1)  # [B, S]
    shares = target_mask.sum(dim=1, keepdim=True) / source_mask.sum(dim=1, keepdim=True)
    return ((totals - shares) * source_mask).square().sum()
