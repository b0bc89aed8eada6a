"""A figure's axes, title and legend, laid out in a widget."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QResizeEvent
from PySide6.QtWidgets import QGraphicsSimpleTextItem, QWidget

from gmdesk.core.marks import INK, PAPER, Figure
from gmdesk.gui.look import colour
from gmdesk.gui.plots.items import FittingAxis
from gmdesk.gui.plots.legend import Legend
from gmdesk.gui.plots.pens import figure_font


class Frame(pg.GraphicsLayoutWidget):
    figure: Figure | None = None
    corner: QWidget | None = None  # a child that shares the right margin with the legend

    def __init__(self, view_box: Any) -> None:
        super().__init__()
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.view_box = view_box
        self.axes = {side: FittingAxis(side) for side in ("bottom", "left")}
        self.plot_item = pg.GraphicsLayout()  # a PlotItem spends 6 ms on menus and axes that are never shown
        self.plot_item.setContentsMargins(1, 1, 1, 1)
        self.plot_item.setSpacing(0)
        self.plot_item.addItem(view_box, 0, 1)
        for axis, place in zip(self.axes.values(), ((1, 1), (0, 0)), strict=True):
            axis.linkToView(view_box)
            axis.setZValue(0.5)
            self.plot_item.addItem(axis, *place)
        self.plot_item.layout.setRowStretchFactor(0, 100)
        self.plot_item.layout.setColumnStretchFactor(1, 100)
        self.ci.addItem(self.plot_item, 0, 0)
        self.legend, self.title = Legend(), QGraphicsSimpleTextItem()
        for item in (self.legend, self.title):
            item.setZValue(10)
            self.scene().addItem(item)
        view_box.disableAutoRange()
        view_box.sigResized.connect(self._place_texts)

    def show_frame(self, figure: Figure) -> None:
        self.figure = figure
        self.setBackground(colour(PAPER))
        self.axes["bottom"].configure(figure.x, figure_font(figure))
        self.axes["left"].configure(figure.y, figure_font(figure))
        self.view_box.invertY(figure.y.reversed)
        self.view_box.invertX(figure.x.reversed)
        self.view_box.setAspectLocked(figure.equal_scales)
        self._make_room()

    def _make_room(self) -> None:
        if (figure := self.figure) is None:
            return
        font = figure_font(figure)
        font.setBold(True)
        font.setPointSizeF(1.15 * font.pointSizeF())
        self.title.setFont(font)
        self.title.setBrush(colour(INK))
        self.title.setText(QFontMetricsF(font).elidedText(figure.title, Qt.TextElideMode.ElideRight, self.width() - 8))
        top = 10 + self.title.boundingRect().height() * bool(figure.title)
        room = (self.width() - 8, self.height() - top - 30)
        self.legend.show_keys(figure.legend, figure.legend_place, figure_font(figure), room)
        legend = self.legend.arranged
        side = round(min(0.27 * self.width(), 0.6 * self.height())) if self.corner else 0
        if side and legend.place == "right" and legend.height > self.height() - top - 0.75 * side:
            room = (room[0], self.height() - top - 0.75 * side)
            self.legend.show_keys(figure.legend, figure.legend_place, figure_font(figure), room)
            legend = self.legend.arranged
        right, bottom = 8 + legend.width * (legend.place == "right"), 2 + legend.height * (legend.place == "below")
        left = 4.0
        if self.corner:
            right = max(right, side + 16)  # the last tick label overhangs the axis
            high = round(min(side, self.height() - top - bottom - legend.height * (legend.place == "right")))
            self.corner.setGeometry(self.width() - side, round(self.height() - bottom - high), side, high)
        self.axes["bottom"].show_label(self.width() - right - 60)
        self.axes["left"].show_label(self.height() - top - bottom - self.axes["bottom"].height() + 20)
        if figure.equal_scales and figure.x.exact | figure.y.exact:  # the frame gives way, and not the user's range
            (x0, x1), (y0, y1) = figure.spans()
            across = self.width() - left - right - figure.y.visible * (self.axes["left"].fixedWidth or 0)
            up = self.height() - top - bottom - figure.x.visible * (self.axes["bottom"].fixedHeight or 0)
            scale = min(across / (x1 - x0), up / (y1 - y0))
            spare = (across - max(scale * (x1 - x0), 20)) / 2
            left, right, bottom = left + spare, right + spare, bottom + up - max(scale * (y1 - y0), 20)
        self.ci.setContentsMargins(left, top, right, bottom)
        self._place_texts()

    def _place_texts(self) -> None:
        frame, legend = self.view_box.mapRectToScene(self.view_box.rect()), self.legend.arranged

        def centred(width: float) -> float:
            return float(max(min(frame.center().x() - width / 2, self.width() - width - 4), 4))

        self.title.setPos(centred(self.title.boundingRect().width()), 3)
        if legend.place == "right":
            at = frame.topRight() + QPointF(6, 0)
        elif legend.place == "below":
            at = QPointF(centred(legend.width), self.plot_item.sceneBoundingRect().bottom())
        else:
            at = QPointF(
                frame.left() + 4 if "left" in legend.place else frame.right() - legend.width - 4,
                frame.top() + 4 if "upper" in legend.place else frame.bottom() - legend.height - 4,
            )
        self.legend.setPos(at)

    def show_figure(self, figure: Figure) -> None:
        self.show_frame(figure)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._make_room()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.figure:
            self.show_figure(self.figure)
