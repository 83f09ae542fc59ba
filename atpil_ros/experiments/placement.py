"""Searches for the camera poses that together reveal most."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from PIL import Image
from scipy.linalg import block_diag
from scipy.stats import qmc

from atpil_ros.cameras.faults import degrade
from atpil_ros.cameras.strips import ZOOM, captioned, with_frames
from atpil_ros.errors import AtpilError
from atpil_ros.learning.grounded.play import Play
from atpil_ros.learning.grounded.screening import best_few, glance, worth
from atpil_ros.progress import track
from atpil_ros.seeding import stream
from atpil_ros.settings import Settings
from atpil_ros.settings.rig import Camera
from atpil_ros.tasks.model import MujocoTask
from atpil_ros.tasks.task import Task

EPISODES, FRAMES = 80, 6
"""The play that each pose is judged on."""
SPREAD_OUT = 0.6
"""The share of the poses that cover the bounds evenly. The rest are tried near the best."""
FIRST_STEP, LAST_STEP = 0.08, 0.02
"""How near, as a share of the bounds."""
VARIETY = 0.1
"""The worth of a new line of sight as such. Two cameras side by side make the same mistakes."""
SHOWN = 4


@dataclass(frozen=True)
class Candidate:
    where: np.ndarray
    """The pose, as shares of its bounds."""
    information: np.ndarray


class Placer:
    """Judges poses by the model's own play. It needs neither the expert nor the reward."""

    def __init__(self, task: Task, settings: Settings):
        if not isinstance(task, MujocoTask):
            raise AtpilError("this task is not drawn in 3-D, so its cameras have no poses.")
        self._task, self._settings, bounds = task, settings, settings.place
        self._rng = rng = stream(settings.seed, "placement")
        filling = task.scene.filling_distance(bounds.fovy)
        distance = bounds.distance or [filling, 2 * filling]
        self._low, self._high = np.transpose([bounds.azimuth, bounds.elevation, distance])
        states, _ = task.roll_out(task.start(EPISODES, rng), Play(task, EPISODES, rng))
        moments = np.linspace(task.horizon, 0, FRAMES, endpoint=False, dtype=int)
        self._states = np.concatenate(states[:, moments])
        self._truth = task.landmarks(self._states)

    def search(self, count: int) -> dict[str, Camera]:
        tries, rng = self._settings.place.candidates, self._rng
        first = max(count, round(SPREAD_OUT * tries))
        spread = qmc.Halton(3, seed=rng).random(first)
        tried = [self._judge(where) for where in track(list(spread), "searching")]
        chosen = [tried[i] for i in best_few([each.information for each in tried], count)]
        if not any(each.information.trace() > 0.1 for each in chosen):
            raise AtpilError(
                "no pose that was tried sees the robot move. Widen the bounds under 'place', or "
                "aim 'place.lookat' at the robot."
            )
        steps = list(enumerate(np.geomspace(FIRST_STEP, LAST_STEP, max(0, tries - first))))
        for turn, step in track(steps, "refining"):
            moved = list(chosen)
            where = moved[turn % count].where + step * rng.standard_normal(3)
            moved[turn % count] = self._judge(where.clip(0, 1))
            chosen = max(chosen, moved, key=_worth)
        return {f"placed_{i + 1}": self.camera(each.where) for i, each in enumerate(chosen)}

    def camera(self, where: np.ndarray) -> Camera:
        bounds = self._settings.place
        pose = (self._low + where * (self._high - self._low)).round(2).clip(self._low, self._high)
        lookat = bounds.lookat or list(self._task.scene.middle)
        return Camera(pose=pose.tolist(), lookat=lookat, fovy=bounds.fovy)

    def picture(self, cameras: dict[str, Camera]) -> bytes:
        """Return a PNG with a row of frames of play for each camera."""
        positions = self._task.positions(self._states[:: len(self._states) // SHOWN + 1])
        rows = []
        for name, camera in cameras.items():
            frames = self._task.renderer(self._task.viewpoint(camera), zoom=ZOOM).render(positions)
            captions = [f"{name}: {describe_pose(camera)}"] + [""] * (len(frames) - 1)
            rows.append(np.asarray(with_frames(captioned(captions, *frames.shape[1:3]), frames)))
        file = BytesIO()
        Image.fromarray(np.vstack(rows)).save(file, "PNG")
        return file.getvalue()

    def _judge(self, where: np.ndarray) -> Candidate:
        task = self._task
        viewpoint = task.viewpoint(self.camera(where))
        frames = task.renderer(viewpoint).render(task.positions(self._states))
        frames = degrade(frames, self._settings.faults, self._rng)
        episodes = np.arange(len(frames)) // FRAMES
        seen = glance(frames, self._truth, episodes, task.moving_landmarks)
        across = viewpoint.axes()[:, :2]
        variety = VARIETY * seen.diagonal().mean() * across @ across.T
        return Candidate(where, block_diag(seen, variety))


def describe_pose(camera: Camera) -> str:
    return "azimuth {:g}°, elevation {:g}°, distance {:g} m".format(*camera.pose)


def _worth(candidates: Sequence[Candidate]) -> float:
    return worth([each.information for each in candidates])
