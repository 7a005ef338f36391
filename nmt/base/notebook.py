"""Lets a notebook show a result, although results draw nothing."""

from collections.abc import Callable
from typing import ClassVar


class Shown:
    view: ClassVar[Callable[..., str]]  # `nmt/__init__.py` points it to `nmt.plots`

    def _repr_html_(self) -> str | None:
        return Shown.view(self)
