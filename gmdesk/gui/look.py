"""The theme's colours, the user's decimal mark, and the small pictures that the window shares."""

import html
import math
from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QEvent, QLocale, QPointF, QSettings, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPainterPath, QPalette, QPolygonF
from PySide6.QtWidgets import QLabel, QTabBar, QToolButton, QWidget

from gmdesk.core.marks import FAINT, INK, MUTED, PAPER
from gmdesk.core.spelling import DecimalMark

WARNING = "#e69f00"
ERROR = "#d5361e"
_INK_SHARES = {INK: 1.0, MUTED: 0.6, FAINT: 0.2, PAPER: 0.0}
_ON_DARK = {"#0072b2": "#1a88cc", "#882255": "#d6447f", "#7060c8": "#8878e0"}


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "gmdesk", "gmdesk")


def system_decimal() -> DecimalMark:
    """What Excel on this machine shows and expects."""
    return "," if QLocale().decimalPoint() == "," else "."


def shown_decimal() -> DecimalMark:
    chosen = settings().value("decimal")
    return "," if chosen == "comma" else "." if chosen == "point" else system_decimal()


def is_dark() -> bool:
    return QGuiApplication.palette().color(QPalette.ColorRole.Base).lightness() < 128


def colour(name: str, opacity: float = 1) -> QColor:
    if name in _INK_SHARES:
        result = on_paper(QGuiApplication.palette().color(QPalette.ColorRole.Text), _INK_SHARES[name])
    else:
        result = QColor(_ON_DARK[name] if name in _ON_DARK and is_dark() else name)
    result.setAlphaF(opacity)
    return result


def on_paper(ink: QColor, share: float) -> QColor:
    """An opaque tint, which suits a light theme and a dark one."""
    paper = QGuiApplication.palette().color(QPalette.ColorRole.Base)
    channels = ((ink.red(), paper.red()), (ink.green(), paper.green()), (ink.blue(), paper.blue()))
    return QColor(*(round(share * a + (1 - share) * b) for a, b in channels))


@cache
def symbol_path(symbol: str) -> QPainterPath:
    """Centred on the origin, about one unit across."""
    path = QPainterPath()
    if symbol == "circle":
        path.addEllipse(QPointF(), 0.5, 0.5)
        return path
    arms = [(0.62, -17), (0.62, 17), (0.26, 45)]
    radii_and_angles = {
        "triangle": [(0.68, angle) for angle in (0, 120, 240)],
        "triangle-down": [(0.68, angle) for angle in (60, 180, 300)],
        "square": [(0.64, angle) for angle in range(45, 360, 90)],
        "diamond": [(0.64, angle) for angle in range(0, 360, 90)],
        "pentagon": [(0.58, angle) for angle in range(0, 360, 72)],
        "star": [(0.32 if angle % 72 else 0.74, angle) for angle in range(0, 360, 36)],
        "plus": [(radius, turn + angle) for turn in range(0, 360, 90) for radius, angle in arms],
        "cross": [(radius, turn + angle) for turn in range(45, 360, 90) for radius, angle in arms],
    }[symbol]
    corners = [QPointF(r * math.sin(math.radians(a)), -r * math.cos(math.radians(a))) for r, a in radii_and_angles]
    path.addPolygon(QPolygonF(corners))
    path.closeSubpath()
    return path


def paint_symbol(painter: QPainter, at: QPointF, size: float, symbol: str, fill: QColor) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(at)
    painter.scale(size, size)
    painter.fillPath(symbol_path(symbol), fill)
    painter.restore()


class _MutedLabel(QLabel):
    """Themes make their own grey text too faint to read."""

    def __init__(self, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self._take_ink()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._take_ink()

    def _take_ink(self) -> None:
        palette = self.palette()
        if palette.color(QPalette.ColorRole.PlaceholderText) != (ink := colour(INK, 0.66)):
            palette.setColor(QPalette.ColorRole.PlaceholderText, ink)
            self.setPalette(palette)


def plain_label(text: str = "", muted: bool = False, parent: QWidget | None = None) -> QLabel:
    """A wrapping label that never takes a user's text for HTML."""
    label = _MutedLabel(parent) if muted else QLabel(parent)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def as_html(text: str) -> str:
    """For tooltips and pyqtgraph, which have no plain mode."""
    return f"<span style='white-space: pre-wrap'>{html.escape(text)}</span>"


def without_mnemonic(text: str) -> str:
    """For tabs, buttons and menus, where & marks a shortcut."""
    return text.replace("&", "&&")


def show_tabs(tabs: QTabBar, titles: list[str], current: int) -> None:
    tabs.blockSignals(True)
    while tabs.count() > len(titles):
        tabs.removeTab(tabs.count() - 1)
    for index, title in enumerate(map(without_mnemonic, titles)):
        if index == tabs.count():
            tabs.addTab(title)
        elif tabs.tabText(index) != title:
            tabs.setTabText(index, title)
    tabs.setCurrentIndex(current)
    tabs.blockSignals(False)


def flat_button(text: str, action: Callable[[], object] | None = None, tip: str = "") -> QToolButton:
    button = QToolButton(autoRaise=True)
    button.setText(text)
    button.setToolTip(tip)
    button.setAccessibleName(text if text[:1].isalpha() else tip)
    if action:
        button.clicked.connect(lambda: action())
    return button


def bold(label: QLabel, scale: float = 1) -> QLabel:
    font = label.font()
    font.setBold(True)
    font.setPointSizeF(font.pointSizeF() * scale)
    label.setFont(font)
    return label
