"""Lets a notebook show a result, although results draw nothing."""

from collections.abc import Callable
from typing import Any, ClassVar


class Shown:
    view: ClassVar[Callable[[Any], str | None]]  # `nmt/__init__.py` points it to `nmt.plots`

    def _repr_html_(self) -> str | None:
        return Shown.view(self)
