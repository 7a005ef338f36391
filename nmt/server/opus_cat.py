"""The protocol of OPUS-CAT's plug-ins, by which Trados, memoQ and OmegaT reach a local engine."""

import asyncio
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from pydantic import Field

from nmt.base.direction import Direction
from nmt.base.errors import NmtError
from nmt.base.links import WordPair
from nmt.server.endpoint import Fields, Work
from nmt.server.protocol import Keyed, TranslateRequest, WordLink
from nmt.server.service import Service, checked_size
from nmt.text.languages import primary_language
from nmt.text.words import word_spans

PREFIX = "/MTRestService/"
OWN_NAMES = {"tokencode": "api_key", "srclangcode": "source", "trglangcode": "target"}
# Trados writes these for its tags, with a space on each side. The alignment lets it put the tags back.
TAG_WORDS = re.compile(r"(?<! ) ++(?:(?:PLACEHOLDER|TAGPAIRSTART|TAGPAIREND)(?: ++|$))++")
SPACE, SENTENCEPIECE = "▁", 1  # the number of that way to write segments


class Call(Keyed):
    @staticmethod
    def named(fields: Fields) -> Fields:
        return {OWN_NAMES.get(name.lower(), name.lower()): value for name, value in fields.items()}


class PairCall(Call):
    source: str = Field(max_length=40, title="srcLangCode", description="a language's code")
    target: str = Field(max_length=40, title="trgLangCode", description="a language's code")


class TextCall(PairCall):
    input: str = Field("", description="a text")


class BatchCall(PairCall):
    list_name = "input"
    input: list[str] = Field(description="a JSON list of texts as the body")


class OpusCat:
    def __init__(self, service: Service) -> None:
        self._service, self._models = service, service.models
        # Trados knows only a language's shortest code, and cuts a pair at its hyphen.
        self._pairs: dict[str, Direction] = {}
        for direction in self._models.translators:
            self._pairs.setdefault("-".join(map(primary_language, direction)), direction)

    def actions(self) -> dict[str, tuple[type[Call], Work]]:
        return {
            "ListSupportedLanguagePairs": (Call, self._list_pairs),
            "GetLanguagePairModelTags": (PairCall, self._list_tags),
            "CheckModelStatus": (PairCall, self._check_status),
            "PreOrderBatch": (BatchCall, self._pre_order),
            "Translate": (TextCall, self._translate),
            "TranslatePost": (TextCall, self._translate_post),
            "TranslateJson": (TextCall, self._translate_json),
        }

    async def _list_pairs(self, *_: object) -> list[str]:
        return list(self._pairs)

    async def _list_tags(self, *_: object) -> list[str]:
        """A tag chooses among the models of one direction, and here there is only one."""
        return []

    async def _check_status(self, call: PairCall, _: object) -> str:
        """Trados shows this for each pair of a project, and would take an error for a broken engine."""
        try:
            return f"A model translates {self._direction(call)}."
        except NmtError as error:
            return str(error)

    async def _pre_order(self, call: BatchCall, _: object) -> str:
        """It spares a slow engine's users the wait. Here a segment takes no longer than looking it up."""
        checked_size(call.input)
        self._direction(call)
        return ""

    async def _translate(self, call: TextCall, _: object) -> str:
        return (await self._translated(call, with_links=False))[1]

    async def _translate_post(self, call: TextCall, request: object) -> Fields:
        return {"translation": await self._translate(call, request)}

    async def _translate_json(self, call: TextCall, _: object) -> Fields:
        return await asyncio.to_thread(_aligned, *await self._translated(call, with_links=True))

    async def _translated(self, call: TextCall, with_links: bool) -> tuple[str, str, Any]:
        """The text that the model got, its translation, and any links."""
        checked_size([call.input])
        direction, text = self._direction(call), without_tag_words(call.input)
        translator = self._models.translators.get(direction)
        links = with_links and translator is not None and translator.model.has_attention
        request = TranslateRequest.model_validate({"q": text, "links": links, **direction._asdict()})
        answer = await self._service.translate(request)
        return text, str(answer.translated_text), answer.links or []

    def _direction(self, call: PairCall) -> Direction:
        try:
            return self._models.directions(call.source, call.target)[0]
        except NmtError:
            if listed := self._pairs.get(f"{call.source}-{call.target}"):  # zh, for a model of zh-Hant
                return listed
            raise


def without_tag_words(text: str) -> str:
    """A space is left where the original had one, and where two words would run together."""

    def gap(tags: re.Match[str]) -> str:
        around = text[tags.start() - 1 : tags.start()], text[tags.end() : tags.end() + 1]
        had_space = tags[0].count(" ") > 2 * len(tags[0].split())
        return " " if all(around) and (had_space or all(map(str.isalnum, around))) else ""

    return TAG_WORDS.sub(gap, text)


def _aligned(source: str, translation: str, links: Sequence[WordLink]) -> Fields:
    sources, targets = _segments(source), _segments(translation)
    source_ends, target_ends = (list(accumulate(map(len, side))) for side in (sources, targets))
    pairs = {
        (bisect_right(source_ends, one.source[0]), bisect_right(target_ends, one.target[0])) for one in links
    }
    # The plug-ins fail on a tag if there is no link at all, so without any the words keep their order.
    pairs = pairs or {(number, number * len(targets) // len(sources)) for number in range(len(sources))}
    sources, targets = (
        [one.replace(" ", SPACE) for one in (f" {side[0]}", *side[1:])] for side in (sources, targets)
    )
    return {
        "translation": translation,
        "Translation": translation,
        "RawTranslation": " ".join(targets),
        "SegmentedSourceSentence": sources,
        "SegmentedTranslation": targets,
        "SegmentedAlignmentSourceToTarget": _by_first(pairs),
        "SegmentedAlignmentTargetToSource": _by_first((target, source) for source, target in pairs),
        "AlignmentString": " ".join(f"{source}-{target}" for source, target in sorted(pairs)),
        "Segmentation": SENTENCEPIECE,
    }


def _segments(text: str) -> list[str]:
    """Each word with the space before it. The plug-ins join them, so together they are the whole text."""
    cuts = [end for _, end in word_spans(text)[:-1]]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


def _by_first(pairs: Iterable[WordPair]) -> dict[int, list[int]]:
    found = defaultdict(list)
    for first, second in sorted(pairs):
        found[first].append(second)
    return found
