"""Fits the process to a run: its device, its threads and its allocator."""

import ctypes
import platform

import torch
from threadpoolctl import threadpool_limits

from atpil_ros.errors import AtpilError

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
MEGABYTE = 2**20


def device_of(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise AtpilError("device is 'cuda', but PyTorch finds no GPU. Set device to auto or cpu.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def tune_process() -> None:
    # The matrices are too small to gain from threads, which only fight other runs for cores.
    threadpool_limits(1)
    torch.set_num_threads(1)
    # Or glibc hands each freed tensor back to the kernel, and faults it in again for the next.
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 32 * MEGABYTE)
        libc.mallopt(M_TRIM_THRESHOLD, 128 * MEGABYTE)
