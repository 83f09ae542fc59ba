import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from atpil_ros.errors import AtpilError
from atpil_ros.tabular.curves import doublings, perspective_curves, selection_curves
from atpil_ros.tabular.intervals import lead, mean_and_margin
from atpil_ros.tabular.options import Options
from atpil_ros.tabular.programs import FeatureMatcher, Planner
from atpil_ros.tabular.trial import Trial


def table(curves):
    return np.array([list(named.values()) for named in curves.rewards.values()])


def test_four_perspectives_approach_the_expert_and_one_does_not():
    subset = perspective_curves(Options(worlds=4, demos=1024)).means()["subset"]
    assert subset["4"][0] < 0.6 < 0.9 < subset["4"][-1] <= 1
    assert subset["1"][-1] < 0.7


def test_the_designs_beat_uniform_among_copies():
    basis = selection_curves(Options(worlds=6, demos=24)).rewards["basis"]
    assert lead(basis["information"], basis["uniform"]).early.mean() > 0.05


def test_the_reward_reaches_a_learner_through_demonstrations_alone(monkeypatch):
    def policies(reward):
        found = []

        class Recorded(FeatureMatcher):
            def solve(self, targets, counts):
                match = super().solve(targets, counts)
                found.append(match.occupancy)
                return match

        def relabelled(options, index):
            trial = Trial(options, index)
            trial.reward, trial.expert = reward, Planner(trial.mdp).solve(reward)
            return trial

        monkeypatch.setattr("atpil_ros.tabular.curves.Trial", relabelled)
        return found, table(selection_curves(Options(worlds=1, demos=6), Recorded))

    (first, first_scores), (second, second_scores) = map(policies, np.eye(4)[:2])
    assert_array_equal(first, second)
    assert not np.allclose(first_scores, second_scores)


def test_a_seed_fixes_the_curves_and_a_longer_run_extends_them():
    short = table(selection_curves(Options(worlds=1, demos=4, seed=3)))
    longer = table(selection_curves(Options(worlds=2, demos=6, seed=3)))
    assert_array_equal(short, longer[:, :, :1, :4])
    assert not np.allclose(short, table(selection_curves(Options(worlds=1, demos=4, seed=4))))


def test_the_papers_order_makes_uniform_optimal_for_four_demonstrations():
    listed = selection_curves(Options(worlds=2, demos=4)).rewards["basis"]
    shuffled = selection_curves(Options(worlds=2, demos=4, shuffle=True)).rewards["basis"]
    assert_allclose(listed["uniform"], listed["active_var"])
    assert not np.allclose(shuffled["uniform"], shuffled["active_var"])


def test_seeking_objects_scores_above_an_arbitrary_tie_and_avoiding_them_below():
    seek, arbitrary, avoid = (
        table(selection_curves(Options(worlds=2, demos=1, ties=ties)))[0].mean()
        for ties in ("seek", "random", "avoid")
    )
    assert seek > arbitrary > avoid


def test_doublings_end_on_the_last_demonstration():
    assert (doublings(1), doublings(8), doublings(10)) == ([1], [1, 2, 4, 8], [1, 2, 4, 8, 10])


def test_an_unknown_choice_is_refused():
    with pytest.raises(AtpilError, match="ties: must be one of"):
        Options(ties="best")


def test_the_margin_is_students():
    assert_allclose(mean_and_margin(np.array([1.0, 2, 3])), [2, 4.303 / np.sqrt(3)], rtol=1e-3)


def test_a_lead_is_paired_by_world_and_ignores_rounding():
    worlds = np.array([[0.0], [5], [10]]) + np.zeros(3)
    gap = lead(worlds + np.array([0.2, 1e-12, -0.1]), worlds)
    assert_allclose(gap.early, [0.1] * 3)
    assert_allclose(gap.last, [-0.1] * 3)
    assert (gap.ahead, gap.behind) == (1, 1)
