"""The grid's headers: a column's name and type, a row's name and symbol.

They paint themselves entirely, because Qt's own painting asks about every selected cell and takes seconds.
"""

from PySide6.QtCore import QPointF, QRect, QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPalette
from PySide6.QtWidgets import QHeaderView, QTableView

from gmdesk.core.column import Column
from gmdesk.core.groups import NO_GROUP
from gmdesk.core.marks import FAINT, INK, MUTED
from gmdesk.gui.grid.model import SheetModel
from gmdesk.gui.look import colour, paint_symbol


class _Header(QHeaderView):
    def __init__(self, orientation: Qt.Orientation, view: QTableView, cells: SheetModel) -> None:
        super().__init__(orientation, view)
        self._view, self._cells = view, cells
        self.setSectionsClickable(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

    def paint_frame(self, painter: QPainter, rect: QRect, section: int) -> None:
        painter.fillRect(rect, self.palette().color(QPalette.ColorRole.Window))
        across = self.orientation() == Qt.Orientation.Horizontal
        ranges = self._view.selectionModel().selection()
        if ranges.count() < 200 and any(
            (part.left() <= section <= part.right()) if across else (part.top() <= section <= part.bottom())
            for part in ranges.toList()
        ):
            tint = self.palette().color(QPalette.ColorRole.Highlight)
            tint.setAlphaF(0.18)
            painter.fillRect(rect, tint)
        painter.setPen(colour(FAINT))
        painter.drawLine(rect.topRight(), rect.bottomRight())
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())

    def paint_text(self, painter: QPainter, rect: QRect, text: str, ink: str, alignment: Qt.AlignmentFlag) -> None:
        painter.setPen(colour(ink))
        painter.drawText(
            rect, alignment, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, rect.width())
        )


class ColumnHeader(_Header):
    def __init__(self, view: QTableView, cells: SheetModel) -> None:
        super().__init__(Qt.Orientation.Horizontal, view, cells)
        self.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("0" * 9) + 12)

    def sizeHint(self) -> QSize:
        return QSize(100, 2 * self.fontMetrics().height() + 4)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        self.paint_frame(painter, rect, section)
        columns = self._cells.sheet.columns
        upper = rect.adjusted(3, 2, -3, -rect.height() // 2 + 2)
        font, centred = QFont(self.font()), Qt.AlignmentFlag.AlignCenter
        font.setBold(section < len(columns))
        painter.setFont(font)
        name = self._cells.headerData(section, Qt.Orientation.Horizontal)
        self.paint_text(painter, upper, name, INK if section < len(columns) else MUTED, centred)
        if section < len(columns):
            font.setBold(False)
            font.setPointSizeF(font.pointSizeF() * 0.85)
            painter.setFont(font)
            self.paint_text(
                painter, upper.translated(0, rect.height() // 2 - 3), self._type_of(columns[section]), MUTED, centred
            )

    def _type_of(self, column: Column) -> str:
        sets = self._cells.sheet.landmark_sets if column.kind == "number" else ()
        return next((each.role.removesuffix("s") for each in sets if column.id in each.id_set), column.kind)


class RowHeader(_Header):
    def __init__(self, view: QTableView, cells: SheetModel) -> None:
        super().__init__(Qt.Orientation.Vertical, view, cells)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setMinimumSectionSize(1)
        self.setDefaultSectionSize(self.fontMetrics().height() + 7)

    def sizeHint(self) -> QSize:
        sheet = self._cells.sheet
        names = [str(self._cells.rowCount()), *map(sheet.row_name, range(0, len(sheet), len(sheet) // 40 + 1))]
        return QSize(min(self.fontMetrics().horizontalAdvance(max(names, key=len)) + 40, 190), 20)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        self.paint_frame(painter, rect, section)
        sheet = self._cells.sheet
        used = section < len(sheet) and not sheet.set_aside[section]
        if used and (column := sheet.group_column) is not None:
            code = int(column.groups.codes[section])
            level = column.groups.levels[code] if code >= 0 else NO_GROUP
            paint_symbol(
                painter, QPointF(rect.left() + 11, rect.center().y() + 0.5), 8, level.symbol, colour(level.colour)
            )
        name = self._cells.headerData(section, Qt.Orientation.Vertical)
        left = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
        self.paint_text(painter, rect.adjusted(21, 0, -3, 0), name, INK if used else MUTED, left)
