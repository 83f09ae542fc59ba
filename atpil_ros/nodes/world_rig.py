"""The world node's episodes, as the learner sees them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float64MultiArray, Header

from atpil_ros.errors import Stopped
from atpil_ros.footage.framing import UNTOUCHED, Framing
from atpil_ros.footage.take import Kind, Take, Track, stamp_of
from atpil_ros.learning.grounded.play import Play
from atpil_ros.learning.interfaces import Rig
from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.remote_selector import RemoteSelector
from atpil_ros.nodes.requests import Asker, wait
from atpil_ros.rigs.cameras import origin
from atpil_ros.robot.gate import Gate
from atpil_ros.robot.limits import Limits
from atpil_ros.settings.robot import RobotSettings
from atpil_ros.tasks.task import Actor

Stamped = dict[int, np.ndarray]


class WorldRig(Rig):
    """Gets its pixels from the selector, and matches them to episodes by stamp.

    The world says how many frames it sent, and an episode is not over until all have come.
    """

    def __init__(self, node: AtpilNode, selector: RemoteSelector):
        self._node, self._selector, self._task = node, selector, node.task
        self._world = Asker(node, graph.WORLD)
        self._frames: defaultdict[str, Stamped] = defaultdict(dict)
        self._states: Stamped = {}
        self._boundaries: dict[str, int] = {}
        self._listening = True
        self._done: Counter[Kind] = Counter()
        self._commands = node.advertise(
            Float64MultiArray, node.simulated_commands(), messages.LOSSLESS
        )
        # The world takes plain actions, even for position servos, and they rest at zero.
        self._limits = replace(Limits.of(node.task, RobotSettings()), command="effort")
        node.subscribe(Image, graph.FEED, self._take_frame, messages.LOSSLESS, raw=True)
        node.subscribe(JointState, graph.JOINT_STATES, self._take_state, messages.LOSSLESS)
        node.subscribe(Header, graph.EPISODES, self._take_boundary, messages.BOUNDARIES)
        self.views = list(node.cameras)

    def meet(self) -> None:
        self._world.meet()

    def connect(self) -> None:
        """Wait until every link has been seen to work. Nothing that is sent later can be lost."""
        self._world.ask(hello=True)
        self._forget()
        self._listening = True
        with self._selector.feeds("preview", dict.fromkeys(self.views, Framing()), live=False):
            wait(
                self._node,
                lambda: self._frames and self._states and self._commands.get_subscription_count(),
                f"the {graph.WORLD} node's topics",
            )
        self._world.ask(hello=False)
        self._listening = False

    def record(
        self, kind: Kind, framings: Mapping[str, Framing], count: int, actor: Actor | None = None
    ) -> Iterator[Take]:
        simulated = origin(self._node.settings, kind) == "simulated"
        count = count if simulated or kind != "preview" else 1
        return self._episodes(kind, [framings] * count, actor if simulated else None)

    def practise(self, framings: Sequence[Mapping[str, Framing]], actor: Actor) -> list[Take]:
        return list(self._episodes("practice", framings, actor))

    def seek(self, done: Mapping[Kind, int]) -> None:
        self._done = Counter(done)

    def _episodes(
        self, kind: Kind, framings: Sequence[Mapping[str, Framing]], actor: Actor | None
    ) -> Iterator[Take]:
        every = {view: framing for own in framings for view, framing in own.items()}
        from_bags = origin(self._node.settings, kind) == "bags"
        self._listening = True
        with self._selector.feeds(kind, every, live=False):
            for episode, own in enumerate(framings):
                self._forget()
                # Simulated cameras send whole frames, as real ones do.
                asked = dict(own) if from_bags else dict.fromkeys(own, UNTOUCHED)
                series = {} if episode else {"count": len(framings)}
                self._world.send(record=kind, framings=asked, done=self._done, **series)
                actions = self._drive(actor, episode) if actor else None
                sent = self._world.reply(patient=from_bags)
                if "frames" not in sent:
                    break
                self._done[kind] += 1
                take = self._collect(sent["frames"], sent["states"], actions)
                if sent["commands"]:
                    times, values = map(np.array, zip(*sent["commands"], strict=True))
                    take = replace(take, commands=Track(times, values))
                yield take if from_bags else take.framed(own)
        self._listening = False

    def _forget(self) -> None:
        for received in (self._frames, self._states, self._boundaries):
            received.clear()

    def _drive(self, actor: Actor, episode: int) -> np.ndarray:
        """The world waits for each command, so no state can be stale. It takes plain actions."""
        task, actions, start = self._task, [], self._boundary("start")
        unsent: list[float] = []
        gate = Gate(self._limits, {}, task.period, unsent.extend)
        # Play follows its plan whatever happens, so all its commands go in one message.
        planned = isinstance(actor, Play)
        for step, stamp in enumerate((start + task.times[:-1]).tolist()):
            if not (planned and step):
                state = self._state(stamp)
            actions.append(actor(state[None], slice(episode, episode + 1), step)[0])
            if not step:
                gate.place(state[task.actuated_indices])
                gate.arm(0)
            gate.command(actions[-1], step)
            if gate.mode != "armed":
                raise Stopped(f"the simulated robot was stopped: {gate.reason}.")
            if not planned or len(actions) == task.horizon:
                self._commands.publish(Float64MultiArray(data=unsent))
                unsent.clear()
        return np.array(actions)

    def _collect(self, frames: dict[str, int], states: int, actions: np.ndarray | None) -> Take:
        start, end = self._boundary("start"), self._boundary("end")

        def track(received: Stamped, count: int, name: str) -> Track:
            def stamps() -> list[int]:
                pause = graph.PAUSE // 2
                return sorted(stamp for stamp in received if start - pause < stamp < end + pause)

            wait(self._node, lambda: len(stamps()) == count, f"the rest of {name}")
            return Track(np.array(stamps()) - start, np.array([received[s] for s in stamps()]))

        clips = {
            view: track(self._frames[view], count, graph.camera_topic(view))
            for view, count in frames.items()
        }
        robot = track(self._states, states, graph.JOINT_STATES) if states else None
        return Take(end - start, clips, robot, actions)

    def _boundary(self, which: str) -> int:
        wait(self._node, lambda: which in self._boundaries, f"the {graph.WORLD} node")
        return self._boundaries[which]

    def _state(self, stamp: int) -> np.ndarray:
        wait(self._node, lambda: stamp in self._states, f"the {graph.WORLD} node's joints")
        return self._states[stamp]

    def _take_frame(self, image: bytes) -> None:
        if self._listening:
            view, stamp, frame = messages.from_serialised(image)
            self._frames[view][stamp] = frame

    def _take_state(self, message: JointState) -> None:
        self._states[stamp_of(message.header)] = np.array([*message.position, *message.velocity])

    def _take_boundary(self, boundary: Header) -> None:
        self._boundaries[boundary.frame_id.partition("/")[2]] = stamp_of(boundary)
