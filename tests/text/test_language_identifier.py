import pytest

from nmt.text.language_identifier import CLEAR_ODDS, LanguageIdentifier, words_in
from tests.toy import toy_pairs


def words(*lines):
    return list(map(words_in, lines))


@pytest.fixture(scope="module")
def identifier():
    return LanguageIdentifier.taught_by(*(words(*side) for side in zip(*toy_pairs(300), strict=True)))


def test_a_sentence_leans_clearly_to_its_language_and_a_number_to_neither(identifier):
    english, german, number = identifier.leans(words(*toy_pairs(1, seed=77)[0], "12:30"))
    assert english > CLEAR_ODDS and german < -CLEAR_ODDS and number == 0


def test_a_few_words_can_run_the_other_way_but_names_cannot(identifier):
    english, german = words("king", "children", "books"), words("König", "Kinder", "Bücher")
    assert identifier.runs_other_way(german, english) and not identifier.runs_other_way(english, german)
    assert not identifier.runs_other_way(words("Berlin", "Taxi"), words("Berlin", "taxi"))
    assert not identifier.runs_other_way([], [])
