import pytest

from nmt.base.errors import NmtError
from nmt.corpora.corpus_cache import cached_texts
from nmt.corpora.readers.corpus import Corpus


def test_an_untranslated_corpus_among_others_is_counted(tmp_path):
    (tmp_path / "a.po").write_text('msgid "dog"\nmsgstr ""\n')
    (tmp_path / "b.po").write_text('msgid "dog"\nmsgstr "Hund"\n')
    empty, full = Corpus(f"{tmp_path}/a.po"), Corpus(f"{tmp_path}/b.po")
    first, second = cached_texts([empty, full], "en", "de")
    assert first.skipped == {"untranslated": 1, "files with no translation": 1}
    assert second.side("target") == ["Hund"]
    with pytest.raises(NmtError, match=r"a\.po is empty.*untranslated: 1"):
        cached_texts([empty], "en", "de")


def test_an_unwritable_cache_names_its_variable(tmp_path, monkeypatch):
    (tmp_path / "a.tsv").write_text("dog\tHund\n")
    monkeypatch.setenv("NMT_CACHE", f"{tmp_path}/a.tsv")
    with pytest.raises(NmtError, match="NMT_CACHE"):
        cached_texts([Corpus(f"{tmp_path}/a.tsv")], "en", "de")
