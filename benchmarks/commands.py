"""Each command from process start to exit, on a small and a large input, beside `import torch`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import train

ARM = Path(__file__).parents[1] / "examples/arm3d/arm3d.yaml"


def seconds(*arguments, fails=False, **environment):
    began = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if bool(done.returncode) != fails:
        sys.exit(done.stderr)
    return time.perf_counter() - began


def show(label, *commands, **options):
    times = [seconds(*command, **options) for command in commands]
    print(f"{label:<52}", *(f"{t:6.2f} s ({t / baseline:4.1f}×)" for t in times), flush=True)


def atpil(*arguments):
    return "-m", "atpil_ros", *arguments


run = train("reacher_active", 1, "--direct")["run"]
baseline = min(seconds("-c", "import torch") for _ in range(3))
print(f"import torch takes {baseline:.2f} s")
with tempfile.TemporaryDirectory() as folder:
    bags = {count: f"{folder}/{count}" for count in (10, 400)}
    policy = f"import atpil_ros, numpy; atpil_ros.load_policy({run!r})(numpy.zeros(({{}}, 10)))"
    draw = "import atpil_ros.tasks as t; t.make_task('reacher').renderer('top')"
    show("--help", atpil("--help"))
    show("a config error", atpil("train", "reacher_active", "--set=ppo.epoch=1"), fails=True)
    show("a renderer, the first time and later", *[("-c", draw)] * 2, NUMBA_CACHE_DIR=folder)
    show(
        "load_policy, for 1 and 1,000,000 observations",
        *(("-c", policy.format(n)) for n in (1, 10**6)),
    )
    show(
        "eval, of 10 and 5,000 episodes",
        *(atpil("eval", run, f"--episodes={n}") for n in (10, 5000)),
    )
    show("export", atpil("export", run))
    show("report", atpil("report", run))
    record = [
        atpil("record", "reacher_active", "play", f"--episodes={n}", f"--out={bag}")
        for n, bag in bags.items()
    ]
    show("record, of 10 and 400 episodes from three cameras", *record)
    show("inspect, of those", *(atpil("inspect", bag) for bag in bags.values()))
    place = [
        atpil("place", config, f"--cameras={count}", f"--out={folder}/{count}.yaml")
        for config, count in (("reacher_active", 1), (ARM, 6))
    ]
    show("place, 1 camera on Reacher and 6 on the example arm", *place)
