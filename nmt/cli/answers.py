"""What `caption` and `classify` give: a line for each input, and figures. A failure stops no other input."""

import argparse
import json
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nmt.base.errors import NmtError
from nmt.base.messages import say, warn
from nmt.cli import shared_flags
from nmt.cli.guard import warn_of_leftovers

if TYPE_CHECKING:
    from nmt.tasks.reports import Exhibit

Source = str | Path  # a text, or a file


def add_answer_options(parser: argparse.ArgumentParser, json_help: str) -> None:
    parser.add_argument(
        "--plot",
        type=Path,
        metavar="DIR",
        help="a folder for a figure of each input and report.html, or a .html name for only the report",
    )
    parser.add_argument("--json", action="store_true", help=json_help)
    shared_flags.add_overwrite(parser)
    shared_flags.add_network(parser)


class Answers:
    """Each result is printed as it comes, and is drawn then if at all, so that none is kept."""

    def __init__(
        self,
        results: Iterable[tuple[Source, Any]],
        keys: tuple[str, str],
        details: Callable[[Any], dict[str, Any]] | None,
        bar: AbstractContextManager[Callable[[int], object]],
    ) -> None:
        """`keys` name the input and the answer, which is an attribute of a result. `details` mean JSON."""
        self._results, self._keys, self._details, self._bar = results, keys, details, bar
        self._left_out: list[str] = []
        self._has_failed = False

    def print(self) -> None:
        deque(self._printed(), maxlen=0)
        self._finish()

    def print_and_plot(
        self,
        title: str,
        exhibit_of: Callable[[int, Any, Any], "Exhibit"],
        inputs: Iterable[Path],
        args: argparse.Namespace,
    ) -> None:
        from nmt.plots.figures import save_figure
        from nmt.tasks.reports import save_exhibits

        only_report, written = args.plot.suffix.lower() == ".html", []
        taken = {str(file.resolve()).casefold() for file in inputs}  # a figure must never replace one

        def exhibits() -> Iterator["Exhibit"]:
            for number, source, result in self._printed():
                exhibit = exhibit_of(number, source, result)
                if not only_report:
                    stem = source.stem if isinstance(source, Path) else f"{number:04}"
                    written.append(_take_name(args.plot, stem, taken))
                    save_figure(exhibit.figure(), written[-1], args.overwrite)
                yield exhibit

        report = args.plot if only_report else args.plot / "report.html"
        save_exhibits(title, exhibits(), report, self._left_out, args.overwrite)
        say(f"Wrote {args.plot}")
        warn_of_leftovers(args.plot, ["*-attention.png", "*-attention-[0-9]*.png"], written)
        self._finish()

    def _printed(self) -> Iterator[tuple[int, Source, Any]]:
        """Those that there is something to draw of."""
        with self._bar as advance:
            for number, (source, result) in enumerate(self._results, start=1):
                answer = "" if isinstance(result, NmtError) else getattr(result, self._keys[1])
                print(self._line(source, answer, result), flush=True)
                advance(1)
                if isinstance(result, NmtError):
                    self._left_out.append(f"Line {number}: " * isinstance(source, str) + str(result))
                    warn(f"nmt: {self._left_out[-1]}")
                    self._has_failed = True
                elif isinstance(source, str) and not answer:
                    self._left_out.append(f"Line {number} is blank.")
                else:
                    yield number, source, result

    def _line(self, source: Source, answer: str, result: Any) -> str:
        if not self._details:
            return answer
        details = {"error": str(result)} if isinstance(result, NmtError) else self._details(result)
        return json.dumps({self._keys[0]: str(source), self._keys[1]: answer} | details, ensure_ascii=False)

    def _finish(self) -> None:
        if self._has_failed:
            sys.exit(2)


def _take_name(folder: Path, stem: str, taken: set[str]) -> Path:
    """Not the stem alone, which a photo in the folder may have."""
    endings = chain([""], (f"-{number}" for number in count(2)))
    paths = (folder / f"{stem}-attention{ending}.png" for ending in endings)
    path = next(path for path in paths if str(path.resolve()).casefold() not in taken)
    taken.add(str(path.resolve()).casefold())
    return path
