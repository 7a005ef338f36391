"""The one channel for progress and warnings: the logger `nmt`, which writes to standard error."""

import logging
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

logger = logging.getLogger("nmt")
say, warn = logger.info, logger.warning


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if any(getattr(handler, "stream", None) is sys.stderr for handler in logging.root.handlers):
            return  # the program's own logging shows it
        try:
            if bars := sys.modules.get("tqdm"):
                bars.tqdm.write(self.format(record), file=sys.stderr)  # above any bar, and not through it
            else:
                print(self.format(record), file=sys.stderr)
            sys.stderr.flush()
        except OSError:  # a closed terminal must not stop a run from saving
            pass


logger.addHandler(_StandardError())
logger.setLevel(logger.level or logging.INFO)


@contextmanager
def only_errors() -> Iterator[None]:
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(level)


def shows_bars() -> bool:
    return sys.stderr.isatty() and logger.isEnabledFor(logging.INFO)


@contextmanager
def progress(
    action: str, unit: str, total: int | None = None, hidden: bool = False
) -> Iterator[Callable[[int], object]]:
    """Gives a function to call with the number of units just done. The bar appears after half a second."""
    if hidden or not shows_bars():
        yield lambda done: None
        return
    from tqdm import tqdm  # a pipe's first answer need not wait for this import

    with tqdm(desc=action, unit=f" {unit}", total=total, leave=False, delay=0.5) as bar:
        yield bar.update


def report_skipped(skipped: Mapping[str, int]) -> None:
    for reason, count in sorted(skipped.items(), key=lambda item: -item[1]):
        warn(f"Skipped {count:,}: {reason}")
