"""Loads a user's own code by its import path: `module:name`, or `file.py:name`."""

import importlib.util
import sys
from functools import cache
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from atpil_ros.errors import AtpilError

T = TypeVar("T")


@cache
def load_module(name: str) -> ModuleType:
    try:
        return _run_file(Path(name)) if name.endswith(".py") else importlib.import_module(name)
    except (ImportError, OSError, SyntaxError) as error:
        raise AtpilError(
            f"cannot load '{name}': {error}. Put its file beside the config, install its package, "
            "or put its folder on PYTHONPATH."
        ) from None


def _run_file(path: Path) -> ModuleType:
    """Under a name of its own, since `task.py` may be in many folders, and `code.py` in Python."""
    spec = importlib.util.spec_from_file_location(f"atpil_own_{len(sys.modules)}", path)
    assert spec and spec.loader
    sys.path.append(str(path.parent))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def load(path: str) -> Any:
    module, _, name = path.rpartition(":")
    loaded = load_module(module)
    try:
        return attrgetter(name)(loaded)
    except AttributeError as error:
        raise AtpilError(f"cannot load '{path}': it has no attribute '{error.name}'.") from None


def load_class(path: str, base: type[T]) -> type[T]:
    found = load(path)
    if not (isinstance(found, type) and issubclass(found, base)):
        raise AtpilError(f"'{path}' is not a subclass of {base.__module__}.{base.__name__}.")
    if missing := sorted(getattr(found, "__abstractmethods__", ())):
        raise AtpilError(f"'{path}' does not define {', '.join(missing)}.")
    return found
