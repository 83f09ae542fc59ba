"""The graph's nodes and names, written once for `ros2 launch` and `atpil train`. Needs no ROS."""

import json
import os
from functools import partial

from atpil_ros.config import flatten
from atpil_ros.footage.take import SECOND
from atpil_ros.rigs.cameras import origin, origins
from atpil_ros.settings import Settings

WORLD, SELECTOR, LEARNER = "world", "perspective_selector", "learner"
PLAYER, POLICY, LOOKOUT, ROBOT = "player", "policy", "lookout", "simulated_robot"
NODES = {
    WORLD: "atpil_ros.nodes.world:WorldNode",
    SELECTOR: "atpil_ros.nodes.selector:SelectorNode",
    LEARNER: "atpil_ros.nodes.learner:LearnerNode",
    PLAYER: "atpil_ros.nodes.player:PlayerNode",
    POLICY: "atpil_ros.nodes.policy:PolicyNode",
    LOOKOUT: "atpil_ros.nodes.lookout:LookoutNode",
    ROBOT: "atpil_ros.nodes.robot:RobotNode",
}
"""Each node's name, which is also that of its executable, and its class."""

EPISODES = "episodes"
JOINT_STATES = "joint_states"
COMMANDS = "commands"
EXPECTING = "expecting"
FEED = f"{SELECTOR}/image_raw"
PAUSE = SECOND
"""Simulated time before and after each episode, which keeps other frames out of it."""


def node_names(settings: Settings) -> list[str]:
    """Return the nodes that a run needs."""
    needed = {WORLD: origins(settings) != {"live"}, SELECTOR: True, LEARNER: True}
    return [name for name in needed if needed[name]] + players(settings)


def players(settings: Settings) -> list[str]:
    """Return the player, if a real robot is to move itself."""
    return [PLAYER] if settings.robot.command_topic and origin(settings, "play") == "live" else []


def deployment_names(settings: Settings) -> list[str]:
    needed = {POLICY: True, LOOKOUT: settings.robot.look, ROBOT: not settings.robot.command_topic}
    return [name for name in needed if needed[name]]


def object_topic(name: str) -> str:
    return f"{LOOKOUT}/{name}"


def camera_topic(camera: str) -> str:
    return f"{camera}/image_raw"


def ros_arguments(settings: Settings, **own: object) -> list[str]:
    """Return what follows `--ros-args` on each node's command line, with their `own` text too."""
    values = flatten(settings.model_dump(exclude_defaults=True))
    values |= {key: str(value) for key, value in own.items()}
    # Quoted, or ROS would read Point's perspective y as true and a folder named 1 as a number.
    quote = partial(json.dumps, ensure_ascii=False)
    assignments = [f"{key}:={quote(value)}" for key, value in values.items()]
    arguments = [word for assignment in assignments for word in ("-p", assignment)]
    # A namespace for each graph, so that two runs on one machine cannot hear each other.
    namespace = settings.namespace or f"atpil_{os.getpid()}"
    return [*arguments, "-r", f"__ns:=/{namespace}"]
