"""Draws a figure's marks with matplotlib, for files."""

import math
import textwrap
from typing import Any, BinaryIO

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure as Page
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from gmdesk.core.marks import (
    FAINT,
    INK,
    MUTED,
    PAPER,
    Axis,
    Figure,
    Guide,
    Image,
    Key,
    Lines,
    Mark,
    Points,
    Polygons,
    Span,
    Texts,
)  # fmt: skip
from gmdesk.core.rounding import axis_title, tick_label
from gmdesk.core.spelling import DecimalMark
from gmdesk.figures.labels import place_labels

_THEME = {INK: "#000000", MUTED: "#777777", FAINT: "#cccccc", PAPER: "#ffffff"}
_MARKERS = {
    "circle": "o", "triangle": "^", "square": "s", "diamond": "D", "triangle-down": "v",
    "pentagon": "p", "star": "*", "plus": "P", "cross": "X",
}  # fmt: skip
_MARKER_SCALES = {"circle": 1.05, "star": 1.6, "diamond": 0.9, "square": 0.95}  # to look equally heavy
_POINTS_PER_PIXEL = 0.62
_FONT_SIZE = 8
_STYLE: Any = {
    "font.size": _FONT_SIZE,
    "text.parse_math": False,  # users' dollar signs are text
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "agg.path.chunksize": 10_000,
}


def render(
    figure: Figure,
    stream: BinaryIO,
    file_format: str,
    width_mm: float,
    dpi: float,
    spans: tuple[Span, Span] | None,
    decimal: DecimalMark,
) -> None:
    with matplotlib.rc_context(_STYLE):
        width = width_mm / 25.4
        height = 0.68 * width if figure.height == 1 else max(0.68 * width, 3.2 * figure.height)
        page = Page((width, height), dpi=144, layout="constrained")
        FigureCanvasAgg(page)
        axes = page.add_subplot()
        painter = _Painter(axes, opaque=file_format == "eps")
        for order, mark in enumerate(figure.marks, 2):
            painter.draw(mark, order)
        x_span, y_span = spans or figure.spans()
        _set_axis(axes, "x", figure.x, x_span, 0.75 * width, decimal)
        _set_axis(axes, "y", figure.y, y_span, 0.88 * height, decimal)
        if figure.equal_scales:
            axes.set_aspect("equal", adjustable="box")
        if figure.legend:
            names = [textwrap.fill(key.name, 24) for key in figure.legend]
            columns = math.ceil(len(names) / max(1, int(height * 72 / (1.7 * _FONT_SIZE))))
            handles = list(map(painter.handle, figure.legend))
            legend = page.legend(handles, [" "] * len(names), loc="outside right upper", frameon=False, ncols=columns)
            for text, name in zip(legend.get_texts(), names, strict=True):
                text.set_text(name)  # set afterwards, since matplotlib hides labels that start with '_'
        labels = [mark for mark in figure.marks if isinstance(mark, Texts)]
        if labels:
            page.draw_without_rendering()
            page.set_layout_engine("none")
            for mark in labels:
                _place(axes, mark)
        extra = {"pil_kwargs": {"compression": "tiff_lzw"}} if file_format == "tiff" else {}
        page.savefig(stream, format=file_format, dpi=dpi, **extra)  # type: ignore[arg-type]


class _Painter:
    def __init__(self, axes: Axes, opaque: bool) -> None:
        self.axes = axes
        self.opaque = opaque  # EPS has no transparency

    def colour(self, name: str, opacity: float = 1) -> Any:
        rgb = np.array(to_rgb(_THEME.get(name, name)))
        return tuple(opacity * rgb + 1 - opacity) if self.opaque else (*rgb, opacity)

    def draw(self, mark: Mark, order: int) -> None:
        axes = self.axes
        if isinstance(mark, Points):
            axes.add_line(self._points(mark, order))
        elif isinstance(mark, Lines):
            style = "--" if mark.dashed else "-"
            colour = self.colour(mark.colour, mark.opacity)
            axes.plot(mark.x, mark.y, style, color=colour, linewidth=mark.width * _POINTS_PER_PIXEL, zorder=order)
        elif isinstance(mark, Polygons):
            fill = PolyCollection(mark.rings, facecolors=[self.colour(mark.colour, mark.opacity)], linewidths=0)
            fill.set_zorder(1 if self.opaque else order)  # an opaque fill must not hide other marks
            axes.add_collection(fill)
            if mark.outline:
                width = mark.outline * _POINTS_PER_PIXEL
                edge = [self.colour(mark.colour)]
                axes.add_collection(
                    PolyCollection(mark.rings, facecolors="none", edgecolors=edge, linewidths=width, zorder=order)
                )
        elif isinstance(mark, Image):
            axes.imshow(
                mark.pixels,
                extent=(*mark.x, *mark.y),
                origin="lower",
                aspect="auto",
                interpolation="none",
                zorder=order,
            )
        elif isinstance(mark, Guide):
            line = axes.axvline if mark.y is None else axes.axhline
            at = mark.x if mark.y is None else mark.y
            line(
                at or 0,
                color=self.colour(mark.colour),
                linewidth=0.6,
                linestyle="--" if mark.dashed else "-",
                zorder=order,
            )

    def _points(self, mark: Points, order: int = 0) -> Line2D:
        colour = self.colour(mark.colour, 1 if self.opaque else mark.opacity)
        return Line2D(
            mark.x, mark.y, linestyle="none", marker=_MARKERS[mark.symbol], zorder=order,
            markersize=mark.size * _POINTS_PER_PIXEL * _MARKER_SCALES.get(mark.symbol, 1.2),
            markerfacecolor="none" if mark.hollow else colour, markeredgecolor=colour,
            markeredgewidth=0.8 if mark.hollow else 0,
        )  # fmt: skip

    def handle(self, key: Key) -> Any:
        if key.look == "patch":
            return Patch(facecolor=self.colour(key.colour, 0.4), edgecolor=self.colour(key.colour), linewidth=0.6)
        if key.look in ("line", "dashed"):
            return Line2D(
                [], [], color=self.colour(key.colour), linestyle="--" if key.look == "dashed" else "-", linewidth=1.2
            )
        ring, nowhere = key.look == "ring", np.zeros(0)
        symbol = "circle" if ring else key.look
        return self._points(Points(nowhere, nowhere, key.colour, symbol, size=8, opacity=1, hollow=ring))


def _set_axis(axes: Axes, name: str, axis: Axis, span: Span, inches: float, decimal: DecimalMark) -> None:
    drawn = axes.xaxis if name == "x" else axes.yaxis
    drawn.set_label_text(axis_title(axis.label, decimal))
    if axis.categories:
        places = [at for at in range(len(axis.categories)) if span[0] <= at <= span[1]]
        room = inches * 72 / max(len(places), 1)
        places = places[:: math.ceil(1.1 * _FONT_SIZE / room)]
        names = [axis.categories[at] for at in places]
        crowded = name == "x" and 0.6 * _FONT_SIZE * max(map(len, names), default=0) > room
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
        drawn.set_ticks(places, names, **slant)
    else:
        drawn.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=axis.whole))
        drawn.set_major_formatter(FuncFormatter(lambda value, _: tick_label(value, span[1] - span[0], decimal)))
    (axes.set_xlim if name == "x" else axes.set_ylim)(span[::-1] if axis.reversed else span)
    drawn.set_visible(axis.visible)
    axes.spines["bottom" if name == "x" else "left"].set_visible(axis.visible)


def _place(axes: Axes, mark: Texts) -> None:
    page: Any = axes.figure
    renderer, font = page.canvas.get_renderer(), FontProperties(size=_FONT_SIZE - 1)
    line_height = (_FONT_SIZE - 1) * page.dpi / 72 * 1.15

    def size_of(index: int) -> tuple[float, float]:
        return renderer.get_text_width_height_descent(mark.texts[index], font, False)[0] + 6, line_height

    anchors = axes.transData.transform(np.column_stack([mark.x, mark.y])) * (1, -1)
    left, bottom, right, top = axes.bbox.extents
    for index, box in place_labels(anchors, size_of, (left, -top, right, -bottom), mark.centred):
        x, y = axes.transData.inverted().transform(((box[0] + box[2]) / 2, -(box[1] + box[3]) / 2))
        colour = _THEME.get(mark.colour, mark.colour)
        axes.text(x, y, mark.texts[index], color=colour, fontproperties=font, ha="center", va="center", zorder=1e6)
