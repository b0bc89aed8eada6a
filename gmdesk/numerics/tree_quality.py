"""How well a tree and its cuts fit the distances, from one pass over them in memory linear in the rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.limits import require_memory
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.distances import Space
from gmdesk.numerics.hierarchy import cut_edges, layout
from gmdesk.numerics.partitions import silhouette_widths

_ROWS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class Cut:
    labels: Ints
    widths: Floats  # silhouettes
    explained: float  # the share of the sum of squares that lies between the clusters


@dataclass(frozen=True, eq=False)
class TreeQuality:
    cophenetic: float  # the correlation of distances with the heights at which pairs join; NaN if either is constant
    cuts: dict[int, Cut]


def tree_quality(space: Space, merges: Floats, counts: Sequence[int], progress: Progress = silent) -> TreeQuality:
    """`counts` are the numbers of clusters to try."""
    n, most = len(merges) + 1, max(counts)
    require_memory(32.0 * n * most, f"Cutting {n:,} rows into {most:,} clusters", "ask for fewer clusters")
    starts, sizes = layout(merges)
    # In the order of the leaves, every cluster of every cut is a run of the finest cut's clusters.
    ordered = replace(space, points=space.points[np.argsort(starts[:n])])
    edges = cut_edges(merges, starts, most)
    left, right = merges[:, :2].astype(int).T
    pairs, total = sizes[left] * sizes[right], n * (n - 1) / 2
    heights = merges[:, 2] - pairs @ merges[:, 2] / total
    # Two leaves join in the latest of the merges between the neighbours that lie from one to the other.
    merge_after = np.empty(n - 1, np.int32)
    merge_after[starts[right] - 1] = np.arange(n - 1)
    shift = float(ordered.between(slice(0, 1), slice(1, n)).mean())
    moments, sums, squares = np.zeros(3), np.zeros((most, n)), np.zeros((most, most))

    bounds = np.union1d(edges, [*range(0, n, _ROWS_AT_ONCE), n]).tolist()
    for start, end in pairwise(bounds):
        progress(1 - (1 - start / n) ** 2)
        cluster = int(np.searchsorted(edges, start, side="right")) - 1
        block = ordered.between(slice(start, end), slice(start, n))
        near = block[:, : end - start]
        near[:] = np.triu(near, 1)
        runs = np.maximum(edges[cluster:] - start, 0)
        sums[cluster:, start:end] += np.add.reduceat(block, runs, axis=1).T
        sums[cluster, start:] += block.sum(axis=0)
        squares[cluster, cluster:] += np.add.reduceat(np.einsum("ij,ij->j", block, block), runs)
        block -= shift
        for offset in range(end - start - 1):
            apart = near[offset, offset + 1 :]
            joins = heights.take(np.maximum.accumulate(merge_after[start + offset : end - 1]))
            moments += apart.sum(), apart @ apart, apart @ joins
        if end < n:
            far = block[:, end - start :]
            up_to_end = np.maximum.accumulate(np.pad(merge_after[start : end - 1], (0, 1))[::-1])[::-1]
            from_end = np.maximum.accumulate(merge_after[end - 1 :])
            # A row joins the leaves up to `reach` at its own merge, and those beyond at theirs.
            reach, beyond = np.searchsorted(from_end, up_to_end).tolist(), heights.take(from_end)
            for row, own, at in zip(far, heights.take(up_to_end), reach, strict=True):
                first = row[:at].sum()
                moments += first + row[at:].sum(), row @ row, own * first + row[at:] @ beyond[at:]

    spread = (moments[1] - moments[0] ** 2 / total) * (pairs @ heights**2)
    cophenetic = float(moments[2] / math.sqrt(spread)) if spread > 1e-24 * (total * shift**2) ** 2 else math.nan
    cuts = {}
    for count in counts:
        own_edges = cut_edges(merges, starts, count)
        runs, members = np.searchsorted(edges, own_edges), np.diff(own_edges, append=n)
        labels = np.repeat(np.arange(count), members)
        widths = silhouette_widths(np.add.reduceat(sums, runs).T, labels, members)
        within = np.add.reduceat(np.add.reduceat(squares, runs), runs, axis=1).diagonal() @ (1 / members)
        cuts[count] = Cut(labels[starts[:n]], widths[starts[:n]], float(1 - within / (squares.sum() / n)))
    return TreeQuality(cophenetic, cuts)
