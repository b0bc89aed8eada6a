"""A mean shape with its landmarks coloured by module."""

from typing import Annotated

from gmdesk.core.groups import NO_GROUP, Groups
from gmdesk.core.marks import MUTED, Axis, Figure, Key, Mark, Points, Texts
from gmdesk.core.options import Flag
from gmdesk.core.report import Plot
from gmdesk.figures.shapes import TURN_HINT, Wireframe
from gmdesk.figures.styles import View


class ModulesPlot(Plot):
    wireframe: Wireframe
    modules: Groups  # of the landmarks

    numbers: Annotated[bool, Flag("Landmark labels")] = True
    view: View = None

    def draw(self) -> Figure:
        frame = self.wireframe
        xy = frame.seen(frame.mean, self.view)
        marks: list[Mark] = frame.marks(xy, MUTED, 4)[:-1]
        keys, size = [], 10 if len(xy) <= 100 else 5
        for level, points in self.modules.split():
            tips = tuple(frame.labels[point] for point in points)
            marks.append(Points(xy[points, 0], xy[points, 1], level.colour, level.symbol, size=size, tips=tips))
            keys.append(Key("No module" if level is NO_GROUP else level.name, level.colour, level.symbol))
        if self.numbers:
            marks.append(Texts(xy[:, 0], xy[:, 1], frame.labels))
        hidden, hint = Axis(visible=False), TURN_HINT if self.view else ""
        return Figure(hidden, hidden, tuple(marks), legend=tuple(keys), equal_scales=True, hint=hint)
