"""A short film of the expert and the learner, side by side from the same starts."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw

from atpil_ros.tasks.task import Behaviour, Task

ZOOM = 3
MILLISECONDS = 40


def make_video(task: Task, policy: Behaviour, starts: np.ndarray) -> bytes:
    renderer = task.renderer(task.perspectives[0], zoom=ZOOM)
    sides = []
    behaviours: dict[str, Behaviour] = {"expert": task.expert} if task.has_expert else {}
    behaviours["learner"] = policy
    for behaviour in behaviours.values():
        states, _ = task.roll_out(starts, task.follow(behaviour))
        sides.append(renderer.render(task.positions(np.concatenate(states))))
    frames = np.pad(np.stack(sides), [(0, 0), (0, 0), (16, 2), (2, 2), (0, 0)], constant_values=48)
    images = [Image.fromarray(frame) for frame in np.concatenate(frames, axis=2)]
    banner = images[0].crop((0, 0, images[0].width, 16))
    for side, label in enumerate(behaviours):
        ImageDraw.Draw(banner).text((side * banner.width // 2 + 4, 2), label, fill="white")
    for image in images:
        image.paste(banner)
    # One palette for all frames is quicker, and does not flicker.
    palette = Image.fromarray(np.concatenate(np.array(images[::20]))).quantize(
        255, Image.Quantize.MAXCOVERAGE, kmeans=1
    )
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    gif = BytesIO()
    first.save(gif, "GIF", save_all=True, append_images=rest, duration=MILLISECONDS, loop=0)
    return gif.getvalue()
