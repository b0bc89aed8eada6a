"""The project's plates: their figures and layout, beside a preview."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from html import escape
from itertools import count
from pathlib import Path
from typing import Annotated

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialogButtonBox,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QVBoxLayout,
    QWidget,
)

from gmdesk.core.errors import InputError
from gmdesk.core.options import Choice, Number
from gmdesk.core.words import distinct, listing, quoted
from gmdesk.export.figure_files import Drawable, Noted
from gmdesk.export.page import Page
from gmdesk.export.reports import STALE
from gmdesk.gui.look import flat_button, plain_label
from gmdesk.gui.plots.export_dialog import ExportDialog, FileOptions, save_page
from gmdesk.gui.workspace import Workspace
from gmdesk.project.plate import Plate, PlatePanel
from gmdesk.project.result import Result

_INDEX = Qt.ItemDataRole.UserRole


class PlateOptions(FileOptions):
    columns: Annotated[int, Number("Columns", 1, 8, whole=True)] = 2
    letters: Annotated[
        str, Choice("Letters", {"upper": "A, B, C", "lower": "a, b, c", "brackets": "(a), (b), (c)", "none": "None"})
    ] = "upper"

    def page(self) -> Page:
        first = {"upper": "A", "lower": "a", "brackets": "(a)", "none": ""}[self.letters]
        return replace(super().page(), columns=self.columns, letters=first)


class PlateDialog(ExportDialog):
    """It opens at the last plate that has the figure `own`, or else at a new one. Cancel changes nothing."""

    def __init__(
        self, parent: QWidget, workspace: Workspace, own: PlatePanel | None = None, zoomed: Result | None = None
    ) -> None:
        """`zoomed` is the result of `own` with the zoom that is on screen."""
        super().__init__(parent, workspace.jobs, "plate", (), PlateOptions, (500, 500))
        self.setWindowTitle("Plates")
        self._document, project = workspace.document, workspace.document.project
        self.chosen.connect(partial(save_page, workspace))
        self._own, self._zoomed = own, zoomed
        self._offered: dict[PlatePanel, tuple[str, Noted]] = {}
        for number, result in enumerate((project.with_result(zoomed) if zoomed else project).results, 1):
            stale = result.id in workspace.runner.stale
            for plot in result.report.plots:
                name = f"{number} {result.title}{' (out of date)' * stale}: {plot.title}"
                panel = PlatePanel(result.id, plot.key, f"{result.title}: {plot.title}")
                self._offered[panel] = name, Noted(plot, STALE * stale)
        names = {plate.name for plate in project.plates}
        name = next(name for number in count(1) if (name := f"Plate {number}") not in names)
        self._plates = [*project.plates, Plate(name, (own,) if own else (), self.form.values())]
        self._add_controls()
        having = [at for at, plate in enumerate(project.plates) if own is None or own in plate.panels]
        self._show_plate(having[-1] if having else len(project.plates))

    def _add_controls(self) -> None:
        self.chooser, self.name, self.figures = QComboBox(), QLineEdit(), QListWidget()
        self.chooser.setAccessibleName("Plate")
        self.chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.chooser.activated.connect(self.choose)
        self.name.setAccessibleName("Name of the plate")
        self.delete_button = flat_button("Delete", self._delete, "Remove this plate from the project")
        self.figures.setAccessibleName("Figures of the plate")
        self.figures.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.figures.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.figures.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.figures.itemChanged.connect(self.form.edited)
        self.figures.model().rowsMoved.connect(self.form.edited)
        self.keep_button = self.buttons.addButton("Keep", QDialogButtonBox.ButtonRole.ActionRole)
        self.keep_button.setToolTip("Keep the plate in the project, without making a file")
        self.keep_button.clicked.connect(self._keep)
        side = QWidget()
        side.setFixedWidth(max(290, 42 * self.fontMetrics().averageCharWidth()))
        column = QVBoxLayout(side)
        column.setContentsMargins(0, 0, 0, 0)
        up, down = (flat_button(text, partial(self.move_figure, step)) for text, step in (("Up", -1), ("Down", 1)))
        rows = (
            (self.chooser, [self.chooser, self.delete_button]),
            (self.name, [plain_label("Name"), self.name]),
            (heading := plain_label("Tick the figures, in order."), [heading, up, down]),
        )
        for widest, widgets in rows:
            column.addLayout(row := QHBoxLayout())
            for widget in widgets:
                row.addWidget(widget, int(widget is widest))
        column.addWidget(self.figures, 1)
        self.columns.insertWidget(0, side)

    def _show_plate(self, at: int) -> None:
        self._at, plate = at, self._plates[at]
        self.chooser.clear()
        self.chooser.addItems([*(each.name for each in self._plates[:-1]), "New plate"])
        self.chooser.setCurrentIndex(at)
        self.delete_button.setEnabled(at < len(self._plates) - 1)
        self.name.setText(plate.name)
        now = {panel: panel for panel in self._offered}  # with today's titles
        self._listed = list(dict.fromkeys([*(now.get(panel, panel) for panel in plate.panels), *now]))
        with QSignalBlocker(self.figures):
            self.figures.clear()
            for index, panel in enumerate(self._listed):
                name = self._offered[panel][0] if panel in now else f"Gone: {panel.title}"
                item = QListWidgetItem(name, self.figures)
                item.setToolTip(f"<p>{escape(name)}</p>")  # the list cuts long names in the middle
                item.setData(_INDEX, index)
                item.setCheckState(Qt.CheckState.Checked if panel in plate.panels else Qt.CheckState.Unchecked)
        for name, value in (PlateOptions().options() | dict(plate.layout)).items():
            if name in self.form.editors:
                self.form.editors[name].set_value(value)
        self.show_preset()
        self.form.follow()
        self.refresh()

    def choose(self, at: int) -> None:
        """What was changed in the plate that is left is kept with the others."""
        self._show_plate(at) if self._take_edits() else self.chooser.setCurrentIndex(self._at)

    def _delete(self) -> None:
        del self._plates[self._at]
        if len(self._plates) == 1:  # or Keep would put a new plate in its place
            self._plates = [replace(self._plates[0], panels=())]
        self._show_plate(max(self._at - 1, 0))

    def move_figure(self, step: int) -> None:
        if (row := self.figures.currentRow()) >= 0 and 0 <= row + step < self.figures.count():
            self.figures.insertItem(row + step, self.figures.takeItem(row))
            self.figures.setCurrentRow(row + step)
            self.form.edited.emit()

    def ticked(self) -> list[PlatePanel]:
        items = map(self.figures.item, range(self.figures.count()))
        return [self._listed[each.data(_INDEX)] for each in items if each.checkState() == Qt.CheckState.Checked]

    def drawables(self) -> Sequence[Drawable]:
        """A figure that is gone is not just skipped, since the letters of the others would change."""
        if gone := [quoted(panel.title) for panel in self.ticked() if panel not in self._offered]:
            raise InputError(
                f"The project no longer has {listing(gone)}. Untick what is gone, or cancel and undo its removal."
            )
        return [self._offered[panel][1] for panel in self.ticked()]

    def file_name(self) -> str:
        return self.name.text().strip() or self._plates[self._at].name

    def _take_edits(self) -> bool:
        try:
            layout = self.form.configured().options()
        except InputError as error:
            self.complain(error)
            return False
        plate = self._plates[self._at]
        (name,) = distinct([self.file_name()], (each.name for each in self._plates[:-1] if each is not plate))
        self._plates[self._at] = replace(plate, name=name, panels=tuple(self.ticked()), layout=layout)
        return True

    def _keep(self) -> None:
        if self._store():
            self.accept()

    def save(self, options: FileOptions, path: Path) -> None:
        self._store()
        super().save(options, path)

    def _store(self) -> bool:
        if not self._take_edits():
            return False
        *plates, new = self._plates
        wanted = self._at == len(plates) or new.panels != (self._own,)  # the figure that it starts with is no choice
        plates += [new] * bool(wanted and new.panels)
        project = before = self._document.project
        zoomed, own = self._zoomed, self._own
        # The plate must come out the same next time, so its figure keeps the zoom.
        if zoomed and own and own in self.ticked() and (now := project.result(zoomed.id)):
            look = next(plot.appearance for plot in zoomed.report.plots if plot.key == own.plot_key)
            if any(plot.key == own.plot_key for plot in now.report.plots):
                project = project.with_result(now.restyled(own.plot_key, appearance=look))
        if project is not before or tuple(plates) != before.plates:
            self._document.commit("Change the plates", replace(project, plates=tuple(plates)))
        return True
