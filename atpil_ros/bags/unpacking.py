"""Undoes compression within limits, since a small file can claim any size."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from lz4.frame import LZ4FrameDecompressor

from atpil_ros.bags.storage import BagError, Damage, Raw

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ZSTD = b"\x28\xb5\x2f\xfd"
MAX_RECORD_BYTES = 2**29
"""For one message or chunk: five raw 8K frames."""
MAX_FILE_RATIO = 1000
FILE_ALLOWANCE = 2**30
"""A file may unpack to this size, or to MAX_FILE_RATIO times its own if that is more."""
DISK_RESERVE = 2**28


class Scratch:
    """A temporary folder, made only if it is needed."""

    def __init__(self) -> None:
        self._folder: TemporaryDirectory[str] | None = None

    def file(self, name: str) -> Path:
        self._folder = self._folder or TemporaryDirectory(prefix="atpil-bag-")
        return Path(self._folder.name, name)

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()


def check_record_size(size: int, path: Path) -> None:
    if size > MAX_RECORD_BYTES:
        raise BagError(
            f"{path}: a message or chunk unpacks to more than {MAX_RECORD_BYTES >> 20} MiB, which "
            "is the limit. Record smaller messages, or leave that topic out of the bag."
        )


def unpack_chunk(packed: memoryview, codec: str, size: int, path: Path) -> Raw:
    """Return at most `size` bytes, and fewer from a stream that is cut short."""
    check_record_size(size, path)
    if not codec:
        return packed
    if codec not in ("zstd", "lz4"):
        raise Damage(f"unknown compression {codec!r}")
    unpacker = zstd.ZstdDecompressor() if codec == "zstd" else LZ4FrameDecompressor()
    try:
        return bytes(unpacker.decompress(packed, size))
    except (zstd.ZstdError, RuntimeError) as error:
        raise Damage(str(error)) from None


def unpack_message(packed: Raw, path: Path) -> bytes:
    unpacker = zstd.ZstdDecompressor()
    try:
        check_record_size(zstd.get_frame_info(packed).decompressed_size or 0, path)
        raw = unpacker.decompress(packed, MAX_RECORD_BYTES + 1)
    except zstd.ZstdError as error:
        raise Damage(str(error)) from None
    check_record_size(len(raw), path)
    if not unpacker.eof:
        raise Damage("it is cut short")
    return raw


def unpack_file(path: Path, target: Path) -> bool:
    """Unpack as much of a zstd file as is intact, and return whether that is all of it."""
    limit = max(FILE_ALLOWANCE, MAX_FILE_RATIO * path.stat().st_size)
    room = shutil.disk_usage(target.parent).free - DISK_RESERVE
    with zstd.open(path) as source, target.open("wb") as out:
        try:
            while piece := source.read1(2**20):
                size = out.tell() + len(piece)
                if size > limit:
                    raise BagError(
                        f"{path} unpacks to more than {limit >> 20} MiB, the limit for a file of "
                        "its size. If you trust it, unpack it yourself with zstd -d."
                    )
                if size > room:
                    raise BagError(
                        f"{path}: no room to unpack it in {target.parent}. "
                        "Set TMPDIR to a folder on a larger disk."
                    )
                out.write(piece)
        except (EOFError, zstd.ZstdError):
            return False
    return True
