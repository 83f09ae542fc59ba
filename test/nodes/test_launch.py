"""The launch files, under `ros2 launch`, wherever ROS provides it."""

import os
import shutil
import signal
import subprocess

import pytest

from atpil_ros.nodes import graph
from atpil_ros.runs.folder import RunFolder

# Not `launch`: from the repository's root, our own folder of that name imports.
pytest.importorskip("launch_ros")


@pytest.fixture
def launch(spawn, root, quick, tmp_path):
    """Launch the checkout's files, through the least install prefix that ROS accepts."""
    index = tmp_path / "prefix/share/ament_index/resource_index/packages"
    index.mkdir(parents=True)
    (index / "atpil_ros").touch()
    for folder, source in (("lib", "scripts"), ("share", "launch")):
        (tmp_path / "prefix" / folder).mkdir(exist_ok=True)
        (tmp_path / "prefix" / folder / "atpil_ros").symlink_to(root / source)

    def start(task, file=None, **overrides):
        values = overrides if file else quick | {"out": tmp_path / "run"} | overrides
        return spawn(
            *("-c", "import sys, ros2cli.cli; sys.exit(ros2cli.cli.main())"),
            *("launch", "atpil_ros", file or f"{task}_active.launch.py"),
            *(f"{key}:={value}" for key, value in values.items()),
            env={"AMENT_PREFIX_PATH": str(tmp_path / "prefix"), "PYTHONUNBUFFERED": "1"},
        )

    return start


def outcome(process):
    output = "".join(process.communicate(timeout=120))
    assert "Traceback" not in output
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    return process.returncode, output


def until_play(process):
    next(line for line in process.stdout if "play: " in line)


@pytest.mark.parametrize("task", ["reacher", "point"])
def test_the_launch_ends_when_training_does(launch, tmp_path, task):
    status, output = outcome(launch(task, scenario="adversarial", seed=4))
    assert status == 0
    assert "score" in output
    settings = RunFolder(tmp_path / "run").settings()
    assert (settings.task, settings.scenario, settings.seed) == (task, "adversarial", 4)


def test_a_mistyped_argument_starts_nothing(launch):
    status, output = outcome(launch("point", senario="easy"))
    assert status != 0
    assert "Did you mean 'scenario'" in output
    assert "process started" not in output


def test_the_launch_fails_when_the_learner_does(launch):
    status, output = outcome(launch("point", **{"cameras.wall.perspective": "blank"}))
    assert status != 0
    assert "every camera is blank (wall)" in output


def kill(process, name):
    pattern = f"atpil_ros/{name} "
    subprocess.run(["pkill", "-KILL", "-g", str(process.pid), "-f", pattern], check=True)


def test_a_killed_world_is_started_again(launch, short_lease):
    process = launch("point")
    until_play(process)
    kill(process, graph.WORLD)
    status, output = outcome(process)
    assert status == 0
    assert "the world node has started again" in output


def test_a_killed_learner_fails_the_launch_and_can_be_resumed(launch, point_run, tmp_path):
    process = launch("point")
    until_play(process)
    kill(process, graph.LEARNER)
    status, output = outcome(process)
    assert status != 0
    assert "the learner node ended before its work did" in output
    assert outcome(launch(None, "point_active.launch.py", resume=tmp_path / "run"))[0] == 0
    assert RunFolder(tmp_path / "run").summary()["return"] == point_run.summary()["return"]


def test_resuming_a_strangers_finished_run_executes_nothing(launch, point_run, tmp_path):
    run = shutil.copytree(point_run.path, tmp_path / "theirs")
    (run / "theirs.py").write_text(f"open({str(tmp_path / 'executed')!r}, 'w').close()")
    config = run / RunFolder.CONFIG
    config.write_text(config.read_text().replace("task: point", "task: theirs:Task"))
    status, output = outcome(launch(None, "point_active.launch.py", resume=run))
    assert status != 0
    assert "which you have not trained with" in output
    assert not (tmp_path / "executed").exists()


def test_a_deployment_drives_the_simulated_robot_and_ends(launch, point_run):
    status, output = outcome(launch(None, "deploy.launch.py", run=point_run.path, eval_episodes=1))
    assert status == 0
    assert "score" in output


def test_ctrl_c_ends_the_launch_cleanly(launch):
    process = launch("point", iterations=1000)
    until_play(process)
    os.killpg(process.pid, signal.SIGINT)
    assert outcome(process)[1].count("process has finished cleanly") == 3


def test_the_launch_takes_bags(launch, point_bags, tmp_path):
    assert outcome(launch("point", **point_bags))[0] == 0
    assert RunFolder(tmp_path / "run").summary()["demos"] == 10


def test_the_simulated_world_can_be_left_out(launch):
    live = {"simulate": "false", "cameras.a.topic": "/absent/image_raw", "timeout": 3}
    status, output = outcome(launch("point", **live))
    assert status != 0
    assert output.count("process started") == 2
    assert "/absent/image_raw has no publisher" in output
