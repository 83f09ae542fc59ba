"""Keeps Python from searching PyTorch's many objects for cycles again and again."""

import atexit
import gc

YOUNG_OBJECTS = 20_000


def collect_seldom() -> None:
    """For our own processes. A program that imports us keeps its own settings."""
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)
