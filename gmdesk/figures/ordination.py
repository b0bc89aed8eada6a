"""Scores of an ordination, with its variables as arrows or its shapes under the cursor."""

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.marks import INK, Figure, Guide, Lines, Mark, Points, Texts, segments
from gmdesk.figures.scatter import ScatterPlot
from gmdesk.figures.shapes import ShapeAxes
from gmdesk.figures.styles import View

MOST_ARROWS = 30


class ScorePlot(ScatterPlot):
    equal_scales: bool = True
    shapes: ShapeAxes | None = None

    view: View = None

    def marks(self, xy: Floats) -> list[Mark]:
        return [Guide(x=0), Guide(y=0), *super().marks(xy)]

    def probe(self, x: float, y: float) -> Figure | None:
        if self.shapes is None:
            return None
        scores = {self.y_axis: y, self.x_axis: x}
        return self.shapes.draw(scores, self.values, self.view)


class Biplot(ScorePlot):
    vectors: Floats  # variables x axes
    variables: tuple[str, ...]

    def marks(self, xy: Floats) -> list[Mark]:
        vectors = self.vectors[:, [self.x_axis, self.y_axis]]
        lengths = np.hypot(*vectors.T)
        longest = np.argsort(-lengths, kind="stable")[:MOST_ARROWS]
        tips = vectors[longest] * 0.9 * np.hypot(*xy.T).max() / lengths.max()
        names = tuple(self.variables[index] for index in longest)
        return [
            *super().marks(xy),
            Lines(*segments(np.zeros_like(tips), tips), INK, width=1.2),
            Points(tips[:, 0], tips[:, 1], INK, size=4, opacity=1, tips=names),
            Texts(tips[:, 0], tips[:, 1], names),
        ]
