"""How a training corpus writes its words, and the characters that stand for text kept from the model."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

# Unicode's noncharacters, which are set aside for a program's own use. Each is a piece.
PLACEHOLDERS = "".join(map(chr, range(0xFDD0, 0xFDD8)))
NUMBER_PLACEHOLDERS = "".join(map(chr, range(0xFDD8, 0xFDDC)))
TERM_MARKS = BEFORE_TERM, BEFORE_TRANSLATION, AFTER_TRANSLATION = "\ufddc", "\ufddd", "\ufdde"
SPECIAL = PLACEHOLDERS + NUMBER_PLACEHOLDERS + "".join(TERM_MARKS)
LABELS = {
    **{character: f"⟦{number}⟧" for number, character in enumerate(PLACEHOLDERS, start=1)},
    **{character: f"⟦#{number}⟧" for number, character in enumerate(NUMBER_PLACEHOLDERS, start=1)},
    **dict(zip(TERM_MARKS, "⟨|⟩", strict=True)),
}


@dataclass(frozen=True)
class Conventions:
    """`nmt.text.learning` makes it, and the model folder keeps it as `usage.json`."""

    source: tuple[str, ...]  # words as they are written inside a sentence, the commonest first
    target: tuple[str, ...]
    copies_names: bool  # whether a name that the model has not seen stays as it is
    copies_emphasis: bool  # whether one word between asterisks does, as in a programmer's manual
    mends_spelling: bool = True  # whether an unseen word is rare enough to be taken for a typing error
    others: dict[str, "Conventions"] = field(default_factory=dict)  # by direction, if the model has several

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), ensure_ascii=False, indent=0).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Conventions":
        return cls.from_fields(json.loads(content))

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Conventions":
        others = {name: cls.from_fields(own) for name, own in fields.get("others", {}).items()}
        habits = fields["copies_names"], fields["copies_emphasis"], fields.get("mends_spelling", True)
        return cls(tuple(fields["source"]), tuple(fields["target"]), *habits, others)

    def extended(self, more: "Conventions") -> "Conventions":
        """With the words of a corpus for fine-tuning. Its own corpus changes nothing, so caches hold."""
        if self == NO_WORDS:
            return more
        return replace(self, source=_union(self.source, more.source), target=_union(self.target, more.target))


NO_WORDS = Conventions((), (), False, False)


def _union(words: tuple[str, ...], more: tuple[str, ...]) -> tuple[str, ...]:
    known = set(words)
    return words + tuple(word for word in more if word not in known)
