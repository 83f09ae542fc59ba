"""Indexes an MCAP file: from its summary where it has one, and otherwise by walking its records.

rosbags reads the summary. Chunks are read here, because its reader gives up on a cut-off file or
at the first bad chunk, and puts no limit on what a chunk unpacks to.
"""

import os
import struct
from binascii import crc32
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path

from rosbags.rosbag2 import ReaderError
from rosbags.rosbag2.storage_mcap import McapReader, get_qos, read_bytes, read_string

from atpil_ros.bags.storage import BLOCK_BYTES, Block, Channel, Damage, Raw, Storage, Tally
from atpil_ros.bags.unpacking import MAX_RECORD_BYTES, check_record_size, unpack_chunk

MAGIC = b"\x89MCAP0\r\n"
FOOTER, SCHEMA, CHANNEL, MESSAGE, CHUNK = 2, 3, 4, 5, 6
RECORD = struct.Struct("<BQ")
"""Opcode and length."""
MESSAGE_HEAD = struct.Struct("<H4xQ8x")
"""Channel and log time."""
CHUNK_HEAD = struct.Struct("<16xQII")
"""Unpacked size, checksum and the length of the codec's name."""
MALFORMED = (ReaderError, struct.error, ValueError, TypeError, KeyError, OverflowError, MemoryError)
"""What parsing arbitrary bytes as records can raise."""


def index_mcap(path: Path) -> Storage:
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            return Storage(path, damage=["does not begin as an MCAP file does"])
    with suppress(*MALFORMED, OSError, Damage):
        return _from_summary(path)
    return _Scan(path).run()


class _SummaryReader(McapReader):
    def meta_scan(self) -> None:
        raise Damage("no summary")


def _from_summary(path: Path) -> Storage:
    reader = _SummaryReader(path)
    reader.open()
    try:
        storage = Storage(path)
        for link in reader.connections:
            channel = reader.channels[link.id]
            qos = getattr(link.ext, "offered_qos_profiles", [])
            storage.channels[link.id] = Channel(
                link.topic, link.msgtype, channel.message_encoding, qos
            )
        for chunk in reader.chunks:
            check_record_size(chunk.uncompressed_size, path)
            if chunk.channel_count:
                read = partial(_read, path, chunk.chunk_start_offset, chunk.chunk_length)
                times = chunk.message_start_time, chunk.message_end_time
                storage.blocks.append(Block(*times, chunk.channel_count, read))
        if not storage.blocks or storage.messages != reader.metadata.message_count:
            raise Damage("the index leaves messages out")
        return storage
    finally:
        reader.close()


class _Scan:
    """One pass over a file that has no usable index."""

    def __init__(self, path: Path):
        self.storage = Storage(path)
        self.types: dict[int, str] = {}
        self.tally = Tally()
        self.block_at = len(MAGIC)

    def run(self) -> Storage:
        path = self.storage.path
        size, at, opcode, bad = path.stat().st_size, len(MAGIC), 0, 0
        with path.open("rb") as file:
            file.seek(at)
            while opcode != FOOTER and at + RECORD.size <= size:
                opcode, length = RECORD.unpack(head := file.read(RECORD.size))
                # A power cut often leaves zeros where the last writes should be.
                if not opcode or length > MAX_RECORD_BYTES:
                    break
                record = head + file.read(length)
                if opcode == CHUNK:
                    self._end_block(at)
                try:
                    self._take(record)
                except (*MALFORMED, Damage):
                    bad += 1
                    if opcode == CHUNK:
                        self.tally = Tally()
                    self._end_block(at)
                    self.block_at = at + len(record)
                at += len(record)
                if opcode == CHUNK or at - self.block_at >= BLOCK_BYTES:
                    self._end_block(at)
        self._end_block(at)
        if bad:
            self.storage.damage.append(f"has {bad} corrupt chunks or records")
        if opcode != FOOTER:
            rest = f", and {size - at:,} more are unreadable" if size - at >= RECORD.size else ""
            self.storage.damage.append(f"is truncated after {at:,} bytes{rest}")
        return self.storage

    def _take(self, record: bytes) -> None:
        for opcode, body in _records(record, self.storage.path):
            if opcode == MESSAGE:
                channel, time = MESSAGE_HEAD.unpack_from(body)
                if time >= 2**63:
                    raise Damage("a log time is beyond ROS's range")
                self.tally.add(time, channel, len(body))
            elif opcode == SCHEMA:
                (key,) = struct.unpack_from("<H", body)
                self.types[key] = read_string(BytesIO(body[2:]))
            elif opcode == CHANNEL:
                key, schema = struct.unpack_from("<HH", body)
                fields = BytesIO(body[4:])
                topic, serialization = read_string(fields), read_string(fields)
                qos = []
                with suppress(*MALFORMED):
                    qos = get_qos(read_bytes(fields))
                kind = self.types.get(schema, "")
                self.storage.channels[key] = Channel(topic, kind, serialization, qos)

    def _end_block(self, at: int) -> None:
        tally = self.tally
        if tally.counts:
            read = partial(_read, self.storage.path, self.block_at, at - self.block_at)
            self.storage.blocks.append(Block(tally.start, tally.end, tally.counts, read))
        self.tally, self.block_at = Tally(), at


def _read(
    path: Path, offset: int, length: int, channels: Collection[int]
) -> list[tuple[int, int, Raw]]:
    messages: list[tuple[int, int, Raw]] = []
    try:
        # The fewest system calls, as this thread must wait for the interpreter after each.
        file = os.open(path, os.O_RDONLY)
        try:
            data = os.pread(file, length, offset)
        finally:
            os.close(file)
        for opcode, body in _records(data, path):
            if opcode == MESSAGE:
                channel, time = MESSAGE_HEAD.unpack_from(body)
                if channel in channels:
                    messages.append((time, channel, body[MESSAGE_HEAD.size :]))
    except (*MALFORMED, OSError) as error:
        raise Damage(str(error)) from None
    return messages


def _records(data: Raw, path: Path, nested: bool = False) -> Iterator[tuple[int, memoryview]]:
    """Yield the whole records, with those inside a chunk in its place, even if it is cut off."""
    view, at = memoryview(data), 0
    while at + RECORD.size <= len(view):
        opcode, length = RECORD.unpack_from(view, at)
        if not opcode:
            return
        at += RECORD.size + length
        body, whole = view[at - length : at], at <= len(view)
        if opcode == CHUNK and not nested:
            yield from _records(_chunk_content(body, whole, path), path, nested=True)
        elif whole:
            yield opcode, body


def _chunk_content(body: memoryview, whole: bool, path: Path) -> Raw:
    size, checksum, name_length = CHUNK_HEAD.unpack_from(body)
    name_end = CHUNK_HEAD.size + name_length
    codec = str(body[CHUNK_HEAD.size : name_end], "ascii")
    (packed_size,) = struct.unpack_from("<Q", body, name_end)
    content = unpack_chunk(body[name_end + 8 :][:packed_size], codec, size, path)
    if whole and (len(content) != size or (checksum and crc32(content) != checksum)):
        raise Damage("a chunk does not match its size or checksum")
    return content
