"""From one camera's frames to the landmarks, learnt from the robot's own play."""

import numpy as np
import torch
from torch import Tensor, nn

from atpil_ros.learning.grounded.foreground import PATCH, PLACE, Foreground
from atpil_ros.learning.networks import descend, mlp, tensor

KEYPOINTS = 16
BATCH = 64
LEARNING_RATE = 2e-2


class Encoder(nn.Module):
    """Finds keypoints by spatial softmax, and from them each landmark and how sure it is.

    Frames are (episode, time, height, width, 3), and landmarks (episode, time, landmark).
    """

    def __init__(self, frames: np.ndarray, landmarks: np.ndarray, moving: int):
        """Take sizes and scales from play. The first `moving` landmarks are those that move."""
        super().__init__()
        self.foreground = Foreground(frames)
        self.attention = mlp([PATCH, 32, KEYPOINTS], nn.ReLU)
        self.head = mlp([PLACE * KEYPOINTS, 96, 96, 2 * landmarks.shape[-1]], nn.SiLU)
        self.shortcut = nn.Linear(PLACE * KEYPOINTS, 2 * landmarks.shape[-1])
        self.centre = nn.Buffer(tensor(landmarks.mean(axis=(0, 1))))
        self.spread = nn.Buffer(tensor(landmarks.std(axis=(0, 1))))
        self._fixed = slice(moving, None)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Return standardised landmarks, and the error that is to be expected in each."""
        weights = (2 * self.attention(pixels[..., PLACE:])).transpose(1, 2).softmax(dim=-1)
        keypoints = (weights @ pixels[..., :PLACE]).flatten(1)
        found, log_error = (self.head(keypoints) + self.shortcut(keypoints)).chunk(2, dim=1)
        return found, log_error.clamp(max=5).exp() + 0.01

    def fit(
        self, frames: np.ndarray, landmarks: np.ndarray, steps: int, rng: np.random.Generator
    ) -> None:
        device = self.centre.device
        pixels = torch.cat([self.foreground(episode) for episode in frames])
        targets = (tensor(landmarks).to(device).flatten(0, 1) - self.centre) / self.spread
        optimiser = torch.optim.AdamW(
            self.parameters(), betas=(0.9, 0.99), weight_decay=0.05, fused=True
        )
        batches = torch.as_tensor(rng.integers(len(pixels), size=(steps, BATCH)), device=device)
        for step, batch in enumerate(batches):
            ramp = min(10 * (step + 1) / steps, 1 - step / steps)
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * ramp
            found, error = self(pixels.index_select(0, batch))
            # Laplace likelihood, weighted so that the landmarks get a plain L1 gradient and hard
            # frames are not given up on.
            loss = ((found - targets[batch]).abs() / error + error.log()) * error.detach()
            descend(optimiser, loss.mean())

    @torch.no_grad()
    def encode(self, frames: np.ndarray) -> np.ndarray:
        """Return the landmarks.

        A fixed one is read from the whole episode, above all from the frames that are sure of it:
        an arm hides its goal exactly when it has reached it.
        """
        episodes, fixed = [], self._fixed
        for episode in frames:
            standard, error = self(self.foreground(episode))
            found = (standard * self.spread + self.centre).cpu().double().numpy()
            weights = error[:, fixed].cpu().numpy() ** -2
            found[:, fixed] = np.quantile(
                found[:, fixed], 0.5, axis=0, weights=weights, method="inverted_cdf"
            )
            episodes.append(found)
        return np.stack(episodes)
