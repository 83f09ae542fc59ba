import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from atpil_ros import load_policy
from atpil_ros.cli.main import main
from atpil_ros.config import load_settings
from atpil_ros.errors import AtpilError
from atpil_ros.runs.folder import RunFolder, new_run_path
from atpil_ros.runs.training import train_direct


def test_a_run_keeps_its_config_summary_logs_and_video(point_run, quick):
    assert point_run.settings() == load_settings("point_active", quick)
    summary = point_run.summary()
    gained, possible = (summary[k] - summary["still_return"] for k in ("return", "expert_return"))
    assert summary["score"] == pytest.approx(gained / possible)
    assert summary["demos"] == sum(summary["demos_by_view"].values()) == 12
    assert summary["play_episodes"] == 40
    logs = EventAccumulator(str(point_run.path / point_run.LOGS)).Reload()
    assert [event.step for event in logs.Scalars("evaluation/score")] == [1, 2, 3]
    with Image.open(point_run.path / point_run.VIDEO) as video:
        assert video.n_frames > 42


def test_a_policy_takes_one_observation_or_a_batch(point_run):
    policy = load_policy(str(point_run.path))
    observations = np.random.default_rng(0).normal(0, 50, (9, 5)).astype(np.float32)
    assert policy(observations).shape == (9, 2)
    np.testing.assert_allclose(policy(observations[3]), policy(observations)[3])
    assert np.abs(policy(observations)).max() <= 0.1
    with pytest.raises(AtpilError, match="observations of 5 numbers"):
        policy(np.zeros(10))
    with pytest.raises(AtpilError, match="NaN"):
        policy([0, 0, np.nan, 0, 0])


def test_a_run_is_never_overwritten(point_run):
    with pytest.raises(AtpilError, match="already exists"):
        new_run_path(point_run.settings(), point_run.path)
    with pytest.raises(AtpilError, match="cannot start a run"):
        train_direct(point_run.settings(), point_run)


def test_a_refused_rig_leaves_the_name_free(tmp_path, quick):
    settings = load_settings("point_active", quick | {"cameras.wall.perspective": "blank"})
    with pytest.raises(AtpilError, match="wall"):
        train_direct(settings, RunFolder(tmp_path))
    assert new_run_path(settings, tmp_path) == tmp_path


def test_a_damaged_or_newer_run_is_explained(point_run, tmp_path):
    with pytest.raises(AtpilError, match="not a finished run"):
        load_policy(tmp_path)
    run = shutil.copytree(point_run.path, tmp_path / "run")
    (run / RunFolder.POLICY).write_bytes((run / RunFolder.POLICY).read_bytes()[:-9])
    with pytest.raises(AtpilError, match="not a whole policy"):
        load_policy(run)
    (run / RunFolder.SUMMARY).write_text(json.dumps({"format": 99}))
    with pytest.raises(AtpilError, match="Upgrade"):
        load_policy(run)


@pytest.mark.parametrize("name", ["format_1", "format_2", "format_3"])
def test_a_stored_run_still_opens_and_scores_the_same(capsys, name):
    stored = Path(__file__).with_name(name)
    assert main(["eval", str(stored), "--json"]) == 0
    score = json.loads(capsys.readouterr().out)["score"]
    assert score == pytest.approx(RunFolder(stored).summary()["score"])
