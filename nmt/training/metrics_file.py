"""`logs/metrics.csv`: a row of numbers for each report and each validation."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from nmt.errors import NmtError
from nmt.system.files import replacing

METRICS = Path("logs", "metrics.csv")
LEARNING_CURVE = Path("logs", "learning-curve.png")
FIRST_COLUMNS = "step", "seconds", "loss", "learning_rate"

Row = dict[str, float]


class MetricsFile:
    def __init__(self, path: Path, more_columns: Sequence[str], step: int) -> None:
        """A run that resumes from `step` keeps the whole rows up to there. It repeats the later ones."""
        self.path, self.columns = path, (*FIRST_COLUMNS, *more_columns)
        self.rows: list[Row] = []
        header, *lines = _lines(path) or [""]
        earlier = self.columns[: header.count(",") + 1]  # an earlier release had fewer
        for line in lines[:-1]:  # what follows the last line break is torn
            with suppress(ValueError, KeyError):
                row = {name: float(cell) for name, cell in zip(earlier, line.split(","), strict=True) if cell}
                self.rows += [row] if row["step"] <= step else []
        with replacing(path) as partial:
            partial.write_text(
                ",".join(self.columns) + "\n" + "".join(map(self._line, self.rows)), newline=""
            )

    def append(self, row: Row) -> None:
        self.rows.append(row)
        try:
            with self.path.open("a", newline="") as file:
                file.write(self._line(row))
        except OSError as error:
            raise NmtError(
                f"Cannot write {self.path}: {error.strerror}. Free some space, and --resume."
            ) from error

    def _line(self, row: Row) -> str:
        formats = {"step": ".0f", "seconds": ".2f"}
        return (
            ",".join(
                format(row[name], formats.get(name, ".6g")) if name in row else "" for name in self.columns
            )
            + "\n"
        )


def is_foreign(path: Path) -> bool:
    return any(lines := _lines(path)) and not lines[0].startswith(",".join(FIRST_COLUMNS) + ",")


def _lines(path: Path) -> list[str]:
    """A crash can leave NULs in the place of the last rows."""
    return (
        path.read_text("utf-8-sig", errors="replace").replace("\0", "").split("\n") if path.is_file() else []
    )
