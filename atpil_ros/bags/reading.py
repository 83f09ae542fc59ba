"""Reads a rosbag2 bag as far as it is intact, and never alters it."""

import heapq
import logging
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from atpil_ros.bags.layout import METADATA, contents, find_bags, index_file, unreadable
from atpil_ros.bags.messages import full_type_name
from atpil_ros.bags.repeats import Deserializer
from atpil_ros.bags.storage import BagError, Block, Damage, Raw, Storage
from atpil_ros.bags.unpacking import ZSTD, Scratch, unpack_message
from atpil_ros.errors import not_one_of

__all__ = ["Bag", "BagError", "Topic", "find_bags"]


@dataclass
class Topic:
    type: str
    """In full, as in `sensor_msgs/msg/Image`."""
    stored_type: str
    """As the recorder wrote it."""
    messages: int = 0
    qos: list[dict[str, str]] = field(default_factory=list)
    """The `reliability` and `durability` of each publisher, where the recorder noted them."""


@dataclass
class _Part:
    """A block, with the file that it lies in and the topics of that file's channels."""

    block: Block
    path: Path
    topics: dict[int, str]


class Bag:
    """One recording: a folder with any number of splits, or a bare storage file.

    `start` and `end` are the first and last log times in nanoseconds, and 0 if it is empty.
    `warnings` is the caller's to show. Damage that only reading reveals is added, and logged.
    """

    def __init__(self, path: Path):
        bags = find_bags(path)
        if len(bags) > 1:
            raise BagError(f"{path} holds {len(bags)} bags. Give one, such as {bags[0]}.")
        self.path = bags[0]
        self.topics: dict[str, Topic] = {}
        self.warnings: list[str] = []
        self._parts: list[_Part] = []
        self._scratch = Scratch()
        try:
            self._open()
        except BaseException as error:
            self.close()
            if isinstance(error, OSError):
                raise unreadable(error, self.path) from None
            raise
        self._deserializers = {name: Deserializer(t.type) for name, t in self.topics.items()}
        self._parts.sort(key=lambda part: part.block.start)
        self.start = min((part.block.start for part in self._parts), default=0)
        self.end = max((part.block.end for part in self._parts), default=0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._scratch.close()

    def messages(
        self, topics: Collection[str], start: int | None = None
    ) -> Iterator[tuple[str, int, Raw]]:
        """Yield (topic, log time, raw CDR) in log order, from log time `start` on.

        Only blocks that overlap in time are in memory together. Iterators are independent.
        """
        wanted, first = set(topics), self.start if start is None else start
        waiting: list[tuple[int, int, int, str, Raw, _Part]] = []
        for number, (part, reading) in enumerate(_read_ahead(self._parts, wanted, first)):
            block = part.block
            yield from self._release(waiting, block.start)
            try:
                messages = reading.result()
            except Damage as error:
                count = sum(block.counts.values())
                self._lost(part, f"a block of {count} messages", block.start, error)
                continue
            for order, (time, key, raw) in enumerate(messages):
                if time >= first:
                    heapq.heappush(waiting, (time, number, order, part.topics[key], raw, part))
        yield from self._release(waiting, self.end + 1)

    def deserialize(self, topic: str, raw: Raw) -> Any:
        """Return the message, or raise BagError. Its arrays are read-only views of `raw`."""
        try:
            return self._deserializers[topic](raw)
        except BagError as error:
            raise BagError(f"{self.path}, topic {topic}: {error}.") from None

    def require(self, topic: str) -> Topic:
        if topic not in self.topics:
            raise BagError(f"{self.path}: {not_one_of('topic', topic, self.topics)}")
        return self.topics[topic]

    def _open(self) -> None:
        files, promised, self.warnings = contents(self.path)
        storages = [index_file(file, self._scratch) for file in files]
        damaged = [storage for storage in storages if storage.damage]
        if damaged and not any(storage.messages for storage in storages):
            raise BagError(_describe_damage(damaged[0]))
        self.warnings += map(_describe_damage, damaged)
        for storage in storages:
            self._add(storage)
        found = sum(storage.messages for storage in storages)
        if promised is not None and found < promised:
            self.warnings.append(
                f"{self.path}: {promised - found} of the {promised} messages that {METADATA} "
                "lists are lost."
            )

    def _add(self, storage: Storage) -> None:
        names = {}
        for key, channel in storage.channels.items():
            kind = full_type_name(channel.type)
            if channel.serialization != "cdr":
                self._skip(channel.topic, f"are {channel.serialization!r}, not ROS 2's CDR")
                continue
            topic = self.topics.setdefault(channel.topic, Topic(kind, channel.type))
            if topic.type != kind:
                self._skip(channel.topic, f"are {kind}, while the first are {topic.type}")
                continue
            names[key] = channel.topic
            topic.messages += storage.counts[key]
            # Every split repeats the publishers that are known by then.
            if len(channel.qos) > len(topic.qos):
                topic.qos = [describe_qos(qos) for qos in channel.qos]
        self._parts += [_Part(block, storage.path, names) for block in storage.blocks]

    def _release(
        self, waiting: list[tuple[int, int, int, str, Raw, _Part]], before: int
    ) -> Iterator[tuple[str, int, Raw]]:
        while waiting and waiting[0][0] < before:
            time, _, _, topic, raw, part = heapq.heappop(waiting)
            # CDR begins with a zero byte, so this needs no word from the metadata.
            if raw and raw[0] and raw[: len(ZSTD)] == ZSTD:
                try:
                    raw = unpack_message(raw, part.path)
                except Damage as error:
                    self._lost(part, f"a message on {topic}", time, error)
                    continue
            yield topic, time, raw

    def _skip(self, topic: str, why: str) -> None:
        warning = f"{self.path}: skipping messages on {topic} that {why}."
        if warning not in self.warnings:
            self.warnings.append(warning)

    def _lost(self, part: _Part, what: str, time: int, cause: Damage) -> None:
        seconds = (time - self.start) / 1e9
        warning = f"{part.path}: {what} at {seconds:.3f} s is corrupt and left out ({cause})."
        if warning not in self.warnings:
            self.warnings.append(warning)
            logging.getLogger("atpil").warning(warning)


def _read_ahead(
    parts: list[_Part], topics: set[str], first: int
) -> Iterator[tuple[_Part, Future[list[tuple[int, int, Raw]]]]]:
    """Have a second thread read and unpack each block while the one before is in use."""
    ahead = []
    with ThreadPoolExecutor(1) as reader:
        for part in parts:
            if part.block.end >= first and (
                channels := {key for key in part.block.counts if part.topics.get(key) in topics}
            ):
                ahead.append((part, reader.submit(part.block.read, channels)))
                if len(ahead) > 1:
                    yield ahead.pop(0)
        yield from ahead


def describe_qos(profile: Any) -> dict[str, str]:
    """Name the policies that decide who can subscribe, from rosbags' profile or rclpy's."""
    return {key: getattr(profile, key).name.lower() for key in ("reliability", "durability")}


def _describe_damage(storage: Storage) -> str:
    problem = f"{storage.path} {' and '.join(storage.damage)}"
    if storage.messages:
        seconds = (storage.end - storage.start) / 1e9
        return f"{problem}. {storage.messages} messages over {seconds:.1f} s are intact."
    mend = "mcap recover" if ".mcap" in storage.path.suffixes else "sqlite3's .recover"
    return f"{problem}, and no message in it is intact. Try {mend} on a copy."
