"""Every setting, declared once. Config files, `--set`, ROS parameters and the docs read this."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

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
    perspective: str
    """Reacher has top, front, side and blank. Point has top, x, y and blank."""
    hide: list[str] = []
    """Parts that this camera does not show: arm or goal on Reacher, chaser or goal on Point."""
    noise: NonNegative = 0.0
    """Standard deviation of the pixel noise, on a scale of 0 to 255."""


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
    play_episodes: Annotated[int, Field(ge=20)] = 200
    """Episodes of play that the cameras film."""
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
    strategy: Literal["information", "uniform"] = "information"
    """How the camera for each demonstration is chosen."""
    discriminator: Literal["grounded"] = "grounded"
    """How the learner is compared with the expert."""
    reward_views: Literal["all", "chosen"] = "all"
    """Whether an episode's reward comes from all watched views, or from one that is chosen."""
    iterations: Count = 25
    """Iterations of the loop: watch, update the discriminator, improve the policy."""
    demos_per_iteration: Count = 10
    """Demonstrations watched through the camera that an iteration chooses."""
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
    ppo: PpoSettings = PpoSettings()
    grounded: GroundedSettings = GroundedSettings()
