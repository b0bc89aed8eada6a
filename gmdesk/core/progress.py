"""How long work says how far it is."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[float], None]  # called with the share done, from 0 to 1


def silent(share: float) -> None:
    """Progress that nobody watches."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """Progress for one part of the work, which covers `start` to `end` of the whole."""
    return lambda share: progress(start + share * (end - start))


def clock(seconds: float) -> str:
    """The time so far, which shows that work goes on even inside one long call of a library."""
    return "{}:{:02}".format(*divmod(int(seconds), 60))


def tracked(items: Collection[T], progress: Progress) -> Iterator[T]:
    """The items, telling before each what share of them is done."""
    for done, item in enumerate(items):
        progress(done / len(items))
        yield item
