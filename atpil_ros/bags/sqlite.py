"""Indexes a sqlite3 storage file by walking its rows, as far as they are intact.

rosbags' reader refuses a cut-off database whole, and overlooks a write-ahead log.
"""

import shutil
import sqlite3
import struct
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from rosbags.rosbag2 import ReaderError
from rosbags.rosbag2.metadata import parse_qos

from atpil_ros.bags.storage import BLOCK_BYTES, Block, Channel, Damage, Raw, Storage, Tally
from atpil_ros.bags.unpacking import Scratch, check_record_size

MAGIC = b"SQLite format 3\0"
HEADER = struct.Struct(">16sH10xI")
"""Magic, page size and number of pages."""
MALFORMED = (sqlite3.Error, TypeError, ValueError, KeyError)

Row = tuple[int, int, int, int]
"""Id, log time, channel and the size of the payload."""


def with_log_applied(path: Path, scratch: Scratch) -> Path:
    """Return the database, or a copy that includes the log which a killed recorder left by it."""
    log = Path(f"{path}-wal")
    if not log.is_file() or not log.stat().st_size:
        return path
    copy = scratch.file(path.name)
    shutil.copyfile(path, copy)
    shutil.copyfile(log, f"{copy}-wal")
    with suppress(sqlite3.Error), closing(sqlite3.connect(copy)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return copy


def index_sqlite(path: Path) -> Storage:
    storage = Storage(path)
    with path.open("rb") as file:
        magic, page_size, pages = HEADER.unpack(file.read(HEADER.size).ljust(HEADER.size))
    if magic != MAGIC:
        return Storage(path, damage=["does not begin as a sqlite3 file does"])
    page_size = 2**16 if page_size == 1 else page_size
    size, full_size = path.stat().st_size, pages * page_size
    if truncated := size < full_size:
        storage.damage.append(f"is truncated after {size:,} of {full_size:,} bytes")
    try:
        with closing(_connect(path)) as database:
            _index_topics(database, storage)
            rows = _whole_rows(database, page_size) if truncated else _rows(database, "data")
            _index_messages(rows, storage)
    except MALFORMED as error:
        if not truncated:
            storage.damage.append(f"is corrupt ({error})")
    return storage


def _connect(path: Path) -> sqlite3.Connection:
    # An immutable database is neither locked nor given -shm and -wal files.
    database = sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)
    # Without this, SQLite refuses a file that is shorter than its header says.
    database.execute("PRAGMA writable_schema = ON")
    return database


def _index_topics(database: sqlite3.Connection, storage: Storage) -> None:
    rows = database.execute("SELECT * FROM topics")
    columns = [column[0] for column in rows.description]
    for values in rows:
        row = dict(zip(columns, values, strict=True))
        qos = []
        with suppress(ReaderError, *MALFORMED):
            qos = parse_qos(row.get("offered_qos_profiles", ""))
        serialization = row.get("serialization_format") or "cdr"
        storage.channels[row["id"]] = Channel(row["name"], row["type"], serialization, qos)


def _rows(database: sqlite3.Connection, payload: str) -> Iterator[Row]:
    return database.execute(
        f"SELECT id, timestamp, topic_id, length({payload}) FROM messages ORDER BY id"
    )


def _whole_rows(database: sqlite3.Connection, page_size: int) -> Iterator[Row]:
    """SQLite fills a cut-off page with zeros, so trust a row once a page's worth follows it."""
    held: deque[Row] = deque()
    size = 0
    # length() alone leaves a payload unread, and so would not notice that it is gone.
    for row in _rows(database, "CAST(data || '' AS BLOB)"):
        held.append(row)
        size += row[3]
        while size - held[0][3] > page_size:
            size -= held[0][3]
            yield held.popleft()


def _index_messages(rows: Iterator[Row], storage: Storage) -> None:
    tally, first, last = Tally(), 0, 0

    def end_block() -> None:
        if tally.counts:
            read = partial(_read, storage.path, first, last)
            storage.blocks.append(Block(tally.start, tally.end, tally.counts, read))

    try:
        for key, time, channel, size in rows:
            check_record_size(size, storage.path)
            if not tally.counts:
                first = key
            tally.add(time, channel, size)
            last = key
            if tally.size >= BLOCK_BYTES:
                end_block()
                tally = Tally()
    finally:
        end_block()


def _read(
    path: Path, first: int, last: int, channels: Collection[int]
) -> list[tuple[int, int, Raw]]:
    query = (
        "SELECT timestamp, topic_id, data FROM messages WHERE id BETWEEN ? AND ? "
        f"AND topic_id IN ({', '.join('?' * len(channels))}) AND typeof(data) = 'blob' ORDER BY id"
    )
    try:
        with closing(_connect(path)) as database:
            return database.execute(query, (first, last, *channels)).fetchall()
    except MALFORMED as error:
        raise Damage(str(error)) from None
