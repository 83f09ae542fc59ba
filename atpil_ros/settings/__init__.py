"""Every setting, declared once. Config files, `--set`, ROS parameters and the docs read this."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from atpil_ros.settings.learning import (
    GroundedSettings,
    ImageSettings,
    PpoSettings,
    StrategySettings,
)
from atpil_ros.settings.rig import Camera, Faults
from atpil_ros.settings.robot import RobotSettings
from atpil_ros.settings.section import NAME, Count, Positive, RosName, Section, built_in_or_path
from atpil_ros.settings.task import Mismatch, Placement, Randomise

TASKS = ("reacher", "point")
STRATEGIES = ("information", "uniform", "ucb", "dissimilarity")
DISCRIMINATORS = ("grounded", "multiple", "single", "conditional", "film", "shared")


class Settings(Section):
    task: Annotated[str, built_in_or_path(TASKS, or_id=True)] = "reacher"
    """The robot and its work: reacher, point, your `module:Class`, or a Gymnasium MuJoCo id."""
    model: str = ""
    """The MJCF or URDF file of your own task. In a config, relative to that config."""
    expert: str = ""
    """The simulated expert, in place of the task's own: `module:function`, or an ONNX file."""
    horizon: Annotated[int, Field(ge=0, le=10_000)] = 0
    """Steps in an episode of training. By default the task's own, but at most 100 for an id."""
    scenario: Literal["easy", "duplicate", "adversarial"] = "easy"
    """Which of the paper's rigs to use (§6.5), where `cameras` is empty."""
    cameras: dict[RosName, Camera] = {}
    """A rig of your own, by camera name, in place of the scenario's."""
    whole_pixels: bool = False
    """Whether Point's markers snap to whole pixels, in place of shading those that they touch."""
    demos: str = ""
    """Bags of demonstrations: one with episode markers, or a folder with one for each episode.
    The path is relative to the working directory."""
    play: str = ""
    """Bags of the robot's own play, with the cameras and the joint states, laid out likewise."""
    simulate: bool = True
    """Whether what bags do not supply comes from the simulated world, or else from live topics."""
    joint_states_topic: str = "/joint_states"
    """Where a real robot's play has its joint states, live or in bags."""
    commands_topic: str = "/commands"
    """Where it has its commands, if anywhere, unless `robot.command_topic` says so."""
    episodes_topic: str = "/episodes"
    """Where episode markers are in bags, and where others may publish them live."""
    objects: dict[str, str] = {}
    """The PointStamped or PoseStamped topic of a task object that the joint states lack: goal."""
    clock: Literal["auto", "header", "receive"] = "auto"
    """What lines up real topics. By default their stamps, unless those are plainly unusable."""
    strategy: Annotated[str, built_in_or_path(STRATEGIES)] = "information"
    """How cameras are chosen: information, uniform, ucb, dissimilarity, or your `module:Class`."""
    discriminator: Annotated[str, built_in_or_path(DISCRIMINATORS)] = "grounded"
    """How the learner is compared with the expert: grounded; on images multiple, single,
    conditional, film or shared; or your `module:Class`."""
    reward_views: Literal["all", "chosen"] = "all"
    """Whether an episode's reward comes from all watched views, or from one that is chosen."""
    iterations: Count = 20
    """Iterations of the loop: watch, update the discriminator, improve the policy."""
    demos_per_iteration: Count = 20
    """Demonstrations watched in an iteration."""
    demos_per_choice: Count = 1
    """How many of those are watched before a camera is chosen again."""
    watch_all: bool = False
    """Whether each demonstration is seen through every camera, in place of the chosen one."""
    max_demos: Count = 100
    """No more demonstrations than this are watched."""
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    """Drives everything random."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where networks that see pixels run. `auto` gives a GPU only the 2-D image discriminators."""
    eval_episodes: Count = 200
    """Fresh episodes behind the closing score."""
    namespace: Annotated[str, Field(pattern=f"^({NAME}(/{NAME})*)?$")] = ""
    """The graph's ROS namespace. By default each run has its own, `atpil_<process id>`."""
    timeout: Positive = 30.0
    """Seconds that the learner waits for a silent node or camera before it gives up."""
    faults: Faults = Faults()
    mismatch: Mismatch = Mismatch()
    randomise: Randomise = Randomise()
    ppo: PpoSettings = PpoSettings()
    grounded: GroundedSettings = GroundedSettings()
    images: ImageSettings = ImageSettings()
    choosing: StrategySettings = StrategySettings()
    robot: RobotSettings = RobotSettings()
    place: Placement = Placement()

    def fitted(self, fit: Mapping[str, Any]) -> "Settings":
        """Return these with the world that a real robot's play has shown, to score in."""
        if not fit or (self.simulate and not self.play) or self.mismatch != Mismatch():
            return self
        return self.model_copy(update={"mismatch": Mismatch(**fit)})

    @property
    def task_name(self) -> str:
        """A short name that is fit for a file."""
        return re.sub(r"\W+", "_", self.task.rpartition(":")[2])

    @property
    def play_commands(self) -> str:
        """The topic on which a real robot's play has its commands."""
        return self.robot.command_topic or self.commands_topic
