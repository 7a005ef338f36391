"""The HTML reports of captions and of classes. Each has its script in page/, within the frame of plots."""

import base64
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

from matplotlib.figure import Figure
from PIL import Image

from nmt.plots.report import PageData, asset, page_parts, save_page

SHARED_SCRIPTS = ["model.js", "elements.js", "pointing.js", "list.js"]
PAGES = {"Captions": "photos", "Classes": "classes"}


class Exhibit(Protocol):
    """One input with its result."""

    def figure(self) -> Figure: ...

    def described(self) -> PageData:
        """As the page's script reads it."""


def save_exhibits(
    title: str, exhibits: Iterable[Exhibit], path: Path, left_out: Sequence[str] = (), overwrite: bool = False
) -> None:
    main, script = (asset(f"{PAGES[title]}.{ending}", "nmt.tasks") for ending in ("html", "js"))
    scripts, described = [*map(asset, SHARED_SCRIPTS), script], (one.described() for one in exhibits)
    save_page(page_parts(main, scripts, described, {"title": title}, left_out), path, overwrite)


def jpeg_address(picture: Image.Image) -> str:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=80)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
