"""The box that finds an analysis, a transform or any other command of the menus by any of its names."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QStringListModel, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QCompleter, QLineEdit, QMenu

from gmdesk.analyses.catalogue import MENUS
from gmdesk.core.searching import Names, best_first
from gmdesk.gui.menus import Command, plain_text

_NATIVE = QKeySequence.SequenceFormat.NativeText


@dataclass(frozen=True, eq=False)
class Found:
    action: QAction
    path: tuple[str, ...]  # of the menus that lead to it
    names: Names

    def line(self, query: str) -> str:
        synonym, keys = self.names.synonym_for(query), self.action.shortcut().toString(_NATIVE)
        title = plain_text(self.action.text()) + f" – {synonym}" * bool(synonym)
        return "   ·   ".join(filter(None, [title, " > ".join(self.path), keys]))


def _commands_in(menu: QMenu, above: tuple[str, ...] = ()) -> Iterator[Found]:
    path = (*above, plain_text(menu.title()))
    submenus = {each.menuAction(): each for each in menu.findChildren(QMenu)}
    for action in menu.actions():
        if action in submenus:
            yield from _commands_in(submenus[action], path)
        elif action.isEnabled() and isinstance(command := action.data(), Command):
            yield Found(action, path, command.names or Names([plain_text(command.text)], command.synonyms, path))


class CommandSearch(QLineEdit):
    left = Signal()  # by a choice or by Escape

    def __init__(self, menus: Callable[[], Sequence[QMenu]]) -> None:
        super().__init__(placeholderText=f"Find an analysis or command…   {QKeySequence('Ctrl+K').toString(_NATIVE)}")
        self.setAccessibleName("Find an analysis or command")
        self.setFixedWidth(self.fontMetrics().averageCharWidth() * 48)
        self._menus = menus
        self.matches: list[Found] = []
        self._shown = QStringListModel(self)
        self._completer = QCompleter(self._shown, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setMaxVisibleItems(14)
        self._completer.setWidget(self)
        self._completer.activated[QModelIndex].connect(lambda index: self._choose(index.row()))  # type: ignore[index]
        self.textEdited.connect(self._search)
        self.returnPressed.connect(self._choose_highlighted)

    @property
    def completions(self) -> QAbstractItemView:
        popup = self._completer.popup()
        assert popup is not None
        return popup

    def start(self) -> None:
        self.setFocus()
        self.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._leave()
        else:
            super().keyPressEvent(event)

    def _search(self, text: str) -> None:
        every = [found for menu in self._menus() for found in _commands_in(menu)]
        every.sort(key=lambda found: found.path[0] not in MENUS)
        self.matches = best_first(text, {found: found.names for found in every}) if text.strip() else []
        self._shown.setStringList([found.line(text) for found in self.matches] or ["Nothing found"] * bool(text))
        popup, box = self.completions, self.rect()
        width = popup.sizeHintForColumn(0) + 2 * self.height()
        box.setLeft(box.right() - min(max(width, box.width()), self.window().width()))
        self._completer.complete(box)
        popup.setCurrentIndex(popup.model().index(0, 0))

    def _choose_highlighted(self) -> None:
        self._choose(max(self.completions.currentIndex().row(), 0))

    def _choose(self, row: int) -> None:
        if row < len(self.matches):
            action = self.matches[row].action
            self._leave()
            action.trigger()

    def _leave(self) -> None:
        self.matches = []
        self.completions.hide()
        self.clear()
        self.left.emit()
