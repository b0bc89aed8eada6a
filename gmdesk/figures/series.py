"""Samples as lines along another variable."""

from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.marks import INK, Axis, Figure, Key, Lines, Mark, Points, segments
from gmdesk.core.options import Flag
from gmdesk.figures.samples import SamplesPlot
from gmdesk.numerics.describe import means_at


class LinePlot(SamplesPlot):
    x: Floats
    x_axis: Axis
    confidence: float = 0.95

    symbols: Annotated[bool, Flag("Symbols")] = True
    intervals: Annotated[bool, Flag("Intervals", help="Of the mean, where several rows share an x.")] = True

    def draw(self) -> Figure:
        marks: list[Mark] = []
        keys, shown = self.keys("" if self.symbols else "line"), self.shown()
        for index, sample in enumerate(shown):
            level = sample.level
            x, sizes, means, margins = means_at(self.x[sample.rows], sample.values, self.confidence)
            single = bool((sizes == 1).all())
            if self.x_axis.categories:  # so that the intervals do not hide each other
                x = x + (index - (len(shown) - 1) / 2) * min(0.06, 0.4 / len(shown))
            marks.append(Lines(x, means, level.colour, width=1.8 if len(x) <= 2000 else 1))
            if self.intervals and not single:
                ends = (np.column_stack([x, means + side * margins]) for side in (-1, 1))
                marks.append(Lines(*segments(*ends), level.colour, width=1.2))
                keys += (Key(f"{100 * self.confidence:g}% interval", INK, "line"),)
            if self.symbols or len(x) == 1:
                rows = sample.rows[np.argsort(self.x[sample.rows])] if single else None
                marks.append(Points(x, means, level.colour, level.symbol, size=7 if len(x) <= 100 else 3, rows=rows))
        return Figure(
            self.x_axis,
            Axis(self.variable_name),
            tuple(marks),
            legend=tuple(dict.fromkeys(keys)),
            specimens=self.samples.specimens,
        )
