"""The requests are those that Weblate 2026.10.1 sent in benchmarks/check_weblate."""

import asyncio
import json
from pathlib import Path

import pytest

import nmt
from nmt.base.direction import Direction
from nmt.base.errors import NmtError
from nmt.search.search_options import SearchOptions
from nmt.server.protocol import TranslateRequest
from nmt.server.served_models import ServedModels
from nmt.server.service import Service
from nmt.text.weblate_codes import CODE

REQUESTS = json.loads(Path(__file__).with_name("weblate_requests.json").read_text())


def test_every_code_comes_back_once(server):
    for method, path, fields in map(dict.values, REQUESTS):
        response = server.request(method, path[1:], json=fields and fields | {"target": "de"})
        assert response.ok
        if fields:
            for text, translation in zip(fields["q"], response.json()["translatedText"], strict=True):
                assert sorted(CODE.findall(translation)) == sorted(CODE.findall(text))
                assert "[" not in CODE.sub("", translation)


def test_it_gets_its_own_list_of_languages(server):
    listed = server.request("GET", "languages", headers={"User-Agent": "Weblate/2026.10.1"}).json()
    assert {"de", "de-Latn"} < {one["code"] for one in listed}


def test_a_pair_of_codes_is_placed_as_tags_are(server):
    answer = server.translate("The man sees a [X15X]red[X21X] ball.")
    assert answer == {"translatedText": "Der Mann sieht einen [X15X]roten[X21X] Ball."}


@pytest.mark.parametrize(("code", "asked"), [("pt_BR", "pt-BR"), ("zh_TW", "zh-Hant"), ("deu", "de")])
def test_it_finds_a_language_under_its_own_spelling(taught_model, code, asked):
    translator = nmt.Translator.load(taught_model, threads=1)
    translator.directions = [Direction("en", code)]
    models = ServedModels([translator])
    assert asked in [one.code for one in models.languages_for_weblate()]
    assert models.directions("en", asked) == [("en", code)]


def test_its_test_passes_without_that_direction_and_nothing_else_does(directions_model):
    translator = nmt.Translator.load(directions_model, source_lang="gsw", target_lang="en", threads=1)
    service, test = Service([translator], SearchOptions(), 1), REQUESTS[1]["json"]
    assert asyncio.run(service.translate(TranslateRequest(**test))).translated_text == ["test"]
    with pytest.raises(NmtError, match="No model translates en to de"):
        asyncio.run(service.translate(TranslateRequest(**test | {"q": ["test", "more"]})))
