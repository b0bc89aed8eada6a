"""Runs analyses for the window, and keeps results in step with their data."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from gmdesk.analyses.base import Analysis
from gmdesk.core.errors import InputError
from gmdesk.core.sheet import Sheet
from gmdesk.gui.background import Background
from gmdesk.gui.document import Document
from gmdesk.gui.jobs import Jobs, Task
from gmdesk.project.outdated import Outdated
from gmdesk.project.project import Project
from gmdesk.project.result import Result, compute, digest, needed_other, needed_part

_MS_OF_QUIET = 250


class Runner(QObject):
    finished = Signal(str)  # the id of a result that the user asked for
    refused = Signal(object, object, object)  # the error, the analysis, the id of the result it was to replace
    staleness_changed = Signal()

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__(document)
        self._document, self._jobs = document, jobs
        self.stale: dict[str, str] = {}  # result id -> why it could not run again, if it was tried
        self.outdated: dict[str, list[Outdated]] = {}  # by the id of a sheet
        self.misled: set[str] = set()  # the ids of the results that read those, which running again cannot mend
        self._tried: dict[str, tuple[int, str]] = {}
        self._running: dict[str, Task] = {}
        self._reader = Background(self)
        self._quiet = QTimer(self, singleShot=True, interval=_MS_OF_QUIET)
        self._quiet.timeout.connect(self._review)
        document.changed.connect(self._quiet.start)
        jobs.changed.connect(self._note_job)

    def run(self, analysis: Analysis, sheet: Sheet, replacing: str | None = None) -> None:
        def done(result: Result) -> None:
            project = self._document.project
            if old := project.result(replacing or ""):
                result = result.succeeding(old)
            self.stale.pop(result.id, None)
            self._document.change_result(analysis.title, result)
            self.finished.emit(result.id)
            if result.report.selects is not None and result.sheet_id == self._document.sheet.id:
                self._document.select(result.report.selects, self)
            self._review()

        self._start(
            Task(analysis.title, done, lambda error: self.refused.emit(error, analysis, replacing)),
            analysis,
            sheet,
            replacing,
        )

    def run_again(self, result: Result) -> None:
        sheet = self._document.project.sheet(result.sheet_id) or self._document.sheet
        self.run(result.analysis, sheet, result.id)

    def is_running(self, result_id: str) -> bool:
        return self._running.get(result_id) in self._jobs.tasks

    def _note_job(self) -> None:
        """A rerun that was cancelled leaves its result stale, which must show."""
        if self.stale:
            self.staleness_changed.emit()

    def _start(self, task: Task, analysis: Analysis, sheet: Sheet, replacing: str | None) -> None:
        if replacing:
            # Noted first, or its result would be called out of date for a moment, and the page would jump.
            before, self._running[replacing] = self._running.get(replacing), task
            if before:
                self._jobs.cancel(before)
        try:
            other = needed_other(analysis, self._document.project.other_sheet(analysis))
            self._jobs.start(task, partial(compute, analysis, needed_part(analysis, sheet), other=other))
        except InputError as error:
            task.refused(error)

    def _review(self) -> None:
        project = self._document.project
        if not any(sheet.is_large for sheet in project.sheets):
            self._judge(project, _digests(project))
        elif self._reader.pending:
            self._quiet.start()
        else:
            self._reader.run(partial(_digests, project), partial(self._judge, project))

    def _judge(self, project: Project, digests: dict[str, int]) -> None:
        if project is not self._document.project:  # that change asked for another review
            return
        self.stale, self.outdated, self.misled = {}, project.outdated, set()
        due = []
        for result in project.results:
            sheet = project.sheet(result.sheet_id)
            if sheet is None:
                self.stale[result.id] = "Its sheet was deleted."
            elif (inputs := digests[result.id]) != result.inputs:
                tried, reason = self._tried.get(result.id, (None, ""))
                self.stale[result.id] = reason if tried == inputs else ""
                if result.is_quick and tried != inputs:
                    due.append((result, sheet, inputs))
            if sheet and (said := project.outdated_behind(result)):
                self.stale[result.id] = said
                self.misled.add(result.id)
        # One at a time, so that an edit never starts a process for every result.
        if due and any(self.is_running(result.id) for result in project.results if result.is_quick):
            self._quiet.start()
        elif due:
            self._refresh(*due[-1])
        self.staleness_changed.emit()

    def _refresh(self, stale: Result, sheet: Sheet, inputs: int) -> None:
        def done(result: Result) -> None:
            del self._tried[stale.id]
            project = self._document.project
            old = project.result(stale.id)
            if old and old.analysis.options() == stale.analysis.options():
                self.stale.pop(stale.id, None)
                self._document.amend(project.with_result(replace(result.succeeding(old), analysis=old.analysis)))
            self._review()

        def refused(error: InputError) -> None:
            self._tried[stale.id] = inputs, str(error)
            QTimer.singleShot(0, self, self._review)

        self._tried[stale.id] = inputs, ""
        self._start(Task(stale.title, done, refused), stale.analysis, sheet, stale.id)


def _digests(project: Project) -> dict[str, int]:
    _ = project.outdated  # found here, off the window's thread
    return {
        result.id: digest(result.analysis, sheet, project.other_sheet(result.analysis))
        for result in project.results
        if (sheet := project.sheet(result.sheet_id))
    }
