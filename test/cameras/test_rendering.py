import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from atpil_ros.cameras.opengl import OpenGLRenderer
from atpil_ros.cameras.perspective import Perspective
from atpil_ros.cameras.raycast import RayCaster
from atpil_ros.cameras.rendering import make_renderer
from atpil_ros.tasks import make_task
from atpil_ros.tasks.anatomy import fixed_cameras
from atpil_ros.tasks.reacher import PERSPECTIVES

OBLIQUE = Perspective(azimuth=35, elevation=-30, distance=1.0)


def one_body(geom, assets=""):
    return mujoco.MjModel.from_xml_string(
        f"<mujoco><asset>{assets}</asset><worldbody><body><freejoint/>"
        f"<geom {geom} rgba='0.9 0.5 0.2 1'/></body></worldbody></mujoco>"
    )


def both(model, perspective, positions, size):
    kinds = RayCaster, OpenGLRenderer
    return [kind(model, perspective, *size).render(positions).astype(int) for kind in kinds]


def overlap(ours, theirs):
    return (ours & theirs).sum() / (ours | theirs).sum()


@pytest.mark.parametrize("shape", ["sphere", "capsule", "ellipsoid", "cylinder", "box"])
def test_each_shape_has_mujocos_silhouette_and_colours(shape):
    rng = np.random.default_rng(0)
    poses = np.hstack([rng.uniform(-0.3, 0.3, (8, 3)), Rotation.random(8, rng).as_quat()])
    model = one_body(f"type='{shape}' size='0.1 0.15 0.2'")
    ours, theirs = both(model, OBLIQUE, poses, (90, 120))
    masks = ours.any(axis=-1), theirs.any(axis=-1)
    assert overlap(*masks) > 0.96
    assert np.abs(ours - theirs)[masks[0] & masks[1]].mean() < 4


@pytest.mark.parametrize("name", ["top", "front", "side"])
def test_reacher_looks_as_mujoco_draws_it(name):
    task, rng = make_task("reacher"), np.random.default_rng(0)
    positions = task.positions(task.start(6, rng))
    positions[:, :2] = rng.uniform(-3, 3, (6, 2))
    ours, theirs = both(task.model, PERSPECTIVES[name], positions, (192, 192))
    # Only the arm and the goal have much less red than green, or much less blue.
    masks = [f[..., 1] - f[..., ::2].min(axis=-1) > 16 for f in (ours, theirs)]
    assert overlap(*masks) > 0.88
    assert np.abs(ours - theirs)[masks[0] & masks[1]].mean() < 8
    # MuJoCo lights the floor at its vertices only, which spreads the highlight.
    assert np.abs(ours - theirs).mean() < 12


def test_a_frame_does_not_depend_on_the_one_before():
    task = make_task("reacher")
    renderer = task.renderer("top")
    positions = np.random.default_rng(0).uniform(-0.2, 0.2, (5, 4)) * [15, 15, 1, 1]
    alone = [renderer.render(position[None])[0] for position in positions]
    np.testing.assert_array_equal(renderer.render(positions), alone)


@pytest.mark.parametrize(
    "builtin", ["builtin='supersphere' params='12 0.6 1'", "builtin='cone' params='5 0.4'"]
)
def test_a_mesh_has_mujocos_silhouette_and_colours(builtin):
    rng = np.random.default_rng(0)
    poses = np.hstack([rng.uniform(-0.3, 0.3, (8, 3)), Rotation.random(8, rng).as_quat()])
    model = one_body("type='mesh' mesh='m'", f"<mesh name='m' {builtin} scale='.1 .15 .2'/>")
    ours, theirs = both(model, OBLIQUE, poses, (90, 120))
    masks = ours.any(axis=-1), theirs.any(axis=-1)
    assert overlap(*masks) > 0.96
    assert np.abs(ours - theirs)[masks[0] & masks[1]].mean() < 6


def test_a_models_camera_keeps_its_place_its_roll_and_its_lens():
    model = mujoco.MjModel.from_xml_string(
        "<mujoco><worldbody><camera name='c' pos='0.3 -1 0.5' euler='65 15 40' fovy='30'/><body>"
        "<freejoint/><geom type='box' size='.05 .1 .15'/></body></worldbody></mujoco>"
    )
    drawn = both(model, fixed_cameras(model)["c"], model.qpos0[None], (90, 120))
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    rows, columns = (np.indices((90, 120)) + 0.5 - [[[45]], [[60]]]) * np.tan(np.radians(15)) / 45
    rays = np.stack([columns, -rows, -np.ones_like(rows)], -1) @ data.cam_xmat.reshape(3, 3).T
    hits = [
        mujoco.mj_ray(model, data, data.cam_xpos[0], ray, None, 1, -1, None) > 0
        for ray in rays.reshape(-1, 3)
    ]
    for (frame,) in drawn:
        assert overlap(frame.any(axis=-1).ravel(), np.array(hits)) > 0.92


def test_plain_shapes_are_ray_cast_and_a_material_goes_to_mujoco():
    assert isinstance(make_renderer(one_body("size='0.1'"), OBLIQUE, 32, 32), RayCaster)
    model = one_body("size='0.2' material='m'", "<material name='m' reflectance='0.5'/>")
    renderer = make_renderer(model, OBLIQUE, 32, 32)
    assert isinstance(renderer, OpenGLRenderer)
    assert renderer.render(model.qpos0[None]).any(axis=-1).sum() > 20


def test_reacher_is_drawn_with_no_gl(spawn):
    code = (
        "import numpy, atpil_ros.tasks as t\n"
        "print(t.make_task('reacher').renderer('top').render(numpy.zeros((1, 4))).any())"
    )
    assert spawn("-c", code, env={"MUJOCO_GL": "disable"}).communicate()[0] == "True\n"
