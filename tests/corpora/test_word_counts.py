from dataclasses import replace

from nmt.text.conventions import Conventions
from tests.toy import prepare, tiny_settings, toy_pairs, write_corpus


def test_the_lists_have_every_word_of_any_script_with_spaces(tmp_path):
    mixed = "Große, हिंदी 학교에 猫が l'été"
    train = write_corpus(tmp_path / "train", [*toy_pairs(40), ("A zorblax.", mixed)])
    valid = write_corpus(tmp_path / "valid", [("Held out.", "Unbenutzt.")])
    settings = tiny_settings(
        train, {"data.valid": valid, "tokenizer.sample_size": 10, "alignment.hmm": False}
    )
    conventions = prepare(settings).tokenizer.conventions
    words = set(conventions.target_list.split("\n"))
    assert {"grosse", "हिंदी", "학교에", "l", "été"} < words
    assert words.isdisjoint(["猫が", "猫", "unbenutzt"])
    assert "zorblax" in conventions.source_list.split("\n") and 0.02 < conventions.unseen < 0.3
    assert Conventions.from_bytes(conventions.to_bytes()) == conventions


def test_fine_tuning_adds_its_words_and_leaves_an_older_model_without_a_list():
    older = Conventions(("dog",), ("Hund",), True, False)
    newer = replace(older, target_list="hund\nkatze\nmaus", unseen=0.01)
    more = replace(older, target=("Łódź",), target_list="łódź\nhund", unseen=0.9)
    assert newer.extended(more) == replace(
        newer, target=("Hund", "Łódź"), target_list="hund\nkatze\nmaus\nłódź", typography={}
    )
    assert older.extended(more) == replace(older, target=("Hund", "Łódź"), typography={})
