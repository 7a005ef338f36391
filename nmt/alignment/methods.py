"""The names of the ways to choose links. The command line reads them before it imports NumPy."""

from typing import Literal, get_args

Method = Literal["mean", "intersection", "union", "grow-diag-final-and"]
METHODS: tuple[Method, ...] = get_args(Method)
