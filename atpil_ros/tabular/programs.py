"""The linear programs over occupancies: the expert's, and the learner's (equations 7 to 9).

Each is built once and kept in HiGHS. A new objective or demonstration changes a few numbers, and
the simplex method carries on from its last basis. No two programs share a solver.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import highspy
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from atpil_ros.errors import AtpilError
from atpil_ros.tabular.checks import checked
from atpil_ros.tabular.mdp import Mdp
from atpil_ros.tabular.perspectives import Perspectives, as_perspectives

MATCH_PRIORITY = 1e6
"""How much more a unit of matching error costs than a unit of tie cost."""


@dataclass(frozen=True)
class Solution:
    occupancy: np.ndarray
    """(pair,) discounted visits. `Mdp.policy_of` gives the policy."""
    features: np.ndarray
    """(feature,) expected discounted features."""


class Planner:
    """Finds optimal behaviour for rewards that are linear in the features."""

    def __init__(self, mdp: Mdp) -> None:
        self._mdp = mdp
        self._program = _Program(mdp, mdp.flow_matrix(), "planning")

    def solve(self, reward: ArrayLike) -> Solution:
        """Maximise the return of these (feature,) reward weights."""
        weights = checked("reward", reward, self._mdp.n_features)
        # The solver's tolerances are absolute, so a small reward would drown in them.
        costs = -self._mdp.features @ weights
        self._program.set_costs(0, costs / (np.abs(costs).max() or 1))
        return self._program.solve()


class FeatureMatcher:
    """Minimises Σᵢ shareᵢ εᵢ over occupancies μ, subject to ‖Aᵢ F μ − targetᵢ‖∞ ≤ εᵢ.

    Many policies match equally well, and their returns differ widely. Among them the matcher takes
    the one of least `tie_costs` (pair,). With random costs that one is unique, so the answer does
    not depend on the solver or on earlier calls. The price is a matching error above the optimum
    by at most max|AF| × (max − min of tie_costs) / (MATCH_PRIORITY × (1 − γ)).
    """

    def __init__(self, mdp: Mdp, perspectives: Iterable[ArrayLike], tie_costs: ArrayLike) -> None:
        self._perspectives = as_perspectives(perspectives, mdp.n_features)
        self._mdp = mdp
        self._priority = match_priority(mdp, self._perspectives)
        shown = sparse.csr_array(np.vstack(self._perspectives))
        errors = sparse.block_diag([np.ones((len(a), 1)) for a in self._perspectives])
        # Columns: μ, then ψ = Fμ, then ε. Through ψ a matching row has a handful of entries.
        matrix = sparse.block_array(
            [
                [mdp.flow_matrix(), None, None],
                [sparse.csr_array(mdp.features.T), -sparse.eye_array(mdp.n_features), None],
                [None, shown, -errors],
                [None, -shown, -errors],
            ]
        )
        self._n_targets = shown.shape[0]
        self._program = _Program(mdp, matrix, "feature matching")
        self._program.set_costs(0, checked("tie_costs", tie_costs, len(mdp.features)))

    def solve(self, targets: ArrayLike, counts: ArrayLike) -> Solution:
        """Match the targets, weighting each perspective by its share of the demonstrations.

        targets: (row,), the expert's mean observations, with the perspectives' rows end to end.
        counts: (perspective,), how often each was chosen. The targets of unchosen ones are idle.
        """
        targets = checked("targets", targets, self._n_targets)
        counts = checked("counts", counts, len(self._perspectives))
        if counts.min() < 0 or not counts.any():
            raise AtpilError("counts: none may be negative, and at least one must be positive")
        n_pairs, n_features = self._mdp.features.shape
        self._program.set_costs(n_pairs + n_features, self._priority * counts / counts.sum())
        self._program.set_ceilings(
            self._mdp.n_states + n_features, np.concatenate([targets, -targets])
        )
        return self._program.solve()


def match_priority(mdp: Mdp, perspectives: Perspectives) -> float:
    """Return MATCH_PRIORITY in the units of what the perspectives show."""
    return MATCH_PRIORITY / (np.abs(mdp.features @ np.vstack(perspectives).T).max() or 1)


class _Program:
    """A HiGHS model whose first columns are μ ≥ 0 and whose first rows are the flow constraints.

    Further columns are free, and further rows equal 0 until they are given ceilings.
    """

    def __init__(self, mdp: Mdp, matrix: sparse.sparray, name: str) -> None:
        self._mdp, self._name = mdp, name
        rows = sparse.csr_array(matrix)
        n_rows, n_columns = rows.shape
        floors = np.where(np.arange(n_columns) < len(mdp.features), 0, -np.inf)
        sides = np.pad(mdp.start, (0, n_rows - mdp.n_states))
        self._ceilings = np.full(n_rows, np.nan)
        self._highs = highspy.Highs()
        self._highs.silent()
        self._highs.setOptionValue("presolve", "off")
        self._accept(self._highs.addVars(n_columns, floors, np.full(n_columns, np.inf)))
        self._accept(
            self._highs.addRows(
                n_rows, sides, sides, rows.nnz, rows.indptr, rows.indices, rows.data
            )
        )

    def set_costs(self, first: int, costs: np.ndarray) -> None:
        columns = np.arange(first, first + len(costs), dtype=np.int32)
        self._accept(self._highs.changeColsCost(len(costs), columns, costs))

    def set_ceilings(self, first: int, ceilings: np.ndarray) -> None:
        known = self._ceilings[first : first + len(ceilings)]
        for row in np.flatnonzero(ceilings != known).tolist():
            self._accept(self._highs.changeRowBounds(first + row, -np.inf, ceilings[row]))
            known[row] = ceilings[row]

    def solve(self) -> Solution:
        self._highs.run()
        status = self._highs.getModelStatus()
        if status != highspy.HighsModelStatus.kOptimal:
            raise AtpilError(
                f"{self._name}: HiGHS found no optimal policy "
                f"({self._highs.modelStatusToString(status)})"
            )
        occupancy = np.array(self._highs.getSolution().col_value[: len(self._mdp.features)])
        return Solution(occupancy, occupancy @ self._mdp.features)

    def _accept(self, status: highspy.HighsStatus) -> None:
        if status == highspy.HighsStatus.kError:
            raise AtpilError(f"{self._name}: HiGHS refused numbers this large; rescale them")
