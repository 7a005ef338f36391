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
