"""Agglomerative clustering. A tree is SciPy's linkage matrix: two children, a height and a size per merge."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.lazy import fastcluster, spatial
from gmdesk.core.limits import require_memory
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.distances import Space

MOST_ROWS_FOR_TIE_RULE = 3000


@dataclass(frozen=True, eq=False)
class Tree:
    merges: Floats
    tied: bool = False  # some merge could as well have joined another pair


def agglomerate(space: Space, linkage: str) -> Tree:
    n = len(space.points)
    if n <= MOST_ROWS_FOR_TIE_RULE and linkage != "single":
        distances = space.condensed()
        # Measurements in whole millimetres tie often, and then the order of merging changes the tree.
        if not np.diff(np.sort(distances)).all():
            return _merge_in_row_order(spatial.distance.squareform(distances), linkage)
    if linkage in ("ward", "centroid", "single") and space.is_euclidean:
        return Tree(fastcluster.linkage_vector(space.points - space.points.mean(axis=0), linkage))
    require_memory(4.0 * n * n, f"Clustering {n:,} rows by {linkage} linkage", "Ward's method needs far less")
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


def layout(merges: Floats) -> tuple[Ints, Ints]:
    """Where in the row of leaves each node starts, and its number of leaves. No recursion: trees get deep."""
    n = len(merges) + 1
    sizes = [1] * n + merges[:, 3].astype(int).tolist()
    starts = [0] * (2 * n - 1)
    for node, (left, right) in zip(range(2 * n - 2, n - 1, -1), merges[::-1, :2].astype(int).tolist(), strict=True):
        starts[left], starts[right] = starts[node], starts[node] + sizes[left]
    return np.array(starts), np.array(sizes)


def cophenetic_correlation(space: Space, merges: Floats, progress: Progress = silent) -> float:
    """Between the distances and the heights at which pairs join, in memory linear in the rows."""
    n = len(merges) + 1
    starts, sizes = layout(merges)
    ordered = replace(space, points=space.points[np.argsort(starts[:n])])
    left, right = merges[:, :2].astype(int).T
    pairs, heights = sizes[left] * sizes[right], merges[:, 2]
    total = n * (n - 1) / 2
    heights = heights - pairs @ heights / total
    # Two leaves join in the latest of the merges between the neighbours that lie from one to the other.
    merge_after = np.empty(n - 1, np.int32)
    merge_after[starts[right] - 1] = np.arange(n - 1)
    shift = float(ordered.between(slice(0, 1), slice(1, n)).mean())
    sums = np.zeros(3)
    for start in range(0, n - 1, 64):
        progress(1 - (1 - start / n) ** 2)
        block = ordered.between(slice(start, min(start + 64, n - 1)), slice(start + 1, n))
        block -= shift
        for offset, row in enumerate(block):
            apart = row[offset:]
            sums += (
                apart.sum(),
                apart @ apart,
                apart @ heights.take(np.maximum.accumulate(merge_after[start + offset :])),
            )
    spread = (sums[1] - sums[0] ** 2 / total) * (pairs @ heights**2)
    return float(sums[2] / math.sqrt(spread)) if spread > 1e-24 * (total * shift**2) ** 2 else math.nan
