"""The current sheet as a Qt model, with empty cells beyond it to type into."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QWidget

from gmdesk.core.column import Column, letters
from gmdesk.core.marks import MUTED
from gmdesk.core.sheet import Sheet
from gmdesk.gui.look import ERROR, WARNING, as_html, colour, on_paper, shown_decimal

Index = QModelIndex | QPersistentModelIndex
_SPARE_ROWS, _SPARE_COLUMNS = 60, 26

# `data` runs thousands of times a repaint, and looking up Qt's enums there would triple its time.
_DISPLAY, _EDIT, _TIP, _FONT, _ALIGNMENT, _BACKGROUND, _FOREGROUND = (
    int(Qt.ItemDataRole[f"{name}Role"])
    for name in ("Display", "Edit", "ToolTip", "Font", "TextAlignment", "Background", "Foreground")
)
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable


class SheetModel(QAbstractTableModel):
    def __init__(self, sheet: Sheet, parent: QObject, typed: Callable[[int, int, str], object] | None = None) -> None:
        """Without `typed` it is only to look at."""
        super().__init__(parent)
        self._typed = typed
        self._flags = _FLAGS if typed else Qt.ItemFlag.ItemIsEnabled
        self._rows = self._columns = 0
        self._widths = dict[tuple[str, str, int], int]()  # inserting one column must not measure all the others
        self._struck, self._italic = QFont(), QFont()
        self._struck.setStrikeOut(True)
        self._italic.setItalic(True)
        self.show_sheet(sheet)

    def show_sheet(self, sheet: Sheet) -> None:
        """Rows and columns come and go at the end, which unlike a reset keeps the selection and the scroll."""
        self.sheet, self.decimal = sheet, shown_decimal()
        spare, root = self._typed is not None, QModelIndex()
        rows, columns = len(sheet) + _SPARE_ROWS * spare, len(sheet.columns) + _SPARE_COLUMNS * spare
        if rows != self._rows:
            growing = rows > self._rows
            (self.beginInsertRows if growing else self.beginRemoveRows)(
                root, min(rows, self._rows), max(rows, self._rows) - 1
            )
            self._rows = rows
            (self.endInsertRows if growing else self.endRemoveRows)()
        if columns != self._columns:
            growing = columns > self._columns
            begin = self.beginInsertColumns if growing else self.beginRemoveColumns
            begin(root, min(columns, self._columns), max(columns, self._columns) - 1)
            self._columns = columns
            (self.endInsertColumns if growing else self.endRemoveColumns)()

    def rowCount(self, parent: Index | None = None) -> int:
        return self._rows

    def columnCount(self, parent: Index | None = None) -> int:
        return self._columns

    def flags(self, index: Index) -> Qt.ItemFlag:
        return self._flags

    def shown(self, column: Column, row: int) -> str:
        number = column.numbers[row]
        if column.kind == "number" and number == number:
            return f"{number:.{15 if abs(number) >= 1e5 else 7}g}".replace(".", self.decimal)
        return column.text(row, self.decimal)

    def fitting_width(self, index: int, view: QWidget) -> int:
        advance = view.fontMetrics().horizontalAdvance
        width = advance("0" * 7)
        if index < len(self.sheet.columns):
            column = self.sheet.columns[index]
            rows = min(len(self.sheet), 30)
            if (key := (column.id, column.name, rows)) not in self._widths:
                longest = sorted((self.shown(column, row) for row in range(rows)), key=len)[-3:]
                self._widths[key] = max(width, int(1.16 * advance(column.name)), *map(advance, longest))  # a bold name
            width = self._widths[key]
        return min(width + 16, 240)

    def data(self, index: Index, role: int = 0) -> Any:
        sheet, row, at = self.sheet, index.row(), index.column()
        if at >= len(sheet.columns) or row >= len(sheet.row_ids):
            return None
        column = sheet.columns[at]
        if role == _DISPLAY:
            return self.shown(column, row)
        if role == _ALIGNMENT:
            return _RIGHT if column.kind == "number" else None
        if role == _FONT:
            return self._struck if sheet.set_aside[row] else self._italic if _is_estimated(column, row) else None
        if role == _FOREGROUND:
            return colour(MUTED) if sheet.set_aside[row] or _is_coded_missing(column, row) else None
        if role == _BACKGROUND:
            tint = ERROR if column.is_flagged(row) else WARNING if _is_estimated(column, row) else None
            return tint and on_paper(QColor(tint), 0.25)
        if role == _EDIT:
            return column.text(row, self.decimal)
        return self._tip(column, row) if role == _TIP else None

    def _tip(self, column: Column, row: int) -> str | None:
        if column.is_flagged(row):
            return "This is not a number, and counts as missing."
        if _is_coded_missing(column, row):
            return "This value stands for missing in this column."
        if _is_estimated(column, row):
            return "This value was estimated, not measured."
        return as_html(text) if len(text := column.text(row, self.decimal)) > 10 else None

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if self._typed and value != (self.data(index, _EDIT) or ""):
            self._typed(index.row(), index.column(), value)
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role not in (_DISPLAY, _TIP):
            return None
        if orientation == Qt.Orientation.Vertical:
            name = self.sheet.row_name(section) if section < len(self.sheet) else str(section + 1)
        else:
            name = self.sheet.columns[section].name if section < len(self.sheet.columns) else letters(section)
        return name if role == _DISPLAY else as_html(name)


def _is_estimated(column: Column, row: int) -> bool:
    return column.estimated is not None and bool(column.estimated[row])


def _is_coded_missing(column: Column, row: int) -> bool:
    return column.numbers[row] in column.missing_codes
