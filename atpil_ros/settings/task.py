"""Settings of how robots differ from their model, and of where cameras may stand."""

from typing import Annotated

from pydantic import AfterValidator, Field

from atpil_ros.settings.rig import Lens, Point
from atpil_ros.settings.section import Count, Positive, Section

Steps = Annotated[int, Field(ge=0, le=20)]
Spread = Annotated[float, Field(ge=0, lt=1)]


def _is_ordered(ends: list[float]) -> list[float]:
    if ends and (len(ends) != 2 or ends[0] > ends[1]):
        raise ValueError("should be the least and then the greatest value")
    return ends


Range = Annotated[list[float], AfterValidator(_is_ordered)]


class Mismatch(Section):
    mass: Positive = 1.0
    """The simulated world's masses, as a multiple of those in the learner's model."""
    damping: Positive = 1.0
    """The same for the damping of its joints."""
    delay: Steps = 0
    """Steps by which the simulated world applies each command late."""


class Randomise(Section):
    fit: bool = True
    """Whether PPO practises with the mass, damping and delay that explain play's commands best."""
    mass: Spread = 0.0
    """The share by which masses vary either way between the episodes that PPO practises on."""
    damping: Spread = 0.0
    """The same for the damping of the joints."""
    delay: Steps = 0
    """The most steps by which those episodes apply commands late."""


class Placement(Section):
    azimuth: Annotated[Range, Field(min_length=2)] = [-180.0, 180.0]
    """The least and the greatest direction, in degrees from +x, in which a placed camera looks."""
    elevation: Annotated[
        list[Annotated[float, Field(ge=-90, le=90)]],
        AfterValidator(_is_ordered),
        Field(min_length=2),
    ] = [-90.0, 0.0]
    """The same for its tilt: -90 looks straight down."""
    distance: Annotated[list[Positive], AfterValidator(_is_ordered)] = []
    """The same in metres. By default, from where the motion just fills the frame to twice that."""
    lookat: Point = []
    """What all placed cameras look at. By default, the middle of the motion."""
    fovy: Lens = 0.0
    """Their vertical field of view in degrees. By default, the model's."""
    candidates: Count = 120
    """How many poses `atpil place` tries."""
