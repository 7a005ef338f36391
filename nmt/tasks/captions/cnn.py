"""Photos as people have them, and the frozen pretrained CNN that turns one into a grid of features."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from nmt.base.errors import NmtError
from nmt.base.hardware import numbered
from nmt.settings.definition import ImageSettings
from nmt.tasks.features import Features
from nmt.tasks.frozen_networks import load_frozen, loading
from nmt.tasks.inputs import Media

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF")
MOST_PIXELS = 80_000_000

# Pillow warns of a file that our own limit refuses anyway.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning, module="PIL")

Pixels = NDArray[np.uint8]  # [size, size, 3]

CPU_BATCH, GPU_BATCH = 4, 64  # a CPU wants the feature maps in its cache


def read_image(media: Media, least_side: int) -> Image.Image:
    """A large JPEG is decoded at a fraction of its size, down to `least_side`, which is far quicker."""
    name = media.name
    too_large = NmtError(f"{name} has more than the limit of {MOST_PIXELS:,} pixels. Scale it down.")
    try:
        with media.open() as file, Image.open(file, formats=FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:
                raise too_large
            image.draft(None, (least_side, least_side))
            return upright_rgb(image)
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise NmtError(f"{name} is not a picture that can be read. Save it as JPEG, PNG or WebP.") from error
    except (OSError, ValueError, SyntaxError) as error:  # Pillow's decoders raise all of these
        cause = getattr(error, "strerror", None) or error
        raise NmtError(f"Cannot read {name}: {cause}. Check the path, or save the picture again.") from error


def upright_rgb(image: Image.Image) -> Image.Image:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):  # a plain conversion would clip it to white
        image = image.convert("I").point(lambda value: value / 257).convert("L")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


class Cnn:
    noun = "images"

    def __init__(self, wanted: ImageSettings, device: str) -> None:
        with loading(wanted.network, "vision") as transformers:
            network = load_frozen(transformers, wanted.network, wanted.sha256)
            preprocessing = transformers.ImageProcessingMixin.get_image_processor_dict(network.location)[0]
        self.device, self.size = numbered(device), wanted.size
        self.batch = CPU_BATCH if device == "cpu" else GPU_BATCH
        self.model = network.model.to(device, memory_format=torch.channels_last)
        mean = wanted.mean or _each_colour(preprocessing, "image_mean", wanted.network)
        std = wanted.std or _each_colour(preprocessing, "image_std", wanted.network)
        self._mean, self._std = (255 * torch.tensor(values, device=device) for values in (mean, std))
        self.width = self._width_of_grid(wanted.network)
        self.identity = network.sha256, self.size, mean, std
        found = {"mean": mean, "std": std, "feature_size": self.width, "sha256": network.sha256}
        self.settings = wanted.model_copy(update=found | {"network": network.location})

    def read(self, image: Media) -> Pixels:
        return self.pixels(read_image(image, self.size))

    def pixels(self, image: Image.Image) -> Pixels:
        """Squeezed and not cropped, so that the grid covers the whole photo."""
        return np.asarray(image.resize((self.size, self.size), Image.Resampling.BICUBIC, reducing_gap=3))

    def __call__(self, images: Sequence[Pixels]) -> list[Features]:
        """Each grid's cells, row by row."""
        maps = self._feature_maps(images)
        return list(maps.permute(0, 2, 3, 1).flatten(1, 2).half().cpu().numpy())

    @torch.inference_mode()
    def _feature_maps(self, images: Sequence[Pixels]) -> torch.Tensor:
        colours = (torch.from_numpy(np.stack(images)).to(self.device) - self._mean) / self._std
        return self.model(pixel_values=colours.permute(0, 3, 1, 2)).last_hidden_state

    def _width_of_grid(self, name: str) -> int:
        refusal = NmtError(
            f"{name} gives no grid of features for an image. Name a CNN, such as microsoft/resnet-50."
        )
        try:
            maps = self._feature_maps([np.zeros((self.size, self.size, 3), np.uint8)])
        except (TypeError, ValueError, AttributeError, RuntimeError) as error:
            raise refusal from error
        if maps.dim() != 4:
            raise refusal
        return maps.shape[1]


def _each_colour(preprocessing: dict[str, Any], key: str, name: str) -> tuple[float, ...]:
    if preprocessing.get(key) is None:
        raise NmtError(f"{name} does not say how to scale colours. Set image.mean and image.std.")
    return tuple(np.broadcast_to(preprocessing[key], 3).tolist())
