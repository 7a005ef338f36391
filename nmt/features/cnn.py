"""A frozen pretrained CNN, which turns an image into a grid of features."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from nmt.config import ImageSettings
from nmt.errors import NmtError

Grids = NDArray[np.float16]  # [B, S, F], with the cells row by row
Pixels = NDArray[np.uint8]  # [size, size, 3]


class Cnn:
    def __init__(self, wanted: ImageSettings, device: torch.device) -> None:
        model, preprocessing = _load(wanted.network)
        digest = hashlib.sha256()
        for tensor in model.state_dict().values():
            digest.update(tensor.contiguous().numpy().data)
        if wanted.sha256 not in (None, digest.hexdigest()):
            raise NmtError(
                f"{wanted.network} has other weights than the network that this model was trained with. "
                "Name that one: with --network to caption, or with image.network to train."
            )
        self.device, self.size = device, wanted.size
        self.model = model.eval().requires_grad_(False).to(device, memory_format=torch.channels_last)
        mean = wanted.mean or _each_colour(preprocessing, "image_mean", wanted.network)
        std = wanted.std or _each_colour(preprocessing, "image_std", wanted.network)
        self._mean, self._std = (255 * torch.tensor(values, device=device) for values in (mean, std))
        self.shape = self._shape_of_grid(wanted.network)

        folder = Path(wanted.network).expanduser()
        found = {"mean": mean, "std": std, "feature_size": self.shape[1], "sha256": digest.hexdigest()}
        location = str(folder.resolve()) if folder.is_dir() else wanted.network
        self.settings = wanted.model_copy(update=found | {"network": location})

    def pixels(self, image: Image.Image) -> Pixels:
        """Squeezed and not cropped, so that the grid covers the whole photo."""
        return np.asarray(image.resize((self.size, self.size), Image.Resampling.BICUBIC, reducing_gap=3))

    def __call__(self, images: Sequence[Pixels]) -> Grids:
        maps = self._feature_maps(images)
        return maps.permute(0, 2, 3, 1).flatten(1, 2).half().cpu().numpy()

    @torch.inference_mode()
    def _feature_maps(self, images: Sequence[Pixels]) -> torch.Tensor:
        colours = (torch.from_numpy(np.stack(images)).to(self.device) - self._mean) / self._std
        return self.model(pixel_values=colours.permute(0, 3, 1, 2)).last_hidden_state

    def _shape_of_grid(self, name: str) -> tuple[int, int]:
        refusal = NmtError(
            f"{name} gives no grid of features for an image. Name a CNN, such as microsoft/resnet-50."
        )
        try:
            maps = self._feature_maps([np.zeros((self.size, self.size, 3), np.uint8)])
        except (TypeError, ValueError, AttributeError, RuntimeError) as error:
            raise refusal from error
        if maps.dim() != 4:
            raise refusal
        return maps.shape[2] * maps.shape[3], maps.shape[1]


def _load(name: str) -> tuple[Any, dict[str, Any]]:
    try:
        import transformers
    except ImportError as error:
        raise NmtError(
            'Captions need the vision extra. In a checkout of nmt, run: pip install ".[vision]"'
        ) from error
    transformers.logging.set_verbosity_error()  # it would list the classifier's weights, which are not used
    transformers.logging.disable_progress_bar()
    location = str(Path(name).expanduser()) if name.startswith("~") else name
    try:
        model = transformers.AutoModel.from_pretrained(location, dtype=torch.float32, trust_remote_code=False)
        return model, transformers.ImageProcessingMixin.get_image_processor_dict(location)[0]
    except Exception as error:  # transformers and its HTTP and file libraries share no base class
        raise NmtError(
            f"Cannot load the network {name} ({str(error).strip().splitlines()[0]}). Check the id and your "
            "connection, or name a folder with config.json, preprocessor_config.json and the weights."
        ) from error


def _each_colour(preprocessing: dict[str, Any], key: str, name: str) -> tuple[float, ...]:
    if preprocessing.get(key) is None:
        raise NmtError(f"{name} does not say how to scale colours. Set image.mean and image.std.")
    return tuple(np.broadcast_to(preprocessing[key], 3).tolist())
