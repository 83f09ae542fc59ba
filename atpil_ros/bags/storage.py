"""What MCAP and sqlite3 files have in common: topics, and blocks of messages to read at will."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rosbags.interfaces import Qos

from atpil_ros.errors import AtpilError

BLOCK_BYTES = 2**21
"""How much is read at a time from a file that has no chunks of its own."""
Raw = bytes | memoryview
"""A message's CDR or a chunk's records, which may be a view of their block."""


class BagError(AtpilError):
    """A bag, or a message in one, that cannot be read."""


class Damage(Exception):
    """A part of a file is unreadable. The rest may still be of use."""


class Channel(NamedTuple):
    """A topic as one file declares it."""

    topic: str
    type: str
    serialization: str
    qos: list[Qos]


class Block(NamedTuple):
    """Messages that lie together in a file, in any order."""

    start: int
    end: int
    """The first and last log times."""
    counts: dict[int, int]
    """Messages by channel."""
    read: Callable[[Collection[int]], list[tuple[int, int, Raw]]]
    """Gives (log time, channel, payload) for the chosen channels, or raises Damage."""


@dataclass
class Tally:
    """Builds a block's entry from the messages that a scan passes."""

    start: int = 2**64
    end: int = 0
    size: int = 0
    counts: dict[int, int] = field(default_factory=dict)

    def add(self, time: int, channel: int, size: int) -> None:
        self.start = min(self.start, time)
        self.end = max(self.end, time)
        self.size += size
        self.counts[channel] = self.counts.get(channel, 0) + 1


@dataclass
class Storage:
    """The index of one file."""

    path: Path
    channels: dict[int, Channel] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)
    damage: list[str] = field(default_factory=list)
    """What is wrong, each worded to follow the file's name."""

    @cached_property
    def counts(self) -> dict[int, int]:
        """Messages by channel. Ask once all blocks are there."""
        return {key: sum([b.counts.get(key, 0) for b in self.blocks]) for key in self.channels}

    @property
    def messages(self) -> int:
        return sum(self.counts.values())

    @property
    def start(self) -> int:
        return min(block.start for block in self.blocks)

    @property
    def end(self) -> int:
        return max(block.end for block in self.blocks)
