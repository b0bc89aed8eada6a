"""Shows how a file was read, and lets one read it otherwise."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from textwrap import shorten

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHBoxLayout, QTableView, QVBoxLayout

from gmdesk.core.errors import AmbiguousInput, InputError
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, listing
from gmdesk.formats.reading import read_files
from gmdesk.formats.source import LANDMARK_OPTIONS, ReadOptions
from gmdesk.gui.banner import Banner
from gmdesk.gui.dialogs.option_dialog import OptionForm
from gmdesk.gui.grid.headers import ColumnHeader, RowHeader
from gmdesk.gui.grid.model import SheetModel
from gmdesk.gui.jobs import Task
from gmdesk.gui.look import WARNING, plain_label
from gmdesk.gui.theme import use_plain_style
from gmdesk.gui.workspace import Workspace, answer_titles

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


class ImportPreview(QDialog):
    chosen = Signal(object)  # the sheets

    def __init__(self, workspace: Workspace, paths: Sequence[Path], outcome: list[Sheet] | InputError) -> None:
        super().__init__(workspace.window)
        self.setWindowTitle(f"Open {listing((path.name for path in paths), 2)}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._jobs, self._paths = workspace.jobs, paths
        self._task: Task | None = None
        self._sheets: list[Sheet] = []
        self.form = OptionForm(ReadOptions, Sheet.of(""), {})
        is_workbook = paths[0].suffix.lower() in _WORKBOOKS
        self._unneeded = {
            *LANDMARK_OPTIONS,
            "dimensions",
            "group_case",
            *(("encoding", "separator") if is_workbook else ("sheet",)),
        }
        self.form.setFixedWidth(self.fontMetrics().averageCharWidth() * 46)
        self.cells = SheetModel(Sheet.of(""), self)
        self._table = table = QTableView(wordWrap=False)
        table.setAccessibleName("Preview")
        use_plain_style(table)
        table.setTabKeyNavigation(False)
        table.setHorizontalHeader(ColumnHeader(table, self.cells))
        table.setVerticalHeader(RowHeader(table, self.cells))
        table.setModel(self.cells)
        self.question = Banner(closable=False)
        self.summary = plain_label()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        self.ok_button = buttons.addButton("Open", QDialogButtonBox.ButtonRole.AcceptRole)
        self.ok_button.setDefault(True)
        buttons.button(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)  # or Enter cancels at a question
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        middle = QHBoxLayout()
        middle.addWidget(table, 1)
        middle.addWidget(self.form, alignment=Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.addWidget(self.question)
        layout.addLayout(middle, 1)
        layout.addWidget(self.summary)
        layout.addWidget(buttons)
        self.resize(workspace.window.size() * 0.75)
        self._pause = QTimer(self, singleShot=True, interval=300)
        self._pause.timeout.connect(self._read)
        self._show(outcome)
        self.form.edited.connect(self._options_changed)

    def accept(self) -> None:
        if self.ok_button.isEnabled():
            super().accept()
            self.chosen.emit(self._sheets)

    def done(self, result: int) -> None:
        self._stop()
        super().done(result)

    def _stop(self) -> None:
        self._pause.stop()
        if self._task:
            self._jobs.cancel(self._task)

    def _options_changed(self) -> None:
        self._stop()
        self.ok_button.setEnabled(False)
        self._pause.start()

    def _read(self) -> None:
        self._task = self._jobs.start(
            Task("Reading", self._show, self._show), partial(read_files, self._paths, self.form.configured())
        )

    def _show(self, outcome: list[Sheet] | InputError) -> None:
        self._sheets = [] if isinstance(outcome, InputError) else outcome
        self.question.clear()
        if isinstance(outcome, AmbiguousInput):
            self._unneeded.discard(outcome.option)
            editor = self.form.editors[outcome.option]
            answers: dict[str, Callable[[], object]] = {
                title: partial(editor.set_value, value) for value, title in answer_titles(outcome).items()
            }
            self.question.say(outcome.question, dict(list(answers.items())[:5]), WARNING)
            if not self.form.isAncestorOf(self.focusWidget() or self):
                self.question.take_focus()
        elif isinstance(outcome, InputError):
            self.question.complain(outcome)
        self.form.hide_options(self._unneeded)
        self._show_cells(self._sheets)
        self.summary.setText("\n".join(map(_describe, self._sheets[:4])))
        self.ok_button.setEnabled(bool(self._sheets))
        if self._sheets and not self.form.isAncestorOf(self.focusWidget() or self):
            self.ok_button.setFocus()
        if isinstance(outcome, AmbiguousInput):
            self._show_meanwhile(self.form.configured(), outcome)

    def _show_meanwhile(self, options: ReadOptions, error: InputError) -> None:
        """One cannot answer a question about a file without seeing it, so it is read with the first answer."""
        if isinstance(error, AmbiguousInput):
            value, meaning = next(iter(answer_titles(error).items()))
            options = options.changed(**{error.option: value})
            self.summary.setText(self.summary.text() or f"Until you answer, it is shown as for '{meaning}'.")
            task = Task("Reading", self._show_cells, partial(self._show_meanwhile, options))
            self._task = self._jobs.start(task, partial(read_files, self._paths, options))

    def _show_cells(self, sheets: list[Sheet]) -> None:
        self.cells.show_sheet(sheets[0] if sheets else Sheet.of(""))
        for index in range(min(self.cells.columnCount(), 60)):
            self._table.setColumnWidth(index, self.cells.fitting_width(index, self._table))
        self._table.updateGeometries()
        for widget in (self._table, self._table.horizontalHeader(), self._table.verticalHeader()):
            widget.viewport().update()


def _describe(sheet: Sheet) -> str:
    said = [f"{sheet.name}: {count(len(sheet), 'row')} and {count(len(sheet.columns), 'column')}."]
    said += [f"Read with {sheet.read_as}."] * bool(sheet.read_as)
    said += [f"{each.name}: {each.count} points in {each.dimension}D." for each in sheet.landmark_sets[:3]]
    if flagged := [column.name for column in sheet.columns[:200] if len(column.texts) > 1 and column.flagged.any()]:
        said.append(f"Text among the numbers of {listing(flagged)} is kept, and counts as missing.")
    return "\n".join([" ".join(said), *(shorten(notice, 130, placeholder="…") for notice in sheet.notices[:3])])
