"""Where `--plot` puts its report, and the figure of each input file."""

from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path

from nmt.cli.guard import warn_of_leftovers
from nmt.system.messages import say

PLOT_HELP = "a folder for a figure of each input and report.html, or a .html name for only the report"


class FigureNames:
    def __init__(self, output: Path, inputs: Iterable[Path]) -> None:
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
