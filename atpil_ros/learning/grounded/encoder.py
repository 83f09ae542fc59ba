"""From one camera's frames to the landmarks, learnt from the robot's own play."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from atpil_ros.learning.networks import descend, mlp, tensor

KEYPOINTS = 16
BATCH = 48
LEARNING_RATE = 1.5e-2
CONTRAST = 32.0
"""The pixel difference that the network sees as 1."""


def moving_pixels(frames: np.ndarray) -> np.ndarray:
    """Mark the pixels (height, width) that change more than the camera's noise explains."""
    frames = frames.reshape(-1, *frames.shape[-3:])
    swing = (frames.max(axis=0) - frames.min(axis=0)).max(axis=-1)
    # The median pixel swings by noise alone, unless something has passed over most of the frame.
    quiet = np.abs(np.diff(frames[:: max(1, len(frames) // 64)].astype(np.int16), axis=0))
    return swing > 8 + 12 * np.median(quiet)


class Encoder(nn.Module):
    """Keypoints by spatial softmax, and from them each landmark and how sure it is."""

    window: Tensor
    background: Tensor

    def __init__(self, frames: np.ndarray, landmarks: int, fixed: Sequence[int]):
        """Crop to what moves in frames (episode, time, height, width, 3), and find the backdrop."""
        super().__init__()
        rows, columns = moving_pixels(frames).nonzero()
        window = [rows.min(), rows.max() + 1, columns.min(), columns.max() + 1]
        self.register_buffer("window", torch.tensor(window))
        background = np.median(self._crop(frames[:, -1]), axis=0)
        self.register_buffer("background", tensor(background))
        axes = (torch.linspace(-2, 2, size) for size in background.shape[:2])
        self.grid = nn.Buffer(torch.cartesian_prod(*axes), persistent=False)
        self.heatmaps = nn.Sequential(
            nn.Conv2d(3, 16, 3, padding=1), nn.ReLU(inplace=True), nn.Conv2d(16, KEYPOINTS, 1)
        )
        self.head = mlp([3 * KEYPOINTS, 64, 64, 2 * landmarks], nn.SiLU)
        self.shortcut = nn.Linear(3 * KEYPOINTS, 2 * landmarks)
        self._fixed = list(fixed)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """Return the landmarks, and the error that is to be expected in each."""
        pixels = ((crops - self.background) / CONTRAST).permute(0, 3, 1, 2)
        attention = (3 * self.heatmaps(pixels).flatten(2)).softmax(dim=-1)
        features = torch.cat([(attention @ self.grid).flatten(1), 2 * attention.amax(dim=-1)], 1)
        landmarks, log_error = (self.head(features) + self.shortcut(features)).chunk(2, dim=1)
        return landmarks, log_error.exp() + 0.01

    def fit(
        self, frames: np.ndarray, landmarks: np.ndarray, steps: int, rng: np.random.Generator
    ) -> None:
        """Learn standardised landmarks (episode, time, landmark) from their frames."""
        device = self.background.device
        crops = torch.as_tensor(self._crop(frames), device=device).flatten(0, 1)
        targets = tensor(landmarks).to(device).flatten(0, 1)
        optimiser = torch.optim.AdamW(self.parameters(), betas=(0.9, 0.99), fused=True)
        batches = torch.as_tensor(rng.integers(len(crops), size=(steps, BATCH)), device=device)
        for step, batch in enumerate(batches):
            ramp = min(10 * (step + 1) / steps, 1 - step / steps)
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * ramp
            found, error = self(crops[batch])
            # Laplace likelihood, weighted so that the landmarks get a plain L1 gradient and hard
            # frames are not given up on.
            loss = ((found - targets[batch]).abs() / error + error.log()) * error.detach()
            descend(optimiser, loss.mean())

    @torch.no_grad()
    def encode(self, frames: np.ndarray) -> np.ndarray:
        """Return landmarks (episode, time, landmark) for frames (episode, time, height, width, 3).

        A fixed landmark is read from the whole episode, above all from the frames that are sure of
        it: an arm hides its goal exactly when it has reached it.
        """
        episodes = []
        for crops in torch.as_tensor(self._crop(frames), device=self.background.device):
            found, error = (part.cpu().double().numpy() for part in self(crops))
            fixed = self._fixed
            found[:, fixed] = np.quantile(
                found[:, fixed], 0.5, axis=0, weights=error[:, fixed] ** -2, method="inverted_cdf"
            )
            episodes.append(found)
        return np.stack(episodes)

    def _crop(self, frames: np.ndarray) -> np.ndarray:
        top, bottom, left, right = self.window.tolist()
        return np.ascontiguousarray(frames[..., top:bottom, left:right, :])
