"""A policy as a process, and a robot that is played by the test."""

import json
import signal
import time

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, PointStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64MultiArray, Header, String
from std_srvs.srv import Trigger

from atpil_ros.bags.reading import Bag
from atpil_ros.cli.main import main
from atpil_ros.errors import AtpilError
from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.following import DISCOVERY_SECONDS
from atpil_ros.runs.deployment import deployment_settings
from atpil_ros.runs.folder import RunFolder

STOP = [0, 0]


class Gantry:
    """A velocity-controlled Point, whose driver and controller each have y before x."""

    def __init__(self, observer):
        self.observer, node = observer, observer.node
        self.commands = observer.listen(Float64MultiArray, "controller/commands", 1000)
        self.place, self.alive, self.moves, self.path = np.zeros(2), True, False, []
        self._joints = node.create_publisher(JointState, "driver", qos_profile_sensor_data)
        self._tag = node.create_publisher(PointStamped, "tag", 10)
        node.create_timer(0.02, self._publish)

    def _publish(self):
        if self.moves and self.commands:
            self.place += 0.02 * np.array(self.commands[-1].data[::-1])
            self.path.append(self.place.copy())
        header = Header(stamp=self.observer.node.get_clock().now().to_msg())
        self._tag.publish(PointStamped(header=header, point=Point(x=4.0, y=-4.0)))
        if self.alive:
            names, position = ["chaser_y", "chaser_x"], self.place[::-1].tolist()
            self._joints.publish(JointState(header=header, name=names, position=position))

    def sent_during(self, seconds):
        before, end = len(self.commands), time.monotonic() + seconds
        self.observer.until(lambda: time.monotonic() > end)
        return [list(message.data) for message in self.commands[before:]]

    def arm(self, node):
        self.observer.until(lambda: self.observer.call(Trigger, f"{node}/arm").success)

    def only_stops(self):
        self.sent_during(0.7)
        return {tuple(command) for command in self.sent_during(0.4)} == {(0, 0)}


@pytest.fixture
def lab(namespace):
    return {
        "namespace": namespace,
        "joint_states_topic": "driver",
        "objects.goal": "tag",
        "robot.command_topic": "controller/commands",
        "robot.emergency_topic": "button",
        "robot.command": "velocity",
        "robot.joints": ["chaser_y", "chaser_x"],
        "robot.command_min": [-0.4, -0.7],
        "robot.command_max": [0.4, 0.7],
        "robot.max_rate": [2, 2],
        "robot.position_min": [-1, -2],
        "robot.position_max": [1, 2],
        "robot.max_age": 0.4,
    }


@pytest.fixture(scope="module")
def trained(quick_run):
    return quick_run(iterations=8, **{"ppo.rounds": 3, "ppo.episodes": 64})


def sets(values):
    return [f"--set={key}={value}" for key, value in values.items()]


def test_a_real_robot_moves_only_while_it_is_armed_and_all_is_well(spawn, observer, lab, trained):
    gantry = Gantry(observer)
    process = spawn("-m", "atpil_ros", "deploy", trained.path, *sets(lab))
    observer.until(lambda: "any publisher" in observer.call(Trigger, "policy/arm").message)
    button = observer.node.create_publisher(Bool, "button", messages.LATCHED)
    button.publish(Bool(data=True))
    observer.until(lambda: "is pressed" in observer.call(Trigger, "policy/arm").message)
    button.publish(Bool(data=False))
    gantry.sent_during(1)
    assert not gantry.commands

    gantry.arm(graph.POLICY)
    sent = np.array(gantry.sent_during(1.5))
    assert 10 <= len(sent) <= 17
    assert sent[-1].tolist() == [-0.4, 0.7]
    assert np.abs(np.diff([STOP, *sent], axis=0)).max() <= 0.2 + 1e-9

    gantry.alive = False
    assert gantry.only_stops()
    gantry.alive = True
    assert gantry.only_stops()

    gantry.arm(graph.POLICY)
    assert gantry.sent_during(0.5)[-1] != STOP
    button.publish(Bool(data=True))
    assert gantry.only_stops()

    observer.node.destroy_publisher(button)
    observer.until(lambda: not observer.node.count_publishers("button"))
    gantry.sent_during(2)
    plugged_in = time.monotonic()
    button = observer.node.create_publisher(Bool, "button", messages.LATCHED)
    button.publish(Bool(data=False))
    gantry.arm(graph.POLICY)
    assert time.monotonic() > plugged_in + DISCOVERY_SECONDS
    assert gantry.sent_during(0.5)[-1] != STOP
    process.send_signal(signal.SIGHUP)
    observer.until(lambda: process.poll() is not None)
    gantry.sent_during(0.2)
    assert list(gantry.commands[-1].data) == STOP
    assert "nothing has been heard of joint 'chaser_" in process.communicate()[1]


def test_a_real_robot_is_scored_for_one_episode_each_time_it_is_armed(
    spawn, observer, lab, trained
):
    gantry, wide = Gantry(observer), {"robot.position_min": [-5, -5], "robot.position_max": [5, 5]}
    gantry.moves, changes = True, lab | wide | {"robot.emergency_topic": "", "horizon": 15}
    process = spawn(
        "-m", "atpil_ros", "eval", trained.path, "--graph", "--episodes=2", "--json", *sets(changes)
    )
    gantry.arm(graph.POLICY)
    assert gantry.sent_during(2)[-1] == STOP
    assert not any(map(any, gantry.sent_during(0.3)))
    gantry.arm(graph.POLICY)
    gantry.sent_during(0.4)
    gantry.alive = False
    observer.until(lambda: process.poll() is not None)
    result = json.loads(process.communicate()[0])
    assert (result["measured_on"], result["stopped"]) == ("robot", 1)
    # Its limits allow about half the expert's speed, and the stopped episode counts as 0.
    assert 0.1 < result["score"] < 0.35


@pytest.mark.parametrize("look", [False, True])
def test_the_simulated_robot_scores_as_eval_does(spawn, trained, capsys, look):
    changes = {"eval_episodes": 2, "robot.look": look}
    process = spawn("-m", "atpil_ros", "deploy", trained.path, "--json", *sets(changes))
    out, err = process.communicate(timeout=90)
    assert process.returncode == 0, err
    main(["eval", str(trained.path), "--episodes=2", "--json"])
    direct = json.loads(capsys.readouterr().out)["score"]
    assert direct > 0.5
    assert json.loads(out)["score"] == pytest.approx(direct, abs=0.02)


def test_a_gate_that_stopped_gives_no_score(spawn, trained):
    changes = {
        "eval_episodes": 1,
        "robot.position_max": [0.2, 0.2],
        "robot.position_min": [-0.2, -0.2],
    }
    process = spawn("-m", "atpil_ros", "deploy", trained.path, *sets(changes))
    assert "no score, since the gate was stopped: joint" in process.communicate(timeout=60)[1]
    assert process.returncode == 1


def test_a_killed_gate_leaves_the_simulated_robot_to_stop_itself(
    spawn, root, observer, namespace, trained
):
    settings = deployment_settings(trained, "", {"namespace": namespace})
    arguments = ["--ros-args", *graph.ros_arguments(settings, run=trained.path)]
    states = observer.listen(JointState, graph.JOINT_STATES, 100)
    health = observer.listen(DiagnosticArray, "/diagnostics", 100)
    policy, _ = (spawn(root / "scripts" / name, *arguments) for name in (graph.POLICY, graph.ROBOT))
    observer.until(lambda: states and any(states[-1].position[:2]))
    policy.kill()
    seen = len(states)
    observer.until(lambda: len(states) > seen + 9)
    assert len({tuple(state.position) for state in states[seen + 5 :]}) == 1
    assert "timeout" in [h.status[0] for h in health if graph.ROBOT in h.status[0].name][-1].message


def test_a_real_robot_plays_inside_its_range_once_it_is_armed(spawn, observer, lab, tmp_path):
    gantry = Gantry(observer)
    gantry.moves = True
    camera = observer.node.create_publisher(messages.Image, "camera", 10)
    frame = np.zeros((4, 4, 3), np.uint8)
    observer.node.create_timer(0.05, lambda: camera.publish(messages.to_image(frame, 0, "")))
    live = lab | {"simulate": False, "cameras.a.topic": "camera", "robot.pause": 0}
    live |= {"robot.emergency_topic": ""}
    process = spawn(
        *("-m", "atpil_ros", "record", "point_active", "play", "--episodes=1", "--out=bag"),
        *sets(live),
    )
    wanted = observer.listen(String, graph.EXPECTING, messages.LATCHED)
    observer.until(lambda: wanted and observer.node.count_publishers("controller/commands"))
    gantry.sent_during(1)
    assert not gantry.commands
    gantry.arm(graph.PLAYER)
    observer.until(lambda: process.poll() is not None)
    assert process.returncode == 0
    gantry.sent_during(0.2)
    assert list(gantry.commands[-1].data) == STOP
    assert 0.1 < np.abs(gantry.path / np.array([2, 1])).max() < 1
    assert np.abs(gantry.path[-1] / np.array([2, 1])).max() < 0.02
    with Bag(tmp_path / "bag") as bag:
        start, end = (received for _, received, _ in bag.messages(["/episodes"]))
    assert (end - start) / 1e9 == pytest.approx(4.2, abs=0.5)


def test_nobody_waits_for_a_player_that_has_died(spawn, lab):
    live = lab | {"simulate": False, "cameras.a.topic": "camera", "robot.home": [0.99, 0]}
    process = spawn("-m", "atpil_ros", "train", "point_active", *sets(live))
    err = process.communicate(timeout=25)[1]
    assert process.returncode == 1
    assert "Set robot.home" in err
    assert "the player node has died" in err


def test_a_run_cannot_aim_itself_at_a_real_robot(quick_run, lab):
    run = quick_run("point_paper", iterations=1, **lab)
    assert run.settings().robot.command_topic
    assert not deployment_settings(run, "", {}).robot.command_topic
    with pytest.raises(AtpilError, match="no encoder that reveals goal_x, goal_y"):
        deployment_settings(run, "", {"robot.look": True})


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"robot.command_topic": "/arm/commands"}, "never commanded without its limits"),
        ({"simulate": False}, "names no robot"),
        ({"task": "reacher"}, "learnt the task 'point'"),
        ({"robot.command": "effort"}, "only be sent as velocity or position"),
        ({"robot.look": True, "cameras.x.perspective": "x"}, "camera 'y', which 'cameras' lacks"),
    ],
)
def test_a_bad_deployment_starts_nothing(root, changes, said):
    with pytest.raises(AtpilError, match=said):
        deployment_settings(RunFolder(root / "test/runs/format_1"), "", changes)
