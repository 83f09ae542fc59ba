"""The ray-caster's inner loops, compiled with Numba.

Everything is in the camera's frame: x right, y down, z forward, the eye at the origin. A pixel is
the mean of 2×2 samples, and a sample is (depth, red, green, blue).
"""

import math
from typing import NamedTuple

import numpy as np

from atpil_ros.cameras.primitives import PLANE, Vector, compiled, dot, intersect

# MuJoCo's values for a geom with no material.
SPECULAR = 0.5
SHININESS = 64


class Geoms(NamedTuple):
    shapes: np.ndarray  # (geom,)
    sizes: np.ndarray  # (geom, 3), as in MuJoCo
    extents: np.ndarray  # (geom, 3), half the sides of a box around each
    colours: np.ndarray  # (geom, 3)


class Optics(NamedTuple):
    focal: float  # in samples
    near: float
    light: np.ndarray  # (3, 3): the headlight's ambient, diffuse and specular RGB


@compiled
def _to_local(turn: np.ndarray, v: Vector) -> Vector:
    return (
        turn[0, 0] * v[0] + turn[1, 0] * v[1] + turn[2, 0] * v[2],
        turn[0, 1] * v[0] + turn[1, 1] * v[1] + turn[2, 1] * v[2],
        turn[0, 2] * v[0] + turn[1, 2] * v[1] + turn[2, 2] * v[2],
    )


@compiled
def _span(
    centre: np.ndarray, turn: np.ndarray, extent: np.ndarray, axis: int, optics: Optics, count: int
) -> tuple[int, int]:
    """Return the range of samples, along one image axis, that a geom's box can cover."""
    low, high = math.inf, -math.inf
    for corner in range(8):
        across, depth = centre[axis], centre[2]
        for k in range(3):
            side = extent[k] if corner >> k & 1 else -extent[k]
            across += turn[axis, k] * side
            depth += turn[2, k] * side
        if depth <= optics.near:
            return 0, count
        at = optics.focal * across / depth + count / 2
        low, high = min(low, at), max(high, at)
    return max(int(low), 0), min(int(high) + 1, count)


@compiled
def _shade(normal: Vector, ray: Vector, forward: Vector) -> tuple[float, float]:
    """Return the diffuse and specular weights (Blinn-Phong) of a light along the camera's axis."""
    scale = -1 / math.sqrt(dot(normal, normal))
    diffuse = scale * dot(normal, forward)
    if diffuse <= 0:
        return 0.0, 0.0
    length = math.sqrt(dot(ray, ray))
    halfway = (diffuse + scale * dot(normal, ray) / length) / math.sqrt(2 + 2 / length)
    return diffuse, SPECULAR * halfway**SHININESS


@compiled
def draw(
    frames: np.ndarray,
    samples: np.ndarray,
    geoms: Geoms,
    centres: np.ndarray,
    turns: np.ndarray,
    optics: Optics,
) -> np.ndarray:
    """Draw geoms over a background, and return the last frame's samples.

    frames: (frame, height, width, 3), each filled with the background; changed in place.
    samples: (2 height, 2 width, 4), the background's.
    centres, turns: (frame, geom, 3) and (frame, geom, 3, 3).
    """
    rows, columns = samples.shape[:2]
    light, canvas = optics.light, samples.copy()
    touched = np.empty((rows * columns // 4, 2), np.int64)
    touched_in = np.full((rows // 2, columns // 2), -1)
    count = 0
    for f in range(len(frames)):
        for i in range(count):
            for row in range(2 * touched[i, 0], 2 * touched[i, 0] + 2):
                for column in range(2 * touched[i, 1], 2 * touched[i, 1] + 2):
                    for k in range(4):
                        canvas[row, column, k] = samples[row, column, k]
        count = 0
        for g in range(len(geoms.shapes)):
            centre, turn, shape = centres[f, g], turns[f, g], geoms.shapes[g]
            size = (geoms.sizes[g, 0], geoms.sizes[g, 1], geoms.sizes[g, 2])
            eye = _to_local(turn, (-centre[0], -centre[1], -centre[2]))
            forward = _to_local(turn, (0.0, 0.0, 1.0))
            top, bottom = _span(centre, turn, geoms.extents[g], 1, optics, rows)
            left, right = _span(centre, turn, geoms.extents[g], 0, optics, columns)
            if shape == PLANE:
                top, bottom, left, right = 0, rows, 0, columns
            for row in range(top, bottom):
                y = (row + 0.5 - rows / 2) / optics.focal
                for column in range(left, right):
                    ray = _to_local(turn, ((column + 0.5 - columns / 2) / optics.focal, y, 1.0))
                    depth, normal = intersect(shape, size, eye, ray)
                    if not optics.near < depth < canvas[row, column, 0]:
                        continue
                    diffuse, specular = _shade(normal, ray, forward)
                    canvas[row, column, 0] = depth
                    for k in range(3):
                        lit = geoms.colours[g, k] * (light[0, k] + light[1, k] * diffuse)
                        canvas[row, column, k + 1] = min(lit + light[2, k] * specular, 1.0)
                    if touched_in[row // 2, column // 2] != f:
                        touched_in[row // 2, column // 2] = f
                        touched[count, 0], touched[count, 1] = row // 2, column // 2
                        count += 1
        for i in range(count):
            row, column = touched[i, 0], touched[i, 1]
            for k in range(3):
                total = 0.0
                for sample in range(4):
                    total += canvas[2 * row + sample // 2, 2 * column + sample % 2, k + 1]
                frames[f, row, column, k] = int(total * 255 / 4 + 0.5)
    return canvas
