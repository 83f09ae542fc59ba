"""Settings of a robot that is commanded. Each list has one number for each of `joints`."""

from typing import Literal

from atpil_ros.settings.section import NonNegative, Positive, Section


class RobotSettings(Section):
    command_topic: str = ""
    """A real robot's forward command controller. While this is empty, no real robot is moved."""
    command: Literal["auto", "effort", "velocity", "position"] = "auto"
    """What that controller takes, which a real robot must state. Otherwise, the task's first."""
    joints: list[str] = []
    """Its joints, in its own order, which a real robot must state. The lists below follow it."""
    command_min: list[float] = []
    """The least command for each joint, in SI units."""
    command_max: list[float] = []
    """The greatest."""
    max_rate: list[Positive] = []
    """The most that each command may change in a second."""
    position_min: list[float] = []
    """The least position of each joint. Past it, the gate stops."""
    position_max: list[float] = []
    """The greatest."""
    stop_effort: list[float] = []
    """What stops an effort controller safely. It has no default, since zero drops a loaded arm."""
    max_age: NonNegative = 0.0
    """Seconds without news of a joint after which the gate stops. By default 2.5 of the task's
    periods, but at least 0.1 s, or 1 s for the simulated robot."""
    max_object_age: Positive = 1.0
    """The same for an object's topic, and for a camera that finds an object."""
    emergency_topic: str = "/emergency_stop"
    """A `Bool` topic on which true stops the gate. A real robot moves only while it has a
    publisher, unless this is empty."""
    look: bool = False
    """Whether a deployed policy finds the task's objects with the run's own camera encoders."""
    home: list[float] = []
    """Where a real robot's play starts and ends. By default, where the task starts."""
    pause: NonNegative = 3.0
    """Seconds that it waits there between episodes of play."""
