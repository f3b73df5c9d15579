"""Gives the memory that a server has freed back to the operating system."""

import asyncio
import ctypes
import platform

SECONDS_BETWEEN_TRIMS = 5


async def trim() -> None:
    """Releases the free pages of glibc's heaps. With another C library, it does nothing.

    glibc keeps a heap for each thread, which stays as large as the most that the thread ever needed. A server
    would grow each time that another of its threads opened a new run.
    """
    if platform.libc_ver()[0] == "glibc":
        await asyncio.to_thread(ctypes.CDLL(None).malloc_trim, 0)
