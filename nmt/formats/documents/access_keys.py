"""The mark before the letter that chooses a menu item from the keyboard: &Open in Qt, and _Open in GTK."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from nmt.text.patterns import PLACEHOLDER

# Only a label that begins so shows that a catalogue has such marks, and not just names such as _thread.
SURE_SIGN = re.compile(r"([&_])[A-Z][a-z]++(?![\w;])")
MARKED = re.compile(r"(?<![\w&%{(])(?:[A-Z][a-z]*+)?+[&_](?=[A-Za-z][a-z]*+(?![\w;]))(?<![A-Z]&(?=[A-Z]))")
WORD_OR_CODE = re.compile(rf"{PLACEHOLDER.pattern}|<[^<>]*+>|&#?\w++;|(?P<word>[^\W\d_]++)")
LONGEST_LABEL = 60  # characters


class AccessKey(NamedTuple):
    mark: str
    letter: str

    def put_into(self, translation: str) -> str:
        """Before the same letter if there is one, at best a word's first. Other scripts add it at the end."""
        words = [found.span() for found in WORD_OR_CODE.finditer(translation) if found["word"]]
        places = [start for start, _ in words] + [place for word in words for place in range(*word)]
        latin = [place for place in places if translation[place].isascii()]
        same = [place for place in latin if translation[place].lower() == self.letter.lower()]
        if latin:
            place = (same or latin)[0]
            return translation[:place] + self.mark + translation[place:]
        end = len(translation.rstrip(".…:： \n"))
        return f"{translation[:end]}({self.mark}{self.letter.upper()}){translation[end:]}"


def marks_in(messages: Iterable[str]) -> set[str]:
    return {found[1] for message in messages if (found := SURE_SIGN.match(message))}


def access_key(message: str, marks: set[str]) -> AccessKey | None:
    """The message holds its mark just once."""
    found = MARKED.search(message) if marks and len(message) <= LONGEST_LABEL else None
    if found and (mark := found[0][-1]) in marks and message.count(mark) == 1:
        return AccessKey(mark, message[found.end()])
    return None
