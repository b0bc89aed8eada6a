"""Figures of the multivariate tests: expected against observed distances, and boxes of very many values."""

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.groups import Level, Specimens
from gmdesk.core.marks import MUTED, Axis, Figure, Guide, Key, Lines, Mark, Points, Polygons, Texts, rectangle, segments
from gmdesk.core.report import Plot
from gmdesk.figures.scatter import group_keys, specimen_marks
from gmdesk.figures.styles import Labels


class DistanceQuantiles(Plot):
    """Squared Mahalanobis distances against those of a normal sample."""

    expected: Floats
    observed: Floats
    specimens: Specimens
    named: Ints  # rows that are always labelled

    labels: Labels = False

    def draw(self) -> Figure:
        ends = np.array([self.expected.min(), self.expected.max()])
        points = specimen_marks(np.column_stack([self.expected, self.observed]), self.specimens, labels=self.labels)
        marks: list[Mark] = [Lines(ends, ends, MUTED, dashed=True), *points]
        if len(self.named) and not self.labels:
            names = tuple(self.specimens.names[row] for row in self.named.tolist())
            marks.append(Texts(self.expected[self.named], self.observed[self.named], names))
        return Figure(
            Axis("D² expected of normal data"),
            Axis("Mahalanobis D²"),
            tuple(marks),
            legend=(*group_keys(self.specimens), Key("Normal", MUTED, "dashed")),
            specimens=self.specimens,
        )


class QuartileBoxes(Plot):
    """Only the quartiles are kept, because pairs of specimens run to millions."""

    levels: tuple[Level, ...]
    quartiles: Floats  # levels x (least, first quartile, median, third quartile, greatest)
    quantity: str

    def draw(self) -> Figure:
        marks: list[Mark] = []
        for at, (level, (low, q1, median, q3, high)) in enumerate(zip(self.levels, self.quartiles, strict=True)):
            whiskers = segments(np.array([(at, low), (at, q3)]), np.array([(at, q1), (at, high)]))
            marks += [
                Polygons((rectangle(at - 0.28, at + 0.28, q1, q3),), level.colour, opacity=0.25, outline=1.5),
                Lines(*whiskers, level.colour),
                Lines(np.array([at - 0.28, at + 0.28]), np.full(2, median), level.colour, width=3),
            ]
        names = tuple(level.name for level in self.levels)
        return Figure(
            Axis(categories=names), Axis(self.quantity), tuple(marks), caption="Whiskers show the full range."
        )


class GroupIntervals(Plot):
    """An estimate for each group, against the value that all would have if they were alike."""

    levels: tuple[Level, ...]
    estimates: Floats  # levels x (estimate, lower, upper)
    quantity: str
    reference: float
    caption: str = ""

    def draw(self) -> Figure:
        marks: list[Mark] = [Guide(y=self.reference, colour=MUTED, dashed=True)]
        for at, (level, row) in enumerate(zip(self.levels, self.estimates, strict=True)):
            marks.append(Lines(np.full(2, float(at)), row[1:], level.colour, width=2))
            marks.append(Points(np.full(1, float(at)), row[:1], level.colour, level.symbol, size=9, opacity=1))
        names = tuple(level.name for level in self.levels)
        return Figure(Axis(categories=names), Axis(self.quantity), tuple(marks), caption=self.caption)
