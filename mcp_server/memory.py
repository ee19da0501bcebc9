"""Keep a server's memory level from one generation to the next."""

import ctypes
import os
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGE_BYTES = 1 << 20
"""This is above a query's own arrays, which would otherwise be mapped and faulted in again each time."""


def return_freed_memory() -> None:
    """By default glibc and Arrow keep what a closed generation freed, in a pool for each thread."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGE_BYTES)
        libc.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE_BYTES)
        libc.mallopt(_M_ARENA_MAX, 2)
