"""One table of a result. However long, only the cells in sight are spelled."""

from collections.abc import Callable
from functools import cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from gmdesk.core.report import Table
from gmdesk.core.rounding import cell_writer
from gmdesk.export.text import table_rows
from gmdesk.formats.clipboard import copy_rows
from gmdesk.gui.look import as_html, shown_decimal, system_decimal
from gmdesk.gui.system_clipboard import write_clipboard

Index = QModelIndex | QPersistentModelIndex
_ROWS_IN_SIGHT = 12
_MOST_ROWS_WITHOUT_SCROLLING = 26
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _Model(QAbstractTableModel):
    def __init__(self, table: Table, parent: QWidget) -> None:
        super().__init__(parent)
        self._table = table
        decimal, fields = shown_decimal(), table.fields
        self._writer: Callable[[int], Callable[[int], str]] = cache(lambda at: cell_writer(fields[at], decimal))
        # Sideways, the leading text fields become the header, and the fields' names the first column.
        self._headings = next((at for at, field in enumerate(fields) if field.form != "text"), 0) * table.sideways

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self._table.fields) - self._headings if self._table.sideways else len(self._table)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self._table) + 1 if self._table.sideways else len(self._table.fields)

    def text(self, row: int, column: int) -> str:
        if not self._table.sideways:
            return self._indent(column) + self._writer(column)(row)
        field = row + self._headings
        return self._writer(field)(column - 1) if column else self._table.fields[field].name

    def heading(self, column: int) -> str:
        if not self._table.sideways:
            return self._indent(column) + self._table.fields[column].name
        return "\n".join(self._writer(field)(column - 1) for field in range(self._headings)) if column else ""

    def _indent(self, column: int) -> str:
        """Keeps text that starts at the left away from the number that ends just before it."""
        return "   " if column and self._alignment(column) == _LEFT != self._alignment(column - 1) else ""

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        to_left = column == 0 if self._table.sideways else self._table.fields[column].form in ("text", "p")
        return _LEFT if to_left else _RIGHT

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.text(index.row(), index.column())
        if role == Qt.ItemDataRole.ToolTipRole and len(text := self.text(index.row(), index.column())) > 30:
            return as_html(text)
        return self._alignment(index.column()) if role == Qt.ItemDataRole.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Qt.ItemDataRole.DisplayRole:
            return self.heading(section)
        return self._alignment(section) if role == Qt.ItemDataRole.TextAlignmentRole else None


class ResultTable(QTableView):
    def __init__(self, table: Table) -> None:
        super().__init__()
        self.table = table
        self.cells = _Model(table, self)
        self.setAccessibleName(table.title)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setHighlightSections(False)
        self.setModel(self.cells)
        self._fit_columns()
        self._fit_height()

    def copy(self) -> None:
        write_clipboard(copy_rows(table_rows(self.table, system_decimal())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def _fit_columns(self) -> None:
        advance, rows = self.fontMetrics().horizontalAdvance, self.cells.rowCount()
        sample = sorted({*range(min(rows, 30)), *range(max(rows - 3, 0), rows)})
        widths = []
        for column in range(min(self.cells.columnCount(), 40)):
            texts = [*self.cells.heading(column).split("\n"), *(self.cells.text(row, column) for row in sample)]
            widths.append(min(max(map(advance, texts)) + 22, 320))
        self.horizontalHeader().setDefaultSectionSize(max(widths[-10:]) + 10)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        scrolls = rows > _MOST_ROWS_WITHOUT_SCROLLING
        self._full_width = (
            self.horizontalHeader().length()
            + 2 * self.frameWidth()
            + scrolls * self.verticalScrollBar().sizeHint().width()
        )
        self.setMaximumWidth(min(self._full_width, 100_000))
        self.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAsNeeded if scrolls else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        )

    def _fit_height(self) -> None:
        rows = self.cells.rowCount()
        body = (
            rows if rows <= _MOST_ROWS_WITHOUT_SCROLLING else _ROWS_IN_SIGHT
        ) * self.verticalHeader().defaultSectionSize()
        bar = self.horizontalScrollBar().sizeHint().height() * (self.width() < self._full_width)
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + body + bar + 2 * self.frameWidth())
