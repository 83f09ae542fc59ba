"""The graph on other people's topics, in real time."""

import json
import signal
import time
from pathlib import Path

import pytest
from std_msgs.msg import String
from std_srvs.srv import Trigger

from atpil_ros.bags.reading import Bag
from atpil_ros.config import load_settings
from atpil_ros.nodes import graph, messages
from atpil_ros.rigs.recording import record_simulated


@pytest.fixture
def rig(spawn, namespace):
    def start(reliability="reliable", marking="markers"):
        return spawn(
            Path(__file__).with_name("plain_rig.py"), f"/lab_{namespace}", reliability, marking
        )

    return start


@pytest.fixture
def atpil(spawn, quick, namespace):
    lab = f"/lab_{namespace}"
    live = {
        "simulate": "false",
        "namespace": namespace,
        "cameras.top.topic": f"{lab}/top/image_raw",
        "cameras.wall.topic": f"{lab}/wall/image_raw/compressed",
        "joint_states_topic": f"{lab}/joint_states",
        "episodes_topic": f"{lab}/episodes",
        "objects.goal": f"{lab}/tag",
        "grounded.play_episodes": 36,
        "max_demos": 4,
    }

    def start(command, *arguments, **overrides):
        settings = [f"--set={key}={value}" for key, value in (quick | live | overrides).items()]
        return spawn("-m", "atpil_ros", command, "point_active", *arguments, "--json", *settings)

    return start


def result(process):
    out, err = process.communicate(timeout=180)
    assert process.returncode == 0, err
    return json.loads(out)


def press(observer, node, button):
    return observer.call(Trigger, f"{node}/{button}")


def perform(observer, node, ending):
    observer.until(lambda: press(observer, node, "start").success)
    time.sleep(0.4)
    assert press(observer, node, ending).success


@pytest.mark.parametrize("reliability", ["best_effort", "reliable"])
def test_a_plain_publisher_drives_the_graph(rig, atpil, observer, reliability):
    rig(reliability)
    process = atpil("train")
    selected = observer.listen(String, f"{graph.SELECTOR}/selected", messages.LATCHED)
    observer.until(lambda: selected or process.poll() is not None)
    topics = dict(observer.node.get_topic_names_and_types())
    assert not [name for name in topics if name.endswith(graph.COMMANDS)]
    summary = result(process)
    assert summary["demos_by_view"] == {"top": 4, "wall": 0}
    assert min(summary["revealed"]["top"].values()) > 0.7
    assert abs(summary["lags"]["top"]) < 0.03


def test_a_person_marks_demonstrations_while_play_comes_from_a_bag(
    rig, atpil, spawn, observer, namespace, tmp_path
):
    publisher = rig()
    assert result(atpil("record", "play", "--episodes=20", "--out=play"))["episodes"] == 20
    publisher.kill()
    publisher = rig(marking="quiet")
    process = atpil("train", "--play=play", "--out=run", demos_per_iteration=2, timeout=4)
    assert not press(observer, graph.SELECTOR, "save").success
    for ending in ("save", "discard", "save", "save"):
        perform(observer, graph.SELECTOR, ending)
        # The joints would be the expert's states.
        assert observer.node.count_subscribers(f"/lab_{namespace}/joint_states") == 0
    time.sleep(1.5)
    publisher.kill()
    # The camera died before the fourth. The three are kept, and are not asked for again.
    err = process.communicate(timeout=60)[1]
    assert process.returncode == 1
    assert "camera 'top': no frame" in err
    assert "atpil train --resume" in err
    publisher = rig(marking="quiet")
    process = spawn("-m", "atpil_ros", "train", "--resume=run", "--json")
    wanted = observer.listen(String, graph.EXPECTING, messages.LATCHED)
    observer.until(lambda: (wanted and wanted[-1].data) or process.poll() is not None)
    assert process.poll() is None, process.communicate()[1]
    # This time it fails in the middle of an episode, and comes back.
    observer.until(lambda: press(observer, graph.SELECTOR, "start").success)
    for number, seconds in ((signal.SIGSTOP, 1.5), (signal.SIGCONT, 0.3)):
        publisher.send_signal(number)
        time.sleep(seconds)
    assert press(observer, graph.SELECTOR, "save").success
    perform(observer, graph.SELECTOR, "save")
    out, err = process.communicate(timeout=60)
    assert "went silent during an episode" in err
    assert json.loads(out)["demos"] == 4


def test_recording_live_keeps_the_saved_episodes_and_no_joints(
    rig, atpil, observer, namespace, tmp_path
):
    rig(marking="quiet")
    process = atpil("record", "demos", "--episodes=1", "--out=demos")
    other = atpil("record", "demos", "--episodes=1", "--out=other", namespace=f"{namespace}_2")
    ready = observer.listen(String, f"/{namespace}_2/{graph.EXPECTING}", messages.LATCHED)
    observer.until(lambda: ready)
    for ending in ("discard", "save"):
        perform(observer, "recorder", ending)
    result(process)
    assert not press(observer, f"/{namespace}_2/recorder", "save").success
    assert other.poll() is None
    with Bag(tmp_path / "demos") as bag:
        markers, *cameras = sorted(bag.topics)
        said = [bag.deserialize(markers, raw).frame_id for *_, raw in bag.messages([markers])]
    assert said == [f"demonstration/{word}" for word in ("start", "discard", "start", "end")]
    assert [topic.split("/")[2] for topic in cameras] == ["top", "wall"]


def test_nobody_is_asked_to_perform_for_a_dead_camera(rig, atpil, observer, tmp_path):
    record = ["record", "demos", "--episodes=2", "--out=demos"]
    assert "has no publisher" in atpil(*record, timeout=0.5).communicate(timeout=60)[1]
    publisher, process = rig(marking="quiet"), atpil(*record, timeout=4)
    observer.until(lambda: press(observer, "recorder", "start").success)
    publisher.send_signal(signal.SIGSTOP)
    time.sleep(0.3)
    assert press(observer, "recorder", "save").success
    assert "has the 1 episodes so far" in process.communicate(timeout=60)[1]
    assert process.returncode == 1
    with Bag(tmp_path / "demos") as bag:
        assert len(bag.topics) == 3


def test_a_looping_playback_is_a_source_too(spawn, atpil, point_bags, tmp_path):
    record_simulated(load_settings("point_active"), "demonstration", 2, tmp_path / "demos")
    spawn("-m", "atpil_ros", "replay", "demos", "--loop", "--rate=4")
    cameras = "{x: {topic: /x/image_raw}, y: {topic: /y/image_raw}}"
    settings = [f"--set=cameras={cameras}", "--set=simulate=false", "--set=iterations=2"]
    settings += ["--set=demos_per_iteration=3", "--set=grounded.encoder_steps=200"]
    process = spawn(
        "-m",
        "atpil_ros",
        "train",
        "point_active",
        "--json",
        f"--play={point_bags['play']}",
        *settings,
    )
    assert result(process)["demos_by_view"] == {"x": 3, "y": 3}


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"cameras.top.reliability": "reliable"}, "published as best_effort and read as reliable"),
        ({"cameras.top.topic": "{lab}/tpo/image_raw"}, "Did you mean {lab}/top/image_raw?"),
        ({"cameras.top.topic": "{lab}/tag"}, "carries geometry_msgs/msg/PoseStamped"),
        ({"cameras.top.encoding": "rgba8"}, "were bad"),
    ],
)
def test_a_silent_camera_is_named_with_its_cause(rig, atpil, namespace, fault, said):
    rig("best_effort", "quiet")
    lab = f"/lab_{namespace}"
    process = atpil("train", timeout=3, **{k: v.format(lab=lab) for k, v in fault.items()})
    assert said.format(lab=lab) in process.communicate(timeout=60)[1]
    assert process.returncode == 1
