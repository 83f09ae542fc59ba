"""Reacher from bags alone: MuJoCo's own renderer, new camera poses, and noisy, late, lossy JPEG."""

import argparse
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from filming import as_jpeg, task, write_bag
from harness import iqm, train

from atpil_ros.cameras.opengl import OpenGLRenderer
from atpil_ros.cameras.perspective import Perspective
from atpil_ros.seeding import stream
from atpil_ros.settings.rig import Faults

POSES = {"high": Perspective(35, -40, 0.9), "low": Perspective(205, -20, 0.75)}
FAULTS = Faults(noise=4, latency=0.06, jitter=0.005, drops=0.05)


def from_bags(seed):
    renderers = {view: OpenGLRenderer(task.model, pose, 240, 320) for view, pose in POSES.items()}
    with tempfile.TemporaryDirectory() as folder:
        play, demos = Path(folder, "play"), Path(folder, "demos")
        for path, kind, count in ((play, "play", 150), (demos, "demonstration", 60)):
            write_bag(path, kind, count, renderers, FAULTS, as_jpeg, stream(seed, kind))
        options = f"--play={play}", f"--demos={demos}", "--set=objects.goal=/tag"
        return train("reacher_active", seed, "--direct", *options)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="*", default=[1, 2, 3, 4, 5])
    seeds = parser.parse_args().seeds
    os.environ["LP_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    scores = []
    with ProcessPoolExecutor(os.cpu_count(), get_context("spawn")) as pool:
        for seed, run in zip(seeds, pool.map(from_bags, seeds), strict=True):
            scores.append(run["score"])
            print(
                f"seed {seed}: score {run['score']:.3f} from {run['demos_by_view']} and "
                f"{run['play_episodes']} play episodes; lags {run['lags']}; {run['wall']:.0f} s",
                flush=True,
            )
    print(f"IQM {iqm(scores):.3f}")
