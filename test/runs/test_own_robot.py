import json
import shutil

import numpy as np
import pytest
from PIL import Image

from atpil_ros.cli.main import main
from atpil_ros.config import load_settings
from atpil_ros.errors import AtpilError
from atpil_ros.footage.take import Take, Track
from atpil_ros.learning.loop import Learner
from atpil_ros.rigs.cameras import rig_cameras
from atpil_ros.rigs.recording import record_simulated
from atpil_ros.rigs.simulated import SimulatedRig
from atpil_ros.runs.evaluation import Evaluator
from atpil_ros.runs.folder import RunFolder
from atpil_ros.runs.training import Training, train_direct
from atpil_ros.tasks import task_of

LONGER = {"iterations": 5, "demos_per_iteration": 20, "ppo.rounds": 5, "ppo.episodes": 64}


def weights(folder):
    return [(folder.path / name).read_bytes() for name in (folder.POLICY, folder.ENCODERS)]


@pytest.fixture(scope="module")
def unscored(quick_run, gantry):
    own = {"task": f"{gantry.parent}/gantry.py:Unscored", "grounded.play_episodes": 100}
    return quick_run(gantry, **LONGER, **own, **{"grounded.refilm": 0.3})


def test_a_task_with_no_reward_is_learnt_and_reports_its_match_and_no_score(
    unscored, gantry, capsys
):
    summary = unscored.summary()
    assert (summary["score"], summary["return"], summary["play_episodes"]) == (None, None, 100)
    assert summary["match"]["top"] > 0.8
    main(["eval", str(unscored.path), "--json", f"--set=task={gantry.parent}/gantry.py:Fetch"])
    assert json.loads(capsys.readouterr().out)["score"] > 0.8


def test_the_match_is_low_before_anything_is_learnt(quick_run, gantry):
    summary = quick_run(gantry, iterations=1, **{"ppo.learning_rate": 1e-9}).summary()
    assert abs(summary["match"]["top"]) < 0.2
    assert abs(summary["score"]) < 0.2


def test_its_trainer_can_use_the_run_and_a_stranger_must_trust_its_code(
    unscored, tmp_path, monkeypatch, capsys
):
    run = str(shutil.copytree(unscored.path, tmp_path / "run"))
    assert [main([command, run]) for command in ("eval", "export", "report")] == [0, 0, 0]
    assert "no score, since the task has no reward" in capsys.readouterr().out
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    assert [main([name, run]) for name in ("eval", "export", "deploy", "report")] == [1, 1, 1, 0]
    assert "gantry.py:Unscored" in capsys.readouterr().err
    settings = unscored.settings()
    assert main(["eval", run, "--trust", settings.task, "--trust", settings.expert]) == 0


def test_an_expert_that_exists_only_in_bags_gives_a_return_and_no_score(
    quick_run, gantry, tmp_path
):
    record_simulated(load_settings(gantry), "demonstration", 6, tmp_path / "demos")
    run = quick_run(gantry, expert="", demos=str(tmp_path / "demos"))
    summary = run.summary()
    assert (summary["demos"], summary["score"], summary["expert_return"]) == (6, None, None)
    assert summary["return"] < 0
    assert main(["report", str(run.path)]) == 0


def test_a_run_without_an_expert_or_bags_is_refused(quick_run, gantry):
    with pytest.raises(AtpilError, match="no expert to film"):
        quick_run(gantry, expert="")


def test_blind_spots_are_told_before_any_demonstration(quick_run, monkeypatch, capsys):
    def stop(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Learner, "iterate", stop)
    cameras = {"a": {"perspective": "x"}, "b": {"perspective": "y", "hide": ["goal"]}}
    with pytest.raises(KeyboardInterrupt):
        quick_run(cameras=cameras, **{"grounded.play_episodes": 100})
    said = capsys.readouterr().err
    assert "No camera reveals goal_y." in said
    assert "No one camera shows chaser_y with chaser_x; goal_x with chaser_y." in said


def test_an_episode_that_ends_at_the_goal_is_still_finished(quick_run, gantry, monkeypatch):
    record, path = SimulatedRig.record, f"{gantry.parent}/gantry.py:Arrives"

    def stopped_at_the_goal(self, kind, *arguments):
        for take in record(self, kind, *arguments):
            if kind == "demonstration":
                ((view, clip),) = take.clips.items()
                length = max(2, 1 + (clip.values != clip.values[-1]).any(axis=(1, 2, 3)).sum())
                clip = Track(clip.times[:length], clip.values[:length])
                take = Take(int(clip.times[-1]), {view: clip})
            yield take

    monkeypatch.setattr(SimulatedRig, "record", stopped_at_the_goal)
    run = quick_run(task=path, **LONGER | {"iterations": 8, "grounded.play_episodes": 100})
    task = task_of(run.settings())
    states, _ = task.roll_out(task.start(200, np.random.default_rng(0)), task.follow(run.policy()))
    assert task.ended(states[:, -1]).mean() > 0.9


@pytest.mark.parametrize("after", ["_refilm", "_save"])
def test_a_run_that_is_killed_around_refilming_ends_with_the_same_weights(
    quick, quick_run, tmp_path, monkeypatch, after
):
    changes, real = {"grounded.refilm": 0.4, "randomise.delay": 1}, getattr(Training, after)

    def fatal(self):
        real(self)
        if (tmp_path / RunFolder.ENCODERS).exists():
            raise KeyboardInterrupt

    settings, run = load_settings("point_active", quick | changes), RunFolder(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Training, after, fatal)
        train_direct(settings, run)
    train_direct(settings, run, resume=True)
    assert weights(run) == weights(quick_run(**changes))
    assert run.summary()["play_episodes"] == 40


@pytest.mark.parametrize("delay", [0, 1])
def test_commands_in_bags_tell_whether_the_model_is_the_robot(quick_run, gantry, tmp_path, delay):
    order = {"robot.joints": ["along", "across"]}
    world = load_settings(gantry, order | {"mismatch.delay": delay})
    record_simulated(world, "play", 40, tmp_path / "play")
    run = quick_run(gantry, play=str(tmp_path / "play"), **order)
    summary = run.summary()
    # The score is that in the fitted model, for the run and for `atpil eval` alike.
    assert run.task_settings().mismatch.delay == delay
    again = Evaluator.of(task_of(world), run.task_settings()).evaluate(run.policy())
    assert again["return"] == summary["return"]
    errors = summary["model_errors"]
    assert summary["model_fit"].get("delay", 0) == delay
    shares = [errors[joint]["error"] / errors[joint]["motion"] for joint in ("across", "along")]
    assert all(share > 0.05 if delay else share < 0.01 for share in shares)


def test_the_graph_learns_a_users_mismatched_robot_as_a_direct_run_does(
    spawn, quick, quick_run, gantry, tmp_path
):
    changes = {"mismatch.mass": 1.5, "mismatch.delay": 1, "grounded.refilm": 0.25}
    options = [f"--set={key}={value}" for key, value in (quick | changes).items()]
    process = spawn("-m", "atpil_ros", "train", gantry, "--out=run", "--json", *options)
    printed, said = process.communicate(timeout=120)
    assert "The model misses play by" in said
    direct = quick_run(gantry, **changes).summary()
    assert direct["model_fit"] == {"mass": 1.5, "damping": 1, "delay": 1}
    assert json.loads(printed)["return"] == pytest.approx(direct["return"], rel=1e-4)


def test_placed_cameras_keep_to_their_bounds_and_avoid_the_wall(gantry, tmp_path, capsys):
    bounds = ["azimuth=[-30, 200]", "elevation=[-60, -20]", "distance=[1, 1.2]", "candidates=12"]
    command = ["place", str(gantry), "--cameras=2", f"--out={tmp_path}/placed.yaml", "--json"]
    command += [f"--set=place.{bound}" for bound in bounds]
    command += [f"--set=task={gantry.parent}/gantry.py:Walled"]
    assert main(command) == 0
    result = json.loads(capsys.readouterr().out)
    settings = load_settings(result["config"])
    task = task_of(settings)
    cameras = rig_cameras(task, settings).values()
    assert len(cameras) == 2
    for camera in cameras:
        assert np.all(np.clip(camera.pose, [-30, -60, 1], [200, -20, 1.2]) == camera.pose)
        assert task.viewpoint(camera).position()[0] > -0.4
    assert Image.open(result["picture"]).height > 150
    assert main(command) == 1
    assert "never overwritten" in capsys.readouterr().err
    behind = [f"--out={tmp_path}/other.yaml", "--set=place.azimuth=[-5, 5]"]
    assert main([*command, *behind]) == 1
    assert "no pose that was tried sees the robot" in capsys.readouterr().err
