"""Fusion, made legible in dark themes."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPalette
from PySide6.QtWidgets import QProxyStyle, QStyle, QStyleOption, QWidget

from gmdesk.gui.look import is_dark, on_paper

_Part = QStyle.PrimitiveElement
# The share of ink in each part's edge. Fusion draws edges darker than the window, which a dark window swallows.
_EDGES = {
    _Part.PE_IndicatorCheckBox: 0.6,
    _Part.PE_IndicatorRadioButton: 0.6,
    _Part.PE_FrameLineEdit: 0.35,
    _Part.PE_Frame: 0.25,
    _Part.PE_PanelMenu: 0.35,
}


class LegibleFusion(QProxyStyle):
    def __init__(self) -> None:
        super().__init__("Fusion")

    def drawPrimitive(
        self, element: _Part, option: QStyleOption, painter: QPainter, widget: QWidget | None = None
    ) -> None:
        super().drawPrimitive(element, option, painter, widget)
        if element not in _EDGES or not is_dark():
            return
        ink = on_paper(option.palette.color(QPalette.ColorRole.Text), _EDGES[element])
        if option.state & QStyle.StateFlag.State_HasFocus and element != _Part.PE_PanelMenu:
            ink = option.palette.color(QPalette.ColorRole.Highlight).lighter(150)
        edge = QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(ink)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(edge) if element == _Part.PE_IndicatorRadioButton else painter.drawRect(edge)
        painter.restore()
