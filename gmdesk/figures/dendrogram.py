"""A tree, lying on its side so that names read normally."""

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import Specimens
from gmdesk.core.marks import INK, Axis, Figure, Lines, Points
from gmdesk.core.report import Plot
from gmdesk.figures.scatter import group_keys
from gmdesk.numerics.hierarchy import layout

_LEAVES_IN_USUAL_HEIGHT = 22
_MOST_LEAVES_NAMED_AT_ONCE = 200


class Dendrogram(Plot):
    merges: Floats
    specimens: Specimens
    distance: str

    def draw(self) -> Figure:
        n = len(self.specimens)
        leaf_places = layout(self.merges)[0][:n]
        places = leaf_places.tolist()
        children = self.merges[:, :2].astype(int)
        for left, right in children.tolist():
            places.append((places[left] + places[right]) / 2)
        heights = np.append(np.zeros(n), self.merges[:, 2])
        pen_up = np.full(n - 1, np.nan)
        left_y, right_y = np.array(places)[children].T
        x = np.column_stack([heights[children[:, 0]], heights[n:], heights[n:], heights[children[:, 1]], pen_up])
        y = np.column_stack([left_y, left_y, right_y, right_y, pen_up])
        named = n <= _MOST_LEAVES_NAMED_AT_ONCE
        leaves = [
            Points(
                np.zeros(len(rows)),
                leaf_places[rows].astype(float),
                level.colour,
                level.symbol,
                size=7 if named else 4,
                opacity=1,
                rows=rows,
            )
            for level, rows in self.specimens.split()
        ]
        names = tuple(self.specimens.names[row] for row in np.argsort(leaf_places).tolist())
        return Figure(
            Axis(self.distance),
            Axis(categories=names, reversed=True),
            (Lines(x.ravel(), y.ravel(), INK, width=1), *leaves),
            legend=group_keys(self.specimens),
            specimens=self.specimens,
            height=max(1, n / _LEAVES_IN_USUAL_HEIGHT) if named else 1.3,
        )
