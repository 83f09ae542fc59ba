"""The ray-caster beside `mujoco.Renderer` with its defaults, on Reacher's episodes at 64×64."""

import os
import time

os.environ.setdefault("MUJOCO_GL", "egl")

import mujoco
import numpy as np

from atpil_ros.tasks import make_task
from atpil_ros.tasks.reacher import PERSPECTIVES

task = make_task("reacher")
states, _ = task.roll_out(task.start(200, np.random.default_rng(1)), task.follow(task.expert))
episodes = np.ascontiguousarray(task.positions(states))


def rate(draw, batches):
    """Return frames a second, the best of three passes."""
    seconds = []
    for _ in range(3):
        began = time.perf_counter()
        for batch in batches:
            draw(batch)
        seconds.append(time.perf_counter() - began)
    return sum(map(len, batches)) / min(seconds)


def with_mujoco(positions):
    for data.qpos in positions:
        mujoco.mj_forward(task.model, data)
        renderer.update_scene(data, camera)
        renderer.render()


data, camera = mujoco.MjData(task.model), mujoco.MjvCamera()
print("frames a second  mujoco.Renderer  an episode per call  a frame per call")
with mujoco.Renderer(task.model, 64, 64) as renderer:
    for name in ("top", "front", "side"):
        for attribute in ("azimuth", "elevation", "distance", "lookat"):
            setattr(camera, attribute, getattr(PERSPECTIVES[name], attribute))
        theirs = rate(with_mujoco, episodes[:8])
        cast = task.renderer(name).render
        ours = rate(cast, episodes), rate(cast, episodes[:40].reshape(-1, 1, 4))
        cells = [f"{value:>7,.0f} ({value / theirs:3.0f}×)" for value in ours]
        print(f"{name:<16} {theirs:>15,.0f}  {cells[0]:>19}  {cells[1]:>16}")
