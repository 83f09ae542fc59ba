"""Settings of PPO, the discriminators and the strategies."""

from typing import Annotated, Literal

from pydantic import Field

from atpil_ros.settings.section import Count, NonNegative, Positive, Section, Share

LEAST_PLAY = 20


class PpoSettings(Section):
    hidden: Annotated[list[Count], Field(min_length=1)] = [64, 64]
    """Hidden layer sizes of the policy, and of the value function."""
    rounds: Count = 3
    """Rounds of collecting and updating in each iteration."""
    episodes: Count = 96
    """Learner episodes in a round."""
    epochs: Count = 2
    """Passes over a round's steps."""
    batch_size: Count = 650
    """Steps in a minibatch."""
    optimiser: Literal["soap", "adam"] = "soap"
    """`soap` is Adam along each layer's own axes, and needs far fewer rounds."""
    learning_rate: Positive = 5e-3
    """The policy's learning rate."""
    value_learning_rate: Positive = 1.2e-2
    """The same for the value function."""
    anneal: bool = True
    """Whether both rates fall to zero, by the cube of the share of the run that is done."""
    entropy: NonNegative = 0.03
    """Weight of the bonus for the policy's entropy."""
    discount: Share = 0.97
    """γ."""
    gae_lambda: Share = 0.9
    """λ of generalised advantage estimation."""
    clip: Positive = 0.13
    """How far the probability ratio may move from 1."""
    scale_observations: bool = True
    """Whether the networks get standardised observations, or the task's own."""
    gain: Positive = 2.25
    """Magnifies the networks' inputs and first hidden weights, for fine control sooner."""
    scale_actions: bool = True
    """Whether the network's output is in units of the task's ordinary action, or is the action."""
    log_std: float = -0.3
    """Log of the first exploration noise, in units of the task's ordinary action."""


class GroundedSettings(Section):
    play_episodes: Annotated[int, Field(ge=LEAST_PLAY)] = 200
    """The most episodes of play to use."""
    refilm: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    """The share of those that a simulated robot keeps back, to film its half-learnt policy."""
    most_cameras: Count = 6
    """Where something moves in more cameras, only so many get an encoder, after a quick screen."""
    encoder_steps: Count = 1000
    """Gradient steps for each camera's encoder. A noisy camera gets three times as many."""
    blur: NonNegative = 1.4
    """Noise added to both sides of the discriminator, in units of the encoder's own error."""
    steps: Count = 20
    """Gradient steps for each view's discriminator in a round."""
    learning_rate: Positive = 4.5e-3
    """The discriminators' learning rate."""
    gradient_penalty: NonNegative = 0.008
    """Weight of the penalty on the discriminators' slope."""


class ImageSettings(Section):
    epochs: Count = 10
    """Passes of an image discriminator over the learner's episodes, and as many of the expert's."""
    batch_size: Count = 128
    """Pairs of frames from each side in a gradient step."""
    learning_rate: Positive = 2e-4
    """The image discriminators' learning rate."""
    label_noise: Annotated[float, Field(ge=0, le=0.5)] = 0.1
    """How far uniform noise may move a label from 0 or 1 towards the other."""
    spectral_norm: Literal["table", "always", "never"] = "table"
    """Spectral normalisation of every layer. The paper's tables have it for 1-D frames only."""
    flip: Literal["table", "always", "never"] = "table"
    """Whether half of the batches are mirrored. The paper's tables do so for 2-D frames only."""
    replay: bool = True
    """Whether old demonstrations are trained on again, or only those of the same iteration."""


class StrategySettings(Section):
    exploration: NonNegative = 1.0
    """The c of `ucb`: how much it favours cameras that it has seldom chosen."""
    memory: Share = 0.9
    """The α of `dissimilarity`: the weight of a camera's old features against its new ones."""
