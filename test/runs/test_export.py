import json
import shutil
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from atpil_ros import load_policy
from atpil_ros.cli.main import main
from atpil_ros.policy import Policy
from atpil_ros.runs import export


@pytest.fixture
def run(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "run")


def test_the_model_takes_a_batch_of_float32_and_acts_as_the_policy(run, capsys):
    assert main(["export", str(run), "--json"]) == 0
    session = onnxruntime.InferenceSession(json.loads(capsys.readouterr().out)["model"])
    (given,), (_,) = session.get_inputs(), session.get_outputs()
    assert (given.type, given.shape) == ("tensor(float)", ["batch", 5])
    observations = np.random.default_rng(0).normal(0, 3, (70, 5)).astype(np.float32)
    (actions,) = session.run(None, {given.name: observations})
    np.testing.assert_allclose(actions, load_policy(run)(observations), atol=1e-6)
    assert np.abs(actions).max() == np.float32(0.1)


def test_a_model_that_disagrees_is_not_written(run, monkeypatch, capsys):
    convert = export.to_onnx
    monkeypatch.setattr(export, "to_onnx", lambda p: convert(Policy(p.layers, 2 * p.limit)))
    assert main(["export", str(run)]) == 1
    assert "ONNX Runtime and PyTorch differ" in capsys.readouterr().err
    assert not (run / "policy.onnx").exists()
