"""Work on a thread, for what must share the window's memory or must never be cancelled, such as a save."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject

from gmdesk.core.errors import InputError
from gmdesk.gui.relay import relay_to


class Background(QObject):
    """Runs its jobs one after another. Answers arrive on the window's thread."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread: threading.Thread | None = None
        self.pending = 0
        self._outcomes = deque[tuple[Callable[[Any], object], Any]]()
        self._post = relay_to(self)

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
            self._outcomes.append(outcome)
            self._post(self._deliver)

        self.pending += 1
        self._thread = threading.Thread(target=attend)
        self._thread.start()

    def finish(self) -> None:
        """Waits for the jobs and their answers."""
        if self._thread:
            self._thread.join()
        self._deliver()

    def _deliver(self) -> None:
        for _ in range(len(self._outcomes)):
            if self._outcomes:  # an answer may itself have waited for the others
                answer, value = self._outcomes.popleft()
                self.pending -= 1
                answer(value)


def _raise(error: Any) -> None:
    raise error
