"""The one form in which a model sees text."""

import re
import unicodedata

# Spaces, controls, line and paragraph separators and stray BOMs. No-break spaces are spelling, and stay.
GAP = re.compile("[\x00-\x20\x7f-\x9f\u2028\u2029\ufeff]+")


def normalize(text: str) -> str:
    """Compose accents, and leave single spaces between words and none at the ends."""
    if text.isprintable() and "  " not in text:  # nearly all text, and several times faster
        return unicodedata.normalize("NFC", text.strip(" "))
    return unicodedata.normalize("NFC", GAP.sub(" ", text).strip(" "))
