import io

import pytest
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo

from nmt.base.errors import NmtError
from nmt.corpora.readers.corpus import Corpus, fingerprint, read_pairs

TEXTS = {
    "xml": '<resources><string name="a">{}</string></resources>',
    "strings": '"a" = "{}";',
    "properties": "a={}",
    "json": '{{"a": "{}"}}',
    "arb": '{{"a": "{}"}}',
}


def put(folder, name, text):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(TEXTS[name.rpartition(".")[2]].format(text))


@pytest.mark.parametrize(
    "names",
    [
        "res/values/s.xml res/values-pt-rBR/s.xml res/values-ru/s.xml res/values-en-rGB/s.xml",
        "values/s.xml values-b+pt+BR/s.xml values-ru/s.xml values-night/s.xml",
        "Base.lproj/a.strings pt-BR.lproj/a.strings ru.lproj/a.strings",
        "app_en.arb app_pt.arb app_ru.arb",
        "m.properties m_pt_BR.properties m_ru.properties gradle.properties",
        "en/a.json pt-br/a.json ru/a.json package.json",
    ],
)
def test_files_whose_paths_differ_only_in_the_language_are_paired(tmp_path, names):
    for name, text in zip(names.split(), ["Open", "Abrir", "Открыть", "Another"], strict=False):
        put(tmp_path, name, text)
    corpus = Corpus(str(tmp_path))
    assert list(read_pairs(corpus, "en", "pt")) == [("Open", "Abrir")]
    assert list(read_pairs(corpus, "pt", "en")) == [("Abrir", "Open")]
    assert list(read_pairs(corpus, "ru", "pt")) == [("Открыть", "Abrir")]
    before = fingerprint(corpus, "en", "pt")
    put(tmp_path, names.split()[0], "Close")
    assert fingerprint(corpus, "en", "pt") != before
    with pytest.raises(NmtError, match="no app's strings in both en and fr"):
        list(read_pairs(corpus, "en", "fr"))


def test_a_model_learns_neither_access_keys_nor_unfinished_messages(tmp_path):
    message = "<message><source>{}</source><translation{}>{}</translation></message>"
    messages = message.format("&amp;Open", "", "Ö&amp;ffnen") + message.format(
        "No", ' type="unfinished"', "Nein"
    )
    (path := tmp_path / "a.ts").write_text(f'<TS language="de"><context>{messages}</context></TS>')
    assert list(read_pairs(Corpus(str(path)), "en", "de")) == [("Open", "Öffnen")]


def test_compiled_catalogues(tmp_path):
    for language, text in ("de", 'Ö"ffnen\\\n'), ("fr", "Ouvrir"):
        catalogue, file = Catalog(language, charset="latin-1"), io.BytesIO()
        catalogue.add("Open", text, context="menu")
        catalogue.add(("%d file", "%d files"), ("%d a", "%d b"))
        write_mo(file, catalogue)
        (path := tmp_path / language / "LC_MESSAGES" / "a.mo").parent.mkdir(parents=True)
        path.write_bytes(file.getvalue())
    found = set(read_pairs(Corpus(str(tmp_path)), "en", "de"))
    assert found == {("Open", 'Ö"ffnen\\\n'), ("%d file", "%d a"), ("%d files", "%d b")}
    path.write_bytes(file.getvalue()[:-9])
    with pytest.raises(NmtError, match="is damaged"):
        list(read_pairs(Corpus(str(path)), "en", "fr"))
