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
        self._clients = {}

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
        """Fast DDS drops a reply if the server has yet to discover the client, so ask again."""
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, service)
        client = self._clients[service]
        for _ in range(8):
            self.until(client.service_is_ready)
            future, patience = client.call_async(kind.Request(**fields)), time.monotonic() + 10
            while not future.done() and time.monotonic() < patience:
                self.executor.spin_once(timeout_sec=0.02)
            if future.done():
                return future.result()
        pytest.fail(f"{service} does not answer")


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
