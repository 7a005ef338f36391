"""The page at /, and what it draws for a text. Both are put together from the parts of the report."""

import base64
import hashlib
from importlib.resources import files
from statistics import fmean
from string import Template

import numpy as np
from starlette.responses import HTMLResponse

from nmt.base.errors import NmtError
from nmt.plots.entry import AttentionEntry
from nmt.plots.entry_maker import EntryMaker
from nmt.plots.page_data import PageData, describe_entry
from nmt.plots.report import DRAWING_SCRIPTS, asset
from nmt.search.search_options import SearchOptions
from nmt.translation.translator import Translator

SCRIPTS = ["asking.js", "languages.js", "dropping.js", "typing.js", "live.js"]  # in order, as in the report


def live_page() -> HTMLResponse:
    script = "\n".join([*map(asset, DRAWING_SCRIPTS), *map(_own, SCRIPTS)])
    css = asset("report.css") + _own("live.css")
    page = Template(_own("live.html")).substitute(css=css, viewer=asset("viewer.html"), script=script)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "connect-src 'self'; img-src data:"
    )
    return HTMLResponse(page, headers={"Content-Security-Policy": policy, "Cache-Control": "no-cache"})


def _own(name: str) -> str:
    return files("nmt.server").joinpath("page", name).read_text(encoding="utf-8")


class DrawingTask:
    """For the batcher. It draws a text's lines as one, with the given translation or the model's own."""

    def __init__(self, translator: Translator, search: SearchOptions) -> None:
        self._maker, self._search = EntryMaker(translator), search

    def __call__(self, pairs: list[tuple[str, str | None]]) -> list[PageData]:
        return [_described(self._entries(*pair)) for pair in pairs]

    def _entries(self, source: str, target: str | None) -> list[AttentionEntry]:
        if not self._maker.translator.model.has_attention:
            raise NmtError("This model has no attention, so there is nothing to draw.")
        if target is None:
            results = list(self._maker.of_lines(_lines_of(source), self._search))
        else:
            results = list(self._maker.of_pairs(_paired(_lines_of(source), _lines_of(target)), None))
        if entries := [one for one in results if isinstance(one, AttentionEntry)]:
            return entries
        raise next((one for one in results if isinstance(one, NmtError)), NmtError("The text is blank."))


def _lines_of(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]


def _paired(sources: list[str], targets: list[str]) -> list[tuple[str, str]]:
    if len(sources) == len(targets):
        return list(zip(sources, targets, strict=True))
    return [(" ".join(sources), " ".join(targets))]


def _described(entries: list[AttentionEntry]) -> PageData:
    """`probability` means the same for the model's translation and for an edited one, so they compare."""
    lines = list(map(describe_entry, entries))
    probabilities = np.concatenate([entry.inspection.probabilities for entry in entries])
    judged = [entry.judged for entry in entries if entry.judged is not None]
    return {
        "note": lines[0]["note"],
        "sentences": [sentence for line in lines for sentence in line["sentences"]],
        "uncovered": fmean(line["uncovered"] for line in lines),
        "probability": float(np.exp(np.log(probabilities.clip(min=1e-30)).mean())),
        "confidence": fmean(judged) if judged else None,
    }
