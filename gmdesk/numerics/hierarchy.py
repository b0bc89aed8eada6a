"""Hierarchical clustering. A tree is SciPy's linkage matrix: two children, a height and a size per merge."""

import heapq
import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.lazy import fastcluster, spatial
from gmdesk.core.limits import require_memory
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.distances import Space

MOST_ROWS_FOR_TIE_RULE = 3000


@dataclass(frozen=True, eq=False)
class Tree:
    merges: Floats
    tied: bool = False  # some merge could as well have joined another pair


def agglomerate(space: Space, linkage: str, tie_rule: bool = True) -> Tree:
    n = len(space.points)
    if tie_rule and n <= MOST_ROWS_FOR_TIE_RULE and linkage != "single":
        distances = space.condensed()
        # Measurements in whole millimetres tie often, and then the order of merging changes the tree.
        if not np.diff(np.sort(distances)).all():
            return _merge_in_row_order(spatial.distance.squareform(distances), linkage)
    if linkage in ("ward", "centroid", "single") and space.is_euclidean:
        return Tree(fastcluster.linkage_vector(space.points - space.points.mean(axis=0), linkage))
    way_out = "Ward's method on Euclidean distances needs far less"
    require_memory(4.0 * n * n, f"Clustering {n:,} rows by {linkage} linkage", way_out)
    return Tree(fastcluster.linkage(space.condensed(), linkage, preserve_input=False))


def _merge_in_row_order(distances: Floats, linkage: str) -> Tree:
    """Joins the closest pair each time and, of equally close pairs, the one that comes first in the sheet."""
    n = len(distances)
    squared = linkage in ("ward", "centroid")
    if squared:
        distances **= 2
    np.fill_diagonal(distances, np.inf)
    nearest = distances.argmin(axis=1)
    gaps = distances[np.arange(n), nearest]
    sizes, nodes, merges, tied = np.ones(n), np.arange(n), np.empty((n - 1, 4)), False
    for step in range(n - 1):
        i = int(gaps.argmin())
        j, height = int(nearest[i]), gaps[i]
        to_i, to_j, both = distances[i], distances[j], sizes[i] + sizes[j]
        tied = tied or bool(height and np.count_nonzero((to_i == height) | (to_j == height)) > 2)
        if linkage == "complete":
            joined = np.maximum(to_i, to_j)
        elif linkage == "ward":  # Lance and Williams' updates
            joined = ((sizes[i] + sizes) * to_i + (sizes[j] + sizes) * to_j - sizes * height) / (both + sizes)
        else:
            shrinkage = sizes[i] * sizes[j] * height / both if linkage == "centroid" else 0
            joined = (sizes[i] * to_i + sizes[j] * to_j - shrinkage) / both
        merges[step] = *sorted((nodes[i], nodes[j])), math.sqrt(max(height, 0)) if squared else height, both
        distances[i] = distances[:, i] = joined
        distances[:, j] = gaps[j] = np.inf
        sizes[i], nodes[i], nearest[j] = both, n + step, -1
        changed = np.flatnonzero((nearest == i) | (nearest == j) | ((joined <= gaps) & (nearest >= 0)))
        nearest[changed] = distances[changed].argmin(axis=1)
        gaps[changed] = distances[changed, nearest[changed]]
    return Tree(merges, tied)


def divide(space: Space, progress: Progress = silent) -> Tree:
    """Divisive analysis (DIANA): the widest cluster is split, and its diameter is the height of the split."""
    distances = space.square(copies=3)
    n = len(distances)
    merges = np.empty((n - 1, 4))
    # Each waits with its diameter, its first row, its rows, and the place in `merges` that is to name it.
    waiting = [(-float(distances.max()), 0, np.arange(n), (-1, -1))]
    for step in range(n - 2, -1, -1):
        progress(1 - step / n)
        diameter, _, rows, place = heapq.heappop(waiting)
        if step < n - 2:
            merges[place] = n + step
        merges[step, 2:] = -diameter, len(rows)
        own = distances[np.ix_(rows, rows)]
        splinter = _splinter_group(own)
        for side, members in enumerate((splinter == splinter[0], splinter != splinter[0])):
            if len(part := rows[members]) == 1:
                merges[step, side] = part[0]
            else:
                heapq.heappush(waiting, (-float(own[np.ix_(members, members)].max()), int(part[0]), part, (step, side)))
    return Tree(merges)


def _splinter_group(distances: Floats) -> Bools:
    """The most remote row leaves, and others follow while one is on average nearer to those that left."""
    n, to_all = len(distances), distances.sum(axis=1)
    gone, to_gone = np.zeros(n, bool), np.zeros(n)
    row = int(to_all.argmax())
    for size in range(1, n):
        gone[row] = True
        to_gone += distances[row]
        if size == n - 1:
            break
        pull = np.where(gone, -np.inf, (to_all - to_gone) / (n - size - 1) - to_gone / size)
        row = int(pull.argmax())
        if pull[row] <= 0:
            break
    return gone


def layout(merges: Floats) -> tuple[Ints, Ints]:
    """Where in the row of leaves each node starts, and its number of leaves. No recursion: trees get deep."""
    n = len(merges) + 1
    sizes = [1] * n + merges[:, 3].astype(int).tolist()
    starts = [0] * (2 * n - 1)
    for node, (left, right) in zip(range(2 * n - 2, n - 1, -1), merges[::-1, :2].astype(int).tolist(), strict=True):
        starts[left], starts[right] = starts[node], starts[node] + sizes[left]
    return np.array(starts), np.array(sizes)


def cut_edges(merges: Floats, starts: Ints, clusters: int) -> Ints:
    """Where in the row of leaves each cluster starts once the last merges are undone. `starts` is from `layout`."""
    return np.sort(np.append(0, starts[merges[len(merges) + 1 - clusters :, 1].astype(int)]))
