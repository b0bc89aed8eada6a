"""A figure: two axes and a few primitive marks. One renderer draws it on screen, another to files."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.groups import Level, Specimens

# Colours that the renderer takes from the theme. All others are '#rrggbb'.
INK = "ink"
MUTED = "muted"
FAINT = "faint"
PAPER = "paper"

Span = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Points:
    x: Floats
    y: Floats
    colour: str = INK
    symbol: str = "circle"
    _: KW_ONLY
    size: float = 7  # in pixels at 96 dpi, as are line widths
    opacity: float = 0.85
    hollow: bool = False
    rows: Ints | None = None  # each point's position in `Figure.specimens`
    tips: tuple[str, ...] = ()  # what hovering says of points that are not specimens


@dataclass(frozen=True, eq=False)
class Lines:
    """A path. NaN lifts the pen."""

    x: Floats
    y: Floats
    colour: str = INK
    _: KW_ONLY
    width: float = 1.5
    dashed: bool = False
    opacity: float = 1


@dataclass(frozen=True, eq=False)
class Polygons:
    rings: tuple[Floats, ...]  # each is corners x 2
    colour: str = INK
    _: KW_ONLY
    opacity: float = 0.15  # of the fill
    outline: float = 1  # width; 0 for none
    rows: tuple[Ints, ...] = ()  # the specimens that each ring stands for


@dataclass(frozen=True, eq=False)
class Texts:
    """Labels beside their points. Those with no free place are left out until one zooms in."""

    x: Floats
    y: Floats
    texts: tuple[str, ...]
    colour: str = INK
    _: KW_ONLY
    centred: bool = False  # on the point instead of beside it


@dataclass(frozen=True, eq=False)
class Image:
    pixels: Ints  # rows x columns x RGBA bytes; the first row is at the lowest y
    x: Span
    y: Span


@dataclass(frozen=True, eq=False)
class Guide:
    """A thin line across the whole figure, such as zero."""

    x: float | None = None
    y: float | None = None
    colour: str = FAINT
    dashed: bool = False
    sets: str = ""  # the style option that dragging it changes, through `Plot.dragged`


Mark = Points | Lines | Polygons | Texts | Image | Guide


@dataclass(frozen=True)
class Axis:
    label: str = ""
    _: KW_ONLY
    categories: tuple[str, ...] = ()  # names for the positions 0, 1, 2 ...
    span: Span | None = None  # by default, that of the marks with a margin
    from_zero: bool = False
    whole: bool = False  # ticks at whole numbers only
    reversed: bool = False
    visible: bool = True


@dataclass(frozen=True)
class Key:
    """One entry of the legend. `look` is a symbol's name, 'ring', 'line', 'dashed' or 'patch'."""

    name: str
    colour: str
    look: str

    @staticmethod
    def of(level: Level, look: str = "") -> "Key":
        return Key(level.name, level.colour, look or level.symbol)


@dataclass(frozen=True, eq=False)
class Figure:
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    _: KW_ONLY
    legend: tuple[Key, ...] = ()
    specimens: Specimens | None = None
    equal_scales: bool = False
    caption: str = ""
    height: float = 1  # relative to the usual height

    def spans(self) -> tuple[Span, Span]:
        """What the axes show before any zooming."""
        xs: list[np.typing.ArrayLike] = []
        ys: list[np.typing.ArrayLike] = []
        for mark in self.marks:
            if isinstance(mark, Polygons):
                xs += [ring[:, 0] for ring in mark.rings]
                ys += [ring[:, 1] for ring in mark.rings]
            elif not isinstance(mark, Guide):
                xs.append(mark.x)
                ys.append(mark.y)
        return _span(self.x, xs), _span(self.y, ys)


def _span(axis: Axis, parts: list[np.typing.ArrayLike]) -> Span:
    if axis.span:
        return axis.span
    if axis.categories:
        return -0.6, len(axis.categories) - 0.4
    values = np.concatenate([np.zeros(int(axis.from_zero)), *parts])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    margin = 0.05 * (high - low) or 0.05 * abs(high) or 1.0
    return low if axis.from_zero and low == 0 else low - margin, high + margin


def segments(start: Floats, end: Floats) -> tuple[Floats, Floats]:
    """The x and y of `Lines` that join each row of `start` to the same row of `end`."""
    path = np.stack([start, end, np.full(np.shape(start), np.nan)], axis=1).reshape(-1, 2)
    return path[:, 0], path[:, 1]


def rectangle(left: float, right: float, bottom: float, top: float) -> Floats:
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top]], dtype=float)
