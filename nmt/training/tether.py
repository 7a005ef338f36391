"""Holds a network near the weights that it began with, where there is no old corpus to rehearse."""

import torch
from torch import Tensor, nn

PULL = 80.0  # times the learning rate: the share of the way back that each step takes


def first_weights_of(network: nn.Module) -> dict[str, Tensor]:
    return {name: values.detach().clone() for name, values in network.named_parameters()}


@torch.no_grad()
def pull_back(network: nn.Module, first: dict[str, Tensor], learning_rate: float) -> None:
    """Weight decay, but towards `first`. A change lasts only while the new pairs keep asking for it."""
    for name, values in network.named_parameters():
        first[name] = first[name].to(values.device)
        values.lerp_(first[name], min(1.0, PULL * learning_rate))
