"""Our whole default Reacher run through the ROS graph, beside GAIL that is given true states."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import RESULTS, train

from atpil_ros.policy import Policy
from atpil_ros.runs.evaluation import Evaluator
from atpil_ros.seeding import stream
from atpil_ros.settings import Settings
from atpil_ros.tasks import make_task
from atpil_ros.tasks.task import over_time

HERE = Path(__file__).parent
PYTHON = HERE.parent / ".venv-peer/bin/python"
DEMONSTRATIONS, GOAL, EPISODES = 100, 0.95, 500


def peer_curve(seed, most_seconds, options=()):
    """Yield the peer's seconds since its process started and its score, until it has the goal."""
    task = make_task("reacher")
    starts = task.start(DEMONSTRATIONS, stream(seed, "peer"))
    states, actions = task.roll_out(starts, task.follow(task.expert))
    evaluator = Evaluator.of(task, Settings(seed=seed), EPISODES)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "demonstrations.npz")
        np.savez(file, observations=over_time(task.observe, states), actions=actions)
        command = [PYTHON, HERE / "gail/train.py", file, f"--seed={seed}", *options]
        quiet = os.environ | {"TQDM_DISABLE": "1", "PYTHONWARNINGS": "ignore", "TMPDIR": folder}
        seconds, began = 0.0, time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, text=True, env=quiet, **pipes) as peer:
            for line in peer.stdout:
                seconds += time.perf_counter() - began
                layers = [tuple(map(np.array, layer)) for layer in json.loads(line)]
                score = evaluator.evaluate(Policy(layers, np.ones(2)))["score"]
                yield seconds, score
                if score >= GOAL or seconds > most_seconds:
                    return
                print(file=peer.stdin, flush=True)
                began = time.perf_counter()
        raise SystemExit("the peer failed")


def spread(values):
    return f"{np.median(values):.1f} s ({min(values):.1f} to {max(values):.1f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--most-seconds", type=float, default=200, help="for each peer run")
    args, options = parser.parse_known_args()
    ours, theirs = [], []
    for seed in range(1, args.seeds + 1):
        run = train("reacher_active", seed)
        curve = list(peer_curve(seed, args.most_seconds, options))
        (RESULTS / f"peer-{seed}.json").write_text(json.dumps(curve))
        ours.append(run["wall"])
        theirs.append(curve[-1][0])
        best = max(score for _, score in curve)
        print(
            f"seed {seed}: ours {run['score']:.3f} in {run['wall']:.1f} s; the peer {best:.3f} in "
            f"{theirs[-1]:.1f} s{', and stopped short' * (best < GOAL)}",
            flush=True,
        )
    print(f"ours, from process start to exit: {spread(ours)}")
    print(f"the peer, to its first {GOAL}: {spread(theirs)}")
    print(f"ratio of the medians: {np.median(theirs) / np.median(ours):.2f}")


if __name__ == "__main__":
    main()
