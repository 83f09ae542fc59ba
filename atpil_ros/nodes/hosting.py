"""Runs nodes in this process: all of them for `atpil train`, or one for `ros2 launch`."""

import os
import pkgutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from atpil_ros.errors import AtpilError
from atpil_ros.nodes import graph
from atpil_ros.runs.folder import RunFolder
from atpil_ros.settings import Settings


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


def host_graph(settings: Settings, out: Path) -> None:
    """Train with the whole graph on one executor."""
    with ros(["--ros-args", *graph.ros_arguments(settings, out)]):
        host(graph.node_names(settings))


def record_live(settings: Settings, kind: str, count: int, path: Path) -> None:
    with ros(["--ros-args", *graph.ros_arguments(settings, path)]):
        from rclpy.executors import SingleThreadedExecutor

        from atpil_ros.nodes.recorder import RecorderNode

        node, executor = RecorderNode(kind), SingleThreadedExecutor()
        executor.add_node(node)
        try:
            node.record(count, path)
        finally:
            node.destroy_node()


def host(names: Sequence[str]) -> RunFolder:
    """Run the named nodes until training ends or, without the learner, until interrupted."""
    from rclpy.executors import SingleThreadedExecutor

    executor = SingleThreadedExecutor()
    nodes = {}
    try:
        for name in names:
            nodes[name] = pkgutil.resolve_name(graph.NODES[name])()
            executor.add_node(nodes[name])
        if graph.LEARNER in nodes:
            folder: RunFolder = nodes[graph.LEARNER].run()
            return folder
        while True:
            executor.spin_once(timeout_sec=0.1)
    finally:
        for node in nodes.values():
            node.destroy_node()
