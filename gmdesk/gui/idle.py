"""Work that the window does between events, a small step at a time."""

import gc
import time
from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer

_SECONDS_FOR_A_TURN = 0.004
_MS_BETWEEN_COLLECTIONS = 200


def in_turns(owner: QObject, steps: Iterator[object], ms_before: int = 0) -> None:
    """For as long as the owner lives. The event loop has its turn after each step, or after several very short ones."""

    def take_steps() -> None:
        over = time.perf_counter() + _SECONDS_FOR_A_TURN
        for _ in steps:
            if time.perf_counter() > over:
                QTimer.singleShot(1, owner, take_steps)
                return

    QTimer.singleShot(ms_before, owner, take_steps)


def collect_garbage_here(owner: QObject) -> None:
    """Python would collect on whichever thread is busy, where a figure's Qt objects must not be destroyed."""

    def collect() -> None:
        due = [count > limit for count, limit in zip(gc.get_count(), gc.get_threshold(), strict=True)]
        if due[0]:
            gc.collect(2 if due[2] else int(due[1]))

    gc.disable()
    timer = QTimer(owner, interval=_MS_BETWEEN_COLLECTIONS)
    timer.timeout.connect(collect)
    timer.start()
