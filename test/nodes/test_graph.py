"""The three nodes as separate processes, on real rclpy."""

import json
import signal
import time

import pytest
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger

from atpil_ros.footage.take import stamp_of
from atpil_ros.nodes import graph, messages
from atpil_ros.runs.folder import RunFolder
from atpil_ros.settings import Settings

NODES = (graph.WORLD, graph.SELECTOR, graph.LEARNER)
CAMERAS = ("x", "y", "blank")


def finish(process):
    out, err = process.communicate(timeout=90)
    assert "Traceback" not in err
    return process.returncode, out, err


def test_three_processes_learn_exactly_what_a_direct_run_does(start, point_run, tmp_path):
    learner, *others = (start(name) for name in reversed(NODES))
    status, out, _ = finish(learner)
    assert status == 0
    assert "score" in out
    for name in (RunFolder.ENCODERS, RunFolder.POLICY):
        assert (tmp_path / "run" / name).read_bytes() == (point_run.path / name).read_bytes()
    for process in others:
        process.send_signal(signal.SIGINT)
        assert finish(process) == (0, "", "")


def test_a_demonstration_is_one_subscription_and_nothing_but_pixels(start, observer, tmp_path):
    node, held = observer.node, []
    boundaries = observer.listen(Header, graph.EPISODES, messages.LOSSLESS)
    joints = observer.listen(JointState, graph.JOINT_STATES, messages.LOSSLESS)
    selected = observer.listen(String, f"{graph.SELECTOR}/selected", messages.LATCHED)
    world = node.create_publisher(String, "passed_on", messages.LATCHED)

    def look_then_pass_on(request):
        """Hold each demonstration back until discovery has caught up, and see who listens."""
        if json.loads(request.data).get("record") == "demonstration":
            time.sleep(0.3)
            held.append(
                [
                    (view, subscriber.node_name)
                    for view in CAMERAS
                    for subscriber in node.get_subscriptions_info_by_topic(graph.camera_topic(view))
                ]
            )
        world.publish(request)

    node.create_subscription(String, "world/requests", look_then_pass_on, messages.LATCHED)
    start(graph.WORLD, "-r", "world/requests:=passed_on")
    observer.until(world.get_subscription_count)
    start(graph.SELECTOR)
    learner = start(graph.LEARNER, demos_per_iteration=1, iterations=4)
    observer.until(lambda: learner.poll() is not None)

    assert finish(learner)[0] == 0
    assert held == [[(choice.data, graph.SELECTOR)] for choice in selected]
    assert sorted(choice.data for choice in selected) == ["x", "x", "y", "y"]
    stamps = [stamp_of(b) for b in boundaries if b.frame_id.startswith("demonstration")]
    assert len(stamps) == 8
    assert len(joints) > 42
    for begin, end in zip(stamps[::2], stamps[1::2], strict=True):
        assert not any(begin <= stamp_of(state.header) <= end for state in joints)


def test_a_feed_can_be_listed_and_pinned(start, observer, tmp_path):
    def pin(view):
        value = Parameter("pin", value=view).to_parameter_msg()
        service = f"{graph.SELECTOR}/set_parameters"
        return observer.call(SetParameters, service, parameters=[value]).results[0]

    start(graph.WORLD)
    start(graph.SELECTOR)
    assert observer.call(Trigger, f"{graph.SELECTOR}/list").message == "x y blank"
    assert "Did you mean 'blank'" in pin("blanc").reason
    assert pin("y").successful
    assert finish(start(graph.LEARNER))[0] == 0
    summary = json.loads((tmp_path / "run" / RunFolder.SUMMARY).read_text())
    assert summary["demos_by_view"] == {"x": 0, "y": 12, "blank": 0}
    latched = observer.listen(String, f"{graph.SELECTOR}/selected", messages.LATCHED)
    observer.until(lambda: latched)
    assert latched[0].data == "y"


def test_a_node_takes_a_config_file_and_any_viewer_can_look(spawn, root, observer, namespace):
    config = root / "config/reacher_active.yaml"
    arguments = ["--ros-args", "--params-file", config, "-r", f"__ns:=/{namespace}"]
    spawn(root / "scripts/world", *arguments)
    images = observer.listen(Image, "side/image_raw", qos_profile_sensor_data)
    observer.until(lambda: images)
    assert messages.from_image(images[0]).shape == (64, 64, 3)
    values = observer.call(GetParameters, "world/get_parameters", names=["ppo.epochs"]).values
    assert values[0].integer_value == Settings().ppo.epochs


def test_awkward_values_survive_as_ros_parameters(start, observer):
    awkward = {"cameras.y.perspective": "y", "cameras.y.hide": ["goal"], "ppo.hidden": [8]}
    start(graph.WORLD, **awkward, **{"ppo.learning_rate": 1e-5})
    names = [*awkward, "ppo.learning_rate"]
    word, words, sizes, rate = observer.call(
        GetParameters, "world/get_parameters", names=names
    ).values
    assert (word.string_value, words.string_array_value) == ("y", ["goal"])
    assert (list(sizes.integer_array_value), rate.double_value) == ([8], 1e-5)


def test_a_node_explains_a_bad_parameter(start):
    status, _, err = finish(start(graph.WORLD, "-p", "senario:=easy"))
    assert (status, err) == (1, "world: unknown setting 'senario'. Did you mean 'scenario'?\n")


def test_the_learner_names_the_node_that_is_missing(start):
    status, _, err = finish(start(graph.LEARNER, timeout=0.5))
    assert status == 1
    assert "waited 0.5 s for the world node" in err


def test_two_worlds_in_one_namespace_are_refused(start, observer):
    for name in (graph.WORLD, graph.WORLD, graph.SELECTOR):
        start(name)
    observer.until(lambda: observer.node.count_publishers(graph.EPISODES) == 2)
    status, _, err = finish(start(graph.LEARNER))
    assert status == 1
    assert "two graphs share the namespace" in err


def test_ctrl_c_stops_every_node_cleanly(start):
    *_, learner = processes = [start(name) for name in NODES]
    next(line for line in learner.stderr if line.startswith("play"))
    for process in processes * 2:
        process.send_signal(signal.SIGINT)
    assert [finish(process)[0] for process in processes] == [0, 0, 0]


def test_the_papers_recipe_runs_through_the_graph(spawn, quick, quick_run):
    method = {"strategy": "dissimilarity", "discriminator": "film", "images.epochs": 1}
    changes = [f"--set={key}={value}" for key, value in (quick | method).items()]
    status, out, _ = finish(spawn("-m", "atpil_ros", "train", "point_paper", "--json", *changes))
    assert status == 0
    through, direct = json.loads(out), quick_run("point_paper", **method).summary()
    for key in ("demos_by_view", "rewards_by_view"):
        assert through[key] == direct[key]
    assert through["return"] == pytest.approx(direct["return"], rel=1e-6)


def test_a_remapped_command_topic_is_refused(start):
    status, _, err = finish(start(graph.LEARNER, "-r", "commands:=effort_controller/commands"))
    assert status == 1
    assert "would move a robot with no limits" in err


def test_a_node_reads_a_params_file_as_the_cli_does(spawn, root, observer, namespace, tmp_path):
    def world(text):
        (tmp_path / "typed.yaml").write_text(text, "utf-8-sig", newline="\r\n")
        arguments = ["--ros-args", "--params-file", "typed.yaml", "-r", f"__ns:=/{namespace}"]
        return spawn(root / "scripts/world", *arguments)

    body = ":\n  ros__parameters:\n    faults.expert_light: [1, 5e-1, 1]\n    timeout: 3\n"
    status, _, err = finish(world("wolrd" + body))
    assert (status, "typed.yaml sets nothing" in err) == (1, True)
    world("/**" + body)
    names = ["faults.expert_light", "timeout"]
    light, timeout = observer.call(GetParameters, "world/get_parameters", names=names).values
    assert (list(light.double_array_value), timeout.double_value) == ([1, 0.5, 1], 3)
