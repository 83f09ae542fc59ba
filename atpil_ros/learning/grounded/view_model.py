"""What a camera and its encoder report of the landmarks, errors included."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

REVEALED = 0.7
"""A direction counts as revealed when the encoder explains this share of its variance."""
READABLE = 0.5
"""A camera that reveals something is also read in directions with this share. To leave a weak one
out is to let the policy do as it likes there."""
MAD_TO_STD = 1.4826


def error_axes(truth: np.ndarray, errors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return what whitens the landmarks, and the variances and axes of the errors so whitened."""
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(truth.T, bias=True)))
    whiten = axes / np.sqrt(variances.clip(1e-6 * variances.max())) @ axes.T
    whitened = errors @ whiten
    unexplained, directions = np.linalg.eigh(whitened.T @ whitened / len(whitened))
    return whiten, unexplained, directions


@dataclass(frozen=True)
class ViewModel:
    """Fitted on held-out play alone.

    In whitened landmarks, the eigenvectors of the encoder's error with small eigenvalues are the
    directions that the view reveals: the rows of §5.1's A. A *reading* is a position along those.
    """

    centre: np.ndarray
    project: np.ndarray
    """From centred landmarks to a reading, (landmark, reading)."""
    errors: np.ndarray
    """Those of each held-out episode, (episode, time, reading)."""
    explained: np.ndarray
    """R² of each landmark."""
    noise: np.ndarray
    """The typical error in each number of a reading."""
    information: np.ndarray
    """AᵀA, scaled by the share that is signal. That counts a demonstration's own variance as
    noise, so it approaches 1 however sharp the camera is."""

    @classmethod
    def fit(
        cls, truths: Sequence[np.ndarray], encoded: Sequence[np.ndarray], length: int
    ) -> "ViewModel":
        """Take episodes (time, landmark) with NaN in their gaps, to imagine ones of `length`."""
        episodes = [found - truth for found, truth in zip(encoded, truths, strict=True)]
        errors = np.concatenate(episodes)
        known = ~np.isnan(errors[:, 0])
        truth, errors = np.concatenate(truths)[known], errors[known]
        whiten, unexplained, directions = error_axes(truth, errors)
        revealed = unexplained < 1 - REVEALED
        project = whiten @ directions[:, (unexplained < 1 - READABLE) & revealed.any()]
        whole = [part for e in episodes if len(part := e[~np.isnan(e[:, 0])])]
        padded = [np.pad(part, [(0, length), (0, 0)], "reflect")[:length] for part in whole]
        return cls(
            truth.mean(axis=0),
            project,
            np.stack(padded) @ project,
            (1 - np.square(errors).mean(axis=0) / (truth.var(axis=0) + 1e-12)).clip(0),
            MAD_TO_STD * np.median(np.abs(errors @ project), axis=0),
            directions * np.where(revealed, 1 - unexplained, 0) @ directions.T,
        )

    @property
    def size(self) -> int:
        """Numbers in a reading. With none, the camera is as good as blank."""
        return len(self.noise)

    def covers(self, other: "ViewModel") -> bool:
        """Say whether this view reveals all that the other does."""
        shares, directions = np.linalg.eigh(other.information)
        revealed = directions[:, shares > REVEALED / 2]
        return bool(np.linalg.eigvalsh(revealed.T @ self.information @ revealed).min() > 0.5)

    def read(self, encoded: np.ndarray) -> np.ndarray:
        """Return the readings of filmed and encoded episodes."""
        return (encoded - self.centre) @ self.project

    def imagine(self, truth: np.ndarray, rng: np.random.Generator, doubt: float = 1) -> np.ndarray:
        """Return readings as if the episodes (episode, time, landmark) had been filmed.

        Each borrows the errors of one whole episode of play, times `doubt`, which keeps their tails
        and their slow drift. Gaussian noise has neither, and a discriminator notices.
        """
        borrowed = self.errors[rng.integers(len(self.errors), size=len(truth))]
        return self.read(truth) + doubt * borrowed
