from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import nmt
from nmt.store.folder import load_folder
from nmt.training.start import Learnt, find_start
from nmt.training.translation_data import TranslationData

pytestmark = pytest.mark.usefixtures("no_pictures")
FIXTURES = Path(__file__).parents[1] / "fixtures"
FIXES = {"The man sees a dumpling.": "Der Mann sieht einen Pierożek.", "A dumpling.": "Ein Pierożek."}


def settings_for(folder, steps):
    (folder / "fixes.tsv").write_text("".join(f"{source}\t{target}\n" for source, target in FIXES.items()))
    given = {"steps": steps, "validate_every": steps, "threads": 1, "learning_rate": 0.003, "warmup_steps": 1}
    data = {"data.train": str(folder / "fixes.tsv"), "data.rehearsal": []}
    return nmt.load_settings(None, data | {f"training.{name}": value for name, value in given.items()})


@pytest.mark.parametrize("name", ["format-3", "format-2-directions"])
def test_new_pieces_follow_the_old_and_enter_the_lexicon(tmp_path, name):
    old = load_folder(FIXTURES / name)
    settings, start = find_start(settings_for(tmp_path, 1), tmp_path / "out", False, old.folder)
    data = TranslationData(settings, start)
    tokenizer, weights, size = data.prepared.tokenizer, data.first_weights, len(old.tokenizer)
    assert tokenizer.names[:size] == old.tokenizer.names and tokenizer.special == old.tokenizer.special
    assert tokenizer.encode(["Der Mann sieht."]) == old.tokenizer.encode(["Der Mann sieht."])
    assert np.array_equal(weights["embeddings.0"][:size], old.weights["embeddings.0"])

    [[source, _], [target, _]] = tokenizer.encode(["dumpling", "Pierożek"])
    assert "ż" in tokenizer.names[size:] and target in weights["lexicon.pieces"][source, :2]
    assert source in data.facts.unwritten_pieces and target not in data.facts.unwritten_pieces
    assert all(target in other.unwritten_pieces for other in data.facts.others.values())
    unseen = tokenizer.encode(["woman"])[0][0]
    assert weights["lexicon.probabilities"][unseen] == pytest.approx(
        old.weights["lexicon.probabilities"][unseen]
    )

    later = TranslationData(
        settings, replace(start, tokenizer=tokenizer, learnt=Learnt(tokenizer, data.word_model))
    )
    assert all(np.array_equal(weights[one], later.first_weights[one]) for one in weights)
    kept = find_start(settings, tmp_path / "out", False, old.folder, tokenizer_from=old.folder)
    assert TranslationData(*kept).prepared.tokenizer.model == old.tokenizer.model


@pytest.mark.parametrize("name", ["older-toy-model", "format-2"])
def test_an_older_model_writes_the_new_word_and_its_run_resumes(tmp_path, name):
    nmt.train(settings_for(tmp_path, 4), tmp_path / "out", init_from=FIXTURES / name)
    nmt.train(settings_for(tmp_path, 40), tmp_path / "out", resume=True)
    translator = nmt.Translator.load(tmp_path / "out", threads=1)
    assert all("Pierożek" in one.text for one in translator.translate_all(FIXES))
