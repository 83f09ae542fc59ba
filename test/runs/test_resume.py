import json
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from atpil_ros.cli.main import main
from atpil_ros.config import load_settings
from atpil_ros.errors import AtpilError
from atpil_ros.footage.framing import Framing
from atpil_ros.learning.loop import Learner
from atpil_ros.packing import pack, unpack
from atpil_ros.rigs.direct import DirectRig
from atpil_ros.rigs.recording import record_simulated
from atpil_ros.runs import journal, training
from atpil_ros.runs.files import write_whole
from atpil_ros.runs.folder import RunFolder
from atpil_ros.runs.training import train_direct


def policy(folder):
    return (folder.path / folder.POLICY).read_bytes()


@pytest.fixture
def command(quick):
    return ["-m", "atpil_ros", "train", "--direct", "point_active", "--out=run"] + [
        f"--set={key}={value}" for key, value in quick.items()
    ]


RESUME = ["-m", "atpil_ros", "train", "--resume=run"]


def test_a_run_killed_again_and_again_ends_with_the_same_weights(
    spawn, command, point_run, tmp_path
):
    run = RunFolder(tmp_path / "run")
    stops = [("play-000005", signal.SIGKILL), ("demonstration-000005", signal.SIGINT)]
    for file, number in stops:
        process = spawn(*command)
        while not list(run.path.glob(f"episodes/{file}.*")):
            assert process.poll() is None
            time.sleep(0.001)
        process.send_signal(number)
        err = process.communicate()[1]
        assert not run.finished
        command = RESUME
    assert f"atpil train --resume {run.path}" in err
    assert spawn(*RESUME).wait() == 0
    assert policy(run) == policy(point_run)


@pytest.mark.parametrize("recipe", ["default", "bags", "paper", "replay"])
def test_no_episode_is_asked_for_twice_wherever_the_run_stops(
    recipe, quick, quick_run, point_bags, tmp_path, monkeypatch
):
    config, changes = {
        "default": ("point_active", {"strategy": "dissimilarity"}),
        "bags": ("point_active", point_bags),
        "paper": ("point_paper", {"strategy": "ucb", "discriminator": "film", "images.epochs": 1}),
        "replay": ("point_active", {"discriminator": "shared", "images.epochs": 1, "max_demos": 6}),
    }[recipe]
    whole = quick_run(config, **changes)
    asked, record, writes = Counter(), DirectRig.record, iter(range(1, 10**6))

    def counting(self, kind, *arguments):
        for take in record(self, kind, *arguments):
            asked[kind] += 1
            yield take

    def write_then_perhaps_stop(path, data):
        write_whole(path, data)
        if next(writes) % 7 == 0 or path.name == RunFolder.CHECKPOINT:
            raise KeyboardInterrupt

    monkeypatch.setattr(DirectRig, "record", counting)
    for module in (journal, training):
        monkeypatch.setattr(module, "write_whole", write_then_perhaps_stop)
    run, settings, stops = RunFolder(tmp_path), load_settings(config, quick | changes), 0
    while not run.finished:
        try:
            train_direct(settings, run, resume=stops > 0)
        except KeyboardInterrupt:
            stops += 1
    assert stops > 4
    assert policy(run) == policy(whole)
    assert asked["demonstration"] == run.summary()["demos"] == whole.summary()["demos"]
    assert [point["return"] for point in run.curve()] == [p["return"] for p in whole.curve()]


def test_a_disk_that_takes_no_more_loses_nothing(spawn, command, point_run, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    full = subprocess.run(
        [sys.executable, *command], cwd=tmp_path, preexec_fn=limit, capture_output=True, text=True
    )
    assert full.returncode == 1
    assert "File too large" in full.stderr
    assert "--resume" in full.stderr
    assert "Traceback" not in full.stderr
    assert main(["train", "--direct", "--resume", str(tmp_path / "run")]) == 0
    assert policy(RunFolder(tmp_path / "run")) == policy(point_run)


def test_two_processes_cannot_write_one_run(spawn, quick, tmp_path):
    with RunFolder(tmp_path / "run").writing(load_settings("point_active", quick)):
        process = spawn(*RESUME)
        assert "another process is writing" in process.communicate()[1]
    assert process.returncode == 1


def test_a_diverging_run_stops_with_its_last_good_checkpoint(quick, own_code, tmp_path):
    settings = load_settings("point_paper", quick | {"discriminator": "own:DivergesAfter8"})
    with pytest.raises(AtpilError, match="diverged in iteration 3: 'reward' is nan"):
        train_direct(settings, RunFolder(tmp_path))
    state = unpack((tmp_path / RunFolder.CHECKPOINT).read_bytes())
    assert len(state["curve"]) == 2
    assert all(value.isfinite().all() for value in state["learner"]["ppo"]["networks"].values())


def test_opening_a_strangers_run_executes_nothing(point_run, tmp_path, monkeypatch, capsys):
    run = shutil.copytree(point_run.path, tmp_path / "run")
    (tmp_path / "stranger.py").write_text(f"open({str(tmp_path / 'executed')!r}, 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    config = run / RunFolder.CONFIG
    config.write_text(config.read_text().replace("information", "stranger:Strategy"))
    for command in (["eval"], ["export"], ["report"], ["train", "--resume"]):
        assert main([*command, str(run)]) == 0
    (run / RunFolder.SUMMARY).unlink()
    assert main(["train", "--direct", "--resume", str(run)]) == 1
    assert "add: --trust stranger:Strategy" in capsys.readouterr().err
    assert not (tmp_path / "executed").exists()
    main(["train", "--direct", "--resume", str(run), "--trust", "stranger:Strategy"])
    assert (tmp_path / "executed").exists()


def test_fewer_demonstrations_can_be_settled_for(quick, tmp_path, monkeypatch):
    run, iterate = RunFolder(tmp_path), Learner.iterate
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Learner, "iterate", lambda self, i: 1 / 0 if i == 2 else iterate(self, i))
        train_direct(load_settings("point_paper", quick), run)
    config = tmp_path / run.CONFIG
    config.write_text(config.read_text().replace("max_demos: 2000", "max_demos: 5"))
    assert main(["train", "--direct", "--resume", str(tmp_path)]) == 0
    assert run.summary()["demos"] == 8


@pytest.mark.parametrize("name", ["format_2", "format_3"])
def test_a_stored_unfinished_run_still_resumes(tmp_path, capsys, name):
    run = shutil.copytree(Path(__file__).with_name(f"{name}_unfinished"), tmp_path / "run")
    assert main(["train", "--direct", "--json", "--resume", str(run)]) == 0
    finished = RunFolder(Path(__file__).with_name(name)).summary()
    summary = json.loads(capsys.readouterr().out)
    assert summary["demos_by_view"] == finished["demos_by_view"]
    # It goes on under today's optimisers, which may do better.
    assert summary["score"] > finished["score"] - 0.02


def test_what_cannot_be_resumed_is_explained(point_run, tmp_path, capsys):
    run = shutil.copytree(point_run.path, tmp_path / "run")
    (run / RunFolder.SUMMARY).unlink()
    damaged = bytearray((run / RunFolder.CHECKPOINT).read_bytes())
    damaged[len(damaged) // 2] ^= 1
    (run / RunFolder.CHECKPOINT).write_bytes(damaged)
    for arguments, said in (
        (["--resume", run], "checkpoint.safetensors.zst is damaged"),
        (["--resume", tmp_path / "absent"], "holds no run"),
        (["--resume", run, "--seed=1"], "config.yaml alone"),
        ([], "give a CONFIG"),
    ):
        assert main(["train", "--direct", *map(str, arguments)]) == 1
        assert said in capsys.readouterr().err
    (run / RunFolder.CHECKPOINT).unlink()
    assert main(["train", "--direct", "--resume", str(run)]) == 0
    assert policy(RunFolder(run)) == policy(point_run)


def test_a_damaged_episode_costs_only_itself(point_run, tmp_path, capsys):
    run = RunFolder(shutil.copytree(point_run.path, tmp_path / "run"))
    for name in (run.SUMMARY, run.CHECKPOINT):
        (run.path / name).unlink()
    damaged, *others = sorted(run.path.glob("episodes/play-*"))
    damaged.write_bytes(damaged.read_bytes()[:50])
    times = [path.stat().st_mtime_ns for path in others]
    assert main(["train", "--resume", str(run.path)]) == 1
    assert "move it away" in capsys.readouterr().err
    damaged.unlink()
    assert main(["train", "--resume", str(run.path)]) == 0
    assert [path.stat().st_mtime_ns for path in others] == times
    assert policy(run) == policy(point_run)


def test_refused_demonstrations_are_set_aside_and_asked_for_again(quick, point_bags, tmp_path):
    run, noisy = RunFolder(tmp_path / "run"), tmp_path / "noisy"
    record_simulated(
        load_settings("point_active", {"faults.noise": 120}), "demonstration", 4, noisy
    )
    with pytest.raises(AtpilError, match="does not show the scene"):
        train_direct(load_settings("point_active", quick | point_bags | {"demos": str(noisy)}), run)
    assert len(list(run.path.glob("episodes/refused-*/*"))) == 2
    train_direct(load_settings("point_active", quick | point_bags), run, resume=True)
    assert run.summary()["demos"] == 10


def test_a_finished_run_is_trained_on_only_when_that_is_meant(point_run, tmp_path, capsys):
    run = RunFolder(shutil.copytree(point_run.path, tmp_path / "run"))
    config = run.path / run.CONFIG
    config.write_text(config.read_text().replace("iterations: 3", "iterations: 4"))
    assert main(["train", "--resume", str(run.path)]) == 1
    assert "delete its summary.json" in capsys.readouterr().err
    (run.path / run.SUMMARY).unlink()
    assert main(["train", "--resume", str(run.path)]) == 0
    assert len(run.curve()) == 4


numbers = arrays(st.sampled_from(["u1", "i8", "f4", "f8"]), array_shapes(min_dims=0, min_side=0))
leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | numbers
keys = st.sampled_from(["dict", "array", "tensor", "tree"]) | st.integers()


@given(st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(keys, inner)))
def test_packed_state_comes_back_as_it_was(state):
    np.testing.assert_equal(unpack(pack(state)), state)


def test_tensors_come_back_as_tensors():
    state = {"step": torch.tensor(3.0), "view": torch.arange(6).view(2, 3).T}
    torch.testing.assert_close(unpack(pack(state)), state)


def test_play_that_was_stored_in_whole_frames_is_resumed(quick_run, monkeypatch):
    short = {"iterations": 1, "grounded.encoder_steps": 100}
    with monkeypatch.context() as earlier:
        earlier.setattr("atpil_ros.learning.grounded.filming.close_up", lambda _: Framing())
        run = quick_run("reacher_active", **short)
    settings, episodes = run.settings(), run.path / run.EPISODES
    later = [*episodes.glob("demonstration-*"), *episodes.glob("play-00002*")]
    for path in (run.path / run.SUMMARY, run.path / run.CHECKPOINT, *later):
        path.unlink()
    train_direct(settings, run, resume=True)
    unbroken = quick_run("reacher_active", **short)
    assert (run.path / run.POLICY).read_bytes() == (unbroken.path / run.POLICY).read_bytes()
