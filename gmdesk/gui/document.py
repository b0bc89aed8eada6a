"""The open project, as the widgets share it. Every change comes through here, and so can be undone."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from gmdesk.core.arrays import Ints
from gmdesk.core.sheet import Sheet
from gmdesk.project.history import History
from gmdesk.project.project import Project
from gmdesk.project.result import Result


class Document(QObject):
    changed = Signal()
    selection_changed = Signal(object)  # the widget that made the selection

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(Project.new())
        self._sheet_id = self.project.sheets[0].id
        self.selected_ids: Ints = np.zeros(0, int)  # rows of the current sheet

    @property
    def project(self) -> Project:
        return self.history.project

    @property
    def sheet(self) -> Sheet:
        return self.project.sheet(self._sheet_id) or self.project.sheets[-1]

    def load(self, project: Project) -> None:
        self.history = History(project)
        # The first sheet is often the raw one, from which the sheet of the latest result was made.
        worked_on = (project.sheet(result.sheet_id) for result in reversed(project.results))
        self._show(next(filter(None, worked_on), project.sheets[0]).id)

    def commit(self, label: str, project: Project, merge: bool = False) -> None:
        self.history.record(label, project, merge)
        self._show(self.sheet.id)

    def amend(self, project: Project) -> None:
        self.history.amend(project)
        self.changed.emit()

    def edit(self, label: str, sheet: Sheet) -> None:
        if sheet is not self.project.sheet(sheet.id):
            self.history.record(label, self.project.with_sheet(sheet))
            self._show(sheet.id)

    def add_sheet(self, label: str, sheet: Sheet) -> None:
        """It takes the place of a sheet with nothing in it."""
        project = self.project.with_sheet(sheet)
        if self.sheet.is_empty and not sheet.is_empty:
            project = project.without_sheet(self.sheet.id)
        self.history.record(label, project)
        self._show(sheet.id)

    def change_result(self, label: str, result: Result, merge: bool = False) -> None:
        self.commit(label, self.project.with_result(result), merge)

    def show_sheet(self, sheet_id: str) -> None:
        if sheet_id != self._sheet_id and self.project.sheet(sheet_id):
            self._show(sheet_id)

    def select(self, ids: Ints, source: object = None) -> None:
        if len(ids) or len(self.selected_ids):
            self.selected_ids = ids
            self.selection_changed.emit(source)

    def undo(self) -> None:
        before = self.project
        self.history.undo()
        self._show_difference(before)

    def redo(self) -> None:
        before = self.project
        self.history.redo()
        self._show_difference(before)

    def _show_difference(self, before: Project) -> None:
        """An undo must not change a sheet out of sight."""
        touched = (sheet for sheet in self.project.sheets if before.sheet(sheet.id) is not sheet)
        self._show(next(touched, self.sheet).id)

    def _show(self, sheet_id: str) -> None:
        switched, self._sheet_id = sheet_id != self._sheet_id, sheet_id
        self.changed.emit()
        if switched:
            self.select(np.zeros(0, int))
