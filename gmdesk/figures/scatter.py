"""Specimens as points."""

from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import Specimens
from gmdesk.core.marks import Axis, Figure, Guide, Key, Lines, Mark, Points, Polygons, Texts
from gmdesk.core.options import Pick
from gmdesk.core.report import Plot
from gmdesk.figures.styles import Ellipses, Hulls, Labels
from gmdesk.numerics.geometry import convex_hull, data_ellipse


def specimen_marks(
    xy: Floats, specimens: Specimens, hulls: bool = False, ellipses: bool = False, labels: bool = False
) -> list[Mark]:
    outlines: list[Mark] = []
    points: list[Mark] = []
    size = 7 if len(xy) <= 500 else 5 if len(xy) <= 5000 else 3
    for level, rows in specimens.split():
        own = xy[rows]
        points.append(Points(own[:, 0], own[:, 1], level.colour, level.symbol, size=size, rows=rows))
        if specimens.groups and level not in specimens.groups.levels:
            continue  # rows without a group are no group
        if hulls and len(rows) > 1:
            outlines.append(Polygons((convex_hull(own),), level.colour, opacity=0.1))
        if ellipses and len(rows) > 2:
            outline = data_ellipse(own)
            outlines.append(Lines(outline[:, 0], outline[:, 1], level.colour))
    return [*outlines, *points, *([Texts(xy[:, 0], xy[:, 1], specimens.names)] if labels else [])]


def group_keys(specimens: Specimens, look: str = "") -> tuple[Key, ...]:
    return tuple(Key.of(level, look) for level, _ in specimens.split()) if specimens.groups else ()


class ScatterPlot(Plot):
    """Any two of several variables."""

    values: Floats
    axes: tuple[str, ...]
    specimens: Specimens
    equal_scales: bool = False

    x_axis: Annotated[int, Pick("X", "axes")] = 0
    y_axis: Annotated[int, Pick("Y", "axes")] = 1
    hulls: Hulls = False
    ellipses: Ellipses = False
    labels: Labels = False

    def draw(self) -> Figure:
        return Figure(
            Axis(self.axes[self.x_axis]),
            Axis(self.axes[self.y_axis]),
            tuple(self.marks(self.values[:, [self.x_axis, self.y_axis]])),
            legend=group_keys(self.specimens),
            specimens=self.specimens,
            equal_scales=self.equal_scales,
        )

    def marks(self, xy: Floats) -> list[Mark]:
        return specimen_marks(xy, self.specimens, self.hulls, self.ellipses, self.labels)


class ResidualPlot(Plot):
    """Residuals around zero."""

    x: Floats
    residuals: Floats
    x_label: str
    y_label: str
    specimens: Specimens

    labels: Labels = False

    def draw(self) -> Figure:
        points = specimen_marks(np.column_stack([self.x, self.residuals]), self.specimens, labels=self.labels)
        return Figure(
            Axis(self.x_label),
            Axis(self.y_label),
            (Guide(y=0), *points),
            legend=group_keys(self.specimens),
            specimens=self.specimens,
        )
