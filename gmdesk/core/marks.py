"""A figure: two axes and a few primitive marks. One renderer draws it on screen, another to files."""

from dataclasses import KW_ONLY, dataclass, replace

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.groups import Level, Specimens

# Colours that the renderer takes from the theme. All others are '#rrggbb'.
INK = "ink"
MUTED = "muted"
FAINT = "faint"
PAPER = "paper"

FONT_SIZE = 8.0  # points, in a file
# Lengths of dash and gap, in line widths. `dashed` is the second.
DASHES = ((), (4.0, 2.0), (1.0, 1.5), (6.0, 1.5, 1.0, 1.5), (10.0, 3.0))
HATCHES = ("", "/", "\\", "x", "-", "|", "+")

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

    def take(self, kept: Ints | Bools) -> "Points":
        tips = tuple(np.array(self.tips, object)[kept]) if self.tips else ()
        return replace(
            self, x=self.x[kept], y=self.y[kept], rows=None if self.rows is None else self.rows[kept], tips=tips
        )

    def known(self) -> "Points":
        known = np.isfinite(self.x + self.y)
        return self if known.all() else self.take(known)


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
    pattern: int = 0  # among DASHES
    rows: tuple[Ints, ...] = ()  # the specimens that each stroke stands for, as a branch does

    @property
    def dashes(self) -> tuple[float, ...]:
        return DASHES[self.pattern or self.dashed]


@dataclass(frozen=True, eq=False)
class Polygons:
    rings: tuple[Floats, ...]  # each is corners x 2
    colour: str = INK
    _: KW_ONLY
    opacity: float = 0.15  # of the fill
    outline: float = 1  # width; 0 for none
    rows: tuple[Ints, ...] = ()  # the specimens that each ring stands for
    counts: bool = False  # the rings are `rectangle`s as high as they have specimens, so a part can be selected
    hatch: int = 0  # among HATCHES


@dataclass(frozen=True, eq=False)
class Texts:
    """Labels beside their points. Those with no free place are left out until one zooms in."""

    x: Floats
    y: Floats
    texts: tuple[str, ...]
    colour: str = INK
    _: KW_ONLY
    centred: bool = False  # on the point instead of beside it
    solid: bool = False  # hiding what lies under them, as over a cloud of points
    widest_cell: str = ""  # of numbers in cells one unit wide and high: the longest, which all shrink to fit
    reach: tuple[Span, Span] | None = None  # from each place to the edges of the drawing that its text names
    # The rest is set by `figures.finish`.
    clear: Floats | None = None  # the size of the symbol at each place
    among: tuple[Points | Lines, ...] = ()  # what they should not hide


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
    # The rest is set by `figures.finish`.
    is_log: bool = False  # marks and span are in log10
    exact: bool = False  # the user chose the span
    own_label: str = ""  # the plot's, where the user's has replaced it

    def value_at(self, position: float) -> float:
        return float(10.0 ** min(max(position, -300), 300)) if self.is_log else position


@dataclass(frozen=True)
class Key:
    """A legend's entry. `look` is a symbol's name, 'ring', 'mean', 'line', 'dashed', 'patch' or '' (a heading)."""

    name: str
    colour: str
    look: str
    _: KW_ONLY
    is_group: bool = False  # the name is the user's
    hollow: bool = False
    pattern: int = 0  # a line's dashes or a patch's hatching
    on_line: str = ""  # the colour of a line through the symbol

    @property
    def is_line(self) -> bool:
        return self.look in ("line", "dashed")

    @property
    def is_symbol(self) -> bool:
        return self.look not in ("line", "dashed", "patch", "")

    @property
    def dashes(self) -> tuple[float, ...]:
        return DASHES[self.pattern or self.look == "dashed"]

    @staticmethod
    def of(level: Level, look: str = "") -> "Key":
        return Key(level.name, level.colour, look or level.symbol, is_group=True)


@dataclass(frozen=True, eq=False)
class Figure:
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    _: KW_ONLY
    legend: tuple[Key, ...] = ()
    specimens: Specimens | None = None
    equal_scales: bool = False
    caption: str = ""  # what a reader must know; files and reports keep it
    hint: str = ""  # what one can do with it on screen
    height: float = 1  # relative to the usual height
    # The rest is set by `figures.finish`.
    title: str = ""
    legend_place: str = "automatic"
    font: str = ""
    font_size: float = FONT_SIZE

    def specimen_points(self) -> list[Points]:
        if self.specimens is None:
            return []
        return [mark for mark in self.marks if isinstance(mark, Points) and mark.rows is not None]

    def noting(self, *sentences: str) -> "Figure":
        return replace(self, caption=" ".join(filter(None, (self.caption, *sentences))))

    def zoomed(self, spans: tuple[Span, Span] | None) -> "Figure":
        if spans is None:
            return self
        return replace(self, x=replace(self.x, span=spans[0], exact=True), y=replace(self.y, span=spans[1], exact=True))

    def spans(self) -> tuple[Span, Span]:
        """What the axes show before any zooming."""
        xs, ys = self.positions()
        return _span(self.x, xs), _span(self.y, ys)

    def positions(self) -> tuple[list[np.typing.ArrayLike], list[np.typing.ArrayLike]]:
        xs: list[np.typing.ArrayLike] = []
        ys: list[np.typing.ArrayLike] = []
        for mark in self.marks:
            if isinstance(mark, Polygons):
                xs += [ring[:, 0] for ring in mark.rings]
                ys += [ring[:, 1] for ring in mark.rings]
            elif not isinstance(mark, Guide):
                xs.append(mark.x)
                ys.append(mark.y)
        return xs, ys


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
