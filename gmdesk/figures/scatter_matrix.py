"""Every pair of a few variables, in panels that share one pair of axes so that selections stay linked."""

from itertools import product
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import Specimens
from gmdesk.core.marks import FAINT, INK, MUTED, Axis, Figure, Mark, Points, Polygons, Texts, rectangle
from gmdesk.core.options import Flag
from gmdesk.core.report import Plot
from gmdesk.core.rounding import tick_label
from gmdesk.figures.scatter import group_keys
from gmdesk.numerics.distribution_shape import bin_of

MOST_VARIABLES = 12
_MOST_POINTS = 200_000
_FRAME, _FILLED, _TALLEST = 0.48, 0.86, 0.68


class ScatterMatrix(Plot):
    values: Floats  # specimens x variables, with gaps
    variables: tuple[str, ...]
    specimens: Specimens
    correlations: Floats
    coefficient: str = "Pearson's r"

    coefficients: Annotated[bool, Flag("Correlations above the diagonal")] = True

    def draw(self) -> Figure:
        size = len(self.variables)
        low, high = np.nanmin(self.values, axis=0), np.nanmax(self.values, axis=0)
        places = _FILLED * (self.values - (low + high) / 2) / np.where(high > low, high - low, 1)
        cells = list(product(range(size), repeat=2))
        frames = [rectangle(x - _FRAME, x + _FRAME, y - _FRAME, y + _FRAME) for x, y in cells]
        marks: list[Mark] = [Polygons(tuple(frames), FAINT, opacity=0), self._histograms(places)]
        across, down = np.array([(x, y) for x, y in cells if x < y or (x > y and not self.coefficients)]).T
        every = -(-len(places) * len(across) // _MOST_POINTS)
        for level, members in self.specimens.split():
            rows = members[::every]
            # Rows run downwards, so a larger value has a smaller y.
            x, y = (across + places[rows][:, across]).ravel(), (down - places[rows][:, down]).ravel()
            owners = np.repeat(rows, len(across))  # gaps stay, so that each specimen's k-th point is in panel k
            dot = 5 if size <= 4 and len(places) <= 300 else 3
            marks.append(Points(x, y, level.colour, level.symbol, size=dot, opacity=0.7, rows=owners))
        ranges = tuple(
            " to ".join(tick_label(end, 10 * (ends[1] - ends[0] or 1)) for end in ends)
            for ends in zip(low, high, strict=True)
        )
        marks.append(
            Texts(
                np.arange(size, dtype=float),
                np.arange(size, dtype=float) - 0.33,
                ranges,
                MUTED,
                centred=True,
                widest_cell=max(ranges, key=len),
            )
        )
        caption = "The diagonal shows each variable's range."
        if self.coefficients:
            down, across = np.nonzero(np.triu(~np.isnan(self.correlations), 1))
            texts = tuple(f"{r:z.2f}".replace("-", "−") for r in self.correlations[down, across])
            marks.append(Texts(across.astype(float), down.astype(float), texts, INK, centred=True, widest_cell="−0.00"))
            caption += (
                f" Numbers are {self.coefficient} over all groups."
                if self.specimens.groups
                else f" Numbers are {self.coefficient}."
            )
        span = (-0.52, size - 0.48)
        return Figure(
            Axis(categories=self.variables, span=span),
            Axis(categories=self.variables, span=span, reversed=True),
            tuple(marks),
            legend=group_keys(self.specimens),
            specimens=self.specimens,
            caption=caption + (f" One specimen in {every} is drawn." if every > 1 else ""),
            height=1.15 if size <= 5 else 1.6,
        )

    def _histograms(self, places: Floats) -> Polygons:
        rings, members = [], []
        for at, column in enumerate(places.T):
            rows = np.flatnonzero(~np.isnan(column))
            edges = np.linspace(-_FILLED / 2, _FILLED / 2, int(np.log2(len(rows))) + 3)
            bins = bin_of(column[rows], edges)
            heights = np.bincount(bins) * _TALLEST / np.bincount(bins).max()
            for i in np.flatnonzero(heights):
                rings.append(rectangle(at + edges[i], at + edges[i + 1], at + _FRAME, at + _FRAME - heights[i]))
                members.append(rows[bins == i])
        return Polygons(tuple(rings), MUTED, opacity=0.35, rows=tuple(members), counts=True)
