"""The graph's nodes and names, written once for `ros2 launch` and `atpil train`. Needs no ROS."""

import json
import os
from functools import partial
from pathlib import Path

from atpil_ros.config import flatten
from atpil_ros.footage.take import SECOND
from atpil_ros.rigs.cameras import origins
from atpil_ros.settings import Settings

WORLD, SELECTOR, LEARNER = "world", "perspective_selector", "learner"
NODES = {
    WORLD: "atpil_ros.nodes.world:WorldNode",
    SELECTOR: "atpil_ros.nodes.selector:SelectorNode",
    LEARNER: "atpil_ros.nodes.learner:LearnerNode",
}
"""Each node's name, which is also that of its executable, and its class."""

EPISODES = "episodes"
JOINT_STATES = "joint_states"
COMMANDS = "commands"
FEED = f"{SELECTOR}/image_raw"
PAUSE = SECOND
"""Simulated time before and after each episode, which keeps other frames out of it."""


def node_names(settings: Settings) -> list[str]:
    """Return the nodes that a run needs: with a rig that is all live, not the world."""
    return [name for name in NODES if name != WORLD or origins(settings) != {"live"}]


def camera_topic(camera: str) -> str:
    return f"{camera}/image_raw"


def ros_arguments(settings: Settings, out: Path) -> list[str]:
    """Return what follows `--ros-args` on each node's command line."""
    values = flatten(settings.model_dump(exclude_defaults=True))
    # Quoted, or ROS would read Point's perspective y as true and a folder named 1 as a number.
    quote = partial(json.dumps, ensure_ascii=False)
    assignments = [f"{key}:={quote(value)}" for key, value in {**values, "out": str(out)}.items()]
    arguments = [word for assignment in assignments for word in ("-p", assignment)]
    # A namespace for each graph, so that two runs on one machine cannot hear each other.
    namespace = settings.namespace or f"atpil_{os.getpid()}"
    return [*arguments, "-r", f"__ns:=/{namespace}"]
