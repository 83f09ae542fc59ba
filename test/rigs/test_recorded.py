import json
import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from atpil_ros.bags import messages, writing
from atpil_ros.bags.reading import Bag
from atpil_ros.cli.main import main
from atpil_ros.config import load_settings, make_settings
from atpil_ros.errors import AtpilError
from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import SECOND, Track
from atpil_ros.learning.grounded.play import Play
from atpil_ros.rigs.bag_topics import camera_name
from atpil_ros.rigs.cameras import rig_cameras
from atpil_ros.rigs.recorded import RecordedRig
from atpil_ros.rigs.recording import record_simulated
from atpil_ros.tasks import make_task

LONGER = {"iterations": 12, "ppo.rounds": 3, "ppo.episodes": 64, "eval_episodes": 100}


def read(path, kind="demonstration", **values):
    settings = make_settings({"task": "point", "demos": str(path), "play": str(path), **values})
    task = make_task("point")
    rig = RecordedRig(task, settings, rig_cameras(task, settings), kind, str(path))
    return rig.record(kind, dict.fromkeys(rig.views, Framing()), 1000)


def write_frames(path, frames, topic="/cam/image_raw"):
    with writing.BagWriter(path) as bag:
        for i, frame in enumerate(frames):
            stamp = SECOND + i * SECOND // 30
            bag.write(
                topic, stamp, frame if isinstance(frame, tuple) else messages.image(frame, stamp)
            )


@pytest.fixture(scope="module")
def foreign_bags(tmp_path_factory):
    """Point as another lab might record it: a bag for each episode, no markers, a large lagging
    camera at its own rate, joints in another order, and the goal from a tag detector."""
    root, task, rng = tmp_path_factory.mktemp("lab"), make_task("point"), np.random.default_rng(0)
    renderer = task.renderer("top", zoom=6)
    for kind, actor, count in (
        ("play", Play(task, 50, rng), 50),
        ("demos", task.follow(task.expert), 30),
    ):
        for number, states in enumerate(task.roll_out(task.start(count, rng), actor)[0]):
            start = (1000 + 60 * number) * SECOND
            end = task.duration - (kind == "demos") * rng.integers(SECOND // 2)
            times = np.arange(0, end, SECOND // 7)
            frames = np.pad(
                renderer.render(Track(task.times, states).at(times)),
                [(0, 0), (9, 39), (100, 28), (0, 0)],
            )
            entries = [
                (stamp, "/rig/top/image_raw", messages.image(frame, stamp))
                for stamp, frame in Track(times + start + SECOND // 8, frames)
            ]
            entries.append((start, "/tag", messages.point_stamped([*states[0, 2:], 0], start)))
            entries += [
                (
                    stamp,
                    "/joint_states",
                    messages.joint_state(
                        ["chaser_y", "chaser_x"], state[1::-1], [np.nan] * 2, stamp
                    ),
                )
                for stamp, state in Track(task.times + start, states)
            ]
            with writing.BagWriter(root / kind / f"episode_{number}") as bag:
                for stamp, topic, message in sorted(entries, key=lambda entry: entry[0]):
                    bag.write(topic, stamp, message)
    return {"demos": str(root / "demos"), "play": str(root / "play"), "objects.goal": "/tag"}


def test_a_rig_that_we_did_not_simulate_is_learnt_from_its_bags(quick_run, foreign_bags):
    summary = quick_run(**foreign_bags, **LONGER, **{"grounded.play_episodes": 200}).summary()
    assert summary["demos_by_view"] == {"rig_top": 30}
    assert summary["play_episodes"] == 50
    assert summary["lags"]["rig_top"] == pytest.approx(0.125, abs=0.03)
    assert summary["score"] > 0.8


@pytest.mark.parametrize("given", [("demos", "play"), ("demos",), ("play",)])
def test_bags_give_the_same_weights_through_the_graph_as_directly(
    spawn, quick, quick_run, point_bags, tmp_path, given
):
    flags = [f"--{kind}={point_bags[kind]}" for kind in given]
    settings = [f"--set={key}={value}" for key, value in quick.items()]
    process = spawn("-m", "atpil_ros", "train", "point_active", "--out=run", *flags, *settings)
    direct = quick_run(**{kind: point_bags[kind] for kind in given})
    assert process.wait(timeout=120) == 0, process.stderr.read()
    for name in (direct.POLICY, direct.ENCODERS):
        assert (tmp_path / "run" / name).read_bytes() == (direct.path / name).read_bytes()
    assert direct.summary()["demos"] == (10 if "demos" in given else 12)


def test_every_recorded_camera_can_be_spent(quick_run, point_bags):
    one, every = (quick_run(**point_bags, watch_all=flag).summary() for flag in (False, True))
    assert sum(one["demos_by_view"].values()) == one["demos"] == 10
    assert every["demos_by_view"] == {"blank": 0, "x": 10, "y": 10}


def test_cameras_are_bound_by_name(quick_run, point_bags):
    cameras = {"across": {"topic": "/x/image_raw"}, "along": {"topic": "y/image_raw"}}
    runs = [
        quick_run(**point_bags, cameras=dict(order))
        for order in (cameras.items(), reversed(cameras.items()))
    ]
    assert runs[0].summary()["score"] == runs[1].summary()["score"]
    assert runs[0].summary()["revealed"]["along"]["goal_y"] > 0.9


def test_recorded_demonstrations_hold_nothing_but_frames_and_markers(capsys, tmp_path):
    command = ["record", "point_active", "demos", "--episodes=2", f"--out={tmp_path}", "--json"]
    assert main(command) == 0
    assert json.loads(capsys.readouterr().out)["episodes"] == 2
    with Bag(tmp_path) as bag:
        counts = {name: topic.messages for name, topic in bag.topics.items()}
    assert counts == {"/episodes": 4, **{f"/{v}/image_raw": 86 for v in ("x", "y", "blank")}}
    assert main(command) == 1
    assert "never overwritten" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"cameras.z.topic": "/z/image_raw"}, "camera 'z' is not in .*/x/image_raw"),
        ({"joint_states_topic": "/joint_state"}, "Did you mean '/joint_states'"),
        ({"objects.goal": "/tag"}, "'objects.goal': it has no .*PointStamped"),
        ({"episodes_topic": "/takes"}, "has its markers on /episodes"),
        ({"cameras.x.crop": [0, 0, 40, 1]}, "does not fit in its 32×1 frames"),
        ({"play": "nowhere"}, "nowhere"),
    ],
)
def test_bags_that_do_not_fit_the_config_are_explained(quick_run, point_bags, values, message):
    with pytest.raises(AtpilError, match=message):
        quick_run(**point_bags | values)


def test_play_given_as_demonstrations_is_refused(quick_run, point_bags):
    with pytest.raises(AtpilError, match="has no demonstration episode"):
        quick_run(demos=point_bags["play"])


def test_a_camera_that_has_moved_since_play_is_refused(quick_run, tmp_path):
    moved = load_settings("reacher_active", {"cameras.front.perspective": "top"})
    record_simulated(moved, "demonstration", 2, tmp_path)
    with pytest.raises(AtpilError, match="camera 'front' does not show the scene") as refusal:
        quick_run("reacher_active", demos=str(tmp_path))
    picture = np.array(Image.open(re.search(r"\S+refused.png", str(refusal.value))[0]))
    assert (picture[:, -picture.shape[1] // 3 :] == (255, 0, 0)).all(axis=-1).mean() > 0.2


@pytest.mark.parametrize(
    ("frame", "scale", "message"),
    [
        ("camera_optical", 1, "which is a camera's"),
        ("base", 1000, "goal_x lies far outside"),
        ("base", 0, "goal_x hardly changes"),
    ],
)
def test_a_goal_that_would_mislead_is_refused(
    quick_run, point_bags, tmp_path, frame, scale, message
):
    with Bag(Path(point_bags["play"])) as source, writing.BagWriter(tmp_path) as copy:
        for topic, time, raw in source.messages(source.topics):
            if topic == "/joint_states":
                goal = scale * source.deserialize(topic, raw).position[2:]
                copy.write("/tag", time, messages.point_stamped([*goal, 0], time, frame))
            copy.write(topic, time, (source.topics[topic].type, raw))
    with pytest.raises(AtpilError, match=message):
        quick_run(play=str(tmp_path), objects={"goal": "/tag"})


def test_bad_frames_are_dropped_and_counted(caplog, tmp_path):
    frames = [np.full((4, 4, 3), i, np.uint8) for i in range(9)]
    kind, raw = messages.image(frames[0], SECOND)
    frames[3], frames[5] = (kind, raw[:30]), np.zeros((2, 2, 3), np.uint8)
    write_frames(tmp_path, frames)
    (take,) = read(tmp_path)
    assert take.clips["cam"].values[:, 0, 0, 0].tolist() == [0, 1, 2, 4, 6, 7, 8]
    assert "camera 'cam': dropped 1 bad" in caplog.text


def test_raw_frames_are_not_kept(tmp_path):
    frame = np.zeros((480, 640, 3), np.uint8)
    write_frames(tmp_path, [frame] * 300)
    tracemalloc.start()
    (take,) = read(tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(take.clips["cam"]) == 300
    assert peak < 300 * frame.nbytes / 4


@pytest.mark.parametrize(
    ("topic", "name"),
    [
        ("/left/image_raw/compressed", "left"),
        ("/camera/color/image_rect_color", "camera_color"),
        ("image_raw", "camera"),
        ("/3d/image", "camera_3d"),
    ],
)
def test_cameras_are_named_after_their_topics(topic, name):
    assert camera_name(topic) == name


def test_a_camera_can_be_chosen_by_its_name_alone(point_bags):
    assert {
        view for take in read(point_bags["demos"], cameras={"y": {}}) for view in take.clips
    } == {"y"}


def test_the_markers_of_a_live_session_are_not_overlooked(point_bags, tmp_path):
    with Bag(Path(point_bags["demos"])) as source, writing.BagWriter(tmp_path) as copy:
        for topic, time, raw in source.messages(source.topics):
            name = "/lab/marks" if topic == "/episodes" else topic
            copy.write(name, time, (source.topics[topic].type, raw))
    with pytest.raises(AtpilError, match="has its markers on /lab/marks"):
        next(read(tmp_path))
    assert len(list(read(tmp_path, episodes_topic="/lab/marks"))) == 10


def test_simulated_commands_are_never_written_on_a_real_robots_topic(tmp_path):
    real = {"commands_topic": "/arm/commands"}
    record_simulated(load_settings("point_active", real), "play", 1, tmp_path)
    with Bag(tmp_path) as bag:
        commands = [name for name, topic in bag.topics.items() if topic.type == messages.COMMAND]
    assert commands == [messages.SIMULATED_COMMANDS]
    assert len(next(read(tmp_path, "play", **real)).commands) == 42
