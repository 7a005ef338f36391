"""Sharing out a number of seconds among steps that can each stop early."""

import math
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


class Allowance:
    def __init__(self, seconds: float | None) -> None:
        """With None, there is no end to it."""
        self._end = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def within(self, items: Iterable[Item], share: float, at_least: int = 1) -> Iterator[Item]:
        """The items, until making and using them has taken that share of the time that is left."""
        deadline = time.monotonic() + share * self.left
        for given, item in enumerate(items, start=1):
            yield item
            if given >= at_least and time.monotonic() > deadline:
                return
