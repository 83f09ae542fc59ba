"""A run that is killed again and again, and one that is ten times as long as usual."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import train

from atpil_ros.runs.files import LOCK, read_packed
from atpil_ros.runs.folder import RunFolder
from atpil_ros.settings import Settings

KILLS = 20


def killed(config):
    """Each process is killed a random while after the run has saved a random number of files."""
    whole, rng = RunFolder(Path(train(config, 1, "--direct")["run"])), np.random.default_rng(1)
    episodes, iterations = progress(whole)
    # Half the kills come by episodes, which most of play is, and half by iterations.
    aims = [(n, 0) for n in rng.integers(1, episodes, KILLS // 2)]
    aims += [(0, n) for n in rng.integers(1, iterations - 3, KILLS // 2)]
    with tempfile.TemporaryDirectory() as name:
        run, places = RunFolder(Path(name)), []
        command = [sys.executable, "-m", "atpil_ros", "train", "--direct"]
        arguments = [config, "--seed=1", f"--out={name}"]
        while aims:
            (run.path / LOCK).unlink(missing_ok=True)
            process = subprocess.Popen([*command, *arguments], stderr=subprocess.DEVNULL)
            reached = []
            while not (reached and (run.path / LOCK).exists()):
                assert process.poll() is None, "the run ended before all kills were spent"
                time.sleep(0.05)
                now = progress(run)
                reached = [aim for aim in aims if np.less_equal(aim, now).all()]
            aims.remove(reached[0])
            time.sleep(rng.uniform(0, 0.3))
            process.kill()
            process.wait()
            places.append(progress(run))
            arguments = [f"--resume={name}"]
        subprocess.run([*command, *arguments], check=True, capture_output=True)
        same = run.policy().to_bytes() == whole.policy().to_bytes()
    print(f"killed at (episodes on disk, checkpoint's iteration): {places}")
    print(f"{config}, killed {KILLS} times: {'the same' if same else 'DIFFERENT'} weights")


def progress(run):
    checkpoint = run.path / run.CHECKPOINT
    iterations = len(read_packed(checkpoint)["curve"]) if checkpoint.exists() else 0
    return len(list(run.path.glob(f"{run.EPISODES}/[!.]*"))), iterations


def longer(config, usual):
    long = train(config, 1, "--direct", f"--set=iterations={10 * Settings().iterations}")
    print(
        f"{config}, ten times the iterations: {long['wall']:.0f} s against {usual['wall']:.1f} s "
        f"({long['wall'] / usual['wall']:.1f}×), and {long['megabytes']:.0f} MB against "
        f"{usual['megabytes']:.0f} MB"
    )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--config", default="point_active")
parser.add_argument("--only", choices=["killed", "longer"])
args = parser.parse_args()
if args.only != "longer":
    killed(args.config)
if args.only != "killed":
    longer(args.config, train(args.config, 1, "--direct"))
