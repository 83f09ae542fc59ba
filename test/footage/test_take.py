import numpy as np
import pytest

from atpil_ros.footage.framing import Framing, close_up
from atpil_ros.footage.take import SECOND, Take, Track


def test_two_dropped_frames_are_bridged_and_three_are_a_gap():
    times = np.array([0, 10, 20, 50, 60, 70, 80, 120, 130, 140])
    found = Track(times, 2.0 * times[:, None]).at(np.array([-1, 0, 35, 80, 81, 120, 140, 141]))
    np.testing.assert_array_equal(found[:, 0], [np.nan, 0, 70, 160, np.nan, 240, 280, np.nan])


def test_samples_are_put_in_order_and_repeats_dropped():
    track = Track.ordered([0, 20, 10, 20], np.array([0, 2, 1, 9]))
    assert list(track) == [(0, 0), (10, 1), (20, 2)]
    assert track.nearest(np.array([-5, 4, 6, 99])).tolist() == [0, 0, 1, 2]


def test_long_play_is_cut_into_pieces_that_keep_their_lagging_frames():
    times = np.arange(0, 3 * SECOND + 1, SECOND // 20)
    track = Track(times, times[:, None] / SECOND)
    _, middle, _ = Take(3 * SECOND, {"a": track}, track).pieces(SECOND)
    assert middle.robot.values[[0, -1], 0].tolist() == [1, 2]
    assert middle.clips["a"].values[[0, -1], 0].tolist() == [0.9, 2.25]
    assert middle.robot.times[0] == 0


def test_a_small_goal_in_a_large_frame_survives_because_it_is_cropped_first():
    frame = np.zeros((1080, 1920, 3), np.uint8)
    frame[500:504, 1000:1004] = 255
    whole = Framing().apply(frame)
    moving = np.zeros(whole.shape[:2], bool)
    moving[36:48, 78:90] = True
    near = close_up(moving).apply(frame)
    assert whole.max() < 40
    assert near.max() == 255
    assert max(near.shape) <= 112


@pytest.mark.parametrize("shape", [(64, 64), (1, 32)])
def test_small_frames_are_left_whole(shape):
    assert close_up(np.eye(*shape, dtype=bool)) == Framing()


def test_a_small_frame_is_cut_to_the_band_in_which_things_move():
    moving = np.zeros((64, 64), bool)
    moving[30:36, 10:50] = True
    frames = np.random.default_rng(0).integers(256, size=(3, 64, 64, 3), dtype=np.uint8)
    framing = close_up(moving)
    np.testing.assert_array_equal(framing.apply_to_all(frames), frames[:, 24:42])
    np.testing.assert_array_equal(framing.apply(frames[0]), frames[0, 24:42])
