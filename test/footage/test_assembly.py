"""Streams as drivers and recorders really stamp them. A frame's value is its true time in ms."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atpil_ros.errors import AtpilError, warn_once
from atpil_ros.footage.assembly import Assembler
from atpil_ros.footage.matching import Sample
from atpil_ros.tasks import make_task

MS, WALL = 10**6, 1_700_000_000 * 10**9
JOINTS = ("chaser_x", "chaser_y", "goal_x", "goal_y")


def same(ms):
    return WALL + ms * MS


def joint_state(stamp, names=JOINTS, positions=(0, 0, 1, 1)):
    header = SimpleNamespace(stamp=SimpleNamespace(sec=stamp // 10**9, nanosec=stamp % 10**9))
    return SimpleNamespace(header=header, name=names, position=np.array(positions, float))


def assemble(kind="demonstration", clock="auto", camera=same, others=same, **streams):
    """Feed 30 Hz frames, 50 Hz joints and markers. `camera` and `others` give the stamps."""
    warn_once.cache_clear()
    assembler = Assembler(make_task("point"), kind, clock, ["a"])
    markers = streams.get("markers", {1000: "start", 2000: "end"})
    joints = streams.get("joints", lambda ms, stamp: [joint_state(stamp)])
    takes = []
    for ms in range(0, 6000, 10):
        if ms in markers:
            assembler.mark(f"{kind}/{markers[ms]}", Sample(same(ms), others(ms)))
        if ms % 30 == 0 and ms not in streams.get("lost", ()):
            assembler.add_frame("a", Sample(same(ms + 5), camera(ms), lambda ms=ms: np.array([ms])))
        for message in joints(ms, others(ms)) if kind == "play" and ms % 20 == 0 else ():
            assembler.add_joints(message, same(ms))
        takes += assembler.ready(same(ms))
    return [*takes, *assembler.ready(math.inf)]


def errors(take, start=1000):
    """Return by how many ms each frame's time in the take is off."""
    clip = take.clips["a"]
    return set((clip.times // MS + start - clip.values[:, 0]).tolist())


def test_each_episode_gets_its_own_frames_and_its_own_length():
    markers = {1000: "start", 2000: "end", 2010: "start", 4500: "end"}
    first, second = assemble(markers=markers)
    assert (first.duration, second.duration) == (1000 * MS, 2490 * MS)
    assert errors(first) == errors(second, 2010) == {0}


def test_discarded_and_unfinished_episodes_are_left_out():
    markers = {0: "end", 500: "start", 900: "discard", 950: "end"}
    markers |= {1000: "start", 2000: "start", 3000: "end", 4000: "start"}
    (take,) = assemble(markers=markers)
    assert errors(take, 2000) == {0}


def test_a_few_zero_stamps_are_dropped(caplog):
    (take,) = assemble(camera=lambda ms: 0 if ms == 1500 else same(ms))
    assert errors(take) == {0}
    assert 1500 not in take.clips["a"].values
    assert "zero stamp are dropped" in caplog.text


@pytest.mark.parametrize(
    ("camera", "said"),
    [(lambda ms: 0, "zero or stuck"), (lambda ms: 7, "stuck"), (lambda ms: ms * MS, "different")],
    ids=["zero", "stuck", "simulated time"],
)
def test_unusable_stamps_give_way_to_receive_times(caplog, camera, said):
    (take,) = assemble(camera=camera)
    assert errors(take) == {5}
    assert said in caplog.text


def test_a_slow_simulation_logged_in_wall_time_goes_by_its_stamps():
    (take,) = assemble(camera=lambda ms: ms * MS // 2, others=lambda ms: ms * MS // 2)
    assert take.duration == 500 * MS


def test_a_fast_playback_is_not_taken_for_a_skewed_camera():
    (take,) = assemble(camera=lambda ms: 4 * ms * MS, others=lambda ms: 4 * ms * MS)
    assert take.duration == 4000 * MS


def test_a_skewed_camera_is_explained_and_receive_time_mends_it():
    with pytest.raises(AtpilError, match=r"camera 'a' arrives 0\.6\d s longer.*'receive'"):
        assemble(camera=lambda ms: same(ms - 600))
    assert errors(*assemble(clock="receive", camera=lambda ms: same(ms - 600))) == {5}


def test_no_episode_spans_the_restart_of_a_looping_playback():
    (take,) = assemble(camera=lambda ms: (5000 + ms % 1500) * MS)
    assert take.clips["a"].values.max() == 1470


def test_a_late_marker_is_not_taken_for_a_skewed_clock():
    (take,) = assemble(others=lambda ms: same(ms - 700 * (ms == 1000)))
    assert errors(take, 300) == {0}


def test_a_camera_that_loses_most_frames_is_reported(caplog):
    assemble(lost={ms for ms in range(6000) if ms % 300})
    assert "camera 'a' gave only 3.3 frames a second" in caplog.text


@given(st.integers(0, 10**6))
def test_jitter_reversals_and_drops_keep_one_episode_with_ascending_times(seed):
    rng = np.random.default_rng(seed)
    jitter, lost = rng.integers(-40, 40, 6000).tolist(), set(rng.choice(200, 20) * 30)
    (take,) = assemble(camera=lambda ms: same(ms + jitter[ms]), lost=lost)
    clip = take.clips["a"]
    assert (np.diff(clip.times) > 0).all()
    assert [t // MS + 1000 for t, _ in clip] == [ms + jitter[ms] for (ms,) in clip.values]
    assert len(clip) > 25


def test_joints_go_by_name_in_every_message():
    def shared_topic(ms, stamp):
        order = slice(None, None, 1 if ms % 40 else -1)
        return [
            joint_state(stamp - 2, ["goal_y", "wheel", "goal_x"], [4, math.nan, 3]),
            joint_state(stamp - 1, JOINTS, []),
            joint_state(stamp, ["chaser_x", "chaser_y"][order], [1, 2][order]),
        ]

    (take,) = assemble("play", joints=shared_topic)
    assert np.unique(take.robot.values, axis=0).tolist() == [[1, 2, 3, 4]]


@pytest.mark.parametrize(
    ("names", "positions", "message"),
    [
        (JOINTS, [0, math.nan, 1, 1], "joint 'chaser_y' has the position nan"),
        (JOINTS[:2], [0, 0], "no position for joint 'goal_x'.*'objects.goal'"),
        (["hip"], [0], "no position for joint 'chaser_x'. The joint states name: hip"),
    ],
)
def test_a_bad_or_missing_joint_is_named(names, positions, message):
    with pytest.raises(AtpilError, match=message):
        assemble("play", joints=lambda ms, stamp: [joint_state(stamp, names, positions)])
