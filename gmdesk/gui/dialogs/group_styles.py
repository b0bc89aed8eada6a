"""The order, colours and symbols of a column's groups."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import (
    QColorDialog,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)  # fmt: skip

from gmdesk.core.groups import COLOURS, SYMBOLS, Level
from gmdesk.core.marks import INK
from gmdesk.gui.look import colour, paint_symbol


class GroupStyles(QDialog):
    chosen = Signal(object)

    def __init__(self, parent: QWidget, column: str, levels: Sequence[Level]) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Groups of {column}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._levels = list(levels)
        self.names = QListWidget()
        self.names.setAccessibleName("Groups")
        self.symbols = QComboBox()
        self.symbols.setAccessibleName("Symbol")
        for symbol in SYMBOLS:
            self.symbols.addItem(_icon(Level("", INK, symbol)), symbol.replace("-", " ").capitalize(), symbol)
        self.symbols.activated.connect(lambda index: self._change(symbol=SYMBOLS[index]))
        beside = QVBoxLayout()
        self.buttons = {}
        actions = {"Move up": partial(self._move, -1), "Move down": partial(self._move, 1), "Colour…": self._ask_colour}
        for title, action in actions.items():
            self.buttons[title] = button = QPushButton(title, autoDefault=False)
            button.clicked.connect(lambda _=False, action=action: action())
            beside.addWidget(button)
        beside.addWidget(self.symbols)
        beside.addStretch()
        box = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        box.accepted.connect(self.accept)
        box.rejected.connect(self.reject)
        self.accepted.connect(lambda: self.chosen.emit(self._levels))
        top = QHBoxLayout()
        top.addWidget(self.names, 1)
        top.addLayout(beside)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(box)
        self.names.currentRowChanged.connect(self._show_symbol)
        self._list(0)

    def _list(self, current: int) -> None:
        self.names.clear()
        for level in self._levels:
            self.names.addItem(QListWidgetItem(_icon(level), level.name))
        self.names.setCurrentRow(current)

    def _show_symbol(self, row: int) -> None:
        self.symbols.setCurrentIndex(self.symbols.findData(self._levels[row].symbol))

    def _move(self, step: int) -> None:
        row = self.names.currentRow()
        if 0 <= row + step < len(self._levels):
            self._levels.insert(row + step, self._levels.pop(row))
            self._list(row + step)

    def _change(self, **look: str) -> None:
        row = self.names.currentRow()
        self._levels[row] = replace(self._levels[row], **look)
        self._list(row)

    def _ask_colour(self) -> None:
        for index, safe in enumerate(COLOURS):
            QColorDialog.setCustomColor(index, QColor(safe))
        dialog = QColorDialog(QColor(self._levels[self.names.currentRow()].colour), self)
        dialog.colorSelected.connect(lambda chosen: self._change(colour=chosen.name()))
        dialog.open()


def _icon(level: Level) -> QIcon:
    picture = QPixmap(32, 32)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        paint_symbol(painter, QPointF(16, 16), 20, level.symbol, colour(level.colour))
    return QIcon(picture)
