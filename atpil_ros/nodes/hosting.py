"""Runs nodes in this process: all of them for `atpil train`, or one for `ros2 launch`."""

import os
import pkgutil
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen
from typing import TYPE_CHECKING, Any

from atpil_ros.errors import AtpilError, Stopped
from atpil_ros.nodes import graph
from atpil_ros.settings import Settings
from atpil_ros.tasks import task_of

if TYPE_CHECKING:
    from rclpy.node import Node


@contextmanager
def ros(arguments: Sequence[str] = (), local: bool = True) -> Iterator[None]:
    """Start and stop rclpy. If `local`, discovery defaults to localhost."""
    try:
        import rclpy
        from rclpy.signals import SignalHandlerOptions
    except ImportError as error:
        raise AtpilError(
            f"this needs rclpy, which {sys.executable} cannot import ({error}). Source ROS 2, or "
            "run pip install '.[ros]' in the checkout. Training also runs without, with --direct."
        ) from None

    if local:
        os.environ.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    # Python's own handling of Ctrl-C also reaches a learner that is busy computing.
    rclpy.init(args=list(arguments), signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    finally:
        rclpy.try_shutdown()


@contextmanager
def spinning(*makers: "Callable[[], Node]") -> Iterator[list[Any]]:
    """Make nodes that share one executor, and destroy them afterwards."""
    from rclpy.executors import SingleThreadedExecutor

    executor, nodes = SingleThreadedExecutor(), []
    with ExitStack() as stack:
        for make in makers:
            nodes.append(node := make())
            stack.callback(node.destroy_node)
            executor.add_node(node)
        yield nodes


def host_graph(settings: Settings, path: Path, resume: bool = False) -> None:
    """Train with the whole graph on one executor, but for a player."""
    arguments = graph.ros_arguments(settings, **{"resume" if resume else "out": path})
    players = graph.players(settings)
    with _graph(arguments, players):
        host([name for name in graph.node_names(settings) if name not in players])


def record_live(settings: Settings, kind: str, count: int, path: Path) -> None:
    players = graph.players(settings) if kind == "play" else []
    with _graph(graph.ros_arguments(settings), players):
        from atpil_ros.nodes.recorder import RecorderNode

        with spinning(partial(RecorderNode, kind)) as (node,):
            node.record(count, path)


def host_deployment(settings: Settings, run: Path, scored: bool = False) -> dict[str, Any]:
    """Return the robot's score. On a real one that is not scored, run until interrupted."""
    *others, last = graph.deployment_names(settings)
    if scored and not task_of(settings).has_reward:
        raise AtpilError("the task has no reward, so its episodes cannot be scored.")
    last = graph.TRIAL if scored and last == graph.POLICY else last
    with _graph(graph.ros_arguments(settings, run=run), others):
        return dict(host([last]))


def host(names: Sequence[str]) -> Any:
    """Run the named nodes, and return what the last one's `run` does."""
    with spinning(*(pkgutil.resolve_name(graph.NODES[name]) for name in names)) as nodes:
        return nodes[-1].run()


@contextmanager
def _graph(arguments: list[str], apart: Sequence[str]) -> Iterator[None]:
    """Start rclpy, and the nodes that keep real time as processes that no other can hold up."""
    processes: dict[str, Popen[bytes]] = {}

    def notice(*_: object) -> None:
        for name, process in processes.items():
            if process.poll() not in (None, 0, -signal.SIGINT):
                raise Stopped(f"the {name} node has died (status {process.returncode}).")

    with ros(["--ros-args", *arguments]), ExitStack() as stack:
        for name in apart:
            command = [sys.executable, "-m", "atpil_ros.nodes.executable", name, "--ros-args"]
            # Leaving the context closes the pipe, on which the node ends.
            process = Popen([*command, *arguments], stdin=PIPE, stdout=2)
            processes[name] = stack.enter_context(process)
        if processes:
            stack.callback(signal.signal, signal.SIGCHLD, signal.signal(signal.SIGCHLD, notice))
        yield
