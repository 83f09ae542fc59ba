"""The base of a task on a MuJoCo model: ours, and yours."""

import copy
import math
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from atpil_ros.cameras.perspective import Perspective, Renderer
from atpil_ros.errors import AtpilError, not_one_of
from atpil_ros.settings.rig import Camera
from atpil_ros.tasks import anatomy
from atpil_ros.tasks.collisions import Pairs, obstacles, touching
from atpil_ros.tasks.drives import Drives
from atpil_ros.tasks.loading import add_goal, add_servos, carry_weight, compiled, open_model
from atpil_ros.tasks.physics import Physics
from atpil_ros.tasks.scene import Scene
from atpil_ros.tasks.task import Task

__all__ = ["MujocoTask", "Perspective", "add_goal"]

SHIFT_SECONDS = 0.1


class MujocoTask(Task):
    """Name `moving` and perhaps `objects`, and define `start`. docs/own.md has the rest."""

    horizon = 50
    period = 0.05
    moving: tuple[str, ...] = ()
    """Sites, bodies or geoms that show the motion. The last is the one that does the work."""
    objects: tuple[str, ...] = ()
    """Bodies that are somewhere new in each episode, and stay there."""
    file: str | Path = ""
    """The model, unless the config names one."""
    rough_steps = 0
    """If set, PPO practises on so many plain Euler steps a period, which can be far quicker."""
    pixels = 64
    robot = "robot"
    """What `hide` calls all that moves."""
    views: Mapping[str, Perspective] = {}
    """Perspectives, beside the model's cameras."""

    def __init__(self, file: str | Path = ""):
        if not self.period > 0:
            raise AtpilError("the task's period should be positive.")
        self.moving, self.objects = (
            (names,) if isinstance(names, str) else tuple(names)
            for names in (self.moving, self.objects)
        )
        self.model = model = self._load(file or self.file)
        if not self.moving:
            raise AtpilError("the task names no `moving` points for the cameras to follow.")
        substeps = math.ceil(self.period / model.opt.timestep - 1e-6)
        model.opt.timestep = self.period / substeps
        self._physics, self._drives = Physics(model, substeps), Drives(model)
        self.joints = joints = anatomy.joint_names(model)
        self.actuated = tuple(joints[slot] for slot in self._drives.slots)
        self.fixed = {
            name: tuple(joints[slot] for slot in anatomy.find_object(model, name))
            for name in self.objects
        }
        self._points = [self._find(name) for name in self.moving]
        self._points += [("xpos", model.body(name).id) for name in self.objects]
        self.commands, self.action_size = (self._drives.kind,), model.nu
        self.parts = (self.robot, *self.objects)
        if not hasattr(self, "shift"):
            self.shift = max(1, round(SHIFT_SECONDS / self.period))
        if not hasattr(self, "action_limit"):
            self.action_limit = self._drives.limit(self.period)
        self.action_limit = self._for_each_actuator("action_limit")
        if not hasattr(self, "action_scale"):
            self.action_scale = self._drives.scale(self.action_limit)
        self.action_scale = self._for_each_actuator("action_scale")

    def edit(self, spec: mujoco.MjSpec) -> None:
        """Change the model before it is compiled, as with `add_goal`."""

    def at_rest(self, count: int, /, **positions: ArrayLike) -> np.ndarray:
        """Return states in the model's own pose, but for these joints and objects."""
        states = np.tile(np.pad(self.model.qpos0, (0, self.model.nq)), (count, 1))
        for name, values in positions.items():
            slots = [self._slot(joint) for joint in self.fixed.get(name, [name])]
            try:
                states[:, slots if name in self.fixed else slots[0]] = values
            except ValueError:
                shape = (count, len(slots)) if name in self.fixed else (count,)
                raise AtpilError(f"'{name}' takes {shape}, not {np.shape(values)}.") from None
        return states

    def joint(self, states: np.ndarray, name: str) -> np.ndarray:
        """Return a joint's position in each state."""
        return states[:, self._slot(name)]

    def place(self, states: np.ndarray, name: str) -> np.ndarray:
        """Return a site's, a body's or a geom's position in each state, (state, 3)."""
        field, index = self._find(name)
        return self._physics.positions(states, field)[:, index]

    def places(self, states: np.ndarray) -> np.ndarray:
        fields = {field: self._physics.positions(states, field) for field in dict(self._points)}
        return np.stack([fields[field][:, index] for field, index in self._points], axis=1)

    def observe(self, states: np.ndarray) -> np.ndarray:
        """By default: all positions, the robot's velocities, and the way to each object."""
        moves = [
            slot for slot in range(len(self.joints), states.shape[1]) if slot not in self._placed
        ]
        places, tool = self.places(states), len(self.moving) - 1
        ways = (places[:, tool + 1 :] - places[:, [tool]]).reshape(len(states), -1)
        return np.hstack([self.positions(states), states[:, moves], ways])

    def controls(self, states: np.ndarray, actions: np.ndarray, clip: bool = True) -> np.ndarray:
        return self._drives.controls(states, super().controls(states, actions, clip))

    def advance(
        self, states: np.ndarray, controls: np.ndarray, factors: np.ndarray | None = None
    ) -> np.ndarray:
        after = self._physics.step(states, controls, factors)
        # Or a goal would fall, unless the model's author thought of that.
        after[:, self._placed] = states[:, self._placed]
        return after

    def to_command(self, kind: str, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        return self._drives.to_command(states, actions)

    def to_action(self, kind: str, states: np.ndarray, commands: np.ndarray) -> np.ndarray:
        return self._drives.to_action(states, commands)

    def collides(self, states: np.ndarray) -> np.ndarray:
        return touching(self.model, self.positions(states), self._obstacles)

    def viewpoint(self, camera: Camera) -> Perspective:
        if camera.pose:
            x, y, z = camera.lookat or self.scene.middle
            azimuth, elevation, distance = camera.pose
            return Perspective(azimuth, elevation, distance, (x, y, z), camera.fovy)
        name = camera.perspective
        if name not in self._views and name in map(self._camera_name, range(self.model.ncam)):
            raise AtpilError(
                f"the model's camera '{name}' moves, and only a fixed one can be used."
            )
        return self._views[str(super().viewpoint(camera))]

    def renderer(
        self,
        perspective: str | Perspective,
        hide: Collection[str] = (),
        zoom: int = 1,
        hue: float = 0,
    ) -> Renderer:
        # Numba is slow to import, and evaluation draws nothing.
        from atpil_ros.cameras.rendering import make_renderer

        model = self.scene.dressed(hide, hue)
        if isinstance(perspective, str):
            perspective = self._views[perspective]
        return make_renderer(model, perspective, self.pixels * zoom, self.pixels * zoom)

    @property
    def rough(self) -> Task:
        if not self.rough_steps:
            return self
        twin = copy.copy(self)
        twin._physics = self._rough_physics
        return twin

    @cached_property
    def _rough_physics(self) -> Physics:
        model = copy.copy(self.model)
        model.opt.timestep = self.period / self.rough_steps
        model.opt.integrator = mujoco.mjtIntegrator.mjINT_EULER
        return Physics(model, self.rough_steps)

    @cached_property
    def scene(self) -> Scene:
        return Scene(self.model, self.objects, self._physics.positions(self._sample, "geom_xpos"))

    @cached_property
    def seen(self) -> list[tuple[int, int]]:  # type: ignore[override]
        for name, joints in self.fixed.items():
            for joint in joints:
                if not np.ptp(self.joint(self._sample, joint)):
                    raise AtpilError(
                        f"`start` always gives '{joint}' the same value. Vary it, remove that "
                        f"joint, or leave '{name}' out of `objects`."
                    )
        return anatomy.varying(self.places(self._sample), list(map(len, self.fixed.values())))

    @cached_property
    def observation_size(self) -> int:  # type: ignore[override]
        return int(self.observe(self.start(1, np.random.default_rng(0))).shape[1])

    @property
    def perspectives(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self._views)

    @cached_property
    def scenarios(self) -> Mapping[str, tuple[str, ...]]:  # type: ignore[override]
        return {"easy": self.perspectives}

    def _load(self, file: str | Path) -> mujoco.MjModel:
        if not file:
            raise AtpilError("the task has no model. Set 'model' to its MJCF or URDF file.")
        spec = open_model(Path(file))
        try:
            self.edit(spec)
        except Exception as error:  # It is the user's code.
            raise AtpilError(f"the task's `edit` fails: {error!r}") from None
        model = compiled(spec, Path(file))
        if not model.nu:
            add_servos(spec, model, self.period, self.objects)
            model = compiled(spec, Path(file))
        if Drives(model).kind != "effort":
            carry_weight(spec, model)
            model = compiled(spec, Path(file))
        return model

    def _for_each_actuator(self, name: str) -> np.ndarray:
        values = np.asarray(getattr(self, name), float)
        if values.shape not in ((), (self.action_size,)) or not (values > 0).all():
            raise AtpilError(f"{name} should be one positive number, or {self.action_size}.")
        return np.full(self.action_size, values)

    def _find(self, name: str) -> tuple[str, int]:
        return anatomy.find_point(self.model, name)

    def _slot(self, joint: str) -> int:
        if joint not in self.joints:
            known = [*self.joints, *self.objects]
            raise AtpilError(f"the task asks for an {not_one_of('joint', joint, known)}")
        return self.joints.index(joint)

    def _camera_name(self, index: int) -> str:
        return str(self.model.camera(index).name)

    @cached_property
    def _placed(self) -> list[int]:
        slots = [self._slot(joint) for joint in self.object_joints]
        return slots + [len(self.joints) + slot for slot in slots]

    @cached_property
    def _views(self) -> Mapping[str, Perspective]:
        return {**self.views, **anatomy.fixed_cameras(self.model)} or self.scene.default_views()

    @cached_property
    def _obstacles(self) -> Pairs:
        starts = self.positions(self.start(16, np.random.default_rng(0)))
        return obstacles(self.model, starts)

    @cached_property
    def _sample(self) -> np.ndarray:
        """States from all over the workspace."""
        return np.concatenate(self.wander(48, np.random.default_rng(0))[:, ::4])
