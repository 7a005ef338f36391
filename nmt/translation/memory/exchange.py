"""A remembered translation, with the protected text of a source that differs in nothing else."""

from collections.abc import Sequence

from nmt.text.options import TextOptions
from nmt.text.pairs import read_pair
from nmt.text.reader import Reader
from nmt.text.segments import find_segments
from nmt.text.unit import Unit
from nmt.translation.memory.fingerprints import protected_in, replaced
from nmt.translation.memory.memory_index import Record


def exchanged(record: Record, new: Sequence[str], reader: Reader, options: TextOptions) -> str | None:
    """None if it is not certain where each of the `new` texts goes."""
    ours = protected_in(find_segments(Unit(record.source), reader, options))
    old = [slot.output for _, slot in ours]
    changes = dict(zip(old, new, strict=False))
    if [changes.get(text) for text in old] != list(new):  # as where one text would become two
        return None
    theirs = protected_in(pair.target for pair in read_pair(record.source, record.target, reader, options))
    copies = [(span, slot.output) for span, slot in theirs]
    source_prose = replaced(record.source, [(span, " ") for span, _ in ours])
    target_prose = replaced(record.target, [(span, " ") for span, _ in copies])
    for text in (text for text in old if changes[text] != text):
        # The translator may have reworded it, or repeated it, and that would stay behind.
        is_copied = sum(copy == text for _, copy in copies) == old.count(text)
        if not is_copied or target_prose.count(text) > source_prose.count(text):
            return None
    return replaced(record.target, [(span, changes.get(text, text)) for span, text in copies])
