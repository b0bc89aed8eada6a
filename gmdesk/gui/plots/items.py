"""The pyqtgraph items that gmdesk adds: axes that fit their labels, labels that avoid each other."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from gmdesk.core.marks import INK, MUTED, PAPER, Axis, Texts
from gmdesk.core.rounding import tick_label
from gmdesk.figures.labels import Label, Surface, place_labels
from gmdesk.figures.ticks import log_tick_label, log_ticks, tick_labels
from gmdesk.gui.look import as_html, colour, shown_decimal
from gmdesk.gui.plots.pens import figure_font

_WIDEST_NAME = 150


class FittingAxis(pg.AxisItem):
    """Round ticks in the user's decimal mark, or names that slant or thin out rather than overlap."""

    def __init__(self, orientation: str) -> None:
        self.axis = Axis()
        self._decimal = shown_decimal()
        self._metrics = QFontMetricsF(figure_font())
        self._names: list[str] = []
        self._name_width = 0.0
        self._slanted = False
        super().__init__(orientation, maxTickLength=4)
        self.enableAutoSIPrefix(False)
        self.setStyle(tickTextOffset=4, hideOverlappingLabels=False, textFillLimits=[(0, 10)])

    def configure(self, axis: Axis, font: QFont) -> None:
        self.axis, self._decimal, self._metrics = axis, shown_decimal(), QFontMetricsF(font)
        self.setTickFont(font)
        self.label.setFont(font)
        widest = max(_WIDEST_NAME, 500 // max(len(axis.categories), 2) * (self.orientation == "bottom"))
        few = len(axis.categories) <= 1000
        elided = (self._metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, widest) for name in axis.categories)
        self._names = list(elided if few else axis.categories)
        longest = self._names if few else sorted(self._names, key=len)[-20:]
        self._name_width = min(max(map(self._metrics.horizontalAdvance, longest), default=0), widest)
        self.setPen(colour(MUTED))
        self.setTextPen(colour(INK))
        self.setVisible(axis.visible)
        self.fit()

    def show_label(self, room: float) -> None:
        label = self._metrics.elidedText(self.axis.label, Qt.TextElideMode.ElideMiddle, max(room, 200))
        self.setLabel(as_html(label) if label else None)

    def fit(self) -> None:
        line = self._metrics.height()
        title = line + 8 if self.axis.label else 0
        if self.orientation == "left":
            ticks = self.tickStrings(self.tickValues(self.range[0], self.range[1], self.height() or 300)[0][1], 1, 0)
            widest = self._name_width or max(map(self._metrics.horizontalAdvance, ticks), default=0)
            size, current = 8 * math.ceil(widest / 8) + 12 + title, self.fixedWidth
        else:
            room = self.width() / max(abs(self.range[1] - self.range[0]), 1e-9)
            self._slanted = bool(self._names) and self._name_width + 6 > room
            size, current = (
                (0.71 * (self._name_width + line) if self._slanted else line) + 10 + title,
                self.fixedHeight,
            )
        if size != current:
            (self.setWidth if self.orientation == "left" else self.setHeight)(size)

    def setRange(self, low: float, high: float) -> None:
        super().setRange(low, high)
        self.fit()

    def resizeEvent(self, event: Any = None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self.fit()

    def tickValues(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((minVal, maxVal))
        if not 0 < high - low < math.inf:
            return [(1, [])]
        line = self._metrics.height()
        if self.axis.is_log:
            return [(1, log_ticks((low, high), size / (1.6 * line if self.orientation == "left" else 3.2 * line)))]
        if self._names:
            step = float(math.ceil((high - low) * line * (0.9 if self.orientation == "left" else 1.3) / max(size, 1)))
            low, high = max(low, 0), min(high, len(self._names) - 1)
        else:
            widest = self._metrics.horizontalAdvance(tick_label(high + (high - low) / 7, high - low))
            least = (high - low) * (2.6 * line if self.orientation == "left" else max(widest, 40) + 10) / max(size, 1)
            decade = 10.0 ** math.floor(math.log10(least))
            step = max(next(decade * s for s in (1, 2, 5, 10) if decade * s >= least), int(self.axis.whole))
        return [(step, [step * i for i in range(math.ceil(low / step), math.floor(high / step) + 1)])]

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self._names:
            return [self._names[round(value)] for value in values]
        if self.axis.is_log:
            return [log_tick_label(value, self._decimal) for value in values]
        return tick_labels(values, abs(self.range[1] - self.range[0]), self._decimal)

    def boundingRect(self) -> QRectF:
        return self.mapRectFromParent(self.geometry()).adjusted(-60, -12, 30, 12)  # type: ignore[no-any-return]

    def drawPicture(self, painter: QPainter, axisSpec: Any, tickSpecs: Any, textSpecs: Any) -> None:
        super().drawPicture(painter, axisSpec, tickSpecs, [] if self._slanted else textSpecs)
        for box, _, text in textSpecs if self._slanted else ():
            painter.save()
            painter.translate(box.center().x(), box.top() + 4)
            painter.rotate(-45)
            painter.drawText(
                QRectF(-300, -15, 300, 30), Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text
            )
            painter.restore()


class PointsItem(pg.ScatterPlotItem):
    """Points that all look alike."""

    def updateSpots(self, dataSet: Any = None) -> None:
        # pyqtgraph would look up the same picture for every point, which is most of its time.
        if len(self.data):
            super().updateSpots(self.data[:1])
            self.data["sourceRect"] = self.data["sourceRect"][0]

    def mouseClickEvent(self, event: Any) -> None:
        event.ignore()  # the canvas knows which specimen a point is


class LabelsItem(pg.GraphicsObject):
    """All labels of a mark as one item: an item each takes over a second for 2,000."""

    def __init__(self, mark: Texts, font: QFont) -> None:
        super().__init__()
        self.mark, self._font = mark, font
        self._labels: list[Label] = []
        self._placed_for: object = None

    @property
    def placed(self) -> list[tuple[str, QRectF]]:
        return [(each.text, QRectF(QPointF(*each.box[:2]), QPointF(*each.box[2:]))) for each in self._labels]

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        self.prepareGeometryChange()
        super().viewTransformChanged()

    def paint(self, painter: QPainter, *_: Any) -> None:
        mark, matrix = self.mark, painter.transform()
        frame = matrix.mapRect(self.boundingRect())
        if self._placed_for != (matrix, frame):
            self._placed_for = matrix, frame
            metrics = QFontMetricsF(self._font)
            surface = Surface(
                (frame.left(), frame.top(), frame.right(), frame.bottom()),
                lambda x, y: np.column_stack([x * matrix.m11() + matrix.dx(), y * matrix.m22() + matrix.dy()]),
                lambda text: (metrics.horizontalAdvance(text) + 4, metrics.height() - 2),
            )
            self._labels = place_labels(mark, surface)[0]
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(colour(mark.colour))
        font = QFont(self._font)
        for label, (text, box) in zip(self._labels, self.placed, strict=True):
            if label.leader:
                painter.drawLine(QPointF(*label.leader[:2]), QPointF(*label.leader[2:]))
            if mark.solid or not mark.centred:
                painter.fillRect(box.adjusted(1, 1, -1, -1), colour(PAPER, 1 if mark.solid else 0.6))
            font.setPointSizeF(label.scale * self._font.pointSizeF())
            painter.setFont(font)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
