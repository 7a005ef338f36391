"""One line for each input, where an input that fails is named and the rest go on."""

import json
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from nmt.system.messages import warn

Shown = TypeVar("Shown")


@dataclass(frozen=True)
class Answer(Generic[Shown]):
    line: str | dict[str, Any]  # a dict is printed as JSON
    shown: Shown | None = None  # what `--plot` draws
    failure: str = ""


def print_answers(
    answers: Iterable[Answer[Shown]],
    bar: AbstractContextManager[Callable[[int], object]],
    plot: Callable[[Iterator[Shown]], None] | None,
) -> None:
    """`plot` gets each result as it is printed, so that none is kept. A failure exits with 2 at the end."""
    failed = False

    def printed() -> Iterator[Shown]:
        nonlocal failed
        with bar as advance:
            for answer in answers:
                line = answer.line
                print(line if isinstance(line, str) else json.dumps(line, ensure_ascii=False), flush=True)
                advance(1)
                if answer.failure:
                    warn(f"nmt: {answer.failure}")
                    failed = True
                elif answer.shown is not None:
                    yield answer.shown

    if plot:
        plot(printed())
    else:
        deque(printed(), maxlen=0)
    if failed:
        sys.exit(2)
