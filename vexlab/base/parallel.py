"""Runs work in threads. Compilers and the simulator both run without Python's lock."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Product = TypeVar("Product")


def in_parallel(*recipes: Callable[[], Any]) -> list[Any]:
    """Calls all of the functions at once, and gives their results in order."""
    with ThreadPoolExecutor(len(recipes)) as pool:
        return [future.result() for future in [pool.submit(recipe) for recipe in recipes]]


def on_every_core(work: Callable[[Item], Product], items: Iterable[Item]) -> list[Product]:
    """Calls `work` on each item, with one thread for each processor core."""
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(work, items))
