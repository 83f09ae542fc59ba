import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from atpil_ros.learning.grounded.blind_spots import blind_directions, never_together
from atpil_ros.runs.summary import describe_blind_spots

NAMES = ["a", "b", "c", "d"]


@given(st.lists(st.lists(st.booleans(), min_size=4, max_size=4), min_size=1, max_size=4))
def test_cameras_on_plain_coordinates_miss_what_none_shows_and_what_none_shows_together(shown):
    informations, shown = [0.9 * np.diag(row) for row in shown], np.array(shown)
    seen, together = shown.any(axis=0), shown.T @ shown
    blind = [{name: 1.0} for name, known in zip(NAMES, seen, strict=True) if not known]
    assert sorted(blind_directions(informations, NAMES), key=list) == blind
    apart = np.argwhere(np.triu(np.outer(seen, seen) & ~together))
    assert never_together(informations, NAMES) == [[NAMES[i], NAMES[j]] for i, j in apart]


def test_an_oblique_camera_is_blind_along_its_line_of_sight_until_another_joins():
    one, other = np.full((2, 2), 0.5), np.array([[0.5, -0.5], [-0.5, 0.5]])
    (said,) = describe_blind_spots({"blind": blind_directions([one], "xy")})
    assert "reveals 0.71 x − 0.71 y" in said or "reveals 0.71 y − 0.71 x" in said
    assert blind_directions([one, other], "xy") == []
