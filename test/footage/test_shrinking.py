import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atpil_ros.footage.shrinking import shrink

SIDES = st.integers(1, 40)


@given(SIDES, SIDES, st.integers(2, 9), st.booleans())
def test_each_pixel_is_the_rounded_mean_of_its_square(height, width, factor, backwards):
    whole = np.random.default_rng(0).integers(256, size=(50, 50, 3), dtype=np.uint8)
    frame = whole[3 : 3 + height, 5 : 5 + width, :: -1 if backwards else 1]
    down, across = min(factor, height), min(factor, width)
    squares = frame[: height // down * down, : width // across * across]
    means = squares.reshape(height // down, down, width // across, across, 3).mean(axis=(1, 3))
    np.testing.assert_allclose(shrink(frame, factor), means, atol=0.5)


@pytest.mark.parametrize("factor", [255, 256, 257, 300])
def test_the_largest_squares_of_white_stay_white(factor):
    assert shrink(np.full((factor, factor, 3), 255, np.uint8), factor).tolist() == [[[255] * 3]]
