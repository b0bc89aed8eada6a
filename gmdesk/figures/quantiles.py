"""Q-Q plots."""

from typing import Annotated, Self

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import special
from gmdesk.core.marks import Axis, Figure, Lines, Mark, Points, Polygons
from gmdesk.core.options import Flag, Pick
from gmdesk.figures.samples import Sample, SamplesPlot
from gmdesk.numerics import distributions
from gmdesk.numerics.describe import quartile_line
from gmdesk.numerics.normality import plotting_positions

Band = Annotated[bool, Flag("95% band", help="Where each point would fall 95% of the time. A few may lie outside.")]

STANDARD = {
    "normal": distributions.normal(0, 1),
    "exponential": distributions.gamma(1, 1),
    "uniform": distributions.uniform(0, 1),
}


class QuantilePlot(SamplesPlot):
    """Against a standard distribution, with a line through the quartiles, or against chi-squared, with y = x."""

    against: str = "normal"
    chi_squared_df: int | None = None

    sample: Annotated[int, Pick("Show", "sample_names")] = 0
    band: Band = False

    @property
    def sample_names(self) -> tuple[str, ...]:
        names = tuple(sample.level.name for sample in self.samples.of(0))
        return ("All", *names) if len(names) > 1 else names

    def shown(self) -> list[Sample]:
        if not self.sample:
            return super().shown()
        return [sample for sample in [self.samples.of(self.variable)[self.sample - 1]] if len(sample.values)]

    def only(self, index: int) -> Self:
        """Showing just this one of `samples.each()`."""
        variable, sample = divmod(index, size := len(self.samples.of(0)))
        return self.changed(variable=variable, sample=sample + (size > 1))

    @property
    def reference(self) -> distributions.Distribution:
        return distributions.chi_squared(self.chi_squared_df) if self.chi_squared_df else STANDARD[self.against]

    def line(self, values: Floats) -> tuple[float, float]:
        """Its intercept and slope."""
        return (0, 1) if self.chi_squared_df else quartile_line(values, self.reference.quantile(np.array([0.25, 0.75])))

    def draw(self) -> Figure:
        drawn = [self._marks(sample) for sample in self.shown()]
        df = self.chi_squared_df
        return Figure(
            Axis(f"Chi-squared ({df} df) quantile" if df else f"{self.against.capitalize()} quantile"),
            Axis(
                self.variable_name
                if self.samples.specimens.groups or not self.sample
                else self.sample_names[self.sample]
            ),
            tuple(mark for layer in zip(*drawn, strict=True) for mark in layer),
            legend=self.keys(""),
            specimens=self.samples.specimens,
            caption="Shaded: the pointwise 95% band." * self.band,
        )

    def _marks(self, sample: Sample) -> list[Mark]:
        order, level, n = np.argsort(sample.values, kind="stable"), sample.level, len(sample.values)
        x, (intercept, slope) = self.reference.quantile(plotting_positions(n)), self.line(sample.values)
        size = 6 if n <= 500 else 3
        marks: list[Mark] = [
            Lines(x[[0, -1]], intercept + slope * x[[0, -1]], level.colour, width=1.2),
            Points(x, sample.values[order], level.colour, level.symbol, size=size, rows=sample.rows[order]),
        ]
        if self.band:
            # The share below the k-th smallest of n values has a beta distribution.
            k = np.unique(np.searchsorted(x, np.linspace(x[0], x[-1], 200)).clip(0, n - 1)) + 1
            low, high = (self.reference.quantile(special.betaincinv(k, n + 1 - k, p)) for p in (0.025, 0.975))
            outline = np.column_stack([np.r_[x[k - 1], x[k - 1][::-1]], intercept + slope * np.r_[low, high[::-1]]])
            marks.insert(0, Polygons((outline,), level.colour, opacity=0.1, outline=0))
        return marks
