"""Has the cameras film the robot's play."""

import logging
from itertools import chain

import numpy as np

from atpil_ros.errors import AtpilError
from atpil_ros.footage.framing import Framing, close_up
from atpil_ros.footage.take import Take
from atpil_ros.learning.grounded.background import moving_pixels
from atpil_ros.learning.grounded.play import Play
from atpil_ros.learning.interfaces import Rig
from atpil_ros.progress import track
from atpil_ros.settings.learning import LEAST_PLAY
from atpil_ros.tasks.task import Task

PREVIEW = 10
"""Episodes in the first look."""


def film_play(
    task: Task, rig: Rig, count: int, rng: np.random.Generator
) -> tuple[dict[str, Framing], list[Take]]:
    """Return the framing of each camera in which something moves, and the play that they filmed."""
    play = Play(task, count, rng)
    preview = list(rig.record("preview", dict.fromkeys(rig.views, Framing()), PREVIEW, play))
    framings = {}
    for view in rig.views:
        clips = [take.clips[view].values for take in preview if view in take.clips]
        if not clips:
            logging.getLogger("atpil").warning(f"camera '{view}' gave no usable frame of play.")
        elif (moving := moving_pixels(np.concatenate(clips))).any():
            framings[view] = close_up(moving)
    if not framings:
        raise all_blank(rig, "nothing moved in any frame while the robot played")

    played = [take for take in preview if take.robot is not None]
    rest = rig.record("play", framings, count - len(played), play)
    kept = played if set(framings.values()) == {Framing()} else []
    takes = list(track(chain(kept, rest), "play", count - len(played) + len(kept)))
    if len(takes) < LEAST_PLAY // 2:
        raise AtpilError(
            f"there are only {len(takes)} episodes of play. Record at least {LEAST_PLAY}, "
            "and 150 for a good policy."
        )
    return framings, takes


def all_blank(rig: Rig, cause: str) -> AtpilError:
    return AtpilError(
        f"every camera is blank ({', '.join(rig.views)}): {cause}. "
        "Point at least one camera at the robot and its task."
    )
