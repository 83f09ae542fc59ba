"""Own robots: the example arm, its placed cameras, Gymnasium's tasks, and many cameras."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from harness import RESULTS, Failed, iqm, train

from atpil_ros.config import load_settings
from atpil_ros.experiments.placement import Placer
from atpil_ros.tasks import task_of

EXAMPLES = Path(__file__).parents[1] / "examples"
ARM = EXAMPLES / "arm3d/arm3d.yaml"
MISMATCH = {"mismatch.mass": 1.2, "mismatch.damping": 1.2, "mismatch.delay": 1}
RANDOM_PAIRS = 10


def options(changes):
    return [f"--set={key}={json.dumps(value)}" for key, value in changes.items()]


def attempt(config, seed, changes):
    """A rig that is refused as blank leaves the robot standing still, which scores 0."""
    try:
        return train(config, seed, "--direct", *options(changes))
    except Failed as failure:
        if "every camera is blank" not in str(failure):
            raise
        return {"score": 0.0, "return": np.nan, "wall": np.nan, "blind": "refused"}


def show(label, jobs):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = list(pool.map(lambda job: attempt(*job), jobs))
    scores, returns, walls = ([run[key] for run in runs] for key in ("score", "return", "wall"))
    blind = sum(bool(run["blind"]) for run in runs)
    print(
        f"{label:<28} IQM {iqm(scores):.3f}  median {np.median(scores):.3f}  "
        f"return {iqm(returns):.2f}  {np.median(walls):.0f} s  {blind} with a blind spot  "
        f"{np.round(scores, 3).tolist()}",
        flush=True,
    )


def arm(seeds):
    show("arm3d", [(ARM, seed, {}) for seed in seeds])
    show("  mismatched", [(ARM, seed, MISMATCH) for seed in seeds])


def single(seeds):
    for camera in task_of(load_settings(ARM)).perspectives:
        show(
            f"  {camera} alone",
            [(ARM, seed, {"cameras.a": {"perspective": camera}}) for seed in seeds],
        )


def placed(seeds):
    folder, began = Path(tempfile.mkdtemp(prefix="placed-", dir=RESULTS)), time.perf_counter()
    for seed in seeds:
        command = ["place", ARM, "--cameras=2", f"--seed={seed}", f"--out={folder}/{seed}.yaml"]
        subprocess.run(
            [sys.executable, "-m", "atpil_ros", *command], check=True, capture_output=True
        )
    print(f"atpil place takes {(time.perf_counter() - began) / len(seeds):.0f} s")
    show("  two placed", [(folder / f"{seed}.yaml", seed, {}) for seed in seeds])
    settings, jobs = load_settings(ARM), []
    placer = Placer(task_of(settings), settings)
    for seed in range(seeds[0], seeds[0] + RANDOM_PAIRS):
        pair = map(placer.camera, np.random.default_rng(seed).random((2, 3)))
        cameras = {name: camera.model_dump() for name, camera in zip("ab", pair, strict=True)}
        jobs.append((ARM, seed, {"cameras": cameras}))
    show("  two at random", jobs)


def pendulum(seeds):
    show(
        "InvertedPendulum-v5",
        [(EXAMPLES / "gymnasium/inverted_pendulum.yaml", s, {}) for s in seeds],
    )


def pusher(seeds):
    show("Pusher-v5", [(EXAMPLES / "gymnasium/pusher.yaml", seed, {}) for seed in seeds])


def many(seeds):
    """16 cameras see the table, 16 a wall, 16 the empty floor, and 16 only a noisy empty table."""
    rng, cameras = np.random.default_rng(0), {}
    for i in range(16):
        azimuth, elevation = round(rng.uniform(-180, 180)), round(rng.uniform(-90, -7))
        pose = {"pose": [azimuth, elevation, 0.8], "lookat": [0, 0, 0.005]}
        cameras[f"camera{i}"] = pose
        cameras[f"blank_wall{i}"] = pose | {"pose": [azimuth, 0, 0.8]}
        cameras[f"blank_floor{i}"] = pose | {"pose": [azimuth, -90, 0.5], "lookat": [0.7, 0.7, 0]}
        cameras[f"blank_noise{i}"] = pose | {"hide": ["arm", "goal"], "noise": 8}
    for label, how in (("--direct", ["--direct"]), ("the graph", [])):
        few, lots = (
            [train("reacher_active", seed, *how, *options(changes)) for seed in seeds]
            for changes in ({}, {"cameras": cameras})
        )
        three, all_64 = (np.median([run["wall"] for run in runs]) for runs in (few, lots))
        print(
            f"64 cameras, {label}: IQM {iqm([run['score'] for run in lots]):.3f} in "
            f"{all_64:.1f} s, {all_64 / three:.2f} times the {three:.1f} s of three; "
            f"{max(run['megabytes'] for run in lots):.0f} MB",
            flush=True,
        )


def main():
    parts = {part.__name__: part for part in (arm, single, placed, pendulum, pusher, many)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    args = parser.parse_args()
    RESULTS.mkdir(exist_ok=True)
    for name in args.parts or parts:
        parts[name](range(args.first, args.first + args.seeds))


if __name__ == "__main__":
    main()
