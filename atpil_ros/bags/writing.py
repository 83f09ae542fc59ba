"""Writes standard MCAP bags."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import current_thread, main_thread
from typing import Self

from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from atpil_ros.bags.messages import Message, typestore
from atpil_ros.bags.storage import BagError
from atpil_ros.interrupts import SIGNALS


class BagWriter:
    """A new bag in the folder `path`. However the `with` block ends, the bag is complete."""

    def __init__(self, path: Path):
        self.path = path
        self._connections: dict[str, Connection] = {}
        try:
            if path.is_symlink() or (path.exists() and (path.is_file() or any(path.iterdir()))):
                raise BagError(f"{path} exists, and is never overwritten. Choose a new folder.")
            if path.exists():
                path.rmdir()
            # Version 9 changed how QoS is written, and ROS 2 before Jazzy cannot parse that.
            self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
            self._writer.open()
        except OSError as error:
            raise self._failed(error) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def write(self, topic: str, log_time: int, message: Message) -> None:
        """`log_time` is in nanoseconds, and `message` is a type's name with raw CDR."""
        type_name, raw = message
        with self._whole():
            if topic not in self._connections:
                self._connections[topic] = self._writer.add_connection(
                    topic, type_name, typestore=typestore()
                )
            connection = self._connections[topic]
            if connection.msgtype != type_name:
                raise BagError(f"{topic} carries {connection.msgtype}, and not also {type_name}.")
            self._writer.write(connection, int(log_time), raw)

    def close(self) -> None:
        with self._whole():
            if self._writer.storage:
                self._writer.close()

    @contextmanager
    def _whole(self) -> Iterator[None]:
        """Hold Ctrl-C back until the step is done, since half a record spoils the file."""
        held: list[int] = []
        signals = SIGNALS if current_thread() is main_thread() else ()
        handlers = [signal.signal(each, lambda got, _: held.append(got)) for each in signals]
        try:
            yield
        except OSError as error:
            raise self._failed(error) from None
        finally:
            for each, handler in zip(signals, handlers, strict=True):
                signal.signal(each, handler)
            for number in held:
                signal.raise_signal(number)

    def _failed(self, error: OSError) -> BagError:
        return BagError(f"cannot write the bag {self.path}: {error.strerror}.")
