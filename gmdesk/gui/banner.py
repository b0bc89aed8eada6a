"""A message in place, instead of a pop-up."""

from collections.abc import Callable, Mapping
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QWidget

from gmdesk.core.groups import COLOURS
from gmdesk.gui.look import ERROR, flat_button, on_paper, plain_label, without_mnemonic

Actions = Mapping[str, Callable[[], object]]


class Banner(QWidget):
    def __init__(self, closable: bool = True) -> None:
        super().__init__()
        self._label = plain_label()
        self._colour = QColor()
        self.buttons: dict[str, QPushButton] = {}
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(12, 5, 6, 5)
        self._layout.addWidget(self._label, 1)
        if closable:
            self._layout.addWidget(flat_button("×", self.clear, "Close the message"))
        self.hide()

    @property
    def text(self) -> str:
        return self._label.text()

    def say(self, text: str, actions: Actions | None = None, colour: str = COLOURS[0]) -> None:
        self.clear()
        self._label.setText(text)
        self._colour = QColor(colour)
        for title, action in (actions or {}).items():
            self.buttons[title] = button = QPushButton(without_mnemonic(title))
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # it goes when clicked, and would drop the focus anywhere
            button.clicked.connect(self.clear)
            button.clicked.connect(lambda _=False, action=action: action())
            self._layout.insertWidget(len(self.buttons), button)
        self.show()
        self.update()

    def take_focus(self) -> None:
        """Tab then leads to the buttons, and a hasty Enter presses none."""
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        for before, after in pairwise([self, *self.buttons.values()]):
            QWidget.setTabOrder(before, after)
        self.setFocus()

    def complain(self, error: Exception, actions: Actions | None = None) -> None:
        self.say(str(error), actions, ERROR)

    def clear(self) -> None:
        for button in self.buttons.values():
            button.hide()
            button.deleteLater()
        self.buttons = {}
        self._label.clear()
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), on_paper(self._colour, 0.14))
            painter.fillRect(0, 0, 4, self.height(), self._colour)
