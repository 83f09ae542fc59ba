import time
from pathlib import Path

import pytest
import rclpy
from rclpy.executors import SingleThreadedExecutor

from atpil_ros.config import load_settings
from atpil_ros.nodes import graph


@pytest.fixture
def namespace(request):
    return f"test_{abs(hash(request.node.name))}"


@pytest.fixture
def start(spawn, root, quick, namespace, tmp_path):
    """Start a node's executable as a process of its own, as `ros2 launch` does."""

    def start_node(name, *extra, **overrides):
        settings = load_settings("point_active", quick | {"namespace": namespace} | overrides)
        arguments = graph.ros_arguments(settings, out=tmp_path / "run")
        return spawn(root / "scripts" / name, "--ros-args", *arguments, *extra)

    return start_node


class Observer:
    """A plain rclpy node in the graph's namespace."""

    def __init__(self, namespace, context):
        self.node = rclpy.create_node("observer", namespace=namespace, context=context)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(self.node)

    def until(self, done, seconds=90):
        deadline = time.monotonic() + seconds
        while not done():
            assert time.monotonic() < deadline, "timed out"
            self.executor.spin_once(timeout_sec=0.02)

    def listen(self, kind, topic, qos):
        received = []
        self.node.create_subscription(kind, topic, received.append, qos)
        return received

    def call(self, kind, service, **fields):
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.until(future.done, seconds=30)
        self.node.destroy_client(client)
        return future.result()


@pytest.fixture
def observer(namespace):
    context = rclpy.Context()
    context.init(args=[])
    watcher = Observer(namespace, context)
    yield watcher
    watcher.node.destroy_node()
    context.shutdown()


@pytest.fixture
def short_lease(monkeypatch):
    """Have Fast DDS forget a killed process after 2 s, in place of 20."""
    for name in ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"):
        monkeypatch.setenv(name, str(Path(__file__).with_name("short_lease.xml")))
