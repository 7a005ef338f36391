"""The words that a model may write: those of its corpus, and those that the corpus makes plausible."""

from collections.abc import Iterable

ENDING = 5  # letters: the most that an inflection adds to its stem


class TargetWords:
    """A word is a run of the corpus's letters, in folded case. A script without spaces has none."""

    def __init__(self, listed: str, unseen: float, characters: Iterable[str]) -> None:
        """`listed` has a word on each line, the commonest first. `characters` are those that have a piece.

        `unseen` is the share of a new text's words that the list will lack.
        """
        self.listed, self.unseen = listed.casefold(), unseen
        self.letters = set("".join(characters).casefold()) & set("".join(self.listed.split()))
        # An inflection begins as a listed word does, and ends in as many letters of one as `tail` says.
        # The more the list lacks, the less it can rule out.
        self.tail = max(1, int(0.5 / max(unseen, 0.1)))
        self.stem = min(3, self.tail)
