"""Learns from the robot's play what each camera reveals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from atpil_ros.errors import AtpilError
from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import SECOND, Take, Track
from atpil_ros.learning.grounded.encoder import LAGS, Encoder
from atpil_ros.learning.grounded.filming import all_blank, film_play
from atpil_ros.learning.grounded.view import GroundedView, encode_takes
from atpil_ros.learning.grounded.view_model import ViewModel
from atpil_ros.learning.interfaces import Rig
from atpil_ros.progress import track
from atpil_ros.settings.learning import GroundedSettings
from atpil_ros.tasks.task import Task

HELD_OUT = 5
"""One episode in this many is kept from the encoder, for the view model."""
SEES_MOTION = 0.3
"""The least R² of some moving landmark in a camera that follows the robot."""
STRAY = 3
"""Standard deviations from where the simulator puts an object."""

Played = tuple[Take, Track]
"""A take of play, and its true landmarks."""


@dataclass(frozen=True)
class Grounding:
    views: dict[str, GroundedView]
    """Those that reveal something."""
    framings: dict[str, Framing]
    play_episodes: int


def ground(
    task: Task, rig: Rig, settings: GroundedSettings, device: torch.device, rng: np.random.Generator
) -> Grounding:
    framings, takes = film_play(task, rig, settings.play_episodes, rng)
    play = [(t, Track(t.robot.times, task.landmarks(t.robot.values))) for t in takes if t.robot]
    _check_play(task, np.concatenate([truth.values for _, truth in play]))
    views = {}
    for name in track(list(framings), "grounding"):
        filmed = [played for played in play if name in played[0].clips]
        if len(filmed) > HELD_OUT:
            view = _ground_view(task, name, filmed, settings.encoder_steps, device, rng)
            if view.model.size:
                views[name] = view
    following = [
        view
        for view in views.values()
        if view.model.explained[: task.moving_landmarks].max() > SEES_MOTION
    ]
    if not following:
        raise all_blank(rig, "no frame agrees with where the joint states say that the robot was")
    for view in following:
        if (lag := int(view.encoder.lag)) in (LAGS[0], LAGS[-1]):
            raise AtpilError(
                f"camera '{view.name}' lags the joint states by {lag / SECOND:g} s or beyond, "
                "which is the limit. Mend its stamps, or try another 'clock' setting."
            )
    return Grounding(views, {name: framings[name] for name in views}, len(takes))


def _ground_view(
    task: Task,
    name: str,
    play: Sequence[Played],
    steps: int,
    device: torch.device,
    rng: np.random.Generator,
) -> GroundedView:
    # In runs of a few, because neighbours may be pieces of one recording and share its goal.
    run = max(1, len(play) // 40)
    held_out = [played for i, played in enumerate(play) if i // run % HELD_OUT == 0]
    training = [played for i, played in enumerate(play) if i // run % HELD_OUT]
    apart = max(take.duration for take, _ in training) + 10 * SECOND
    clip = _join([take.clips[name] for take, _ in training], apart)
    landmarks = _join([truth for _, truth in training], apart)
    encoder = Encoder(clip.values, landmarks.values, task.moving_landmarks).to(device)
    encoder.fit(clip, landmarks, steps, rng)

    encoded = encode_takes(encoder, name, [take for take, _ in held_out], task.step_time)
    truths = [truth.at(found.times) for (_, truth), found in zip(held_out, encoded, strict=True)]
    model = ViewModel.fit(truths, [found.values for found in encoded], task.horizon + 1)
    return GroundedView(name, encoder, model)


def _join(tracks: Sequence[Track], apart: int) -> Track:
    """Lay episodes end to end, with gaps that nothing is interpolated across."""
    times = np.concatenate([track.times + i * apart for i, track in enumerate(tracks)])
    return Track(times, np.concatenate([track.values for track in tracks]))


def _check_play(task: Task, landmarks: np.ndarray) -> None:
    """Refuse play that would teach the encoders something false, however well they learnt it."""
    simulated = task.landmarks(task.start(500, np.random.default_rng(0)))
    strays = (np.abs(landmarks - simulated.mean(axis=0)) > STRAY * simulated.std(axis=0)).mean(
        axis=0
    )
    for name, share in list(zip(task.landmark_names, strays, strict=True))[task.moving_landmarks :]:
        if share > 0.25:
            raise AtpilError(
                f"{name} lies far outside the task's range in {share:.0%} of play. Give positions "
                "in metres, in the robot's base frame."
            )
    spreads = landmarks.std(axis=0)
    for name, spread in zip(task.landmark_names, spreads, strict=True):
        if spread <= 0.02 * spreads.max():
            raise AtpilError(
                f"{name} hardly changes during play, so no camera can learn to see it. Record "
                "play that moves every joint, with the objects in a new place in each episode."
            )
