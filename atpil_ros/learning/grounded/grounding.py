"""Learns from the robot's play what each camera reveals."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from atpil_ros.errors import AtpilError
from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import SECOND, Take, Track
from atpil_ros.learning.grounded.encoder import Encoder
from atpil_ros.learning.grounded.filming import Footage, all_blank
from atpil_ros.learning.grounded.lag import LAGS
from atpil_ros.learning.grounded.view import GroundedView, encode_takes
from atpil_ros.learning.grounded.view_model import ViewModel
from atpil_ros.learning.threads import in_threads
from atpil_ros.progress import track
from atpil_ros.tasks.task import Task

HELD_OUT = 5
"""One episode in this many is kept from the encoder, for the view model."""
SEES_MOTION = 0.3
"""The least R² of some moving landmark in a camera that follows the robot."""
STRAY = 3
"""Standard deviations from where the simulator puts an object."""
EMPHASIS, AT_HAND = 40, 0.25
"""The extra weight of a frame with the tool at an object, and the distance over which it fades, in
standard deviations of the motion."""

Played = tuple[Take, Track]
"""A take of play, and its true landmarks."""


@dataclass(frozen=True)
class Grounding:
    views: dict[str, GroundedView]
    """Those that reveal something."""
    framings: dict[str, Framing]
    play_episodes: int


def ground(
    task: Task, footage: Footage, steps: int, device: torch.device, rng: np.random.Generator
) -> Grounding:
    _, framings, takes, _ = footage
    play = _with_truth(task, takes)
    _check_play(task, np.concatenate([truth.values for _, truth in play]))
    jobs = []
    for name in framings:
        training, held_out = _split(name, play)
        if len(training) >= HELD_OUT - 1:
            # Built here, in order, since they draw on PyTorch's one generator.
            frames = np.concatenate(
                [t.clips[name].values[:: 1 + len(training) // 30] for t, _ in training]
            )
            truth = np.concatenate([truth.values for _, truth in training])
            encoder = Encoder(frames, truth, task.moving_landmarks).to(device)
            jobs.append(
                partial(
                    _trained, task, name, encoder, training, held_out, steps, rng.integers(2**63)
                )
            )
    views = _side_by_side(jobs, "grounding")
    following = [
        view
        for view in views.values()
        if view.model.explained[: task.moving_landmarks].max() > SEES_MOTION
    ]
    if not following:
        raise all_blank(
            footage.cameras, "no frame agrees with where the joint states say that the robot was"
        )
    for view in following:
        if (lag := int(view.encoder.lag)) in (LAGS[0], LAGS[-1]):
            raise AtpilError(
                f"camera '{view.name}' lags the joint states by {lag / SECOND:g} s or beyond, "
                "which is the limit. Mend its stamps, or try another 'clock' setting."
            )
    return Grounding(views, {name: framings[name] for name in views}, len(takes))


def refine(
    task: Task,
    grounding: Grounding,
    old: Sequence[Take],
    new: Sequence[Take],
    steps: int,
    rng: np.random.Generator,
) -> Grounding:
    """Train on, in the views that have new play. What was held out stays held out."""
    jobs, plays = [], [_with_truth(task, takes) for takes in (old, new)]
    for name, view in grounding.views.items():
        if any(name in take.clips for take in new):
            splits = zip(*(_split(name, play) for play in plays), strict=True)
            training, held_out = (before + since for before, since in splits)
            encoder, seed = copy.deepcopy(view.encoder), rng.integers(2**63)
            jobs.append(
                partial(_trained, task, name, encoder, training, held_out, steps, seed, False)
            )
    views = grounding.views | _side_by_side(jobs, "refining")
    return Grounding(views, grounding.framings, grounding.play_episodes + len(new))


def _with_truth(task: Task, takes: Sequence[Take]) -> list[Played]:
    return [(t, Track(t.robot.times, task.landmarks(t.robot.values))) for t in takes if t.robot]


def _split(name: str, play: Sequence[Played]) -> tuple[list[Played], list[Played]]:
    """Return what a camera filmed, as the episodes to train on and those to hold out."""
    filmed = [played for played in play if name in played[0].clips]
    # In runs of a few, because neighbours may be pieces of one recording and share its goal.
    run = max(1, len(filmed) // 40)
    held_out = [played for i, played in enumerate(filmed) if i // run % HELD_OUT == 0]
    return [played for i, played in enumerate(filmed) if i // run % HELD_OUT], held_out


def _side_by_side(
    jobs: Sequence[Callable[[], GroundedView]], label: str
) -> dict[str, GroundedView]:
    """Return the views that reveal something."""
    return {
        view.name: view for view in track(in_threads(jobs), label, len(jobs)) if view.model.size
    }


def _trained(
    task: Task,
    name: str,
    encoder: Encoder,
    training: Sequence[Played],
    held_out: Sequence[Played],
    steps: int,
    seed: np.integer,
    afresh: bool = True,
) -> GroundedView:
    apart = max(take.duration for take, _ in training) + 10 * SECOND
    clip = _join([take.clips[name] for take, _ in training], apart)
    landmarks = _join([truth for _, truth in training], apart)
    encoder.fit(
        clip, landmarks, partial(_emphasis, task), steps, np.random.default_rng(seed), afresh
    )

    encoded = encode_takes(encoder, name, [take for take, _ in held_out], task.step_time)
    truths = [truth.at(found.times) for (_, truth), found in zip(held_out, encoded, strict=True)]
    model = ViewModel.fit(truths, [found.values for found in encoded], task.horizon + 1)
    return GroundedView(name, encoder, model)


def _emphasis(task: Task, landmarks: np.ndarray) -> np.ndarray:
    """Favour frames with the tool at an object: they are hard, and an expert lingers there."""
    columns = {coordinate: i for i, coordinate in enumerate(task.seen)}
    tool, weights = len(task.moving) - 1, np.ones(len(landmarks))
    reach = AT_HAND * np.nanstd(landmarks[:, : task.moving_landmarks], axis=0).mean()
    for point in range(tool + 1, tool + 1 + len(task.fixed)):
        gaps = [
            landmarks[:, column] - landmarks[:, columns[tool, axis]]
            for (owner, axis), column in columns.items()
            if owner == point and (tool, axis) in columns
        ]
        if gaps:
            weights += EMPHASIS * np.exp(-np.linalg.norm(gaps, axis=0) / reach)
    return weights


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
        if spread <= 0.01 * spreads.max():
            raise AtpilError(
                f"{name} hardly changes during play, so no camera can learn to see it. Record "
                "play that moves every joint, with the objects in a new place in each episode."
            )
