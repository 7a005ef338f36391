"""From a stored model's arrays to a network, and back."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
import torch

from nmt.model.network import BaseNetwork, Network, network_for
from nmt.settings.definition import Settings
from nmt.store.folder import CONFIG, WEIGHTS, ModelFolder, StoredModel, damaged

Built = TypeVar("Built", bound=BaseNetwork)


def plain_network(model: StoredModel, device: str = "cpu") -> Network:
    return load_network(network_for, model, device)


def load_network(build: Callable[[Settings, int], Built], model: ModelFolder, device: str = "cpu") -> Built:
    """A new one for each call, so that nobody's network is moved to another device."""
    try:
        with torch.random.fork_rng(devices=[]):  # loading must not disturb the caller's random numbers
            network = build(model.settings, len(model.tokenizer or ()))
        network.load_state_dict({name: torch.tensor(values) for name, values in model.weights.items()})
    except (RuntimeError, ValueError) as error:
        raise damaged(model.folder / WEIGHTS, f"its weights do not fit the settings in {CONFIG}") from error
    return network.eval().requires_grad_(False).to(device)


def weights_of(network: BaseNetwork) -> dict[str, np.ndarray]:
    """Tables of whole numbers are large and never trained, so they are not copied."""
    tensors = network.state_dict().items()
    return {name: one.to("cpu", copy=one.is_floating_point()).numpy() for name, one in tensors}
