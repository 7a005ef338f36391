"""The requests are those that the plug-ins' sources make."""

import pytest

from nmt.server.opus_cat import without_tag_words
from tests.server.running import EINS, ONE

PAIR = {"tokenCode": "0", "srcLangCode": "en", "trgLangCode": "de", "modelTag": ""}


def get(server, action, headers=None, **fields):
    return server.request("GET", f"MtRestService/{action}", params=PAIR | fields, headers=headers)


def test_trados_finds_the_engine(server):
    assert server.request("GET", "MTRestService/ListSupportedLanguagePairs").json() == [
        *("en-de", "en-gsw", "de-en", "gsw-en")
    ]
    assert get(server, "GetLanguagePairModelTags").json() == []
    assert get(server, "CheckModelStatus").json() == "A model translates en to de."
    missing = get(server, "CheckModelStatus", trgLangCode="fi")
    assert missing.ok and missing.json().startswith("No model translates en to fi.")
    assert server.post("MtRestService/PreOrderBatch", params=PAIR, json=[ONE]).status_code == 200


def test_every_client_gets_the_translation(server):
    trados = get(server, "TranslateJson", {"Content-Type": "application/json"}, input=ONE)
    memoq = get(server, "TranslateJson", input=ONE, srcLangCode="eng-GB", trgLangCode="ger", modelTag='""')
    omegat = get(server, "TranslateJson", input=ONE, srcLangCode="EN-US", trgLangCode="DE")
    assert trados.json()["Translation"] == memoq.json()["translation"] == omegat.json()["translation"] == EINS
    lower = {name.lower(): value for name, value in PAIR.items()} | {"INPUT": ONE}
    assert server.request("GET", "mtrestservice/TRANSLATE", params=lower).json() == EINS
    assert server.post("MTRestService/TranslatePost", data=lower).json() == {"translation": EINS}


def test_the_alignment_carries_a_tag_to_its_word(server):
    found = get(server, "TranslateJson", input="The man sees a  TAGPAIRSTART red TAGPAIREND  ball.").json()
    assert found["SegmentedSourceSentence"] == ["▁The", "▁man", "▁sees", "▁a", "▁red", "▁ball", "."]
    assert found["SegmentedTranslation"][found["SegmentedAlignmentSourceToTarget"]["4"][0]] == "▁roten"
    assert found["SegmentedAlignmentTargetToSource"]["4"] == [4]
    assert "4-4" in found["AlignmentString"].split() and found["translation"] == EINS


@pytest.mark.parametrize("text", ["", " ", "42", f"🙂 {ONE}  <g1>{ONE}</g1>\n{ONE} "])
def test_the_segments_are_the_whole_text_and_some_are_linked(server, text):
    found = get(server, "TranslateJson", input=text).json()
    sides = found["SegmentedSourceSentence"], found["SegmentedTranslation"]
    assert ["".join(side).replace("▁", " ")[1:] for side in sides] == [text, found["translation"]]
    links = found["SegmentedAlignmentSourceToTarget"]
    assert links and all(int(one) < len(sides[0]) and max(links[one]) < len(sides[1]) for one in links)


@pytest.mark.parametrize(
    ("sent", "text"),
    [
        (" TAGPAIRSTART  TAGPAIRSTART Note TAGPAIREND  TAGPAIREND : go", "Note: go"),
        ("one PLACEHOLDER two  PLACEHOLDER  three PLACEHOLDER ", "one two three"),
        ("( TAGPAIRSTART this TAGPAIREND ) PLACEHOLDERS", "(this) PLACEHOLDERS"),
    ],
)
def test_trados_words_for_tags_are_left_out(sent, text):
    assert without_tag_words(sent) == text


def test_the_origins_and_the_limits_apply(server):
    def status(**headers):
        return get(server, "Translate", headers, input=ONE).status_code

    assert status(Origin="https://friend.example") == status(Host="localhost:8500") == 200
    assert status(Origin="https://other.example") == status(Host="rebound.example") == 403
    assert status(**{"Sec-Fetch-Site": "cross-site"}) == 403
    assert get(server, "TranslateJson", input="a" * 100_001).status_code == 413
    assert server.post("MtRestService/PreOrderBatch", params=PAIR, json=[""] * 1001).status_code == 413
    assert "srcLangCode is missing" in get(server, "Translate", srcLangCode="").json()["error"]
    assert get(server, "Translate", trgLangCode="fi").status_code == 400
