"""The graph's nodes and names, written once for `ros2 launch` and `atpil train`. Needs no ROS."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from atpil_ros.config import PARAMETERS, flatten, parse_yaml, read_config
from atpil_ros.footage.take import SECOND
from atpil_ros.rigs.cameras import origin, origins
from atpil_ros.settings import Settings

WORLD, SELECTOR, LEARNER = "world", "perspective_selector", "learner"
PLAYER, POLICY, LOOKOUT, ROBOT = "player", "policy", "lookout", "simulated_robot"
TRIAL = "trial"
"""The policy node, with episodes and a score. Only `atpil eval` hosts it."""
NODES = {
    WORLD: "atpil_ros.nodes.world:WorldNode",
    SELECTOR: "atpil_ros.nodes.selector:SelectorNode",
    LEARNER: "atpil_ros.nodes.learner:LearnerNode",
    PLAYER: "atpil_ros.nodes.player:PlayerNode",
    POLICY: "atpil_ros.nodes.policy:PolicyNode",
    TRIAL: "atpil_ros.nodes.trial:TrialNode",
    LOOKOUT: "atpil_ros.nodes.lookout:LookoutNode",
    ROBOT: "atpil_ros.nodes.robot:RobotNode",
}
"""Each node's name, which is also that of its executable, and its class."""

EPISODES = "episodes"
JOINT_STATES = "joint_states"
COMMANDS = "commands"
EXPECTING = "expecting"
MARKS = "marks"
"""A graph's own episode markers, which no other graph must take for its own."""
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
    """Return the nodes that a deployment needs. It lasts as long as the last of them."""
    needed = {LOOKOUT: settings.robot.look, POLICY: True, ROBOT: not settings.robot.command_topic}
    return [name for name in needed if needed[name]]


def object_topic(name: str) -> str:
    return f"{LOOKOUT}/{name}"


def camera_topic(camera: str) -> str:
    return f"{camera}/image_raw"


def ros_arguments(settings: Settings, **own: object) -> list[str]:
    """Return what follows `--ros-args` on each node's command line, with their `own` text too."""
    values = flatten(settings.model_dump(exclude_defaults=True))
    values |= {key: str(value) for key, value in own.items()}
    # A namespace for each graph, so that two runs on one machine cannot hear each other.
    namespace = settings.namespace or f"atpil_{os.getpid()}"
    return [*_assignments(values), "-r", f"__ns:=/{namespace}"]


def with_configs_read(arguments: Sequence[str], name: str) -> list[str]:
    """Read each `--params-file` as the CLI would, unless it is addressed to this node by name.

    ROS ignores a file that is keyed to another name, and refuses a list such as [1, 0.5].
    """
    result, words = [], iter(arguments)
    for word in words:
        path = next(words, "") if word == "--params-file" else None
        if path is None:
            result.append(word)
        elif _is_addressed_to(path, name):
            result += [word, path]
        else:
            result += _assignments(read_config(path))
    return result


def _is_addressed_to(path: str, name: str) -> bool:
    content = parse_yaml(Path(path), path)
    keys = flatten(content) if isinstance(content, dict) else {}
    return any(re.search(rf"\b{name}\.{PARAMETERS}\.", key) for key in keys)


def _assignments(values: Mapping[str, Any]) -> list[str]:
    words = []
    for key, value in values.items():
        if isinstance(value, list) and set(map(type, value)) == {int, float}:
            value = list(map(float, value))
        # Quoted, or ROS would read Point's perspective y as true and a folder named 1 as a number.
        if value != []:
            words += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False, default=str)}"]
    return words
