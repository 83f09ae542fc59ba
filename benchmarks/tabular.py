"""Time Figure 3 with the programs kept in HiGHS, and with each built afresh for SciPy's linprog.

Both sides run the same experiment code on the same worlds. The run fails unless every program
reaches the same optimum, and every curve the same rewards, on both.
"""

import argparse
import time

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from atpil_ros.tabular.curves import selection_curves
from atpil_ros.tabular.mdp import Mdp
from atpil_ros.tabular.options import Options
from atpil_ros.tabular.perspectives import Perspectives
from atpil_ros.tabular.programs import FeatureMatcher, Solution, match_priority

ERROR_TOLERANCE = 1e-6
REWARD_TOLERANCE = 1e-3


class FreshMatcher(FeatureMatcher):
    """The same program through linprog, spared what it can be: the matrices that never change are
    made once, and perspectives not yet chosen are left out. Every perspective has one row."""

    def __init__(self, mdp: Mdp, perspectives: Perspectives, tie_costs: np.ndarray) -> None:
        self.mdp, self.tie_costs = mdp, tie_costs
        self.priority = match_priority(mdp, perspectives)
        self.flow = mdp.flow_matrix()
        self.shown = np.vstack(perspectives) @ mdp.features.T

    def solve(self, targets: np.ndarray, counts: np.ndarray) -> Solution:
        chosen = np.flatnonzero(counts)
        shown, errors = self.shown[chosen], np.eye(len(chosen))
        n_states, n_pairs = self.flow.shape
        result = linprog(
            np.concatenate([self.tie_costs, self.priority * counts[chosen] / counts.sum()]),
            A_ub=sparse.csr_array(np.block([[shown, -errors], [-shown, -errors]])),
            b_ub=np.concatenate([targets[chosen], -targets[chosen]]),
            A_eq=sparse.csr_array(
                (self.flow.data, self.flow.indices, self.flow.indptr),
                shape=(n_states, n_pairs + len(chosen)),
            ),
            b_eq=self.mdp.start,
        )
        if not result.success:
            raise SystemExit(f"linprog failed: {result.message}")
        return Solution(result.x[:n_pairs], result.x[:n_pairs] @ self.mdp.features)


def timed(matcher: type[FeatureMatcher], options: Options) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the seconds taken, equation 7's objective for each program, and all rewards."""
    objectives = []

    class Recorded(matcher):
        def __init__(self, mdp: Mdp, perspectives: Perspectives, tie_costs: np.ndarray) -> None:
            super().__init__(mdp, perspectives, tie_costs)
            self.stacked = np.vstack(perspectives)

        def solve(self, targets: np.ndarray, counts: np.ndarray) -> Solution:
            match = super().solve(targets, counts)
            errors = np.abs(self.stacked @ match.features - targets)
            objectives.append(errors @ counts / counts.sum())
            return match

    start = time.perf_counter()
    curves = selection_curves(options, Recorded)
    seconds = time.perf_counter() - start
    rewards = np.array([list(named.values()) for named in curves.rewards.values()])
    return seconds, np.array(objectives), rewards


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=50, help="the whole figure has 100")
    options = Options(worlds=parser.parse_args().worlds)

    kept_seconds, kept_objectives, kept_rewards = timed(FeatureMatcher, options)
    fresh_seconds, fresh_objectives, fresh_rewards = timed(FreshMatcher, options)
    objective_gap = np.abs(kept_objectives - fresh_objectives).max()
    reward_gap = np.abs(kept_rewards - fresh_rewards).max()

    print(f"Figure 3 on {options.worlds} worlds: {len(kept_objectives)} programs")
    print(f"kept in HiGHS   {kept_seconds:7.1f} s")
    print(f"fresh linprog   {fresh_seconds:7.1f} s")
    print(f"speed-up        {fresh_seconds / kept_seconds:7.1f} x")
    print(f"largest gap     {objective_gap:.1e} in objective, {reward_gap:.1e} in reward")
    if objective_gap > ERROR_TOLERANCE or reward_gap > REWARD_TOLERANCE:
        raise SystemExit("the two sides disagree")


if __name__ == "__main__":
    main()
