"""Trees, lying on their side so that names read normally."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.groups import Groups, Level, Specimens
from gmdesk.core.marks import (
    FAINT,
    INK,
    MUTED,
    Axis,
    Figure,
    Guide,
    Lines,
    Mark,
    Points,
    Polygons,
    Texts,
    rectangle,
    segments,
)
from gmdesk.core.options import Choice, Flag
from gmdesk.core.report import Plot
from gmdesk.figures.clusters import MOST_CLUSTERS, Clusters
from gmdesk.figures.scatter import group_keys, specimen_marks
from gmdesk.numerics.hierarchy import cut_edges, layout
from gmdesk.numerics.partitions import size_order
from gmdesk.numerics.trees import depths

_LEAVES_IN_USUAL_HEIGHT = 22
_MOST_LEAVES_NAMED_AT_ONCE = 200
_SUPPORT = "Numbers at the branches are bootstrap support (%)."


class TreePlot(Plot):
    merges: Floats
    specimens: Specimens
    distance: str
    support: Floats | None = None  # for each merge

    def sideways(
        self, across: Floats, specimens: Specimens, behind: list[Mark], hint: str, titles: Texts | None = None
    ) -> Figure:
        """`across` is each node's place along the distance axis."""
        n = len(specimens)
        leaf_places = layout(self.merges)[0][:n]
        places = leaf_places.astype(float).tolist()
        children = self.merges[:, :2].astype(int)
        for left, right in children.tolist():
            places.append((places[left] + places[right]) / 2)
        down, pen_up = np.array(places), np.full(n - 1, np.nan)
        left, right = children.T
        # Each merge has three strokes: the branch to either child, and the bar that joins them.
        x = np.column_stack(
            [across[left], across[n:], pen_up, across[n:], across[n:], pen_up, across[n:], across[right], pen_up]
        )
        y = np.column_stack(
            [down[left], down[left], pen_up, down[left], down[right], pen_up, down[right], down[right], pen_up]
        )
        under = self.leaves_under(np.column_stack([left, np.arange(n, 2 * n - 1), right]).ravel())
        named = n <= _MOST_LEAVES_NAMED_AT_ONCE
        leaves = [
            Points(across[rows], down[rows], level.colour, level.symbol, size=7 if named else 4, opacity=1, rows=rows)
            for level, rows in specimens.split()
        ]
        names = tuple(specimens.names[row] for row in np.argsort(leaf_places).tolist())
        return Figure(
            Axis(self.distance),
            Axis(categories=names, reversed=True),
            (
                *behind,
                Lines(x.ravel(), y.ravel(), INK, width=1, rows=under),
                *leaves,
                *self.label_marks(across, down, titles),
            ),
            legend=group_keys(specimens),
            specimens=specimens,
            caption=_SUPPORT * (self.support is not None),
            hint=hint,
            height=max(1, n / _LEAVES_IN_USUAL_HEIGHT) if named else 1.3,
        )

    def leaves_under(self, nodes: Ints) -> tuple[Ints, ...]:
        """Views of one array, since a deep tree's copies would grow with the square of its size."""
        starts, sizes = layout(self.merges)
        order = np.argsort(starts[: len(self.specimens)])
        return tuple(order[a:b] for a, b in zip(starts[nodes].tolist(), (starts + sizes)[nodes].tolist(), strict=True))

    def label_marks(self, x: Floats, y: Floats, first: Texts | None) -> list[Mark]:
        """Support and other labels are one mark, so that they keep out of each other's way."""
        parts = [first] if first else []
        if self.support is not None:
            steps = np.flatnonzero(~np.isnan(self.support))[::-1]  # the larger branches get a place first
            nodes = steps + len(self.specimens)
            parts.append(Texts(x[nodes], y[nodes], tuple(f"{100 * share:.0f}" for share in self.support[steps])))
        if not parts:
            return []
        texts = tuple(text for part in parts for text in part.texts)
        return [Texts(np.concatenate([part.x for part in parts]), np.concatenate([part.y for part in parts]), texts)]


class Dendrogram(TreePlot):
    automatic: int  # the number of clusters while none is asked for

    clusters: Clusters = None
    show_cut: Annotated[bool, Flag("Show the cut")] = True

    def draw(self) -> Figure:
        n = len(self.specimens)
        heights = np.append(np.zeros(n), self.merges[:, 2])
        if not self.show_cut:
            return self.sideways(heights, self.specimens, [], "")
        count, starts = min(self.clusters or self.automatic, n - 1), layout(self.merges)[0]
        edges = cut_edges(self.merges, starts, count)
        runs = np.searchsorted(edges, starts[:n], side="right") - 1
        numbers = np.argsort(size_order(runs, self.specimens.ids, count))
        at = float(self._rising[n - count - 1 : n - count + 1].mean())
        specimens = self.specimens
        if specimens.groups is None:
            levels = tuple(Level.nth(index, f"Cluster {index + 1}") for index in range(count))
            specimens = replace(specimens, groups=Groups("Cluster", numbers[runs], levels))
        marks = [_bands(edges, runs, at), Guide(x=at, colour=MUTED, dashed=True, sets="clusters")]
        middles = (edges + np.append(edges[1:], n) - 1) / 2
        titles = Texts(np.full(count, at), middles, tuple(f"Cluster {number + 1}" for number in numbers))
        return self.sideways(heights, specimens, marks, "Drag the dashed line to cut the tree elsewhere.", titles)

    @property
    def _rising(self) -> Floats:
        """Centroid linkage can join below an earlier merge, which no straight line can cut."""
        return np.maximum.accumulate(self.merges[:, 2])

    def dragged(self, option: str, position: float) -> int:
        return int(np.clip(np.count_nonzero(self._rising > position) + 1, 2, min(len(self.merges), MOST_CLUSTERS)))


def _bands(edges: Ints, runs: Ints, cut: float) -> Mark:
    """A shaded band behind each cluster. A click on it selects its specimens."""
    ends = np.append(edges[1:], len(runs))
    rings = tuple(rectangle(0, cut, start - 0.42, end - 0.58) for start, end in zip(edges, ends, strict=True))
    members = tuple(np.split(np.argsort(runs, kind="stable"), edges[1:]))
    return Polygons(rings, MUTED, opacity=0.13, outline=0, rows=members)


class Phylogram(TreePlot):
    """A tree whose branches have lengths of their own."""

    lengths: Floats

    form: Annotated[str, Choice("Draw", {"rooted": "Rooted", "unrooted": "Unrooted"})] = "rooted"

    def draw(self) -> Figure:
        lengths, n = np.maximum(self.lengths, 0), len(self.specimens)
        starts, sizes = layout(self.merges)
        if self.form == "rooted":
            across = depths(self.merges, lengths)
            at = np.column_stack([across[:n], starts[:n]])
            leaders = Lines(*segments(at * (0, 1), at), FAINT, width=0.6, opacity=0.6)  # from the names to the tips
            return self.sideways(across, self.specimens, [leaders], "Only distances along the branches count.")
        # Each branch points to the middle of a wedge as wide as its share of the leaves, so that none cross.
        angles = 2 * np.pi * (starts + sizes / 2) / n
        xy = depths(self.merges, lengths[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]))
        children = self.merges[:, :2].astype(int).ravel()
        marks = [
            Lines(
                *segments(np.repeat(xy[n:], 2, axis=0), xy[children]), INK, width=1, rows=self.leaves_under(children)
            ),
            *specimen_marks(xy[:n], self.specimens),
            *self.label_marks(xy[:, 0], xy[:, 1], Texts(xy[:n, 0], xy[:n, 1], self.specimens.names)),
        ]
        return Figure(
            Axis(self.distance),
            Axis(visible=False),
            tuple(marks),
            legend=group_keys(self.specimens),
            specimens=self.specimens,
            equal_scales=True,
            caption=_SUPPORT * (self.support is not None),
            height=1.3,
        )
