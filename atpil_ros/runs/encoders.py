"""What grounding learnt, as one safetensors file with each camera's name before its keys."""

from dataclasses import fields
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from atpil_ros.errors import AtpilError
from atpil_ros.footage.framing import Framing
from atpil_ros.learning.grounded.encoder import Encoder
from atpil_ros.learning.grounded.grounding import Grounding
from atpil_ros.learning.grounded.view import GroundedView
from atpil_ros.learning.grounded.view_model import ViewModel
from atpil_ros.runs.files import write_whole
from atpil_ros.tasks.task import Task

FRAMING, MODEL = "framing", "model."


def save_grounding(grounding: Grounding, path: Path) -> None:
    tensors: dict[str, torch.Tensor] = {}
    for name, view in grounding.views.items():
        own = view.encoder.state_dict()
        own[FRAMING] = torch.tensor(grounding.framings[name], dtype=torch.float64)
        own |= {MODEL + key: torch.tensor(value) for key, value in vars(view.model).items()}
        tensors |= {f"{name}.{key}": value.cpu().contiguous() for key, value in own.items()}
    write_whole(path, save(tensors))


def load_encoder(task: Task, path: Path, camera: str) -> tuple[Framing, Encoder]:
    return _encoder_of(task, _tensors_of(path, camera))


def _encoder_of(task: Task, own: dict[str, torch.Tensor]) -> tuple[Framing, Encoder]:
    left, top, right, bottom, pixels = own[FRAMING].tolist()
    state = {key: value for key, value in own.items() if not key.startswith((MODEL, FRAMING))}
    framing = Framing(left, top, right, bottom, int(pixels))
    return framing, Encoder.restored(state, task.moving_landmarks)


def load_grounding(
    task: Task, path: Path, cameras: list[str], play_episodes: int, device: torch.device
) -> Grounding:
    views, framings = {}, {}
    for name in cameras:
        own = _tensors_of(path, name)
        framings[name], encoder = _encoder_of(task, own)
        model = ViewModel(*(own[MODEL + field.name].numpy() for field in fields(ViewModel)))
        views[name] = GroundedView(name, encoder.to(device), model)
    return Grounding(views, framings, play_episodes)


def _tensors_of(path: Path, camera: str) -> dict[str, torch.Tensor]:
    try:
        tensors = load_file(path)
    except (OSError, SafetensorError) as error:
        raise AtpilError(f"{path} is missing or damaged: {error}") from None
    prefix = f"{camera}."
    own = {k.removeprefix(prefix): value for k, value in tensors.items() if k.startswith(prefix)}
    if not own:
        raise AtpilError(f"{path} has no encoder for camera '{camera}'.")
    return own
