"""Fonts for labels in any script. Matplotlib's own has no Hangul, Han or kana."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import regex
from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from noto_cjk_sans_otc import FONT_PATH as CJK_FONT_PATH

from nmt.system.messages import warn

DEFAULT_FAMILY = "DejaVu Sans"
MISSING_GLYPH = "□"
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Variation_Selector}]")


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
    families = [DEFAULT_FAMILY]
    missing = frozenset(text) - _characters_of(DEFAULT_FAMILY)
    candidates = _fallback_families(text)
    while missing and (family := next(candidates, None)):
        if found := missing & _characters_of(family):
            families.append(family)
            missing -= found
    _missing_glyphs.warn_once(sorted(each for each in missing if not _INVISIBLE.match(each)))
    return Fonts(families, missing)


def _fallback_families(text: str) -> Iterator[str]:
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


@cache
def _characters_of(family: str) -> frozenset[str]:
    path = font_manager.findfont(font_manager.FontProperties(family=[family]))
    return frozenset(map(chr, FT2Font(path, face_index=path.face_index).get_charmap()))


class _MissingGlyphs:
    """A folder of a thousand figures should warn once, and not a thousand times."""

    warned = False

    def warn_once(self, characters: list[str]) -> None:
        if characters and not self.warned:
            self.warned = True
            warn(
                "No font here has %s, so figures show %s for such characters. "
                "An .html report uses the browser's fonts instead.",
                ", ".join(f"U+{ord(each):04X}" for each in characters[:5]),
                MISSING_GLYPH,
            )


_missing_glyphs = _MissingGlyphs()
