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


def raw_spans(text: str) -> list[tuple[int, int]]:
    """For each character of `normalize(text)`, the part of `text` that it came from."""
    import regex  # plain translation never gets here, and starts sooner without it

    spans: list[tuple[int, int]] = []
    for word in re.finditer("[^ ]+", GAP.sub(lambda gap: " " * len(gap[0]), text)):
        if spans:
            spans.append((spans[-1][1], word.start()))
        for cluster in regex.finditer(r"\X", text, pos=word.start(), endpos=word.end()):
            composed = unicodedata.normalize("NFC", cluster[0])
            if composed == cluster[0]:
                spans += [(place, place + 1) for place in range(*cluster.span())]
            else:
                spans += [cluster.span()] * len(composed)
    return spans
