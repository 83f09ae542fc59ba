"""Runs independent jobs on the cores that the process may use."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch

T = TypeVar("T")
MOST_THREADS = 3
"""Our tensors are small, so more would only wait for the interpreter's lock."""


def in_threads(jobs: Sequence[Callable[[], T]]) -> Iterator[T]:
    """Yield the jobs' results in order. They must not depend on which job runs first."""
    threads = min(MOST_THREADS, os.cpu_count() or 1)
    pool = ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))
    try:
        yield from pool.map(lambda job: job(), jobs)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
