import numpy as np
import pytest

from atpil_ros.config import load_settings
from atpil_ros.errors import AtpilError
from atpil_ros.robot.limits import Limits
from atpil_ros.robot.playing import Planner
from atpil_ros.tasks import make_task, task_of


def perform(planner, task, limits, course, state, strength):
    """Follow a course on a robot whose motors are not the model's, a step late."""
    sent, late, states = limits.rest(state[:2]), np.zeros(2), []
    for step in range(len(course.actions)):
        wanted = task.to_command(limits.command, state, planner.steer(course, step, state))
        sent = limits.clamp(wanted, sent, task.period)
        action, late = late, strength * task.to_action(limits.command, state, sent)
        states.append(state := task.step(state[None], action[None])[0])
    return np.array(states)


@pytest.mark.parametrize("strength", [0.8, 1.2])
@pytest.mark.parametrize("command", ["effort", "velocity", "position"])
def test_play_roams_stays_in_range_and_comes_home(real, command, strength):
    task, settings, limits = real(command)
    planner = Planner(task, settings, limits, rng := np.random.default_rng(0))
    state, reach = task.start(1, rng)[0], 0
    state[:2] = 0.95 * limits.position_max
    for episode in range(9):
        assert planner.is_home(state) == (episode > 0)
        states = perform(planner, task, limits, planner.plan(state, episode > 0), state, strength)
        shares = np.abs(states[:, :2] / limits.position_max)
        assert shares.max() < 1
        state, reach = states[-1], max(reach, shares.max() * (episode > 0))
    assert reach > 0.5


def test_a_users_position_controlled_arm_gets_a_safe_course_that_ends_at_home(root):
    limits = {"position_min": [-1, -1, -1], "position_max": [1, 0.8, 0.8], "max_rate": [1, 1, 1]}
    settings = load_settings(root / "examples/arm3d/arm3d.yaml", {"robot": limits})
    task, rng = task_of(settings), np.random.default_rng(0)
    planner = Planner(task, settings, Limits.of(task, settings.robot), rng)
    for start in task.start(3, rng):
        course = planner.plan(start, play=True)
        assert 0.1 < np.abs(course.states[:, :3]).max() <= 0.8
        assert not task.collides(course.states).any()
        assert planner.is_home(course.states[-1])


def test_no_plan_folds_the_arm_into_its_own_base(real):
    wide = {"position_min": [-4, -4], "position_max": [4, 4], "home": [2.6, 0]}
    task, settings, limits = real("effort", **wide)
    folded, home = np.array([[0, 3, 0, 0, 0, 0, 0, 0.0], [0, 2.6, 0.02, 0.02, 0, 0, 0, 0]])
    assert task.collides(np.array([folded, home])).tolist() == [True, False]

    def collisions(model):
        planner = Planner(model, settings, limits, np.random.default_rng(0))
        return sum(task.collides(planner.plan(home, True).states).any() for _ in range(8))

    careless = make_task("reacher")
    careless.collides = lambda states: np.zeros(len(states), bool)
    assert collisions(careless) > 0 == collisions(task)


def test_an_unsafe_home_is_refused(real):
    with pytest.raises(AtpilError, match=r"Set robot\.home"):
        Planner(*real("velocity", home=[2.9, 0]), np.random.default_rng(0))
