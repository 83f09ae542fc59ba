import numpy as np
import pytest

from atpil_ros.tabular.mdp import Mdp


@pytest.fixture
def fork():
    """From state 0, action a leads for good to state a + 1, which shows feature a.

    With γ = 1/2, taking action 0 with chance p gives the feature expectations (p, 1 − p).
    """
    transitions = np.eye(3)[[1, 2, 1, 1, 2, 2]]
    features = np.repeat([[[0, 0]], [[1, 0]], [[0, 1]]], 2, axis=1)
    return Mdp(transitions, [1, 0, 0], features, 0.5)


@pytest.fixture(scope="session")
def random_mdp():
    def make(rng, states=5, actions=3, features=3):
        return Mdp(
            rng.dirichlet(np.full(states, 0.3), states * actions),
            rng.dirichlet(np.ones(states)),
            rng.normal(size=(states, actions, features)),
            rng.uniform(0.2, 0.9),
        )

    return make
