import json
import os
import shutil
import signal
import time

import pytest
from distributed import Client

from atpil_ros.cli.main import main
from atpil_ros.config import flatten
from atpil_ros.errors import AtpilError
from atpil_ros.experiments.grid import read_sweep
from atpil_ros.experiments.sweep_folder import SweepFolder

TINY = """
config: point_paper
set: {iterations: 2, demos_per_iteration: 2, ppo: {rounds: 2}, images.epochs: 1, eval_episodes: 9}
"""


@pytest.fixture
def write(tmp_path):
    def to_file(text):
        (tmp_path / "sweep.yaml").write_text(text)
        return tmp_path / "sweep.yaml"

    return to_file


def test_failures_are_kept_and_shown_and_only_they_are_run_again(spawn, write, own_code, tmp_path):
    write(TINY + "seeds: 2\nvary: {strategy: [own:First, own:FailsOnSeed2]}")
    process = spawn("-m", "atpil_ros", "sweep", "sweep.yaml", "--json")
    out, err = process.communicate(timeout=120)
    assert (process.returncode, "1 of 4 runs failed" in err) == (1, True)
    sound, unlucky = json.loads(out)["cells"]
    assert (sound["finished"], sound["failed"], unlucky["finished"]) == (2, {}, 1)
    assert "RuntimeError: <b>unlucky</b>" in unlucky["failed"]["2"]

    def times():
        found = (tmp_path / "sweeps/sweep").glob("*/summary.json")
        return {path: path.stat().st_mtime_ns for path in found}

    before = times()
    out, err = spawn("-m", "atpil_ros", "sweep", "sweep.yaml").communicate(timeout=120)
    assert "sweep: 1/1" in err
    assert "1 finished, 1 FAILED" in out
    assert times() == before


def test_a_cluster_that_loses_a_worker_gives_every_result_back(spawn, write, quick_run, tmp_path):
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    spawn("-m", "distributed.cli.dask_scheduler", *local, "--port=0", "--scheduler-file=cluster")
    with Client(scheduler_file=str(tmp_path / "cluster")) as client:
        workers = []
        for name in ("doomed", "survivor"):
            (disk := tmp_path / name).mkdir()
            options = [client.scheduler.address, *local, "--nthreads=2", "--no-nanny"]
            workers.append(
                spawn("-m", "distributed.cli.dask_worker", *options, env={"TMPDIR": str(disk)})
            )
        client.wait_for_workers(2, timeout=60)
        file = write(TINY + "seeds: 5")
        sweep = spawn("-m", "atpil_ros", "sweep", file, "--scheduler", client.scheduler.address)
    while not list((tmp_path / "doomed").glob("atpil-*/config.yaml")):
        assert sweep.poll() is None
        time.sleep(0.005)
    os.kill(workers[0].pid, signal.SIGKILL)
    assert sweep.wait(120) == 0
    for name in ("doomed", "survivor"):
        shutil.rmtree(tmp_path / name)
    (cell,) = SweepFolder(tmp_path / "sweeps/sweep").cells()
    assert len(cell.runs) == 5
    alone = quick_run("point_paper", **flatten(cell.runs[3].settings().model_dump()))
    assert cell.runs[3].policy().to_bytes() == alone.policy().to_bytes()


@pytest.mark.parametrize(
    ("name", "runs"),
    [("paper_grid", 1800), ("paper_search", 640), ("paper_claims", 152), ("few_demos", 96)],
)
def test_the_built_in_sweeps_are_valid(name, runs):
    assert len({job.name for job in read_sweep(name)}) == runs


def test_a_run_is_stale_once_its_config_changes(write, tmp_path):
    file, names = write("config: mine.yaml\nseeds: [7]"), set()
    for rate in ("1e-4", "0.0001", "2e-4"):
        text = f"/**: {{ros__parameters: {{ppo.learning_rate: {rate}}}}}"
        (tmp_path / "mine.yaml").write_text(text)
        names |= {job.name for job in read_sweep(file)}
    assert len(names) == 2


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "A sweep is a grid"),
        ("config: point_paper", "seeds: Field required"),
        (TINY + "seed: 2", "Did you mean 'seeds'"),
        (TINY + "seeds: 1\nvary: {strategy: ucb}", "no list of values"),
        (TINY + "seeds: 1\nvary: {iterations: [1]}", "under both"),
        (TINY + "seeds: 1\nvary: {seed: [1]}", "under 'seeds' alone"),
        (TINY + "seeds: 1\nvary: {stratgy: [ucb]}", "Did you mean 'strategy'"),
        (TINY + "seeds: [-1]", "'seed' is -1"),
        (TINY + "seeds: 1000000000", "from 1 to 100000"),
    ],
)
def test_a_bad_sweep_file_is_explained(write, text, said):
    with pytest.raises(AtpilError, match=said):
        read_sweep(write(text))


def test_a_sweep_keeps_out_of_other_folders(write, tmp_path, capsys):
    assert main(["sweep", str(write(TINY + "seeds: 1")), "--out", str(tmp_path)]) == 1
    assert "something other than a sweep" in capsys.readouterr().err
