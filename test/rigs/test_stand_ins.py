import pytest

from atpil_ros.errors import CameraLost
from atpil_ros.footage.framing import Framing
from atpil_ros.learning.grounded.grounding import Grounding
from atpil_ros.learning.interfaces import Rig
from atpil_ros.rigs.stand_ins import StandIns
from atpil_ros.runs.encoders import load_grounding
from atpil_ros.runs.journal import Journal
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


class Gappy(Failing):
    """A bag whose camera x has no frames after two episodes."""

    left = 8

    def record(self, kind, framings, count, actor=None):
        while count and self.left:
            self.left -= 1
            (take,) = self.rig.record(
                kind, {} if "x" in framings and self.left < 6 else framings, 1
            )
            count -= 1
            yield take


@pytest.mark.parametrize(
    ("spare", "expected"), [(True, ["x"] * 2 + ["x_2"] * 3), (False, ["x"] * 2)]
)
def test_a_camera_that_died_in_a_bag_does_not_use_up_the_rest(
    simulated, point_run, tmp_path, spare, expected
):
    known = load_grounding(make_task("point"), point_run.path / point_run.ENCODERS, "xy", 0, "cpu")
    views = known.views | ({"x_2": known.views["x"]} if spare else {})
    journal = Journal(Gappy(simulated(task="point", scenario="duplicate")), tmp_path)
    rig = StandIns(journal, Grounding(views, dict.fromkeys(views, Framing()), 0))
    takes = rig.record("demonstration", {"x": Framing()}, 5)
    assert [view for take in takes for view in take.clips] == expected
