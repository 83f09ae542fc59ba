"""The grid worlds of appendices I and J."""

from collections.abc import Mapping

import numpy as np

from atpil_ros.errors import AtpilError
from atpil_ros.tabular.mdp import Mdp

SIZE = 10
OBJECT_TYPES = 4
OBJECTS_PER_TYPE = 2
DISCOUNT = 0.3
MOVES = ((-1, 0), (1, 0), (0, -1), (0, 1))
"""Up, down, left and right, as steps in (row, column)."""

MOST_COLLECTED = DISCOUNT / (1 - DISCOUNT**2)
"""No episode's discounted count of objects is higher: one at every second step, from step 1."""


def grid_world(size: int, objects: Mapping[int, int]) -> Mdp:
    """Return a square world. `objects` maps a cell, row × size + column, to its type, from 0.

    A move into a wall stays put. Any action on an object collects it, and moves the agent to a
    random empty cell, as at the start. The features say which type of object the cell holds.
    """
    cells = size * size
    placed = all(0 <= cell < cells and kind >= 0 for cell, kind in objects.items())
    if size < 1 or not placed or not 0 < len(objects) < cells:
        raise AtpilError(
            f"objects: a {size}×{size} grid needs at least one object and one empty cell, "
            f"with cells from 0 to {cells - 1} and types from 0; got {dict(objects)}"
        )
    start = np.array([cell not in objects for cell in range(cells)]) / (cells - len(objects))
    transitions = np.zeros((cells, len(MOVES), cells))
    features = np.zeros((cells, len(MOVES), max(objects.values()) + 1))
    for cell in range(cells):
        if cell in objects:
            transitions[cell] = start
            features[cell, :, objects[cell]] = 1
        else:
            rows, columns = np.clip(np.add(divmod(cell, size), MOVES), 0, size - 1).T
            transitions[cell, range(len(MOVES)), rows * size + columns] = 1
    return Mdp(transitions.reshape(-1, cells), start, features, DISCOUNT)


def random_grid_world(rng: np.random.Generator) -> Mdp:
    """Return one of the paper's worlds: 10×10, with two objects of each of four types."""
    cells = rng.choice(SIZE * SIZE, OBJECT_TYPES * OBJECTS_PER_TYPE, replace=False)
    return grid_world(SIZE, {int(cell): i % OBJECT_TYPES for i, cell in enumerate(cells)})
