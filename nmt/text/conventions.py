"""How a training corpus writes its words, and the characters that stand for text kept from the model."""

import json
from dataclasses import asdict, dataclass, field, replace
from typing import Any

# Unicode's noncharacters, which are set aside for a program's own use. Each is a piece.
PLACEHOLDERS = "".join(map(chr, range(0xFDD0, 0xFDD8)))
NUMBER_PLACEHOLDERS = "".join(map(chr, range(0xFDD8, 0xFDDC)))
UNUSED = "\ufddc\ufddd\ufdde"  # once the marks of terms; stored tokenizers still count them
SPECIAL = PLACEHOLDERS + NUMBER_PLACEHOLDERS + UNUSED
LABELS = {
    **{character: f"⟦{number}⟧" for number, character in enumerate(PLACEHOLDERS, start=1)},
    **{character: f"⟦#{number}⟧" for number, character in enumerate(NUMBER_PLACEHOLDERS, start=1)},
}
Marks = tuple[str, str]  # the decimal mark and the group mark of numbers; "" where the corpus is silent


@dataclass(frozen=True)
class Conventions:
    """`nmt.text.learning` makes it, and the model folder keeps it as `usage.json`."""

    source: tuple[str, ...]  # words as they are written inside a sentence, the commonest first
    target: tuple[str, ...]
    copies_names: bool  # whether a name that the model has not seen stays as it is
    copies_emphasis: bool  # whether one word between asterisks does, as in a programmer's manual
    source_marks: Marks = ("", "")
    target_marks: Marks = ("", "")
    others: dict[str, "Conventions"] = field(default_factory=dict)  # by direction, if the model has several
    typography: dict[str, str] | None = None  # the targets'; an older model's text is left as it writes it
    # All the words of each side, one on a line, folded and the commonest first. An older model has none.
    source_list: str = ""
    target_list: str = ""
    unseen: float = 0.0  # the share of a new text's words that `target_list` will lack

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), ensure_ascii=False, indent=0).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Conventions":
        return cls.from_fields(json.loads(content))

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> "Conventions":
        """Older models learnt nothing about numbers."""
        return cls(
            tuple(fields["source"]),
            tuple(fields["target"]),
            fields["copies_names"],
            fields["copies_emphasis"],
            tuple(fields.get("source_marks", ("", ""))),
            tuple(fields.get("target_marks", ("", ""))),
            {name: cls.from_fields(own) for name, own in fields.get("others", {}).items()},
            typography=fields.get("typography"),
            source_list=fields.get("source_list", ""),
            target_list=fields.get("target_list", ""),
            unseen=fields.get("unseen", 0.0),
        )

    def reversed(self) -> "Conventions":
        turned = replace(self, source=self.target, target=self.source)
        return replace(turned, source_marks=self.target_marks, target_marks=self.source_marks)

    def extended(self, more: "Conventions") -> "Conventions":
        """With the words of a corpus for fine-tuning. Its own corpus changes nothing, so caches hold."""
        if self == NO_WORDS:
            return more
        return replace(
            self,
            source=tuple(dict.fromkeys(self.source + more.source)),
            target=tuple(dict.fromkeys(self.target + more.target)),
            source_marks=more.source_marks if any(more.source_marks) else self.source_marks,
            target_marks=more.target_marks if any(more.target_marks) else self.target_marks,
            typography=(self.typography or {}) | (more.typography or {}),
            source_list=_merged(self.source_list, more.source_list),
            target_list=_merged(self.target_list, more.target_list),
            unseen=max(self, more, key=lambda one: len(one.target_list)).unseen if self.target_list else 0.0,
        )


def _merged(listed: str, more: str) -> str:
    """An older model gets no list, since the new words alone would make its own look invented."""
    return listed and "\n".join(dict.fromkeys(f"{listed}\n{more}".split()))


NO_WORDS = Conventions((), (), False, False)
