"""Figures of models with groups: an interaction, each group's line, and the residuals."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.groups import Groups, Specimens
from gmdesk.core.marks import Axis, Figure, Key, Lines, Mark, Points, segments
from gmdesk.core.options import Choice, Flag, Pick
from gmdesk.core.report import Plot
from gmdesk.figures.quantiles import QuantilePlot
from gmdesk.figures.samples import Samples
from gmdesk.figures.scatter import ResidualPlot, group_keys, specimen_marks
from gmdesk.figures.styles import AllPoints, Labels
from gmdesk.numerics.describe import describe


@dataclass(frozen=True, eq=False)
class Fitted:
    """One response's values and what a model leaves of them."""

    name: str
    rows: Ints  # positions among the specimens
    values: Floats
    residuals: Floats


class ResponsePlot(Plot):
    fits: tuple[Fitted, ...]
    specimens: Specimens

    variable: Annotated[int, Pick("Variable", "variables")] = 0

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.fits)

    @property
    def fit(self) -> Fitted:
        return self.fits[self.variable]


class ResidualChecks(ResponsePlot):
    against: Annotated[str, Choice("Against", {"fitted": "Fitted values", "normal": "Normal quantiles"})] = "fitted"

    def draw(self) -> Figure:
        fit, own = self.fit, self.specimens.take(self.fit.rows)
        if self.against == "normal":
            samples = Samples(fit.residuals[:, None], ("Residual",), Specimens(own.ids, own.names))
            return QuantilePlot(key=self.key, title=self.title, samples=samples).draw()
        return ResidualPlot(
            key=self.key, title=self.title, x=fit.values - fit.residuals, residuals=fit.residuals,
            x_label="Fitted value" if fit.name == "Value" else f"Fitted {fit.name}", y_label="Residual", specimens=own,
        ).draw()  # fmt: skip


class InteractionPlot(ResponsePlot):
    """The mean of each cell. Lines that are not parallel show an interaction."""

    factors: tuple[Groups, Groups]
    confidence: float

    swapped: Annotated[bool, Flag("Swap the factors")] = False
    intervals: Annotated[bool, Flag("Intervals", help="The confidence interval of each mean.")] = True
    points: AllPoints = False

    def draw(self) -> Figure:
        fit = self.fit
        along, traced = (each.take(fit.rows) for each in self.factors[:: -1 if self.swapped else 1])
        dodge = min(0.12, 0.5 / len(traced.levels))
        marks: list[Mark] = []
        for index, (level, rows) in enumerate(traced.split()):
            at = np.arange(len(along.levels), dtype=float) + dodge * (index - (len(traced.levels) - 1) / 2)
            values, codes = fit.values[rows], along.codes[rows]
            cells = [describe(values[codes == code], self.confidence) for code in range(len(at))]
            lower, mean, upper = np.array([(cell.lower, cell.mean, cell.upper) for cell in cells]).T
            if self.points:
                marks.append(
                    Points(at[codes], values, level.colour, level.symbol, size=5, opacity=0.3, rows=fit.rows[rows])
                )
            if self.intervals:
                marks.append(Lines(*segments(np.column_stack([at, lower]), np.column_stack([at, upper])), level.colour))
            filled = np.isfinite(mean)
            marks.append(Lines(at, mean, level.colour, width=2))
            marks.append(Points(at[filled], mean[filled], level.colour, level.symbol, size=9, opacity=1))
        return Figure(
            Axis(along.name, categories=along.names),
            Axis(fit.name if self.points else f"Mean {fit.name}"),
            tuple(marks),
            legend=tuple(Key.of(level) for level in traced.levels),
            specimens=self.specimens,
            caption=f"Means with {100 * self.confidence:g}% intervals." if self.intervals else "",
        )


class GroupLinesPlot(ResponsePlot):
    """`fits` are those of parallel lines."""

    x: Floats  # of all specimens
    x_label: str

    slopes: Annotated[str, Choice("Slopes", {"common": "Common", "separate": "Each group's own"})] = "common"
    labels: Labels = False

    def draw(self) -> Figure:
        fit, own, x = self.fit, self.specimens.take(self.fit.rows), self.x[self.fit.rows]
        marks = specimen_marks(np.column_stack([x, fit.values]), own, labels=self.labels)
        followed = fit.values - fit.residuals if self.slopes == "common" else fit.values
        for level, rows in own.split():
            offsets, y = x[rows] - x[rows].mean(), followed[rows]
            if np.ptp(offsets) > 0:
                ends = np.array([offsets.min(), offsets.max()])
                heights = y.mean() + ends * (offsets @ y) / (offsets @ offsets)
                marks.append(Lines(x[rows].mean() + ends, heights, level.colour, width=2))
        return Figure(Axis(self.x_label), Axis(fit.name), tuple(marks), legend=group_keys(own), specimens=own)
