import numpy as np
import pytest

from nmt.alignment.word_model import hmm_file
from nmt.alignment.word_model.bulk_links import link_pairs
from nmt.alignment.word_model.hmm_file import WordModel, load_hmm, save_word_file
from nmt.base.errors import NmtError
from nmt.store.folder import HMM_FILE


def test_a_saved_hmm_gives_the_same_probabilities(hmm, tmp_path):
    save_word_file(WordModel(hmm), tmp_path / HMM_FILE)
    pairs = [("The girls pick up Zoë's keys.", "Die Mädchen heben Zoës Schlüssel auf.")]
    np.testing.assert_array_equal(
        *(link_pairs(one, pairs).probabilities for one in (hmm, load_hmm(tmp_path)))
    )


def test_a_missing_cut_or_changed_file_is_named(hmm, tmp_path):
    with pytest.raises(NmtError, match=HMM_FILE):
        load_hmm(tmp_path)
    save_word_file(WordModel(hmm), tmp_path / HMM_FILE)
    whole = (tmp_path / HMM_FILE).read_bytes()
    for content, cause in [(whole[:-100], HMM_FILE), (whole.replace(b"girl\n", b"gurl\n"), "checksum")]:
        (tmp_path / HMM_FILE).write_bytes(content)
        with pytest.raises(NmtError, match=cause):
            load_hmm(tmp_path)


def test_a_newer_format_asks_for_an_upgrade(hmm, tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(hmm_file, "FORMAT_VERSION", 3)
        save_word_file(WordModel(hmm), tmp_path / HMM_FILE)
    with pytest.raises(NmtError, match="Upgrade nmt"):
        load_hmm(tmp_path)
