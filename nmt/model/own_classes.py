"""Classes from outside the package. A model folder holds only their names, so loading it runs no code."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from nmt.base.errors import NmtError
from nmt.settings.definition import is_own_class

Part = TypeVar("Part")

_REGISTERED: dict[str, type[Any]] = {}


def register(own: type[Part]) -> type[Part]:
    """A decorator, which lets `model.encoder`, `model.decoder` or `model.attention` name this class."""
    if not is_own_class(own.__name__):
        raise NmtError(f"The name of the class {own.__name__} must begin with a capital letter. Rename it.")
    _REGISTERED[own.__name__] = own
    return own


def class_named(name: str, shipped: Mapping[str, Callable[..., Part]]) -> Callable[..., Part]:
    if found := shipped.get(name) or _REGISTERED.get(name):
        return found
    raise NmtError(
        f"The model needs the class {name}, which is not part of nmt ({', '.join(shipped)}). Give --import "
        "FILE.py, where it is defined under @nmt.register, or in Python import that file first."
    )
