"""Episodes from bags."""

import logging
import math
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from atpil_ros.bags.messages import (
    COMMAND,
    COMPRESSED_IMAGE,
    HEADER,
    JOINT_STATE,
    PLACE_TYPES,
    SIMULATED_COMMANDS,
    is_episode_topic,
)
from atpil_ros.bags.reading import Bag, BagError, find_bags
from atpil_ros.bags.storage import Raw
from atpil_ros.errors import AtpilError, not_one_of, warn_once
from atpil_ros.footage.assembly import Assembler
from atpil_ros.footage.frames import FrameReader
from atpil_ros.footage.framing import Framing
from atpil_ros.footage.matching import Sample
from atpil_ros.footage.take import SECOND, Kind, Take, Track, stamp_of
from atpil_ros.learning.interfaces import Rig
from atpil_ros.rigs.bag_topics import camera_topics, find_topic
from atpil_ros.settings import Settings
from atpil_ros.settings.rig import Camera
from atpil_ros.tasks.task import Actor, Task

PREVIEW_FRAMES = 100
DECODED = 32
"""Compressed frames that are decoded together. Raw ones are too quick to share among threads, and
a live rig cannot afford such bursts."""
LOOK = SECOND // 20
"""How often to look for a finished episode, in the bag's time."""

log = logging.getLogger("atpil")


class RecordedRig(Rig):
    """Reads its bags once, from first to last, and decodes only the cameras that are asked for."""

    def __init__(
        self, task: Task, settings: Settings, cameras: Mapping[str, Camera], kind: Kind, path: str
    ):
        self._task, self._settings, self._cameras, self._kind = task, settings, cameras, kind
        self._source = path
        self._paths = find_bags(Path(path).expanduser())
        self._readers = {name: FrameReader(name, camera) for name, camera in cameras.items()}
        self._wanted: list[str] = []
        self._takes = self._read_all()
        self._read_so_far = self._next = 0
        self.views = list(cameras)

    def record(
        self, kind: Kind, framings: Mapping[str, Framing], count: int, actor: Actor | None = None
    ) -> Iterator[Take]:
        self._wanted[:] = framings
        for view, framing in framings.items():
            self._readers[view].framing = framing
        if kind == "preview":
            yield self._preview()
            return
        if self._next < self._read_so_far:
            self._takes = self._read_all()
            self._read_so_far = 0
        skipped = self._next - self._read_so_far
        for take in islice(self._takes, skipped, skipped + count):
            self._next = self._read_so_far
            yield take

    def seek(self, done: Mapping[Kind, int]) -> None:
        self._next = done.get(self._kind, 0)

    def _preview(self) -> Take:
        """Sample frames from all over the bags, so that no corner of the workspace is missed."""
        frames: dict[str, list[np.ndarray]] = {view: [] for view in self._wanted}
        places = np.sort(np.random.default_rng(0).random(PREVIEW_FRAMES)) * len(self._paths)
        for index in np.unique(places.astype(int)):
            with Bag(self._paths[index]) as bag:
                topics = camera_topics(bag, {view: self._cameras[view] for view in frames})
                for share in places[places.astype(int) == index] % 1:
                    unseen = {topic: view for view, topic in topics.items()}
                    start = bag.start + int(share * (bag.end - bag.start))
                    for topic, _, raw in islice(bag.messages(unseen, start), 8 * len(unseen)):
                        view = unseen.pop(topic, None)
                        if view and (message := _deserialize(bag, topic, raw)):
                            frame = self._readers[view].read(message)
                            frames[view] += [] if frame is None else [frame]
                        if not unseen:
                            break
        clips = {v: Track(np.arange(len(f)), np.stack(f)) for v, f in frames.items() if len(f) > 1}
        return Take(0, clips)

    def _read_all(self) -> Iterator[Take]:
        found = False
        for path in self._paths:
            with Bag(path) as bag:
                for warning in bag.warnings:
                    log.warning(warning)
                for take in self._read(bag):
                    found |= bool(take.clips)
                    self._read_so_far += 1
                    yield take
        if not found:
            raise AtpilError(
                f"{self._source} has no {self._kind} episode with frames in it. "
                "`atpil inspect` shows what it has."
            )

    def _read(self, bag: Bag) -> Iterator[Take]:
        settings = self._settings
        views = {topic: view for view, topic in camera_topics(bag, self._cameras).items()}
        batch = DECODED if any(bag.topics[topic].type == COMPRESSED_IMAGE for topic in views) else 1
        assembler = Assembler(self._task, self._kind, settings.clock, self._wanted, batch)
        markers = find_topic(bag, settings.episodes_topic)
        joints, commands, objects = None, None, {}
        if self._kind == "play":
            joints = _require(bag, settings.joint_states_topic, "joint_states_topic", JOINT_STATE)
            commands = find_topic(bag, settings.play_commands) or find_topic(
                bag, SIMULATED_COMMANDS
            )
            commands = commands if commands and bag.topics[commands].type == COMMAND else None
            objects = {
                _require(bag, topic, f"objects.{name}", *PLACE_TYPES): name
                for name, topic in settings.objects.items()
            }
        if markers and bag.topics[markers].messages:
            _require(bag, markers, "episodes_topic", HEADER)
        else:
            _refuse_stray_markers(bag)
            markers = None
            assembler.mark(f"{self._kind}/start", Sample(bag.start, 0))

        topics = [topic for topic in (*views, markers, joints, commands, *objects) if topic]
        looked = bag.start
        for topic, received, raw in bag.messages(topics):
            if (message := _deserialize(bag, topic, raw)) is None:
                continue
            if view := views.get(topic):
                load = partial(self._readers[view].read, message)
                assembler.add_frame(view, Sample(received, stamp_of(message.header), load))
            elif topic == joints:
                assembler.add_joints(message, received)
            elif topic == commands:
                assembler.add_command(settings.robot.joints, message, received)
            elif topic == markers:
                assembler.mark(message.frame_id, Sample(received, stamp_of(message)))
            else:
                assembler.joints.place(objects[topic], message)
            if received > looked + LOOK:
                looked = received
                yield from assembler.ready(received)
        if not markers:
            assembler.mark(f"{self._kind}/end", Sample(bag.end, 0))
        yield from assembler.ready(math.inf)


def _deserialize(bag: Bag, topic: str, raw: Raw) -> Any:
    try:
        return bag.deserialize(topic, raw)
    except BagError:
        warn_once(f"{bag.path}: malformed messages on {topic} are dropped.")
        return None


def _require(bag: Bag, wanted: str, setting: str, *types: str) -> str:
    fitting = [name for name, topic in bag.topics.items() if topic.type in types]
    topic = find_topic(bag, wanted)
    if topic is None or topic not in fitting:
        choice = not_one_of("topic", wanted, fitting) if fitting else f"it has no {types[0]} topic."
        raise AtpilError(f"{bag.path} does not fit the setting '{setting}': {choice}")
    return topic


def _refuse_stray_markers(bag: Bag) -> None:
    """Markers under another name would otherwise be ignored, and their episodes run together."""
    for name, topic in bag.topics.items():
        if topic.messages and is_episode_topic(name, topic.type):
            raise AtpilError(f"{bag.path} has its markers on {name}. Set 'episodes_topic' to that.")
