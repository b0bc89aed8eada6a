"""One result: its finding, then its figures, then its tables."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QPalette
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QMenu,
    QPushButton,
    QTabBar,
    QVBoxLayout,
    QWidget,
)
from shiboken6 import isValid

from gmdesk.core.arrays import Ints
from gmdesk.core.lazy import lazy
from gmdesk.core.marks import Figure
from gmdesk.core.report import NewColumns, Plot, Table, TextFile
from gmdesk.core.rounding import sentence, unbroken
from gmdesk.export.data import write_text_file
from gmdesk.export.table_clips import for_excel, for_word
from gmdesk.export.text import left_out_lines, result_lines, rows_line
from gmdesk.figures.casework import CasePlot
from gmdesk.figures.finish import finished
from gmdesk.gui.banner import Banner
from gmdesk.gui.dialogs.questions import ask_save_path
from gmdesk.gui.flow_layout import FlowLayout
from gmdesk.gui.jobs import Task
from gmdesk.gui.look import WARNING, bold, flat_button, plain_label, shown_decimal, system_decimal, without_mnemonic
from gmdesk.gui.remaking import remake_offers
from gmdesk.gui.results.case_pages import case_offers
from gmdesk.gui.results.code_warning import CodeWarning
from gmdesk.gui.results.fixes import FixList
from gmdesk.gui.results.scrolling import PageArea
from gmdesk.gui.results.sharing import LANGUAGES
from gmdesk.gui.results.table import ResultTable
from gmdesk.gui.results.table_heading import FOR_EXCEL, FOR_WORD, menu_button, table_heading
from gmdesk.gui.results.waiting import copy_when_ready
from gmdesk.gui.results.writing_up import WritingUp
from gmdesk.gui.tab_order import move_focus
from gmdesk.gui.workspace import Workspace
from gmdesk.project.edits import send_to_sheet
from gmdesk.project.result import Result
from gmdesk.project.transforms.base import with_made_columns
from gmdesk.worker import Work

if TYPE_CHECKING:
    from gmdesk.gui.plots.commands import FigureCommands
    from gmdesk.gui.plots.panel import PlotPanel

panels = lazy("gmdesk.gui.plots.panel")
figure_commands = lazy("gmdesk.gui.plots.commands")
_MOST_ROWS_DRAWN_AT_ONCE = 10_000
_MS_OF_PATIENCE = 400


class ResultView(QWidget):
    """A page is built out of sight, between events, and then takes the place of the last one whole."""

    ready = Signal()  # to be shown: it has a page, or has kept the user waiting for long enough
    edit_requested = Signal(str)
    step_requested = Signal(object, str)  # a NextStep, and the id of the sheet
    report_requested = Signal(str)  # the id of the result, or none for all results
    print_requested = Signal(str)
    rerun_requested = Signal(str, str)  # the id of the result, and one of `LANGUAGES`

    def __init__(self, workspace: Workspace, result: Result) -> None:
        super().__init__()
        self._workspace, self._document = workspace, workspace.document
        self.result = result  # the one that is shown
        self.is_ready = False
        self._decimal = shown_decimal()
        self._coming: Result | None = None  # the one whose page is being built
        self._unfinished: QWidget | None = None
        self.panel: PlotPanel | None = None
        self._drawing: Task | None = None
        self.figures: FigureCommands | None = None
        self.tables: dict[str, ResultTable] = {}
        self.stale = Banner(closable=False)
        self.code_warning = CodeWarning(workspace)
        self.rows_label = plain_label(muted=True)
        self.writing_up = WritingUp(workspace, result)  # outlives a rerun, which may come while one types
        self._to_sheet = QMenu(self)
        self.buttons = {
            "Edit": flat_button(
                "Edit", lambda: self.edit_requested.emit(self.result.id), "Change the options and run again"
            ),
            "Copy": menu_button("Copy", self._copy_menu(), "Copy the result, or the command that runs it again"),
            "Report": menu_button("Report", self._report_menu(), "Save a report as Word, PDF, a web page or Excel"),
            "To sheet": menu_button("To sheet", self._to_sheet, "Add values to the sheet as new columns"),
        }
        top = QHBoxLayout()
        top.setContentsMargins(12, 2, 6, 2)
        top.addWidget(self.rows_label, 1)
        for button in self.buttons.values():
            top.addWidget(button)
        self.scroll_area = PageArea()
        self.scroll_area.setAccessibleName("Result")
        self.scroll_area.setFrameShape(QFrame.Shape.NoFrame)
        self.scroll_area.setBackgroundRole(QPalette.ColorRole.Base)
        self.scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addLayout(top)
        layout.addWidget(self.stale)
        layout.addWidget(self.code_warning)
        layout.addWidget(self.scroll_area, 1)
        self._build(result, 0)
        QTimer.singleShot(_MS_OF_PATIENCE, self, self._note_ready)
        self._show_staleness()
        self._document.changed.connect(self._follow)
        self._document.selection_changed.connect(self._highlight)
        workspace.runner.staleness_changed.connect(self._show_staleness)

    def copy(self, rounded: bool = False) -> None:
        tables, decimal = [each.shown for each in self.tables.values()], system_decimal()
        lines = [self.stale.text] * bool(self.stale.text) + result_lines(self.result, self._decimal)
        work = partial(for_word, tables, lines=lines) if rounded else partial(for_excel, tables, decimal, lines=lines)
        copy_when_ready(self._workspace, "the result", work, self.result.report.tables)

    def set_digits(self, keys: Iterable[str], digits: int) -> None:
        result = self._latest()
        self._document.change_result("Digits", replace(result, digits={**result.digits, **dict.fromkeys(keys, digits)}))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.scroll_area.turn_page(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward) if self.isWindow() else self.window().focusNextPrevChild(forward)

    def _copy_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.addAction(FOR_WORD, lambda: self.copy(rounded=True))
        menu.addAction(FOR_EXCEL, lambda: self.copy())
        menu.addAction("The methods paragraph", self.writing_up.copy_methods)
        menu.addSeparator()
        for language, title in LANGUAGES.items():
            menu.addAction(title, partial(self.rerun_requested.emit, self.result.id, language))
        return menu

    def _report_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.addAction("Of this result…", lambda: self.report_requested.emit(self.result.id))
        menu.addAction("Of all results…", lambda: self.report_requested.emit(""))
        menu.addSeparator()
        menu.addAction("Print this result…", lambda: self.print_requested.emit(self.result.id))
        return menu

    def _save(self, path: Path, work: Work) -> None:
        workspace = self._workspace
        task = Task(
            f"Saving {path.name}",
            lambda _: workspace.say_briefly(f"Saved {path}."),
            workspace.banner.complain,
            cancellable=False,
        )
        workspace.jobs.start(task, work)

    def _ask_save(self, file: TextFile) -> None:
        def save(path: Path) -> None:
            self._save(path, partial(write_text_file, file, path))

        ask_save_path(self, f"Save {file.title}", self.result.analysis.id(), {file.suffix: file.title}, save)

    def _latest(self) -> Result:
        """What a change must be made to, since the page may be a moment behind."""
        return self._document.project.result(self.result.id) or self.result

    def _follow(self) -> None:
        result, old = self._latest(), self._coming or self.result
        if result is old and self._decimal == shown_decimal():
            return
        self.writing_up.show_result(result)
        if result.report.findings is not old.report.findings or self._decimal != shown_decimal():
            self._build(result, self.plot_tabs.currentIndex() if self.scroll_area.widget() else 0)
        elif not self._coming:
            self.result = result
            for each in self.tables.values():
                each.set_digits(result.digits_of(each.table))
            if self.panel and self.panel.isEnabled() and result.report is not old.report:
                self.panel.show_plot(result.report.plots[self.plot_tabs.currentIndex()])

    def _build(self, result: Result, plot_index: int) -> None:
        def start(figure: Figure | None = None) -> None:
            task = Task("Showing", lambda _: self._follow(), self._workspace.banner.complain, is_shown=False)
            self._drawing = self._workspace.jobs.start_in_turns(task, self._steps(result, plot_index, figure), self)

        self._coming, self._decimal, plots = result, shown_decimal(), result.report.plots
        plot_index = max(0, min(plot_index, len(plots) - 1))
        if self._drawing:
            self._workspace.jobs.cancel(self._drawing)
        if plots:
            self._draw(plots[plot_index], start)
        else:
            start()

    def _steps(self, result: Result, plot_index: int, figure: Figure | None) -> Iterator[None]:
        if self._unfinished:
            self._unfinished.deleteLater()
        self._unfinished = page = QWidget(self.scroll_area.viewport())
        page.hide()
        report, layout = result.report, QVBoxLayout(page)
        layout.setContentsMargins(12, 10, 12, 16)
        lead, *more = (unbroken(sentence(finding, self._decimal)) for finding in report.findings)
        layout.addWidget(finding := bold(plain_label(lead), 1.12))
        layout.addWidget(notes := plain_label("\n".join([*more, *report.notes]), parent=page))
        notes.setVisible(bool(notes.text()))
        if fixes := FixList(self._workspace, result) if report.fixes else None:
            layout.addWidget(fixes)
        self._add_offers(layout, result)
        tabs = QTabBar(page, expanding=False, drawBase=False)
        tabs.setAccessibleName("Figures")
        for plot in report.plots:
            tabs.addTab(without_mnemonic(plot.title))
        tabs.setCurrentIndex(plot_index)
        tabs.setVisible(len(report.plots) > 1)
        tabs.currentChanged.connect(self._show_plot)
        layout.addWidget(tabs)
        layout.addLayout(slot := QVBoxLayout())
        yield
        if panel := panels.PlotPanel(report.plots[plot_index], figure) if report.plots else None:
            slot.addWidget(panel)
        tables = {}
        for table in report.tables:
            yield
            tables[table.key] = self._add_table(layout, table, result.digits_of(table))
        if lines := left_out_lines(result):
            layout.addSpacing(8)
            layout.addWidget(plain_label("\n".join(lines)))
            ids = np.concatenate([each.ids for each in result.left_out])
            layout.addWidget(flat_button("Select the rows that were left out", partial(self._pick, ids, False)))
        yield
        self.result, self._coming, self._unfinished = result, None, None
        self.finding, self.notes, self.fixes, self.tables = finding, notes, fixes, tables
        self.plot_tabs, self._plot_slot = tabs, slot
        self._turn_to(page, layout, panel)

    def _turn_to(self, page: QWidget, layout: QVBoxLayout, panel: "PlotPanel | None") -> None:
        """The scroll and the focus stay where they were."""
        if self.isVisible() or not self.is_ready:
            self._paint_later(self if self.isWindow() else self.parentWidget() or self)
        self.code_warning.show_result(self.result)
        self._to_sheet.clear()
        for new in self.result.report.new_columns:
            self._to_sheet.addAction(without_mnemonic(new.title), partial(self.send_to_sheet, new))
        self.buttons["To sheet"].setVisible(bool(self.result.report.new_columns))
        self._show_staleness()
        bar = self.scroll_area.verticalScrollBar()
        scrolled, was_typing = bar.value(), self.writing_up.notes.hasFocus()
        had_focus = self.panel and next((name for name, e in self.panel.editors.items() if e.widget.hasFocus()), None)
        layout.addWidget(self.writing_up)
        layout.addStretch()
        if old_page := self.scroll_area.takeWidget():
            old_page.deleteLater()
        self.scroll_area.setWidget(page)
        self.panel = None
        if panel:
            self._adopt(panel)
        if was_typing:
            self.writing_up.notes.setFocus()
        if panel and had_focus in panel.editors:
            panel.editors[had_focus].widget.setFocus()
        bar.setMaximum(max(bar.maximum(), scrolled))
        bar.setValue(scrolled)
        self._note_ready()

    def _paint_later(self, widget: QWidget) -> None:
        """The old picture stays for one more turn, so that laying out and painting do not make one long pause."""
        widget.setUpdatesEnabled(False)
        task = Task(
            "Painting", lambda _: widget.setUpdatesEnabled(True), self._workspace.banner.complain, is_shown=False
        )
        self._workspace.jobs.start_in_turns(task, iter(()), widget)

    def _note_ready(self) -> None:
        self.is_ready = True
        self.ready.emit()

    def _add_offers(self, layout: QVBoxLayout, result: Result) -> None:
        report, sheet_id = result.report, result.sheet_id
        offers: dict[str, Callable[[], object]] = {}
        offers |= {step.title: partial(self.step_requested.emit, step, sheet_id) for step in report.next_steps}
        offers |= {f"Save {file.title}": partial(self._ask_save, file) for file in report.files}
        offers |= case_offers(self, self._workspace, result)
        if offers:
            row = QWidget()
            flow = FlowLayout(row)
            for title, action in offers.items():
                button = QPushButton(without_mnemonic(title) + "…")
                button.clicked.connect(lambda _=False, action=action: action())
                flow.addWidget(button)
            layout.addWidget(row)

    def _add_table(self, layout: QVBoxLayout, table: Table, digits: int) -> ResultTable:
        view = ResultTable(self._workspace, table, digits)
        view.picked.connect(lambda ids: self._pick(ids, False, table.of_other_sheet))
        view.clicked.connect(lambda index: self._show_case(table, view.shown.place(index.row())))
        layout.addSpacing(6)
        layout.addLayout(
            table_heading(
                view, lambda digits, everywhere: self.set_digits(self.tables if everywhere else [table.key], digits)
            )
        )
        layout.addWidget(view)
        if table.note:
            layout.addWidget(plain_label(table.note, muted=True))
        return view

    def _show_case(self, table: Table, row: int) -> None:
        """A click on a verdict brings that specimen into the figure, and so into the case report."""
        report = self.result.report
        plot, cases = (
            next((each for each in report.plots if isinstance(each, CasePlot)), None),
            report.tables[0].row_ids,
        )
        if plot and cases is not None and table.row_ids is not None and not self._coming:
            for at in np.flatnonzero(cases[plot.answered] == table.row_ids[row]).tolist():
                if at != plot.specimen:
                    self._document.change_result(
                        "Figure style", self.result.restyled(plot.key, specimen=at), merge=True
                    )

    def _show_plot(self, index: int) -> None:
        def place(figure: Figure | None) -> None:
            self._paint_later(self)
            if self.panel:
                self.panel.blockSignals(True)
                self.panel.hide()
                self.panel.deleteLater()
            self._plot_slot.addWidget(panel := panels.PlotPanel(plot, figure))
            panel.show()
            self._adopt(panel)
            panel.show_plot(self.result.report.plots[index])  # it may have been restyled meanwhile

        if self._coming:
            self._build(self._coming, index)
            return
        plot = self.result.report.plots[index]
        if self.panel and self._is_large(self.result):
            self.panel.setEnabled(False)
        self._draw(plot, place)

    def _is_large(self, result: Result) -> bool:
        sheet = self._document.project.sheet(result.sheet_id)
        return result.rows_used >= _MOST_ROWS_DRAWN_AT_ONCE or bool(sheet and sheet.is_large)

    def _draw(self, plot: Plot, then: Callable[[Figure | None], None]) -> None:
        """A figure of much data is worked out on a thread. Any other is left to its panel."""
        jobs = self._workspace.jobs
        if self._drawing:
            jobs.cancel(self._drawing)
        if self._is_large(self._coming or self.result):
            complain = self._workspace.banner.complain
            task = Task("Drawing", lambda figure: then(figure) if isValid(self) else None, complain, is_shown=False)
            self._drawing = jobs.start_beside(task, partial(finished, plot, self._decimal))
        else:
            then(None)

    def _adopt(self, panel: "PlotPanel") -> None:
        self.panel = panel
        panel.restyled.connect(self._restyle)
        panel.canvas.picked.connect(self._pick)
        self.figures = self.figures or figure_commands.FigureCommands(self, self._workspace, lambda: self.result)
        self.figures.attach(panel)
        self._highlight()

    def _restyle(self, style: dict[str, Any]) -> None:
        assert self.panel is not None
        result, shown = self._latest(), self.panel.plot
        if not any((plot.key, type(plot)) == (shown.key, type(shown)) for plot in result.report.plots):
            return
        before, restyled = result.analysis.options(), result.restyled(shown.key, **style)
        self._document.change_result("Figure style", restyled, merge=True)
        if not restyled.is_quick and restyled.analysis.options() != before:  # a quick one follows by itself
            self._workspace.runner.run_again(restyled)

    def _pick(self, ids: Ints, adding: bool, of_other_sheet: bool = False) -> None:
        project = self._document.project
        if (
            sheet := project.other_sheet(self.result.analysis)
            if of_other_sheet
            else project.sheet(self.result.sheet_id)
        ):
            self._document.show_sheet(sheet.id)
            self._document.select(np.setxor1d(self._document.selected_ids, ids) if adding else ids, self)

    def _highlight(self) -> None:
        if self.panel:
            selected = self._document.selected_ids
            self.panel.canvas.highlight(selected if self._document.sheet.id == self.result.sheet_id else selected[:0])

    def send_to_sheet(self, new: NewColumns) -> None:
        if new.of_other_sheet:
            if other := self._document.project.other_sheet(self.result.analysis):
                self._document.show_sheet(other.id)
                self._workspace.edit(f"Add {new.title.lower()}", lambda _: send_to_sheet(other, new))
                self._say_sent(new, other.name)
        elif sheet := self._document.project.sheet(self.result.sheet_id):
            self._workspace.edit(
                f"Add {new.title.lower()}", lambda _: with_made_columns(sheet, self.result.analysis, new)
            )
            self._say_sent(new, sheet.name)

    def _say_sent(self, new: NewColumns, sheet: str) -> None:
        use = " Dialogs now offer it under Landmarks." * bool(new.landmarks)
        self._workspace.say_briefly(f"{new.title}: added as the last columns of {sheet}.{use}")

    def _landmark_sets(self) -> list[str]:
        """Those that it used, where the sheet has several to choose from."""
        sheet = self._document.project.sheet(self.result.sheet_id)
        names = [each.name for each in sheet.landmark_sets if each.role == "landmarks"] if sheet else []
        used = [name for name in names if name in self.result.analysis.mentions()]
        return [", ".join(used)] if used and len(names) > 1 else []

    def _show_staleness(self) -> None:
        runner, sheets = self._workspace.runner, self._document.project.sheets
        source = [sheet.name for sheet in sheets if sheet.id == self.result.sheet_id and len(sheets) > 1]
        source += self._landmark_sets()
        rows = rows_line(self.result)
        self.rows_label.setText(": ".join([*source, rows]) if rows else "")
        reason = runner.stale.get(self.result.id)
        self.buttons["To sheet"].setEnabled(reason is None and not self._coming)
        if reason is None:
            self.stale.clear()
        elif self.result.id in runner.misled:
            other = self._document.project.other_sheet(self.result.analysis)
            offers = remake_offers(self._workspace, [self.result.sheet_id, other.id if other else ""])
            self.stale.say(f"Out of date. {reason}", offers, WARNING)
        elif not runner.is_running(self.result.id):
            again = {} if reason else {"Run again": lambda: runner.run_again(self.result)}
            self.stale.say(f"Out of date: its data or options have changed. {reason}".strip(), again, WARNING)
