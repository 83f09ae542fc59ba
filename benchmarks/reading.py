"""Reading play from a bag beside bare rosbags and OpenCV, and memory beside the bag's size."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from filming import as_jpeg, as_raw, task, write_bag
from harness import train
from rosbags.highlevel import AnyReader

from atpil_ros.bags.layout import index_in_place
from atpil_ros.cameras.perspective import Perspective
from atpil_ros.cameras.raycast import RayCaster
from atpil_ros.config import make_settings
from atpil_ros.learning.grounded.filming import film_play
from atpil_ros.rigs.cameras import rig_cameras
from atpil_ros.rigs.recorded import RecordedRig
from atpil_ros.settings.rig import Faults

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--episodes", type=int, default=145)
EPISODES = parser.parse_args().episodes
POSES = {"high": Perspective(35, -40, 0.9), "low": Perspective(205, -20, 0.75)}
SHORT = ["--set=iterations=1", "--set=grounded.encoder_steps=300", "--set=objects.goal=/tag"]


def write(path, kind, count, height, encode, noise=0):
    renderers = {v: RayCaster(task.model, p, height, height * 4 // 3) for v, p in POSES.items()}
    write_bag(path, kind, count, renderers, Faults(noise=noise), encode, np.random.default_rng(1))
    return path


def bare(path):
    """Read and decode every frame once, to RGB."""
    with AnyReader([path]) as reader:
        cameras = [c for c in reader.connections if "image_raw" in c.topic]
        for connection, _, raw in reader.messages(cameras):
            message = reader.deserialize(raw, connection.msgtype)
            if hasattr(message, "format"):
                cv2.imdecode(message.data, cv2.IMREAD_COLOR_RGB)
            else:
                message.data.reshape(message.height, message.width, 3).copy()


def compare(name, path):
    bags = {"play": str(path), "demos": str(path), "objects.goal": "/tag"}
    settings = make_settings(bags)

    def rig():
        return RecordedRig(task, settings, rig_cameras(task, settings), "play", str(path))

    framings = film_play(task, rig(), 20, len(POSES), np.random.default_rng(0)).framings
    seconds = {"ours": [], "bare": []}
    for _ in range(3):
        index_in_place.cache_clear()
        began = time.perf_counter()
        assert sum(1 for _ in rig().record("play", framings, EPISODES)) == EPISODES
        middle = time.perf_counter()
        bare(path)
        seconds["ours"].append(middle - began)
        seconds["bare"].append(time.perf_counter() - middle)
    ours, theirs = min(seconds["ours"]), min(seconds["bare"])
    print(f"{name:<22} ours {ours:5.2f} s, bare {theirs:5.2f} s: {ours / theirs:.2f}×", flush=True)


def memory(folder, play, height):
    demos = write(folder / f"demos_{height}", "demonstration", 10, height, as_raw)
    run = train("reacher_active", 1, "--direct", f"--play={play}", f"--demos={demos}", *SHORT)
    size = sum(file.stat().st_size for file in play.iterdir()) / 1e9
    print(f"training on {size:4.1f} GB of play peaks at {run['megabytes']:.0f} MB", flush=True)


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    jpeg = write(folder / "jpeg", "play", EPISODES, 240, as_jpeg, noise=4)
    compare("320×240 JPEG, MCAP", jpeg)
    convert = [sys.executable, "-m", "rosbags.convert", "--src", jpeg, "--dst", folder / "sqlite"]
    subprocess.run([*convert, "--dst-storage", "sqlite3"], check=True)
    compare("320×240 JPEG, sqlite3", folder / "sqlite")
    for height in (240, 480):
        raw = write(folder / "raw", "play", EPISODES, height, as_raw)
        compare(f"{height * 4 // 3}×{height} raw, MCAP", raw)
        memory(folder, raw, height)
        shutil.rmtree(raw)
