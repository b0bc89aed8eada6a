"""The legend on screen."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QPainter

from gmdesk.core.marks import INK, PAPER, Key, Lines, Points, Polygons
from gmdesk.figures.legend import arrange, sample_marks
from gmdesk.gui.look import colour
from gmdesk.gui.plots.pens import brush, figure_font, line_pen, paint_point, pen


class Legend(pg.GraphicsObject):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self.show_keys((), "right", figure_font(), (1, 1))

    def show_keys(self, keys: tuple[Key, ...], place: str, font: QFont, room: tuple[float, float]) -> None:
        self.prepareGeometryChange()
        self.keys, self._font, self._metrics = keys, font, QFontMetricsF(font)
        self._line, self._widest = self._metrics.height() + 3, 0.4 * room[0]
        self.arranged = arrange(
            keys, place, lambda name: self._metrics.horizontalAdvance(self._elided(name)), self._line, room
        )
        self.update()

    def _elided(self, name: str) -> str:
        return self._metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, self._widest)

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, self.arranged.width, self.arranged.height)

    def paint(self, painter: QPainter, *_: Any) -> None:
        line, heading = self._line, QFont(self._font)
        heading.setBold(True)
        painter.fillRect(self.boundingRect(), colour(PAPER, 0.85))
        for key, left, top in self.arranged.entries:
            for mark in sample_marks(key, left + self.arranged.sample / 2, top + line / 2, line, line / 2):
                if isinstance(mark, Points):
                    paint_point(painter, QPointF(mark.x[0], mark.y[0]), mark)
                elif isinstance(mark, Lines):
                    painter.setPen(line_pen(mark))
                    painter.drawLine(QPointF(mark.x[0], mark.y[0]), QPointF(mark.x[1], mark.y[1]))
                elif isinstance(mark, Polygons):
                    painter.setPen(pen(mark.colour))
                    painter.setBrush(brush(mark))
                    painter.drawRect(QRectF(*mark.rings[0][0], *np.ptp(mark.rings[0], axis=0)))
            painter.setPen(colour(INK))
            painter.setFont(self._font if key.look else heading)
            box = QRectF(left + (self.arranged.sample if key.look else 0.2 * line), top, 2 * self._widest, line)
            painter.drawText(box, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, self._elided(key.name))
