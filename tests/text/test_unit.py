import nmt
from nmt.search.search_options import SearchOptions
from nmt.text.unit import Kind, Stretch, Unit


def test_the_stretches_of_a_unit_are_placed_like_tags(toy_model):
    pair = Stretch(15, 16, Kind.OPENING, "0"), Stretch(19, 20, Kind.CLOSING, "0")
    unit = Unit("The man sees a (red) ball.\n", pair, ("tags",))
    [[best]] = nmt.Translator.load(toy_model, threads=1).search([unit], SearchOptions())
    assert (best.source, best.text) == (unit.text, "Der Mann sieht einen (roten) Ball.\n")
