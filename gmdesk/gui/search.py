"""The box that finds an analysis by any of its names."""

from PySide6.QtCore import QModelIndex, QStringListModel, Signal
from PySide6.QtWidgets import QCompleter, QLineEdit

from gmdesk.analyses.catalogue import search


class AnalysisSearch(QLineEdit):
    chosen = Signal(str)  # an analysis id

    def __init__(self, shortcut: str) -> None:
        super().__init__(placeholderText=f"Find an analysis…   {shortcut}")
        self.setAccessibleName("Find an analysis")
        self.setFixedWidth(self.fontMetrics().averageCharWidth() * 48)
        self.matches: list[str] = []
        self._shown = QStringListModel(self)
        self._completer = QCompleter(self._shown, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setMaxVisibleItems(14)
        self._completer.setWidget(self)
        self._completer.activated[QModelIndex].connect(lambda index: self._choose(index.row()))  # type: ignore[index]
        self.textEdited.connect(self._search)
        self.returnPressed.connect(self._choose_highlighted)

    def _search(self, text: str) -> None:
        found = search(text)
        self.matches = [entry.id for entry in found]
        self._shown.setStringList([f"{entry.load().title}   ·   {entry.menu}" for entry in found] or ["Nothing found"])
        self._completer.complete()
        if popup := self._completer.popup():
            popup.setCurrentIndex(popup.model().index(0, 0))

    def _choose_highlighted(self) -> None:
        popup = self._completer.popup()
        self._choose(max(popup.currentIndex().row(), 0) if popup else 0)

    def _choose(self, row: int) -> None:
        matches, self.matches = self.matches, []
        if popup := self._completer.popup():
            popup.hide()
        if row < len(matches):
            self.clear()
            self.chosen.emit(matches[row])
