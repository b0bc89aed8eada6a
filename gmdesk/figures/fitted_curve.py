"""Points with a fitted curve and its bands."""

from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import Specimens
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Key, Lines, Mark, Polygons
from gmdesk.core.options import Flag
from gmdesk.core.report import Plot
from gmdesk.figures.scatter import group_keys, specimen_marks
from gmdesk.figures.styles import Labels


class FittedCurvePlot(Plot):
    observed: Floats  # specimens x 2
    axes: tuple[str, str]
    specimens: Specimens
    x: Floats
    fitted: Floats
    confidence: float
    confidence_margin: Floats
    prediction_margin: Floats

    confidence_band: Annotated[bool, Flag("Confidence band", help="Where the true line lies.")] = True
    prediction_band: Annotated[bool, Flag("Prediction band", help="Where a new specimen will lie.")] = True
    labels: Labels = False

    def draw(self) -> Figure:
        x, fitted, level = self.x, self.fitted, f"{100 * self.confidence:g}%"
        marks: list[Mark] = []
        keys = [Key("Fit", INK, "line")]
        if self.confidence_band:
            around = np.append(fitted - self.confidence_margin, (fitted + self.confidence_margin)[::-1])
            marks.append(Polygons((np.column_stack([np.append(x, x[::-1]), around]),), MUTED, opacity=0.25, outline=0))
            keys.append(Key(f"{level} confidence", MUTED, "patch"))
        if self.prediction_band:
            marks += [Lines(x, fitted + side * self.prediction_margin, MUTED, dashed=True) for side in (-1, 1)]
            keys.append(Key(f"{level} prediction", MUTED, "dashed"))
        marks += [Lines(x, fitted, INK, width=2), *specimen_marks(self.observed, self.specimens, labels=self.labels)]
        return Figure(
            Axis(self.axes[0]),
            Axis(self.axes[1]),
            tuple(marks),
            legend=(*group_keys(self.specimens), *keys),
            specimens=self.specimens,
        )
