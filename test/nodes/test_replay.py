import json
import signal

import numpy as np
import pytest
from geometry_msgs.msg import PointStamped
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header

from atpil_ros.bags import messages
from atpil_ros.bags.writing import BagWriter
from atpil_ros.cli.main import main

STEPS = 10


@pytest.fixture
def bag(tmp_path, namespace):
    with BagWriter(tmp_path / "bag") as writer:
        for step in range(STEPS):
            time = step * 50_000_000
            sent = {
                "episodes": messages.header(time, "play/start"),
                "camera": messages.image(np.full((4, 4, 3), step, np.uint8), time),
                "joint_states": messages.joint_state(["a"], [step], [], time),
                "commands": messages.joint_state(["a"], [step], [], time),
                "goal": messages.point_stamped((step, 0, 0), time),
            }
            for name, message in sent.items():
                writer.write(f"/{namespace}/{name}", time, message)
    return writer.path


@pytest.fixture
def replay(bag, spawn, observer, namespace):
    def run(*options):
        process = spawn("-m", "atpil_ros", "replay", bag, "--json", *options)
        observer.until(lambda: process.poll() is not None)
        out, err = (text.replace(f"/{namespace}/", "") for text in process.communicate())
        assert process.returncode == 0, err
        return json.loads(out), err

    return run


def test_every_kind_of_subscriber_gets_every_frame_and_no_command_is_sent(replay, observer):
    best_effort = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
    latched = QoSProfile(depth=50, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    feeds = [observer.listen(Image, "camera", qos) for qos in (50, best_effort)]
    others = [
        observer.listen(Header, "episodes", latched),
        observer.listen(JointState, "joint_states", 50),
    ]
    commands = observer.listen(JointState, "commands", 50)
    goals = observer.listen(PointStamped, "goal", 50)
    result, err = replay()
    observer.until(lambda: all(len(received) == STEPS for received in feeds + others), 10)
    for feed in feeds:
        assert [image.data[0] for image in feed] == list(range(STEPS))
    assert commands == goals == []
    assert result["published"] == dict.fromkeys(["episodes", "camera", "joint_states"], STEPS)
    assert "Left out (could be a command): commands goal" in err


def test_a_running_robots_joint_states_are_not_mixed_with_old_ones(replay, observer):
    observer.node.create_publisher(JointState, "joint_states", 10)
    result, _ = replay("--rate=10")
    assert result["left_out"]["joint_states"] == "already has a publisher"
    assert list(result["published"]) == ["episodes", "camera"]


def test_named_topics_alone_are_looped_until_ctrl_c(bag, spawn, observer, namespace):
    goals = observer.listen(PointStamped, "goal", 50)
    frames = observer.listen(Image, "camera", 50)
    process = spawn("-m", "atpil_ros", "replay", bag, "--loop", "--topics", f"{namespace}/goal")
    observer.until(lambda: len(goals) >= 2 * STEPS)
    process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == ("atpil: interrupted\n", 130)
    assert [goal.point.x for goal in goals[: 2 * STEPS]] == 2 * list(range(STEPS))
    assert frames == []


def test_messages_are_paced_by_their_log_times_and_the_rate(bag, monkeypatch):
    class Clock:
        now = 0.0
        woken = ()

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds
            self.woken += (round(self.now, 6),)

    monkeypatch.setattr("atpil_ros.nodes.replay.time", clock := Clock())
    assert main(["replay", str(bag), "--rate=2"]) == 0
    assert np.diff(np.unique(clock.woken)[-STEPS:]) == pytest.approx([0.025] * (STEPS - 1))


def test_a_misspelt_topic_is_refused(bag, namespace, capsys):
    assert main(["replay", str(bag), "--topics", f"/{namespace}/camra"]) == 1
    assert f"Did you mean '/{namespace}/camera'" in capsys.readouterr().err
