"""The look of figures, saving them, and fonts for their labels in any script.

They are made without pyplot, so no display is needed and none stays in memory.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.style
import regex
from matplotlib import font_manager
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from noto_cjk_sans_otc import FONT_PATH as CJK_FONT_PATH

from nmt.base.errors import NmtError
from nmt.base.messages import warn
from nmt.documents.overwriting import Output

# With no dates in the files, the same figure gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
DOTS_PER_INCH, POINTS_PER_INCH = 200, 72
_LONGEST_SIDE_IN_DOTS = 6000
DEFAULT_FAMILY = "DejaVu Sans"  # Matplotlib's own, which has no Hangul, Han or kana
MISSING_GLYPH = "□"
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")
_warned_of: list[str] = []  # missing characters; a folder of a thousand figures warns only once


# From white to dark, so that it also reads in a grey print.
COLOURS = LinearSegmentedColormap.from_list("nmt", ["#ffffff", "#a9cbe8", "#3f83c0", "#0b2f66"])
matplotlib.colormaps.register(COLOURS)  # a style can only name one
FRAME_COLOUR = "#9aa3ad"
_OWN_STYLE: dict[Any, Any] = {
    "image.cmap": COLOURS.name,
    "font.size": 9,
    "axes.edgecolor": FRAME_COLOUR,
    "axes.linewidth": 0.5,
    "grid.color": "#e4e8ec",
}


@dataclass(frozen=True)
class Look:
    """What a paper's author chooses for a figure. The fields are flags of `nmt plot`."""

    width: float | None = None  # in inches; unset, it follows the content
    height: float | None = None
    cmap: str | None = None
    style: str | None = None  # a Matplotlib style's name or file, which goes over our own
    footnote: bool = True

    def __post_init__(self) -> None:
        if self.cmap and self.cmap not in matplotlib.colormaps:
            raise NmtError(f"Matplotlib has no colour map '{self.cmap}'. Try Greys, Blues, viridis or magma.")
        styles = ["default", *(name for name in matplotlib.style.available if not name.startswith("_"))]
        if self.style and self.style not in styles and not Path(self.style).is_file():
            raise NmtError(
                f"There is no style '{self.style}'. Give a .mplstyle file, or {', '.join(styles)}."
            )

    @contextmanager
    def applied(self) -> Iterator[None]:
        # Users' text is no LaTeX, and a figure is saved at the size that it was given.
        last: dict[Any, Any] = {"text.usetex": False, "savefig.bbox": "standard"}
        last |= {"image.cmap": self.cmap} if self.cmap else {}
        with matplotlib.style.context([_OWN_STYLE, self.style or {}, last]):
            yield


PLAIN = Look()


def save_figure(figure: Figure, path: Path, overwrite: bool = False, look: Look = PLAIN) -> None:
    """Write PNG, SVG or PDF, as the suffix says."""
    file_format = require_format(path)
    dots_per_inch = min(DOTS_PER_INCH, _LONGEST_SIDE_IN_DOTS / max(figure.get_size_inches()))
    with look.applied(), Output(path, overwrite).replacing() as partial:
        matplotlib.rcParams.update({"pdf.fonttype": _pdf_font_type(figure), "svg.hashsalt": "nmt"})
        figure.savefig(partial, format=file_format, dpi=dots_per_inch, metadata=_METADATA[file_format])


def require_format(path: Path) -> str:
    if (file_format := path.suffix.lower().removeprefix(".")) not in _METADATA:
        raise NmtError(f"Cannot tell a picture format from the name {path}. End it with .png, .svg or .pdf.")
    return file_format


def _pdf_font_type(figure: Figure) -> int:
    """Many publishers refuse Type 3, but a fallback font such as Noto CJK is not valid as Type 42."""
    return 3 if any(len(text.get_fontfamily()) > 1 for text in figure.findobj(Text)) else 42


@dataclass(frozen=True)
class Fonts:
    families: list[str]  # each character is drawn by the first that has it
    missing: frozenset[str]

    def drawable(self, label: str) -> str:
        """With a box for each missing character, since matplotlib would warn of each at every drawing."""
        boxes = {ord(each): "" if _INVISIBLE.match(each) else MISSING_GLYPH for each in self.missing}
        return label.translate(boxes)


def shortened(label: str, longest: int = 28) -> str:
    """The end stays, since it tells two addresses apart, and two pieces of one."""
    return label if len(label) <= longest else f"{label[: longest - 5]}…{label[-4:]}"


def fonts_for(labels: Iterable[str]) -> Fonts:
    """The fonts that these labels need. The first characters that no font has cause one warning."""
    text = "".join(labels)
    families = list(matplotlib.rcParams["font.family"])
    missing = frozenset(text) - _characters_of(families)
    candidates = _fallback_families(text)
    while missing and (family := next(candidates, None)):
        if found := missing & _characters_of([family]):
            families.append(family)
            missing -= found
    if not _warned_of and (visible := sorted(each for each in missing if not _INVISIBLE.match(each))):
        _warned_of.extend(f"U+{ord(each):04X}" for each in visible[:5])
        warn(
            f"No font here has {', '.join(_warned_of)}, so figures show {MISSING_GLYPH} for such characters. "
            "An .html report uses the browser's fonts instead."
        )
    return Fonts(families, missing)


def _fallback_families(text: str) -> Iterator[str]:
    yield DEFAULT_FAMILY
    _register_cjk_font()
    # The three countries draw some Han characters differently.
    if regex.search(r"[\p{Hiragana}\p{Katakana}]", text):
        yield "Noto Sans CJK JP"
    yield "Noto Sans CJK KR" if regex.search(r"\p{Hangul}", text) else "Noto Sans CJK SC"
    # Asking for a family that has no regular face would make matplotlib warn.
    fonts = font_manager.fontManager.ttflist
    installed = {font.name for font in fonts if (font.weight, font.style) == (400, "normal")}
    # A "last resort" font claims every character, and draws a box for it.
    yield from sorted(name for name in installed if "lastresort" not in name.lower().replace(" ", ""))


@cache
def _register_cjk_font() -> None:
    font_manager.fontManager.addfont(str(CJK_FONT_PATH))


def _characters_of(families: list[str]) -> frozenset[str]:
    return _characters_in(font_manager.findfont(font_manager.FontProperties(family=families)))


@cache
def _characters_in(path: font_manager.FontPath) -> frozenset[str]:
    return frozenset(map(chr, FT2Font(path, face_index=path.face_index).get_charmap()))
