"""The last step of a translation: unnumbered placeholders go back into the source's order."""

from dataclasses import replace
from typing import NamedTuple

from nmt.base.links import WordAlignment
from nmt.base.results import Inspection
from nmt.base.translation import Details, Flag, SentencePieces, Translation
from nmt.text.placeholders import Swap, swapped, swaps_for_order

REORDERED = Flag(
    "placement", "the placeholders were put back in the source's order, so check the words at them"
)


def with_placeholders_in_order(translation: Translation) -> Translation:
    """Otherwise `%s … %d` may become `%d … %s`, which crashes the program that prints it."""
    if not (swaps := swaps_for_order(translation.source, translation.text)):
        return translation
    return replace(
        translation,
        text=swapped(translation.text, swaps),
        warnings=[*translation.warnings, REORDERED],
        details=_SwappedDetails(translation.details, swaps),
    )


class _SwappedDetails(NamedTuple):
    """The model's own, but with the words where they stand now."""

    details: Details
    swaps: list[Swap]

    def sentences(self) -> list[SentencePieces]:
        return self.details.sentences()

    def inspection(self) -> Inspection:
        return self.details.inspection()

    def confidence(self) -> float:
        return self.details.confidence()

    def alignment(self) -> WordAlignment:
        before = self.details.alignment()
        spans = [(self._moved(start), self._moved(end)) for start, end in before.target_spans]
        return replace(before, target=swapped(before.target, self.swaps), target_spans=spans)

    def _moved(self, offset: int) -> int:
        return offset + sum(len(text) - (end - start) for (start, end), text in self.swaps if end <= offset)
