"""The grid: Excel's keys, and a selection that is shared with the plots."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QItemSelectionRange, QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPaintEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QAbstractItemView, QTableView, QWidget

from gmdesk.core.arrays import Ints
from gmdesk.core.errors import InputError
from gmdesk.core.spelling import MARKS
from gmdesk.formats.source import ReadOptions
from gmdesk.gui.grid.headers import ColumnHeader, RowHeader
from gmdesk.gui.grid.model import SheetModel
from gmdesk.gui.look import shown_decimal
from gmdesk.gui.tab_order import move_focus
from gmdesk.gui.theme import use_plain_style
from gmdesk.gui.workspace import Workspace
from gmdesk.project.edits import set_cell

_Action = QAbstractItemView.CursorAction
_STEPS = {Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0), Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1)}
_WIDENING = {
    Qt.KeyboardModifier.ControlModifier: QItemSelectionModel.SelectionFlag.Columns,
    Qt.KeyboardModifier.MetaModifier: QItemSelectionModel.SelectionFlag.Columns,  # a Mac's Control key
    Qt.KeyboardModifier.ShiftModifier: QItemSelectionModel.SelectionFlag.Rows,
}
_MOST_RANGES = 2000  # Qt slows down with the square of their number


@dataclass(frozen=True, eq=False)
class Selection:
    """The rows and columns of the sheet that the selection touches, and its first cell."""

    rows: Ints
    columns: list[int]
    top: int
    left: int
    is_one_cell: bool


class Grid(QTableView):
    settled = Signal()  # the selection has stopped changing

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document = workspace.document
        self._workspace = workspace
        self.cells = SheetModel(self._document.sheet, self, self._type)
        self.setAccessibleName("Sheet")
        use_plain_style(self)
        self.setHorizontalHeader(ColumnHeader(self, self.cells))
        self.setVerticalHeader(RowHeader(self, self.cells))
        self.setModel(self.cells)
        self.setWordWrap(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._tabbed_from: int | None = None
        self._picked: Ints | None = None  # rows that a plot selected
        self.was_pointed_out = False  # by a result, as outliers are, and not by the user
        self._widths: dict[str, int] = {}
        self._sized_for: tuple[str, ...] = ()
        self._pause = QTimer(self, singleShot=True, interval=60)
        self._pause.timeout.connect(self._share_selection)
        self.selectionModel().selectionChanged.connect(self._selection_moved)
        self.horizontalHeader().sectionResized.connect(self._remember_width)
        self._document.changed.connect(self._follow)
        self._document.selection_changed.connect(self._adopt_selection)
        self.setCurrentIndex(self.cells.index(0, 0))

    def selection(self) -> Selection:
        sheet = self.cells.sheet
        rows, columns = np.zeros(self.cells.rowCount(), bool), np.zeros(self.cells.columnCount(), bool)
        parts = self.selectionModel().selection().toList() or [QItemSelectionRange(self.currentIndex())]
        for part in parts:
            rows[max(part.top(), 0) : part.bottom() + 1] = columns[max(part.left(), 0) : part.right() + 1] = True
        return Selection(
            np.flatnonzero(rows[: len(sheet)]) if self._picked is None else self._picked[self._picked < len(sheet)],
            np.flatnonzero(columns[: len(sheet.columns)]).tolist(),
            int(rows.argmax()),
            int(columns.argmax()),
            bool(rows.sum() <= 1 and columns.sum() <= 1),
        )

    def blocks(self) -> list[tuple[Ints, range]]:
        """The selected cells of the sheet exactly, as rows and columns of each rectangle."""
        sheet = self.cells.sheet
        if self._picked is not None:
            return [(self.selection().rows, range(len(sheet.columns)))]
        return [
            (
                np.arange(part.top(), min(part.bottom() + 1, len(sheet))),
                range(part.left(), min(part.right() + 1, len(sheet.columns))),
            )
            for part in self.selectionModel().selection().toList()
        ]

    def has_whole_rows(self) -> bool:
        return any(part.width() == self.cells.columnCount() for part in self.selectionModel().selection().toList())

    def has_whole_columns(self) -> bool:
        return any(part.height() == self.cells.rowCount() for part in self.selectionModel().selection().toList())

    def select_only_current(self) -> None:
        self._go(self.selection().top, self.selection().left)

    def select_block(self, top: int, left: int, bottom: int, right: int) -> None:
        first = self.cells.index(top, left)
        self.selectionModel().setCurrentIndex(first, QItemSelectionModel.SelectionFlag.NoUpdate)
        block = QItemSelection(first, self.cells.index(bottom, right))
        self.selectionModel().select(block, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def finish_typing(self) -> None:
        """A menu does not take the focus, so what is being typed would be left out of its command."""
        if self.state() == QAbstractItemView.State.EditingState and (editor := self.indexWidget(self.currentIndex())):
            self.commitData(editor)
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)

    def leave_or_enter(self) -> None:
        """Tab moves between cells, so another key must lead on to the other controls."""
        if self.window().focusWidget() is self:
            move_focus(self.window(), True)
        else:
            self.setFocus()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Called from Python, Qt paints with the GIL held, and does not queue behind a busy thread for each cell."""
        super().paintEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers = Qt.Key(event.key()), event.modifiers()
        shifted = bool(modifiers & Qt.KeyboardModifier.ShiftModifier)
        row, column = max(self.currentIndex().row(), 0), max(self.currentIndex().column(), 0)
        if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.state() != QAbstractItemView.State.EditingState:  # otherwise the editor is about to close
                self._next_line(-1 if shifted else 1)
        elif key in _STEPS and modifiers & Qt.KeyboardModifier.ControlModifier:
            self._go(*self._edge(row, column, *_STEPS[key]), extend=shifted)
        elif key == Qt.Key.Key_End and modifiers & Qt.KeyboardModifier.ControlModifier:
            self._go(len(self.cells.sheet) - 1, len(self.cells.sheet.columns) - 1, extend=shifted)
        elif key == Qt.Key.Key_Home and modifiers & Qt.KeyboardModifier.ControlModifier:
            self._go(0, 0, extend=shifted)
        elif key == Qt.Key.Key_Space and modifiers in _WIDENING:
            model = self.selectionModel()
            chosen = model.selection() if model.hasSelection() else QItemSelection(*[self.currentIndex()] * 2)
            model.select(chosen, QItemSelectionModel.SelectionFlag.ClearAndSelect | _WIDENING[modifiers])
        else:
            super().keyPressEvent(event)

    def moveCursor(self, action: _Action, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        if action != _Action.MoveNext:
            self._tabbed_from = None
        elif self._tabbed_from is None:
            self._tabbed_from = self.currentIndex().column()
        return super().moveCursor(action, modifiers)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        hints = QAbstractItemDelegate.EndEditHint
        super().closeEditor(editor, hints.NoHint)
        if hint in (hints.EditNextItem, hints.EditPreviousItem):  # Tab moves on, without opening the next cell
            action = _Action.MoveNext if hint == hints.EditNextItem else _Action.MovePrevious
            self.setCurrentIndex(self.moveCursor(action, Qt.KeyboardModifier.NoModifier))

        elif hint == hints.SubmitModelCache:
            self._next_line(1)

    def _next_line(self, step: int) -> None:
        """After a run of Tabs, Enter goes back to where the run began, as in Excel."""
        here, began, self._tabbed_from = self.currentIndex(), self._tabbed_from, None
        self._go(here.row() + step, here.column() if began is None else began)

    def _go(self, row: int, column: int, extend: bool = False) -> None:
        target = self.cells.index(min(max(row, 0), self.cells.rowCount() - 1), max(column, 0))
        flags, model = QItemSelectionModel.SelectionFlag, self.selectionModel()
        anchor = target
        if extend and (parts := model.selection().toList()):
            here, part = self.currentIndex(), parts[-1]
            anchor = self.cells.index(
                part.top() + part.bottom() - here.row(), part.left() + part.right() - here.column()
            )
        model.setCurrentIndex(target, flags.NoUpdate)
        model.select(QItemSelection(anchor, target), flags.ClearAndSelect)

    def _edge(self, row: int, column: int, down: int, right: int) -> tuple[int, int]:
        """Where Ctrl and an arrow go: to the end of this run of filled cells, or to the start of the next."""
        sheet = self.cells.sheet
        if down:
            filled = ~sheet.columns[column].blank if column < len(sheet.columns) else np.zeros(len(sheet), bool)
        else:
            filled = np.array([row < len(sheet) and bool(each.text(row)) for each in sheet.columns], bool)
        start, step = (row, down) if down else (column, right)
        filled = np.pad(filled, (0, max(0, start + 1 - len(filled))))
        ahead = filled[start::step]
        if len(ahead) > 1 and ahead[0] and ahead[1]:
            moved = int(ahead.argmin()) - 1 if not ahead.all() else len(ahead) - 1
        else:
            moved = int(ahead[1:].argmax()) + 1 if ahead[1:].any() else len(ahead) - 1
        return row + down * moved, column + right * moved

    def _type(self, row: int, index: int, text: str) -> None:
        def type_with(options: ReadOptions) -> None:
            mark, sure = MARKS.get(options.decimal or "", self.cells.decimal), bool(options.decimal)
            try:
                self._document.edit("Typing", set_cell(self._document.sheet, row, index, text, mark, sure))
            except InputError as error:
                self._workspace.settle(error, options, type_with)

        type_with(ReadOptions())

    def _follow(self) -> None:
        if self._document.sheet is self.cells.sheet and self.cells.decimal == shown_decimal():  # only a result changed
            return
        before, size = self.cells.sheet, (self.cells.rowCount(), self.cells.columnCount())
        parts = [(p.top(), p.left(), p.bottom(), p.right()) for p in self.selectionModel().selection().toList()]
        self.cells.show_sheet(self._document.sheet)
        sheet = self.cells.sheet
        # A selection that was made of other data would narrow the next analysis to rows that nobody chose.
        if sheet.id != before.id or (before.is_empty and len(sheet) > 1) or not self.currentIndex().isValid():
            self._go(0, 0)
            self.horizontalScrollBar().setValue(0)  # Qt scrolls only if the current cell was another
            self.verticalScrollBar().setValue(0)
        elif self.cells.rowCount() > size[0] or self.cells.columnCount() > size[1]:
            self._keep_whole(parts, *size)
        self._size_columns()
        if sheet.row_names is not before.row_names or len(sheet) != len(before):
            self.updateGeometries()
        for widget in (self, self.horizontalHeader(), self.verticalHeader()):
            widget.viewport().update()
        if sheet is not before:
            self._picked = None
            self._pause.start()

    def _keep_whole(self, parts: list[tuple[int, int, int, int]], rows: int, columns: int) -> None:
        """Whole columns and rows stay so in a grid that has grown from this size."""
        chosen, cells, pointed_out = QItemSelection(), self.cells, self.was_pointed_out
        for top, left, bottom, right in parts:
            last_row, last_column = cells.rowCount() - 1, cells.columnCount() - 1
            bottom = last_row if bottom - top + 1 == rows else min(bottom, last_row)
            right = last_column if right - left + 1 == columns else min(right, last_column)
            chosen.select(cells.index(top, left), cells.index(bottom, right))
        self.selectionModel().select(chosen, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.was_pointed_out = pointed_out

    def _size_columns(self) -> None:
        columns = self.cells.sheet.columns[:200]
        identities = tuple(column.id + column.name for column in columns)
        if identities == self._sized_for:
            return
        self.horizontalHeader().sectionResized.disconnect(self._remember_width)
        for index in range(max(len(columns), len(self._sized_for))):
            chosen = self._widths.get(columns[index].id) if index < len(columns) else None
            self.setColumnWidth(index, chosen or self.cells.fitting_width(index, self))
        self.horizontalHeader().sectionResized.connect(self._remember_width)
        self._sized_for = identities

    def _remember_width(self, index: int, old: int, new: int) -> None:
        if index < len(self.cells.sheet.columns):
            self._widths[self.cells.sheet.columns[index].id] = new

    def _selection_moved(self) -> None:
        self._picked, self.was_pointed_out = None, False
        self._pause.start()

    def _share_selection(self) -> None:
        chosen, sheet = self.selection(), self.cells.sheet
        about_rows = len(chosen.rows) < len(sheet) and not chosen.is_one_cell
        self._document.select(sheet.row_ids[chosen.rows if about_rows else []], self)
        self.settled.emit()

    def _adopt_selection(self, source: object) -> None:
        if source is self or source is None:
            return
        rows = np.flatnonzero(np.isin(self.cells.sheet.row_ids, self._document.selected_ids))
        runs = [run for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(run)]
        chosen, last = QItemSelection(), self.cells.columnCount() - 1
        for run in runs[:_MOST_RANGES]:
            chosen.select(self.cells.index(int(run[0]), 0), self.cells.index(int(run[-1]), last))
        self.selectionModel().select(chosen, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        if runs:
            first = self.cells.index(int(rows[0]), max(self.columnAt(0), 0))
            self.selectionModel().setCurrentIndex(first, QItemSelectionModel.SelectionFlag.NoUpdate)
        self._pause.stop()
        self._picked, self.was_pointed_out = rows, source is self._workspace.runner
        self.settled.emit()
