"""Work side by side. Compilers and the simulator both run without Python's lock."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def in_parallel(*recipes: Callable[[], Any]) -> list[Any]:
    with ThreadPoolExecutor(len(recipes)) as pool:
        return [future.result() for future in [pool.submit(recipe) for recipe in recipes]]


def on_every_core(work: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(work, items))
