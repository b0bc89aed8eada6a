"""What a keyboard and a screen reader make of a window."""

import re
from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAction, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QGraphicsView,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QMenuBar,
    QScrollBar,
    QTabBar,
    QTableView,
    QToolBar,
    QWidget,
)
from shiboken6 import isValid

from gmdesk.gui.grid.view import Grid

_OPERATED = QAbstractButton | QAbstractSlider | QComboBox | QLineEdit | QTabBar | QGraphicsView
# Their parts are worked through themselves; a toolbar repeats the menus.
_COMPOUND = QTabBar | QLineEdit | QComboBox | QAbstractSpinBox | QTableView | QToolBar | QMenuBar


def faults(window):
    """A line for each control without a name or out of Tab's reach, and for each key that has two meanings."""
    QApplication.processEvents()
    own = [each for each in window.findChildren(QWidget) if each.window() is window and each.isVisible()]
    controls = [each for each in own if each.isEnabled() and _is_control(each)]
    assert controls
    reached = tab_stops(window)
    lines = [f"no name: {_described(each)}" for each in controls if not name_of(each)]
    lines += [f"not reached by Tab: {_described(each)}" for each in controls if not _is_among(each, reached)]
    lines += [f"two meanings: {key}" for key in _clashes(window, own)]
    return [f"{window.windowTitle()}: {line}" for line in lines]


def name_of(widget):
    """A placeholder, a chosen item or a lone sign is no name."""
    labels = (each.text() for each in widget.window().findChildren(QLabel) if each.buddy() is widget)
    name = widget.accessibleName() or next(labels, "")
    if not name and isinstance(widget, QAbstractButton):
        name = QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
    return name if re.search(r"[^\W_]", name) else ""


def tab_stops(window):
    """In order, by real key presses. F6 leaves the grid, where Tab moves between cells."""
    window.activateWindow()
    QApplication.processEvents()
    stops = []
    for _ in range(400):
        focused = window.focusWidget() or window
        QTest.keyClick(focused, Qt.Key.Key_F6 if isinstance(focused, Grid) else Qt.Key.Key_Tab)
        if window.focusWidget() is focused:  # a page's links, or a trap
            continue
        if window.focusWidget() in stops:
            break
        stops.append(window.focusWidget())
    return stops


def _is_control(widget):
    if widget.focusProxy() or isinstance(widget, QScrollBar | QHeaderView):
        return False
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
        return True
    takes_clicks = widget.focusPolicy() == Qt.FocusPolicy.ClickFocus and not isinstance(widget, QLabel)
    return (takes_clicks or isinstance(widget, _OPERATED)) and not isinstance(widget.parent(), _COMPOUND)


def _is_among(widget, reached):
    """Arrows move within a group of radio buttons, and a table may hand the focus to a cell's editor."""
    if isinstance(widget, QTableView) and any(isValid(each) and widget.isAncestorOf(each) for each in reached):
        return True
    group = widget.group() if isinstance(widget, QAbstractButton) else None
    return widget in reached or bool(group and group.exclusive() and set(group.buttons()) & set(reached))


def _described(widget):
    return f"{type(widget).__name__} {name_of(widget)!r} in {type(widget.parent()).__name__}"


def _mnemonics(texts):
    return [f"Alt+{found[1].upper()}" for text in texts if (found := re.search(r"&(\w)", text.replace("&&", "")))]


def _clashes(window, own):
    texts = [each.text() for each in own if isinstance(each, QAbstractButton)]
    texts += [each.text() for each in own if isinstance(each, QLabel) and each.buddy()]
    texts += [action.text() for bar in own if isinstance(bar, QMenuBar) for action in bar.actions()]
    actions = [each for each in window.findChildren(QAction) if _window_of(each) is window]
    shortcuts = [each for each in window.findChildren(QShortcut) if each.parent() in (window, *own)]
    keys = [key.toString() for each in actions for key in each.shortcuts()]
    keys += [key.toString() for each in shortcuts for key in each.keys()]  # noqa: SIM118
    sets = [keys + _mnemonics(texts)]
    for menu in window.findChildren(QMenu):
        sets.append([f"{key} in {menu.title()}" for key in _mnemonics(each.text() for each in menu.actions())])
    return [key for keys in sets for key, times in Counter(keys).items() if times > 1]


def _window_of(item):
    while item is not None and not (isinstance(item, QWidget) and item.isWindow() and not isinstance(item, QMenu)):
        item = item.parent()
    return item
