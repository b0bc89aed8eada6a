"""How many clusters there are, and how well each specimen sits in its own."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.groups import COLOURS, Level, Specimens
from gmdesk.core.marks import INK, MUTED, PAPER, Axis, Figure, Guide, Key, Lines, Mark, Points, Polygons, Texts
from gmdesk.core.options import Number
from gmdesk.core.report import Plot
from gmdesk.figures.histogram import Arrangement, Histogram
from gmdesk.figures.ordination import ScorePlot
from gmdesk.figures.scatter import group_keys, specimen_marks
from gmdesk.numerics.distribution_shape import normal_density

MOST_CLUSTERS = 1000
_MOST_BARS = 400

Clusters = Annotated[
    int | None,
    Number("Clusters", 2, MOST_CLUSTERS, whole=True, help="Left empty, the number with the best mean silhouette."),
]


class ElbowPlot(Plot):
    counts: Ints
    explained: Floats
    silhouettes: Floats  # NaN for one cluster
    elbow: int | None
    automatic: int

    clusters: Clusters = None

    def draw(self) -> Figure:
        x = self.counts.astype(float)
        marks: list[Mark] = [Guide(x=self.clusters or self.automatic, colour=MUTED, dashed=True, sets="clusters")]
        for y, colour, symbol in ((self.explained, COLOURS[0], "circle"), (self.silhouettes, COLOURS[1], "triangle")):
            known = ~np.isnan(y)
            marks += [Lines(x, y, colour), Points(x[known], y[known], colour, symbol, opacity=1)]
        if self.elbow:
            at = self.counts == self.elbow
            marks += [Points(x[at], self.explained[at], INK, size=14, hollow=True)]
            marks += [Texts(x[at] + 0.1, self.explained[at] - 0.04, ("Elbow",))]
        return Figure(
            Axis("Number of clusters", whole=True),
            Axis("Share explained, or silhouette", span=(min(0, float(np.nanmin(self.silhouettes))) - 0.04, 1.12)),
            tuple(marks),
            legend=(Key("Variance explained", COLOURS[0], "circle"), Key("Mean silhouette", COLOURS[1], "triangle")),
            hint="Drag the dashed line to choose another number.",
        )

    def dragged(self, option: str, position: float) -> int:
        return int(np.clip(round(position), 2, self.counts.max()))


class SilhouettePlot(Plot):
    widths: Floats  # NaN for rows that were not sampled
    specimens: Specimens  # with their clusters as groups

    def draw(self) -> Figure:
        marks: list[Mark] = []
        known = ~np.isnan(self.widths)
        left, gap, few = 0.0, np.ceil(known.sum() / 60), known.sum() <= _MOST_BARS
        for level, members in self.specimens.split():
            rows = members[known[members]]
            rows = rows[np.argsort(-self.widths[rows], kind="stable")]
            x, y = left + np.arange(len(rows) + 1), self.widths[rows]
            outline = np.column_stack([np.repeat(x, 2), np.r_[0, np.repeat(y, 2), 0]])
            marks.append(Polygons((outline,), level.colour, opacity=0.5, outline=0, rows=(rows,)))
            if few:
                marks.append(Points(x[1:] - 0.5, y, level.colour, level.symbol, size=4, opacity=1, rows=rows))
            left = x[-1] + gap
        marks += [Guide(y=0, colour=MUTED), Guide(y=float(np.nanmean(self.widths)), colour=INK, dashed=True)]
        return Figure(
            Axis(visible=False),
            Axis("Silhouette width"),
            tuple(marks),
            legend=(*group_keys(self.specimens, "patch"), Key("Mean", INK, "dashed")),
            specimens=self.specimens,
            caption="Near 1, a specimen sits well in its cluster; below 0, it is nearer to another.",
        )


class ClusterScatter(ScorePlot):
    """`specimens` has the clusters as its groups."""

    centres: Floats
    covariances: Floats | None = None  # of a mixture's clusters, on the plot's axes

    def marks(self, xy: Floats) -> list[Mark]:
        axes = [self.x_axis, self.y_axis]
        marks = specimen_marks(xy, self.specimens, self.hulls, self.ellipses and self.covariances is None, self.labels)
        if self.ellipses and self.covariances is not None and self.specimens.groups:
            turn = np.linspace(0, 2 * np.pi, 101)
            circle = np.sqrt(-2 * np.log(0.05)) * np.array([np.cos(turn), np.sin(turn)])
            for level, centre, own in zip(self.specimens.groups.levels, self.centres, self.covariances, strict=True):
                variances, directions = np.linalg.eigh(own[np.ix_(axes, axes)])
                x, y = directions * np.sqrt(np.abs(variances)) @ circle + centre[axes, None]
                marks.append(Lines(x, y, level.colour))
        x, y = self.centres[:, axes].T
        numbers = tuple(str(number + 1) for number in range(len(x)))
        centres = [Points(x, y, PAPER, size=18, opacity=0.8), Points(x, y, INK, size=18, hollow=True)]
        return [*marks, *centres, Texts(x, y, numbers, centred=True)]


class MixtureHistogram(Histogram):
    """One variable, with the curve of each cluster of a mixture and their sum."""

    splits = False
    weights: Floats
    means: Floats
    sds: Floats

    bars: Arrangement = "stacked"

    def draw(self) -> Figure:
        figure, binning = super().draw(), self.binning()
        edges = binning.values(binning.edges)
        low, high = min(edges[0], (self.means - 3 * self.sds).min()), max(edges[-1], (self.means + 3 * self.sds).max())
        x = np.geomspace(max(low, edges[0] / 2), high, 500) if binning.log else np.linspace(low, high, 500)
        expected = len(self.samples.values) * binning.widths_at(x)
        curves = [
            weight * expected * normal_density(x, mean, sd)
            for weight, mean, sd in zip(self.weights, self.means, self.sds, strict=True)
        ]
        marks = [Lines(x, y, Level.nth(index, "").colour, width=2) for index, y in enumerate(curves)]
        total = Lines(x, np.sum(curves, axis=0), INK, dashed=True)
        return replace(
            figure, marks=(*figure.marks, *marks, total), legend=(*figure.legend, Key("Mixture", INK, "dashed"))
        )
