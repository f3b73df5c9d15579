"""Keeps a server from holding on to memory that it has freed. This is needed, and done, only with glibc."""

import asyncio
import ctypes
import platform

SECONDS_BETWEEN_TRIMS = 5
M_ARENA_MAX = -8
"""The number of this option of `mallopt`, from glibc's malloc.h."""


def share_among_threads() -> None:
    """Has all later threads of the process allocate from one heap.

    Otherwise each gets a heap of its own, which stays as large as the most that the thread ever needed.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)


async def trim() -> None:
    """Gives the heap's free pages back to the operating system, such as those that opening a run took."""
    if platform.libc_ver()[0] == "glibc":
        await asyncio.to_thread(ctypes.CDLL(None).malloc_trim, 0)
