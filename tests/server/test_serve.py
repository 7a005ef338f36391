import argparse
import json
import socket
from http.client import HTTPConnection

import pytest

from nmt.base.errors import NmtError
from nmt.cli.main import _parse
from nmt.cli.serve import _key, _origin, translators_from
from nmt.server.listening import is_private
from tests.server.running import EINS, EN_DE, ONE, serving


def test_a_key_a_glossary_a_memory_and_a_gentle_end(taught_model, tmp_path):
    (tmp_path / "terms.csv").write_text("ball,Dietrich\n")
    (tmp_path / "memory.tsv").write_text("We know.\tNa klar.\n")
    flags = "--glossary", tmp_path / "terms.csv", "--memory", tmp_path / "memory.tsv"
    with serving(taught_model, *flags, NMT_API_KEY="sésame") as server:
        settings = server.request("GET", "frontend/settings").json()
        assert settings["keyRequired"] and settings["apiKeys"]
        # Dialect knows a wrong key by these words.
        assert server.post("detect", data={"q": "hello", "api_key": "a"}).json() == {
            "error": "Invalid API key"
        }
        plug_in = "MTRestService/Translate?srcLangCode=en&trgLangCode=de&input=We know.&tokenCode="
        assert server.request("GET", plug_in + "0").status_code == 403
        assert server.request("GET", plug_in + "sésame").json() == "Na klar."
        catalogue = server.upload("a.po", 'msgid "We know."\nmsgstr ""\n', api_key="sésame").json()
        assert 'msgstr "Na klar."' in server.request("GET", catalogue["translatedFileUrl"]).text
        for route in "translate", "detect", "translate_file", "frontend/drawing":
            assert {server.post(route, data={"api_key": key}).status_code for key in ("", "sesame")} == {403}
        first, second = server.translate([ONE, "We know."], api_key="sésame")["translatedText"]
        assert "Dietrich" in first and second == "Na klar."
        assert (
            "Kugel" in server.translate(ONE, api_key="sésame", glossary={"ball": "Kugel"})["translatedText"]
        )

        body = json.dumps({"q": ["We know."] * 500, "api_key": "sésame", **EN_DE}).encode()
        slow = HTTPConnection("127.0.0.1", server.port, timeout=60)
        slow.request("POST", "/translate", headers={"Content-Length": len(body), "Expect": "100-continue"})
        slow.sock.recv(1, socket.MSG_PEEK)  # the server has begun
        server.process.terminate()
        slow.send(body)
        assert json.load(slow.getresponse()) == {"translatedText": ["Na klar."] * 500}
        assert server.process.wait(60) == 0
        assert "Anyone" not in server.log and not server.process.stderr.read()


@pytest.mark.parametrize("key", [None, "k"])
def test_an_open_server_without_a_key_is_warned_of(command, toy_model, monkeypatch, key):
    with socket.socket() as unbound:  # its address is 0.0.0.0
        assert not is_private(unbound)
    monkeypatch.setattr("nmt.server.listening.is_private", lambda listener: False)
    monkeypatch.setattr("nmt.server.listening.serve", lambda app, listener: None)
    monkeypatch.setattr("nmt.cli.serve._key", lambda file: key)
    result = command("serve", toy_model, "--port", 0)
    assert result.status == 0 and ("it has no key" in result.err) == (key is None)


def test_a_mistake_stops_it_before_it_serves(command, toy_model, taught_model):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = command("serve", toy_model, "--port", taken.getsockname()[1])
    assert result.status == 2 and "in use. Give another --port" in result.err
    assert "would never be used" in command("serve", toy_model, taught_model, "--port", 0).err


def test_a_key_file_holds_one_key(tmp_path):
    file = tmp_path / "key"
    file.write_text(" sésame \r\n\r\n", "utf-16")
    assert _key(file) == "sésame"
    for text, problem in ("\n", "is empty"), ("one\ntwo\n", "more than a key"):
        file.write_text(text)
        with pytest.raises(NmtError, match=problem):
            _key(file)


def test_an_origin_needs_its_scheme():
    with pytest.raises(argparse.ArgumentTypeError):
        _origin("example.org")


@pytest.mark.parametrize("header", ["", "en\tde\n"])
def test_a_file_that_names_no_languages_is_for_the_first_direction(directions_model, tmp_path, header):
    (table := tmp_path / "table.tsv").write_text(f"{header}{ONE}\t{EINS}\n")
    arguments = "serve", directions_model, "--glossary", table, "--memory", table
    forward, dialect, backward, _ = translators_from(_parse(list(map(str, arguments))))
    assert forward.text.glossary.translations == {EINS} and forward.memory.identical(ONE, "").target == EINS
    assert dialect.text.glossary is dialect.memory is None
    if header:
        assert (
            backward.text.glossary.translations == {ONE} and backward.memory.identical(EINS, "").target == ONE
        )
    else:
        assert backward.text.glossary is backward.memory is None
