"""Turns a rig's messages into takes, wherever the messages come from."""

import logging
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from atpil_ros.errors import AtpilError, warn_once
from atpil_ros.footage.joints import JointReader
from atpil_ros.footage.matching import Matcher, Sample
from atpil_ros.footage.take import SECOND, Take, Track, stamp_of
from atpil_ros.tasks.task import Task

JOINTS, COMMANDS = "the joint state topic", "the command topic"


class Assembler:
    """Collects play or demonstrations. For demonstrations it is never given joint states."""

    def __init__(self, task: Task, kind: str, clock: str, views: Collection[str], batch: int = 1):
        """`views` are those that are wanted. The caller may change them between takes."""
        self._task, self._kind, self._views = task, kind, views
        self._matcher = Matcher(kind, clock, batch)
        self.joints = JointReader(task.joints, task.fixed)
        self._slow: set[str] = set()
        self._clock_offset: int | None = None
        """From the receive time of the latest joint state to its stamp, if it had one."""
        self._commanded = False
        self.episodes = 0
        """How many have ended, usable or not."""

    def mark(self, boundary: str, sample: Sample) -> None:
        self._matcher.mark(boundary, sample)

    def add_frame(self, view: str, sample: Sample) -> None:
        self._matcher.add(_label(view), sample, wanted=view in self._views)

    def add_joints(self, message: Any, received: int) -> None:
        if (positions := self.joints.read(message)) is not None:
            sample = Sample(received, stamp_of(message.header), value=positions)
            self._matcher.add(JOINTS, sample, wanted=True)
            self._clock_offset = sample.stamp - received if sample.stamp else None

    def add_command(self, joints: Sequence[str], message: Any, received: int) -> None:
        """Take a command for these joints. It has no stamp, so it borrows the robot's clock."""
        names, values = joints or self._task.actuated, np.array(message.data)
        if sorted(names) != sorted(self._task.actuated) or len(values) != len(names):
            warn_once(
                f"commands with {len(values)} numbers for the joints {list(names)} are ignored: "
                f"the task drives {list(self._task.actuated)}. Check robot.joints."
            )
        elif np.isfinite(values).all():
            values = values[[names.index(joint) for joint in self._task.actuated]]
            stamp = 0 if self._clock_offset is None else received + self._clock_offset
            self._matcher.add(COMMANDS, Sample(received, stamp, value=values), wanted=True)
            self._commanded = True

    def ready(self, now: float) -> Iterator[Take]:
        """Yield the takes that are complete by this receive time."""
        while self._matcher.may_be_whole(now):
            topics = [*map(_label, self._views), *[JOINTS] * (self._kind == "play")]
            if (episode := self._matcher.pop(now, topics, [COMMANDS] * self._commanded)) is None:
                return
            self.episodes += 1
            yield from self._takes(*episode)

    def _takes(self, duration: int, tracks: dict[str, Track]) -> Iterator[Take]:
        clips = {view: tracks[_label(view)] for view in self._views if _label(view) in tracks}
        for view, clip in clips.items():
            self._check_rate(view, clip)
        if not clips:
            logging.getLogger("atpil").warning(
                f"skipped a {self._kind} episode with no frames of {', '.join(self._views)} in it."
            )
        if self._kind != "play":
            # Even an empty one, so that counting takes finds a place in a bag through any camera.
            yield Take(duration, clips)
        elif clips:
            if JOINTS not in tracks:
                raise AtpilError(self.joints.missing(self._task.joints[0]))
            robot = self.joints.complete(tracks[JOINTS].between(0, duration))
            yield from Take(duration, clips, robot, None, tracks.get(COMMANDS)).pieces(
                self._task.duration
            )

    def _check_rate(self, view: str, clip: Track) -> None:
        """Warn of a camera that has less than one frame for each pair of observations."""
        interval = np.ptp(clip.times) / (len(clip) - 1)
        if interval > self._task.shift * self._task.step_time and view not in self._slow:
            self._slow.add(view)
            logging.getLogger("atpil").warning(
                f"{_label(view)} gave only {SECOND / interval:.1f} frames a second, too few to "
                "follow this task. If it should give more, `atpil inspect` shows what is lost."
            )


def _label(view: str) -> str:
    return f"camera '{view}'"
