"""The HTML report: one page that holds its data, script and styles, for a file or for a notebook."""

import html
import json
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Literal

from nmt.alignment.links import WordAlignment
from nmt.files import replacing
from nmt.plots.entry import Entry
from nmt.plots.page_data import Sentence, describe_alignment, describe_entry
from nmt.plots.weights import Unit

Show = Literal["attention", "scores", "links"]

# Joined into one module, in this order, so each may use the names of those before it.
SCRIPTS = ["model.js", "svg.js", "heatmap.js", "lines.js", "sentence.js", "list.js", "main.js"]


def save_report(
    entries: Iterable[Entry], path: Path, title: str, show: Show = "attention", unit: Unit = "words"
) -> None:
    """`show` and `unit` say how the page opens. One entry is in memory at a time."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        file.writelines(_page(map(describe_entry, entries), title, show, unit))


def notebook_html(result: Entry | WordAlignment) -> str:
    """The page in a frame, which keeps its styles and ids apart from the notebook's."""
    if isinstance(result, WordAlignment):
        page = _page([describe_alignment(result)], "Word links", "links", "words")
    else:
        page = _page([describe_entry(result)], "Attention", "attention", "words")
    # The page fits the frame to itself where the notebook lets it, and otherwise scrolls.
    style = "width: 100%; height: 720px; border: 0"
    return f'<iframe title="nmt" style="{style}" srcdoc="{html.escape("".join(page))}"></iframe>'


def _page(sentences: Iterable[Sentence], title: str, show: Show, unit: Unit) -> Iterator[str]:
    head, tail = _asset("report.html").split("$sentences")
    yield Template(head).substitute(title=html.escape(title), show=show, unit=unit, css=_asset("report.css"))
    for index, sentence in enumerate(sentences):
        # With no "<" in the data, no text can end its script element or open a comment in it.
        data = json.dumps(sentence, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
        yield f",\n{data}" if index else data
    yield Template(tail).substitute(script="\n".join(map(_asset, SCRIPTS)))


def _asset(name: str) -> str:
    return files("nmt.plots").joinpath("page", name).read_text(encoding="utf-8")
