"""A run's policy as an ONNX model."""

from collections.abc import Collection

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, checker, helper, numpy_helper

from atpil_ros.errors import AtpilError
from atpil_ros.policy import Policy
from atpil_ros.runs.files import locked, write_whole
from atpil_ros.runs.folder import RunFolder
from atpil_ros.seeding import stream
from atpil_ros.tasks import task_of
from atpil_ros.tasks.task import over_time

INPUT, OUTPUT = "observations", "actions"
OPSET, IR_VERSION = 13, 7
"""Those of 2020, which the runtimes on robots' computers can be expected to have."""
TOLERANCE = 1e-4
"""As a share of the greatest action."""


def export(folder: RunFolder, trusted: Collection[str] = ()) -> float:
    """Write the model if ONNX Runtime agrees with PyTorch, and return their largest difference."""
    policy, task = folder.policy(), task_of(folder.task_settings(trusted))
    model = to_onnx(policy)
    states, _ = task.roll_out(task.start(50, stream(0, "export")), task.follow(policy))
    observations = np.concatenate(over_time(task.observe, states)).astype(np.float32)
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    (actions,) = session.run(None, {INPUT: observations})
    difference = float(np.abs(actions - _in_pytorch(policy, observations)).max())
    if not difference <= TOLERANCE * policy.limit.max():
        raise AtpilError(
            f"ONNX Runtime and PyTorch differ by {difference:.2g}. Nothing was written."
        )
    with locked(folder.path):
        write_whole(folder.path / folder.ONNX, model)
    return difference


def to_onnx(policy: Policy) -> bytes:
    constants = {"low": -policy.limit, "high": policy.limit}
    nodes, last = [], INPUT
    for i, (weight, bias) in enumerate(policy.layers):
        if i:
            nodes.append(helper.make_node("Tanh", [last], [last := f"hidden{i}"]))
        constants |= {f"weight{i}": weight, f"bias{i}": bias}
        inputs = [last, f"weight{i}", f"bias{i}"]
        nodes.append(helper.make_node("Gemm", inputs, [last := f"linear{i}"], transB=1))
    nodes.append(helper.make_node("Max", [last, "low"], ["raised"]))
    nodes.append(helper.make_node("Min", ["raised", "high"], [OUTPUT]))
    sizes = {INPUT: policy.layers[0][0].shape[1], OUTPUT: len(policy.limit)}
    given, taken = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", size])
        for name, size in sizes.items()
    )
    tensors = [numpy_helper.from_array(v.astype(np.float32), k) for k, v in constants.items()]
    model = helper.make_model(
        helper.make_graph(nodes, "policy", [given], [taken], tensors),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="atpil_ros",
    )
    checker.check_model(model)
    return bytes(model.SerializeToString())


def _in_pytorch(policy: Policy, observations: np.ndarray) -> np.ndarray:
    values, limit = torch.tensor(observations).double(), torch.tensor(policy.limit)
    for i, layer in enumerate(policy.layers):
        values = torch.nn.functional.linear(
            values.tanh() if i else values, *map(torch.tensor, layer)
        )
    return values.clamp(-limit, limit).numpy()
