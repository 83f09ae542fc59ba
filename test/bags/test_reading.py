import shutil
import sqlite3
import struct
import tempfile
import tracemalloc
from contextlib import closing

import lz4.frame
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from atpil_ros.bags import messages, unpacking
from atpil_ros.bags.reading import Bag, BagError, find_bags
from atpil_ros.bags.unpacking import zstd

MS = 10**6
STORAGES = pytest.mark.parametrize("storage", ["mcap", "sqlite3"])


def traffic(count=60, first=0, size=100_000):
    """Frames and markers at 20 ms. At the default size they fill several chunks."""
    random = np.random.default_rng(first)
    rows = []
    for time in range(first * 20 * MS, (first + count) * 20 * MS, 20 * MS):
        rows.append(("/camera", time, messages.compressed_image(random.bytes(size), time)))
        rows.append(("/marks", time + MS, messages.header(time, "mark")))
    return rows


def plain(rows):
    return [(topic, time, raw) for topic, time, (_, raw) in rows]


def record(path, rows, storage="mcap", compression="none"):
    """Write a bag with rosbags alone, and return its storage file."""
    writer = Writer(path, version=9, storage_plugin=StoragePlugin[storage.upper()])
    writer.set_compression(CompressionMode[compression.upper()], CompressionFormat.ZSTD)
    links = {}
    with writer:
        for topic, time, (kind, raw) in rows:
            if topic not in links:
                links[topic] = writer.add_connection(topic, kind, typestore=messages.typestore())
            writer.write(links[topic], time, raw)
    return next(file for file in path.iterdir() if file.suffix != ".yaml")


def bare(path, rows):
    path.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        shutil.move(record(type(path)(folder) / "bag", rows), path)
    return path


def read(path):
    with Bag(path) as bag:
        return list(bag.messages(bag.topics)), " ".join(bag.warnings)


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.iterdir()}


def mcap_record(opcode, body):
    return struct.pack("<BQ", opcode, len(body)) + body


def mcap_text(text):
    return struct.pack("<I", len(text)) + text.encode()


def mcap_chunk(codec, size, data):
    head = struct.pack("<QQQI", 0, 0, size, 0) + mcap_text(codec)
    return mcap_record(6, head + struct.pack("<Q", len(data)) + data)


def mcap_markers(times, kind=messages.HEADER):
    schema = b"\1\0" + mcap_text(kind) + mcap_text("ros2msg") + mcap_text("")
    channel = b"\1\0\1\0" + mcap_text("/marks") + mcap_text("cdr") + mcap_text("")
    heads = [
        struct.pack("<HIQQ", 1, 0, time, time) + messages.header(time % 99)[1] for time in times
    ]
    records = [mcap_record(5, head) for head in heads]
    return b"".join([mcap_record(3, schema), mcap_record(4, channel), *records])


def mcap_without_summary(path, records):
    magic, head = b"\x89MCAP0\r\n", mcap_record(1, mcap_text("ros2") + mcap_text(""))
    path.write_bytes(magic + head + records + mcap_record(2, bytes(20)) + magic)
    return path


@pytest.mark.parametrize("metadata", [True, False])
@pytest.mark.parametrize(
    ("storage", "compression"),
    [(storage, mode) for storage in ("mcap", "sqlite3") for mode in ("none", "file", "message")]
    + [("mcap", "storage")],
)
def test_every_storage_and_compression_gives_the_same_messages_and_stays_untouched(
    tmp_path, storage, compression, metadata
):
    rows = traffic(30)
    record(tmp_path / "bag", rows, storage, compression)
    folder = (tmp_path / "bag").rename(tmp_path / "what? 100% #1")
    if not metadata:
        (folder / "metadata.yaml").unlink()
    before = snapshot(folder)
    with Bag(folder) as bag:
        assert list(bag.messages(["/camera", "/marks"])) == plain(rows)
        assert (bag.start, bag.end) == (0, 581 * MS)
        assert (bag.topics["/marks"].type, bag.topics["/marks"].messages) == (messages.HEADER, 30)
        assert ["metadata.yaml is missing" in each for each in bag.warnings] == [True][metadata:]
        assert snapshot(folder) == before


@STORAGES
def test_messages_come_in_log_order_from_any_start_and_iterators_are_independent(tmp_path, storage):
    rows = traffic()
    record(tmp_path / "bag", rows[1::2] + rows[::2][::-1], storage)
    with Bag(tmp_path / "bag") as bag:
        pairs = zip(bag.messages(bag.topics), bag.messages(["/marks"], 801 * MS), strict=False)
        assert list(pairs) == list(zip(plain(rows), plain(rows)[81::2], strict=False))
        assert list(bag.messages(bag.topics)) == plain(rows)
        assert list(bag.messages([])) == []


@STORAGES
def test_memory_does_not_grow_with_the_bag(tmp_path, storage):
    record(tmp_path / "bag", traffic(400), storage)
    messages.typestore()
    tracemalloc.start()
    with Bag(tmp_path / "bag") as bag:
        total = sum(len(raw) for *_, raw in bag.messages(bag.topics))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6 < 40e6 < total


@pytest.mark.parametrize(
    ("storage", "compression"),
    [("mcap", "none"), ("mcap", "storage"), ("mcap", "file"), ("sqlite3", "none")],
)
def test_a_truncated_file_gives_what_is_intact_and_says_how_much(tmp_path, storage, compression):
    rows = traffic()
    file = record(tmp_path / "bag", rows, storage, compression)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 6 // 10])
    before = snapshot(file.parent)
    found, warnings = read(file.parent)
    assert 60 <= len(found) <= 72
    assert found == plain(rows)[: len(found)]
    assert f"{file} is truncated" in warnings
    assert f"{len(found)} messages over" in warnings
    assert f"{120 - len(found)} of the 120 messages" in warnings
    assert snapshot(file.parent) == before


@pytest.fixture(scope="module", params=["mcap", "sqlite3"])
def small_file(request, tmp_path_factory):
    return record(tmp_path_factory.mktemp("small") / "bag", traffic(size=5000), request.param)


@settings(max_examples=60)
@given(share=st.floats(0, 1))
def test_a_cut_at_any_byte_never_gives_a_wrong_message(small_file, share):
    data = small_file.read_bytes()
    cut = small_file.parents[1] / f"cut{small_file.suffix}"
    cut.write_bytes(data[: int(share * len(data))])
    try:
        found, _ = read(cut)
    except BagError as error:
        assert str(cut) in str(error) and share < 0.25
    else:
        assert found == plain(traffic(size=5000))[: len(found)]
        assert len(found) >= 120 * (share - 0.25)


@settings(max_examples=60)
@given(share=st.floats(0, 1, exclude_max=True), junk=st.binary(min_size=1, max_size=16))
def test_junk_at_any_byte_gives_messages_or_a_bag_error(small_file, share, junk):
    data = bytearray(small_file.read_bytes())
    # The structure is at the two ends of a file, and payloads fill the middle.
    at = int(share * 16000) - 4000
    data[at : at + len(junk) or None] = junk
    spoilt = small_file.parents[1] / f"spoilt{small_file.suffix}"
    spoilt.write_bytes(data)
    try:
        found, _ = read(spoilt)
    except BagError as error:
        assert str(spoilt) in str(error)
    else:
        assert len(found) <= 120


def test_a_file_with_nothing_intact_is_refused_with_the_recovery_command(tmp_path):
    file = record(tmp_path / "bag", traffic(2))
    file.write_bytes(file.read_bytes()[:500])
    with pytest.raises(BagError, match=f"{file} is truncated.*mcap recover"):
        Bag(tmp_path / "bag")


def test_a_corrupt_chunk_costs_only_its_own_messages_and_a_seek_does_not_read_it(tmp_path, caplog):
    rows = traffic()
    file = record(tmp_path / "bag", rows, compression="storage")
    before, magic, after = file.read_bytes().partition(unpacking.ZSTD)
    file.write_bytes(before + magic + after.replace(magic, b"junk", 1))
    with Bag(file) as bag:
        assert list(bag.messages(bag.topics, 1000 * MS)) == plain(rows)[100:]
        assert not bag.warnings
        assert list(bag.messages(bag.topics)) == plain(rows[:21] + rows[43:])
        assert "a block of 22 messages at 0.201 s is corrupt" in bag.warnings[0] in caplog.text


def test_rows_that_a_killed_recorder_left_in_the_write_ahead_log_are_read(tmp_path):
    rows = traffic(3, size=10)
    file = record(tmp_path / "bag", rows, "sqlite3")
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("INSERT INTO messages VALUES (7, 2, ?, ?)", (99 * MS, rows[1][2][1]))
        killed = shutil.copytree(file.parent, tmp_path / "killed")
    before = snapshot(killed)
    assert read(killed)[0] == [*plain(rows), ("/marks", 99 * MS, rows[1][2][1])]
    assert snapshot(killed) == before


@pytest.mark.parametrize("codec", [None, "lz4"])
def test_an_mcap_file_without_an_index_is_read_in_order(tmp_path, codec):
    records = mcap_markers([3, 1, 2], "std_msgs/Header")
    if codec:
        records = mcap_chunk(codec, len(records), lz4.frame.compress(records))
    with Bag(mcap_without_summary(tmp_path / "a.mcap", records)) as bag:
        found = [bag.deserialize(topic, raw) for topic, _, raw in bag.messages(["/marks"])]
        assert [header.stamp.nanosec for header in found] == [1, 2, 3]
        assert not bag.warnings


def test_a_scan_steps_over_a_corrupt_chunk_and_counts_none_of_it(tmp_path):
    contents = [mcap_markers(times) for times in ([1], [2, 2**63], [3])]
    chunks = b"".join(mcap_chunk("", len(content), content) for content in contents)
    with Bag(mcap_without_summary(tmp_path / "a.mcap", chunks)) as bag:
        assert [time for _, time, _ in bag.messages(["/marks"])] == [1, 3]
        assert "has 1 corrupt chunks or records. 2 messages" in bag.warnings[0]


def test_an_unknown_type_matters_only_when_it_is_deserialized(tmp_path):
    with Bag(mcap_without_summary(tmp_path / "a.mcap", mcap_markers([1], "my/Own"))) as bag:
        ((topic, _, raw),) = bag.messages(bag.topics)
        with pytest.raises(BagError, match="/marks: 'my/msg/Own' is not a standard"):
            bag.deserialize(topic, raw)


def test_a_malformed_message_is_named(tmp_path):
    record(tmp_path / "bag", traffic(1))
    with Bag(tmp_path / "bag") as bag, pytest.raises(BagError, match="/camera: 9 bytes are not"):
        bag.deserialize("/camera", b"\0\1\0\0hello")


def test_what_would_unpack_past_the_limits_is_refused(tmp_path, monkeypatch):
    chunk = mcap_without_summary(tmp_path / "a.mcap", mcap_chunk("zstd", 2**40, zstd.compress(b"")))
    with pytest.raises(BagError, match="more than 512 MiB"):
        read(chunk)
    blank = [("/camera", 0, messages.compressed_image(bytes(2**23), 0))]
    monkeypatch.setattr(unpacking, "MAX_RECORD_BYTES", 2**22)
    monkeypatch.setattr(unpacking, "FILE_ALLOWANCE", 2**22)
    for mode in ("message", "file"):
        with pytest.raises(BagError, match="unpacks to more than 4 MiB"):
            read(record(tmp_path / mode, blank, compression=mode))


def test_unpacked_files_are_removed_on_closing(tmp_path, monkeypatch):
    file = record(tmp_path / "bag", traffic(1), compression="file")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with Bag(file) as bag:
        assert list(tmp_path.glob("atpil-*/bag.mcap"))
    assert list(tmp_path.iterdir()) == [bag.path.parent]


def test_splits_without_metadata_are_one_bag_even_in_a_renamed_folder(tmp_path):
    rows = [traffic(2, 2 * number, 10) for number in range(12)]
    for number, part in enumerate(rows):
        bare(tmp_path / f"run_{number}.mcap", part)
    assert find_bags(tmp_path) == [tmp_path]
    assert read(tmp_path)[0] == [row for part in rows for row in plain(part)]


@pytest.mark.parametrize(
    ("names", "steps_apart"),
    [
        (["demo_0", "demo_2", "demo_10"], 500),
        (["demo_0", "demo_1", "demo_2"], 0),
        (["demo_00", "demo_01", "demo_02"], 5),
        (["left", "right"], 5),
    ],
)
def test_unrelated_bare_files_are_one_bag_each(tmp_path, names, steps_apart):
    files = [tmp_path / f"{name}.mcap" for name in names]
    for number, file in enumerate(files):
        bare(file, traffic(5, number * steps_apart, 10))
    assert find_bags(tmp_path) == files
    with pytest.raises(BagError, match=f"holds {len(names)} bags"):
        Bag(tmp_path)


def test_a_folder_of_bags_comes_in_natural_order(tmp_path):
    bags = [tmp_path / name for name in ("day1/ep2", "day1/ep10", "ep1")]
    for bag in bags:
        record(bag, traffic(1, size=10))
    (tmp_path / "notes").mkdir()
    assert find_bags(tmp_path) == bags
    assert find_bags(bags[0] / "metadata.yaml") == bags[:1]


@pytest.mark.parametrize(
    ("spoil", "warning"),
    [
        (lambda text: text[:40] + "{", "metadata.yaml is unreadable"),
        (lambda text: "", "metadata.yaml is unreadable"),
        (lambda text: text.replace("bag.mcap", "old.mcap"), "lists missing files: old.mcap"),
    ],
)
def test_spoilt_metadata_loses_no_message(tmp_path, spoil, warning):
    metadata = record(tmp_path / "bag", traffic(2)).with_name("metadata.yaml")
    metadata.write_text(spoil(metadata.read_text()))
    found, warnings = read(tmp_path / "bag")
    assert found == plain(traffic(2))
    assert warning in warnings


@pytest.mark.parametrize(
    ("file", "given", "cause"),
    [
        ("notes.txt", "nowhere", "does not exist"),
        ("notes.txt", "", "holds no bag"),
        ("old.bag", "old.bag", "rosbags-convert"),
        ("metadata.yaml", "", "but no .mcap"),
        ("text.mcap", "text.mcap", "does not begin as an MCAP"),
        ("text.db3", "text.db3", "does not begin as a sqlite3"),
        ("text.db3.zstd", "text.db3.zstd", "corrupt in its zstd stream"),
    ],
)
def test_what_is_no_bag_is_refused_with_the_reason(tmp_path, file, given, cause):
    (tmp_path / file).write_text("some text")
    with pytest.raises(BagError, match=cause):
        Bag(tmp_path / given)


@STORAGES
def test_a_bag_that_was_recorded_anew_in_its_place_is_indexed_anew(tmp_path, storage):
    for first in (0, 5):
        shutil.rmtree(tmp_path / "bag", ignore_errors=True)
        record(tmp_path / "bag", rows := traffic(3, first, size=10), storage)
        assert read(tmp_path / "bag") == (plain(rows), "")
