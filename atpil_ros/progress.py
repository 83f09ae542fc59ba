"""Progress on stderr: a bar on a terminal, plain lines anywhere else."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from operator import length_hint
from typing import TypeVar

from rich.console import Console
from rich.progress import track as track_with_bar

T = TypeVar("T")
PLAIN_LINES = 10
_silent = ContextVar("silent", default=False)


@contextmanager
def silenced() -> Iterator[None]:
    token = _silent.set(True)
    try:
        yield
    finally:
        _silent.reset(token)


def say(lines: Iterable[str]) -> None:
    if not _silent.get():
        print(*lines, sep="\n", file=sys.stderr, flush=True)


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, and show how many of them are done. An iterator needs its total."""
    total = total or length_hint(items)
    if _silent.get():
        yield from items
        return
    if sys.stderr.isatty():
        yield from track_with_bar(items, f"{label:<10}", total, console=Console(stderr=True))
        return
    for done, item in enumerate(items, start=1):
        yield item
        if done * PLAIN_LINES // total > (done - 1) * PLAIN_LINES // total:
            print(f"{label}: {done}/{total}", file=sys.stderr, flush=True)
