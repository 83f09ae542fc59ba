"""Faults that are shown to users without a traceback."""

import logging
from collections.abc import Collection
from difflib import get_close_matches
from functools import cache

warn_once = cache(logging.getLogger("atpil").warning)


class AtpilError(Exception):
    """A fault that the user can mend. The message names the thing, the cause and the way out."""


class Stopped(AtpilError):
    """A fault that leaves a run fit to be resumed, once it is mended."""


class CameraLost(Stopped):
    def __init__(self, view: str, cause: str):
        super().__init__(cause)
        self.view = view


def not_one_of(kind: str, given: str, known: Collection[str]) -> str:
    """Word the message for a name that is not among the known ones."""
    if close := get_close_matches(given, known, n=1):
        return f"unknown {kind} '{given}'. Did you mean '{close[0]}'?"
    return f"unknown {kind} '{given}'. Choose from: {', '.join(known)}."
