import pytest
from sacrebleu import corpus_bleu

import nmt
from nmt.base.errors import NmtError
from nmt.cli.main import main
from nmt.corpora.related import Respeller, rewritten
from tests.toy import in_dialect, prepare, tiny_settings, toy_pairs, train_arguments, write_corpus

OWN, OTHERS = toy_pairs(150), toy_pairs(400, seed=5)
EXAMPLES = [("hora", "góra"), ("hość", "gósć"), ("noha", "noga"), ("dom", "dom"), ("rano", "rano")]


def write_related(folder, rewrite, pairs=OTHERS):
    (folder / "related.en").write_text("\n".join(english for english, _ in pairs))
    (folder / "related.gsw").write_text("\n".join(rewrite(german) for _, german in pairs))
    return str(folder / "related")


def related_pairs(folder, related, overrides=None):
    settings = tiny_settings(write_corpus(folder / "own", OWN), {"data.related": related} | (overrides or {}))
    found = prepare(settings).where(lambda one: one.kind == "related")
    texts = found.given.select(found.given_rows)
    return list(zip(texts.side("source"), texts.side("target"), strict=True))


def test_a_letter_changes_as_it_did_in_like_places():
    respell = Respeller(EXAMPLES, {})
    assert [respell(word, 1) for word in ("horka", "roha", "ñu")] == ["górka", "roga", "ñu"]


def test_a_known_word_wins_unless_it_is_far_too_rare():
    assert Respeller(EXAMPLES, {"gorka": 1})("horka", 1) == "gorka"
    assert Respeller(EXAMPLES, {"gorka": 1, "górka": 400})("horka", 500) == "górka"


def test_capitals_names_and_markup_stay():
    matches = {"hora": "góra", "b": "x", "horst": "górst"}
    assert (
        rewritten("<b>Hora</b>, HORA a hora Horst", matches, "<b>Horst") == "<b>Góra</b>, GÓRA a góra Horst"
    )


@pytest.mark.parametrize("is_target", [True, False])
def test_a_relative_becomes_the_small_language_even_where_its_words_are_no_cognates(tmp_path, is_target):
    def relative(german):
        return in_dialect(german).replace("Hund", "Wauwau")

    side, other = ("target_lang", "source_lang") if is_target else ("source_lang", "target_lang")
    related = {"location": write_related(tmp_path, relative), side: "gsw"}
    found = related_pairs(tmp_path, related, {f"data.{side}": "de", f"data.{other}": "en"})
    truth = dict(OTHERS)
    pairs = found if is_target else [pair[::-1] for pair in found]
    references = [[truth[english] for english, _ in pairs]]
    before = corpus_bleu(list(map(relative, references[0])), references).score
    assert before < 45 and corpus_bleu([german for _, german in pairs], references).score > 70
    assert not any("Wauwau" in german.split() for _, german in pairs)


def test_held_out_pairs_are_left_out_of_the_related_corpus_too(tmp_path):
    related = {"location": write_related(tmp_path, in_dialect, OWN), "target_lang": "gsw"}
    assert 100 < len(related_pairs(tmp_path, related)) < len(OWN)


@pytest.mark.parametrize("rewrite", [lambda german: german[::-1], lambda german: "12"])
def test_a_language_that_is_not_close_is_refused(tmp_path, rewrite):
    with pytest.raises(NmtError, match="not close"):
        related_pairs(tmp_path, {"location": write_related(tmp_path, rewrite), "target_lang": "gsw"})


@pytest.mark.parametrize("languages", [("en", "de"), ("gsw", "en"), ("fr", "gsw"), ("de", "de")])
def test_it_must_share_one_language(tmp_path, languages):
    related = {"location": "nowhere", "source_lang": languages[0], "target_lang": languages[1]}
    with pytest.raises(NmtError, match="must have one language of"):
        related_pairs(tmp_path, related)


def test_the_command_trains_one_direction_on_both(tmp_path, caplog):
    options = {"training.steps": 4, "training.validate_every": 4}
    arguments = train_arguments(write_corpus(tmp_path / "own", OWN), tmp_path / "out", options)
    main([*arguments, "--related", "en", "gsw", write_related(tmp_path, in_dialect)])
    assert "Pairs rewritten from a related language: " in caplog.text
    assert nmt.Translator.load(tmp_path / "out").directions == [("en", "de")]
