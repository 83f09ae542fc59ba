import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from atpil_ros.cli.main import main

STRATEGIES = ["uniform", "active_var", "active_sim", "active_corr", "information"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(experiment, *options):
        code = main(["tabular", experiment, "--worlds", "1", "--demos", "3", *options])
        return code, *capsys.readouterr()

    return run


def test_selection_prints_a_mean_per_demonstration_with_progress_and_a_figure(run):
    code, out, err = run("selection", "--json", "--worlds", "2")
    result = json.loads(out)
    assert code == 0
    assert {setting: list(named) for setting, named in result.items()} == {
        "basis": STRATEGIES,
        "random": STRATEGIES,
    }
    curves = [curve for named in result.values() for curve in named.values()]
    assert all(len(curve) == 3 and 0 <= min(curve) <= max(curve) <= 1 for curve in curves)
    assert "worlds: 1/2" in err
    assert Path("runs/tabular_selection.png").read_bytes().startswith(b"\x89PNG")


def test_perspectives_says_at_which_demonstrations_its_points_lie(run):
    result = json.loads(run("perspectives", "--json", "--demos", "5")[1])
    assert result.pop("demos") == [1, 2, 4, 5]
    lengths = {s: {n: len(curve) for n, curve in named.items()} for s, named in result.items()}
    assert lengths == {setting: dict.fromkeys("1234", 4) for setting in ("subset", "random")}


def test_theory_gives_the_bound_beside_the_loss(run):
    rows = json.loads(run("theory", "--json")[1])["theorem_1"]
    assert len(rows) == 8
    for row in rows:
        terms = row["epsilon"] / row["sigma"] + row["rho"] * row["diameter"]
        assert row["loss"] <= row["bound"] == pytest.approx(terms)


@pytest.mark.parametrize(
    ("experiment", "title"),
    [("selection", "Lead over uniform"), ("perspectives", "subset"), ("theory", "Theorem 2")],
)
def test_one_world_gives_tables_without_intervals(run, experiment, title):
    out = run(experiment)[1]
    assert title in out
    assert "±" not in out
    assert "nan" not in out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--worlds", "0"], "worlds: must be at least 1, got 0"),
        (["--demos", "0"], "demos: must be at least 1, got 0"),
        (["--seed", "-1"], "seed: must be at least 0, got -1"),
        (["--out", "figure.txt"], "must end in .png"),
        (["--out", "notes.png/figure.png"], "cannot be written"),
        (["--out", "notes.png"], "did not draw it"),
        (["--out", "photo.png"], "did not draw it"),
    ],
)
def test_a_bad_option_stops_before_any_work(run, options, message):
    Path("notes.png").write_text("mine")
    Image.new("RGB", (2, 2)).save("photo.png")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    code, out, err = run("selection", *options)
    assert (code, out) == (1, "")
    assert message in err
    assert "worlds: 1/1" not in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_figure_is_replaced_by_its_own_command_only(run):
    assert run("perspectives", "--out", "figure.png")[0] == 0
    first = Path("figure.png").read_bytes()
    assert run("selection", "--out", "figure.png")[0] == 1
    assert run("perspectives", "--out", "figure.png", "--seed", "1")[0] == 0
    assert Path("figure.png").read_bytes() != first


def test_the_parser_loads_no_numerical_library():
    probe = "import sys, atpil_ros.cli.tabular; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert not {"numpy", "scipy", "matplotlib"} & set(loaded)
