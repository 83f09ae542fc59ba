"""Each node is killed, as a process, and perhaps comes back."""

import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray

from atpil_ros.nodes import graph
from atpil_ros.runs.folder import RunFolder

NODES = (graph.LEARNER, graph.SELECTOR, graph.WORLD)
pytestmark = pytest.mark.usefixtures("short_lease")


def kill_at(process, run, file):
    deadline = time.monotonic() + 60
    while not list(run.glob(f"episodes/{file}.*")):
        assert time.monotonic() < deadline
        time.sleep(0.001)
    process.kill()
    assert not (run / RunFolder.SUMMARY).exists()


def test_every_node_may_die_and_come_back_and_the_same_is_learnt(start, point_run, tmp_path):
    run = tmp_path / "run"
    nodes = {name: start(name) for name in NODES}
    for name, file in ((graph.WORLD, "play-000003"), (graph.SELECTOR, "demonstration-000000")):
        kill_at(nodes[name], run, file)
        nodes[name] = start(name)
    kill_at(nodes[graph.LEARNER], run, "demonstration-000005")
    said = nodes[graph.LEARNER].communicate()[1]
    assert "the world node has started again" in said
    assert "the perspective_selector node has started again" in said
    learner = start(graph.LEARNER, "-p", f"resume:={run}")
    assert learner.wait(90) == 0, learner.communicate()[1]
    name = RunFolder.POLICY
    assert (run / name).read_bytes() == (point_run.path / name).read_bytes()


def test_a_node_that_stays_away_is_named_and_the_run_is_kept(start, tmp_path):
    *others, learner = (start(name, timeout=6) for name in reversed(NODES))
    kill_at(others[0], tmp_path / "run", "play-000003")
    err = learner.communicate(timeout=60)[1]
    assert learner.returncode == 1
    assert "waited 6 s for" in err
    assert "atpil train --resume" in err
    assert len(list(tmp_path.glob("run/episodes/play-*"))) >= 4


def test_two_graphs_in_different_namespaces_do_not_mix(
    spawn, quick, point_run, namespace, tmp_path
):
    command = ["-m", "atpil_ros", "train", "point_active"]
    command += [f"--set={key}={value}" for key, value in quick.items()]
    both = [
        spawn(*command, f"--seed={seed}", f"--out={seed}", f"--set=namespace={namespace}_{seed}")
        for seed in (0, 1)
    ]
    assert [process.wait(90) for process in both] == [0, 0]
    same, other, alone = (
        (folder / RunFolder.POLICY).read_bytes()
        for folder in (tmp_path / "0", tmp_path / "1", point_run.path)
    )
    assert same == alone != other


def test_every_node_publishes_diagnostics(start, observer, namespace):
    heard = observer.listen(DiagnosticArray, "/diagnostics", 100)
    for name in NODES:
        start(name, iterations=10_000)
    wanted = {f"/{namespace}/{name}" for name in NODES}
    observer.until(lambda: wanted <= {array.status[0].name for array in heard})
    assert {array.status[0].level for array in heard} == {heard[0].status[0].OK}
