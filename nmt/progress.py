"""Progress, on standard error. Bars show only where that is a terminal."""

import sys

from tqdm import tqdm


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)
    sys.stderr.flush()


def progress_bar(action: str, unit: str, total: int | None = None, hidden: bool = False) -> tqdm:
    """It appears after half a second, so quick work shows nothing."""
    return tqdm(desc=action, unit=f" {unit}", total=total, disable=hidden or None, leave=False, delay=0.5)
