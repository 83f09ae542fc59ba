import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import settings as hypothesis_settings

from atpil_ros.config import load_settings, make_settings
from atpil_ros.rigs.cameras import rig_cameras
from atpil_ros.rigs.recording import record_simulated
from atpil_ros.rigs.simulated import SimulatedRig
from atpil_ros.runs.folder import RunFolder
from atpil_ros.runs.training import train_direct
from atpil_ros.tasks import task_of

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
os.environ["ROS_DOMAIN_ID"] = str(30 + os.getpid() % 70)
os.environ.pop("ROS_STATIC_PEERS", None)
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
torch.set_num_threads(1)

QUICK = {
    "iterations": 3,
    "demos_per_iteration": 4,
    "ppo.rounds": 2,
    "ppo.episodes": 8,
    "grounded.play_episodes": 40,
    "grounded.encoder_steps": 300,
    "eval_episodes": 20,
}


@pytest.fixture(scope="session", autouse=True)
def _own_state_folder(tmp_path_factory):
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def gantry():
    """The config of a user's own small robot: a URDF, with a task and an expert beside it."""
    return Path(__file__).parent / "own_code/gantry.yaml"


@pytest.fixture(scope="session")
def quick():
    """Overrides that make a run take a few seconds."""
    return QUICK


@pytest.fixture(scope="session")
def quick_run(tmp_path_factory):
    """Train directly with the quick settings, and return the run's folder."""

    def run(config="point_active", **overrides):
        folder = RunFolder(tmp_path_factory.mktemp("run"))
        train_direct(load_settings(config, QUICK | overrides), folder)
        return folder

    return run


@pytest.fixture(scope="session")
def point_run(quick_run):
    return quick_run()


@pytest.fixture(scope="session")
def simulated():
    """Build the simulated rig for some settings."""

    def build(**values):
        settings = make_settings(values)
        task = task_of(settings)
        return SimulatedRig(task, settings, rig_cameras(task, settings))

    return build


@pytest.fixture(scope="session")
def point_bags(tmp_path_factory):
    """The settings `demos` and `play`, for bags with markers from the simulated world."""
    folder, settings = tmp_path_factory.mktemp("bags"), load_settings("point_active")
    record_simulated(settings, "demonstration", 10, folder / "demos")
    record_simulated(settings, "play", 40, folder / "play")
    return {name: str(folder / name) for name in ("demos", "play")}


@pytest.fixture
def spawn(tmp_path):
    """Start Python processes, each leading a group as in a terminal, and leave none behind."""
    started = []

    def start(*arguments, env=None):
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture
def own_code(monkeypatch):
    """Put a user's module `own` on the path, here and in child processes."""
    folder = Path(__file__).with_name("own_code")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
