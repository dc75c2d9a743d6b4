"""Spread photos over the cores, and keep their order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# Past this, Python's own share of the work leaves more threads idle, and each costs memory.
MOST_THREADS = 16
# A slow photo holds back the output, but not the photos queued behind it.
QUEUED_PER_THREAD = 8


def thread_count() -> int:
    """The cores that this process may use, unless SNOOT_THREADS says otherwise."""
    if (chosen := os.environ.get("SNOOT_THREADS", "")).isdecimal() and int(chosen):
        return int(chosen)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_THREADS)


def ordered_map(function: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
    """Like `map`, on every core, reading only a little way ahead."""
    threads = thread_count()
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Answer]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            while pending and (pending[0].done() or len(pending) >= threads * QUEUED_PER_THREAD):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
