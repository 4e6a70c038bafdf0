"""Threads, for work that leaves Python's lock free."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def ahead(work: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[tuple[T, R]]:
    """Yield each item with its result, in order, while threads work on the next few. The first is
    done alone, as a caller may want no more."""
    rest = iter(items)
    yield from ((item, work(item)) for item in islice(rest, 1))
    with ThreadPoolExecutor(workers) as pool:
        pending: deque[tuple[T, Future[R]]] = deque()
        while True:
            more = islice(rest, 2 * workers - len(pending))
            pending += ((item, pool.submit(work, item)) for item in more)
            if not pending:
                return
            item, future = pending.popleft()
            yield item, future.result()


@contextmanager
def beside(work: Callable[[int], None], timeout_s: float) -> Iterator[None]:
    """Run `work` meanwhile. It gets a descriptor that becomes readable when it is to end, and then
    has `timeout_s` to do so."""
    stopping, stop = os.pipe()
    thread = threading.Thread(target=work, args=(stopping,), daemon=True)
    thread.start()
    with ExitStack() as stack:
        stack.callback(os.close, stopping)
        stack.callback(thread.join, timeout_s)
        stack.callback(os.close, stop)
        yield
