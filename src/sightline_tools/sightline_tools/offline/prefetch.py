"""Lets one stage of a run work ahead of the next."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar('T')


def prefetched(items: Iterator[T], ahead: int = 4) -> Iterator[T]:
    """Pull items in another thread. OpenCV and onnxruntime release the interpreter while they work."""
    with ThreadPoolExecutor(1) as pool:
        waiting = deque(pool.submit(next, items, None) for _ in range(ahead))
        while (item := waiting.popleft().result()) is not None:
            waiting.append(pool.submit(next, items, None))
            yield item
