import json
import os
import pty
import signal
import subprocess
import sys

import pytest

from atpil_ros.cli.main import main


def sets(overrides):
    return [f"--set={key}={value}" for key, value in overrides.items()]


@pytest.mark.parametrize("command", ["train", "eval", "record"])
def test_help_has_an_example(capsys, command):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert f"example:\n  atpil {command} " in capsys.readouterr().out


def test_a_config_error_is_one_line_and_loads_no_torch(spawn, tmp_path):
    code = (
        "import sys; from atpil_ros.cli.main import main\n"
        "print(main(['train', 'point_active', '--set', 'sead=1']), 'torch' in sys.modules)"
    )
    out, err = spawn("-c", code).communicate()
    assert (out, err) == ("1 False\n", "atpil: unknown setting 'sead'. Did you mean 'seed'?\n")
    assert not list(tmp_path.iterdir())


def test_a_missing_rclpy_points_to_the_ways_out(capsys, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    assert main(["train", "point_active", "--out", str(tmp_path / "run")]) == 1
    assert "--direct" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_training_ends_with_a_summary(capsys, quick, tmp_path):
    assert main(["train", "point_active", "--direct", "--out", str(tmp_path), *sets(quick)]) == 0
    out, err = capsys.readouterr()
    lines = {line.split()[0]: line for line in out.splitlines() if line}
    assert "goal_x" in lines["x"]
    assert "goal_y" not in lines["x"]
    assert lines["blank"].split()[1:] == ["0", "nothing"]
    assert "score" in lines
    assert "learning: 3/3\n" in err
    assert "\x1b" not in err


def test_a_terminal_gets_a_progress_bar():
    reader, terminal = pty.openpty()
    code = "from atpil_ros.progress import track; list(track(range(3), 'play'))"
    subprocess.run([sys.executable, "-c", code], stderr=terminal, check=True)
    assert "100%" in os.read(reader, 9999).decode()


def test_eval_repeats_the_runs_score_and_takes_other_episodes(capsys, point_run):
    scores = []
    for extra in ([], ["--seed", "5"]):
        assert main(["eval", str(point_run.path), "--json", *extra]) == 0
        scores.append(json.loads(capsys.readouterr().out)["score"])
    assert scores[0] == point_run.summary()["score"] != scores[1]


def test_the_graph_learns_exactly_what_a_direct_run_does(spawn, quick, quick_run, tmp_path):
    overrides = {"cameras.a.perspective": "side", "cameras.a.noise": 2, "reward_views": "chosen"}
    out = tmp_path / 'a "run": é #1'
    arguments = ["train", "reacher_active", "--json", "--out", out, *sets(quick | overrides)]
    process = spawn("-m", "atpil_ros", *arguments)
    direct = quick_run("reacher_active", **overrides)
    summary = json.loads(process.communicate(timeout=120)[0])
    assert summary["run"] == str(out)
    assert summary["score"] == pytest.approx(direct.summary()["score"])
    assert (out / direct.ENCODERS).read_bytes() == (direct.path / direct.ENCODERS).read_bytes()


@pytest.mark.parametrize("mode", [[], ["--direct"]])
def test_ctrl_c_stops_training_cleanly(spawn, mode):
    process = spawn("-m", "atpil_ros", "train", "point_active", *mode)
    next(line for line in process.stderr if line.startswith("play"))
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=30) == 130
    assert "Traceback" not in process.stderr.read()
