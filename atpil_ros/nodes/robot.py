"""The simulated robot that a deployed policy drives by default, in real time."""

import time

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float64MultiArray

from atpil_ros.errors import AtpilError
from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.progress import track
from atpil_ros.rigs.simulated import SimulatedRig
from atpil_ros.robot.limits import Limits
from atpil_ros.robot.simulated import SimulatedRobot
from atpil_ros.runs.evaluation import Evaluator, Result
from atpil_ros.runs.trials import Trial
from atpil_ros.seeding import stream
from atpil_ros.tasks.motion import Deviation

SETTLING = 5
"""Periods for which the robot is held at each start, while its goal is put in place."""


class RobotNode(AtpilNode):
    """Runs the episodes of `atpil eval`, and scores them. It never waits for a command."""

    def __init__(self) -> None:
        super().__init__(graph.ROBOT)
        task, settings = self.task, self.settings
        self._evaluator = Evaluator.of(task, settings)
        self._robot = SimulatedRobot(
            task,
            Limits.of(task, settings.robot),
            self._evaluator.starts[0],
            Deviation.of(settings.mismatch),
        )
        self._rng = stream(settings.seed, "idle")
        views = self.cameras if settings.robot.look else {}
        self._rig = SimulatedRig(task, settings, views)
        self._images = {
            view: self.advertise(Image, graph.camera_topic(view), messages.RECENT) for view in views
        }
        for view in views:
            self._rig.look(view, self._robot.state[None], self._rng)  # Compiles the renderer.
        looked_for = task.object_joints if settings.robot.look else []
        self._told = [joint for joint in task.joints if joint not in looked_for]
        self._joints = self.advertise(JointState, graph.JOINT_STATES, messages.RECENT)
        self.subscribe(Float64MultiArray, graph.COMMANDS, self._take_command, messages.RECENT)
        self.subscribe(DiagnosticArray, "/diagnostics", self._take_status, messages.RECENT)
        self._next = time.monotonic()
        self._interruption = ""

    def run(self) -> Result:
        robot, task = self._robot, self.task
        deadline = time.monotonic() + self.settings.timeout
        while not robot.is_commanded(time.monotonic()):
            if time.monotonic() > deadline:
                raise AtpilError(f"waited {self.settings.timeout:g} s for a first command.")
            self._show()
        trials = []
        for start in track(list(self._evaluator.starts), "episodes"):
            robot.put(start)
            for _ in range(SETTLING):
                self._show()
            trials.append(trial := Trial([start], []))
            while not trial.is_over(task):
                if not robot.is_commanded(now := time.monotonic()):
                    self._interruption = self._interruption or "silent for a while"
                trial.actions.append(robot.step(now))
                trial.states.append(robot.state)
                self._show()
        if self._interruption:
            raise AtpilError(f"there is no score, since the gate was {self._interruption}.")
        earned = [trial.earned(task) for trial in trials if task.has_reward]
        return self._evaluator.score(float(np.mean(earned)) if earned else None)

    def _show(self) -> None:
        """Publish the state, and take commands until the period is over."""
        state, stamp = self._robot.state, self.get_clock().now().nanoseconds
        for view, publisher in self._images.items():
            if publisher.get_subscription_count():
                (frame,) = self._rig.look(view, state[None], self._rng)
                publisher.publish(messages.to_image(frame, stamp, view))
        self._joints.publish(messages.to_joint_state(self.task, state, stamp, self._told))
        commanded = self._robot.is_commanded(time.monotonic())
        self.report("commanded" if commanded else "no command: stopped by its timeout", commanded)
        self._next = max(self._next + self.task.period, time.monotonic() + self.task.period / 2)
        while (left := self._next - time.monotonic()) > 0:
            self.spin(left)

    def _take_command(self, message: Float64MultiArray) -> None:
        self._robot.command(list(message.data), time.monotonic())

    def _take_status(self, array: DiagnosticArray) -> None:
        policy = self.resolve_topic_name(graph.POLICY, only_expand=True)
        for status in array.status:
            if status.name == policy and status.level != status.OK:
                self._interruption = status.message
