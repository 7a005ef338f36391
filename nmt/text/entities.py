"""Reading the case of words in which an entity spells a letter, as in `Z&uuml;rich`."""

from nmt.text.casing import Casing, read_case
from nmt.text.known_words import KnownWords
from nmt.text.stretches import Kind, Stretch
from nmt.values.pieces import Span


def read_case_through_entities(
    line: str, span: Span, stretches: list[Stretch], known: KnownWords
) -> tuple[Casing, list[Stretch]]:
    """`read_case` for a span of a masked line. Also gives the stretches, with their letters in that case."""
    start, end = span
    letters = {one.start: one for one in stretches if one.kind is Kind.READING}
    if not letters:
        return read_case(line[start:end], known), stretches
    hidden = {place for one in letters.values() for place in range(one.start + 1, one.end)}
    places = [place for place in range(start, end) if place not in hidden]
    case = read_case("".join(letters[n].value if n in letters else line[n] for n in places), known)
    read = dict(zip(places, case.text, strict=True))
    edges = [place - start for place in (*places, end)]
    shouted, names = (tuple((edges[a], edges[b]) for a, b in own) for own in (case.shouted, case.names))
    text = "".join(read.get(place, " ") for place in range(start, end))
    stretches = [one._replace(value=read[one.start]) if one.start in letters else one for one in stretches]
    return case._replace(text=text, shouted=shouted, names=names), stretches
