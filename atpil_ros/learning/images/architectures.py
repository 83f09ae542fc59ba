"""The five ways in which the paper shares weights between perspectives (§5.2, §6.4)."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from atpil_ros.learning.images.pairs import Patch
from atpil_ros.learning.images.trunks import SLOPE, Trunk
from atpil_ros.learning.networks import mlp

CORRELATION_UNITS = 64
Activation = partial(nn.LeakyReLU, SLOPE)


class Architecture(nn.Module):
    """Gives the log odds, (pair,), that pairs from the view with this index are the learner's."""

    def __init__(self, trunk: type[Trunk], conditions: Tensor):
        """conditions: (view, number), what is known of each perspective."""
        super().__init__()
        self.conditions = nn.Buffer(conditions)

    def normalise_spectra(self) -> None:
        for layer in list(self.modules()):
            if isinstance(layer, nn.Conv1d | nn.Conv2d | nn.Linear):
                spectral_norm(layer)


class Single(Architecture):
    """One network for all perspectives, which is not told them apart."""

    def __init__(self, trunk: type[Trunk], conditions: Tensor):
        super().__init__(trunk, conditions)
        self.trunk, self.head = trunk(), _head(trunk)

    def forward(self, pairs: Patch, view: int) -> Tensor:
        return self.head(self.trunk(pairs))[:, 0]


class Multiple(Architecture):
    """A network for each perspective."""

    def __init__(self, trunk: type[Trunk], conditions: Tensor):
        super().__init__(trunk, conditions)
        self.networks = nn.ModuleList(Single(trunk, conditions) for _ in conditions)

    def forward(self, pairs: Patch, view: int) -> Tensor:
        return self.networks[view](pairs, view)


class Conditional(Architecture):
    """One network, whose head gets the perspective beside the features."""

    def __init__(self, trunk: type[Trunk], conditions: Tensor):
        super().__init__(trunk, conditions)
        self.trunk, self.head = trunk(), _head(trunk, conditions.shape[1])

    def forward(self, pairs: Patch, view: int) -> Tensor:
        return self.head(_beside(self.trunk(pairs), self.conditions[view]))[:, 0]


class FiLM(Architecture):
    """One network, whose feature maps the perspective scales and shifts (Perez et al., 2018)."""

    def __init__(self, trunk: type[Trunk], conditions: Tensor):
        super().__init__(trunk, conditions)
        self.trunk, self.head = trunk(), _head(trunk)
        self.generator = nn.Linear(conditions.shape[1], 2 * sum(trunk.filters))

    def forward(self, pairs: Patch, view: int) -> Tensor:
        film = self.generator(self.conditions[view]).view(2, -1).split(self.trunk.filters, dim=1)
        return self.head(self.trunk(pairs, film))[:, 0]


class Shared(Architecture):
    """A trunk and a last layer for each perspective, and one correlation network between them."""

    def __init__(self, trunk: type[Trunk], conditions: Tensor):
        super().__init__(trunk, conditions)
        views = len(conditions)
        self.one_hot = nn.Buffer(torch.eye(views))
        self.trunks = nn.ModuleList(trunk() for _ in range(views))
        sizes = [trunk.features + views, CORRELATION_UNITS, CORRELATION_UNITS]
        self.correlation = mlp(sizes, Activation).append(Activation())
        self.heads = nn.ModuleList(nn.Linear(CORRELATION_UNITS, 1) for _ in range(views))

    def forward(self, pairs: Patch, view: int) -> Tensor:
        features = _beside(self.trunks[view](pairs), self.one_hot[view])
        return self.heads[view](self.correlation(features))[:, 0]


def _head(trunk: type[Trunk], more_inputs: int = 0) -> nn.Module:
    return mlp([trunk.features + more_inputs, trunk.hidden, 1], Activation)


def _beside(features: Tensor, condition: Tensor) -> Tensor:
    return torch.cat([features, condition.expand(len(features), -1)], dim=1)


ARCHITECTURES: dict[str, type[Architecture]] = {
    "multiple": Multiple,
    "single": Single,
    "conditional": Conditional,
    "film": FiLM,
    "shared": Shared,
}
