"""Keeps a stranger's run from executing the code that its config names."""

import shlex
from collections.abc import Collection
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from platformdirs import user_state_path

from atpil_ros.errors import AtpilError


def remember(code: Collection[str]) -> None:
    """Note that the user has trained with this code. Failing that, they can still name it."""
    with suppress(OSError):
        for path in code:
            _mark(path).parent.mkdir(parents=True, exist_ok=True)
            _mark(path).write_text(path, "utf-8")


def require(run: Path, code: Collection[str], trusted: Collection[str]) -> None:
    if unknown := [path for path in code if path not in trusted and not _mark(path).exists()]:
        raise AtpilError(
            f"{run} would run the code {', '.join(unknown)}, which you have not trained with. If "
            f"you trust it, add: {' '.join(f'--trust {shlex.quote(path)}' for path in unknown)}"
        )


def _mark(code: str) -> Path:
    return user_state_path("atpil_ros") / "trusted" / sha256(code.encode()).hexdigest()
