"""The main window: it lays out the parts and connects them."""

import gc
from functools import partial
from itertools import chain
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QSizePolicy, QSplitter, QVBoxLayout, QWidget

from gmdesk.analyses.catalogue import MENUS, entries
from gmdesk.gui import menus
from gmdesk.gui.analysis_commands import AnalysisCommands
from gmdesk.gui.background import Background
from gmdesk.gui.dialogs.about import AboutDialog
from gmdesk.gui.dialogs.questions import ask
from gmdesk.gui.faults import report_fault
from gmdesk.gui.file_commands import FileCommands
from gmdesk.gui.grid.clipboard import GridClipboard
from gmdesk.gui.grid.commands import GridCommands
from gmdesk.gui.grid.pane import SheetPane, Welcome
from gmdesk.gui.grid.status import status_line
from gmdesk.gui.grid.view import Grid
from gmdesk.gui.help.commands import HelpCommands
from gmdesk.gui.idle import in_turns
from gmdesk.gui.jobs import JobStatus
from gmdesk.gui.look import plain_label, settings, without_mnemonic
from gmdesk.gui.result_commands import ResultCommands
from gmdesk.gui.results.pane import ResultsPane
from gmdesk.gui.results.sharing import Sharing
from gmdesk.gui.results.table import ResultTable
from gmdesk.gui.search import CommandSearch
from gmdesk.gui.tab_order import move_focus
from gmdesk.gui.transform_commands import TransformCommands
from gmdesk.gui.workspace import Workspace
from gmdesk.project.transforms import IDS, transform_class

WINDOWS: list["MainWindow"] = []  # Qt owns no top-level window, so something must


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        WINDOWS.append(self)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAcceptDrops(True)
        self.workspace = workspace = Workspace(self)
        self.grid = Grid(workspace)
        self.edits = GridCommands(workspace, self.grid)
        self.clipboard = GridClipboard(workspace, self.grid)
        self.help = HelpCommands(self.open_another)
        self.analyses = AnalysisCommands(workspace, self.grid, self.help.explain)
        self.transforms = TransformCommands(workspace, self.grid, self.analyses)
        self.files = FileCommands(workspace, lambda: self.open_another().files)
        self._counter = Background(self)
        self._may_close = False
        self.sheets = SheetPane(workspace, self.edits.new_sheet, self.grid)
        self.sharing = Sharing(workspace, self.files)
        self.results = ResultsPane(workspace)
        self.result_commands = ResultCommands(workspace, self.results)
        self.search = CommandSearch(self.filled_menus)
        self.job_status = JobStatus(workspace.jobs)
        self.status = plain_label()
        self.status.setWordWrap(False)
        self.status.setMinimumWidth(1)  # a long filter must not widen the window
        self.commands: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        self._make_menus()
        starts = {"Paste": self.clipboard.paste, "Open a file…": self.files.ask_open}
        self.welcome = Welcome(self.grid, {**starts, "Try an example": self._submenu("Examples")})
        self._lay_out()
        self._connect()
        self._follow()
        self._show_title()
        self.grid.setFocus()

    def _make_menus(self) -> None:
        def add(title: str, items: list[menus.Item]) -> None:
            menus.fill(self.menus[title], items, self.grid.finish_typing, self.commands)

        def add_analyses(title: str) -> None:
            if self.menus[title].isEmpty():
                add(title, menus.transform_menu(self) if title == "Transform" else menus.analysis_menu(self, title))

        for title in ("File", "Edit", "Transform", *MENUS, "Help"):
            self.menus[title] = self.menuBar().addMenu({"Model": "M&odel"}.get(title, f"&{title}"))
        add("File", menus.file_menu(self))
        add("Edit", menus.edit_menu(self))
        for name in ("Delete", "Cut", "Fill down"):  # a key pressed over a result must not erase cells
            self.commands[name].setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            self.grid.addAction(self.commands[name])
        add("Help", menus.help_menu(self))
        # Loading every analysis for its title can wait until the grid is painted.
        for title in (*MENUS, "Transform"):
            self.menus[title].aboutToShow.connect(partial(add_analyses, title))
        loading = (entry.load() for entry in entries().values())
        in_turns(self, chain(loading, map(transform_class, IDS), map(add_analyses, (*MENUS, "Transform"))), 100)

    def filled_menus(self) -> list[QMenu]:
        for menu in self.menus.values():
            if menu.isEmpty():
                menu.aboutToShow.emit()
        return list(self.menus.values())

    def _lay_out(self) -> None:
        bar = self.addToolBar("Tools")
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        for name in ("New window", "Open", "Save", "", "Undo", "Redo"):
            if name:
                self.commands[name].setIconText(name.split()[0])
            bar.addAction(self.commands[name]) if name else bar.addSeparator()
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        bar.addWidget(self.search)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(self.sheets)
        splitter.addWidget(self.results)
        splitter.setSizes([4200, 5800])
        centre = QWidget()
        layout = QVBoxLayout(centre)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.workspace.banner)
        layout.addWidget(splitter, 1)
        self.setCentralWidget(centre)
        self.statusBar().addWidget(self.status, 1)
        self.statusBar().addPermanentWidget(self.job_status)
        self.statusBar().setMinimumHeight(self.fontMetrics().height() + 12)
        self.resize(
            self.screen().availableSize().boundedTo(self.size().scaled(1500, 900, Qt.AspectRatioMode.IgnoreAspectRatio))
            * 0.96
        )

    def _connect(self) -> None:
        columns, rows = self.grid.horizontalHeader(), self.grid.verticalHeader()
        self.workspace.document.changed.connect(self._follow)
        self.workspace.jobs.crashed.connect(self.report_fault)
        self.files.saving.changed.connect(self._show_title)
        self.menus["File"].aboutToShow.connect(self._list_recent)
        self.menus["Edit"].aboutToShow.connect(self._tick_decimal_mark)
        self.grid.settled.connect(self._show_status)
        self.search.left.connect(self.grid.setFocus)
        self.results.edit_requested.connect(self.analyses.edit_result)
        self.results.report_requested.connect(self.sharing.ask_report)
        self.results.print_requested.connect(self.sharing.ask_print)
        self.results.rerun_requested.connect(self.sharing.copy_rerun)
        self.results.help_requested.connect(self.help.explain)
        self.results.step_requested.connect(self.transforms.take_step)
        columns.sectionDoubleClicked.connect(self.edits.rename_column)
        rows.sectionDoubleClicked.connect(self.edits.rename_row)
        self.sheets.tabs.tabBarDoubleClicked.connect(lambda _: self.edits.rename_sheet())
        for widget, menu in ((columns, "Columns"), (rows, "Rows"), (self.sheets.tabs, "Sheet"), (self.grid, "Edit")):
            widget.customContextMenuRequested.connect(partial(self._show_context_menu, widget, menu))

    def _submenu(self, name: str) -> QMenu:
        return next(menu for menu in self.findChildren(QMenu) if menus.plain_text(menu.title()) == name)

    def _show_context_menu(self, widget: QWidget, menu: str, at: QPoint) -> None:
        """A right click outside the selection is about what was clicked."""
        grid, chosen = self.grid, self.grid.selection()
        if menu == "Columns" and (column := grid.columnAt(at.x())) not in chosen.columns:
            grid.selectColumn(column)
        elif menu == "Rows" and (row := grid.rowAt(at.y())) not in chosen.rows:
            grid.selectRow(row)
        elif menu == "Sheet" and (tab := self.sheets.tabs.tabAt(at)) >= 0:
            self.sheets.tabs.setCurrentIndex(tab)
        self._submenu(menu).popup((grid.viewport() if widget is grid else widget).mapToGlobal(at))

    def _follow(self) -> None:
        document = self.workspace.document
        for name, label in (("Undo", document.history.undo_label), ("Redo", document.history.redo_label)):
            self.commands[name].setEnabled(label is not None)
            self.commands[name].setText(f"&{name}: {without_mnemonic(label)}" if label else f"&{name}")
        self.welcome.setVisible(document.sheet.is_empty)

    def _show_title(self) -> None:
        saving = self.files.saving
        self.setWindowTitle(f"{saving.path.stem if saving.path else 'Untitled'}[*] – gmdesk")
        self.setWindowModified(saving.is_modified)

    def _list_recent(self) -> None:
        menu = self._submenu("Open recent")
        menu.clear()
        menus.fill(menu, menus.recent_menu(self), self.grid.finish_typing, {})
        self.commands["Open recent"].setEnabled(not menu.isEmpty())

    def _tick_decimal_mark(self) -> None:
        for key, text in menus.DECIMAL_MARKS.items():
            self.commands[text].setCheckable(True)
            self.commands[text].setChecked(settings().value("decimal", "system") == key)

    def _show_status(self) -> None:
        if self._counter.pending:  # a huge selection is still being summed
            QTimer.singleShot(100, self, self._show_status)
        else:
            cells = self.grid.cells
            self._counter.run(
                partial(status_line, cells.sheet, self.grid.selection(), cells.decimal), self.status.setText
            )

    def copy(self) -> None:
        focused = QApplication.focusWidget()
        focused.copy() if isinstance(focused, ResultTable) else self.clipboard.copy()

    def open_another(self) -> "MainWindow":
        window = MainWindow()
        window.show()
        window.workspace.jobs.warm()
        return window

    def describe_sheet(self) -> None:
        sheet = self.workspace.document.sheet
        sets = [f"{each.name}: {each.count} points in {each.dimension}D." for each in sheet.landmark_sets]
        ask(self, "\n\n".join([f"{sheet.name}: {self.status.text()}", *sets, *sheet.notices[:20]]), {})

    def describe_program(self) -> None:
        AboutDialog(self).show()

    def report_fault(self, details: str) -> None:
        report_fault(self, details)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.results.current:
            self.results.current.keyPressEvent(event)

    def focusNextPrevChild(self, forward: bool) -> bool:
        if (focused := self.focusWidget()) and not focused.isVisible():
            # Qt asks this too when it hides a result. The first control is the search box, which would take Ctrl+Z.
            self.grid.setFocus()
            return True
        return move_focus(self, forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def close_without_asking(self) -> None:
        self._may_close = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.grid.finish_typing()
        self.files.saving.writer.finish()
        if any(not task.cancellable for task in self.workspace.jobs.tasks):
            self.workspace.say_briefly("The window will close when the file is written.")
            QTimer.singleShot(100, self, self.close)
            event.ignore()
            return
        if self.files.saving.is_modified and not self._may_close:
            self.files.ask_before_closing(self.close_without_asking)
            event.ignore()
            return
        self.files.saving.close()
        self.workspace.jobs.close()
        gc.unfreeze()  # or the first window's sheets would never be freed
        if self in WINDOWS:
            WINDOWS.remove(self)
