"""Turns a caller's arrays into checked ones."""

import numpy as np
from numpy.typing import ArrayLike

from atpil_ros.errors import AtpilError


def checked(name: str, values: ArrayLike, *shape: int | None) -> np.ndarray:
    """Return the values as finite floats of this shape, in which None is any length above 0."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise AtpilError(f"{name}: expected a rectangular array of numbers") from error
    fits = array.ndim == len(shape) and all(
        want in (None, have) for want, have in zip(shape, array.shape, strict=True)
    )
    if not fits or array.size == 0:
        wanted = ", ".join("n" if length is None else str(length) for length in shape)
        raise AtpilError(f"{name}: expected shape ({wanted}), got {array.shape}")
    if not np.isfinite(array).all():
        raise AtpilError(f"{name}: holds NaN or infinity; every entry must be finite")
    return array
