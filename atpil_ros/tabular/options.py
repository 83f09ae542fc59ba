"""The settings of the experiments. The command line imports this, so it stays free of NumPy."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from atpil_ros.errors import AtpilError

Ties: TypeAlias = Literal["random", "seek", "avoid"]
Targets: TypeAlias = Literal["mean", "ridge"]


@dataclass(frozen=True)
class Options:
    worlds: int = 100
    """How many random grid worlds."""
    demos: int = 60
    """How many demonstrations in each."""
    seed: int = 0
    """Decides the worlds, perspectives, demonstrations and tie costs."""
    ties: Ties = "random"
    """Among equally good matches: an arbitrary one, or one that seeks or avoids objects."""
    targets: Targets = "mean"
    """Match each perspective's own mean (the paper), or the ridge estimate that pools them."""
    shuffle: bool = False
    """List the perspectives in a random order in each world."""

    def __post_init__(self) -> None:
        for name, least in (("worlds", 1), ("demos", 1), ("seed", 0)):
            if getattr(self, name) < least:
                raise AtpilError(f"{name}: must be at least {least}, got {getattr(self, name)}")
        for name, choices in (("ties", get_args(Ties)), ("targets", get_args(Targets))):
            if getattr(self, name) not in choices:
                raise AtpilError(f"{name}: must be one of {choices}, got {getattr(self, name)!r}")
