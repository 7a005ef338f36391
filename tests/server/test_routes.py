import json
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from deep_translator import LibreTranslator
from libretranslatepy import LibreTranslateAPI

import nmt
from nmt.corpora.toy_grammar import generate_pairs
from nmt.server import limits
from tests.samples import SAMPLES
from tests.server.running import EINS, EN_DE, ONE

LINES = [pair[0] for pair in generate_pairs(200, 5)]


@pytest.fixture(scope="module")
def translator(taught_model):
    return nmt.Translator.load(taught_model, threads=1)


def test_the_client_libraries_work(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    client = LibreTranslateAPI(server.url)  # without its address, each client would call a public host
    assert client.translate(ONE, "en", "de") == EINS
    assert [one["language"] for one in client.detect(EINS)] == ["de", "gsw", "en"]
    assert client.languages() == [
        {"code": "en", "name": "English", "targets": ["de", "gsw"]},
        {"code": "de", "name": "German", "targets": ["en"]},
        {"code": "gsw", "name": "Swiss German", "targets": ["en"]},
    ]
    assert LibreTranslator("auto", "de", api_key="any", custom_url=server.url).translate(ONE) == EINS


def test_fields_come_in_any_way(server, translator):
    text = "The man sees Zoë + 5% & a red ball 🙂"
    fields = {"q": text, "source": "EN", "target": "de-AT", "format": "", "api_key": None}
    ways = [
        {"json": fields},
        {"data": fields},
        {"params": fields},
        {"data": json.dumps(fields, ensure_ascii=False).encode("utf-8-sig")},
        {"data": urlencode(fields).replace("%C3%AB", "ë").encode()},
        {"files": {"q": (None, text)}, "params": EN_DE},
    ]
    found = {server.post("translate", **way).json()["translatedText"] for way in ways}
    assert found == {translator.translate(text).text}


def test_a_field_that_is_repeated_is_a_list(server):
    for way in {"files": [("q", (None, ONE)), ("q", (None, ""))]}, {"data": {"q": [ONE, ""]}}:
        assert server.post("translate", params=EN_DE, **way).json() == {"translatedText": [EINS, ""]}


def test_a_list_is_detected_as_a_whole(server):
    def detected(q):
        return {one["language"]: one["confidence"] for one in server.post("detect", json={"q": q}).json()}

    assert detected([ONE, ""]) == detected(ONE) and detected([]) == detected("")
    mixed = detected([ONE, EINS, EINS])
    assert next(iter(mixed)) == "de" and detected(EINS)["en"] < mixed["en"] < detected(ONE)["en"]


def test_a_text_is_translated_as_the_command_does_it(server, command, taught_model):
    text = f"  {ONE} We know <b>that</b>.\n\n" + "\n".join(LINES) + "\n"
    expected = command("translate", taught_model, stdin=text.encode()).out
    assert server.translate(text)["translatedText"] == expected
    assert server.translate([f"{ONE}\r\n{ONE}", "", " "]) == {
        "translatedText": [f"{EINS}\r\n{EINS}", "", " "]
    }
    assert server.translate([]) == {"translatedText": []}


def test_each_of_many_clients_gets_its_own_answer(server, translator):
    def terms(number):
        return {"ball": f"Kugel{number}"} if number % 5 == 0 else None

    with ThreadPoolExecutor(32) as clients:
        answers = clients.map(lambda n: server.translate(LINES[n], glossary=terms(n)), range(100))
    expected = [translator.translate(LINES[n], glossary=terms(n)).text for n in range(100)]
    assert [answer["translatedText"] for answer in answers] == expected


def test_alternatives_are_other_translations(server, translator):
    answer = server.translate([ONE, f"{ONE}\n", ""], alternatives=2)
    expected = [one.text for one in translator.n_best(ONE, 3)[1:]]
    assert answer["translatedText"] == [EINS, f"{EINS}\n", ""]
    assert answer["alternatives"] == [expected, [f"{one}\n" for one in expected], []]


def test_auto_goes_by_each_text_and_leaves_the_target_language_alone(server):
    answer = server.translate([ONE, "Die Kinder tragen das Buch.", "42"], source="auto")
    assert answer["translatedText"] == [EINS, "Die Kinder tragen das Buch.", "42"]
    found = [(one["language"], one["confidence"] > 50) for one in answer["detectedLanguage"]]
    assert found == [("en", True), ("de", True), ("en", False)]


def test_every_direction_of_a_model_is_offered(server):
    dialect = server.translate(ONE, target="gsw")["translatedText"]
    answer = server.translate([EINS, dialect], source="auto", target="en")
    assert dialect != EINS and answer["translatedText"] == [ONE, ONE]
    assert [one["language"] for one in answer["detectedLanguage"]] == ["de", "gsw"]


def test_links_warnings_and_a_glossary(server):
    text = f"🙂 {ONE}\nThe teacher sees a ball.\n" + "the man sees " * 20
    form = EN_DE | {"q": text, "links": "true", "glossary": '{"ball": "Dietrich"}'}
    answer = server.post("translate", data=form).json()
    translation = answer["translatedText"]
    pairs = [(text[slice(*one["source"])], translation[slice(*one["target"])]) for one in answer["links"]]
    assert ("man", "Mann") in pairs and pairs.count(("ball", "Dietrich")) == 2
    assert "cut" in [warning["kind"] for warning in answer["warnings"]]


def test_html_keeps_its_markup(server):
    page = '<meta charset="latin1"><p class="é">{}</p><script>The man</script>'
    answer = server.translate([page.format("The man sees a <b>red</b> ball.")], format="html")
    assert answer == {"translatedText": [page.format("Der Mann sieht einen <b>roten</b> Ball.")]}


@pytest.mark.parametrize("name", [*SAMPLES, "a.txt"])
def test_a_file_comes_back_as_the_library_writes_it(server, translator, tmp_path, name):
    (tmp_path / name).write_bytes(data := SAMPLES.get(name, f"{ONE}\r\n".encode()))
    translator.translate_file(tmp_path / name, tmp_path / "out")
    address = server.upload(name, data, source="auto").json()["translatedFileUrl"]
    assert server.request("GET", address).content == (tmp_path / "out").read_bytes()


def test_an_uploads_name_is_only_a_name(server):
    subtitles = f"1\n00:00:01,000 --> 00:00:02,000\n{'the man sees the key, ' * 40}\n\nA stray line.\n"
    first, second = (server.upload("../..\\süß #1.SRT", subtitles).json() for _ in range(2))
    assert first["translatedFileUrl"] != second["translatedFileUrl"]
    assert re.fullmatch(rf"{server.url}download_file/\w{{32}}\.SRT", first["translatedFileUrl"])
    headers = server.request("GET", first["translatedFileUrl"]).headers
    assert headers["Content-Disposition"] == "attachment; filename*=UTF-8''s%C3%BC%C3%9F%20%231.de.SRT"
    assert [one["message"][:19] for one in first["warnings"][:2]] == [
        "süß #1.SRT, line 5:",
        "süß #1.SRT, line 3:",
    ]
    assert server.request("GET", "download_file/" + "0" * 32).status_code == 404


def with_fields(**fields):
    return {"json": {"q": ONE, **EN_DE, **fields}}


def with_file(name, data):
    return {"files": {"file": (name, data)}, "data": EN_DE}


@pytest.mark.parametrize(
    ("route", "request_", "status", "message"),
    [
        ("translate", {}, 400, "is missing"),
        ("translate", with_fields(q=[1]), 400, "q is not valid. Give a text, or a list of texts."),
        (
            "translate",
            with_fields(target="fr"),
            400,
            "No model translates en to fr. This server has en to de",
        ),
        ("translate", with_fields(format="pdf"), 400, "Give text or html."),
        ("translate", with_fields(format="html", links=True), 400, "Links are for the format text."),
        ("translate", with_fields(alternatives=11), 400, "up to 10"),
        ("translate", with_fields(glossary={"ball": " "}), 400, "'ball' stands alone"),
        ("translate", with_fields(q="\ud800"), 400, "not valid JSON"),
        ("translate", {"json": [ONE]}, 400, "no JSON object"),
        ("translate", {"data": "q=%E9"}, 400, "not valid UTF-8"),
        ("translate", with_fields(q=["a" * 50_001] * 2), 413, "100,000 characters"),
        ("translate", with_fields(q=[""] * 1001), 413, "1,000 texts"),
        ("translate", with_fields(glossary={f"t{n}": "x" for n in range(1001)}), 413, "1,000 terms"),
        ("translate", {"data": b"q" * 4 * limits.MOST_BODY_BYTES}, 413, "2 MB"),
        ("translate", {"data": iter([b"q" * limits.MOST_BODY_BYTES] * 2)}, 413, "2 MB"),
        ("detect", with_fields(q="a" * 100_001), 413, "100,000 characters"),
        ("translate_file", with_fields(file="notes.txt"), 400, "Give a file"),
        ("translate_file", with_file("a.pdf", b"%PDF"), 400, "ends in .txt, .po"),
        ("translate_file", with_file("a.docx", b"secret"), 400, "a.docx cannot be read"),
        (
            "translate_file",
            with_file("a.srt", b"caf\xe9 noir"),
            400,
            "not valid UTF-8. Save the file as UTF-8.",
        ),
        ("translate_file", with_file("a.txt", b" " * (limits.MOST_FILE_BYTES + 1)), 413, "20 MB"),
        ("health", {}, 405, "Not Allowed"),
    ],
)
def test_a_bad_request_is_told_why(server, route, request_, status, message):
    response = server.post(route, **request_)
    assert response.status_code == status and list(response.json()) == ["error"]
    assert message in response.json()["error"]


def test_only_its_own_page_and_allowed_origins_may_call(server):
    def answer_for(origin, host=f"127.0.0.1:{server.port}"):
        response = server.post("translate", **with_fields(), headers={"Origin": origin, "Host": host})
        return response.status_code, response.headers.get("Access-Control-Allow-Origin")

    assert answer_for(server.url[:-1]) == answer_for("http://localhost:80", "localhost:80") == (200, None)
    assert answer_for("https://friend.example") == (200, "https://friend.example")
    assert answer_for("https://other.example") == answer_for("null") == (403, None)
    assert answer_for("http://rebound.example", "rebound.example") == (403, None)
    asking = {"Origin": "https://friend.example", "Access-Control-Request-Method": "POST"}
    assert server.request("OPTIONS", "translate", headers=asking).ok


def test_it_describes_itself(server):
    assert server.request("GET", "health").json() == {"status": "ok"}
    assert server.post("languages").json() == server.request("GET", "languages").json()
    settings = server.request("GET", "frontend/settings").json()
    assert {".txt", ".docx", ".po"} < set(settings.pop("supportedFilesFormat"))
    assert settings == {
        "charLimit": 100_000,
        "apiKeys": False,
        "keyRequired": False,
        "filesTranslation": True,
        "language": {"source": {"code": "en", "name": "English"}, "target": {"code": "de", "name": "German"}},
    }
    description = server.request("GET", "openapi.json")
    assert server.request("GET", "spec").json()["info"]["title"] == "LibreTranslate"  # as Dialect requires
    schemas = description.json()["components"]["schemas"]
    assert len(description.json()["paths"]) == 6
    assert set(re.findall(r'"#/components/schemas/(\w+)"', description.text)) == set(schemas)
    assert schemas["TranslateAnswer"]["required"] == ["translatedText"]
