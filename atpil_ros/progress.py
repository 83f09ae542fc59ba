"""Progress on stderr: a bar on a terminal, plain lines anywhere else."""

import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

from rich.console import Console
from rich.progress import track as track_with_bar

T = TypeVar("T")
PLAIN_LINES = 10


def track(items: Sequence[T], label: str) -> Iterator[T]:
    """Yield the items, and show how many of them are done."""
    if sys.stderr.isatty():
        yield from track_with_bar(items, f"{label:<10}", console=Console(stderr=True))
        return
    total = len(items)
    for done, item in enumerate(items, start=1):
        yield item
        if done * PLAIN_LINES // total > (done - 1) * PLAIN_LINES // total:
            print(f"{label}: {done}/{total}", file=sys.stderr, flush=True)
