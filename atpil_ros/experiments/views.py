"""A strip of frames from each of a run's cameras."""

from io import BytesIO

import numpy as np
from PIL import Image

from atpil_ros.footage.framing import Framing
from atpil_ros.rigs.cameras import origins, rig_cameras
from atpil_ros.rigs.simulated import SimulatedRig
from atpil_ros.runs.folder import RunFolder
from atpil_ros.runs.journal import first_take
from atpil_ros.settings import TASKS
from atpil_ros.tasks import task_of

FRAMES = 4


def camera_strips(run: RunFolder) -> dict[str, bytes]:
    """Film a simulated expert anew. For real cameras or a task of the user's, show kept play."""
    settings = run.settings()
    if (
        origins(settings) == {"simulated"}
        and settings.task in TASKS
        and not settings.expert + settings.model
    ):
        task = task_of(settings)
        rig = SimulatedRig(task, settings, rig_cameras(task, settings))
        take = next(rig.record("demonstration", dict.fromkeys(rig.views, Framing()), 1))
    elif (kept := first_take(run.path / run.EPISODES, "preview")) is not None:
        take = kept
    else:
        return {}
    return {view: _strip(clip.values) for view, clip in take.clips.items()}


def _strip(frames: np.ndarray) -> bytes:
    few = frames[np.linspace(0, len(frames) - 1, FRAMES, dtype=int)]
    few = few.repeat(max(1, few.shape[2] // (4 * few.shape[1])), axis=1)
    spaced = np.pad(few, [(0, 0), (0, 0), (0, 1), (0, 0)], constant_values=255)
    file = BytesIO()
    Image.fromarray(np.concatenate(spaced, axis=1)).save(file, "PNG")
    return file.getvalue()
