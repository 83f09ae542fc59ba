"""From one camera's frames to the landmarks, learnt from the robot's own play."""

import math
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from atpil_ros.footage.take import Track
from atpil_ros.learning.grounded.background import CHUNK
from atpil_ros.learning.grounded.foreground import PATCH, PLACE, Foreground, spoilt
from atpil_ros.learning.grounded.lag import best_lag
from atpil_ros.learning.networks import mlp, tensor
from atpil_ros.learning.optimisers import Soap

KEYPOINTS = 16
BATCH = 64
LEARNING_RATE = 2e-2
LAG_SEARCHES = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6)
"""How far into training the lag is estimated again."""
LAG_FRAMES = 1000
MOST_FRAMES = 6000
"""To train on. Neighbours are much alike, so little is lost by skipping some."""
QUIET = 0.5
"""Less noise than this, on a scale of 0 to 255, is none."""
PATIENCE = 3
"""A noisy camera's encoder trains so many times as long, on spoilt frames. Otherwise it leans on
faint cues, which an expert in other light does not give."""


def surest(found: np.ndarray, error: np.ndarray) -> np.ndarray:
    """Pool sightings, along the first axis, of something that stays put."""
    return np.quantile(found, 0.5, axis=0, weights=error**-2, method="inverted_cdf")


class Encoder(nn.Module):
    """Finds keypoints by spatial softmax, and from them each landmark and how sure it is."""

    def __init__(self, frames: np.ndarray, landmarks: np.ndarray, moving: int):
        """Take sizes and scales from play. The first `moving` landmarks are those that move."""
        super().__init__()
        self.foreground = Foreground(frames)
        self.attention = mlp([PLACE + PATCH, 32, KEYPOINTS], nn.ReLU)
        self.head = mlp([PLACE * KEYPOINTS, 96, 96, 2 * landmarks.shape[-1]], nn.SiLU)
        self.shortcut = nn.Linear(PLACE * KEYPOINTS, 2 * landmarks.shape[-1])
        self.centre = nn.Buffer(tensor(landmarks.mean(axis=0)))
        self.spread = nn.Buffer(tensor(landmarks.std(axis=0)))
        self.lag = nn.Buffer(torch.tensor(0))
        """Nanoseconds from the moment that a frame shows to its stamp."""
        self._moving, self._fixed = slice(moving), slice(moving, None)

    @classmethod
    def restored(cls, state: Mapping[str, Tensor], moving: int) -> "Encoder":
        """Rebuild an encoder from its `state_dict`."""
        frames = np.zeros((2, *state["foreground.background.image"].shape), np.uint8)
        frames[0, 0, 0] = 255
        encoder = cls(frames, np.zeros((1, len(state["centre"]))), moving)
        foreground = encoder.foreground
        # One that was stored without its shapes takes any for known.
        state = {
            "foreground.shapes.known": torch.ones_like(foreground.shapes.known),
            "foreground.shapes.usual": torch.tensor(0.0),
            **state,
        }
        foreground.background.metered = nn.Buffer(state["foreground.background.metered"])
        foreground.shapes.known = nn.Buffer(state["foreground.shapes.known"])
        encoder.load_state_dict(state)
        return encoder

    @property
    def is_noisy(self) -> bool:
        return bool(self.foreground.background.noise >= QUIET)

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Return the landmarks, and the error that is to be expected in each."""
        weights = (2 * self.attention(pixels)).transpose(1, 2).softmax(dim=-1)
        keypoints = (weights @ pixels[..., :PLACE]).flatten(1)
        found, log_error = (self.head(keypoints) + self.shortcut(keypoints)).chunk(2, dim=1)
        error = log_error.clamp(max=5).exp() + 0.01
        return self.centre + self.spread * found, self.spread * error

    def fit(
        self,
        clip: Track,
        landmarks: Track,
        emphasis: Callable[[np.ndarray], np.ndarray],
        steps: int,
        rng: np.random.Generator,
        afresh: bool = True,
    ) -> None:
        """Learn the landmarks and the lag together, from tracks on one clock.

        A frame does not show speed, so the network cannot hide a lag in its weights: the lag that
        fits its output best is nearer the truth than the one that it was trained with.
        Frames are drawn in proportion to the `emphasis` of their landmarks.
        """
        device = self.centre.device
        few = slice(None, None, math.ceil(len(clip) / MOST_FRAMES))
        clip = Track(clip.times[few], clip.values[few])
        pixels = self._pixels(clip.values)
        spoil = self._spoiler(rng)
        steps *= PATIENCE if spoil else 1
        optimiser = Soap(self.parameters(), betas=(0.9, 0.95), decay=0.05)
        searches, rate = (LAG_SEARCHES, LEARNING_RATE) if afresh else ((), LEARNING_RATE / 2)
        stages = np.split(np.arange(steps), [int(share * steps) for share in searches])
        for stage, part in enumerate(stages):
            if stage:
                self._estimate_lag(pixels, clip.times, landmarks)
            labels = landmarks.at(clip.times - int(self.lag))
            chances = np.where(np.isnan(labels[:, 0]), 0, emphasis(labels))
            batches = rng.choice(len(labels), (len(part), BATCH), p=chances / chances.sum())
            targets = tensor(labels).to(device)
            for step, batch in zip(part, torch.as_tensor(batches, device=device), strict=True):
                ramp = min(10 * (step + 1) / steps, 1 - step / steps)
                chosen = pixels.index_select(0, batch)
                found, error = self(spoil(chosen) if spoil else chosen)
                # Laplace likelihood, weighted so that the landmarks get a plain L1 gradient and
                # hard frames are not given up on.
                surprise = (found - targets[batch]).abs() / error + error.log()
                loss = (surprise * error.detach() / self.spread).mean()
                optimiser.descend(loss, float(rate * ramp))

    def encode(self, frames: np.ndarray, hue: float = 0) -> np.ndarray:
        """Return the landmarks (frame, landmark) of one episode.

        A fixed one is read from the whole episode, above all from the frames that are sure of it:
        an arm hides its goal exactly when it has reached it.
        """
        found, error = self.sight(frames, hue)
        found[:, self._fixed] = surest(found[:, self._fixed], error[:, self._fixed])
        return found

    @torch.no_grad()
    def sight(self, frames: np.ndarray, hue: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """Return each frame's own landmarks, and the errors that are to be expected in them."""
        found, error = self(self._pixels(frames, hue))
        return found.cpu().double().numpy(), error.cpu().double().numpy()

    def _spoiler(self, rng: np.random.Generator) -> Callable[[Tensor], Tensor] | None:
        if not self.is_noisy:
            return None
        # Encoders train side by side, so none may draw on PyTorch's shared generator.
        generator = torch.Generator(self.centre.device).manual_seed(int(rng.integers(2**63)))
        return partial(spoilt, generator=generator)

    def _pixels(self, frames: np.ndarray, hue: float = 0) -> Tensor:
        shape = len(frames), int(self.foreground.pixels), PLACE + PATCH
        pixels = torch.empty(shape, device=self.centre.device)
        for at in range(0, len(frames), CHUNK):
            pixels[at : at + CHUNK] = self.foreground(frames[at : at + CHUNK], hue)
        return pixels

    @torch.no_grad()
    def _estimate_lag(self, pixels: Tensor, times: np.ndarray, landmarks: Track) -> None:
        few = slice(None, None, 1 + len(times) // LAG_FRAMES)
        outputs = zip(*map(self, pixels[few].split(CHUNK)), strict=True)
        found, error = (torch.cat(parts)[:, self._moving].cpu().numpy() for parts in outputs)
        moving = Track(landmarks.times, landmarks.values[:, self._moving])
        if (lag := best_lag(Track(times[few], found), error, moving)) is not None:
            self.lag.fill_(lag)
