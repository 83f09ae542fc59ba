"""The simulated world, and bags, as a node."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float64MultiArray, Header

from atpil_ros.errors import AtpilError
from atpil_ros.footage.framing import Framing
from atpil_ros.footage.take import Kind, Take
from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.requests import Answerer
from atpil_ros.rigs.cameras import origin, origins
from atpil_ros.rigs.direct import DirectRig
from atpil_ros.seeding import stream
from atpil_ros.tasks.motion import Motion

IDLE_PERIOD = 0.01
MOST_FRAMES = 4000
"""In one episode. The middleware queues 5,000 messages."""


class WorldNode(AtpilNode):
    """Serves one episode at a time, on request and as fast as it is asked.

    Between episodes its cameras keep running, as real ones would. That lets a viewer look, and
    tells a new subscriber that its link works before a frame that matters is sent.
    """

    def __init__(self) -> None:
        super().__init__(graph.WORLD)
        self._rig = DirectRig(self.task, self.settings, self.cameras)
        self._rng = stream(self.settings.seed, "idle")
        self._robot = self.task.start(1, self._rng)[0]
        self._now = self._start = self._number = 0
        self._kind, self._greeting = "", False
        self._framings: dict[str, Framing] = {}
        self._takes: Iterator[Take] = iter(())
        """The rest of a series that nobody drives. It is simulated at once, which is quicker."""
        self._driven: list[np.ndarray] = []
        """The robot's states so far, while it is being driven."""

        self._images = {
            view: self.advertise(Image, graph.camera_topic(view), messages.LOSSLESS)
            for view in self.cameras
        }
        self._boundaries = self.advertise(Header, graph.EPISODES, messages.BOUNDARIES)
        self._joints = self.advertise(JointState, graph.JOINT_STATES, messages.LOSSLESS)
        self.subscribe(Float64MultiArray, graph.COMMANDS, self._drive, messages.LOSSLESS)
        self._learner = Answerer(self, self._serve)
        self.create_timer(IDLE_PERIOD, self._idle)

    def _serve(self, request: dict[str, Any]) -> None:
        self._driven, self._greeting = [], request.get("hello", False)
        if "hello" in request:
            self._learner.reply()
        else:
            self._rig.seek(request["done"])
            self._framings = {view: Framing(*box) for view, box in request["framings"].items()}
            if "count" in request:
                self._takes = self._rig.record(request["record"], self._framings, request["count"])
            self._record(request["record"])

    def _record(self, kind: Kind) -> None:
        if kind != "demonstration" and origin(self.settings, kind) == "simulated":
            (self._number,), (self._robot,) = self._rig.simulated.begin(1)
            self._begin(kind)
            self._motion = Motion(self.task, self._robot[None], self._rig.simulated.deviation)
            self._driven.append(self._robot)
            self._publish_joints(self._robot, self._now)
        elif take := next(self._takes, None):
            self._begin(kind)
            for time, state in take.robot or ():
                self._publish_joints(state, self._start + time)
            self._end(take, len(take.robot or ()))
        else:
            self._learner.reply()

    def _drive(self, command: Float64MultiArray) -> None:
        task, numbers = self.task, np.array(command.data)
        steps, rest = divmod(len(numbers), task.action_size)
        left = task.horizon + 1 - len(self._driven) if self._driven else 0
        if rest or not 0 < steps <= left or np.isnan(numbers).any():
            self.get_logger().warning(
                f"ignored a command: it needs {task.action_size} numbers a step, and an episode",
                throttle_duration_sec=5,
            )
            return
        self._driven += [self._motion.step(action)[0] for action in numbers.reshape(steps, 1, -1)]
        self._robot = self._driven[-1]
        for state in self._driven[-steps:]:
            self._now += task.step_time
            self._publish_joints(state, self._now)
        if steps == left:
            states, self._driven = np.array(self._driven), []
            clips = self._rig.simulated.film(self._number, states, self._framings)
            self._end(Take(task.duration, clips), len(states))

    def _begin(self, kind: Kind) -> None:
        self._kind = kind
        self.report(f"last episode: {kind}")
        self._now = self._start = self._now + graph.PAUSE
        self._boundaries.publish(messages.header(self._start, f"{kind}/start"))

    def _end(self, take: Take, states: int) -> None:
        frames = {view: len(clip) for view, clip in take.clips.items()}
        if sum(frames.values()) > MOST_FRAMES:
            raise AtpilError(
                f"an episode has {sum(frames.values())} frames, and the graph carries at most "
                f"{MOST_FRAMES}. If it is really one episode, train with --direct."
            )
        for view, clip in take.clips.items():
            for image in messages.to_images(clip.shifted(self._start), view):
                self._images[view].publish(image)
        end = self._start + take.duration
        self._boundaries.publish(messages.header(end, f"{self._kind}/end"))
        self._now = end + graph.PAUSE
        sent = [(time, values.tolist()) for time, values in take.commands or ()]
        self._learner.reply(frames=frames, states=states, commands=sent)

    def _idle(self) -> None:
        if self._driven:
            return
        self._now += self.task.step_time
        if self._greeting:
            self._publish_joints(self._robot, self._now)
        for view, publisher in self._images.items():
            if publisher.get_subscription_count():
                frame = np.zeros((1, 1, 3), np.uint8)
                if "simulated" in origins(self.settings):
                    (frame,) = self._rig.simulated.look(view, self._robot[None], self._rng)
                publisher.publish(messages.to_image(frame, self._now, view))

    def _publish_joints(self, state: np.ndarray, stamp: int) -> None:
        self._joints.publish(messages.to_joint_state(self.task, state, stamp))
