"""One figure in its cell of a page. Lengths are in points, from the page's bottom left corner."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Page

from gmdesk.core.errors import InputError
from gmdesk.core.marks import PAPER, Axis, Figure, Lines, Points, Polygons, Span, Texts, rectangle
from gmdesk.core.spelling import DecimalMark
from gmdesk.core.words import count
from gmdesk.export.fitted_ticks import Ticks, named_ticks, numbered_ticks
from gmdesk.export.matplotlib_marks import POINTS_PER_PIXEL, THEME, Painter
from gmdesk.export.ruler import Ruler, printable
from gmdesk.figures.labels import Box, Surface, place_labels
from gmdesk.figures.legend import arrange, sample_marks

MOST_VECTOR_POINTS = 200_000
_PAD = 3.0
_BACKING = {"boxstyle": "square,pad=0.03", "facecolor": "white", "alpha": 0.6, "linewidth": 0}
_TICK = 3.0 + 2.5  # its length, and the gap to its label


class Panel:
    """Made with its width; `place` then gives it a cell. `margins` are left, bottom, right and top of the axes."""

    def __init__(self, page: Page, figure: Figure, width: float, letter: str, decimal: DecimalMark) -> None:
        self._page, self._figure, self._width, self._letter, self._decimal = page, figure, width, letter, decimal
        self._size = figure.font_size
        self._line = 1.25 * self._size
        self._spans = figure.spans()
        self._ruler = Ruler(page, self._size)
        self._title = self._ruler.wrapped(figure.title, width - 6 * self._size * bool(letter) - 2 * _PAD, 1.25)
        self._place = figure.legend_place
        self.notes = [figure.caption] * bool(figure.caption)  # `place` adds what it had to leave out
        self.fit(self._usual_height(), final=False)

    def natural_height(self) -> float:
        figure, (left, bottom, right, top) = self._figure, self.margins
        across = self._width - left - right
        if figure.equal_scales:
            (x0, x1), (y0, y1) = self._spans
            shape = (y1 - y0) / (x1 - x0)
            up = across * (min(shape, 1.5) if figure.x.exact or figure.y.exact else min(max(shape, 0.5), 0.9))
        else:
            up = self._usual_height() - 4 * self._size
            if figure.x.categories and figure.y.categories and figure.height > 1:
                up = min(up, 1.1 * across)
        if figure.y.categories and (figure.height > 1 or not figure.x.categories):
            names = self._spans[1][1] - self._spans[1][0]
            each = 0.8 if figure.x.categories else 1.15  # a matrix's names shrink on both axes
            up = max(up, each * self._size * names) if names <= 205 else up
        beside = self._legend.height if self._legend.place == "right" else 0
        return max(max(up, 5 * self._size) + bottom, beside + _PAD) + top

    def _usual_height(self) -> float:
        return max(0.68 * self._width, min(0.85 * self._width, 200)) * min(self._figure.height, 1.4)

    def fit(self, height: float, final: bool = True) -> None:
        """Finds the margins that the text needs in a cell of this height."""
        figure, line = self._figure, self._line
        top = _PAD + max(1.25 * line * len(self._title.splitlines()), 1.4 * line * bool(self._letter)) + 0.4 * line
        room = (self._width - 2 * _PAD, height - top - _PAD - 2 * line)
        # Until the height is final, it can grow for a long legend.
        # In a narrow cell, equal scales lose height with their width, and a matrix or many names need all of it.
        square = figure.equal_scales or bool(figure.x.categories and figure.y.categories)
        needs_width = (square and self._width < 350) or len(figure.x.categories) * self._size > 0.7 * self._width
        shares = (0.8 if final else 2), (0.1 if needs_width else 0.19 if self._width < 350 else 0.24)
        legend = arrange(figure.legend, self._place, self._key_width, 1.15 * line, room, *shares)
        self._legend, self._place = legend, legend.place
        self._below = legend.height + 0.3 * line if legend.place == "below" and legend.entries else 0
        beside = legend.width + 0.5 * line if legend.place == "right" and legend.entries else 0
        left, bottom, right = 4 * line, 3 * line + self._below, _PAD + beside
        for _ in range(3):  # ticks depend on the room, and the room on the ticks
            size = max(self._width - left - right, 10), max(height - top - bottom, 10)
            self._lay_ticks(size)
            left, bottom, right = _PAD, _PAD + self._below, _PAD + beside
            if figure.y.visible:
                self._y_ticks_width = (
                    self._ticks[1].scale * max(map(self._ruler.width, self._ticks[1].names), default=0) + _TICK
                )
                left += self._y_ticks_width + self._label_room(1)
            if figure.x.visible:
                ticks = self._ticks[0]
                places, names = ticks.places, ticks.names
                widths = ticks.scale * np.array([self._ruler.width(name) for name in names])
                (low, high), lines = self._shown[0], max((name.count("\n") + 1 for name in names), default=1)
                at = size[0] * (np.array(places) - low) / (high - low)
                at = size[0] - at if figure.x.reversed else at
                longest = widths.max(initial=0)
                self._x_ticks_height = (
                    _TICK + {0: lines * line, 45: 0.71 * (longest + line), 90: longest + 2}[ticks.angle]
                )
                bottom += self._x_ticks_height + self._label_room(0)
                left = max(left, _PAD + (widths * {0: 0.5, 45: 0.71, 90: 0}[ticks.angle] - at).max(initial=0))
                right = max(right, _PAD + (at + widths / 2 - size[0]).max(initial=0) * (not ticks.angle))
            elif figure.y.visible:
                bottom += 0.5 * line  # for the lowest tick's label
        self.margins = (left, bottom, right, top)

    def place(self, x: float, y: float, height: float, margins: tuple[float, ...], opaque: bool) -> None:
        figure, (left, bottom, right, top) = self._figure, margins
        across, up = self._width - left - right, height - bottom - top
        if min(across, up) < 15:
            raise InputError("The text leaves no room for the figure; make the figure larger or its text smaller.")
        if figure.equal_scales and (figure.x.exact or figure.y.exact):  # the frame gives way, and not the range
            (x0, x1), (y0, y1) = self._spans
            scale = min(across / (x1 - x0), up / (y1 - y0))
            left, bottom = left + (across - scale * (x1 - x0)) / 2, bottom + up - scale * (y1 - y0)
            across, up = scale * (x1 - x0), scale * (y1 - y0)
        self._lay_ticks((across, up))
        left, bottom = x + left, y + bottom
        axes = self._axes_at(left, bottom, across, up)
        many = sum(len(mark.x) for mark in figure.marks if isinstance(mark, Points)) > MOST_VECTOR_POINTS
        painter = Painter(axes, opaque, many)
        for order, mark in enumerate(figure.marks, 2):
            painter.draw(mark, order)
        for index, axis in enumerate((figure.x, figure.y)):
            self._draw_axis(axes, index, axis)
        # Text is placed on axes that cover the cell and count in points.
        self._over = over = self._axes_at(x, y, self._width, height)
        over.set(xlim=(x, x + self._width), ylim=(y, y + height))
        over.set_axis_off()
        reach = [self._ruler.width(label) / 2 + _PAD for label in self._labels]
        if figure.x.visible:
            self._write(
                min(left + across / 2, x + self._width - reach[0]),
                bottom - self._x_ticks_height - 2,
                self._labels[0],
                va="top",
            )
        if figure.y.visible:
            self._write(
                left - self._y_ticks_width - 3,
                min(bottom + up / 2, y + height - reach[1]),
                self._labels[1],
                ha="right",
                rotation=90,
            )
        self._write(x + _PAD, y + height - _PAD, self._letter, 1.4, ha="left", va="top", weight="bold")
        half = max(map(self._ruler.width, self._title.splitlines()), default=0) * 1.25 / 2
        first = x + _PAD + half + 3 * self._size * bool(self._letter)
        middle = max(min(left + across / 2, x + self._width - _PAD - half), first)
        self._write(middle, y + height - _PAD, self._title, 1.15, va="top", weight="bold")
        self._draw_labels(axes, (left, bottom, left + across, bottom + up), (x + _PAD, x + self._width - _PAD), opaque)
        self._count_hidden_points()
        self._draw_legend(x, (left, bottom, left + across, bottom + up), bottom - margins[1] + _PAD, opaque)

    def _axes_at(self, left: float, bottom: float, across: float, up: float) -> Any:
        width, height = 72 * self._page.get_size_inches()
        return self._page.add_axes((left / width, bottom / height, across / width, up / height), facecolor="none")

    def _lay_ticks(self, size: tuple[float, float]) -> None:
        figure = self._figure
        self._shown = list(self._spans)
        if figure.equal_scales:
            unit = max((high - low) / room for (low, high), room in zip(self._spans, size, strict=True))
            if figure.x.exact or figure.y.exact:
                size = (np.ptp(self._spans[0]) / unit, np.ptp(self._spans[1]) / unit)
            else:
                ends = zip(map(sum, self._spans), size, strict=True)
                self._shown = [((both - unit * room) / 2, (both + unit * room) / 2) for both, room in ends]
        axes = list(zip((figure.x, figure.y), self._shown, size, strict=True))
        self._ticks = [self._ticks_of(index, *each) for index, each in enumerate(axes)]
        self._labels = [self._ruler.wrapped(axis.label, room + 3 * self._size) for axis, _, room in axes]

    def _ticks_of(self, index: int, axis: Axis, span: Span, room: float) -> Ticks:
        if axis.categories:
            return named_ticks(axis, span, room, bool(index), self._ruler, 0.42 * self._width)
        return numbered_ticks(axis, span, room, bool(index), self._ruler, self._decimal)

    def _draw_axis(self, axes: Any, index: int, axis: Axis) -> None:
        drawn, span, ticks = (axes.yaxis if index else axes.xaxis), self._shown[index], self._ticks[index]
        slant = {"rotation": ticks.angle, "ha": "right", "rotation_mode": "anchor"} if ticks.angle else {}
        slant |= {"va": "center"} if ticks.angle == 90 else {}
        if axis.visible:
            drawn.set_ticks(ticks.places, ticks.names, fontsize=ticks.scale * self._size, **slant)
            if ticks.step > 1:
                self.notes.append(f"The {'vertical' if index else 'horizontal'} axis shows one name in {ticks.step}.")
        (axes.set_ylim if index else axes.set_xlim)(span[::-1] if axis.reversed else span)
        drawn.set_visible(axis.visible)
        axes.spines["left" if index else "bottom"].set(visible=axis.visible, zorder=1e5)

    def _draw_labels(self, axes: Any, frame: Box, cell: Span, opaque: bool) -> None:
        scale, (left, bottom, right, top) = 0.875, frame
        # Twice as large, because `place_labels` keeps gaps that suit pixels.
        surface = Surface(
            (2 * left, -2 * top, 2 * right, -2 * bottom),
            lambda x, y: axes.transData.transform(np.column_stack([x, y])) * (2, -2) * 72 / self._page.dpi,
            lambda text: (2 * (scale * self._ruler.width(text) + 2), 2 * 1.1 * scale * self._size),
            dot=2 * 1.15 * POINTS_PER_PIXEL,
        )
        wider = replace(surface, frame=(2 * cell[0], -2 * top, 2 * cell[1], -2 * bottom))
        missed, empty_cells = 0, False
        for mark in self._figure.marks:
            if not isinstance(mark, Texts):
                continue
            # A tall shape's frame may be narrower than its name.
            labels, lost = place_labels(mark, wider if mark.reach and len(mark.texts) == 1 else surface)
            missed += 0 if mark.widest_cell else lost
            empty_cells |= bool(mark.widest_cell and lost and not labels)
            colour = THEME.get(mark.colour, mark.colour)
            backing = {**_BACKING, "alpha": 1} if mark.solid else None if mark.centred or opaque else _BACKING
            for label in labels:
                if ends := label.leader:
                    line = Lines(np.array(ends[::2]) / 2, np.array(ends[1::2]) / -2, mark.colour, width=0.6)
                    Painter(self._over, opaque).draw(line, 2)
                x, y = (label.box[0] + label.box[2]) / 4, -(label.box[1] + label.box[3]) / 4
                self._write(x, y, label.text, scale * label.scale, color=colour, bbox=backing)
        self.notes += [f"There was no room for {count(missed, 'label')}."] * bool(missed)
        self.notes += ["Some numbers are left out, since their cells are too small."] * empty_cells

    def _count_hidden_points(self) -> None:
        (x0, x1), (y0, y1) = self._shown
        points = [
            m for m in self._figure.marks if isinstance(m, Points) and (self._figure.x.exact or self._figure.y.exact)
        ]
        hidden = [
            np.column_stack([m.x, m.y, m.rows])[(m.x < x0) | (m.x > x1) | (m.y < y0) | (m.y > y1)]
            for m in points
            if m.rows is not None
        ]
        if number := len(np.unique(np.vstack(hidden), axis=0)) if hidden else 0:  # a ringed point is drawn twice
            self.notes.append(f"The range shown leaves out {count(number, 'point')}.")

    def _draw_legend(self, x: float, frame: tuple[float, ...], floor: float, opaque: bool) -> None:
        legend, line, (left, bottom, right, top) = self._legend, 1.15 * self._line, frame
        painter = Painter(self._over, opaque)
        if legend.place == "right":
            corner = right + 0.5 * self._line, top
        elif legend.place == "below":
            latest = x + self._width - _PAD - legend.width
            corner = max(min((left + right - legend.width) / 2, latest), x + _PAD), floor + legend.height
        else:
            corner = (
                left + _PAD if "left" in legend.place else right - _PAD - legend.width,
                top - _PAD if "upper" in legend.place else bottom + _PAD + legend.height,
            )
            box = rectangle(corner[0], corner[0] + legend.width, corner[1] - legend.height, corner[1])
            painter.draw(Polygons((box,) * bool(legend.entries), PAPER, opacity=0.85, outline=0), 4)  # over labels
        for key, across, down in legend.entries:
            at = corner[0] + across, corner[1] - down - line / 2
            for mark in sample_marks(key, at[0] + legend.sample / 2, at[1], line, self._size):
                painter.draw(mark, 5)
            indent, weight = (legend.sample, "normal") if key.look else (0.2 * line, "bold")
            self._write(at[0] + indent, at[1], self._key_name(key.name), ha="left", weight=weight, zorder=6)

    def _write(self, x: float, y: float, text: str, scale: float = 1, **style: Any) -> None:
        if text:
            style = {"ha": "center", "va": "center", "ma": "center", **style}
            self._over.text(x, y, printable(text), fontsize=scale * self._size, **style)

    def _label_room(self, index: int) -> float:
        return len(self._labels[index].splitlines()) * self._line + 3 * bool(self._labels[index])

    def _key_name(self, name: str) -> str:
        return self._ruler.shortened(name, 0.75 * self._width - 2 * self._line)

    def _key_width(self, name: str) -> float:
        return self._ruler.width(self._key_name(name))
