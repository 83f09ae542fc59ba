"""The simulated world: a robot, an expert and the cameras that film them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from atpil_ros.cameras.faults import degrade, deliver
from atpil_ros.cameras.perspective import Renderer
from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import Kind, Take, Track
from atpil_ros.learning.interfaces import Rig
from atpil_ros.rigs.cameras import STATIC
from atpil_ros.seeding import stream
from atpil_ros.settings import Settings
from atpil_ros.settings.rig import Camera, Faults
from atpil_ros.tasks.motion import Deviation
from atpil_ros.tasks.task import Actor, Task


class SimulatedRig(Rig):
    """Numbers its episodes, and each one depends only on the seed and on its number."""

    def __init__(self, task: Task, settings: Settings, cameras: Mapping[str, Camera]):
        self._task, self._settings, self._cameras = task, settings, cameras
        self._episodes = 0
        self.deviation = Deviation.of(settings.mismatch)
        self._renderer = cache(self._make_renderer)
        faults = settings.faults
        self._faults = {
            view: faults.model_copy(update={"noise": faults.noise + camera.noise})
            for view, camera in cameras.items()
        }
        self._flawless = {v for v in cameras if self._faults[v] == Faults() and v != STATIC}
        self.views = list(cameras)

    def record(
        self, kind: Kind, framings: Mapping[str, Framing], count: int, actor: Actor | None = None
    ) -> Iterator[Take]:
        task = self._task
        numbers, starts = self.begin(count)
        if kind == "demonstration":
            actor = task.follow(task.expert)
        assert actor is not None
        episodes = task.roll_out(starts, actor, self.deviation)
        for number, states, actions in zip(numbers, *episodes, strict=True):
            clips = self.film(number, states, framings, expert=kind == "demonstration")
            if kind == "demonstration":
                yield Take(task.duration, clips)
            else:
                yield Take(task.duration, clips, Track(task.times, states), actions)

    def practise(self, framings: Sequence[Mapping[str, Framing]], actor: Actor) -> list[Take]:
        task = self._task
        numbers, starts = self.begin(len(framings))
        episodes = zip(
            numbers, framings, *task.roll_out(starts, actor, self.deviation), strict=True
        )
        return [
            Take(task.duration, self.film(n, states, views), Track(task.times, states), actions)
            for n, views, states, actions in episodes
        ]

    def seek(self, done: Mapping[Kind, int]) -> None:
        self._episodes = sum(done.values())

    def begin(self, count: int) -> tuple[range, np.ndarray]:
        """Return the next episodes' numbers and initial states."""
        numbers = range(self._episodes, self._episodes + count)
        self._episodes += count
        starts = [self._task.start(1, stream(self._settings.seed, "start", n)) for n in numbers]
        return numbers, np.concatenate(starts)

    def film(
        self, number: int, states: np.ndarray, framings: Mapping[str, Framing], expert: bool = False
    ) -> dict[str, Track]:
        """Return what each of these cameras delivers of an episode's states (time, state)."""
        clips = {}
        for view, framing in framings.items():
            if view in self._flawless:
                frames = self._renderer(view, 0.0).render(self._task.positions(states))
                clips[view] = Track(self._task.times, framing.apply_to_all(frames))
                continue
            rng = stream(self._settings.seed, "camera", view, number)
            frames = self.look(view, states, rng, expert)
            arrived, stamps = deliver(self._task.times, self._settings.faults, rng)
            clips[view] = Track.ordered(stamps, framing.apply_to_all(frames[arrived]))
        return clips

    def look(
        self, view: str, states: np.ndarray, rng: np.random.Generator, expert: bool = False
    ) -> np.ndarray:
        """Return one camera's frames, (time, height, width, 3)."""
        faults = self._faults[view]
        renderer = self._renderer(view, faults.expert_hue if expert else 0.0)
        frames = renderer.render(self._task.positions(states))
        if view == STATIC:
            return rng.integers(256, size=frames.shape, dtype=np.uint8)
        return degrade(frames, faults, rng, expert)

    def _make_renderer(self, view: str, hue: float) -> Renderer:
        camera = self._cameras[view]
        return self._task.renderer(self._task.viewpoint(camera), camera.hide, hue=hue)
