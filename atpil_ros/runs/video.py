"""A short film of the expert and the learner, side by side from the same starts."""

from io import BytesIO

import numpy as np
from PIL import Image

from atpil_ros.cameras.strips import ZOOM, captioned, with_frames
from atpil_ros.tasks.motion import Deviation
from atpil_ros.tasks.task import Behaviour, Task

MILLISECONDS = 40
COLOUR_SAMPLES = 4


def make_video(task: Task, policy: Behaviour, starts: np.ndarray, world: Deviation) -> bytes:
    renderer = task.renderer(task.perspectives[0], zoom=ZOOM)
    behaviours: dict[str, Behaviour] = {"expert": task.expert} if task.has_expert else {}
    behaviours["learner"] = policy
    sides = [task.roll_out(starts, task.follow(each), world)[0] for each in behaviours.values()]
    images: list[Image.Image] = []
    for episode in task.positions(np.stack(sides, axis=2)):
        frames = renderer.render(np.concatenate(episode))
        moments = frames.reshape(*episode.shape[:2], *frames.shape[1:])
        strip = captioned(list(behaviours), *frames.shape[1:3])
        # One palette for all frames is quicker, and does not flicker.
        palette = images[0] if images else _palette(strip, moments)
        images += [
            with_frames(strip, moment).quantize(palette=palette, dither=Image.Dither.NONE)
            for moment in moments
        ]
    gif = BytesIO()
    images[0].save(
        gif,
        "GIF",
        save_all=True,
        append_images=images[1:],
        duration=MILLISECONDS,
        loop=0,
        optimize=False,
    )
    return gif.getvalue()


def _palette(strip: Image.Image, moments: np.ndarray) -> Image.Image:
    few = moments[:: 1 + len(moments) // COLOUR_SAMPLES]
    sample = np.vstack([np.asarray(with_frames(strip, moment)) for moment in few])
    return Image.fromarray(sample).quantize(255, Image.Quantize.MAXCOVERAGE)
