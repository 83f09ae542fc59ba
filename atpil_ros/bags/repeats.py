"""Spares rosbags the parsing of a message that is laid out like the one before it.

A camera's raw frames, and a robot's joint states, differ only in their stamps and inside their
arrays. Parsing each anew would take longer than reading it from the file.
"""

import struct
from dataclasses import fields
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from atpil_ros.bags.messages import IMAGE, JOINT_STATE, deserialize
from atpil_ros.bags.storage import Raw

LITTLE_ENDIAN = b"\0\1"
STAMP = struct.Struct("<4xiI")


class Deserializer:
    """Gives what `messages.deserialize` does, for one topic."""

    def __init__(self, type_name: str):
        self._type = type_name
        self._pattern: _Pattern | None = None

    def __call__(self, raw: Raw) -> Any:
        if self._pattern and (message := self._pattern.fill(raw)):
            return message
        message = deserialize(self._type, raw)
        if self._type in (IMAGE, JOINT_STATE) and raw[:2] == LITTLE_ENDIAN:
            self._pattern = _Pattern(message, raw)
        return message


class _Pattern:
    """A parsed message, and where its arrays lie among the bytes that steered the parser."""

    def __init__(self, message: Any, raw: Raw):
        self._types = type(message), type(message.header), type(message.header.stamp)
        self._frame_id = message.header.frame_id
        self._values = [getattr(message, field.name) for field in fields(message)]
        self._arrays = []
        origin, _ = byte_bounds(np.frombuffer(raw, np.uint8))
        layout, at = "4s8x", STAMP.size
        for field, array in enumerate(self._values):
            if isinstance(array, np.ndarray) and array.size:
                start = byte_bounds(array)[0] - origin
                self._arrays.append((field, array.dtype, array.size, start))
                layout += f"{start - at}s{array.nbytes}x"
                at = start + array.nbytes
        self._around = struct.Struct(f"{layout}{len(raw) - at}s")
        self._fixed = self._around.unpack(raw)

    def fill(self, raw: Raw) -> Any:
        """Return the message, or None if it is laid out in another way."""
        if len(raw) != self._around.size or self._around.unpack(raw) != self._fixed:
            return None
        message, header, time = self._types
        values = self._values
        values[0] = header(time(*STAMP.unpack_from(raw)), self._frame_id)
        for field, dtype, size, start in self._arrays:
            values[field] = np.frombuffer(raw, dtype, size, start)
        return message(*values)
