"""Loads the expert that a config names."""

import numpy as np

from atpil_ros.errors import AtpilError
from atpil_ros.plugins import load
from atpil_ros.settings.section import is_import_path
from atpil_ros.tasks.task import Behaviour, Task


def load_expert(source: str, task: Task) -> Behaviour:
    if not is_import_path(source):
        return _onnx_expert(source, task.observation_size)
    if not callable(expert := load(source)):
        raise AtpilError(f"the expert '{source}' is not a function.")
    return lambda observations: np.asarray(expert(observations.copy()), float)


def _onnx_expert(path: str, size: int) -> Behaviour:
    """Its one input is the observations, and its first output the actions."""
    import onnxruntime  # Slow to import.

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception as error:  # Its exceptions share no base.
        raise AtpilError(
            f"the expert '{path}' is neither module:function nor an ONNX file: {error}"
        ) from None
    given, *others = session.get_inputs()
    widths = [width for width in given.shape[1:] if isinstance(width, int)]
    if others or len(given.shape) != 2 or widths not in ([], [size]):
        shapes = " and ".join(str(tuple(each.shape)) for each in (given, *others))
        raise AtpilError(
            f"the expert '{path}' takes {shapes}, but the task's observations are (batch, {size})."
        )
    kind = np.float64 if given.type == "tensor(double)" else np.float32

    def expert(observations: np.ndarray) -> np.ndarray:
        # Exporters fix the batch at one unless they are told otherwise.
        batches = observations[:, None] if given.shape[0] == 1 else [observations]
        actions = [session.run(None, {given.name: part.astype(kind)})[0] for part in batches]
        return np.concatenate(actions, dtype=float)

    return expert
