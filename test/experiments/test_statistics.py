import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from atpil_ros.experiments.statistics import capped, iqm_with_interval


def test_the_iqm_leaves_out_a_quarter_at_each_end():
    samples = np.array([[900.0, 3, 4, 6, 7, 2, -50, 8]]).T
    assert iqm_with_interval(samples)[0] == pytest.approx(5)


@pytest.mark.parametrize("runs", [5, 20])
def test_the_interval_is_that_of_scipys_bootstrap(runs):
    rng = np.random.default_rng(runs)
    samples = rng.normal(size=runs)
    reference = stats.bootstrap(
        [samples],
        lambda values, axis: stats.trim_mean(values, 0.25, axis),
        n_resamples=50_000,
        method="percentile",
        rng=rng,
    )
    ends = iqm_with_interval(samples[:, None])[1:, 0]
    np.testing.assert_allclose(ends, reference.confidence_interval, atol=0.03)


@given(st.lists(st.floats(-300, 0), min_size=1, max_size=6))
def test_the_interval_holds_the_iqm_and_stays_within_the_runs(values):
    middle, low, high = iqm_with_interval(np.array([values]).T)[:, 0]
    assert (np.diff([min(values), low, middle, high, max(values)]) > -1e-9).all()


def test_returns_are_capped():
    assert capped({"return": -5000, "still_return": -100, "expert_return": 0}) == (-300, -2)
