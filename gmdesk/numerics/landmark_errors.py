"""Signs of digitising errors in the shapes of specimens. A missing landmark is NaN."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.lazy import spatial
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.consensus import (
    ROUNDING,
    consensus,
    fit_onto,
    lengths,
    mean_shape,
    medians,
    present,
    resistant_fit,
)
from gmdesk.numerics.mirroring import reflected
from gmdesk.numerics.pca import principal_axes

FEWEST_TO_JUDGE = 5  # specimens, for telling what is usual
STRAY_LIMIT = 6.0  # times a landmark's usual deviation
_SWAP_CANDIDATES, _MOST_SWAPS, _NEIGHBOURS = 14, 8, 4

Swap = tuple[int, int]
Sliders = Sequence[tuple[int, int, int]]


@dataclass(frozen=True, eq=False)
class Inspection:
    """Swaps and mirror images are put right before anything else is judged, so each error is reported once."""

    mean: Floats
    own_means: Floats  # for each specimen, the mean that it is compared with
    usable: Bools  # specimens that could be fitted; the others are NaN or False below
    mirrored: Bools
    swaps: dict[int, list[Swap]]  # by specimen, in the order in which to make them
    fitted: Floats  # the specimens as they are, on the mean
    distances: Floats  # as they are
    corrected_distances: Floats
    limits: Floats  # each specimen's; NaN where too few specimens tell what is usual
    straying: Floats  # specimens x landmarks, in multiples of the usual deviation

    @property
    def outlying(self) -> Bools:
        return np.asarray(self.corrected_distances > self.limits)


def inspect(coordinates: Floats, codes: Ints, progress: Progress = silent, sliders: Sliders = ()) -> Inspection:
    """Specimens of a group that is large enough are compared with its own mean; a code of -1 is no group."""
    n = len(coordinates)
    rough = consensus(coordinates, resistant=True)
    rows, mean = np.flatnonzero(rough.usable), rough.mean
    fitted, straying = np.full(coordinates.shape, np.nan), np.full(coordinates.shape[:2], np.nan)
    own_means = fitted.copy()
    distances, corrected_distances, limits = np.full((3, n), np.nan)
    mirrored, swaps = rough.mirrored.copy(), {}
    if len(rows):
        given = np.where(present(mean)[:, None], coordinates[rows], np.nan)
        found = _find_swaps(mean, reflected(given, mirrored[rows]), sliders, progress) if len(rows) > 2 else {}
        corrected = given.copy()
        for row, pairs in found.items():
            swaps[int(rows[row])], corrected[row] = pairs, swapped(given[row], pairs)
            mirrored[rows[row]] = fit_onto(mean, corrected[[row]], reflect=0.5).reflected[0]
        corrected = reflected(corrected, mirrored[rows])
        mean = mean_shape(corrected)
        means, grouped, shrinkage = _own_means(mean, corrected, codes[rows])
        distances[rows] = fit_onto(means, given).distances
        corrected_distances[rows] = fit_onto(means, corrected).distances
        placed = resistant_fit(means, corrected)
        fitted[rows], own_means[rows] = placed, means
        for row, pairs in found.items():
            fitted[rows[row]] = swapped(placed[row], pairs[::-1])
        if mirrored.any():
            fitted[mirrored] = fit_onto(own_means[mirrored], coordinates[mirrored]).fitted
        if len(rows) >= FEWEST_TO_JUDGE:
            limits[rows] = distance_limit(fit_onto(mean, corrected).distances)
            if grouped.any():
                within = corrected_distances[rows[grouped]] / shrinkage[grouped]
                limits[rows[grouped]] = distance_limit(within) * shrinkage[grouped]
            straying[rows] = _straying(mean, placed - means)
    return Inspection(
        mean, own_means, rough.usable, mirrored, swaps, fitted, distances, corrected_distances, limits, straying
    )


def swapped(points: Floats, pairs: list[Swap]) -> Floats:
    points = points.copy()
    for a, b in pairs:
        points[[a, b]] = points[[b, a]]
    return points


def distance_limit(distances: Floats) -> float:
    """Tukey's upper fence on the logarithms, as distances are skewed; and never below twice the median."""
    lower, middle, upper = np.quantile(np.log(np.maximum(distances, ROUNDING)), [0.25, 0.5, 0.75])
    return float(np.exp(max(upper + 1.5 * (upper - lower), middle + np.log(2))))


def _own_means(mean: Floats, coordinates: Floats, codes: Ints) -> tuple[Floats, Bools, Floats]:
    """Each specimen's mean, whether that is its group's, and how much nearer it lies for being part of it."""
    means, shrinkage = np.tile(mean, (len(codes), 1, 1)), np.ones(len(codes))
    for code in np.unique(codes[codes >= 0]):
        if (size := (own := codes == code).sum()) >= FEWEST_TO_JUDGE:
            found = fit_onto(mean, mean_shape(coordinates[own])[None]).fitted[0]
            means[own], shrinkage[own] = np.where(np.isnan(found), mean, found), np.sqrt(1 - 1 / size)
    return means, shrinkage < 1, shrinkage


def _straying(mean: Floats, residuals: Floats) -> Floats:
    """A landmark strays if it is far from its place, and the other landmarks did not move with it."""
    known = np.flatnonzero(present(mean))
    scores = plain = _times_usual(lengths(residuals))
    if len(known) > 2 * _NEIGHBOURS:
        nearest = np.zeros((len(mean), _NEIGHBOURS), int)
        found = np.asarray(spatial.KDTree(mean[known]).query(mean[known], _NEIGHBOURS + 1)[1])
        nearest[known] = known[found[:, 1:]]
        apart = np.stack([lengths(residuals - residuals[:, each]) for each in nearest.T])
        scores = np.fmin(scores, medians(np.stack(list(map(_times_usual, apart))), 0))
    # Where specimens differ much, as species do, only the way that landmarks vary together shows an error.
    rows = np.flatnonzero(present(residuals[:, known]).all(axis=1))
    if len(rows) >= 2 * FEWEST_TO_JUDGE:
        own = residuals[np.ix_(rows, known)]
        odd = _times_usual(_unforeseen(own, np.zeros(len(rows), bool)))
        odd = _times_usual(_unforeseen(own, odd.max(axis=1) > 4))  # so that errors do not pass for variation
        worst = odd.argmax(axis=1)  # an error also makes the landmarks that vary with it look odd
        at = rows, known[worst]
        scores[at] = np.maximum(scores[at], np.where(plain[at] > 2, odd.max(axis=1), 0))
    return scores


def _unforeseen(residuals: Floats, ignored: Bools) -> Floats:
    """In proportion to how far each landmark is from where the rest predict it, by the other specimens' covariance."""
    flat = residuals.reshape(len(residuals), -1)
    ignored = ignored & (ignored.mean() < 0.5)
    flat = flat - flat[~ignored].mean(axis=0)
    singular, axes = principal_axes(flat[~ignored], min(int((~ignored).sum()) - 1, flat.shape[1]))
    ridge = max(0.5 * (singular**2).sum() / min(flat.shape), ROUNDING**2)
    scores, shrunk = flat @ axes, 1 / (singular**2 + ridge)
    rest = flat - (scores * singular**2 * shrunk) @ axes.T
    rest[~ignored] /= 1 - scores[~ignored] ** 2 @ shrunk[:, None]  # as if each were left out of the covariance
    return lengths(rest.reshape(residuals.shape))


def _times_usual(deviations: Floats) -> Floats:
    """Against the landmark's median deviation, and the specimen's own where that is unusual all over."""
    usual, known = medians(deviations, 0), (~np.isnan(deviations)).sum(axis=0)
    overall = medians(usual, 0)
    # Few specimens tell little of one landmark, and some landmarks hardly vary, so all the others have a say.
    usual = np.fmax((known * usual + 5 * overall) / (known + 5), overall / 2)
    scores = deviations / np.fmax(usual, ROUNDING)
    return np.asarray(scores / np.fmax(medians(scores, 1), 1)[:, None])


def _find_swaps(mean: Floats, coordinates: Floats, sliders: Sliders, progress: Progress) -> dict[int, list[Swap]]:
    fitted = resistant_fit(mean, coordinates)
    misfit = lengths(fitted - mean)
    usual = np.fmax(medians(misfit, 0), ROUNDING)
    scores = np.nan_to_num(misfit / usual)
    found = {}
    for row in np.flatnonzero((scores.max(axis=1) > 2.5) & (present(fitted).sum(axis=1) > mean.shape[1] + 1)).tolist():
        progress(row / len(fitted))
        pairs = _best_swaps(mean, fitted[row], usual)
        while pairs and (kept := _smoothing(fitted[row], _convincing(mean, fitted, row, pairs), sliders)) != pairs:
            pairs = kept
        if pairs:
            found[row] = pairs
    return found


def _best_swaps(mean: Floats, points: Floats, usual: Floats) -> list[Swap]:
    """One exchange after another, while that brings the specimen nearer to the mean."""
    has = np.flatnonzero(present(points))
    own, onto = (each[has] - each[has].mean(axis=0) for each in (points, mean))
    own, onto = own / np.linalg.norm(own), onto / np.linalg.norm(onto)
    pairs: list[Swap] = []
    for _ in range(_MOST_SWAPS):
        misfit = lengths(fit_onto(onto, own[None], reflect=0.5).fitted[0] - onto)
        worst = np.union1d(*(np.argsort(-each)[:_SWAP_CANDIDATES] for each in (misfit, misfit / usual[has])))
        a, b = (np.append(worst[each], 0) for each in np.triu_indices(len(worst), 1))  # the last changes nothing
        # An exchange changes the cross-product matrix by one outer product.
        cross = own.T @ onto - (own[a] - own[b])[:, :, None] * (onto[a] - onto[b])[:, None]
        singular = np.linalg.svd(cross, compute_uv=False)
        left = 1 - singular.sum(axis=1)
        cost = np.where(np.linalg.det(cross) < 0, np.minimum(left + 2 * singular[:, -1], 2 * left), left)
        if cost[best := int(cost.argmin())] >= cost[-1] - 1e-12:
            break
        own = swapped(own, [(a[best], b[best])])
        pairs.append((int(has[a[best]]), int(has[b[best]])))
    return pairs


def _convincing(mean: Floats, fitted: Floats, row: int, pairs: list[Swap]) -> list[Swap]:
    """The exchanges that move both points nearer their places, and the line between them from odd to ordinary."""
    after = fit_onto(mean, swapped(fitted[row], pairs)[None], reflect=0.5).fitted[0]
    before = swapped(after, pairs[::-1])
    kept = []
    for a, b in pairs:
        line = mean[a] - mean[b]
        usual = max(float(medians(lengths(np.delete(fitted[:, a] - fitted[:, b], row, axis=0) - line), 0)), ROUNDING)
        was, now = (float(lengths(each[a] - each[b] - line)) for each in (before, after))
        off_before, off_after = (lengths(each[[a, b]] - mean[[a, b]]) for each in (before, after))
        if was > 5 * usual and now < was / 2.5 and (off_after**2).sum() < (off_before**2).sum() / 3:
            kept.append((a, b))
    return kept


def _smoothing(points: Floats, pairs: list[Swap], sliders: Sliders) -> list[Swap]:
    """A swapped semilandmark kinks its curve. On a smooth curve it is merely far along, however odd its place."""
    moved, on_curves = set(np.ravel(pairs).tolist()), {slider[1] for slider in sliders}
    if moved.isdisjoint(on_curves):
        return pairs
    before, point, after = np.array([each for each in sliders if not moved.isdisjoint(each)]).T
    was, now = (np.nansum((own[before] - 2 * own[point] + own[after]) ** 2) for own in (points, swapped(points, pairs)))
    return pairs if now < was / 2 else [pair for pair in pairs if on_curves.isdisjoint(pair)]


def coinciding(points: Floats) -> list[tuple[int, ...]]:
    """The sets of a specimen's landmarks that are in exactly one place."""
    has = np.flatnonzero(present(points))
    order = has[np.lexsort(points[has].T)]
    same = (points[order[1:]] == points[order[:-1]]).all(axis=1)
    if not same.any():
        return []
    runs = np.split(order, np.flatnonzero(~same) + 1)
    return sorted(tuple(sorted(run.tolist())) for run in runs if len(run) > 1)


def sizes_on(mean: Floats, coordinates: Floats) -> Floats:
    """Centroid sizes. That of an incomplete specimen is scaled up by what its landmarks hold of the mean's."""
    return np.asarray(1 / lengths(fit_onto(mean, coordinates).maps[:, 0]))


def odd_sizes(sizes: Floats) -> Bools:
    """Sizes that lie far out, or beyond a threefold gap from the bulk of the sample. NaN is no size."""
    odd = np.zeros(len(sizes), bool)
    rows = np.flatnonzero(sizes > 0)
    if len(rows) > 1:
        rows = rows[np.argsort(sizes[rows], kind="stable")]
        logs = np.log(sizes[rows])
        cluster = np.append(0, np.cumsum(np.diff(logs) > np.log(3)))
        bulk = cluster == np.bincount(cluster).argmax()
        away = np.abs(logs - np.median(logs[bulk]))
        far = away > max(np.log(2.2), 7 * float(np.median(away[bulk])))
        odd[rows] = ~bulk | (far & (len(rows) >= FEWEST_TO_JUDGE))
    return odd
