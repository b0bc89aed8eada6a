"""The left half of the window: the grid, its sheet tabs, and what an empty one says."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QPushButton, QTabBar, QVBoxLayout, QWidget

from gmdesk.gui.grid.find_bar import FindBar
from gmdesk.gui.grid.view import Grid
from gmdesk.gui.look import bold, flat_button, plain_label, show_tabs
from gmdesk.gui.remaking import OutdatedWarning
from gmdesk.gui.tab_order import move_focus
from gmdesk.gui.workspace import Workspace


class Welcome(QFrame):
    """A card over the empty grid, which can still be typed into."""

    def __init__(self, grid: Grid, actions: Mapping[str, Callable[[], object] | QMenu]) -> None:
        super().__init__(grid, frameShape=QFrame.Shape.StyledPanel)
        self.setAutoFillBackground(True)
        self.setBackgroundRole(QPalette.ColorRole.Window)
        self._grid = grid
        title = bold(plain_label("Start with your data"), 1.3)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(22, 18, 22, 20)
        layout.setSpacing(10)
        layout.addWidget(title)
        layout.addWidget(
            plain_label(
                "One row for each specimen and one column for each variable. "
                "Copy a table in Excel and paste it here, open a file, or just type."
            )
        )
        row = QHBoxLayout()
        layout.addLayout(row)
        self.buttons = {text: QPushButton(text) for text in actions}
        for text, action in actions.items():
            button = self.buttons[text]
            row.addWidget(button)
            if isinstance(action, QMenu):
                button.setMenu(action)
            else:
                button.clicked.connect(lambda _=False, action=action: action())
        grid.installEventFilter(self)

    def focusNextPrevChild(self, forward: bool) -> bool:
        """The grid, which is its parent, would take Tab for itself."""
        return move_focus(self.window(), forward)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            width = self.sizeHint().width() + 40
            self.resize(width, self.heightForWidth(width))
            self.move(self._grid.rect().center() - self.rect().center())
        return False


class SheetPane(QWidget):
    def __init__(self, workspace: Workspace, new_sheet: Callable[[], object], grid: Grid) -> None:
        super().__init__()
        self.find_bar = FindBar(workspace, grid)
        self.outdated = OutdatedWarning(workspace)
        self._document = workspace.document
        self.tabs = QTabBar(shape=QTabBar.Shape.RoundedSouth, expanding=False, documentMode=True, drawBase=False)
        self.tabs.setAccessibleName("Sheets")
        self.tabs.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        add = flat_button("+", new_sheet, "New sheet")
        below = QHBoxLayout()
        below.addWidget(self.tabs)
        below.addWidget(add)
        below.addStretch()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.find_bar)
        layout.addWidget(grid, 1)
        layout.addWidget(self.outdated)  # below, so that the cells stay where they are while one types
        layout.addLayout(below)
        self.tabs.currentChanged.connect(
            lambda index: self._document.show_sheet(self._document.project.sheets[index].id)
        )
        self._document.changed.connect(self._follow)
        self._follow()

    def step(self, by: int) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + by) % self.tabs.count())

    def _follow(self) -> None:
        sheets = self._document.project.sheets
        show_tabs(self.tabs, [sheet.name for sheet in sheets], sheets.index(self._document.sheet))
