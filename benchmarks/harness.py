"""What the benchmarks share: whole runs of `atpil train`, and the statistic over seeds."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scipy.stats import trim_mean

RESULTS = Path(__file__).parent / "results"


class Failed(Exception):
    pass


def iqm(values):
    return trim_mean(values, 0.25)


def blank_share(runs):
    watched = [item for run in runs for item in run["demos_by_view"].items()]
    blank = sum(count for view, count in watched if view.startswith("blank"))
    return blank / sum(run["demos"] for run in runs)


def train(config, seed, *options):
    """Run the command in a process of its own. Return its summary, wall time and peak memory."""
    RESULTS.mkdir(exist_ok=True)
    out = tempfile.mkdtemp(prefix=f"{Path(config).stem}-{seed}-", dir=RESULTS)
    command = [sys.executable, "-m", "atpil_ros", "train", str(config), "--json", "--out", out]
    began = time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(
            [*command, "--seed", str(seed), *options], stdout=subprocess.PIPE, stderr=log
        )
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            raise Failed(log.read())
    seconds = time.perf_counter() - began
    return json.loads(printed) | {"wall": seconds, "megabytes": usage.ru_maxrss * 1024 / 1e6}
