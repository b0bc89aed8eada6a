"""Groups, not specimens, as the leaves of a tree and the points of a map."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import Groups, Level, Specimens
from gmdesk.core.marks import Axis, Figure, Guide, Key, Points, Texts
from gmdesk.core.options import Pick
from gmdesk.core.report import Plot
from gmdesk.figures.dendrogram import Dendrogram

_MOST_SURELY_LABELLED = 30  # among more, a label that finds no room is dropped


class GroupTree(Plot):
    merges: Floats
    levels: tuple[Level, ...]
    distance: str

    def draw(self) -> Figure:
        each = np.arange(len(self.levels))
        leaves = Specimens(each, tuple(level.name for level in self.levels), Groups("", each, self.levels))
        tree = Dendrogram(
            key=self.key, title=self.title, merges=self.merges, specimens=leaves, distance=f"{self.distance} (UPGMA)",
            automatic=1, show_cut=False,
        ).draw()  # fmt: skip
        marks = (replace(mark, rows=None, size=9) if isinstance(mark, Points) else mark for mark in tree.marks)
        return replace(tree, marks=tuple(marks), specimens=None, legend=())


class GroupMap(Plot):
    scores: Floats
    axes: tuple[str, ...]
    levels: tuple[Level, ...]

    x_axis: Annotated[int, Pick("X", "axes")] = 0
    y_axis: Annotated[int, Pick("Y", "axes")] = 1

    def draw(self) -> Figure:
        flat = len(self.axes) == 1
        x = self.scores[:, self.x_axis]
        y = 0 * x if flat else self.scores[:, self.y_axis]
        points = (
            Points(
                x[[at]],
                y[[at]],
                level.colour,
                level.symbol,
                size=11 if len(x) <= 12 else 8,
                opacity=1,
                tips=(level.name,),
            )
            for at, level in enumerate(self.levels)
        )
        return Figure(
            Axis(self.axes[self.x_axis]),
            Axis(visible=False) if flat else Axis(self.axes[self.y_axis]),
            (Guide(x=0), Guide(y=0), *points, Texts(x, y, tuple(level.name for level in self.levels))),
            legend=tuple(map(Key.of, self.levels)) if len(self.levels) > _MOST_SURELY_LABELLED else (),
            equal_scales=True,
        )
