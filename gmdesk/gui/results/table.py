"""One table of a result. However long, only the cells in sight are spelled."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QPalette, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from gmdesk.core.arrays import Ints
from gmdesk.core.report import Table
from gmdesk.export.shown_table import ShownTable, sorted_order
from gmdesk.export.table_clips import for_excel, for_word
from gmdesk.gui.look import as_html, shown_decimal, system_decimal
from gmdesk.gui.results.waiting import MOST_CELLS_AT_ONCE, copy_when_ready, when_ready
from gmdesk.gui.workspace import Workspace

Index = QModelIndex | QPersistentModelIndex
_ROWS_IN_SIGHT, _COLUMNS_FITTED = 12, 40
_MOST_ROWS_WITHOUT_SCROLLING = 26
_MARGIN = 8
_LETTERS_IN_SIGHT = 98  # across the results of a laptop's window
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class _Model(QAbstractTableModel):
    def __init__(self, shown: ShownTable, parent: QWidget) -> None:
        super().__init__(parent)
        self.shown = shown
        self.sorted_by: tuple[int, bool] | None = None  # the column, and whether it descends
        self.broken: dict[int, str] = {}  # headings on two lines, where that keeps more columns in sight

    def heading(self, column: int) -> str:
        return self.broken.get(column) or self.shown.heading(column)

    def rowCount(self, parent: Index | None = None) -> int:
        return self.shown.rows

    def columnCount(self, parent: Index | None = None) -> int:
        return self.shown.columns

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return self.shown.text(index.row(), index.column())
        if role == Qt.ItemDataRole.ToolTipRole and len(text := self.shown.text(index.row(), index.column())) > 30:
            return as_html(text)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Qt.ItemDataRole.DisplayRole:  # Qt's own arrow would cover the end of the name
            arrow = "▴▾"[self.sorted_by[1]] if self.sorted_by and self.sorted_by[0] == section else ""
            return "\n".join(f" {arrow}{line} " for line in self.heading(section).split("\n"))
        if role == Qt.ItemDataRole.TextAlignmentRole:
            if self.shown.is_text(section):
                return _LEFT
            return Qt.AlignmentFlag.AlignCenter if self.shown.table.sideways else _RIGHT  # its decimals are ragged
        return None


class _Cells(QStyledItemDelegate):
    """Sets numbers so that their decimal marks stand below each other."""

    def __init__(self, view: "ResultTable") -> None:
        super().__init__(view)
        self._view = view

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        view, row, column = self._view, index.row(), index.column()
        view.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, QStyleOptionViewItem(option), painter, view)
        box = option.rect.adjusted(_MARGIN, 0, -_MARGIN, 0)
        text = view.shown.text(row, column).replace("\n", " ")
        indent = view.indent(row, column)
        box.setRight(box.right() - max(0, min(indent, box.width() - option.fontMetrics.horizontalAdvance(text))))
        selected = option.state & QStyle.StateFlag.State_Selected
        painter.setPen(
            option.palette.color(QPalette.ColorRole.HighlightedText if selected else QPalette.ColorRole.Text)
        )
        text = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width() + _MARGIN)
        painter.drawText(box, (_LEFT if view.shown.is_text(column) else _RIGHT) | Qt.TextFlag.TextDontClip, text)


class ResultTable(QTableView):
    picked = Signal(object)  # the ids of the specimens in the selected rows

    def __init__(self, workspace: Workspace, table: Table, digits: int) -> None:
        super().__init__()
        self._workspace, self.table = workspace, table
        self.cells = _Model(ShownTable(table, shown_decimal(), digits), self)
        self._tails: dict[int, int] = {}
        self.setAccessibleName(table.title)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setItemDelegate(_Cells(self))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header = _Header(Qt.Orientation.Horizontal, self)
        self.setHorizontalHeader(header)
        header.sectionPressed.disconnect()  # a click sorts, and selects nothing
        header.sectionEntered.disconnect()
        header.setSectionsClickable(not table.sideways and len(table) > 1)
        header.sectionClicked.connect(self.sort_by)
        self.setModel(self.cells)
        self._fit()
        if table.row_ids is not None and not table.sideways:
            self.selectionModel().selectionChanged.connect(self._pick)
            self.clicked.connect(self._pick)

    @property
    def shown(self) -> ShownTable:
        return self.cells.shown

    def set_digits(self, digits: int) -> None:
        if digits != self.shown.digits:
            self._show(ShownTable(self.table, self.shown.decimal, digits, self.shown.order))
            self._fit()

    def sort_by(self, column: int) -> None:
        """Upwards, then downwards, then as the analysis gave it."""
        wanted = {(column, False): (column, True), (column, True): None}.get(
            self.cells.sorted_by or (-1, False), (column, False)
        )

        def done(order: Ints | None) -> None:
            self.cells.sorted_by = wanted
            self._show(ShownTable(self.table, self.shown.decimal, self.shown.digits, order))

        if wanted is None:
            done(None)
        else:
            work = partial(sorted_order, self.table.fields[column], wanted[1])
            when_ready(self._workspace, "Sorting", work, done, len(self.table) <= MOST_CELLS_AT_ONCE, self)

    def copy(self) -> None:
        copy_when_ready(self._workspace, "the table", partial(for_excel, [self.shown], system_decimal()), [self.table])

    def copy_for_word(self) -> None:
        copy_when_ready(self._workspace, "the table", partial(for_word, [self.shown]), [self.table])

    def indent(self, row: int, column: int) -> int:
        advance = self.fontMetrics().horizontalAdvance
        if isinstance(self.shown.value(row, column), str):
            return 0
        if column not in self._tails:
            self._tails[column] = max(advance(self.shown.tail(each, column)) for each in self._widest(column))
        return self._tails[column] - advance(self.shown.tail(row, column))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def _show(self, shown: ShownTable) -> None:
        self.selectionModel().reset()
        self.cells.shown = shown
        self.cells.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, shown.columns - 1)
        self.viewport().update()

    def _pick(self) -> None:
        assert self.table.row_ids is not None
        runs = [np.arange(each.top(), each.bottom() + 1) for each in self.selectionModel().selection()]  # type: ignore[attr-defined]
        rows = np.concatenate([np.zeros(0, int), *runs])
        self.picked.emit(self.table.row_ids[rows if self.shown.order is None else self.shown.order[rows]])

    def _sample(self) -> list[int]:
        rows = self.shown.rows
        return sorted({*range(min(rows, 30)), *range(0, rows, rows // 20 + 1), *range(max(rows - 3, 0), rows)})

    def _widest(self, column: int) -> list[int]:
        """Spelling is slow, and numbers that share their decimal places are widest at their extremes."""
        rows, field = self._sample(), None if self.table.sideways else self.table.fields[column]
        if field is None or isinstance(field.values, tuple) or field.form == "p" or len(rows) < 10:
            return rows
        values = field.values[rows if self.shown.order is None else self.shown.order[rows]]
        sizes = np.where(values == 0, np.nan, np.abs(values))
        keys = (values, -values, sizes, np.where(values < 0, sizes, np.nan))
        return [0, *{rows[np.argsort(key)[0]] for key in keys}]

    def _fit(self) -> None:
        advance, shown = self.fontMetrics().horizontalAdvance, self.shown
        self._tails.clear()
        bodies = [
            max(
                (advance(shown.text(row, column)) + self.indent(row, column) for row in self._widest(column)), default=0
            )
            for column in range(min(shown.columns, _COLUMNS_FITTED))
        ]

        def width(column: int, heading: str) -> int:
            return min(max(bodies[column], *(advance(line) + 8 for line in heading.split("\n"))) + 2 * _MARGIN + 6, 320)

        whole = [width(column, shown.heading(column)) for column in range(len(bodies))]
        crowded = sum(whole) > _LETTERS_IN_SIGHT * advance("0")
        halves = {column: _in_two_lines(shown.heading(column)) for column in range(len(bodies) * crowded)}
        self.cells.broken = {
            column: each for column, each in halves.items() if width(column, each) < whole[column] - advance("00")
        }
        self.cells.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, shown.columns - 1)
        widths = [width(column, self.cells.heading(column)) for column in range(len(bodies))]
        self.horizontalHeader().setDefaultSectionSize(max(widths[-10:]) + 10)
        for column, each in enumerate(widths):
            self.setColumnWidth(column, each)
            self.setColumnHidden(column, self._is_blank(column))
        scrolls = shown.rows > _MOST_ROWS_WITHOUT_SCROLLING
        self._full_width = (
            self.horizontalHeader().length()
            + 2 * self.frameWidth()
            + scrolls * self.verticalScrollBar().sizeHint().width()
        )
        self.setMaximumWidth(min(self._full_width, 100_000))
        self.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAsNeeded if scrolls else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        )
        self._fit_height()

    def _is_blank(self, column: int) -> bool:
        """As the warnings are when there is none."""
        return bool(column and len(self.table) and not self.table.sideways and self.shown.is_text(column)) and not any(
            self.table.fields[column].values
        )

    def _fit_height(self) -> None:
        rows = self.shown.rows
        body = (
            rows if rows <= _MOST_ROWS_WITHOUT_SCROLLING else _ROWS_IN_SIGHT
        ) * self.verticalHeader().defaultSectionSize()
        bar = self.horizontalScrollBar().sizeHint().height() * (self.width() < self._full_width)
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + body + bar + 2 * self.frameWidth())


def _in_two_lines(heading: str) -> str:
    spaces = [at for at, letter in enumerate(heading) if letter == " "]
    if not spaces or "\n" in heading:
        return heading
    middle = min(spaces, key=lambda at: abs(2 * at - len(heading)))
    return f"{heading[:middle]}\n{heading[middle + 1 :]}"


class _Header(QHeaderView):
    def setSelectionModel(self, _: Any) -> None:
        """Knows no selection: Qt would ask every one of a million rows whether it is selected, at each repaint."""
