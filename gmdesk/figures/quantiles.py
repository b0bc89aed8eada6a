"""Q-Q plots."""

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import special
from gmdesk.core.marks import Axis, Figure, Lines, Mark, Points
from gmdesk.figures.samples import SamplesPlot


class QuantilePlot(SamplesPlot):
    """Against the normal distribution, with a line through the quartiles, or against chi-squared."""

    chi_squared_df: int | None = None

    def draw(self) -> Figure:
        marks: list[Mark] = []
        for sample in self.shown():
            order, level, n = np.argsort(sample.values, kind="stable"), sample.level, len(sample.values)
            offset = 3 / 8 if n <= 10 else 1 / 2  # R's plotting positions
            x = self._quantiles((np.arange(1, n + 1) - offset) / (n + 1 - 2 * offset))
            line = ends = x[[0, -1]]
            if self.chi_squared_df is None:
                (low, high), (q1, q3) = (
                    self._quantiles(np.array([0.25, 0.75])),
                    np.quantile(sample.values, [0.25, 0.75]),
                )
                line = q1 + (ends - low) * (q3 - q1) / (high - low)
            marks.append(Lines(ends, line, level.colour, width=1.2))
            marks.append(Points(x, sample.values[order], level.colour, level.symbol, size=6, rows=sample.rows[order]))
        against = "Normal" if self.chi_squared_df is None else f"Chi-squared ({self.chi_squared_df} df)"
        return Figure(
            Axis(f"{against} quantile"),
            Axis(self.variable_name),
            tuple(marks),
            legend=self.keys(""),
            specimens=self.samples.specimens,
        )

    def _quantiles(self, shares: Floats) -> Floats:
        df = self.chi_squared_df
        return np.asarray(special.ndtri(shares) if df is None else special.chdtri(df, 1 - shares))
