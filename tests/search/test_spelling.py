from dataclasses import replace

import numpy as np
import pytest

from nmt.backends.cpu.frozen_stepper import FrozenStepper
from nmt.backends.cpu.quick_search import QuickSearch
from nmt.backends.decoding import Decoding
from nmt.base.arrays import padded
from nmt.search.beam import beam_search
from nmt.search.constraints import Constraint, Steering
from nmt.search.search_options import SearchOptions
from nmt.search.spelling import BONUS, INVENTION, REPEAT, STATE_SIZE, Speller, SpellingStepper, extended
from nmt.store.folder import load_model
from nmt.text.conventions import Conventions
from nmt.text.target_words import TargetWords
from nmt.text.tokenizer import Tokenizer, train_tokenizer

WORDS = ["de", "le", *(f"mot{letter}" * 2 for letter in "abcdefg" for _ in range(7)), "café", "glace", "été"]
WORDS += ["verrou", "parlons", "chantez", "strasse", "घर", "학교"]
ODD_LINES = [
    "cook cook king",
    "The zorblax sees a flim.",
    "teacherhat bookkey",
    "of of the ball ball",
    "qwe rty",
]


@pytest.fixture(scope="module")
def pieces():
    return train_tokenizer([" ".join(WORDS) + " 猫 ß, 1 " + "".join(WORDS).upper()], 400).model


def cost_of(text, pieces, own="", unseen=0.0, single=1.0):
    conventions = Conventions((), (), True, False, target_list="\n".join(WORDS), unseen=unseen)
    tokenizer = Tokenizer(pieces, conventions)
    spelling = Speller(tokenizer, TargetWords(tokenizer)).for_batch(np.zeros((2, 1), int), ["glaceur", own])
    state, total = np.zeros((STATE_SIZE, 1), np.int64), 0.0
    for piece in [*tokenizer.spell(text), *tokenizer.encode([""])[0]]:
        cost, state = extended(spelling, np.array([1]), state, np.array([piece]), single)
        total += cost.item()
    return total


@pytest.mark.parametrize(
    ("text", "cost"),
    [
        ("Le verrou de glace, 1 CAFÉ", 0),
        ("STRASSE घर 학교 de straße", 0),
        ("猫猫猫猫 猫", 0),
        ("le verrouglace", INVENTION),
        ("le verro de", INVENTION),
        ("le verro", INVENTION),
        ("glaceur", INVENTION),  # another sentence's
        ("학학교 रघ", 2 * INVENTION),
        ("le café de café", REPEAT),
        ("glace glace glace", 2 * REPEAT),
        ("café de le été café", 0),
        ("de le de le", 0),
    ],
)
def test_what_a_text_costs(pieces, text, cost):
    assert cost_of(text, pieces) == cost


def test_the_source_is_ground_for_a_word_and_for_a_repeat(pieces):
    assert cost_of("le Zorro", pieces, own="the zorro") == 0
    assert cost_of("café café", pieces, single=0.0) == 0


def test_a_new_inflection_is_free_only_where_they_are_usual(pieces):
    assert [cost_of("parlez", pieces, unseen=share) for share in (0.001, 0.5)] == [
        INVENTION,
        INVENTION - BONUS,
    ]
    assert [cost_of("chante", pieces), cost_of("verroz", pieces, unseen=0.5)] == [INVENTION, -BONUS]


def without(words, model):
    conventions = model.tokenizer.conventions
    fewer = replace(conventions, target=tuple(word for word in conventions.target if word not in words))
    return replace(model, tokenizer=Tokenizer(model.tokenizer.model, fewer))


@pytest.mark.parametrize(("beam", "margin"), [(1, 0.5), (4, 2.0)])
def test_one_kernel_charges_what_the_stepper_charges(toy_model, beam, margin):
    model = without({"König", "Ball", "Lehrer", "sieht"}, load_model(toy_model))
    inputs, stepper = padded(model.tokenizer.encode(ODD_LINES)), FrozenStepper(model.settings, model.weights)
    spelling = Speller(model.tokenizer, TargetWords(model.tokenizer)).for_batch(inputs, ODD_LINES)
    arguments = inputs, [6, 20, 20, 20, 20], SearchOptions(beam), margin
    quick, free = (
        QuickSearch(stepper, 0)(*arguments, steering=Steering(spelling=one)) for one in (spelling, None)
    )
    for [ours], [theirs] in zip(
        quick, beam_search(SpellingStepper(stepper, spelling), *arguments), strict=True
    ):
        assert (ours.pieces, ours.score) == (theirs.pieces, pytest.approx(theirs.score, abs=1e-4))
    assert [one.pieces for [one] in quick] != [one.pieces for [one] in free]


@pytest.mark.parametrize("precision", ["auto", "float32"])
@pytest.mark.parametrize("path", ["greedy", "beam", "n-best", "ensemble", "steered"])
def test_every_path_charges_for_a_word_that_the_list_lacks(toy_model, precision, path):
    whole = load_model(toy_model)
    options = SearchOptions(1 if path == "greedy" else 3, 2 if path == "n-best" else 1)
    source, [ball] = whole.tokenizer.encode(["the king finds a ball."]), whole.tokenizer.encode(["Ball"])
    constraints = [[Constraint(range(4, 5), ball[:-1])]] if path == "steered" else ()
    totals = []
    for model in whole, without({"König"}, whole):
        model = replace(model, partners=(whole,) * (path == "ensemble"))
        [[best, *_]] = Decoding(model, "cpu", 1, precision).search(source, options, constraints)
        totals.append(best.log_probability)
    assert totals[0] - totals[1] == pytest.approx(INVENTION, abs=0.3)
