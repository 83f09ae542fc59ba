"""What a camera and its encoder report of the landmarks, errors included."""

import numpy as np

REVEALED = 0.7
"""A direction counts as revealed when the encoder explains this share of its variance."""
MAD_TO_STD = 1.4826


class ViewModel:
    """Fitted on held-out play alone. Landmarks are (episode, time, landmark).

    In whitened landmarks, the eigenvectors of the encoder's error with small eigenvalues are the
    directions that the view reveals: the rows of §5.1's A. A *reading* is a position along those.
    """

    def __init__(self, truth: np.ndarray, encoded: np.ndarray):
        size = truth.shape[-1]
        self._centre = truth.mean(axis=(0, 1))
        variances, axes = np.linalg.eigh(np.cov(truth.reshape(-1, size).T, bias=True))
        whiten = axes / np.sqrt(variances.clip(1e-6 * variances.max())) @ axes.T
        errors = encoded - truth
        whitened = errors.reshape(-1, size) @ whiten
        unexplained, directions = np.linalg.eigh(whitened.T @ whitened / len(whitened))
        kept = unexplained < 1 - REVEALED
        directions = directions[:, kept]
        self._project = whiten @ directions
        self._errors = errors @ self._project

        self.size = int(kept.sum())
        """Numbers in a reading. With none, the camera is as good as blank."""
        self.explained = (1 - np.square(errors).mean(axis=(0, 1)) / truth.var(axis=(0, 1))).clip(0)
        """R² of each landmark."""
        self.noise = MAD_TO_STD * np.median(np.abs(np.concatenate(self._errors)), axis=0)
        """The typical error in each number of a reading."""
        self.information = directions * (1 - unexplained[kept]) @ directions.T
        """AᵀA, scaled by the share that is signal. That counts a demonstration's own variance as
        noise, so it approaches 1 however sharp the camera is."""

    def read(self, encoded: np.ndarray) -> np.ndarray:
        """Return the readings of filmed and encoded episodes."""
        return (encoded - self._centre) @ self._project

    def imagine(self, truth: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Return readings as if the episodes had been filmed.

        Each borrows the errors of one whole episode of play, which keeps their tails and their
        slow drift. Gaussian noise has neither, and a discriminator notices.
        """
        return self.read(truth) + self._errors[rng.integers(len(self._errors), size=len(truth))]
