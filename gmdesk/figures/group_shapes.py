"""The mean shapes of groups, and their lines along size."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import Level
from gmdesk.core.marks import Axis, Figure, Key, Mark, Points, Texts
from gmdesk.core.options import Flag, Number
from gmdesk.core.report import Plot
from gmdesk.figures.group_models import GroupLinesPlot
from gmdesk.figures.shapes import TURN_HINT, Wireframe
from gmdesk.figures.styles import View


class MeanShapesPlot(Plot):
    """One over the other, each in its group's colour."""

    wireframe: Wireframe
    means: Floats  # groups x coordinates
    overall: Floats
    levels: tuple[Level, ...]

    view: View = None
    magnification: Annotated[
        float, Number("Magnify", 0, 1000, exclusive=True, help="Each group's difference from the overall mean.")
    ] = 1.0
    links: Annotated[bool, Flag("Wireframe")] = True
    numbers: Annotated[bool, Flag("Labels")] = False

    def draw(self) -> Figure:
        frame = self.wireframe
        shapes = (self.overall + self.magnification * (self.means - self.overall)).reshape(-1, *frame.mean.shape)
        marks: list[Mark] = []
        for level, shape in zip(self.levels, shapes, strict=True):
            own = frame.marks(frame.seen(shape, self.view), level.colour, 6 if shapes[..., 0].size <= 300 else 4)
            marks += [replace(mark, symbol=level.symbol) if isinstance(mark, Points) else mark for mark in own]
        if not self.links:
            marks = [mark for mark in marks if isinstance(mark, Points)]
        if self.numbers:
            x, y = np.transpose(frame.seen(self.overall.reshape(frame.mean.shape), self.view))
            marks.append(Texts(x, y, frame.labels))
        magnified = "not magnified" if self.magnification == 1 else f"magnified {self.magnification:g}×"
        return Figure(
            Axis(visible=False),
            Axis(visible=False),
            tuple(marks),
            legend=tuple(map(Key.of, self.levels)),
            equal_scales=True,
            caption=f"The differences are {magnified}.",
            hint=TURN_HINT * bool(self.view),
        )


class OwnLinesPlot(GroupLinesPlot):
    """Where there are no parallel lines to switch to."""

    slopes: str = "separate"
