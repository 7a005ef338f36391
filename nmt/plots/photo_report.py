"""The HTML report for captions. page/photos.js is the other end."""

import base64
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from nmt.plots.overlays import thumbnail
from nmt.plots.page_data import Sentence, describe_text, packed
from nmt.plots.report import page_parts, save_page
from nmt.values.results import Caption

SCRIPTS = ["model.js", "elements.js", "pointing.js", "list.js", "photos.js"]


class Photo(NamedTuple):
    number: int
    name: str
    image: Image.Image
    caption: Caption


def save_photo_report(photos: Iterable[Photo], path: Path, left_out: Sequence[str] = ()) -> None:
    parts = page_parts("photos.html", SCRIPTS, map(_describe, photos), {"title": "Captions"}, left_out)
    save_page(parts, path)


def jpeg_address(picture: Image.Image) -> str:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=80)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def _describe(photo: Photo) -> Sentence:
    caption = photo.caption
    return {
        "number": photo.number,
        "source": describe_text(photo.name),
        "target": describe_text(caption.text),
        "confidence": round(math.exp(caption.score), 6),
        "picture": jpeg_address(thumbnail(photo.image)),
        "words": caption.words,
        "side": caption.attention.shape[1],
        "attention": packed(caption.attention),
    }
