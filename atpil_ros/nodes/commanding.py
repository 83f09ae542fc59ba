"""A node that commands a robot: it reads the state, and its only way out is the gate."""

import time
from functools import partial
from typing import Any

import numpy as np
from rclpy.duration import Duration
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64MultiArray
from std_srvs.srv import Trigger

from atpil_ros.bags.messages import PLACE_TYPES
from atpil_ros.footage.take import stamp_of
from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.following import ANNOUNCED_SECONDS, DISCOVERY_SECONDS, LOOK_SECONDS, Follower
from atpil_ros.robot.gate import Gate
from atpil_ros.robot.limits import Limits
from atpil_ros.robot.sensing import BadReading, Senses
from atpil_ros.robot.timing import Pace

ANY_PUBLISHER = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)


class CommandingNode(AtpilNode):
    """Calls `act` once in each of the task's periods, as soon as a joint state has come."""

    def __init__(self, name: str):
        super().__init__(name)
        task, robot, objects = self.task, self.settings.robot, self.object_topics()
        self.limits = Limits.of(task, robot)
        self.senses = Senses(task, objects)
        self._joints = task.actuated_indices
        self._labels = {joint: f"joint '{joint}'" for joint in self.senses.joints}
        self._labels |= {name: f"the {name} on {topic}" for name, topic in objects.items()}
        max_age = robot.max_age or max(2.5 * task.period, 0.1 if robot.command_topic else 1)
        max_ages = {
            label: robot.max_object_age if name in objects else max_age
            for name, label in self._labels.items()
        }
        self._brisk = f"joint states at {1 / task.period:g} Hz or more"
        self._button = f"any publisher of robot.emergency_topic, {robot.emergency_topic}"
        if robot.command_topic:
            max_ages |= {self._brisk: 1.0} | ({self._button: 1.0} if robot.emergency_topic else {})
        self._starting = not robot.command_topic
        """Whether the gate will arm itself, as it does once for the simulated robot."""
        self._pace = Pace(task.step_time)
        self._said = ""

        self._commands = self.advertise(
            Float64MultiArray, robot.command_topic or self.simulated_commands(), messages.RECENT
        )
        self.gate = Gate(self.limits, max_ages, task.period, self._send)
        self.closing.callback(self._shut_down)
        states = self.settings.joint_states_topic if robot.command_topic else graph.JOINT_STATES
        self.subscribe(JointState, states, self._take_state, ANY_PUBLISHER)
        # No one QoS both hears every kind of publisher and gets a stop that was latched earlier.
        for qos in (ANY_PUBLISHER, messages.RECENT, messages.LATCHED) * bool(robot.emergency_topic):
            self.subscribe(Bool, robot.emergency_topic, self._take_emergency, qos)
        self._followers = [
            Follower(self, topic, PLACE_TYPES, partial(self._take_place, name), latched=True)
            for name, topic in objects.items()
        ]
        self.create_service(Trigger, "~/arm", self._arm)
        self.create_service(Trigger, "~/disarm", self._disarm)
        self._settled = time.monotonic() + ANNOUNCED_SECONDS * bool(robot.emergency_topic)
        """Until then, a latched emergency stop may not have reached us."""
        self._looked, self._known_buttons = 0.0, 0
        self.create_timer(min(task.period, max_age / 2), self.tick)

    def object_topics(self) -> dict[str, str]:
        """Return the topic of each object that the joint states lack."""
        return self.settings.objects

    def act(self, state: np.ndarray) -> np.ndarray | None:
        """Return the task's action, or None to rest. It is called only while the gate is armed."""
        raise NotImplementedError

    def tick(self) -> None:
        now = time.monotonic()
        self.gate.watch(now)
        if now > self._looked + LOOK_SECONDS:
            self._looked = now
            for follower in self._followers:
                follower.look()
            if topic := self.settings.robot.emergency_topic:
                self._count_buttons(self.count_publishers(topic), now)
        status = f"{self.gate.mode}: {self.gate.reason}".removesuffix(": ")
        if status != self._said:
            self._said = status
            self.report(status, ok=self.gate.mode != "stopped")
            if self.gate.mode != "armed" and not self._starting:
                status += f". To move the robot, call {self.get_fully_qualified_name()}/arm"
            self.get_logger().info(status)

    def _count_buttons(self, buttons: int, now: float) -> None:
        if buttons > self._known_buttons:
            self._settled = max(self._settled, now + DISCOVERY_SECONDS)
        if buttons:
            self.gate.hear(self._button, now)
        self._known_buttons = buttons

    def _shut_down(self) -> None:
        self.gate.disarm("the node is shutting down", time.monotonic())
        self._commands.wait_for_all_acked(Duration(seconds=0.5))

    def _take_state(self, message: JointState) -> None:
        gate, state, now = self.gate, self.senses.state, time.monotonic()
        try:
            news = self.senses.read(message)
        except BadReading as fault:
            self._refuse(fault, now)
            return
        stamp = stamp_of(message.header) or time.time_ns()
        heard = now - self._pace.delay(stamp, time.time_ns())
        for joint in news:
            gate.hear(self._labels[joint], heard)
        gate.place(state[self._joints])
        if self._starting:
            self._starting = gate.arm(now) is not None
        due = bool(news) and self._pace.is_due(stamp)
        if due and self._pace.is_fast_enough():
            gate.hear(self._brisk, now)
        if due and gate.mode == "armed":
            action = self.act(state)
            if action is None:
                gate.rest(now)
            else:
                gate.command(self.task.to_command(self.limits.command, state, action), now)

    def _take_place(self, name: str, message: Any, _received: int) -> None:
        now = time.monotonic()
        try:
            if self.senses.place(name, message):
                self.gate.hear(self._labels[name], now)
        except BadReading as fault:
            self._refuse(fault, now)

    def _refuse(self, fault: BadReading, now: float) -> None:
        self.gate.stop(str(fault), now)
        self.get_logger().warning(str(fault), throttle_duration_sec=5)

    def _take_emergency(self, message: Bool) -> None:
        self._starting &= not message.data
        self.gate.emergency(message.data, time.monotonic())

    def _send(self, command: list[float]) -> None:
        self._commands.publish(Float64MultiArray(data=command))

    def _arm(self, _request: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        now = time.monotonic()
        early = "the emergency stop may not have been heard yet: ask again"
        fault = self.gate.arm(now) if now > self._settled else early
        reply.success, reply.message = fault is None, fault or "armed"
        return reply

    def _disarm(self, _request: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        self._starting = False
        self.gate.disarm("it was asked to", time.monotonic())
        reply.success, reply.message = True, "disarmed"
        return reply
