"""The default run through the ROS graph beside `--direct`, from process start to exit."""

from pathlib import Path
from statistics import median

from harness import train

from atpil_ros.runs.folder import RunFolder

SEEDS = (1, 2, 3)


def weights(run):
    return [
        (Path(run["run"]) / name).read_bytes() for name in (RunFolder.ENCODERS, RunFolder.POLICY)
    ]


print("config          direct  graph   ratio  worst  graph's memory  same weights")
for config in ("reacher_active", "point_active"):
    runs = [(train(config, seed, "--direct"), train(config, seed)) for seed in SEEDS]
    ratios = [graph["wall"] / direct["wall"] for direct, graph in runs]
    direct_time, graph_time = (median(pair[side]["wall"] for pair in runs) for side in (0, 1))
    memory = max(graph["megabytes"] for _, graph in runs)
    same = sum(weights(direct) == weights(graph) for direct, graph in runs)
    print(
        f"{config:<15} {direct_time:4.1f} s  {graph_time:4.1f} s  {median(ratios):.2f}   "
        f"{max(ratios):.2f}   {memory:4.0f} MB         {same} of {len(runs)}",
        flush=True,
    )
