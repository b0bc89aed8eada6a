"""Samples side by side: boxes, violins, points and means."""

from collections.abc import Iterable

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Key, Lines, Mark, Points, Polygons, segments
from gmdesk.core.words import count
from gmdesk.figures.samples import Sample, SamplesPlot
from gmdesk.figures.styles import AllPoints, Notches, Outliers, Violin, Whiskers
from gmdesk.numerics.describe import describe, is_constant
from gmdesk.numerics.distribution_shape import Box, bandwidth, box, density

_GOLDEN = (5**0.5 - 1) / 2
_UNUSUAL_WHISKERS = {"range": "Whiskers show the full range.", "percentiles": "Whiskers run from 5% to 95%."}


class SideBySide(SamplesPlot):
    tested_value: float | None = None

    def figure(self, marks: Iterable[Mark], legend: tuple[Key, ...] = ()) -> Figure:
        if self.tested_value is not None:  # not a guide, so that the axis reaches it
            across = np.array([-0.6, len(self.shown()) - 0.4])
            marks = [Lines(across, np.full(2, self.tested_value), MUTED, dashed=True), *marks]
            legend = (*legend, Key("Tested value", MUTED, "dashed"))
        names = tuple(sample.level.name for sample in self.shown())
        return Figure(
            Axis(self.samples.divided_by, categories=("",) if names == (self.variable_name,) else names),
            Axis(self.variable_name),
            tuple(marks),
            legend=legend,
            specimens=self.samples.specimens,
        )


class BoxPlot(SideBySide):
    splits = True

    whiskers: Whiskers = "tukey"
    outliers: Outliers = True
    notches: Notches = False
    points: AllPoints = False
    violin: Violin = False

    def draw(self) -> Figure:
        marks: list[Mark] = []
        hidden = 0
        for at, sample in enumerate(self.shown()):
            values, colour = sample.values, sample.level.colour
            stats = box(values, self.whiskers)
            if self.violin and not is_constant(values):
                y = np.linspace(values.min(), values.max(), 128)
                half = density(values, bandwidth(values), y)
                marks.append(
                    Polygons((_mirrored(at, 0.42 * half / half.max(), y),), colour, opacity=0.12, rows=(sample.rows,))
                )
            marks += self._box(at, stats, colour, sample.rows)
            if self.points:
                marks.append(strip(at, sample, 0.18))
            elif self.outliers and stats.outside.any():
                marks.append(strip(at, sample, 0, stats.outside))
            else:
                hidden += int(stats.outside.sum())
        left_out = f"The figure leaves out {count(hidden, 'value')} beyond the whiskers." * bool(hidden)
        return self.figure(marks).noting(_UNUSUAL_WHISKERS.get(self.whiskers, ""), left_out)

    def _box(self, at: int, stats: Box, colour: str, rows: Ints) -> list[Mark]:
        half = 0.08 if self.violin else 0.28
        waist = half / 2 if self.notches else half
        side = [(half, stats.q1), (half, stats.q3)]
        if self.notches:
            notch = [(half, stats.median - stats.notch), (waist, stats.median), (half, stats.median + stats.notch)]
            side[1:1] = notch
        starts = [(at, stats.q1), (at, stats.q3), (at - half / 2, stats.low), (at - half / 2, stats.high)]
        ends = [(at, stats.low), (at, stats.high), (at + half / 2, stats.low), (at + half / 2, stats.high)]
        return [
            Polygons((_mirrored(at, *np.array(side).T),), colour, opacity=0.25, outline=1.5, rows=(rows,)),
            Lines(*segments(np.array(starts), np.array(ends)), colour),
            Lines(np.array([at - waist, at + waist]), np.full(2, stats.median), colour, width=3),
        ]


class MeansPlot(SideBySide):
    """Each sample's mean with its interval."""

    confidence: float = 0.95

    points: AllPoints = True

    def draw(self) -> Figure:
        shown = self.shown()
        described = [describe(sample.values, self.confidence) for sample in shown]
        at = np.arange(len(shown), dtype=np.float64) + 0.2 * self.points
        lower, mean, upper = np.array([(each.lower, each.mean, each.upper) for each in described]).T
        strips = [strip(i - 0.08, sample, 0.14) for i, sample in enumerate(shown)] if self.points else []
        intervals = Lines(*segments(np.column_stack([at, lower]), np.column_stack([at, upper])), INK, width=2)
        return self.figure(
            [*strips, intervals, Points(at, mean, INK, size=8, opacity=1)],
            (Key("Mean", INK, "circle"), Key(f"{100 * self.confidence:g}% interval", INK, "line")),
        )


def strip(at: float, sample: Sample, half_width: float, kept: Bools | slice = slice(None)) -> Points:
    """Points spread sideways by rank, evenly and the same every time."""
    values = sample.values[kept]
    ranks = np.argsort(np.argsort(values, kind="stable"))
    x = (at + half_width * (2 * ((0.5 + ranks * _GOLDEN) % 1) - 1)).astype(np.float64)
    size = 6 if len(values) <= 200 else 4.5 if len(values) <= 1000 else 3
    return Points(x, values, sample.level.colour, sample.level.symbol, size=size, opacity=0.7, rows=sample.rows[kept])


def _mirrored(at: float, half_widths: Floats, y: Floats) -> Floats:
    return np.column_stack([np.append(at + half_widths, at - half_widths[::-1]), np.append(y, y[::-1])])
