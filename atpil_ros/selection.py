"""The maths of choosing a perspective, shared by the camera and the tabular strategies."""

import numpy as np


def log_det_gains(precision: np.ndarray, information: np.ndarray) -> np.ndarray:
    """Return what one more look through each perspective adds to log det V (§5.1).

    precision: (d, d), the positive definite V = λI + Σ AᵀA accumulated so far.
    information: (perspective, d, d), each perspective's AᵀA.
    """
    return np.linalg.slogdet(precision + information)[1] - np.linalg.slogdet(precision)[1]
