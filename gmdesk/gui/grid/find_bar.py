"""Find and replace, in a bar above the grid."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from gmdesk.core.arrays import Ints
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count
from gmdesk.gui.background import Background
from gmdesk.gui.grid.view import Grid
from gmdesk.gui.look import flat_button
from gmdesk.gui.workspace import Workspace
from gmdesk.project.find import Query, find_next, replace_in


class FindBar(QWidget):
    def __init__(self, workspace: Workspace, grid: Grid) -> None:
        super().__init__()
        self._workspace, self._grid = workspace, grid
        self.searcher = Background(self)
        self.wanted, self.replacement = QLineEdit(placeholderText="Find"), QLineEdit(placeholderText="Replace with")
        self.whole_cell, self.match_case = QCheckBox("Whole cell"), QCheckBox("Match case")
        self.buttons = {
            "Next": flat_button("Next", self.find_next),
            "Replace": flat_button("Replace", self.replace_one),
            "Replace all": flat_button(
                "Replace all", self.replace_all, "In the selection, if it is more than one cell"
            ),
        }
        layout = QGridLayout(self)
        layout.setContentsMargins(6, 4, 4, 4)
        layout.setColumnStretch(0, 1)
        first = (
            self.wanted,
            self.buttons["Next"],
            self.whole_cell,
            self.match_case,
            flat_button("×", self._close, "Close"),
        )
        for row, widgets in enumerate(
            (first, (self.replacement, self.buttons["Replace"], self.buttons["Replace all"]))
        ):
            for column, widget in enumerate(widgets):
                layout.addWidget(widget, row, column, Qt.AlignmentFlag.AlignLeft if column else Qt.AlignmentFlag(0))
        for line in (self.wanted, self.replacement):
            line.setAccessibleName(line.placeholderText())
        self.wanted.returnPressed.connect(self.find_next)
        self.replacement.returnPressed.connect(self.replace_one)
        self.hide()

    def start(self) -> None:
        self.show()
        self.wanted.setFocus()
        self.wanted.selectAll()

    def find_next(self) -> None:
        def show(place: tuple[int, int] | None) -> None:
            if place is None:
                self._workspace.say_briefly("Nothing was found.")
            elif place[1] < 0:
                self._grid.select_block(place[0], 0, place[0], self._grid.cells.columnCount() - 1)
            else:
                self._grid.select_block(*place, *place)

        sheet, here = self._grid.cells.sheet, self._grid.currentIndex()
        index = -1 if self._grid.has_whole_rows() else here.column()
        indexes = range(-1 if sheet.row_names else 0, len(sheet.columns))
        self.searcher.run(partial(find_next, sheet, self._query(), here.row(), index, indexes), show)

    def replace_one(self) -> None:
        sheet, here = self._grid.cells.sheet, self._grid.currentIndex()
        inside = here.row() < len(sheet) and here.column() < len(sheet.columns)
        self._replace([(np.array([here.row()]), range(here.column(), here.column() + 1))] * inside, then_find=True)

    def replace_all(self) -> None:
        sheet = self._grid.cells.sheet
        everything: list[tuple[Ints, range]] = [(np.arange(len(sheet)), range(len(sheet.columns)))]
        self._replace(everything if self._grid.selection().is_one_cell else self._grid.blocks())

    def _replace(self, blocks: list[tuple[Ints, range]], then_find: bool = False) -> None:
        sheet = self._grid.cells.sheet

        def done(outcome: tuple[Sheet, int]) -> None:
            if self._workspace.edit_unless_changed("Replace", sheet, outcome[0]):
                self._workspace.say_briefly(f"Replaced in {count(outcome[1], 'cell')}.")
                if then_find:
                    self.find_next()

        self.searcher.run(partial(replace_in, sheet, self._query(), self.replacement.text(), blocks), done)

    def _query(self) -> Query:
        return Query(
            self.wanted.text(), self.whole_cell.isChecked(), self.match_case.isChecked(), self._grid.cells.decimal
        )

    def _close(self) -> None:
        self.hide()
        self._grid.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._close() if event.key() == Qt.Key.Key_Escape else super().keyPressEvent(event)
