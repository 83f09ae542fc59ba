"""Active third-person imitation learning (Klein et al., arXiv 2312.16365) for ROS 2."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from atpil_ros.policy import Policy


def load_policy(run: str | Path) -> "Policy":
    """Return a run's policy: a callable from a NumPy observation, or a batch, to the action."""
    # Imported here so that the command line starts at once.
    from atpil_ros.runs.folder import RunFolder

    return RunFolder(Path(run)).policy()
