"""A trained policy: a small tanh network that runs on NumPy alone."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from atpil_ros.errors import AtpilError


@dataclass(frozen=True)
class Policy:
    """Maps an observation, or a batch of them, to the action. All scaling is in the layers."""

    layers: list[tuple[np.ndarray, np.ndarray]]
    """Each layer's weight (output, input) and bias."""
    limit: np.ndarray
    """Actions are clipped to plus or minus this, (action,)."""

    def __call__(self, observations: ArrayLike) -> np.ndarray:
        values = np.asarray(observations, np.float64)
        size = self.layers[0][0].shape[1]
        if values.shape[-1:] != (size,):
            raise AtpilError(
                f"this policy takes observations of {size} numbers, but got shape {values.shape}."
            )
        if not np.isfinite(values).all():
            raise AtpilError("an observation holds NaN or infinity, so there is no safe action.")
        return self.unclipped(values).clip(-self.limit, self.limit)

    def unclipped(self, values: np.ndarray) -> np.ndarray:
        for weight, bias in self.layers[:-1]:
            values = np.tanh(values @ weight.T + bias)
        weight, bias = self.layers[-1]
        return values @ weight.T + bias

    def to_bytes(self) -> bytes:
        tensors = {"limit": self.limit}
        for i, (weight, bias) in enumerate(self.layers):
            tensors |= {f"layers.{i}.weight": weight, f"layers.{i}.bias": bias}
        return save(tensors)

    @classmethod
    def load(cls, path: Path) -> "Policy":
        try:
            tensors = load_file(path)
            layers = [
                (tensors[f"layers.{i}.weight"], tensors[f"layers.{i}.bias"])
                for i in range(len(tensors) // 2)
            ]
            return cls(layers, tensors["limit"])
        except (OSError, SafetensorError, KeyError) as error:
            raise AtpilError(f"{path} is missing or is not a whole policy: {error}") from error
