"""k-means, with all starts advancing together as one array."""

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.chance import seeded

_MOST_ROWS_SEARCHED = 2000  # beyond this the starts are tried on a sample, and the best goes on to all rows
_FINALISTS = 3
_RELOCATIONS = 4  # rounds in which one centre of the best partition is moved elsewhere
_CELLS_AT_ONCE = 1_000_000
_MOST_ROUNDS = 100


def k_means(points: Floats, clusters: int, starts: int, seed: int) -> Ints:
    """The partition with the least sum of squares that was found. `points` are centred, and enough of them differ."""
    random = seeded(seed, clusters)
    size = max(_MOST_ROWS_SEARCHED, 20 * clusters)
    sample = points[random.choice(len(points), size, replace=False)] if len(points) > size else points
    step = max(1, _CELLS_AT_ONCE // (len(sample) * clusters))

    def best_of(centres: Floats, rivals: list[Ints]) -> Ints:
        batches = (centres[done : done + step] for done in range(0, len(centres), step))
        labels = np.vstack([_settle(sample, batch, _MOST_ROUNDS // 10) for batch in batches])
        order = np.unique(_unexplained(sample, labels, clusters), return_index=True)[1]
        finalists = np.array([*rivals, *(_finish(sample, labels[index], clusters) for index in order[:_FINALISTS])])
        return np.asarray(finalists[_unexplained(sample, finalists, clusters).argmin()])

    seeds = [spread_centres(sample, clusters, min(step, starts - done), random) for done in range(0, starts, step)]
    best = best_of(np.vstack(seeds), [])
    # With many clusters, a good partition with one centre moved is a far better start than a fresh one.
    for _ in range(_RELOCATIONS if (tries := starts // _RELOCATIONS) else 0):
        centres = np.repeat(_centres(sample, best[None], clusters)[0], tries, axis=0)
        centres[np.arange(tries), np.arange(tries) % clusters] = random.choice(sample, tries)
        best = best_of(centres, [best])
    if sample is points:
        return best
    return _finish(points, nearest_centres(points, _centres(sample, best[None], clusters)[0])[0], clusters)


def _finish(points: Floats, labels: Ints, clusters: int) -> Ints:
    centres = _centres(points, labels[None], clusters)[0]
    return _move_singly(points, _settle(points, centres, _MOST_ROUNDS)[0], clusters)


def spread_centres(points: Floats, clusters: int, starts: int, random: np.random.Generator) -> Floats:
    """k-means++: starts x clusters x variables, each centre drawn with odds as its squared distance from the others."""
    chosen, nearest = [random.integers(len(points), size=starts)], np.full((starts, len(points)), np.inf)
    norms = (points * points).sum(axis=1)
    for _ in range(1, clusters):
        nearest = np.minimum(
            nearest, np.maximum(norms + norms[chosen[-1], None] - 2 * points[chosen[-1]] @ points.T, 0)
        )
        running = nearest.cumsum(axis=1)
        chosen.append((running < random.random((starts, 1)) * running[:, -1:]).sum(axis=1))
    return points[np.transpose(chosen)]


def nearest_centres(points: Floats, centres: Floats) -> Ints:
    """Starts x rows."""
    gaps = (-2 * centres).reshape(-1, points.shape[1]) @ points.T
    gaps += (centres * centres).sum(axis=2).reshape(-1, 1)
    gaps, clusters = gaps.reshape(*centres.shape[:2], -1), centres.shape[1]
    # Several times quicker than `argmin`, which is slow along any axis but the last, and along a short one.
    falling = np.arange(clusters, 0, -1, dtype=np.min_scalar_type(clusters))[:, None]
    return np.asarray(clusters - ((gaps == gaps.min(axis=1, keepdims=True)) * falling).max(axis=1), dtype=int)


def _centres(points: Floats, labels: Ints, clusters: int) -> tuple[Floats, Floats]:
    """With the clusters' sizes. An empty one lies at the mean of all."""
    return _means(_totals(points, labels, clusters))


def _totals(points: Floats, labels: Ints, clusters: int) -> Floats:
    """Starts x clusters x the sums of the variables, and then the size."""
    members = (labels[:, None] == np.arange(clusters)[:, None]).astype(float).reshape(-1, len(points))
    return np.column_stack([members @ points, members @ np.ones(len(points))]).reshape(len(labels), clusters, -1)


def _means(totals: Floats) -> tuple[Floats, Floats]:
    return totals[..., :-1] / np.maximum(totals[..., -1:], 1), totals[..., -1].copy()


def _unexplained(points: Floats, labels: Ints, clusters: int) -> Floats:
    """Rounded, so that partitions which differ only in their numbering are equal."""
    step = max(1, _CELLS_AT_ONCE // (len(points) * clusters))
    each = (_centres(points, labels[done : done + step], clusters) for done in range(0, len(labels), step))
    between = np.concatenate([(sizes * (centres * centres).sum(axis=2)).sum(axis=1) for centres, sizes in each])
    return np.asarray(1 - between / ((points * points).sum() or 1)).round(12)


def _settle(points: Floats, centres: Floats, rounds: int) -> Ints:
    """Lloyd's algorithm."""
    labels, moving, clusters = nearest_centres(points, centres), np.arange(len(centres)), centres.shape[1]
    before, totals = labels.copy(), _totals(points, labels, clusters)
    for left in reversed(range(rounds)):
        labels[moving] = moved = nearest_centres(points, _means(totals)[0])
        changes = moved != before
        going, rows = changes.any(axis=1), np.flatnonzero(changes.any(axis=0))
        if not (left and len(rows)):
            break
        if len(rows) > len(points) // 4:
            totals = _totals(points, moved[going], clusters)
        else:  # only the rows that changed are counted again
            gained, lost = (_totals(points[rows], each[:, rows][going], clusters) for each in (moved, before))
            totals = totals[going] + gained - lost
        moving, before = moving[going], moved[going]
    return labels


def _move_singly(points: Floats, labels: Ints, clusters: int) -> Ints:
    """Hartigan's rule: a row changes cluster if that lowers the sum of squares once both centres have shifted.

    It gets out of many places where Lloyd's algorithm stops, and fills any empty cluster.
    """
    norms = (points * points).sum(axis=1)
    least = 1e-12 * norms.mean()
    (centres,), (sizes,) = _centres(points, labels[None], clusters)

    across, every = np.vstack([points.T, norms, np.ones(len(points))]).copy(), np.arange(len(points))
    for _ in range(_MOST_ROUNDS):
        joining, leaving = sizes / (sizes + 1), (sizes > 1) * sizes / np.maximum(sizes - 1, 1)
        squared = np.column_stack([-2 * centres, np.ones(clusters), np.vecdot(centres, centres)]) @ across
        own = labels * len(points) + every
        saved = squared.take(own) * leaving.take(labels)
        squared *= joining[:, None]
        squared.ravel()[own] = np.inf
        restless = np.flatnonzero(saved - squared.min(axis=0) > least).tolist()
        for row in restless:  # each move shifts two centres, so the next row is judged anew
            offsets, old = points[row] - centres, labels[row]
            distances = np.vecdot(offsets, offsets)
            costs = distances * sizes / (sizes + 1)
            costs[old] = np.inf
            new = costs.argmin()
            if sizes[old] > 1 and distances[old] * sizes[old] / (sizes[old] - 1) - costs[new] > least:
                for cluster, change in ((old, -1), (new, 1)):
                    sizes[cluster] += change
                    centres[cluster] += change / sizes[cluster] * offsets[cluster]
                labels[row] = new
        if not len(restless):
            break
    return labels
