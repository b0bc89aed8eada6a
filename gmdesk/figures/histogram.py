"""Counts in bins."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.marks import INK, Axis, Figure, Guide, Lines, Mark, Polygons, rectangle
from gmdesk.core.options import Choice
from gmdesk.core.words import count
from gmdesk.figures.samples import Sample, SamplesPlot
from gmdesk.figures.styles import Bins, NormalCurve
from gmdesk.numerics.describe import is_constant
from gmdesk.numerics.distribution_shape import bin_edges, bin_of, normal_density

Arrangement = Annotated[str, Choice("Bars", {"overlaid": "Overlaid", "beside": "Side by side", "stacked": "Stacked"})]


@dataclass(frozen=True, eq=False)
class Binning:
    """Bins that are equally wide on the axis. On a log axis, the edges and the samples hold logarithms."""

    samples: list[Sample]
    edges: Floats
    log: bool

    @property
    def width(self) -> float:
        return float(self.edges[1] - self.edges[0])

    def values(self, places: Floats) -> Floats:
        return 10.0 ** np.clip(places, -300, 300) if self.log else places

    def widths_at(self, values: Floats) -> Floats:
        """In the variable's own units: what turns a density into a count."""
        return self.width * (np.log(10) * values if self.log else np.ones_like(values))


class Histogram(SamplesPlot):
    splits = True
    threshold: float | None = None  # such as a sectioning point

    bins: Bins = None
    bars: Arrangement = "overlaid"
    normal_curve: NormalCurve = False

    def binning(self) -> Binning:
        shown = self.shown()
        log = self.appearance.axis("x", self.variable_name).log and any((each.values > 0).any() for each in shown)
        if log:
            shown = [
                replace(each, rows=each.rows[each.values > 0], values=np.log10(each.values[each.values > 0]))
                for each in shown
            ]
        return Binning(shown, bin_edges(np.concatenate([sample.values for sample in shown]), self.bins), log)

    def draw(self) -> Figure:
        binning = self.binning()
        shown, edges, width = binning.samples, binning.edges, binning.width
        floor = np.zeros(len(edges) - 1)
        bars: list[Mark] = []
        curves: list[Mark] = []
        for index, sample in enumerate(shown):
            bins = bin_of(sample.values, edges)
            heights = np.bincount(bins, minlength=len(floor))
            members = np.split(sample.rows[np.argsort(bins, kind="stable")], np.cumsum(heights)[:-1])
            share = width / len(shown) if self.bars == "beside" else width
            lefts = edges[:-1] + (index * share if self.bars == "beside" else 0)
            lefts, rights = binning.values(lefts), binning.values(lefts + share)
            filled = np.flatnonzero(heights)
            bars.append(
                Polygons(
                    tuple(rectangle(lefts[i], rights[i], floor[i], floor[i] + heights[i]) for i in filled),
                    sample.level.colour,
                    opacity=0.3 if self.bars == "overlaid" and len(shown) > 1 else 0.6,
                    rows=tuple(members[i] for i in filled),
                    counts=True,
                )
            )
            if self.bars == "stacked":
                floor += heights
            if self.normal_curve and len(sample.values) and not is_constant(sample.values):
                mean, sd = float(sample.values.mean()), float(sample.values.std(ddof=1))
                x = np.linspace(mean - 3.2 * sd, mean + 3.2 * sd, 200)
                expected = normal_density(x, mean, sd) * len(sample.values) * width
                curves.append(
                    Lines(binning.values(x), expected, sample.level.colour if len(shown) > 1 else INK, width=2)
                )
        if self.threshold is not None:
            curves.append(Guide(x=self.threshold, colour=INK, dashed=True))
        return Figure(
            Axis(self.variable_name),
            Axis("Count", from_zero=True, whole=True),
            (*bars, *curves),
            legend=self.keys("patch"),
            specimens=self.samples.specimens,
            caption=self._about_logs(binning) if binning.log else "",
        )

    def _about_logs(self, binning: Binning) -> str:
        lost = sum(len(each.values) for each in self.shown()) - sum(len(each.values) for each in binning.samples)
        said = f"Bins{' and normal curves' * self.normal_curve} are those of the logarithms."
        return said + f" The log scale leaves out {count(lost, 'value')} at or below zero." * bool(lost)
