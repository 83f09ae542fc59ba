"""Checks the view model, and the choice between seeing things sharply and seeing them together.

The expert's states are used here to test the view model. Nothing here trains a policy with them.
"""

import contextlib
import io

import numpy as np
import torch
from harness import train

from atpil_ros.config import load_settings
from atpil_ros.footage.take import Take
from atpil_ros.learning.grounded.classifier import PairClassifier, pairs
from atpil_ros.learning.grounded.filming import film_play
from atpil_ros.learning.grounded.grounding import ground
from atpil_ros.rigs.cameras import rig_cameras
from atpil_ros.rigs.simulated import SimulatedRig
from atpil_ros.seeding import stream
from atpil_ros.tasks import make_task
from atpil_ros.tasks.task import over_time

SEEDS = (1, 2, 3)
EPISODES, TRAINING, STEPS = 800, 400, 1500
CAMERAS = (
    "{arm: {perspective: top, hide: [goal]}, goal: {perspective: top, hide: [arm]},"
    " both: {perspective: top, noise: 4}}"
)


def accuracy(filmed, other, noise, task, settings):
    """Train a fresh discriminator on some episodes, and test it on the rest. Chance is 50%."""
    filmed, other = pairs(filmed, task.shift), pairs(other, task.shift)
    classifier = PairClassifier(noise, settings)
    classifier.add(filmed[:TRAINING])
    classifier.fit(other[:TRAINING].flatten(0, 1), STEPS)
    right = classifier.logits(filmed[TRAINING:]) < 0, classifier.logits(other[TRAINING:]) > 0
    return torch.cat(right).float().mean().item()


def check_view_models(name, perspectives, seed):
    cameras = {view: {"perspective": view} for view in perspectives}
    settings = load_settings(f"{name}_active", {"cameras": cameras, "seed": seed})
    torch.manual_seed(seed)
    task, rng = make_task(name), stream(seed, "benchmark")
    rig = SimulatedRig(task, settings, rig_cameras(task, settings))
    with contextlib.redirect_stderr(io.StringIO()):
        own = settings.grounded
        footage = film_play(task, rig, own.play_episodes, own.most_cameras, rng)
        grounding = ground(task, footage, own.encoder_steps, torch.device("cpu"), rng)
    numbers, starts = rig.begin(EPISODES)
    states, _ = task.roll_out(starts, task.follow(task.expert))
    slower, _ = task.roll_out(states[:, 0], task.follow(lambda seen: 0.5 * task.expert(seen)))
    truth, slower = over_time(task.landmarks, states), over_time(task.landmarks, slower)
    for camera in perspectives:
        view, framings = grounding.views[camera], {camera: grounding.framings[camera]}
        episodes = zip(numbers, states, strict=True)
        takes = [Take(task.duration, rig.film(*episode, framings)) for episode in episodes]
        filmed, model = np.array(view.read(takes, task.step_time)), view.model
        others = model.imagine(truth, rng), model.read(truth), model.imagine(slower, rng)
        yield [accuracy(filmed, other, model.noise, task, settings.grounded) for other in others]


torch.set_num_threads(1)
print("a fresh discriminator's accuracy: the filmed expert against ...")
print("                the view model  true states  a half-strength expert through the view model")
for name, perspectives in (("reacher", ("front", "side", "top")), ("point", ("x", "y"))):
    means = np.mean([list(check_view_models(name, perspectives, seed)) for seed in SEEDS], axis=0)
    for view, (modelled, true, slower) in zip(perspectives, means, strict=True):
        print(f"{name:<8}{view:<8}{modelled:<16.1%}{true:<13.1%}{slower:.1%}", flush=True)

print("\ncameras on the arm alone, on the goal alone, and a noisier one on both")
for seed in SEEDS:
    run = train("reacher_active", seed, "--direct", f"--set=cameras={CAMERAS}")
    print(f"seed {seed}: {run['demos_by_view']}, score {run['score']:.3f}", flush=True)
