"""Where a ray meets a triangle or one of MuJoCo's primitive shapes, compiled with Numba.

Rays are o + t·d in the geom's own frame. Vectors are tuples, which Numba keeps in registers.
"""

import math

import mujoco
import numpy as np
from numba import njit

Vector = tuple[float, float, float]
Hit = tuple[float, Vector]
"""The ray's t, infinite for a miss, and an outward normal of any length."""
Facing = tuple[float, tuple[Vector, Vector, Vector], tuple[Vector, Vector, Vector]]
"""A volume that is positive if the eye sees a triangle's front, the planes through the eye and its
sides, and the x, y and z of its corners' normals."""

PLANE = int(mujoco.mjtGeom.mjGEOM_PLANE)
SPHERE = int(mujoco.mjtGeom.mjGEOM_SPHERE)
CAPSULE = int(mujoco.mjtGeom.mjGEOM_CAPSULE)
ELLIPSOID = int(mujoco.mjtGeom.mjGEOM_ELLIPSOID)
CYLINDER = int(mujoco.mjtGeom.mjGEOM_CYLINDER)
BOX = int(mujoco.mjtGeom.mjGEOM_BOX)
MESH = int(mujoco.mjtGeom.mjGEOM_MESH)
SHAPES = (PLANE, SPHERE, CAPSULE, ELLIPSOID, CYLINDER, BOX, MESH)
MISS = (math.inf, (0.0, 0.0, 1.0))

compiled = njit(cache=True, error_model="numpy", nogil=True)


@compiled
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def _along(o: Vector, d: Vector, t: float) -> Vector:
    return o[0] + t * d[0], o[1] + t * d[1], o[2] + t * d[2]


@compiled
def _round(o: Vector, d: Vector, radius: float) -> float:
    """Return the first t at which the ray is `radius` from the origin."""
    a, b = dot(d, d), dot(o, d)
    discriminant = b * b - a * (dot(o, o) - radius * radius)
    return (-b - math.sqrt(discriminant)) / a if discriminant > 0 else math.inf


@compiled
def _sphere(o: Vector, d: Vector, radius: float) -> Hit:
    t = _round(o, d, radius)
    return t, _along(o, d, t)


@compiled
def _ellipsoid(o: Vector, d: Vector, size: Vector) -> Hit:
    x, y, z = size
    t, normal = _sphere((o[0] / x, o[1] / y, o[2] / z), (d[0] / x, d[1] / y, d[2] / z), 1.0)
    return t, (normal[0] / x, normal[1] / y, normal[2] / z)


@compiled
def _rod(o: Vector, d: Vector, radius: float, half_length: float, rounded: bool) -> Hit:
    """Meet a capsule (rounded) or a cylinder along z."""
    t = _round((o[0], o[1], 0.0), (d[0], d[1], 0.0), radius)
    if d[0] == 0 and d[1] == 0:
        z = o[2]
    elif t == math.inf:
        return MISS
    else:
        x, y, z = _along(o, d, t)
        if abs(z) <= half_length:
            return t, (x, y, 0.0)
    end = math.copysign(half_length, z)
    if rounded:
        return _sphere((o[0], o[1], o[2] - end), d, radius)
    t = (end - o[2]) / d[2]
    x, y, _ = _along(o, d, t)
    return (t, (0.0, 0.0, end)) if x * x + y * y <= radius * radius else MISS


@compiled
def _box(o: Vector, d: Vector, size: Vector) -> Hit:
    enter, leave, face = -math.inf, math.inf, 0
    for axis in range(3):
        wall = math.copysign(size[axis], d[axis])
        near, far = (-wall - o[axis]) / d[axis], (wall - o[axis]) / d[axis]
        if near > enter:
            enter, face = near, axis
        leave = min(leave, far)
    if enter > leave:
        return MISS
    return enter, (-d[0] * (face == 0), -d[1] * (face == 1), -d[2] * (face == 2))


@compiled
def _plane(o: Vector, d: Vector, size: Vector) -> Hit:
    """Meet a plane, which shows only from above. A size of zero means endless."""
    if d[2] >= 0:
        return MISS
    t = -o[2] / d[2]
    x, y, _ = _along(o, d, t)
    return MISS if 0 < size[0] < abs(x) or 0 < size[1] < abs(y) else (t, (0.0, 0.0, 1.0))


@compiled
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@compiled
def facing(rows: np.ndarray, o: Vector) -> Facing:
    """Prepare a triangle, as three corners and then their normals, for rays from one eye."""
    a = rows[0, 0] - o[0], rows[0, 1] - o[1], rows[0, 2] - o[2]
    b = rows[1, 0] - o[0], rows[1, 1] - o[1], rows[1, 2] - o[2]
    c = rows[2, 0] - o[0], rows[2, 1] - o[1], rows[2, 2] - o[2]
    x = rows[3, 0], rows[4, 0], rows[5, 0]
    y = rows[3, 1], rows[4, 1], rows[5, 1]
    z = rows[3, 2], rows[4, 2], rows[5, 2]
    return -dot(a, _cross(b, c)), (_cross(c, b), _cross(a, c), _cross(b, a)), (x, y, z)


@compiled
def triangle(prepared: Facing, d: Vector) -> Hit:
    volume, planes, (x, y, z) = prepared
    u, v, w = shares = dot(planes[0], d), dot(planes[1], d), dot(planes[2], d)
    if min(u, v, w) < 0:
        return MISS
    return volume / (u + v + w), (dot(x, shares), dot(y, shares), dot(z, shares))


@compiled
def intersect(shape: int, size: Vector, o: Vector, d: Vector) -> Hit:
    if shape in (CAPSULE, CYLINDER):
        return _rod(o, d, size[0], size[1], shape == CAPSULE)
    if shape == SPHERE:
        return _sphere(o, d, size[0])
    if shape == ELLIPSOID:
        return _ellipsoid(o, d, size)
    if shape == BOX:
        return _box(o, d, size)
    return _plane(o, d, size)
