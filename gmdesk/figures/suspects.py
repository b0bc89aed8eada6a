"""Samples as points, with their outliers marked and named."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Bools
from gmdesk.core.marks import INK, Figure, Key, Mark, Points, Texts
from gmdesk.core.options import Flag
from gmdesk.figures.boxes import SideBySide, strip
from gmdesk.figures.samples import Sample
from gmdesk.numerics.describe import centre


class OutlierPlot(SideBySide):
    outlying: Bools  # specimens x columns

    standardised: Annotated[bool, Flag("In SDs from the mean")] = False

    @property
    def variable_name(self) -> str:
        return super().variable_name + " (SDs from the mean)" * self.standardised

    def shown(self) -> list[Sample]:
        shown = super().shown()
        if self.standardised:
            return [replace(each, values=centre(each.values)[1] / each.values.std(ddof=1)) for each in shown]
        return shown

    def draw(self) -> Figure:
        marks: list[Mark] = []
        x: list[float] = []
        y: list[float] = []
        names: list[str] = []
        for at, sample in enumerate(self.shown()):
            column = self.variable if self.samples.specimens.groups else self.samples.columns.index(sample.level.name)
            marks.append(points := strip(at, sample, 0.18))
            marked = self.outlying[sample.rows, column]
            x += points.x[marked].tolist()
            y += points.y[marked].tolist()
            names += [self.samples.specimens.names[row] for row in sample.rows[marked].tolist()]
        if not names:
            return self.figure(marks)
        marks.append(Points(np.array(x), np.array(y), INK, "cross", size=10, opacity=1))
        marks.append(Texts(np.array(x), np.array(y), tuple(names)))
        return self.figure(marks, (Key("Outlier", INK, "cross"),))
