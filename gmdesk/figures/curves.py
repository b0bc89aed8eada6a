"""Named curves on two axes, for results that are functions rather than specimens."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import COLOURS
from gmdesk.core.marks import MUTED, Axis, Figure, Guide, Key, Lines, Mark, Points, Polygons, rectangle
from gmdesk.core.options import Pick
from gmdesk.core.report import Plot


@dataclass(frozen=True, eq=False)
class Curve:
    name: str  # empty for one that the legend leaves out
    x: Floats
    y: Floats
    look: Literal["line", "dashed", "dots", "dotted line", "area", "bars"] = "line"
    colour: str = COLOURS[0]

    def marks(self) -> list[Mark]:
        x, y = self.x, self.y
        if self.look == "area":
            outline = np.column_stack([np.r_[x[:1], x, x[-1:]], np.r_[0, y, 0]])
            return [Polygons((outline,), self.colour, opacity=0.35, outline=0)]
        if self.look == "bars":
            rings = tuple(rectangle(at - 0.4, at + 0.4, 0, height) for at, height in zip(x, y, strict=True))
            return [Polygons(rings, self.colour, opacity=0.6)]
        line = Lines(x, y, self.colour, width=1.5 if self.look == "dashed" else 2, dashed=self.look == "dashed")
        dots = Points(x, y, self.colour, opacity=1)
        return [line, dots] if self.look == "dotted line" else [dots if self.look == "dots" else line]

    def key(self) -> Key:
        looks = {"dots": "circle", "dotted line": "line", "area": "patch", "bars": "patch"}
        return Key(self.name, self.colour, looks.get(self.look, self.look))


class CurvesPlot(Plot):
    curves: tuple[Curve, ...]
    x: Axis
    y: Axis
    x_guides: tuple[float, ...] = ()
    y_guides: tuple[float, ...] = ()
    equal_scales: bool = False

    def draw(self) -> Figure:
        marks: list[Mark] = [Guide(x=at, colour=MUTED, dashed=True) for at in self.x_guides]
        marks += [Guide(y=at, colour=MUTED, dashed=True) for at in self.y_guides]
        marks += [mark for curve in self.curves for mark in curve.marks()]
        legend = tuple(dict.fromkeys(curve.key() for curve in self.curves if curve.name))
        return Figure(self.x, self.y, tuple(marks), legend=legend, equal_scales=self.equal_scales)


class CurveSets(Plot):
    """One of several sets of curves at a time. Unless there is an x axis, each set's name labels it."""

    names: tuple[str, ...]
    sets: tuple[tuple[Curve, ...], ...]
    x: Axis | None = None
    y: Axis
    caption: str = ""

    shown: Annotated[int, Pick("Show", "names")] = 0

    def draw(self) -> Figure:
        x = self.x or Axis(self.names[self.shown])
        plot = CurvesPlot(key=self.key, title=self.title, curves=self.sets[self.shown], x=x, y=self.y)
        return replace(plot.draw(), caption=self.caption)
