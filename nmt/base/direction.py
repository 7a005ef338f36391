"""One way in which a model translates."""

from typing import NamedTuple


class Direction(NamedTuple):
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.source} to {self.target}"

    @classmethod
    def named(cls, name: str) -> "Direction":
        source, target = name.split(" to ")
        return cls(source, target)

    @property
    def reverse(self) -> "Direction":
        return Direction(self.target, self.source)
