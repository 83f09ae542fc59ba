"""Has the cameras film the robot's play."""

import logging
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from atpil_ros.errors import AtpilError
from atpil_ros.footage.framing import UNTOUCHED, Framing, close_up
from atpil_ros.footage.take import Take
from atpil_ros.learning.grounded.background import moving_pixels
from atpil_ros.learning.grounded.play import Play
from atpil_ros.learning.grounded.screening import best_few, glance
from atpil_ros.learning.interfaces import Rig
from atpil_ros.progress import track
from atpil_ros.settings.learning import LEAST_PLAY
from atpil_ros.tasks.task import Task

PREVIEW = 10
"""Episodes in the first look."""
SCREENING = 30
"""Episodes from which too many cameras are screened."""
SCREENED_FRAMES = 500


class Footage(NamedTuple):
    cameras: list[str]
    framings: dict[str, Framing]
    """Those of the cameras that are worth an encoder."""
    takes: list[Take]
    screened_out: list[str]


def film_play(
    task: Task, rig: Rig, count: int, most_cameras: int, rng: np.random.Generator
) -> Footage:
    """Film with all cameras at first, and then with the few that are most promising."""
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
        raise all_blank(rig.views, "nothing moved in any frame while the robot played")

    played = [take for take in preview if take.robot is not None]
    reusable = all(framing.is_plain_crop for framing in framings.values())
    takes = [take.framed(framings) for take in played if reusable]
    left, moved = count - len(played), list(framings)
    sizes = {view: clip.values.shape[1:] for take in preview for view, clip in take.clips.items()}
    del preview, played

    def film(count: int) -> Iterator[Take]:
        for take in rig.record("play", framings, count, play):
            # A stored run may have its first play from a version that left small frames whole.
            yield take.framed(
                {
                    view: framings[view]
                    if framings[view].is_plain_crop and clip.values.shape[1:] == sizes[view]
                    else UNTOUCHED
                    for view, clip in take.clips.items()
                    if view in framings
                }
            )

    if len(framings) > most_cameras:
        left -= (more := min(left, SCREENING - len(takes)))
        takes += film(more)
        framings = {view: framings[view] for view in _screen(task, takes, moved, most_cameras)}
        takes = [take.framed(dict.fromkeys(framings, UNTOUCHED)) for take in takes]
    takes += track(film(left), "play", left)
    if len(takes) < LEAST_PLAY // 2:
        raise AtpilError(
            f"there are only {len(takes)} episodes of play. Record at least {LEAST_PLAY}, "
            "and 150 for a good policy."
        )
    return Footage(rig.views, framings, takes, [view for view in moved if view not in framings])


def _screen(task: Task, takes: list[Take], views: list[str], count: int) -> list[str]:
    informations = {}
    for view in track(views, "screening"):
        filmed = [
            (take.clips[view], take.robot) for take in takes if take.robot and view in take.clips
        ]
        stride = 1 + sum(len(clip) for clip, _ in filmed) // SCREENED_FRAMES
        samples = [
            (frame, position, episode)
            for episode, (clip, robot) in enumerate(filmed)
            for frame, position in zip(
                clip.values[::stride], robot.at(clip.times[::stride]), strict=True
            )
            if not np.isnan(position[0])
        ]
        if len(filmed) > 2 and samples:
            frames, positions, episodes = map(np.array, zip(*samples, strict=True))
            truth = task.landmarks(positions)
            informations[view] = glance(frames, truth, episodes, task.moving_landmarks)
    judged = list(informations)
    return [judged[i] for i in best_few(list(informations.values()), count)] or views[:count]


def all_blank(cameras: list[str], cause: str) -> AtpilError:
    return AtpilError(
        f"every camera is blank ({', '.join(cameras)}): {cause}. "
        "Point at least one camera at the robot and its task."
    )
