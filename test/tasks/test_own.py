import copy
import shutil

import gymnasium
import mujoco
import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from atpil_ros.config import load_settings, make_settings
from atpil_ros.errors import AtpilError
from atpil_ros.policy import Policy
from atpil_ros.rigs.cameras import rig_cameras
from atpil_ros.runs.evaluation import Evaluator
from atpil_ros.runs.export import to_onnx
from atpil_ros.tasks import make_task, task_of
from atpil_ros.tasks.anatomy import varying
from atpil_ros.tasks.model import MujocoTask
from atpil_ros.tasks.motion import Deviation
from atpil_ros.tasks.physics import Physics, velocity_slots


@pytest.fixture(scope="module")
def arm(root):
    return task_of(load_settings(root / "examples/arm3d/arm3d.yaml"))


def test_a_bare_urdf_gets_servos_a_goal_and_cameras(gantry):
    task = task_of(load_settings(gantry))
    assert (task.commands, task.actuated) == (("position",), ("across", "along"))
    assert task.landmark_names == ["tool_x", "tool_y", "goal_x", "goal_y"]
    assert task.perspectives == ("front", "side", "top")
    states, _ = task.roll_out(task.start(20, np.random.default_rng(0)), task.follow(task.expert))
    np.testing.assert_allclose(states[:, -1, :2], states[:, 0, 2:4], atol=2e-3)
    frames = task.renderer("top").render(task.positions(states[:, 0]))
    assert (frames[..., 2] > 100).any(axis=(1, 2)).all()


def test_a_urdfs_meshes_are_found_in_its_package_and_collada_is_left_out(root, gantry, tmp_path):
    package = tmp_path / "src/lab_description"
    for folder in ("urdf", "meshes"):
        (package / folder).mkdir(parents=True)
    shutil.copy(root / "examples/arm3d/link.obj", package / "meshes")
    shape = "<geometry><mesh filename='package://lab_description/meshes/link.{}'/></geometry>"
    parts = f"<visual>{shape.format('dae')}</visual><collision>{shape.format('obj')}</collision>"
    text = gantry.with_suffix(".urdf").read_text()
    file = package / "urdf/robot.urdf"
    file.write_text(text.replace('<link name="tool"/>', f'<link name="tool">{parts}</link>'))
    task = task_of(load_settings(gantry, {"model": str(file)}))
    assert task.model.geom_group[task.model.geom_type == mujoco.mjtGeom.mjGEOM_MESH].tolist() == [0]


class Swing(MujocoTask):
    moving = "hand"

    def start(self, count, rng):
        return self.at_rest(count, joint0=rng.uniform(-1, 1, count))


def swing(tmp_path, joint, actuator="", beside=""):
    (file := tmp_path / "swing.xml").write_text(
        f"<mujoco><worldbody>{beside}<body><joint {joint}/><geom name='hand' type='capsule' "
        "fromto='0 0 0 .3 0 0' size='.02'/></body></worldbody>"
        f"<actuator>{actuator}</actuator></mujoco>"
    )
    return Swing(file)


def test_a_position_servo_holds_its_link_against_gravity(tmp_path):
    task = swing(
        tmp_path, "name='joint0' axis='0 1 0'", "<position joint='joint0' kp='100' kv='1'/>"
    )
    states, _ = task.roll_out(task.at_rest(1), task.follow(task.still))
    assert np.abs(states).max() < 1e-6


def test_an_added_servo_overcomes_friction(tmp_path):
    task = swing(tmp_path, "damping='10' frictionloss='0.5'")
    states, _ = task.roll_out(task.at_rest(1), lambda *_: np.array([[0.1]]), steps=10)
    assert 0.9 < states[0, -1, 0] < 1.1


@pytest.mark.parametrize("angle", [0.27, -0.6])
def test_an_obstacle_counts_even_if_some_starts_touch_it(tmp_path, angle):
    post = f"<geom size='.03' pos='{0.2 * np.cos(angle)} {0.2 * np.sin(angle)} 0'/>"
    task = swing(tmp_path, "", beside=post)
    assert task.collides(task.at_rest(2, joint0=[angle, angle + 1])).tolist() == [True, False]


def test_a_urdf_is_known_by_its_content_and_keeps_its_speed_limits(gantry, tmp_path):
    text = gantry.with_suffix(".urdf").read_text().replace('velocity="1"', 'velocity="0.2"', 1)
    (file := tmp_path / "robot.xml").write_text(text)
    task = task_of(load_settings(gantry, {"model": str(file)}))
    np.testing.assert_allclose(task.action_limit / task.period, [0.2, 0.5])


def test_the_example_is_short_and_its_expert_reaches_the_goal(root, arm):
    assert len((root / "examples/arm3d/reach.py").read_text().splitlines()) < 80
    assert (len(arm.perspectives), arm.model.nmesh) == (6, 1)
    states, actions = arm.roll_out(arm.start(50, np.random.default_rng(0)), arm.follow(arm.expert))
    assert arm.rewards(states, actions)[:, -1].min() > -0.002
    assert not arm.collides(np.concatenate(states)).any()
    assert arm.collides(arm.at_rest(1, shoulder=-1.1, elbow=-0.6)).all()


def test_a_position_command_is_the_joint_plus_the_action(arm):
    states, actions = arm.at_rest(1, waist=0.5), np.array([[0.02, 0, -0.03]])
    commands = arm.to_command("position", states, actions)
    np.testing.assert_allclose(commands, [[0.52, 0, -0.03]])
    np.testing.assert_allclose(arm.to_action("position", states, commands), actions)


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"model": "absent.xml"}, "absent.xml does not exist"),
        ({"model": "gantry.yaml"}, "cannot load the model"),
        ({"model": "robot.urdf.xacro"}, "Run: xacro"),
        ({"model": ""}, "Set 'model'"),
        ({"task": "gantry:NoSuchPoint"}, "'toool'. Did you mean 'tool'"),
        ({"task": "gantry:NoSuchJoint"}, "joint 'acros'. Did you mean 'across'"),
        ({"task": "gantry:NoSuchObject"}, "unknown body 'ball'"),
        ({"task": "gantry:LinkAsObject"}, "'carriage' needs slide joints"),
        ({"task": "gantry:StillGoal"}, "always gives 'goal_x' the same value"),
        ({"task": "gantry:PositionsOnly"}, r"`start` gives \(101, 4\), .* \(101, 8\)"),
        ({"task": "gantry:OneReward"}, "`reward` gives float64"),
        ({"expert": "gantry:three_actions"}, r"expert gives \(101, 3\), .* \(101, 2\)"),
        ({"expert": "gantry:one_at_a_time"}, r"batch of 101, shaped \(101, 9\), the expert gives"),
        ({"expert": "gantry.urdf"}, "neither module:function nor an ONNX file"),
        ({"cameras.top.perspective": "tpo"}, "camera 'top': .* Did you mean 'top'"),
        ({"cameras.top.pose": [0, -90, 1]}, "has a perspective, and so takes no pose"),
        ({"task": "CartPole-v1", "model": ""}, "not a MujocoEnv"),
        ({"task": "Pusherr-v5", "model": ""}, "Did you mean: `Pusher`"),
        ({"task": "Ant-v5", "model": "", "expert": ""}, "observes more than joint states can tell"),
        ({"task": "gantry:BadEdit"}, "`edit` fails: AttributeError"),
        ({"horizon": 1}, "the horizon is 1 and the shift 2"),
        ({"task": "Pusher-v5"}, "takes no 'model'"),
    ],
)
def test_a_fault_is_named_before_training(gantry, monkeypatch, changes, said):
    monkeypatch.chdir(gantry.parent)
    settings = load_settings(gantry, changes)
    with pytest.raises(AtpilError, match=said):
        rig_cameras(task_of(settings), settings)


def test_files_beside_a_config_are_found_from_anywhere(gantry, tmp_path, monkeypatch):
    folder = shutil.copytree(gantry.parent, tmp_path / "my robot: first try")
    monkeypatch.chdir(tmp_path)
    assert task_of(load_settings(f"{folder.name}/gantry.yaml")).action_size == 2


@pytest.mark.parametrize("batch", [1, "any"])
def test_an_onnx_expert_acts_as_its_network_whatever_its_batch(tmp_path, batch):
    rng = np.random.default_rng(0)
    policy = Policy([(rng.normal(size=(2, 5)), np.zeros(2))], np.full(2, 9.0))
    model = onnx.load_from_string(to_onnx(policy))
    if batch == 1:
        model.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 1
    onnx.save(model, file := tmp_path / "expert.onnx")
    task, seen = task_of(make_settings({"task": "point", "expert": str(file)})), rng.random((7, 5))
    np.testing.assert_allclose(task.expert(seen), policy(seen), atol=1e-5)
    with pytest.raises(AtpilError, match=r"5\), but the task's observations are \(batch, 10\)"):
        task_of(make_settings({"task": "reacher", "expert": str(file)}))


@pytest.mark.parametrize("name", ["InvertedPendulum-v5", "Pusher-v5", "Hopper-v5"])
def test_a_task_by_id_moves_ends_and_rewards_as_its_environment(name):
    task, stock = make_task(name), gymnasium.make(name).unwrapped
    stock.reset(seed=0)
    start = stock.state_vector()[None]
    pushes = np.random.default_rng(0).normal(0, task.action_scale, (task.horizon, task.action_size))
    states, actions = task.roll_out(start, lambda _states, _episodes, step: pushes[None, step])
    total, steps, over = 0.0, 0, False
    while steps < task.horizon and not over:
        seen, reward, over, *_ = stock.step(pushes[steps])
        total, steps = total + reward, steps + 1
        # Gymnasium reads bodies' places one substep late.
        np.testing.assert_allclose(task.observe(states[:, steps])[0], seen, atol=0.02)
    assert task.going(states).sum() == steps
    assert (states[0, steps:] == states[0, steps]).all()
    assert task.rewards(states, actions).sum() == pytest.approx(total, rel=0.01)


def test_a_task_by_id_is_scored_over_its_environments_whole_limit(root):
    settings = load_settings(root / "examples/gymnasium/inverted_pendulum.yaml")
    task = task_of(settings)
    assert task.horizon == 100
    assert Evaluator.of(task, settings, 3).score(0)["expert_return"] == 1000


def test_a_free_body_and_other_masses_move_as_in_mujoco():
    xml = (
        "<mujoco><worldbody><body><freejoint/><geom size='.1' mass='{0}'/><body pos='.3 0 0'>"
        "<joint name='j' damping='{1}'/><geom size='.1' pos='.2 0 0' mass='{0}'/></body></body>"
        "</worldbody><actuator><motor joint='j'/></actuator></mujoco>"
    )
    model, heavy = (mujoco.MjModel.from_xml_string(xml.format(*v)) for v in ((1, 1), (1.5, 0.5)))
    physics, state = Physics(model, 10), np.pad(model.qpos0, (0, model.nq))
    state[velocity_slots(model)] = speeds = np.linspace(0.1, 0.7, model.nv)
    for own, factors in ((heavy, np.array([[1.5, 0.5]])), (model, None)):
        data = mujoco.MjData(copy.copy(own))
        data.qvel, data.ctrl = speeds, 2
        mujoco.mj_step(own, data, 10)
        (after,) = physics.step(state[None], np.array([[2.0]]), factors)
        np.testing.assert_allclose(after[: model.nq], data.qpos, atol=1e-9)
        np.testing.assert_allclose(after[velocity_slots(model)], data.qvel, atol=1e-9)


@given(st.lists(st.integers(0, 4), min_size=1, max_size=5))
def test_each_episode_applies_its_commands_so_many_steps_late(delays):
    task, rng = make_task("point"), np.random.default_rng(0)
    starts, pushes = task.start(len(delays), rng), rng.uniform(-0.1, 0.1, (42, len(delays), 2))
    prompt, late = (
        task.roll_out(starts, lambda _states, _episodes, step: pushes[step], deviation)[0]
        for deviation in (Deviation(), Deviation(delay=np.array(delays)))
    )
    for episode, delay in enumerate(delays):
        np.testing.assert_allclose(late[episode, delay:], prompt[episode, : 43 - delay])


def test_constant_and_repeated_coordinates_are_no_landmarks():
    x, y, goal = np.random.default_rng(0).normal(size=(3, 100))
    places = np.transpose([[x, y, 0 * x], [2 * x + 1, y - x, x * y], [goal, x, 0 * x]], (2, 0, 1))
    assert varying(places, [2]) == [(0, 0), (0, 1), (1, 2), (2, 0), (2, 1)]
