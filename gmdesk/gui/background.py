"""Work on a thread, for what must share the window's memory or must never be cancelled, such as a save."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal

from gmdesk.core.errors import InputError


class Background(QObject):
    """Runs its jobs one after another. Answers arrive on the window's thread."""

    _finished = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread: threading.Thread | None = None
        self.pending = 0
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        refused: Callable[[InputError], object] | None = None,
    ) -> None:
        before = self._thread

        def attend() -> None:
            if before:
                before.join()
            try:
                outcome = done, work()
            except Exception as error:
                outcome = (refused if refused and isinstance(error, InputError) else _raise), error
            with suppress(RuntimeError):  # the window has closed meanwhile
                self._finished.emit(outcome)

        self.pending += 1
        self._thread = threading.Thread(target=attend)
        self._thread.start()

    def finish(self) -> None:
        """Waits for the jobs and their answers."""
        if self._thread:
            self._thread.join()
        QCoreApplication.sendPostedEvents(self, QEvent.Type.MetaCall)

    def _deliver(self, outcome: tuple[Callable[[Any], object], Any]) -> None:
        self.pending -= 1
        outcome[0](outcome[1])


def _raise(error: Any) -> None:
    raise error
