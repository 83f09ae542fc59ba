"""The graph as a launch description."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from atpil_ros.config import ANY_NAME, fields, load_settings, parse_overrides
from atpil_ros.errors import AtpilError
from atpil_ros.nodes import graph
from atpil_ros.rigs.cameras import rig_cameras
from atpil_ros.runs.folder import RunFolder, new_run_path
from atpil_ros.tasks import make_task

SETTINGS = {key: field.description for key, field in fields() if ANY_NAME not in key}


def describe_launch(launch_file: str) -> LaunchDescription:
    """Describe a launch file that is named after its config. Every setting is an argument."""
    name = Path(launch_file).name
    config = name.removesuffix(".launch.py")
    return LaunchDescription(
        [
            DeclareLaunchArgument("config", default_value=config, description="A name or a path."),
            DeclareLaunchArgument("out", default_value="", description="A new folder for the run."),
            *(
                DeclareLaunchArgument(key, default_value="", description=description)
                for key, description in SETTINGS.items()
            ),
            OpaqueFunction(function=_nodes, args=[name]),
        ]
    )


def _nodes(context: LaunchContext, launch_file: str) -> list[Node]:
    """Check everything first, so that a fault gives one message and starts no process."""
    given = context.launch_configurations
    # A mistyped argument is a fault, but those of a launch file that includes ours are not.
    ours = any(Path(word).name == launch_file for word in sys.argv)
    typed = {word.partition(":=")[0] for word in context.argv} if ours else set()
    keys = [key for key in given if key in {*SETTINGS, *typed} - {"config", "out"} and given[key]]
    overrides = parse_overrides([f"{key}:={given[key]}" for key in keys], ":=")
    settings = load_settings(given["config"], overrides)
    rig_cameras(make_task(settings.task), settings)
    out = new_run_path(settings, given["out"])
    return [
        Node(
            package="atpil_ros",
            executable=name,
            exec_name=name,
            prefix=shlex.quote(sys.executable),
            ros_arguments=graph.ros_arguments(settings, out),
            output="screen",
            on_exit=_ending(name, out),
        )
        for name in graph.node_names(settings)
    ]


def _ending(name: str, out: Path) -> Callable[[Any, LaunchContext], Shutdown | None]:
    def on_exit(event: Any, context: LaunchContext) -> Shutdown | None:
        if context.is_shutdown:
            return None
        if name == graph.LEARNER and event.returncode == 0 and (out / RunFolder.SUMMARY).exists():
            return Shutdown(reason="training is done")
        # Only an exception makes `ros2 launch` exit with an error.
        raise AtpilError(f"the {name} node ended before training did (status {event.returncode}).")

    return on_exit
