"""Loads a user's own class by its import path."""

import pkgutil
from typing import TypeVar

from atpil_ros.errors import AtpilError

T = TypeVar("T")


def load_class(path: str, base: type[T]) -> type[T]:
    try:
        found = pkgutil.resolve_name(path)
    except (ImportError, AttributeError) as error:
        raise AtpilError(
            f"cannot load '{path}': {error}. Install its package, or put its folder on PYTHONPATH."
        ) from None
    if not (isinstance(found, type) and issubclass(found, base)):
        raise AtpilError(f"'{path}' is not a subclass of {base.__module__}.{base.__name__}.")
    if missing := sorted(getattr(found, "__abstractmethods__", ())):
        raise AtpilError(f"'{path}' does not define {', '.join(missing)}.")
    return found
