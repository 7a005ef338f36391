"""The characters that a model has seen, and what to do about the others."""

import unicodedata
from collections.abc import Iterable

# Typography that a model may read in its typewriter form.
PLAINER = {
    **dict.fromkeys("‘’‚ʼ", "'"),
    **dict.fromkeys("“”„«»", '"'),
    **dict.fromkeys("‐‑–—", "-"),
}
LIGATURES = "ﬀﬁﬂﬃﬄ"  # text copied from a PDF has them


class Alphabet:
    def __init__(self, characters: Iterable[str] | None) -> None:
        """With None it is that of a model still to be trained, which will know whatever can be printed."""
        self.characters = None if characters is None else frozenset(characters) | {" "}

    def knows(self, text: str) -> bool:
        return text.isprintable() if self.characters is None else self.characters.issuperset(text)

    def can_read(self, text: str) -> bool:
        return self.knows(text) or self.knows(self.reading(text))

    def reading(self, cluster: str) -> str:
        """The nearest thing that the model knows to a character and its accents, or else the same."""
        if self.knows(cluster):
            return cluster
        composed = unicodedata.normalize("NFC", cluster)
        return "".join(map(self._reading, composed))

    def _reading(self, character: str) -> str:
        if self.knows(character):
            return character
        category = unicodedata.category(character)
        if category == "Cc" or category[0] == "Z":
            return " "
        if category == "Cf":
            return ""
        if category == "Cs":  # half a character, which UTF-8 cannot spell
            return "\ufffd"
        # A model that was trained on lower-cased text still knows "The".
        nearest = PLAINER.get(character, character.lower())
        if category[0] == "P" or character in LIGATURES:
            nearest = unicodedata.normalize("NFKC", nearest)
        return nearest if self.knows(nearest) else character
