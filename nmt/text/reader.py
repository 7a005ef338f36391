"""What a model can read: which characters, how long a sentence, and which words for protected text."""

import re
from functools import cached_property

from nmt.settings.definition import LONGEST_SENTENCE
from nmt.text.alphabet import Alphabet
from nmt.text.options import TextOptions
from nmt.tokenizing.tokenizer import RESERVED_PIECES, SPACE_MARK, Tokenizer

LONG = 1.5  # times the length that one training sentence in a thousand passes
INNER_PUNCTUATION = ",'-，、"


class Reader:
    def __init__(self, tokenizer: Tokenizer, language: str, long_source: int) -> None:
        self.tokenizer, self.language = tokenizer, language
        self._most_in_sentence = min(max(int(LONG * long_source), 16), LONGEST_SENTENCE // 2)
        pieces = tokenizer.names[RESERVED_PIECES:]
        self.alphabet = Alphabet(piece for piece in pieces if len(piece) == 1 and piece != SPACE_MARK)
        self._letters = "".join(filter(str.isalpha, self.alphabet.characters))
        self._ordinary = frozenset(self._letters + " ") | self.alphabet.characters & set(INNER_PUNCTUATION)
        self._last = self._ordinary - {" "} | self.alphabet.characters & set(".!?。！？")

    def is_plain(self, line: str, options: TextOptions) -> bool:
        """A quick test that passes most lines of a corpus: one sentence, with nothing to protect."""
        most = self.most_pieces(options.split)
        return (
            line[:1].isalpha()
            and line[-1] in self._last
            and self._ordinary.issuperset(line[:-1])
            and not any(re.search(pattern, line) for pattern in options.protect)
            and not (options.glossary and options.glossary.occurs_in(line))
            and (len(line) + 2 <= most or self.count_pieces(line) <= most)
        )

    def most_pieces(self, split: bool) -> int:
        """A longer segment is cut. Stand-ins are counted roughly, so this stays clear of the hard limit."""
        return self._most_in_sentence if split else LONGEST_SENTENCE // 2

    def count_pieces(self, text: str) -> int:
        return len(self.tokenizer.encode([text])[0])

    @cached_property
    def stand_ins(self) -> list[str]:
        return ["X", "Y", "Z"]

    @cached_property
    def number_stand_ins(self) -> list[str]:
        return ["3", "4", "5"]
