"""What a model can read: which characters and words, how long a sentence, and what for protected text."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from nmt.settings.definition import LONGEST_SENTENCE
from nmt.text.casing import KnownWords
from nmt.text.conventions import NUMBER_PLACEHOLDERS, PLACEHOLDERS, SPECIAL, Conventions
from nmt.text.options import TextOptions
from nmt.text.tokenizer import RESERVED_PIECES, SPACE_MARK, Tokenizer

if TYPE_CHECKING:
    from nmt.text.counts import Numerals

# Typography that a model may read in its typewriter form.
TYPEWRITER = {
    **dict.fromkeys("‘’‚ʼ", "'"),
    **dict.fromkeys("“”„«»", '"'),
    **dict.fromkeys("‐‑–—", "-"),
}
LIGATURES = "ﬀﬁﬂﬃﬄ"  # text copied from a PDF has them
LONG = 1.5  # times the length that one training sentence in a thousand passes
PLAIN = re.compile(r"[^\W\d_](?:[^\W\d_]++|[ ,'，、]|-(?!-))*+[.!?。！？]?(?<! )")
INNER_CAPITAL = re.compile("[a-z][A-Z]")


class Alphabet:
    """The characters that a model has seen, and what it reads for the others."""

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
        nearest = TYPEWRITER.get(character, character.lower())
        if category[0] == "P" or character in LIGATURES:
            nearest = unicodedata.normalize("NFKC", nearest)
        return nearest if self.knows(nearest) else character


class Reader:
    has_only_corpus = True  # a pretrained model knows many more words

    def __init__(
        self,
        languages: tuple[str, str],
        conventions: Conventions,
        tokenizer: Tokenizer | None = None,
        long_source: int = LONGEST_SENTENCE,
    ) -> None:
        """Training reads its corpus before there is a tokenizer."""
        self.language, self.target_language = languages
        self.conventions, self.tokenizer = conventions, tokenizer
        # Whether it was trained on text that came through these steps, and so knows its stand-ins.
        self.is_taught = not tokenizer or tokenizer.has_placeholders
        self._most_in_sentence = min(max(int(LONG * long_source), 16), LONGEST_SENTENCE // 2)
        pieces = tokenizer.names[RESERVED_PIECES:] if tokenizer else []
        letters = (piece for piece in pieces if len(piece) == 1 and piece not in SPACE_MARK + SPECIAL)
        self.alphabet = Alphabet(letters if tokenizer else None)
        if self.is_taught:
            self.words = KnownWords(conventions.source, written=conventions.target)
            self.stand_ins, self.number_stand_ins = PLACEHOLDERS, NUMBER_PLACEHOLDERS
        else:
            words = [piece[1:] for piece in pieces if piece[0] == SPACE_MARK and piece[1:].isalpha()]
            self.words = KnownWords(sorted(words, key=lambda word: not word.islower()), is_complete=False)
            self.stand_ins, self.number_stand_ins = "XYZ", "345"

    @cached_property
    def of_targets(self) -> "Reader":
        """The same habits, for the other language, and with every character allowed."""
        reader = Reader((self.target_language, self.language), self.conventions.reversed())
        reader.is_taught = self.is_taught
        return reader

    @cached_property
    def numerals(self) -> "Numerals":
        from nmt.text.counts import Numerals  # few lines have a count

        return Numerals((self.language, self.target_language), self.conventions)

    def is_plain(self, line: str, options: TextOptions) -> bool:
        """A quick test that passes most lines of a corpus: one sentence, with nothing to protect."""
        most = self.most_pieces(options.split)
        return (
            bool(PLAIN.fullmatch(line))
            and self.alphabet.knows(line)
            and not INNER_CAPITAL.search(line)
            and not any(re.search(pattern, line) for pattern in options.protect)
            and not (options.glossary and options.glossary.find(line))
            and (len(line) + 2 <= most or self.count_pieces(line) <= most)
        )

    def copies_names(self, options: TextOptions) -> bool:
        return self.conventions.copies_names and "names" not in options.unprotect

    def copies_emphasis(self, text: str) -> bool:
        return self.conventions.copies_emphasis and " " not in text and text not in self.words.forms

    def most_pieces(self, split: bool) -> int:
        """A longer segment is cut. Stand-ins are counted roughly, so this stays clear of the hard limit."""
        return self._most_in_sentence if split else LONGEST_SENTENCE // 2

    def count_pieces(self, text: str) -> int:
        return len(self.tokenizer.encode([text])[0]) if self.tokenizer else 0
