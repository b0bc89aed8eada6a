"""The results of the project, one tab each."""

from dataclasses import replace

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QMenu, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from gmdesk.gui.dialogs.questions import ask_text
from gmdesk.gui.look import plain_label, show_tabs
from gmdesk.gui.results.contents import contents_button
from gmdesk.gui.results.view import ResultView
from gmdesk.gui.workspace import Workspace
from gmdesk.project.result import Result


class ResultsPane(QWidget):
    edit_requested = Signal(str)
    step_requested = Signal(object, str)
    report_requested = Signal(str)
    print_requested = Signal(str)
    rerun_requested = Signal(str, str)
    help_requested = Signal(object)  # the class of an analysis, or None

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._document = workspace, workspace.document
        self._ids: list[str] = []
        self._views: dict[str, ResultView] = {}  # made when first shown
        self.detached: list[ResultView] = []
        self.tabs = QTabBar(tabsClosable=True, expanding=False, documentMode=True, usesScrollButtons=True)
        self.tabs.setAccessibleName("Results")
        self.tabs.setElideMode(Qt.TextElideMode.ElideNone)
        self.tabs.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._stack = QStackedWidget()
        hint = plain_label(
            "Select some columns, then choose an analysis from the menus.\nIts result appears here.", muted=True
        )
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack.addWidget(hint)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        self.contents = contents_button(self._document, self.tabs)
        top = QHBoxLayout()
        top.addWidget(self.tabs, 1)
        top.addWidget(self.contents)
        self.tabs.hide()
        self.contents.hide()
        layout.addLayout(top)
        layout.addWidget(self._stack, 1)
        self.tabs.currentChanged.connect(self._show_current)
        self.tabs.tabCloseRequested.connect(self.delete)
        self.tabs.tabBarDoubleClicked.connect(self.rename)
        self.tabs.customContextMenuRequested.connect(self._show_menu)
        self._document.changed.connect(self._follow)
        workspace.runner.staleness_changed.connect(self._follow)
        workspace.runner.finished.connect(lambda result_id: self.tabs.setCurrentIndex(self._ids.index(result_id)))

    @property
    def current(self) -> ResultView | None:
        view = self._stack.currentWidget()
        return view if isinstance(view, ResultView) else None

    def explain(self, view: ResultView | None) -> None:
        self.help_requested.emit(type(view.result.analysis) if view else None)

    def print_current(self) -> None:
        self.print_requested.emit(self.current.result.id if self.current else "")

    def delete(self, index: int) -> None:
        self._document.commit("Delete result", self._document.project.without_result(self._ids[index]))

    def rename(self, index: int) -> None:
        def renamed(title: str) -> None:
            if title.strip() and (result := self._document.project.result(result_id)):
                self._document.change_result("Rename result", replace(result, title=title.strip()))

        if index >= 0:
            result_id = self._ids[index]
            ask_text(self, "Rename result", "Name", self._document.project.results[index].title, renamed)

    def detach(self, index: int) -> None:
        view = self._view_of(self._document.project.results[index])
        view.setParent(self, Qt.WindowType.Window)
        view.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        view.setWindowTitle(view.result.title)
        view.resize(self.size())
        QShortcut(QKeySequence("F1"), view).activated.connect(lambda: self.explain(view))
        self.detached.append(view)
        view.destroyed.connect(lambda _=None, views=self.detached: views.remove(view))
        view.show()

    def _view_of(self, result: Result) -> ResultView:
        view = ResultView(self._workspace, result)
        view.edit_requested.connect(self.edit_requested)
        view.step_requested.connect(self.step_requested)
        view.report_requested.connect(self.report_requested)
        view.print_requested.connect(self.print_requested)
        view.rerun_requested.connect(self.rerun_requested)
        return view

    def _follow(self) -> None:
        results = self._document.project.results
        ids = [result.id for result in results]
        current = self._ids[self.tabs.currentIndex()] if self._ids else None
        at = ids.index(current) if current in ids else min(max(self.tabs.currentIndex(), 0), len(ids) - 1)
        self._ids = ids
        runner = self._workspace.runner
        stale = {each for each in runner.stale if not runner.is_running(each)}
        titles = [f"{n} {result.title}{' (out of date)' * (result.id in stale)}" for n, result in enumerate(results, 1)]
        show_tabs(self.tabs, titles, at)
        self.tabs.setVisible(bool(titles))
        self.contents.setVisible(len(titles) > 2)
        for gone in self._views.keys() - ids:
            view = self._views.pop(gone)
            self._stack.removeWidget(view)
            view.deleteLater()
        for view in self.detached:
            if view.result.id not in ids:
                view.close()
        self._show_current()

    def _show_current(self) -> None:
        if self._ids:
            result = self._document.project.results[self.tabs.currentIndex()]
            if result.id not in self._views:
                self._views[result.id] = self._view_of(result)
                self._views[result.id].ready.connect(self._show_current)
                self._stack.addWidget(self._views[result.id])
            if self._views[result.id].is_ready:  # until then what is there stays, and nothing flickers
                self._stack.setCurrentWidget(self._views[result.id])

    def _show_menu(self, at: QPoint) -> None:
        if (index := self.tabs.tabAt(at)) >= 0:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addAction("Edit options…", lambda: self.edit_requested.emit(self._ids[index]))
            menu.addAction("Rename…", lambda: self.rename(index))
            menu.addAction("Open in its own window", lambda: self.detach(index))
            menu.addAction("Delete", lambda: self.delete(index))
            menu.popup(self.tabs.mapToGlobal(at))
