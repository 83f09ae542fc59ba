"""Which files make up a bag, and which bags a folder holds."""

import re
from contextlib import closing
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ruamel.yaml import YAML, YAMLError

from atpil_ros.bags.mcap import index_mcap
from atpil_ros.bags.sqlite import index_sqlite, with_log_applied
from atpil_ros.bags.storage import BagError, Storage
from atpil_ros.bags.unpacking import Scratch, unpack_file

METADATA = "metadata.yaml"
SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
SPLIT = re.compile(r"(.+)_(0|[1-9]\d*)\.(?:mcap|db3)(?:\.zstd)?")
"""How rosbag2 names splits. It never pads the number."""
SPLIT_SLACK = 250_000_000
"""Nanoseconds by which one split may miss the next, beyond the usual time between messages."""
MAX_DEPTH = 3


class Contents(NamedTuple):
    files: list[Path]
    messages: int | None
    """How many the metadata promises."""
    warnings: list[str]


def find_bags(path: Path) -> list[Path]:
    """Return the bag at `path`, or the bags in that folder in natural order."""
    if path.name == METADATA and path.is_file():
        return [path.parent]
    if not path.exists():
        raise BagError(f"{path} does not exist. Give a bag, or a folder of bags.")
    try:
        bags = _search(path, MAX_DEPTH)
    except OSError as error:
        raise unreadable(error, path) from None
    if bags:
        return bags
    if path.suffix == ".bag" or any(path.glob("*.bag")):
        raise BagError(f"{path}: ROS 1 bags cannot be read. Convert them with rosbags-convert.")
    raise BagError(f"{path} holds no bag: expected {METADATA}, or {', '.join(SUFFIXES)} files.")


def unreadable(error: OSError, path: Path) -> BagError:
    return BagError(f"cannot read {error.filename or path}: {error.strerror}.")


def contents(bag: Path) -> Contents:
    """List a bag's storage files. The metadata is only a guide, since it may be stale or lost."""
    if bag.is_file():
        return Contents([bag], None, [])
    present = _storage_files(bag)
    if not present:
        raise BagError(f"{bag} has a {METADATA}, but no {', '.join(SUFFIXES)} files.")
    try:
        metadata = YAML(typ="safe").load(bag / METADATA)["rosbag2_bagfile_information"]
        listed = [_unpacked_name(Path(name)) for name in metadata["relative_file_paths"]]
        messages = int(metadata["message_count"])
    except (OSError, YAMLError, KeyError, TypeError, ValueError) as error:
        state = "missing" if isinstance(error, FileNotFoundError) else "unreadable"
        warning = f"{bag}: {METADATA} is {state}, so the storage files are read directly."
        return Contents(present, None, [warning])

    by_name = {_unpacked_name(file): file for file in present}
    files = [by_name[name] for name in dict.fromkeys(listed) if name in by_name]
    warnings = []
    if missing := [name for name in listed if name not in by_name]:
        instead = "" if files else " The storage files that are there are read instead."
        warnings.append(f"{bag}: {METADATA} lists missing files: {', '.join(missing)}.{instead}")
    if files and (extra := [file.name for file in present if file not in files]):
        warnings.append(f"{bag}: not in {METADATA}, and so not read: {', '.join(extra)}.")
    return Contents(files or present, messages, warnings)


def index_file(path: Path, scratch: Scratch) -> Storage:
    """Index a storage file. Whatever has to be unpacked or mended goes to the scratch folder."""
    source, damage = path, []
    if path.suffix == ".zstd":
        source = scratch.file(path.stem)
        if not unpack_file(path, source):
            damage.append("is truncated or corrupt in its zstd stream")
    if source.suffix != ".mcap":
        source = with_log_applied(source, scratch)
    if source == path:
        status = path.stat()
        return index_in_place(path, path.absolute(), status.st_size, status.st_ctime_ns)
    storage = _index(source)
    return replace(storage, path=path, damage=damage or storage.damage)


@lru_cache(maxsize=64)
def index_in_place(path: Path, *_identity: object) -> Storage:
    """A run opens a bag for its cameras, for a preview and to read it, and a scan can take long."""
    return _index(path)


def _index(path: Path) -> Storage:
    return index_mcap(path) if path.suffix == ".mcap" else index_sqlite(path)


def _search(path: Path, depth: int) -> list[Path]:
    if not path.is_dir():
        return [path] if path.name.endswith(SUFFIXES) else []
    files = _storage_files(path)
    if (path / METADATA).exists() and files:
        return [path]
    folders = [child for child in _children(path) if child.is_dir()] if depth else []
    nested = [bag for folder in folders for bag in _search(folder, depth - 1)]
    if not nested and ((path / METADATA).exists() or (files and _are_one_recording(files))):
        return [path]
    return sorted(files + nested, key=_natural)


def _are_one_recording(files: list[Path]) -> bool:
    """People also number their episodes as rosbag2 does its splits, so the times must agree."""
    if len(files) == 1:
        return True
    stems = {match[1] if (match := SPLIT.fullmatch(file.name)) else None for file in files}
    if len(stems) > 1 or None in stems:
        return False
    if stems == {files[0].absolute().parent.name}:
        return True
    with closing(Scratch()) as scratch:
        first, second = (index_file(file, scratch) for file in files[:2])
    if not first.messages or not second.messages:
        return len(files) == 2
    period = (first.end - first.start) / first.messages
    return first.start < second.start and abs(second.start - first.end) <= SPLIT_SLACK + 2 * period


def _storage_files(folder: Path) -> list[Path]:
    files = [file for file in _children(folder) if file.name.endswith(SUFFIXES) and file.is_file()]
    # A recorder that is killed while it compresses a split leaves both, and only one is whole.
    return [file for file in files if file.suffix != ".zstd" or not file.with_suffix("").exists()]


def _children(folder: Path) -> list[Path]:
    return sorted((path for path in folder.iterdir() if path.name[0] != "."), key=_natural)


def _unpacked_name(file: Path) -> str:
    return file.name.removesuffix(".zstd")


def _natural(path: Path) -> list[str | int]:
    parts = re.split(r"(\d+)", str(path))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
