"""The ray-caster's inner loops, compiled with Numba.

Everything is in the camera's frame: x right, y down, z forward, the eye at the origin. A pixel is
the mean of 2×2 samples, and a sample is (depth, red, green, blue).
"""

import math
from typing import NamedTuple

import numpy as np

from atpil_ros.cameras.primitives import (
    MESH,
    PLANE,
    Vector,
    compiled,
    dot,
    facing,
    intersect,
    triangle,
)

# MuJoCo's values for a geom with no material.
SPECULAR = 0.5
SHININESS = 64


class Geoms(NamedTuple):
    shapes: np.ndarray  # (geom,)
    sizes: np.ndarray  # (geom, 3), as in MuJoCo
    boxes: np.ndarray  # (geom, 8, 3), the corners of a box around each
    colours: np.ndarray  # (geom, 3)
    triangles: np.ndarray  # (triangle, 6, 3): corners, and then their normals
    firsts: np.ndarray  # (geom + 1,), where each geom's triangles begin


class Optics(NamedTuple):
    rows: int  # of samples
    columns: int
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
def _window(
    corners: np.ndarray, count: int, centre: np.ndarray, turn: np.ndarray, optics: Optics
) -> tuple[int, int, int, int]:
    """Return the top, bottom, left and right samples that the first corners of a geom can cover."""
    top = left = math.inf
    bottom = right = -math.inf
    for k in range(count):
        x, y, z = centre[0], centre[1], centre[2]
        for axis in range(3):
            x += turn[0, axis] * corners[k, axis]
            y += turn[1, axis] * corners[k, axis]
            z += turn[2, axis] * corners[k, axis]
        if z <= optics.near:
            return 0, optics.rows, 0, optics.columns
        x, y = optics.focal * x / z + optics.columns / 2, optics.focal * y / z + optics.rows / 2
        top, bottom, left, right = min(top, y), max(bottom, y), min(left, x), max(right, x)
    return (
        max(int(top + 0.5), 0),
        min(int(bottom + 0.5), optics.rows),
        max(int(left + 0.5), 0),
        min(int(right + 0.5), optics.columns),
    )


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
    light, canvas, triangles = optics.light, samples.copy(), geoms.triangles
    touched = np.empty((rows * columns // 4, 2), np.int64)
    touched_in = np.full((rows // 2, columns // 2), -1)
    count, face = 0, facing(np.zeros((6, 3)), (0.0, 0.0, 0.0))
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
            first, last = (geoms.firsts[g], geoms.firsts[g + 1]) if shape == MESH else (0, 1)
            for piece in range(first, last):
                if shape == MESH:
                    face = facing(triangles[piece], eye)
                if shape == PLANE:
                    top, bottom, left, right = 0, rows, 0, columns
                elif shape != MESH:
                    top, bottom, left, right = _window(geoms.boxes[g], 8, centre, turn, optics)
                elif face[0] > 0:
                    top, bottom, left, right = _window(triangles[piece], 3, centre, turn, optics)
                else:
                    continue
                for row in range(top, bottom):
                    y = (row + 0.5 - rows / 2) / optics.focal
                    for column in range(left, right):
                        ray = _to_local(turn, ((column + 0.5 - columns / 2) / optics.focal, y, 1.0))
                        if shape == MESH:
                            depth, normal = triangle(face, ray)
                        else:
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
