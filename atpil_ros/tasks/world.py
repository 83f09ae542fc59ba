"""The simulated world: a robot, an expert and the cameras that film them."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from atpil_ros.errors import AtpilError, not_one_of
from atpil_ros.seeding import stream
from atpil_ros.settings import Camera, Settings
from atpil_ros.tasks.task import Task


def rig_cameras(task: Task, settings: Settings) -> dict[str, Camera]:
    """Return the config's cameras, or else the scenario's, whose copies are numbered from 2."""
    for name, camera in settings.cameras.items():
        named = [("perspective", camera.perspective, task.perspectives)]
        for kind, given, known in named + [("part", part, task.parts) for part in camera.hide]:
            if given not in known:
                raise AtpilError(f"camera '{name}': {not_one_of(kind, given, known)}")
    if settings.cameras:
        return dict(sorted(settings.cameras.items()))
    copies = Counter(task.scenarios[settings.scenario])
    return {
        perspective + (f"_{copy + 1}" if copy else ""): Camera(perspective=perspective)
        for perspective, count in copies.items()
        for copy in range(count)
    }


class SimulatedWorld:
    """Numbers its episodes, and each one depends only on the seed and on its number."""

    def __init__(self, task: Task, settings: Settings):
        self.task = task
        self.cameras = rig_cameras(task, settings)
        self._seed = settings.seed
        self._episodes = 0
        self._renderers = {
            name: task.renderer(camera.perspective, camera.hide)
            for name, camera in self.cameras.items()
        }

    def begin(self, count: int) -> tuple[range, np.ndarray]:
        """Return the next episodes' numbers and initial states."""
        numbers = range(self._episodes, self._episodes + count)
        self._episodes += count
        starts = [self.task.start(1, stream(self._seed, "start", number)) for number in numbers]
        return numbers, np.concatenate(starts)

    def demonstrate(self, count: int) -> tuple[range, np.ndarray]:
        """Return the numbers and states (episode, time, state) of the expert's next episodes."""
        numbers, starts = self.begin(count)
        return numbers, self.task.roll_out(starts, self.task.follow(self.task.expert))[0]

    def film(self, camera: str, numbers: Sequence[int | str], states: np.ndarray) -> np.ndarray:
        """Turn states (episode, time, state) into frames (episode, time, height, width, 3)."""
        positions = self.task.positions(states)
        frames = self._renderers[camera].render(np.concatenate(positions))
        frames = frames.reshape(*positions.shape[:2], *frames.shape[1:])
        if deviation := self.cameras[camera].noise:
            for number, episode in zip(numbers, frames, strict=True):
                rng = stream(self._seed, "noise", camera, number)
                noise = deviation * rng.standard_normal(episode.shape, np.float32)
                episode[:] = np.rint(episode + noise).clip(0, 255)
        return frames
