"""MuJoCo's own renderer, for any model."""

import copy
import os
import sys
from ctypes.util import find_library
from importlib import import_module
from typing import Any

import mujoco
import numpy as np

from atpil_ros.cameras.perspective import Perspective
from atpil_ros.errors import AtpilError


def _open_context(height: int, width: int) -> Any:
    """Open the GL backend that MUJOCO_GL names, or else one that works without a display."""
    backend = os.environ.get("MUJOCO_GL", "").lower()
    if not backend and sys.platform == "linux":
        backend = "egl" if find_library("EGL") else "osmesa"
    try:
        module = import_module(f"mujoco.{backend}") if backend in ("egl", "osmesa") else mujoco
        context = module.GLContext(width, height)
        context.make_current()
    except Exception as error:  # Each backend fails with exceptions of its own.
        raise AtpilError(
            f"this model needs MuJoCo's renderer, and its '{backend}' backend failed ({error}). "
            "Install libegl1 and libgl1-mesa-dri, or install libosmesa6 and set MUJOCO_GL=osmesa."
        ) from error
    return context


class OpenGLRenderer:
    """Use it only on the thread that made it, which owns its GL context."""

    def __init__(self, model: mujoco.MjModel, perspective: Perspective, height: int, width: int):
        self._model = model = copy.copy(model)
        model.vis.global_.offheight, model.vis.global_.offwidth = height, width
        model.vis.global_.fovy = perspective.fovy or model.vis.global_.fovy
        # Finer shadows and rounder shapes would not show in frames so small, and take long.
        quality, side = model.vis.quality, max(height, width)
        quality.shadowsize = min(quality.shadowsize, 4 * side)
        quality.numslices = min(quality.numslices, max(10, side // 6))
        quality.numstacks = min(quality.numstacks, max(6, side // 10))
        self._up = -perspective.axes()[:, 1]
        self._data = mujoco.MjData(model)
        self._camera = mujoco.MjvCamera()
        self._camera.azimuth, self._camera.elevation = perspective.azimuth, perspective.elevation
        self._camera.distance, self._camera.lookat = perspective.distance, perspective.lookat
        self._options = mujoco.MjvOption()
        self._scene = mujoco.MjvScene(model, maxgeom=10_000)
        self._viewport = mujoco.MjrRect(0, 0, width, height)
        self._gl = _open_context(height, width)
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)

    def render(self, positions: np.ndarray) -> np.ndarray:
        model, data, viewport = self._model, self._data, self._viewport
        frames = np.empty((len(positions), viewport.height, viewport.width, 3), np.uint8)
        everything = mujoco.mjtCatBit.mjCAT_ALL
        self._gl.make_current()
        for position, frame in zip(positions, frames, strict=True):
            data.qpos = position
            mujoco.mj_fwdPosition(model, data)
            mujoco.mjv_updateScene(
                model, data, self._options, None, self._camera, everything, self._scene
            )
            for eye in self._scene.camera:
                eye.up = self._up
            mujoco.mjr_render(viewport, self._scene, self._context)
            mujoco.mjr_readPixels(frame, None, viewport, self._context)
        return np.ascontiguousarray(frames[:, ::-1])

    def __del__(self) -> None:
        # MuJoCo frees its buffers in whichever context is current, which may be another camera's.
        if hasattr(self, "_context") and not sys.is_finalizing():
            self._gl.make_current()
            self._context.free()
