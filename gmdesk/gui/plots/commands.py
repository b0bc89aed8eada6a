"""What a panel's buttons and menu do: style, export, copy, plates, and edits of the selected rows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from PySide6.QtCore import QMimeData, QObject, QPoint, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QWidget
from shiboken6 import isValid

from gmdesk.core.appearance import Appearance, Grouping
from gmdesk.core.arrays import Ints
from gmdesk.core.configurable import Configurable
from gmdesk.core.errors import InputError
from gmdesk.core.marks import Figure
from gmdesk.core.options import Text
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, distinct, quoted
from gmdesk.export.figure_files import Drawable, clipboard_images, for_worker
from gmdesk.export.page import Page
from gmdesk.export.reports import STALE
from gmdesk.gui.dialogs.option_dialog import OptionDialog, OptionForm
from gmdesk.gui.jobs import Task
from gmdesk.gui.look import shown_decimal
from gmdesk.gui.plots.canvas import Canvas
from gmdesk.gui.plots.export_dialog import ExportDialog, FileOptions, save_page, say_done
from gmdesk.gui.plots.panel import PlotPanel
from gmdesk.gui.plots.plate_dialog import PlateDialog
from gmdesk.gui.plots.style_dialog import StyleDialog
from gmdesk.gui.workspace import Workspace
from gmdesk.project.edits import exclude_rows
from gmdesk.project.grouping import with_group
from gmdesk.project.plate import PlatePanel
from gmdesk.project.result import Result

_CLIPBOARD_DPI = 300


class NewGroup(Configurable):
    name: Annotated[str, Text("Group's name")]
    column: Annotated[str, Text("In the column", help="A new column, or a group column that the sheet has.")]
    others: Annotated[str, Text("Rows without a group", "stay empty")] = ""


class FigureCommands(QObject):
    """It outlives the panels of its view, which a rerun replaces."""

    def __init__(self, view: QWidget, workspace: Workspace, result: Callable[[], Result]) -> None:
        super().__init__(view)
        self._view, self._workspace, self._document, self._result = view, workspace, workspace.document, result
        self._document.changed.connect(self._follow)
        self._document.selection_changed.connect(self._show_selection)

    def attach(self, panel: PlotPanel) -> None:
        self._panel = panel
        panel.style_button.clicked.connect(self.open_style)
        self._add_exports(panel.export_button.menu(), panel.canvas)
        self._add_edits(panel.selection_button.menu())
        panel.drawn.connect(self._follow)
        for canvas in filter(None, (panel.canvas, panel.inset)):
            canvas.menu_asked.connect(partial(self._show_menu, canvas))
            canvas.copy_asked.connect(partial(self.copy, canvas))
        self._follow()
        self._show_selection()

    def open_style(self) -> None:
        if (dialog := self._style_dialog()) is None:
            dialog = StyleDialog(self._view, self._panel, self._sheet)
            dialog.adjustSize()
            corner = self._view.mapToGlobal(QPoint(-dialog.width() - 16, 30))  # beside the figure, not over it
            dialog.move(max(corner.x(), self._view.screen().availableGeometry().left()), corner.y())
        dialog.show()
        dialog.activateWindow()

    def ask_export(self, canvas: Canvas | None = None) -> None:
        name = f"{self._result().analysis.id()}-{self._panel.plot.key}"
        dialog = ExportDialog(self._view, self._workspace.jobs, name, [self._shown(canvas)])
        dialog.chosen.connect(self.save)
        dialog.open()

    def ask_plate(self) -> None:
        result, key = self._result(), self._panel.plot.key
        zoomed = result.restyled(key, appearance=look) if (look := self._look_with_zoom()) else None
        PlateDialog(self._view, self._workspace, PlatePanel(result.id, key), zoomed).open()

    def export(self, path: Path) -> None:
        """The panel as it is, at the usual size."""
        self.save([self._shown()], path, Page(decimal=shown_decimal()))

    def save(self, panels: Sequence[Drawable], path: Path, page: Page) -> None:
        save_page(self._workspace, panels, path, page)

    def copy(self, canvas: Canvas | None = None) -> None:
        def done(images: tuple[bytes, bytes, list[str]]) -> None:
            content = QMimeData()
            content.setImageData(QImage.fromData(images[0]))
            content.setData("image/svg+xml", images[1])
            QGuiApplication.clipboard().setMimeData(content)
            say_done(self._workspace, "Copied the figure.", images[2])

        workspace, page = self._workspace, replace(FileOptions.remembered().page(), dpi=_CLIPBOARD_DPI)
        task = Task("Copying the figure", done, workspace.banner.complain)
        workspace.jobs.start(task, partial(clipboard_images, self._shown(canvas), page))

    def keep_zoom(self) -> None:
        if look := self._look_with_zoom():
            self._panel.restyle({"appearance": look})

    def _look_with_zoom(self) -> Appearance | None:
        canvas, look = self._panel.canvas, self._panel.plot.appearance
        if not (canvas.figure and (spans := canvas.zoomed_spans())):
            return None
        for side, axis, span in zip("xy", (canvas.figure.x, canvas.figure.y), spans, strict=True):
            low, high = map(axis.value_at, span)
            places = 3 - int(np.floor(np.log10(min(high - low, low) if axis.is_log else high - low)))
            look = look.with_axis(
                look.axis(side, axis.own_label).changed(low=round(low, places), high=round(high, places))
            )
        return look

    def exclude(self) -> None:
        if len(rows := self._selected_rows()):
            self._workspace.edit("Exclude rows", lambda sheet: exclude_rows(sheet, rows))
            self._workspace.say_briefly(f"Excluded {count(len(rows), 'row')}. Undo brings them back.")

    def ask_group(self) -> None:
        def outlook(new: NewGroup) -> str:
            with_group(sheet, rows, new.column, new.name, new.others)
            if (column := sheet.by_name.get(new.column)) is None:
                return f"{count(len(rows), 'row')} will be named in a new column."
            return f"This replaces {count(int((~column.blank[rows]).sum()), 'value')} in {quoted(new.column)}."

        sheet, rows = self._document.sheet, self._selected_rows()
        if len(rows):
            values = {"name": "selected", "column": distinct(["selection"], sheet.by_name)[0], "others": "other"}
            form = OptionForm(NewGroup, sheet, values)
            dialog = OptionDialog(
                self._view, "Make a group", "Names the selected rows in a group column.", form, outlook, "OK"
            )
            dialog.chosen.connect(partial(self._make_group, sheet, rows))
            dialog.open()
            form.editors["name"].widget.setFocus()

    def _make_group(self, before: Sheet, rows: Ints, new: NewGroup) -> None:
        """The figure is coloured by it in the same step."""
        project, plot = self._document.project, self._panel.plot
        if project.sheet(before.id) is not before:
            self._workspace.banner.complain(InputError("The sheet changed meanwhile; make the group again."))
            return
        try:
            project = project.with_sheet(sheet := with_group(before, rows, new.column, new.name, new.others))
        except InputError as error:
            self._workspace.banner.complain(error)
            return
        if result := project.result(self._result().id):
            look = replace(plot.appearance, colour_by=Grouping.of(sheet, new.column))
            project = project.with_result(result.restyled(plot.key, appearance=look))
        self._document.commit("Make a group", project)

    def _add_exports(self, menu: QMenu, canvas: Canvas) -> None:
        menu.addAction("Save the figure…", partial(self.ask_export, canvas))
        menu.addAction("Copy the figure", partial(self.copy, canvas))
        menu.addAction("Make a plate of several…", self.ask_plate)

    def _add_edits(self, menu: QMenu) -> None:
        menu.addAction("Exclude from analyses", self.exclude)
        menu.addAction("Make a group…", self.ask_group)
        menu.addAction("Select none", partial(self._document.select, np.zeros(0, int)))

    def _show_menu(self, canvas: Canvas, at: QPoint) -> None:
        menu = QMenu(self._view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if canvas is self._panel.canvas:
            if not self._panel.selection_button.isHidden():
                self._add_edits(menu)
                menu.addSeparator()
            menu.addAction("Style…", self.open_style)
            menu.addAction("Keep this zoom", self.keep_zoom).setEnabled(canvas.is_zoomed)
            menu.addSeparator()
        self._add_exports(menu, canvas)
        menu.popup(at)

    def _shown(self, canvas: Canvas | None = None) -> Figure:
        canvas = canvas or self._panel.canvas
        assert canvas.figure is not None
        stale = self._result().id in self._workspace.runner.stale
        return for_worker(canvas.figure.zoomed(canvas.zoomed_spans())).noting(STALE * stale)

    def _sheet(self) -> Sheet | None:
        return self._document.project.sheet(self._result().sheet_id)

    def _selected_rows(self) -> Ints:
        sheet = self._document.sheet
        ids = self._document.selected_ids[: None if sheet.id == self._result().sheet_id else 0]
        return np.flatnonzero(np.isin(sheet.row_ids, ids)) if len(ids) else np.zeros(0, int)

    def _show_selection(self, *_: Any) -> None:
        if isValid(self._panel):
            figure = self._panel.canvas.figure
            number = len(self._selected_rows()) if figure and figure.specimens is not None else 0
            self._panel.selection_button.setText(f"{number} selected")
            self._panel.selection_button.setVisible(bool(number))

    def _style_dialog(self) -> StyleDialog | None:
        return next((each for each in self._view.findChildren(StyleDialog) if each.isVisible()), None)

    def _follow(self) -> None:
        if dialog := self._style_dialog():
            dialog.follow(self._panel) if isValid(self._panel) else dialog.deleteLater()
