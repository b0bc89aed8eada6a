"""Each kind of mark as a pyqtgraph item."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from gmdesk.core.marks import Image, Lines, Mark, Points, Polygons, Texts
from gmdesk.gui.look import colour, symbol_path
from gmdesk.gui.plots.items import LabelsItem, PointsItem, pen

_MOST_POINTS_IN_ONE_STROKE = 3000


def item_for(mark: Mark) -> Any:
    if isinstance(mark, Points):
        ink = colour(mark.colour, mark.opacity)
        return PointsItem(
            x=mark.x, y=mark.y, size=mark.size, symbol=symbol_path(mark.symbol),
            pen=pen(mark.colour, 1.5) if mark.hollow else None, brush=None if mark.hollow else ink,
        )  # fmt: skip
    if isinstance(mark, Lines):
        stroke = pen(mark.colour, mark.width, mark.dashed, mark.opacity)
        curve = pg.PlotCurveItem(mark.x, mark.y, pen=stroke, connect="finite", antialias=True)
        # Qt takes seconds to stroke a long, wide path as one.
        curve.setSegmentedLineMode("on" if len(mark.x) > _MOST_POINTS_IN_ONE_STROKE else "off")
        return curve
    if isinstance(mark, Polygons):
        path = QPainterPath()
        for ring in mark.rings:
            path.addPolygon(pg.functions.arrayToQPolygonF(*np.vstack([ring, ring[:1]]).T))
        item = QGraphicsPathItem(path)
        item.setBrush(colour(mark.colour, mark.opacity))
        item.setPen(pen(mark.colour, mark.outline) if mark.outline else QPen(Qt.PenStyle.NoPen))
        return item
    if isinstance(mark, Texts):
        return LabelsItem(mark)
    if isinstance(mark, Image):
        image = pg.ImageItem(mark.pixels, axisOrder="row-major", levels=(0, 255))
        image.setRect(QRectF(mark.x[0], mark.y[0], mark.x[1] - mark.x[0], mark.y[1] - mark.y[0]))
        return image
    at, angle = (mark.x, 90) if mark.y is None else (mark.y, 0)
    if not mark.sets:
        return pg.InfiniteLine(at, angle, pen(mark.colour, 1, mark.dashed))
    line = pg.InfiniteLine(at, angle, pen(mark.colour, 1.5, mark.dashed), movable=True, hoverPen=pen(mark.colour, 6))
    line.setCursor(Qt.CursorShape.SplitHCursor if mark.y is None else Qt.CursorShape.SplitVCursor)
    return line
