"""Picks the renderer for a MuJoCo model."""

import mujoco

from atpil_ros.cameras.opengl import OpenGLRenderer
from atpil_ros.cameras.perspective import Perspective, Renderer
from atpil_ros.cameras.raycast import RayCaster, can_cast


def make_renderer(
    model: mujoco.MjModel, perspective: Perspective, height: int, width: int
) -> Renderer:
    """Return the ray-caster where it can draw the model, and MuJoCo's renderer otherwise."""
    renderer = RayCaster if can_cast(model) else OpenGLRenderer
    return renderer(model, perspective, height, width)
