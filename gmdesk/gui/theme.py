"""Fusion, made legible in dark themes."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPalette
from PySide6.QtWidgets import (
    QProxyStyle,
    QStyle,
    QStyleFactory,
    QStyleOption,
    QStyleOptionComplex,
    QWidget,
)

from gmdesk.core.marks import INK
from gmdesk.gui.look import colour, is_dark, on_paper

_Part = QStyle.PrimitiveElement
_FOCUS = QStyle.StateFlag.State_HasFocus
_TAB = QStyle.ControlElement.CE_TabBarTabShape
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
        if option.state & _FOCUS and element != _Part.PE_PanelMenu:
            ink = _accent(option)
        _outline(painter, option, ink, element == _Part.PE_IndicatorRadioButton)

    def drawControl(
        self, element: QStyle.ControlElement, option: QStyleOption, painter: QPainter, widget: QWidget | None = None
    ) -> None:
        super().drawControl(element, option, painter, widget)
        if element == _TAB and option.state & QStyle.StateFlag.State_Selected and is_dark():
            painter.fillRect(option.rect.adjusted(1, 0, -1, 2 - option.rect.height()), _accent(option))

    def drawComplexControl(
        self,
        control: QStyle.ComplexControl,
        option: QStyleOptionComplex,
        painter: QPainter,
        widget: QWidget | None = None,
    ) -> None:
        super().drawComplexControl(control, option, painter, widget)
        if control == QStyle.ComplexControl.CC_ScrollBar and widget and is_dark():
            handle = self.subControlRect(control, option, QStyle.SubControl.SC_ScrollBarSlider, widget)
            painter.fillRect(handle.adjusted(2, 2, -2, -2), colour(INK, 0.3))
        elif control == QStyle.ComplexControl.CC_ComboBox and option.state & _FOCUS and is_dark():
            _outline(painter, option, _accent(option))


def use_plain_style(view: QWidget) -> None:
    """For a view of many cells. Qt would call into Python for each one, which makes a repaint a third slower."""
    if isinstance(view.style(), LegibleFusion):
        plain = QStyleFactory.create("Fusion")  # its own, since PySide lets a style die with its widget
        plain.setParent(view)
        view.setStyle(plain)


def _accent(option: QStyleOption) -> QColor:
    return option.palette.color(QPalette.ColorGroup.Active, QPalette.ColorRole.Highlight).lighter(150)


def _outline(painter: QPainter, option: QStyleOption, ink: QColor, is_round: bool = False) -> None:
    edge = QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(ink)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(edge) if is_round else painter.drawRect(edge)
    painter.restore()
