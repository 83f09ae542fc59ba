"""Reacher's score under each sensor fault alone, and under all together."""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor

from harness import blank_share, iqm, train

FAULTS = {
    "noise": ["noise=4"],
    "exposure drift": ["exposure=0.15"],
    "JPEG": ["jpeg=80"],
    "dropped frames": ["drops=0.1"],
    "latency and jitter": ["latency=0.06", "jitter=0.005"],
    "distractor": ["distractor=true"],
    "static camera": ["static=true"],
    "other colour and light": ["expert_hue=120", "expert_light=[0.75,0.7,0.6]"],
}
EVERY = [fault for faults in FAULTS.values() for fault in faults]
CASES = {"none": [], **FAULTS, "all": EVERY, "all but the colour": [*EVERY, "expert_hue=0"]}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seeds", type=int, default=3)
seeds = range(1, parser.parse_args().seeds + 1)
print("fault                   IQM    change  lowest  blank")
with ThreadPoolExecutor(os.cpu_count()) as pool:
    jobs = {
        name: [
            pool.submit(
                train, "reacher_active", seed, "--direct", *(f"--set=faults.{f}" for f in faults)
            )
            for seed in seeds
        ]
        for name, faults in CASES.items()
    }
    for name, futures in jobs.items():
        runs = [future.result() for future in futures]
        scores = [run["score"] for run in runs]
        change = iqm(scores) - iqm([future.result()["score"] for future in jobs["none"]])
        row = f"{name:<23} {iqm(scores):.3f}  {change:+.3f}  {min(scores):.3f}"
        print(f"{row}   {blank_share(runs):.0%}", flush=True)
