from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atpil_ros.errors import AtpilError
from atpil_ros.robot.gate import Gate
from atpil_ros.robot.looking import Sightings
from atpil_ros.robot.sensing import BadReading, Senses
from atpil_ros.robot.simulated import SimulatedRobot
from atpil_ros.robot.timing import Pace
from atpil_ros.tasks import make_task


def gate_at(limits, positions=(0.5, -0.25), armed=True):
    sent = []
    gate = Gate(limits, {"the arm": 0.1}, 0.02, sent.append)
    gate.hear("the arm", 0)
    gate.place(np.array(positions))
    if armed:
        assert gate.arm(0) is None
    return gate, sent


def test_a_disarmed_gate_sends_nothing_whatever_happens(real):
    gate, sent = gate_at(real("effort")[2], armed=False)
    gate.command(np.ones(2), 0.01)
    gate.emergency(True, 0.02)
    gate.watch(5)
    gate.disarm("shutdown", 5)
    assert (sent, gate.mode) == ([], "disarmed")


def test_size_and_rate_are_clamped_in_the_controllers_order(real):
    gate, sent = gate_at(real("effort")[2])
    for now in (0.01, 0.05, 0.07):
        gate.command(np.array([900.0, -900.0]), now)
    # From the stop effort, at 2000 and 1000 a second, for at most one period of 0.02 s.
    np.testing.assert_allclose(sent, [[-9.75, 20.5], [-29.75, 50], [-40, 50]])


FAULTS = {
    "stale": (lambda gate: gate.watch(0.2), "nothing has been heard of the arm for 0.20 s"),
    "emergency": (lambda gate: gate.emergency(True, 0.03), "emergency stop"),
    "nan": (lambda gate: gate.command(np.array([0, np.nan]), 0.03), "not one finite number"),
    "infinite": (lambda gate: gate.command(np.array([np.inf, 0]), 0.03), "not one finite number"),
    "short": (lambda gate: gate.command(np.ones(1), 0.03), "for each joint"),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(
    ("command", "stop"), [("effort", [0.25, 0.5]), ("velocity", [0, 0]), ("position", [0.5, -0.25])]
)
def test_a_stopped_gate_sends_only_the_stop_that_suits_it(real, command, stop, fault):
    gate, sent = gate_at(real(command)[2])
    gate.command(np.ones(2), 0.02)
    cause, said = FAULTS[fault]
    cause(gate)
    assert said in gate.reason
    gate.emergency(False, 0.3)
    gate.hear("the arm", 0.3)
    gate.place(np.zeros(2))
    gate.command(np.ones(2), 0.3)
    gate.watch(0.32)
    moving, *after = sent
    assert moving != stop
    assert (
        after == [moving if (command, fault) == ("position", "stale") else stop] * len(after) != []
    )
    assert gate.arm(0.33) is None


@pytest.mark.parametrize(("reading", "held"), [(65.535, 0.52), (-2.9, 0.42)])
def test_a_glitch_of_the_encoder_is_no_place_to_stop_at(real, reading, held):
    gate, sent = gate_at(real("position")[2])
    gate.command(np.ones(2), 0.02)
    gate.place(np.array([reading, 0]))
    gate.emergency(True, 0.03)
    assert sent[-1][0] == pytest.approx(held)


@pytest.mark.parametrize(
    ("hertz", "acts"), [(25, 100), (50, 200), (60, 200), (125, 200), (999, 200)]
)
def test_the_pace_is_the_tasks_whatever_the_drivers(hertz, acts):
    pace, rng = Pace(20_000_000), np.random.default_rng(0)
    stamps = 10**18 + (
        (np.arange(4 * hertz) + rng.normal(0, 0.03, 4 * hertz)) * 1e9 / hertz
    ).astype(int)
    assert sum(map(pace.is_due, stamps.tolist())) == pytest.approx(acts, abs=2)
    assert pace.is_fast_enough() == (hertz >= 50)


def test_a_link_that_backs_up_makes_states_old_but_a_skewed_clock_does_not():
    pace, second = Pace(20_000_000), 10**9
    assert [pace.delay(t * second, (t + 7) * second) for t in (1, 2)] == [0, 0]
    assert pace.delay(3 * second, 11 * second) == pytest.approx(1, abs=0.01)
    assert pace.delay(4 * second, 10**18) == 0


def test_a_resting_robot_is_not_followed_as_it_sags(real):
    gate, sent = gate_at(real("position")[2])
    gate.place(np.array([0.49, -0.26]))
    gate.rest(0.02)
    assert sent == [[0.5, -0.25]]


def test_arming_is_refused_while_anything_is_wrong(real):
    gate, sent = gate_at(real("effort")[2], (1.6, 0), armed=False)
    assert gate.arm(0) == "joint 'joint0' is at 1.6, outside its range"
    assert "nothing has been heard" in gate.arm(1)
    gate.emergency(True, 0)
    assert "emergency" in gate.arm(0)
    assert (gate.mode, sent) == ("disarmed", [])


@pytest.mark.parametrize("command", ["effort", "velocity", "position"])
@given(st.lists(st.tuples(st.floats(), st.floats(), st.floats(0, 0.09)), max_size=20))
def test_nothing_outside_the_limits_ever_leaves(real, command, wishes):
    limits = real(command)[2]
    (gate, sent), now = gate_at(limits), 0
    before = limits.rest(np.array([0.5, -0.25]))
    for *wanted, pause in wishes:
        gate.hear("the arm", now := now + pause)
        gate.command(np.array(wanted), now)
        latest = np.array(sent[-1])[np.argsort(limits.controller_order)]
        assert (latest == latest.clip(limits.command_min, limits.command_max)).all()
        if gate.mode == "armed":
            assert (abs(latest - before) <= limits.max_rate * (min(pause, 0.02) + 1e-8)).all()
        before = latest


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"stop_effort": []}, "never commanded without its limits. Set robot.stop_effort."),
        ({"max_rate": [], "joints": []}, "Set robot.joints, robot.max_rate."),
        ({"joints": ["joint0", "joint0"]}, "each of"),
        ({"command_max": [1]}, "has 1 numbers"),
        ({"position_min": [3, 0]}, "should be below"),
        ({"stop_effort": [99, 0]}, "lies outside"),
    ],
)
def test_missing_or_senseless_limits_are_refused(real, changes, said):
    with pytest.raises(AtpilError, match=said):
        real("effort", **changes)


def test_the_simulated_robot_stops_when_commands_do(real):
    task, _, limits = real("velocity")
    robot = SimulatedRobot(task, limits, np.zeros(4))
    robot.command([1, -0.5], 0)
    for step in range(1, 9):
        robot.step(0.1 * step - 0.05)
    np.testing.assert_allclose(robot.state[:2], [0.2, -0.1])


def joint_state(seconds, names, positions, velocities):
    header = SimpleNamespace(stamp=SimpleNamespace(sec=seconds, nanosec=0))
    return SimpleNamespace(header=header, name=names, position=positions, velocity=velocities)


def test_joints_are_read_by_name_and_a_repeated_message_is_no_news():
    senses = Senses(make_task("reacher"), ["goal"])
    message = joint_state(1, ["wheel", "joint1", "joint0"], [np.nan, 2, 1], [np.nan, 4, 3])
    assert senses.read(message) == ["joint1", "joint0"]
    assert senses.state.tolist() == [1, 2, 0, 0, 3, 4, 0, 0]
    assert senses.read(message) == senses.read(joint_state(2, ["joint0"], [], [])) == []
    with pytest.raises(BadReading, match="velocity of 'joint0'"):
        senses.read(joint_state(3, ["joint0"], [1], []))
    senses.read(joint_state(40, ["joint1"], [1], [1]))
    with pytest.raises(BadReading, match="jumped back by 30"):
        senses.read(joint_state(10, ["joint1"], [1], [1]))


def test_a_hidden_goal_is_remembered_and_a_moved_one_is_followed():
    goal = Sightings()
    for sighting in [(0.1, 0.002)] * 3 + [(0.0, 0.08)] * 900 + [(-0.1, 0.002), (0.1, 0.002)]:
        goal.add(*sighting)
        assert goal.value == 0.1
    # One camera sees the new place, and the other sees nothing.
    for sighting in [(-0.15, 0.004), (0.0, 0.08)] * 3:
        goal.add(*sighting)
    assert goal.value == -0.15
    for _ in range(8):
        goal.add(-0.14, 0.004)
    assert goal.value == -0.14
