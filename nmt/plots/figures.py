"""Saving figures. They are made without pyplot, so no display is needed and none stays in memory."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.text import Text

from nmt.errors import NmtError
from nmt.system.files import replacing

# With no dates in the files, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
DOTS_PER_INCH = 200
_LONGEST_SIDE_IN_DOTS = 6000


def save_figure(figure: Figure, path: Path) -> None:
    """Write PNG, SVG or PDF, as the suffix says."""
    file_format = require_format(path)
    dots_per_inch = min(DOTS_PER_INCH, _LONGEST_SIDE_IN_DOTS / max(figure.get_size_inches()))
    style = matplotlib.rc_context({"pdf.fonttype": _pdf_font_type(figure), "svg.hashsalt": "nmt"})
    with style, replacing(path) as partial:
        figure.savefig(partial, format=file_format, dpi=dots_per_inch, metadata=_METADATA[file_format])


def require_format(path: Path) -> str:
    if format_of(path) not in _METADATA:
        raise NmtError(f"Cannot tell a picture format from the name {path}. End it with .png, .svg or .pdf.")
    return format_of(path)


def format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def _pdf_font_type(figure: Figure) -> int:
    """Many publishers refuse Type 3, but a fallback font such as Noto CJK is not valid as Type 42."""
    return 3 if any(len(text.get_fontfamily()) > 1 for text in figure.findobj(Text)) else 42
