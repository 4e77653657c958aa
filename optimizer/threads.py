"""Sharing work that releases the GIL between the caller and helper threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

MAX_THREADS = 256

# Kept between calls: a new thread starts on its parent's core, and is slow to be moved off it.
_HELPERS = ThreadPoolExecutor(MAX_THREADS, "coalblend")


def cores() -> int:
    return os.process_cpu_count() or 1


def together(work: Callable[[int], None], threads: int) -> None:
    """Call `work(0)` here and `work(n)` on helpers. Each must take from one queue, as a helper may never start."""
    helpers = [_HELPERS.submit(work, number) for number in range(1, threads)]
    try:
        work(0)
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()
