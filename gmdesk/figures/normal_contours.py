"""Multivariate normal distributions, two variables at a time."""

import math
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import Level, Specimens
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Key, Lines, Mark, Points, Texts
from gmdesk.core.options import Pick
from gmdesk.core.report import Plot
from gmdesk.figures.scatter import group_keys, specimen_marks
from gmdesk.figures.styles import AllPoints
from gmdesk.numerics.geometry import ellipse


class NormalContours(Plot):
    means: Floats  # distributions x variables
    covariances: Floats
    levels: tuple[Level, ...]
    axes: tuple[str, ...]
    values: Floats  # specimens or random draws x variables
    specimens: Specimens | None = None
    marked: Floats | None = None  # points that were asked about
    equal_scales: bool = False

    x_axis: Annotated[int, Pick("X", "axes")] = 0
    y_axis: Annotated[int, Pick("Y", "axes")] = 1
    points: AllPoints = True

    def draw(self) -> Figure:
        pair = [self.x_axis, self.y_axis]
        marks: list[Mark] = []
        keys = group_keys(self.specimens) if self.specimens else ()
        if self.points and self.specimens:
            marks += specimen_marks(self.values[:, pair], self.specimens)
        elif self.points and len(self.values):
            marks.append(Points(self.values[:, pair[0]], self.values[:, pair[1]], MUTED, size=4, opacity=0.6))
            keys += (Key("Random sample", MUTED, "circle"),)
        for level, mean, covariance in zip(self.levels, self.means, self.covariances, strict=True):
            for share, dashed in ((0.5, False), (0.95, True)):
                x, y = ellipse(mean[pair], covariance[np.ix_(pair, pair)], math.sqrt(-2 * math.log(1 - share))).T
                marks.append(Lines(x, y, level.colour, width=1.3 if dashed else 2, dashed=dashed))
            marks.append(Points(mean[pair[:1]], mean[pair[1:]], level.colour, "plus", size=12, opacity=1))
        if self.marked is not None:
            x, y = self.marked[:, pair].T
            marks += [Points(x, y, INK, "diamond", size=9), Texts(x, y, tuple(str(i + 1) for i in range(len(x))))]
            keys += (Key("Given points", INK, "diamond"),)
        ink = self.levels[0].colour if len(self.levels) == 1 else INK
        return Figure(
            Axis(self.axes[self.x_axis]),
            Axis(self.axes[self.y_axis]),
            tuple(marks),
            legend=(*keys, Key("Mean", ink, "plus"), Key("Holds 50%", ink, "line"), Key("Holds 95%", ink, "dashed")),
            specimens=self.specimens,
            equal_scales=self.equal_scales,
        )
