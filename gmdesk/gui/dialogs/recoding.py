"""A table of groups, each with a place for its new name."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

_MOST_GROUPS = 500


class RecodingTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__(0, 2)
        self.setHorizontalHeaderLabels(["Now", "New name"])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.setFixedHeight(9 * self.verticalHeader().defaultSectionSize())

    def list_groups(self, names: Sequence[str], renamed: Mapping[str, str]) -> None:
        self.blockSignals(True)
        self.setRowCount(min(len(names), _MOST_GROUPS))
        for row, name in enumerate(names[:_MOST_GROUPS]):
            old = QTableWidgetItem(name)
            old.setFlags(Qt.ItemFlag.ItemIsEnabled)
            self.setItem(row, 0, old)
            self.setItem(row, 1, QTableWidgetItem(renamed.get(name, "")))
        self.blockSignals(False)

    def pairs(self) -> list[str]:
        items = ((self.item(row, 0), self.item(row, 1)) for row in range(self.rowCount()))
        return [f"{old.text()}={new.text()}" for old, new in items if old and new and new.text().strip()]
