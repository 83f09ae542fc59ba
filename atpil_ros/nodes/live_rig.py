"""Episodes of a real robot, as the learner sees them. It only listens, and commands nothing."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from atpil_ros.bags.messages import COMMAND, HEADER, IMAGE, JOINT_STATE, PLACE_TYPES
from atpil_ros.errors import CameraLost, warn_once
from atpil_ros.footage.assembly import Assembler
from atpil_ros.footage.framing import Framing
from atpil_ros.footage.matching import Sample
from atpil_ros.footage.take import SECOND, Kind, Take, stamp_of
from atpil_ros.learning.interfaces import Rig
from atpil_ros.nodes import graph, messages
from atpil_ros.nodes.base import AtpilNode
from atpil_ros.nodes.following import LOOK_SECONDS, Follower
from atpil_ros.nodes.remote_selector import RemoteSelector
from atpil_ros.tasks.task import Actor

OUTAGE = SECOND
"""A camera that is silent for longer during an episode has died, and not just dropped frames."""
PATIENCE = 5.0
"""Seconds after which a topic with no publisher is not just slow to be discovered."""

log = logging.getLogger("atpil")


class LiveRig(Rig):
    """Waits for episodes for as long as the cameras run, since people take their time."""

    def __init__(self, node: AtpilNode, selector: RemoteSelector):
        self._node, self._selector = node, selector
        self._last_frame: dict[str, float] = {}
        self._done: Mapping[Kind, int] = {}
        self._played_back, self._made = False, time.monotonic()
        self.views = list(node.cameras)

    def record(
        self, kind: Kind, framings: Mapping[str, Framing], count: int, actor: Actor | None = None
    ) -> Iterator[Take]:
        node, wanted = self._node, "play" if kind == "preview" else kind
        self._last_frame = dict.fromkeys(framings, time.monotonic())
        assembler = Assembler(node.task, wanted, node.settings.clock, self._last_frame)
        had_any = any(self._done.get(counted) for counted in (kind, wanted))
        with ExitStack() as stack:
            followers = [stack.enter_context(closing(f)) for f in self._follow(assembler, wanted)]
            stack.enter_context(self._selector.feeds(kind, framings, live=True))
            expected, looked = -1, 0.0
            while count > 0:
                if time.monotonic() > looked + LOOK_SECONDS:
                    looked = time.monotonic()
                    self._look(followers, wanted)
                    if not self._carry_on(kind, had_any):
                        return
                # A person may start only once the markers have somewhere to go.
                if expected < assembler.episodes and followers[0].type:
                    expected = assembler.episodes
                    self._selector.expect(wanted)
                node.spin()
                for take in map(_without_outages, list(assembler.ready(time.time_ns()))):
                    if take.clips and count > 0:
                        had_any, count = True, count - 1
                        yield take
                    elif take.clips and kind == "preview":
                        warn_once(
                            "the first play only shows where things move, and what went beyond "
                            "that is not used. The play that is learnt from begins now."
                        )

    def seek(self, done: Mapping[Kind, int]) -> None:
        self._done = dict(done)

    def _follow(self, assembler: Assembler, kind: str) -> list[Follower]:
        node, settings = self._node, self._node.settings

        def mark(marker: Header, received: int) -> None:
            assembler.mark(marker.frame_id, Sample(received, stamp_of(marker)))

        def add_frame(image: Image, received: int) -> None:
            view, load = image.header.frame_id, partial(messages.from_image, image)
            if view in self._last_frame:
                self._last_frame[view] = time.monotonic()
                assembler.add_frame(view, Sample(received, stamp_of(image.header), load))

        def place(name: str, message: Any, _received: int) -> None:
            assembler.joints.place(name, message)

        followers = [
            Follower(node, graph.MARKS, [HEADER], mark),
            Follower(node, settings.episodes_topic, [HEADER], mark),
            Follower(node, graph.FEED, [IMAGE], add_frame),
        ]
        # A person may drive the robot as the expert, and its joints are then the expert's states.
        if kind == "play":
            followers.append(
                Follower(node, settings.joint_states_topic, [JOINT_STATE], assembler.add_joints)
            )
            add_command = partial(assembler.add_command, settings.robot.joints)
            followers.append(
                Follower(node, settings.play_commands, [COMMAND], add_command, optional=True)
            )
            followers += [
                Follower(node, topic, PLACE_TYPES, partial(place, name), latched=True)
                for name, topic in settings.objects.items()
            ]
        return followers

    def _look(self, followers: list[Follower], kind: str) -> None:
        for follower in followers:
            follower.look()
        topic = self._node.settings.joint_states_topic
        publishers = self._node.count_publishers(topic)
        if kind == "play" and not publishers and time.monotonic() > self._made + PATIENCE:
            warn_once(f"{topic} has no publisher, and play needs it. Check 'joint_states_topic'.")
        if kind == "play" and publishers > 1:
            warn_once(f"{topic} has several publishers. Each joint must come from only one.")

    def _carry_on(self, kind: Kind, had_any: bool) -> bool:
        """Deal with the camera that has been silent for longest, if that is too long."""
        node, silences = self._node, self._last_frame
        playing = node.count_publishers(node.settings.episodes_topic) > 0
        self._played_back |= playing
        view = min(silences, key=silences.__getitem__)
        silent = time.monotonic() - silences[view]
        if silent <= node.settings.timeout:
            late = silent > OUTAGE / SECOND
            node.report(f"camera '{view}' is silent" if late else f"watching {kind}", not late)
            return True
        cause = self._selector.explain_silence(view)
        if had_any and time.monotonic() - max(silences.values()) < OUTAGE / SECOND:
            log.warning(f"{cause} Going on with the other cameras.")
            del silences[view]
            self._selector.give_up(view)
            return True
        if had_any and self._played_back and not playing:
            log.warning(f"{cause} The playback has ended: going on with the episodes so far.")
            return False
        raise CameraLost(view, cause)


def _without_outages(take: Take) -> Take:
    whole = {}
    for view, clip in take.clips.items():
        moments = np.concatenate([[0], clip.times.clip(0, take.duration), [take.duration]])
        if np.diff(moments).max() <= OUTAGE:
            whole[view] = clip
        else:
            log.warning(f"camera '{view}' went silent during an episode, so its part is discarded.")
    return replace(take, clips=whole)
