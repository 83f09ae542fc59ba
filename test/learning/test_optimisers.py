import pytest
import torch

from atpil_ros.learning.optimisers import Adam, Soap
from atpil_ros.packing import pack, unpack


def problem(seed):
    """A linear fit whose inputs vary a hundred times more in some directions than in others."""
    torch.manual_seed(seed)
    turn = torch.linalg.qr(torch.randn(12, 12))[0]
    inputs = torch.randn(256, 12) * torch.logspace(-2, 0, 12) @ turn
    targets, layer = inputs @ torch.randn(12, 4), torch.nn.Linear(12, 4)
    return layer, lambda: (layer(inputs) - targets).square().mean()


def descend(optimiser, loss, steps):
    for step in steps:
        optimiser.descend(loss(), 0.2 * (1 - step / 200))
    return loss().item()


@pytest.mark.parametrize("seed", range(3))
def test_soap_is_not_held_back_by_correlated_inputs(seed):
    left = {}
    for kind in (Adam, Soap):
        layer, loss = problem(seed)
        left[kind] = descend(kind(layer.parameters(), (0.9, 0.99)), loss, range(200))
    assert left[Soap] < left[Adam] / 5


def test_soap_goes_on_from_its_saved_state_as_if_unbroken():
    layer, loss = problem(0)
    unbroken = descend(Soap(layer.parameters()), loss, range(60))
    layer, loss = problem(0)
    descend(first := Soap(layer.parameters()), loss, range(30))
    (second := Soap(layer.parameters())).load_state_dict(unpack(pack(first.state_dict())))
    assert descend(second, loss, range(30, 60)) == unbroken
