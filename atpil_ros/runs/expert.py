"""Trains Reacher's expert on the true reward: `python -m atpil_ros.runs.expert FILE`."""

import argparse
from pathlib import Path

import torch

from atpil_ros.learning.ppo import PPO
from atpil_ros.policy import Policy
from atpil_ros.progress import track
from atpil_ros.seeding import stream
from atpil_ros.settings.learning import PpoSettings
from atpil_ros.tasks import make_task
from atpil_ros.tasks.task import Task, over_time


def train_expert(task: Task, rounds: int, seed: int = 0) -> Policy:
    torch.manual_seed(seed)
    rng = stream(seed, "expert")
    settings = PpoSettings(
        episodes=64, batch_size=512, learning_rate=1.5e-3, clip=0.2, log_std=-1.2
    )
    ppo = PPO(task, settings, rng)
    for done in track(range(rounds), "expert"):
        starts = task.start(settings.episodes, rng)
        states, actions = task.roll_out(starts, ppo.explorer(len(starts)))
        ppo.update(states, actions, over_time(task.reward, actions, states[:, 1:]), done / rounds)
    return ppo.policy()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    file = parser.parse_args().file
    torch.set_num_threads(1)
    file.write_bytes(train_expert(make_task("reacher"), rounds=500).to_bytes())
