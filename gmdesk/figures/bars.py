"""One bar for each variable or axis."""

from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import COLOURS
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Guide, Key, Lines, Mark, Points, Polygons, rectangle
from gmdesk.core.options import Flag, Pick
from gmdesk.core.report import Plot

MOST_SCREE_BARS = 30


def bars(heights: Floats, first: int = 0) -> Polygons:
    rings = tuple(rectangle(at - 0.38, at + 0.38, 0, height) for at, height in enumerate(heights, first))
    return Polygons(rings, COLOURS[0], opacity=0.6)


class LoadingsPlot(Plot):
    loadings: Floats  # variables x axes
    variables: tuple[str, ...]
    axes: tuple[str, ...]

    axis: Annotated[int, Pick("Axis", "axes")] = 0

    def draw(self) -> Figure:
        return Figure(
            Axis(categories=self.variables),
            Axis(f"Loading on {self.axes[self.axis]}"),
            (bars(self.loadings[:, self.axis]), Guide(y=0, colour=MUTED)),
        )


class ScreePlot(Plot):
    shares: Floats
    axis_name: str = "Component"

    cumulative: Annotated[bool, Flag("Cumulative")] = False

    def draw(self) -> Figure:
        percent = 100 * self.shares[:MOST_SCREE_BARS]
        marks: list[Mark] = [bars(percent, first=1)]
        legend: tuple[Key, ...] = ()
        if self.cumulative:
            at, total = np.arange(1.0, len(percent) + 1), np.cumsum(percent)
            marks += [Lines(at, total, INK), Points(at, total, INK, size=5, opacity=1)]
            legend = (Key("Each", COLOURS[0], "patch"), Key("Cumulative", INK, "line"))
        cut = len(self.shares) > len(percent)
        return Figure(
            Axis(self.axis_name, whole=True, span=(0.4, len(percent) + 0.6)),
            Axis("Variance (%)", from_zero=True),
            tuple(marks),
            legend=legend,
            caption=f"The first {len(percent)} of {len(self.shares)}." if cut else "",
        )
