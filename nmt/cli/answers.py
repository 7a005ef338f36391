"""What `caption` and `classify` give: a line for each input, and figures. A failure stops no other input."""

import json
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any, Generic, TypeVar

from nmt.base.messages import say, warn
from nmt.cli.guard import warn_of_leftovers

PLOT_HELP = "a folder for a figure of each input and report.html, or a .html name for only the report"

Shown = TypeVar("Shown")


@dataclass(frozen=True)
class Answer(Generic[Shown]):
    line: str | dict[str, Any]  # a dict is printed as JSON
    shown: Shown | None = None  # what `--plot` draws
    failure: str = ""


def print_answers(
    answers: Iterable[Answer[Shown]],
    bar: AbstractContextManager[Callable[[int], object]],
    plot: Callable[[Iterator[Shown], list[str]], None] | None,
) -> None:
    """`plot` gets each result as it is printed, so that none is kept, and a list of what is left out.

    A failure exits with 2 at the end.
    """
    failed, left_out = False, list[str]()

    def printed() -> Iterator[Shown]:
        nonlocal failed
        with bar as advance:
            for number, answer in enumerate(answers, start=1):
                line = answer.line
                print(line if isinstance(line, str) else json.dumps(line, ensure_ascii=False), flush=True)
                advance(1)
                if answer.failure:
                    warn(f"nmt: {answer.failure}")
                    failed = True
                if answer.shown is not None:
                    yield answer.shown
                elif plot:
                    left_out.append(answer.failure or f"Line {number} is blank.")

    if plot:
        plot(printed(), left_out)
    else:
        deque(printed(), maxlen=0)
    if failed:
        sys.exit(2)


class FigureNames:
    """Where `--plot` puts its report, and the figure of each input file."""

    def __init__(self, output: Path, inputs: Iterable[Path], overwrite: bool) -> None:
        self.overwrite = overwrite
        self.folder, self.only_report = output, output.suffix.lower() == ".html"
        self.report = output if self.only_report else output / "report.html"
        self._taken = {str(file.resolve()).casefold() for file in inputs}  # a figure must never replace one
        self._written: list[Path] = []

    def next_for(self, stem: str) -> Path:
        """Not the stem alone, which a photo in the folder may have."""
        endings = chain([""], (f"-{number}" for number in count(2)))
        paths = (self.folder / f"{stem}-attention{ending}.png" for ending in endings)
        path = next(path for path in paths if str(path.resolve()).casefold() not in self._taken)
        self._taken.add(str(path.resolve()).casefold())
        self._written.append(path)
        return path

    def announce(self) -> None:
        say(f"Wrote {self.folder}")
        warn_of_leftovers(self.folder, ["*-attention.png", "*-attention-[0-9]*.png"], self._written)
