"""Films the robot's play, and learns from it what each camera reveals."""

from dataclasses import dataclass

import numpy as np
import torch

from atpil_ros.errors import AtpilError
from atpil_ros.learning.grounded.encoder import Encoder
from atpil_ros.learning.grounded.foreground import anything_moves
from atpil_ros.learning.grounded.play import Play
from atpil_ros.learning.grounded.view_model import ViewModel
from atpil_ros.learning.interfaces import Rig
from atpil_ros.progress import track
from atpil_ros.settings import GroundedSettings
from atpil_ros.tasks.task import Task, over_time

SCREENING = 10
"""Episodes filmed at a time. A camera in which nothing moves during the first lot is dropped."""
HELD_OUT = 5
"""One episode in this many is kept from the encoder, for the view model."""


@dataclass(frozen=True)
class GroundedView:
    encoder: Encoder
    model: ViewModel

    def read(self, frames: np.ndarray) -> np.ndarray:
        return self.model.read(self.encoder.encode(frames))


def ground(
    task: Task,
    rig: Rig,
    settings: GroundedSettings,
    device: torch.device,
    rng: np.random.Generator,
) -> dict[str, GroundedView]:
    """Return the views that reveal something."""
    landmarks, footage = _film_play(task, rig, settings.play_episodes, rng)
    held_out = np.arange(len(landmarks)) % HELD_OUT == 0
    views = {}
    for view in track(list(footage), "grounding"):
        frames = np.concatenate(footage.pop(view))
        training = frames[~held_out], landmarks[~held_out]
        encoder = Encoder(*training, task.moving_landmarks).to(device)
        encoder.fit(*training, settings.encoder_steps, rng)
        model = ViewModel(landmarks[held_out], encoder.encode(frames[held_out]))
        if model.size:
            views[view] = GroundedView(encoder, model)
    if not views:
        raise _refusal(rig, "no encoder could read the robot or its task from the frames")
    return views


def _film_play(
    task: Task, rig: Rig, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, dict[str, list[np.ndarray]]]:
    """Return the landmarks, and the frames of each camera in which something moves."""
    play = Play(task, count, rng)
    states = []
    footage: dict[str, list[np.ndarray]] = {view: [] for view in rig.views}
    for done in track(range(0, count, SCREENING), "play"):
        episodes = rig.film(play, min(SCREENING, count - done), list(footage))
        states.append(episodes.states)
        for view, frames in episodes.frames.items():
            footage[view].append(frames)
            if done == 0 and not anything_moves(frames):
                del footage[view]
        if not footage:
            raise _refusal(rig, "nothing moved in any frame while the robot played")
    return over_time(task.landmarks, np.concatenate(states)), footage


def _refusal(rig: Rig, cause: str) -> AtpilError:
    return AtpilError(
        f"every camera is blank ({', '.join(rig.views)}): {cause}. "
        "Point at least one camera at the robot and its task."
    )
