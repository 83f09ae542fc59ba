import pytest

from atpil_ros.errors import CameraLost
from atpil_ros.footage.framing import Framing
from atpil_ros.learning.grounded.grounding import Grounding
from atpil_ros.learning.interfaces import Rig
from atpil_ros.rigs.stand_ins import StandIns
from atpil_ros.runs.encoders import load_grounding
from atpil_ros.tasks import make_task


class Failing(Rig):
    """Its camera x dies after two episodes."""

    def __init__(self, rig):
        self.rig, self.views = rig, rig.views

    def record(self, kind, framings, count, actor=None):
        yield from self.rig.record(kind, framings, 2 if "x" in framings else count)
        if "x" in framings:
            raise CameraLost("x", "it is unplugged.")


def test_only_a_camera_that_reveals_as_much_stands_in(simulated, point_run):
    known = load_grounding(make_task("point"), point_run.path / point_run.ENCODERS, "xy", 0, "cpu")
    rig = Failing(simulated(task="point", scenario="duplicate"))
    with pytest.raises(CameraLost):
        list(StandIns(rig, known).record("demonstration", {"x": Framing()}, 5))

    views = known.views | {"x_2": known.views["x"]}
    rig = StandIns(rig, Grounding(views, dict.fromkeys(views, Framing()), 0))
    takes = [take for n in (5, 1) for take in rig.record("demonstration", {"x": Framing()}, n)]
    assert [list(take.clips) for take in takes] == [["x"]] * 2 + [["x_2"]] * 4
