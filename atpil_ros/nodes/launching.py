"""The graph as a launch description."""

import shlex
import sys
from collections.abc import Callable
from functools import partial
from operator import eq
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from atpil_ros.config import ANY_NAME, fields, import_paths, load_settings, parse_overrides
from atpil_ros.errors import AtpilError
from atpil_ros.nodes import graph
from atpil_ros.rigs.cameras import rig_cameras
from atpil_ros.runs import trust
from atpil_ros.runs.deployment import RUN, deployment_settings
from atpil_ros.runs.folder import RunFolder, new_run_path
from atpil_ros.tasks import task_of

SETTINGS = {key: field.description for key, field in fields() if ANY_NAME not in key}
TRUST = {"trust": "The code that a stranger's run may import, with commas between."}
TRAINING = {
    "config": "A name or a path.",
    "out": "A new folder for the run.",
    "resume": "In place of both, the folder of a run to go on with.",
} | TRUST
DEPLOYMENT = RUN | {"config": "A file with a real robot's topics and limits."} | TRUST
MOST_RESPAWNS = 20

Nodes = Callable[[dict[str, str], dict[str, Any]], list[Node]]


def describe_launch(launch_file: str) -> LaunchDescription:
    """Describe a launch file that trains, and is named after its config."""
    config = Path(launch_file).name.removesuffix(".launch.py")
    return _describe(launch_file, TRAINING, _training_nodes, config)


def describe_deployment(launch_file: str) -> LaunchDescription:
    return _describe(launch_file, DEPLOYMENT, _deployment_nodes, "")


def _describe(
    launch_file: str, own: dict[str, str], nodes: Nodes, config: str
) -> LaunchDescription:
    """Every setting is an argument. All are checked first, so that a fault starts no process."""

    def start(context: LaunchContext) -> list[Node]:
        given = context.launch_configurations
        # A mistyped argument is a fault, but those of a launch file that includes ours are not.
        ours = any(Path(word).name == Path(launch_file).name for word in sys.argv)
        typed = {word.partition(":=")[0] for word in context.argv} if ours else set()
        keys = [key for key in given if key in {*SETTINGS, *typed} - own.keys() and given[key]]
        return nodes(given, parse_overrides([f"{key}:={given[key]}" for key in keys], ":="))

    arguments = [
        DeclareLaunchArgument(key, default_value=config * (key == "config"), description=text)
        for key, text in (own | SETTINGS).items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])


def _training_nodes(given: dict[str, str], overrides: dict[str, Any]) -> list[Node]:
    if given["resume"]:
        if overrides or given["out"]:
            raise AtpilError("resume takes its settings from the run's config.yaml alone.")
        folder = RunFolder(Path(given["resume"]).expanduser().absolute())
        settings = folder.settings_to_resume(given["trust"].split(","))
        # Even for a finished run, the selector would load its strategy.
        trust.require(folder.path, import_paths(settings), given["trust"].split(","))
        arguments = graph.ros_arguments(settings, resume=folder.path)
    else:
        settings = load_settings(given["config"], overrides)
        folder = RunFolder(new_run_path(settings, given["out"]))
        arguments = graph.ros_arguments(settings, out=folder.path)
    rig_cameras(task_of(settings), settings)
    options: dict[str, dict[str, Any]] = {
        graph.LEARNER: {"on_exit": _ending(graph.LEARNER, lambda: folder.finished)},
        graph.PLAYER: {"on_exit": _ending(graph.PLAYER, lambda: False)},
    }
    # The learner heals when another node comes back, and stops by itself if it does not.
    healing = {"respawn": True, "respawn_max_retries": MOST_RESPAWNS}
    return [_node(n, arguments, **options.get(n, healing)) for n in graph.node_names(settings)]


def _deployment_nodes(given: dict[str, str], overrides: dict[str, Any]) -> list[Node]:
    if not given["run"]:
        raise AtpilError("name the run to deploy, as run:=FOLDER.")
    run = RunFolder(Path(given["run"]).expanduser().absolute())
    settings = deployment_settings(run, given["config"], overrides, given["trust"].split(","))
    arguments = graph.ros_arguments(settings, run=run.path)
    return [
        _node(name, arguments, on_exit=_ending(name, partial(eq, name, graph.ROBOT)))
        for name in graph.deployment_names(settings)
    ]


def _node(name: str, arguments: list[str], **options: Any) -> Node:
    return Node(
        package="atpil_ros",
        executable=name,
        exec_name=name,
        prefix=shlex.quote(sys.executable),
        ros_arguments=arguments,
        output="screen",
        **options,
    )


def _ending(name: str, done: Callable[[], bool]) -> Callable[[Any, LaunchContext], Shutdown | None]:
    def on_exit(event: Any, context: LaunchContext) -> Shutdown | None:
        if context.is_shutdown:
            return None
        if event.returncode == 0 and done():
            return Shutdown(reason=f"the {name} node is done")
        # Only an exception makes `ros2 launch` exit with an error.
        raise AtpilError(f"the {name} node ended before its work did (status {event.returncode}).")

    return on_exit
