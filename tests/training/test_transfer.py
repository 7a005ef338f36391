import numpy as np
import pytest

import nmt
from nmt.base.errors import NmtError
from nmt.store.folder import load_model
from nmt.text.tokenizer import train_tokenizer
from nmt.training.start import transferred
from tests.toy import in_dialect, toy_pairs

pytestmark = pytest.mark.usefixtures("no_pictures")
PAIRS = [(english, in_dialect(german)) for english, german in toy_pairs(300, seed=4)]


def test_shared_pieces_keep_their_rows_and_new_ones_start_from_their_parts(taught_model):
    donor = load_model(taught_model)
    tokenizer = train_tokenizer(["the uu uu жж жж"] * 9, 300)
    table = transferred(donor.weights, donor.tokenizer.names, tokenizer)["embeddings.0"]
    old = donor.weights["embeddings.0"]
    ours, theirs = tokenizer.names.index, donor.tokenizer.names.index
    assert table.shape == (len(tokenizer), old.shape[1])
    assert np.array_equal(table[ours("▁the")], old[theirs("▁the")])
    assert np.allclose(table[ours("uu")], old[theirs("u")])
    assert table[ours("ж")].any() and not np.allclose(table[ours("ж")], table[ours("▁жж")])


@pytest.mark.parametrize("parent", ["older_toy_model", "taught_model"])
def test_a_model_of_other_languages_gives_a_head_start(parent, request, tmp_path, capsys):
    parent = request.getfixturevalue(parent)
    (tmp_path / "gsw.tsv").write_text("".join(f"{source}\t{target}\n" for source, target in PAIRS))
    given = {"data.target_lang": "gsw", "data.train": str(tmp_path / "gsw.tsv"), "training.threads": 1}
    given |= {"training.steps": 20, "training.validate_every": 20}
    nmt.train(nmt.load_settings(None, given), tmp_path / "carried", init_from=parent)
    assert "translates en to de. Its weights are carried over" in capsys.readouterr().err
    carried = load_model(tmp_path / "carried")
    assert carried.directions == [("en", "gsw")] and carried.tokenizer.has_placeholders

    shape = {"model": carried.settings.model.model_dump(), "data.source_lang": "en"}
    nmt.train(nmt.load_settings(None, given | shape), tmp_path / "new")
    assert carried.validation.loss < 0.7 * load_model(tmp_path / "new").validation.loss
    with pytest.raises(NmtError, match=r"model\.decoder_size is 8"):
        nmt.train(
            nmt.load_settings(None, given | {"model.decoder_size": 8}), tmp_path / "no", init_from=parent
        )
