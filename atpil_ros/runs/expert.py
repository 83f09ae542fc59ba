"""Trains an expert on a task's true reward: `python -m atpil_ros.runs.expert CONFIG FILE`."""

import argparse
from pathlib import Path

import torch

from atpil_ros.config import load_settings
from atpil_ros.errors import AtpilError
from atpil_ros.learning.interfaces import Episodes
from atpil_ros.learning.ppo import PPO
from atpil_ros.policy import Policy
from atpil_ros.progress import track
from atpil_ros.runs.export import to_onnx
from atpil_ros.runs.machine import tune_process
from atpil_ros.seeding import stream
from atpil_ros.settings.learning import PpoSettings
from atpil_ros.tasks import task_of
from atpil_ros.tasks.task import Task

SETTINGS = PpoSettings(
    episodes=64,
    epochs=4,
    batch_size=512,
    optimiser="adam",
    learning_rate=1.5e-3,
    value_learning_rate=3e-3,
    entropy=0,
    discount=0.97,
    gae_lambda=0.9,
    clip=0.2,
    log_std=-1.2,
    gain=1,
)


def train_expert(
    task: Task, rounds: int, seed: int = 0, settings: PpoSettings = SETTINGS
) -> Policy:
    torch.manual_seed(seed)
    rng = stream(seed, "expert")
    ppo = PPO(task, settings, rng)
    for done in track(range(rounds), "expert"):
        starts = task.start(settings.episodes, rng)
        explorer = ppo.explorer(len(starts))
        states, actions = task.roll_out(starts, explorer)
        rewards = task.rewards(states, actions)
        ppo.update(explorer, Episodes(states, actions), rewards, done / rounds)
    return ppo.policy()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config")
    parser.add_argument("file", type=Path, help="ONNX, unless it ends in .safetensors")
    parser.add_argument("--rounds", type=int, default=500)
    parser.add_argument("--log-std", type=float, default=SETTINGS.log_std)
    args = parser.parse_args()
    if args.file.exists() or not args.file.parent.is_dir():
        parser.error(f"{args.file} should be a new file in a folder that exists")
    try:
        task = task_of(load_settings(args.config, {"expert": ""}))
    except AtpilError as error:
        parser.error(str(error))
    if not task.has_reward:
        parser.error("the task has no reward to learn from")
    tune_process()
    settings = SETTINGS.model_copy(update={"log_std": args.log_std})
    policy = train_expert(task, args.rounds, 0, settings)
    args.file.write_bytes(
        policy.to_bytes() if args.file.suffix == ".safetensors" else to_onnx(policy)
    )
