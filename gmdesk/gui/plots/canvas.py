"""Draws a figure, and answers the mouse: zoom, pan, hover, click, lasso and turn."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QPainter, QResizeEvent, QWheelEvent

from gmdesk.core.arrays import Ints
from gmdesk.core.marks import INK, PAPER, Figure, Guide, Lines, Points, Polygons, Span
from gmdesk.gui.look import as_html, colour
from gmdesk.gui.plots.items import FittingAxis, Legend, PointsItem, pen
from gmdesk.gui.plots.marks import item_for
from gmdesk.numerics.geometry import inside_polygon

_REACH = 9  # pixels within which a point counts as under the cursor
_ADDING = Qt.KeyboardModifier.ControlModifier


class _View(pg.ViewBox):
    def __init__(self, canvas: "Canvas") -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self._canvas = canvas
        self._trail: list[tuple[float, float]] = []
        self._lasso: Any = None

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            if event.double():
                self._canvas.reset_view()
            else:
                self._canvas.pick_at(self.mapToView(event.pos()), bool(event.modifiers() & _ADDING))

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        left = event.button() == Qt.MouseButton.LeftButton and axis is None
        if left and (self._trail or event.modifiers() & Qt.KeyboardModifier.ShiftModifier):
            event.accept()
            self._drag_lasso(event)
        elif left and self._canvas.turnable:
            event.accept()
            moved = event.pos() - event.lastPos()
            self._canvas.turned.emit(moved.x() / 2, moved.y() / 2, event.isFinish())
        else:
            super().mouseDragEvent(event, axis)

    def _drag_lasso(self, event: Any) -> None:
        places = [event.pos()] if self._trail else [event.buttonDownPos(), event.pos()]
        self._trail += [(at.x(), at.y()) for at in map(self.mapToView, places)]
        corners = np.array([*self._trail, self._trail[0]])
        if self._lasso is not None:
            self.removeItem(self._lasso)
        self._lasso = None
        if event.isFinish():
            self._trail = []
            self._canvas.pick_inside(corners, bool(event.modifiers() & _ADDING))
        else:
            self._lasso = item_for(Lines(corners[:, 0], corners[:, 1], INK, width=1, dashed=True))
            self.addItem(self._lasso, ignoreBounds=True)


class Canvas(pg.GraphicsLayoutWidget):
    pointed = Signal(float, float)  # the place under the cursor
    picked = Signal(object, bool)  # row ids, and whether they add to the selection
    turned = Signal(float, float, bool)  # degrees, and whether the drag is over
    dragged = Signal(str, float)  # the style option that a guide sets, and where it was dropped
    zoomed = Signal()

    def __init__(self) -> None:
        self.figure: Figure | None = None
        super().__init__()
        self.turnable = False
        self.is_zoomed = False
        self._spans = ((0.0, 1.0), (0.0, 1.0))
        self.items_drawn: list[Any] = []
        self._selected: Ints = np.zeros(0, int)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.view_box = _View(self)
        self.axes = {side: FittingAxis(side) for side in ("bottom", "left")}
        self.plot_item = pg.PlotItem(viewBox=self.view_box, axisItems=self.axes, enableMenu=False)
        self.plot_item.hideButtons()
        self.legend = Legend()
        self.ci.addItem(self.plot_item, 0, 0)
        self.ci.addItem(self.legend, 0, 1)
        self.ci.setContentsMargins(4, 10, 4, 2)
        self.view_box.disableAutoRange()
        self.rings = PointsItem(size=14, brush=None)
        self.tip = pg.TextItem()
        for order, item in enumerate((self.rings, self.tip), 1_000_000):
            item.setZValue(order)
            self.view_box.addItem(item, ignoreBounds=True)
        self.tip.hide()
        self.scene().sigMouseMoved.connect(self._moved)
        self.view_box.sigRangeChangedManually.connect(self._note_zoom)
        self.view_box.sigResized.connect(self._keep_fitted)

    def show_figure(self, figure: Figure, hold_still: bool = False) -> None:
        """The zoom stays as long as the axes do. A scene that is being turned must not be refitted meanwhile."""
        same_axes = self.figure is not None and (self.figure.x, self.figure.y) == (figure.x, figure.y)
        self.figure = figure
        if not hold_still:
            self._spans = figure.spans()
        self.setBackground(colour(PAPER))
        for item in self.items_drawn:
            self.view_box.removeItem(item)
        self.items_drawn = list(map(item_for, figure.marks))
        for order, item in enumerate(self.items_drawn):
            self.view_box.addItem(item, ignoreBounds=True)
            item.setZValue(order)
            if isinstance(mark := figure.marks[order], Guide) and mark.sets:
                item.sigPositionChangeFinished.connect(
                    lambda line, sets=mark.sets: self.dragged.emit(sets, line.value())
                )
        self.axes["bottom"].configure(figure.x)
        self.axes["left"].configure(figure.y)
        self.view_box.invertY(figure.y.reversed)
        self.view_box.invertX(figure.x.reversed)
        self.view_box.setAspectLocked(figure.equal_scales)
        self.legend.show_keys(figure.legend, self.height() - 12)
        self.highlight(self._selected)
        if not (same_axes and self.is_zoomed):
            self.reset_view()

    def reset_view(self) -> None:
        self.is_zoomed = False
        self._keep_fitted()
        self.zoomed.emit()

    def zoomed_spans(self) -> tuple[Span, Span] | None:
        x, y = self.view_box.viewRange()
        return (tuple(x), tuple(y)) if self.is_zoomed else None

    def highlight(self, ids: Ints) -> None:
        self._selected = ids
        chosen = [(mark, np.isin(own, ids)) for mark, own in self._specimen_points()] if len(ids) else []
        x = np.concatenate([[], *(mark.x[rows] for mark, rows in chosen)])
        y = np.concatenate([[], *(mark.y[rows] for mark, rows in chosen)])
        self.rings.setData(x=x, y=y, pen=pen(INK, 1.5))

    def pick_at(self, place: QPointF, adding: bool) -> None:
        ids: Ints = np.zeros(0, int)
        specimens = self.figure.specimens if self.figure else None
        nearest = self._nearest(place)
        if specimens is not None and nearest and (rows := nearest[0].rows) is not None:
            ids = specimens.ids[rows[[nearest[1]]]]
        elif specimens is not None and self.figure:
            x, y = np.array([place.x()]), np.array([place.y()])
            areas = (
                pair
                for mark in self.figure.marks
                if isinstance(mark, Polygons)
                for pair in zip(mark.rings, mark.rows, strict=False)
            )
            ids = np.concatenate([ids, *(specimens.ids[own] for ring, own in areas if inside_polygon(x, y, ring)[0])])
        self.picked.emit(ids, adding)

    def pick_inside(self, corners: np.typing.NDArray[np.float64], adding: bool) -> None:
        inside = (ids[inside_polygon(mark.x, mark.y, corners)] for mark, ids in self._specimen_points())
        self.picked.emit(np.unique(np.concatenate([np.zeros(0, int), *inside])), adding)

    def _specimen_points(self) -> list[tuple[Points, Ints]]:
        if self.figure is None or (specimens := self.figure.specimens) is None:
            return []
        return [(m, specimens.ids[m.rows]) for m in self.figure.marks if isinstance(m, Points) and m.rows is not None]

    def _nearest(self, place: QPointF) -> tuple[Points, int] | None:
        across, up = (abs(size) for size in self.view_box.viewPixelSize())
        best, found = float(_REACH**2), None
        for mark in self.figure.marks if self.figure else ():
            if isinstance(mark, Points) and (mark.tips or mark.rows is not None):
                near = np.flatnonzero(np.abs(mark.x - place.x()) <= _REACH * across)
                gaps = ((mark.x[near] - place.x()) / across) ** 2 + ((mark.y[near] - place.y()) / up) ** 2
                if len(near) and gaps.min() <= best:
                    best, found = gaps.min(), (mark, int(near[gaps.argmin()]))
        return found

    def _moved(self, scene_place: QPointF) -> None:
        frame = self.view_box.sceneBoundingRect()
        self.tip.hide()
        if self.figure is None or not frame.contains(scene_place):
            return
        place = self.view_box.mapSceneToView(scene_place)
        if nearest := self._nearest(place):
            mark, index = nearest
            specimens = self.figure.specimens
            name = (
                mark.tips[index] if mark.rows is None or specimens is None else specimens.names[int(mark.rows[index])]
            )
            self.tip.fill, self.tip.border = pg.mkBrush(colour(PAPER, 0.92)), pen(mark.colour)
            self.tip.setColor(colour(INK))
            self.tip.setHtml(as_html(name))
            beyond = scene_place - frame.center()
            self.tip.setAnchor((1.1 if beyond.x() > 0 else -0.1, 1.2 if beyond.y() > 0 else -0.2))
            self.tip.setPos(mark.x[index], mark.y[index])
            self.tip.show()
        self.pointed.emit(place.x(), place.y())

    def _note_zoom(self) -> None:
        self.is_zoomed = True
        self.zoomed.emit()

    def _keep_fitted(self) -> None:
        if self.figure and not self.is_zoomed:
            self.view_box.setRange(xRange=self._spans[0], yRange=self._spans[1], padding=0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel scrolls the page past a plot that was not clicked."""
        if self.hasFocus() or event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            super().wheelEvent(event)
        else:
            event.ignore()

    def leaveEvent(self, event: QEvent) -> None:
        self.tip.hide()
        super().leaveEvent(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.figure:
            self.legend.show_keys(self.figure.legend, self.height() - 12)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.figure:
            self.show_figure(self.figure)
