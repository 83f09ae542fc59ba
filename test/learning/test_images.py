import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn.utils.parametrize import is_parametrized

from atpil_ros.config import make_settings
from atpil_ros.footage.take import Take, Track
from atpil_ros.learning.images.architectures import ARCHITECTURES
from atpil_ros.learning.images.discriminator import ImageDiscriminator
from atpil_ros.learning.images.pairs import Pairs
from atpil_ros.learning.images.trunks import Trunk1D, Trunk2D
from atpil_ros.learning.interfaces import Episodes, Setup
from atpil_ros.packing import pack, unpack
from atpil_ros.rigs.cameras import rig_cameras
from atpil_ros.tasks import task_of

SIZES = {"point": (1, 32), "reacher": (64, 64)}
DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


def build(task, name, device="cpu", **changes):
    torch.manual_seed(0)
    settings = make_settings({"task": task, "discriminator": name} | changes)
    model = task_of(settings)
    cameras, rng = rig_cameras(model, settings), np.random.default_rng(0)
    return ImageDiscriminator(Setup(model, settings, cameras, torch.device(device), rng))


def layers(module, kinds):
    return [layer for layer in module.modules() if isinstance(layer, kinds)]


def convolutions(trunk):
    return [(tuple(c.weight.shape), c.stride[0], c.padding[0]) for c in trunk.layers]


def test_the_trunks_are_those_of_tables_1_and_2():
    assert convolutions(Trunk1D()) == [((16, 6, 4), 2, 0), ((32, 16, 4), 2, 1), ((32, 32, 4), 2, 0)]
    assert [type(norm) for norm in Trunk1D().norms] == [nn.Identity, nn.BatchNorm1d, nn.BatchNorm1d]
    assert convolutions(Trunk2D()) == [
        ((16, 6, 4, 4), 2, 1),
        ((32, 16, 4, 4), 2, 1),
        ((32, 32, 4, 4), 2, 1),
        ((32, 32, 4, 4), 4, 0),
    ]


@pytest.mark.parametrize(
    ("task", "name", "trunks", "linear"),
    [
        ("point", "single", 1, [(32, 64), (1, 32)]),
        ("point", "multiple", 3, [(32, 64), (1, 32)] * 3),
        ("point", "conditional", 1, [(32, 64 + 1), (1, 32)]),
        ("point", "film", 1, [(32, 64), (1, 32), (2 * 80, 1)]),
        ("point", "shared", 3, [(64, 64 + 3), (64, 64), *[(1, 64)] * 3]),
        ("reacher", "single", 1, [(64, 128), (1, 64)]),
        ("reacher", "multiple", 3, [(64, 128), (1, 64)] * 3),
        ("reacher", "conditional", 1, [(64, 128 + 3), (1, 64)]),
        ("reacher", "film", 1, [(64, 128), (1, 64), (2 * 112, 3)]),
        ("reacher", "shared", 3, [(64, 128 + 3), (64, 64), *[(1, 64)] * 3]),
    ],
)
def test_each_architecture_has_the_tables_shapes(task, name, trunks, linear):
    network = build(task, name).network
    assert len(layers(network, Trunk1D if task == "point" else Trunk2D)) == trunks
    assert [tuple(layer.weight.shape) for layer in layers(network, nn.Linear)] == linear
    weighted = layers(network, (nn.Linear, nn.Conv1d, nn.Conv2d))
    assert {is_parametrized(layer) for layer in weighted} == {task == "point"}


def plain(trunk, images, film):
    """The trunk as PyTorch's own layers compute it."""
    maps = images[:, :, 0] if isinstance(trunk, Trunk1D) else images
    for depth, layer in enumerate(trunk.layers):
        maps = trunk.norms[depth](layer(maps)) if isinstance(trunk, Trunk1D) else layer(maps)
        scale, shift = film[depth].reshape(2, -1, *[1] * (maps.dim() - 2))
        maps = nn.functional.leaky_relu(maps * (1 + scale) + shift, 0.2)
    return (maps.transpose(1, 2) if isinstance(trunk, Trunk1D) else maps).flatten(1)


spans = st.tuples(st.integers(0, 64), st.integers(0, 64)).map(lambda ends: slice(*sorted(ends)))


@pytest.mark.parametrize("kind", [Trunk1D, Trunk2D])
@given(rows=spans, columns=spans, mirrored=st.booleans())
def test_a_trunk_gives_the_values_and_gradients_of_plain_layers(kind, rows, columns, mirrored):
    torch.manual_seed(0)
    rng, trunk = np.random.default_rng(0), kind().double()
    frames = np.tile(rng.integers(256, size=(*kind.size, 3), dtype=np.uint8), (1, 4, 1, 1, 1))
    window = frames[:, :, rows if kind is Trunk2D else slice(None), columns]
    window[:] = rng.integers(256, size=window.shape)
    patch = Pairs(torch.tensor(frames), 2, crop=kind is Trunk2D)[:]
    patch = patch._replace(still=patch.still.double(), change=patch.change.double())
    images = torch.tensor(np.concatenate([frames[0, [0, 0, 1]], frames[0, 1:]], axis=-1))
    images = (images.float() / 255).double().permute(0, 3, 1, 2)
    if mirrored:
        patch, images = patch.mirrored(), images.flip(3)
    film = [torch.randn(2, filters).double() for filters in kind.filters]
    results = [trunk(patch, film), plain(trunk, images, film)]
    torch.testing.assert_close(*results)
    slopes = [torch.autograd.grad(r.sin().sum(), list(trunk.parameters())) for r in results]
    torch.testing.assert_close(*slopes)


def blobs(judge, channel, rng):
    """Episodes of a patch of one colour that jumps about."""
    task, (height, width) = judge.setup.task, SIZES[judge.setup.settings.task]
    frames = np.zeros((2, task.horizon + 1, height, width, 3), np.uint8)
    for frame in frames.reshape(-1, height, width, 3):
        left = rng.integers(width // 2 - 8, width // 2)
        frame[height // 2 : height // 2 + 4, left : left + 8, channel] = 255
    return frames


def teach(judge, experts):
    """Train on views in which the expert has one colour channel, and the learner the other."""
    rng, task = np.random.default_rng(0), judge.setup.task
    for _ in range(25):
        for view, channel in experts.items():
            clips = blobs(judge, channel, rng)
            judge.watch(view, [Take(task.duration, {view: Track(task.times, c)}) for c in clips])
            judge.update(Episodes(None, None, {view: blobs(judge, 1 - channel, rng)}))


def leaning(judge, view):
    """How much more a fresh red episode is rewarded than a green one."""
    rng = np.random.default_rng(1)
    red, green = (Episodes(None, None, {view: blobs(judge, channel, rng)}) for channel in (0, 1))
    return (judge.rewards(red, view) - judge.rewards(green, view)).mean()


FAST = {"images.epochs": 1, "images.learning_rate": 3e-3}


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", ARCHITECTURES)
@pytest.mark.parametrize(("task", "view"), [("point", "x"), ("reacher", "front")])
def test_each_architecture_separates_two_toy_distributions(task, view, name, device):
    judge = build(task, name, device, **FAST)
    assert abs(leaning(judge, view)) < 0.1
    teach(judge, {view: 0})
    assert leaning(judge, view) > 1


@pytest.mark.parametrize("name", ARCHITECTURES)
@pytest.mark.parametrize(("task", "views"), [("point", "x blank"), ("reacher", "front side")])
def test_all_but_single_can_judge_the_same_frames_differently_by_view(task, views, name):
    one, other = views.split()
    judge = build(task, name, **FAST | {"images.epochs": 3 if task == "point" else 2})
    teach(judge, {one: 0, other: 1})
    if name == "single":
        assert leaning(judge, one) == leaning(judge, other)
    else:
        assert leaning(judge, one) > 0.3 > -0.3 > leaning(judge, other)


def test_label_noise_bounds_how_sure_it_gets():
    longer = FAST | {"images.epochs": 6}
    sure, unsure = (
        build("point", "single", **longer | {"images.label_noise": n}) for n in (0, 0.5)
    )
    for judge in (sure, unsure):
        teach(judge, {"x": 0})
    # Labels then average 1/4 and 3/4, which is a lead of log 3.
    assert leaning(unsure, "x") == pytest.approx(np.log(3), abs=0.3)
    assert leaning(sure, "x") > 2


def test_flipping_hides_left_from_right():
    def gap(flip):
        judge = build("point", "single", **FAST | {"images.flip": flip, "images.epochs": 60})
        task, left = judge.setup.task, np.zeros((1, 43, 1, 32, 3), np.uint8)
        left[..., 6:10, :] = 255
        right = left[..., ::-1, :].copy()
        judge.watch("x", [Take(task.duration, {"x": Track(task.times, left[0])})])
        judge.update(Episodes(None, None, {"x": right}))
        first, second = (judge.rewards(Episodes(None, None, {"x": f}), "x") for f in (left, right))
        return (first - second).mean()

    assert gap("table") > 3 * abs(gap("always"))


@pytest.mark.parametrize("device", DEVICES)
def test_a_checkpoint_gives_the_same_rewards_on_any_device_and_trains_on_there(device):
    for source, target in {("cpu", device), (device, "cpu")}:
        one, other = (build("reacher", "film", where, **FAST) for where in (source, target))
        teach(one, {"front": 0})
        other.load_state_dict(unpack(pack(one.state_dict())))
        assert leaning(other, "front") == pytest.approx(leaning(one, "front"), rel=0.02)
        teach(other, {"front": 0})
        assert leaning(other, "front") > 1


def test_training_needs_neither_ros_nor_mujoco(spawn):
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['mujoco', 'rclpy', 'numba', 'cv2']))\n"
        "from atpil_ros.cli.main import main\n"
        "sys.exit(main('train point_paper --direct --set=iterations=1 --set=ppo.rounds=1'.split()))"
    )
    process = spawn("-c", code)
    assert "score" in process.communicate()[0]
