"""Every setting, declared once. Config files, `--set`, ROS parameters and the docs read this."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

LEAST_PLAY = 20

Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
NAME = "[A-Za-z](_?[A-Za-z0-9])*"
RosName = Annotated[str, Field(pattern=f"^{NAME}$")]


class Section(BaseModel):
    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )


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
    """What a simulated camera shows: top, front, side or blank; on Point top, x, y or blank."""
    hide: list[str] = []
    """Parts that a simulated camera leaves out: arm or goal on Reacher, chaser or goal on Point."""
    noise: NonNegative = 0.0
    """Pixel noise of this simulated camera, added to `faults.noise`."""

    @field_validator("crop")
    @classmethod
    def _is_a_box(cls, crop: list[int]) -> list[int]:
        if crop and (len(crop) != 4 or 0 in crop[2:]):
            raise ValueError("should be left, top, width and height")
        return crop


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


class PpoSettings(Section):
    hidden: Annotated[list[Count], Field(min_length=1)] = [64, 64]
    """Hidden layer sizes of the policy, and of the value function."""
    rounds: Count = 4
    """Rounds of collecting and updating in each iteration."""
    episodes: Count = 128
    """Learner episodes in a round."""
    epochs: Count = 4
    """Passes over a round's steps."""
    batch_size: Count = 1024
    """Steps in a minibatch."""
    learning_rate: Positive = 2.5e-3
    """The policy's first learning rate. It falls linearly to zero."""
    value_learning_rate: Positive = 3e-3
    """The same for the value function."""
    discount: Share = 0.97
    """γ."""
    gae_lambda: Share = 0.9
    """λ of generalised advantage estimation."""
    clip: Positive = 0.15
    """How far the probability ratio may move from 1."""
    log_std: float = -0.8
    """Log of the first exploration noise, in units of the task's ordinary action."""


class GroundedSettings(Section):
    play_episodes: Annotated[int, Field(ge=LEAST_PLAY)] = 200
    """The most episodes of play to use."""
    encoder_steps: Count = 2000
    """Gradient steps for each camera's encoder."""
    blur: NonNegative = 1.0
    """Noise added to both sides of the discriminator, in units of the encoder's own error."""
    steps: Count = 10
    """Gradient steps for each view's discriminator in a round."""
    learning_rate: Positive = 3e-3
    """The discriminators' learning rate."""
    gradient_penalty: NonNegative = 0.1
    """Weight of the penalty on the discriminators' slope."""


class Settings(Section):
    task: Literal["reacher", "point"] = "reacher"
    """The robot and what the expert does with it."""
    scenario: Literal["easy", "duplicate", "adversarial"] = "easy"
    """Which of the paper's rigs to use (§6.5), where `cameras` is empty."""
    cameras: dict[RosName, Camera] = {}
    """A rig of your own, by camera name, in place of the scenario's."""
    demos: str = ""
    """Bags of demonstrations: one with episode markers, or a folder with one for each episode."""
    play: str = ""
    """Bags of the robot's own play, with the cameras and the joint states, laid out likewise."""
    simulate: bool = True
    """Whether what bags do not supply comes from the simulated world, or else from live topics."""
    joint_states_topic: str = "/joint_states"
    """Where a real robot's play has its joint states, live or in bags."""
    episodes_topic: str = "/episodes"
    """Where episode markers are, live or in bags."""
    objects: dict[str, str] = {}
    """The PointStamped or PoseStamped topic of a task object that the joint states lack: goal."""
    clock: Literal["auto", "header", "receive"] = "auto"
    """What lines up real topics. By default their stamps, unless those are plainly unusable."""
    strategy: Literal["information", "uniform"] = "information"
    """How the camera for each demonstration is chosen."""
    discriminator: Literal["grounded"] = "grounded"
    """How the learner is compared with the expert."""
    reward_views: Literal["all", "chosen"] = "all"
    """Whether an episode's reward comes from all watched views, or from one that is chosen."""
    iterations: Count = 25
    """Iterations of the loop: watch, update the discriminator, improve the policy."""
    demos_per_iteration: Count = 10
    """Demonstrations watched in an iteration. A camera is chosen for each."""
    watch_all: bool = False
    """Whether each demonstration is seen through every camera, in place of the chosen one."""
    max_demos: Count = 100
    """No more demonstrations than this are watched."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    """Drives everything random."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where networks that see pixels run. The small ones stay on the CPU with the simulator."""
    eval_episodes: Count = 500
    """Fresh episodes behind the closing score."""
    namespace: Annotated[str, Field(pattern=f"^({NAME}(/{NAME})*)?$")] = ""
    """The graph's ROS namespace. By default each run has its own, `atpil_<process id>`."""
    timeout: Positive = 30.0
    """Seconds that the learner waits for a silent node or camera before it gives up."""
    faults: Faults = Faults()
    ppo: PpoSettings = PpoSettings()
    grounded: GroundedSettings = GroundedSettings()
