"""Work in other processes, as the window sees it: progress, Cancel, and answers on the window's thread."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QWidget
from shiboken6 import isValid

from gmdesk.core.errors import InputError
from gmdesk.core.progress import clock
from gmdesk.gui.idle import in_turns
from gmdesk.gui.look import plain_label
from gmdesk.gui.relay import relay_to
from gmdesk.worker import Job, Message, Work, Workers, in_thread

_MS_BEFORE_WARMING = 400  # most jobs are over by then, and their process is free again
_SECONDS_UNTIMED = 2


@dataclass(eq=False)
class Task:
    title: str
    done: Callable[[Any], None]
    refused: Callable[[InputError], None]
    cancellable: bool = True
    is_shown: bool = True  # not for what the window does of its own accord, which Cancel must not reach
    share: float | None = None
    job: Job | None = None  # unless it runs on a thread
    started: float = field(default_factory=time.monotonic)


class Jobs(QObject):
    changed = Signal()
    crashed = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.tasks: list[Task] = []
        self._workers = Workers()
        self._warming = QTimer(self, singleShot=True, interval=_MS_BEFORE_WARMING)
        self._warming.timeout.connect(self._workers.warm)
        self._post = relay_to(self)

    def warm(self) -> None:
        self._workers.warm()

    def start(self, task: Task, work: Work) -> Task:
        self.tasks.append(task)  # first, since the answer may come before `submit` returns
        task.job = self._workers.submit(work, lambda message: self._tell(task, message))
        self._warming.start()
        self.changed.emit()
        return task

    def start_beside(self, task: Task, work: Callable[[], Any]) -> Task:
        """On a thread, which shares the window's sheets. Cancelling only drops the answer."""
        self.tasks.append(task)
        in_thread(work, lambda message: self._tell(task, message))
        self._note_change(task)
        return task

    def start_in_turns(self, task: Task, steps: Iterator[object], owner: QObject) -> Task:
        """Between events, for work on the owner's widgets. Cancelling stops it before its next step."""

        def taken() -> Iterator[None]:
            try:
                while task in self.tasks and isValid(owner):
                    if next(steps, task) is task:
                        self._receive(task, Message("done", None))
                    yield
            finally:
                self.cancel(task)

        self.tasks.append(task)
        in_turns(self, taken(), 1)
        self._note_change(task)
        return task

    def cancel(self, task: Task) -> None:
        if task in self.tasks:
            self.tasks.remove(task)
            if task.job:
                task.job.cancel()
                self._warming.start()
            self._note_change(task)

    def close(self) -> None:
        self.tasks.clear()
        self._warming.stop()
        self._workers.close()

    def _tell(self, task: Task, message: Message) -> None:
        if task in self.tasks:
            self._post(partial(self._receive, task, message))

    def _receive(self, task: Task, message: Message) -> None:
        if task not in self.tasks:  # cancelled while its answer was on the way
            return
        if message.kind == "progress":
            task.share = message.content
        else:
            self.tasks.remove(task)
            {"done": task.done, "refused": task.refused, "crashed": self.crashed.emit}[message.kind](message.content)
        self._note_change(task)

    def _note_change(self, task: Task) -> None:
        if task.is_shown:
            self.changed.emit()


class JobStatus(QWidget):
    """The status bar's view of the latest job."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._title = plain_label()
        self._title.setWordWrap(False)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedSize(140, 14)
        self.cancel_button = QPushButton("Cancel")
        self.cancel_button.setFixedHeight(self.fontMetrics().height() + 6)
        self.cancel_button.clicked.connect(self._cancel)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self._bar, self._title, self.cancel_button):
            layout.addWidget(widget)
        self._ticking = QTimer(self, singleShot=True, interval=500)
        self._ticking.timeout.connect(self._refresh)
        jobs.changed.connect(self._refresh)
        self.hide()

    @property
    def _tasks(self) -> list[Task]:
        return [task for task in self._jobs.tasks if task.is_shown]

    def _cancel(self) -> None:
        if self._tasks:
            self._jobs.cancel(self._tasks[-1])

    def _refresh(self) -> None:
        tasks = self._tasks
        self.setVisible(bool(tasks))
        if tasks:
            task = tasks[-1]
            seconds = time.monotonic() - task.started
            so_far = f", {clock(seconds)}" * (seconds >= _SECONDS_UNTIMED)
            self._title.setText(task.title + so_far + f" (and {len(tasks) - 1} more)" * (len(tasks) > 1))
            self._ticking.start()
            self._bar.setRange(0, 0 if task.share is None else 100)
            self._bar.setValue(round(100 * (task.share or 0)))
            self.cancel_button.setVisible(task.cancellable)
