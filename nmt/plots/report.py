"""The HTML report: one page that holds its data, script and styles, for a file or for a notebook."""

import html
import json
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from string import Template

from nmt.base.links import WordAlignment
from nmt.base.results import Inspection
from nmt.documents.overwriting import Output
from nmt.plots.entry import AnyEntry, AttentionEntry
from nmt.plots.page_data import PageData, describe_alignment, describe_entry
from nmt.plots.weights import Level, Show

# Joined into one module, in this order, so each may use the names of those before it.
# The first list is all that another page needs to draw what `describe_entry` gives, with a `Viewer`.
DRAWING_SCRIPTS = [
    "model.js", "elements.js", "pointing.js", "words.js", "heatmap.js", "lines.js", "legend.js",
    "saving.js", "readout.js", "keyboard.js", "view.js", "viewer.js",
]  # fmt: skip
SCRIPTS = [*DRAWING_SCRIPTS, "list.js", "main.js"]


def save_report(
    entries: Iterable[AnyEntry],
    path: Path,
    title: str,
    show: Show = "attention",
    unit: Level = "words",
    left_out: Sequence[str] = (),
    overwrite: bool = False,
) -> None:
    """`show` and `unit` say how the page opens. One entry is in memory at a time."""
    save_page(_page(map(describe_entry, entries), title, show, unit, left_out), path, overwrite)


def save_page(parts: Iterable[str], path: Path, overwrite: bool) -> None:
    # A file's name need not be valid text.
    with (
        Output(path, overwrite).replacing() as partial,
        partial.open("w", encoding="utf-8", errors="replace") as file,
    ):
        file.writelines(parts)


def notebook_html(
    result: Inspection | WordAlignment, links: WordAlignment | None = None, confidence: float | None = None
) -> str:
    """The page in a frame, which keeps its styles and ids apart from the notebook's."""
    if isinstance(result, WordAlignment):
        page = _page([describe_alignment(result)], "Word links", "links", "words")
    else:
        entry = AttentionEntry(result, links, judged=confidence)
        page = _page([describe_entry(entry)], "Attention", "attention", "words")
    # The page fits the frame to itself where the notebook lets it, and otherwise scrolls.
    style = "width: 100%; height: 720px; border: 0"
    return f'<iframe title="nmt" style="{style}" srcdoc="{html.escape("".join(page))}"></iframe>'


def _page(
    sentences: Iterable[PageData], title: str, show: Show, unit: Level, left_out: Sequence[str] = ()
) -> Iterator[str]:
    texts = {"title": title, "show": show, "unit": unit}
    return page_parts(asset("report.html"), map(asset, SCRIPTS), sentences, texts, left_out)


def page_parts(
    main: str,
    scripts: Iterable[str],
    inputs: Iterable[PageData],
    texts: dict[str, str],
    left_out: Sequence[str],
) -> Iterator[str]:
    """`left_out` says which inputs are missing, and why. It is read last, so it may grow as `inputs` run."""
    frame = asset("frame.html").replace("$main", main).replace("$viewer", asset("viewer.html"))
    head, tail = frame.split("$inputs")
    escaped = {name: html.escape(text) for name, text in texts.items()}
    yield Template(head).substitute(escaped, css=asset("report.css"))
    for index, described in enumerate(inputs):
        yield (",\n" if index else "") + _embedded(described)
    yield Template(tail).substitute(left_out=_embedded(left_out), script="\n".join(scripts))


def _embedded(data: object) -> str:
    """With no "<" in the data, no text can end its script element or open a comment in it."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def asset(name: str) -> str:
    return files("nmt.plots").joinpath("page", name).read_text(encoding="utf-8")
