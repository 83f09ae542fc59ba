"""Settings of cameras, real and simulated."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, field_validator

from atpil_ros.settings.section import NonNegative, Positive, Section


def _is_a_point(point: list[float]) -> list[float]:
    if len(point) not in (0, 3):
        raise ValueError("should be x, y and z")
    return point


Point = Annotated[list[float], AfterValidator(_is_a_point)]
Lens = Annotated[float, Field(ge=0, lt=180)]


class Camera(Section):
    topic: str = ""
    """A real camera's Image or CompressedImage topic, live or in bags."""
    crop: list[Annotated[int, Field(ge=0)]] = []
    """Left, top, width and height in pixels of the only part of a real camera's frames to use."""
    encoding: str = ""
    """The true encoding of a real camera's frames, if its driver labels them wrongly."""
    reliability: Literal["auto", "reliable", "best_effort"] = "auto"
    """How to subscribe to a live camera. By default, reliably if its publishers allow it."""
    perspective: str = ""
    """What a simulated camera shows: a camera of the model, or one of the task's perspectives."""
    pose: list[float] = []
    """In place of that, its azimuth and elevation in degrees, and its distance in metres."""
    lookat: Point = []
    """The point that a camera with a pose looks at. By default, the middle of the motion."""
    fovy: Lens = 0.0
    """Its vertical field of view in degrees. By default, the model's."""
    hide: list[str] = []
    """What a simulated camera leaves out: an object or `robot` (built in: `arm`, `chaser`)."""
    noise: NonNegative = 0.0
    """Pixel noise of this simulated camera, added to `faults.noise`."""

    @field_validator("crop")
    @classmethod
    def _is_a_box(cls, crop: list[int]) -> list[int]:
        if crop and (len(crop) != 4 or 0 in crop[2:]):
            raise ValueError("should be left, top, width and height")
        return crop

    @field_validator("pose")
    @classmethod
    def _is_a_pose(cls, pose: list[float]) -> list[float]:
        if pose and (len(pose) != 3 or abs(pose[1]) > 90 or pose[2] <= 0):
            raise ValueError("should be an azimuth, an elevation within ±90, and a distance")
        return pose


class Faults(Section):
    noise: NonNegative = 0.0
    """Standard deviation of the pixel noise in every simulated camera, on a scale of 0 to 255."""
    exposure: Annotated[float, Field(ge=0, lt=1)] = 0.0
    """How far brightness drifts either way, as a share."""
    jpeg: Annotated[int, Field(ge=0, le=100)] = 0
    """The JPEG quality that frames pass through, or 0 for none."""
    drops: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    """The share of frames that are lost."""
    latency: Annotated[float, Field(ge=0, le=0.2)] = 0.0
    """Seconds by which frames are stamped late."""
    jitter: Annotated[float, Field(ge=0, le=0.015)] = 0.0
    """Standard deviation of that, in seconds."""
    distractor: bool = False
    """Whether a white ball wanders through every frame."""
    static: bool = False
    """Whether the rig has one more camera, `blank_static`, that shows only static."""
    expert_hue: float = 0.0
    """Degrees by which the expert's colours are turned from the robot's."""
    expert_light: Annotated[list[Positive], Field(min_length=3, max_length=3)] = [1.0, 1.0, 1.0]
    """Red, green and blue of the light on the expert's scene, relative to that on play."""
