import pytest

from atpil_ros.config import make_settings
from atpil_ros.robot.limits import Limits
from atpil_ros.tasks import task_of

REAL = {
    "effort": {
        "joints": ["joint1", "joint0"],
        "command_min": [-40, -50],
        "command_max": [40, 50],
        "max_rate": [1000, 2000],
        "position_min": [-2, -1.5],
        "position_max": [2, 1.5],
        "stop_effort": [0.25, 0.5],
    },
    "velocity": {"command_min": [-1, -1], "command_max": [1, 1], "max_rate": [4, 4]},
    "position": {"command_min": [-9, -9], "command_max": [9, 9], "max_rate": [1, 1]},
}
POINT = {"joints": ["chaser_x", "chaser_y"], "position_min": [-3, -3], "position_max": [3, 3]}


@pytest.fixture(scope="session")
def real():
    """Return the task, the settings and the limits of a robot with such a controller."""

    def build(command, **changes):
        robot = {"command_topic": "arm/commands", "command": command, **REAL[command]}
        name = "reacher" if command == "effort" else "point"
        robot = ({} if command == "effort" else POINT) | robot
        settings = make_settings({"task": name, "robot": robot | changes})
        task = task_of(settings)
        return task, settings, Limits.of(task, settings.robot)

    return build
