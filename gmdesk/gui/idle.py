"""Work that the window does between events, a small step at a time."""

import gc
import time
from collections.abc import Callable, Iterator

from PySide6.QtCore import QObject, QTimer

_SECONDS_FOR_A_TURN = 0.004
_MS_BETWEEN_COLLECTIONS = 100
_OBJECTS_BEFORE_FULL_COLLECTION, _QUIET_ROUNDS = 10_000, 20


def in_turns(owner: QObject, steps: Iterator[object], ms_before: int = 0) -> None:
    """For as long as the owner lives. The event loop has its turn after each step, or after several very short ones."""

    def take_steps() -> None:
        over = time.perf_counter() + _SECONDS_FOR_A_TURN
        for _ in steps:
            if time.perf_counter() > over:
                QTimer.singleShot(1, owner, take_steps)
                return

    QTimer.singleShot(ms_before, owner, take_steps)


def collect_garbage_here(owner: QObject, is_busy: Callable[[], bool]) -> None:
    """Python would collect on whichever thread is busy, where a figure's Qt objects must not be destroyed.

    New objects are looked through once, before they pile up. Looking through all waits until nothing is going on.
    """
    made = quiet = 0

    def collect() -> None:
        nonlocal made, quiet
        new = gc.get_count()[0]
        made, quiet = made + new, 0 if new > 100 or is_busy() else quiet + 1
        if made > _OBJECTS_BEFORE_FULL_COLLECTION and quiet > _QUIET_ROUNDS:
            made = 0
            gc.collect()
        else:
            gc.collect(1)

    gc.disable()
    timer = QTimer(owner, interval=_MS_BETWEEN_COLLECTIONS)
    timer.timeout.connect(collect)
    timer.start()
