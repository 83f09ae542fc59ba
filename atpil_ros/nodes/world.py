"""The simulated world as a node."""

import numpy as np
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float64MultiArray, Header
from std_srvs.srv import Trigger

from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.seeding import stream
from atpil_ros.tasks.world import SimulatedWorld

IDLE_PERIOD = 0.01


class WorldNode(AtpilNode):
    """Runs one episode at a time, on request and as fast as it is asked.

    Between episodes it streams the resting robot, as real drivers would. That lets a viewer look,
    and tells a new subscriber that its link works before a frame that matters is sent.
    """

    def __init__(self) -> None:
        super().__init__(graph.WORLD)
        self._world = SimulatedWorld(self.task, self.settings)
        self._step = messages.step_nanoseconds(self.task)
        self._now = 0
        self._robot = self.task.start(1, stream(self.settings.seed, "rest"))[0]
        self._number = 0
        self._episode: list[np.ndarray] = []
        """The robot's states so far, while it is being driven."""

        self._cameras = {
            view: self.advertise(Image, graph.camera_topic(view), messages.LOSSLESS)
            for view in self.views
        }
        self._boundaries = self.advertise(Header, graph.EPISODES, messages.BOUNDARIES)
        self._joints = self.advertise(JointState, graph.JOINT_STATES, messages.RECENT)
        self.subscribe(Float64MultiArray, graph.COMMANDS, self._drive, messages.RECENT)
        self.create_service(Trigger, graph.DEMONSTRATE, self._demonstrate)
        self.create_service(Trigger, graph.RESET, self._reset)
        self.create_timer(IDLE_PERIOD, self._idle)

    def _demonstrate(self, _request: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        """Film the expert. Its states stay in this method."""
        (number,), (states,) = self._world.demonstrate(1)
        self._begin("demonstration")
        self._now += self.task.horizon * self._step
        self._publish_frames(number, states)
        self._mark("demonstration/end")
        reply.success = True
        return reply

    def _reset(self, _request: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        """Start an episode in which each command moves the robot one step."""
        (self._number,), (self._robot,) = self._world.begin(1)
        self._begin("robot")
        self._episode.append(self._robot)
        self._publish_joints()
        reply.success = True
        return reply

    def _drive(self, command: Float64MultiArray) -> None:
        action = np.array(command.data)
        if not self._episode or len(action) != self.task.action_size or np.isnan(action).any():
            self.get_logger().warning(
                f"ignored a command: it needs {self.task.action_size} numbers and an episode",
                throttle_duration_sec=5,
            )
            return
        self._robot = self.task.step(self._robot[None], action[None])[0]
        self._episode.append(self._robot)
        self._now += self._step
        self._publish_joints()
        if len(self._episode) > self.task.horizon:
            self._publish_frames(self._number, np.array(self._episode))
            self._mark("robot/end")
            self._episode = []

    def _idle(self) -> None:
        if not self._episode:
            self._now += self._step
            self._publish_joints()
            self._publish_frames(f"idle {self._now}", self._robot[None])

    def _begin(self, kind: str) -> None:
        self._episode = []
        self._now += self._step
        self._mark(f"{kind}/start")

    def _mark(self, boundary: str) -> None:
        self._boundaries.publish(messages.header(self._now, boundary))

    def _publish_joints(self) -> None:
        self._joints.publish(messages.to_joint_state(self.task, self._robot, self._now))

    def _publish_frames(self, number: int | str, states: np.ndarray) -> None:
        """Render the states, of which the last is the present, for each camera in use."""
        stamps = range(self._now - (len(states) - 1) * self._step, self._now + 1, self._step)
        for view, publisher in self._cameras.items():
            if publisher.get_subscription_count():
                (frames,) = self._world.film(view, [number], states[None])
                for stamp, frame in zip(stamps, frames, strict=True):
                    publisher.publish(messages.to_image(frame, stamp, view))
