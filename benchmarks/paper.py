"""A whole `reacher_paper` run beside Gymnasium, and a local sweep beside plain processes."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import train

os.environ.setdefault("MUJOCO_GL", "egl")


def gymnasium_seconds_per_frame(frames):
    import gymnasium

    env = gymnasium.make("Reacher-v5", render_mode="rgb_array", width=64, height=64)
    env.reset(seed=0)
    env.render()
    action, began = env.action_space.sample(), time.perf_counter()
    for _ in range(frames):
        env.step(action)
        env.render()
    seconds = time.perf_counter() - began
    env.close()
    return seconds / frames


def against_gymnasium(scenarios, sample):
    for scenario in scenarios:
        run = train("reacher_paper", 1, "--direct", f"--set=scenario={scenario}")
        # Each demonstration is matched by an episode of the learner, for the discriminator.
        frames = 55 * (2 * run["demos"] + sum(run["rewards_by_view"].values()))
        theirs = frames * gymnasium_seconds_per_frame(min(sample, frames))
        print(
            f"{scenario}: {frames} frames; the whole run {run['wall']:.1f} s, "
            f"Gymnasium's step and render {theirs:.0f} s: {theirs / run['wall']:.1f}×",
            flush=True,
        )


def against_processes(each):
    cores = len(os.sched_getaffinity(0))
    seeds = range(1, each * cores + 1)
    began = time.perf_counter()
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(lambda seed: train("point_active", seed, "--direct"), seeds))
    middle = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "sweep.yaml").write_text(f"{{config: point_active, seeds: {len(seeds)}}}")
        command = [sys.executable, "-m", "atpil_ros", "sweep", "sweep.yaml"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    plain, sweep = middle - began, time.perf_counter() - middle
    print(f"{len(seeds)} runs: processes {plain:.1f} s, sweep {sweep:.1f} s: {plain / sweep:.0%}")


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--scenarios", nargs="*", default=["easy", "adversarial"])
parser.add_argument("--sample", type=int, default=5000, help="frames that Gymnasium is timed on")
parser.add_argument("--runs-per-core", type=int, default=3)
args = parser.parse_args()
against_gymnasium(args.scenarios, args.sample)
against_processes(args.runs_per_core)
