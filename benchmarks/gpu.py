"""The image discriminators on a GPU, beside two of the same machine's cores. Needs no MuJoCo."""

import time

import numpy as np
import torch

from atpil_ros.config import make_settings
from atpil_ros.footage.take import Take, Track
from atpil_ros.learning.images.architectures import ARCHITECTURES
from atpil_ros.learning.images.discriminator import ImageDiscriminator
from atpil_ros.learning.interfaces import Episodes, Setup
from atpil_ros.tasks import task_of

EPISODES, UPDATES = 10, 3


def pairs_a_second(name, device):
    """Train on noisy 64×64 frames, in which no pixel can be skipped."""
    given = {"task": "point", "cameras.top.perspective": "top", "discriminator": name}
    settings, rng = make_settings(given | {"device": device}), np.random.default_rng(0)
    task = task_of(settings)
    judge = ImageDiscriminator(Setup(task, settings, settings.cameras, torch.device(device), rng))
    expert, learner = rng.integers(256, size=(2, EPISODES, task.horizon + 1, 64, 64, 3), dtype="u1")
    judge.watch("top", [Take(task.duration, {"top": Track(task.times, clip)}) for clip in expert])
    for update in range(-1, UPDATES):
        if update == 0:
            began = time.perf_counter()
        judge.update(Episodes(None, None, {"top": learner}))
    pairs = UPDATES * settings.images.epochs * 2 * EPISODES * task.horizon
    return pairs / (time.perf_counter() - began)


torch.set_num_threads(2)
for name in ARCHITECTURES:
    cpu = pairs_a_second(name, "cpu")
    line = f"{name:<12} two cores {cpu:8,.0f} pairs a second"
    if torch.cuda.is_available():
        gpu = pairs_a_second(name, "cuda")
        line += f"; {torch.cuda.get_device_name()} {gpu:,.0f} ({gpu / cpu:.1f}×)"
    print(line if torch.cuda.is_available() else f"{line}; no GPU", flush=True)
