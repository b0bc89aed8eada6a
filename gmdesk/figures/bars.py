"""One bar for each variable or axis."""

from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import COLOURS
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Guide, Key, Lines, Mark, Points, Polygons, rectangle, segments
from gmdesk.core.options import Flag, Pick
from gmdesk.core.report import Plot

MOST_SCREE_BARS = 30


def bars(heights: Floats, first: int = 0) -> Polygons:
    rings = tuple(rectangle(at - 0.38, at + 0.38, 0, height) for at, height in enumerate(heights, first))
    return Polygons(rings, COLOURS[0], opacity=0.6)


def _whiskers(limits: Floats, first: int = 0) -> Lines:
    at = np.arange(limits.shape[1]) + first
    return Lines(*segments(np.column_stack([at, limits[0]]), np.column_stack([at, limits[1]])), INK)


class LoadingsPlot(Plot):
    loadings: Floats  # variables x axes
    variables: tuple[str, ...]
    axes: tuple[str, ...]
    intervals: Floats | None = None  # lower and upper x variables x the first few axes
    interval_name: str = "Interval"
    quantity: str = "Loading on"  # goes before the axis' name

    axis: Annotated[int, Pick("Axis", "axes")] = 0

    def draw(self) -> Figure:
        marks: list[Mark] = [bars(self.loadings[:, self.axis]), Guide(y=0, colour=MUTED)]
        legend: tuple[Key, ...] = ()
        if self.intervals is not None and self.axis < self.intervals.shape[2]:
            marks.append(_whiskers(self.intervals[:, :, self.axis]))
            legend = (Key(self.interval_name, INK, "line"),)
        label = f"{self.quantity} {self.axes[self.axis]}".strip()
        return Figure(Axis(categories=self.variables), Axis(label), tuple(marks), legend=legend)


class ScreePlot(Plot):
    shares: Floats
    axis_name: str = "Component"
    quantity: str = "Variance"
    broken_stick: Floats | None = None
    intervals: Floats | None = None  # lower and upper x axes
    interval_name: str = "Interval"

    cumulative: Annotated[bool, Flag("Cumulative")] = False

    def draw(self) -> Figure:
        percent = 100 * self.shares[:MOST_SCREE_BARS]
        marks: list[Mark] = [bars(percent, first=1)]
        legend: tuple[Key, ...] = ()
        at = np.arange(1.0, len(percent) + 1)
        if self.broken_stick is not None:
            marks.append(Lines(at, 100 * self.broken_stick[: len(at)], COLOURS[1], dashed=True))
            legend += (Key("Broken stick", COLOURS[1], "dashed"),)
        if self.intervals is not None:
            marks.append(_whiskers(100 * self.intervals[:, : len(at)], first=1))
            legend += (Key(self.interval_name, INK, "line"),)
        if self.cumulative:
            total = np.cumsum(percent)
            marks += [Lines(at, total, INK), Points(at, total, INK, size=5, opacity=1)]
            legend = (Key("Each", COLOURS[0], "patch"), Key("Cumulative", INK, "circle"), *legend)
        cut = len(self.shares) > len(percent)
        return Figure(
            Axis(self.axis_name, whole=True, span=(0.4, len(percent) + 0.6)),
            Axis(f"{self.quantity} (%)", from_zero=True),
            tuple(marks),
            legend=legend,
            caption=f"The first {len(percent)} of {len(self.shares)}." if cut else "",
        )
