"""Photos as people have them, turned upright and into RGB."""

import warnings

from PIL import Image, ImageOps, UnidentifiedImageError

from nmt.base.errors import NmtError
from nmt.tasks.inputs import Media

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF")
MOST_PIXELS = 80_000_000

# Pillow warns of a file that our own limit refuses anyway.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning, module="PIL")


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
