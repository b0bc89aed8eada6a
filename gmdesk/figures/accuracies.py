"""The accuracies of several classifiers, against chance."""

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import COLOURS
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Guide, Key, Lines, Points, segments
from gmdesk.core.report import Plot


class AccuracyPlot(Plot):
    names: tuple[str, ...]
    accuracies: Floats  # classifiers x (lower limit, accuracy, upper limit)
    chance: float
    validation: str

    def draw(self) -> Figure:
        lower, middle, upper = 100 * self.accuracies.T
        at = np.arange(float(len(self.names)))
        return Figure(
            Axis(f"Classified correctly (%, {self.validation})", span=(0, 103)),
            Axis(categories=self.names, reversed=True),
            (
                Guide(x=100 * self.chance, colour=MUTED, dashed=True),
                Lines(*segments(np.column_stack([lower, at]), np.column_stack([upper, at])), INK),
                Points(middle, at, COLOURS[0], size=10, opacity=1, tips=self.names),
            ),
            legend=(Key("95% interval", INK, "line"), Key("Chance", MUTED, "dashed")),
            height=0.7,
        )
