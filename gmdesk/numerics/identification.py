"""Which reference group a specimen is most like, how sure that is, and whether it is like any."""

from dataclasses import dataclass, replace

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import special
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.discriminant import Discriminant, fit_discriminant, group_means, leave_one_out, orthonormal_scores
from gmdesk.numerics.incomplete import SHAPE, Reference, Shared

INDETERMINATE, UNLIKE = -1, -2
FEWEST_IN_GROUP = 2  # so that one can be left out
_LEAST_PIVOT = 1e-5  # the share of a variable's variance that is its own, below which squaring the data loses digits


@dataclass(frozen=True, eq=False)
class Comparison:
    """The model for one set of variables."""

    shared: Shared
    groups: Ints  # those that have enough rows with these variables
    codes: Ints  # of the shared rows, into `groups`
    model: Discriminant

    @property
    def dimensions(self) -> int:
        return int(self.model.whitening.shape[1])

    @property
    def df(self) -> int:
        return len(self.codes) - len(self.groups)

    def squared_distances(self, raw: Floats) -> Floats:
        return self.model.squared_distances(self.shared.variables_of(raw))

    def f_typicality(self, squared: Floats) -> Floats:
        """Exact for a new member of a normal population, since it allows for the error of mean and covariance."""
        return np.asarray(special.fdtrc(self.dimensions, self._df2, squared * self._f_per_squared))

    def typical(self, squared: Floats, level: float) -> Bools:
        return np.asarray(squared * self._f_per_squared <= special.fdtri(self.dimensions, self._df2, 1 - level))

    @property
    def _df2(self) -> int:
        return self.df - self.dimensions + 1

    @property
    def _f_per_squared(self) -> Floats:
        sizes = self.model.sizes
        return np.asarray(sizes / (sizes + 1) * self._df2 / (self.df * self.dimensions))


@dataclass(frozen=True, eq=False)
class Validation:
    """What leaving each reference row out says of a model."""

    right: Ints  # in each group
    own_squared: Floats  # from each row to its own group
    tempering: float


def compare(reference: Reference, codes: Ints, has: Bools) -> Comparison | None:
    """None where fewer than two groups have enough rows with these columns, or they do not vary."""
    rows = reference.rows_with(has)
    enough = np.bincount(codes[rows], minlength=codes.max() + 1) >= FEWEST_IN_GROUP
    if enough.sum() < 2:
        return None
    rows = rows[enough[codes[rows]]]
    shared, own = reference.shared(has, rows), (np.cumsum(enough) - 1)[codes[rows]]
    model = None if shared.sets else _with_every_variable(shared.values, own)
    try:
        return Comparison(shared, np.flatnonzero(enough), own, model or _with_every_dimension(shared, own))
    except InputError:
        return None


def _with_every_variable(values: Floats, codes: Ints, least_pivot: float = _LEAST_PIVOT) -> Discriminant | None:
    """The plain model, wherever it can be validated. `fit_discriminant` would reduce the variables sooner."""
    sizes = np.bincount(codes)
    df = len(codes) - len(sizes)
    if not 0 < values.shape[1] < df:
        return None
    means = group_means(values, codes, len(sizes))
    within = values - means.T.take(codes, axis=1).T
    products = within.T @ within
    spread = np.sqrt(products.diagonal())
    if (spread <= 1e-7 * np.abs(means).max(axis=0)).any():
        return None
    try:
        root = np.linalg.cholesky(products / spread / spread[:, None])
    except np.linalg.LinAlgError:
        return None
    if root.diagonal().min() ** 2 < least_pivot:
        return None
    whitening = np.linalg.inv(root).T * np.sqrt(df) / spread[:, None]
    mean = sizes @ means / len(codes)
    return Discriminant(mean, whitening, (means - mean) @ whitening, sizes, len(spread), None)


def _with_every_dimension(shared: Shared, codes: Ints) -> Discriminant:
    """For redundant variables. Shapes often have nearly too many dimensions, and are then better reduced."""
    if shared.one_unit and np.ptp(shared.values, axis=0).max() < 1e-12:
        raise InputError("All specimens have the same shape.")
    if any(kind == SHAPE for kind, _, _ in shared.sets):
        return fit_discriminant(shared.values, codes, shared.one_unit)
    mean, basis, scores = orthonormal_scores(shared.values, shared.one_unit)
    if model := _with_every_variable(scores, codes, 1e-11):
        return replace(model, mean=mean, whitening=basis @ model.whitening)
    return fit_discriminant(shared.values, codes, shared.one_unit)


def validate(comparison: Comparison, progress: Progress = silent) -> Validation:
    shared, codes, sizes = comparison.shared, comparison.codes, comparison.model.sizes
    squared = np.ascontiguousarray(leave_one_out(comparison.model, shared.values, codes, shared.one_unit, progress).T)
    own, nearest = squared[codes, np.arange(len(codes))], squared.min(axis=0)
    squared -= nearest
    right = np.bincount(codes[own == nearest], minlength=len(sizes))
    return Validation(right, own, tempering(squared, own - nearest, 1 / sizes[codes]))


def tempering(excess: Floats, own_excess: Floats, weights: Floats) -> float:
    """The factor on the log odds, from 0 to 1, under which the left-out rows' true groups are likeliest.

    `excess` is groups x rows of D² beyond that of the nearest group. The weights make the priors equal.
    The likelihood is concave, so Newton's steps only need keeping inside a bracket.
    """
    observed = weights @ own_excess
    odds, ones, largest = np.empty_like(excess), np.ones(len(excess)), excess.max()
    low, high, factor = -1.0, 1.0, 1.0
    for _ in range(100):
        np.multiply(excess, -factor / 2, out=odds)
        if factor * largest > 400:  # numbers that underflow are slow
            np.maximum(odds, -200, out=odds)
        total = ones @ np.exp(odds, out=odds)
        odds *= excess
        mean = ones @ odds / total
        slope = weights @ mean - observed
        if (factor == 1 and slope >= 0) or (factor == 0 and slope <= 0):
            break
        curvature = weights @ (np.einsum("gn,gn->n", odds, excess) / total - mean * mean) / 2
        low, high = (factor, high) if slope > 0 else (low, factor)
        step = float(slope / curvature) if abs(slope) < 2 * curvature else -2.0
        if abs(step) < 1e-5 * factor:  # the next one would be about its square
            return min(1, factor + step)
        proposed = max(0.0, factor + step)
        factor = proposed if low < proposed < high else (max(low, 0) + high) / 2
    return factor


def posteriors(squared: Floats, factor: float = 1) -> Floats:
    """With equal priors."""
    odds = np.exp(-factor / 2 * (squared - squared.min(axis=1, keepdims=True)))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def rank_typicality(squared: Floats, own_squared: Floats, codes: Ints) -> Floats:
    """The share of each group that lies at least as far out when left out, counting the specimen itself."""
    sizes = np.bincount(codes)
    groups = np.split(own_squared[np.argsort(codes, kind="stable")], np.cumsum(sizes)[:-1])
    nearer = np.array([np.sort(own).searchsorted(wanted) for own, wanted in zip(groups, squared.T, strict=True)])
    return np.asarray((sizes - nearer.T + 1) / (sizes + 1))


def size_needed(posterior: float) -> float:
    """Even if all of N left-out rows are right, the next is so only with probability (N + 1) / (N + 2).

    So a posterior of 0.95 needs 9 in each of two groups. From there on, the tempering can be relied on.
    """
    wanted = min(posterior, 0.95)
    return round((2 * wanted - 1) / (1 - wanted) / 2, 9)


def too_small(comparison: Comparison, squared: Floats, posterior: float) -> Bools:
    """By the harmonic mean size of each specimen's two nearest groups, which sets the error of their difference."""
    first, second = comparison.model.sizes[np.argpartition(squared, 1, axis=1)[:, :2]].T
    return np.asarray(2 * first * second < size_needed(posterior) * (first + second))


def verdicts(comparison: Comparison, squared: Floats, factor: float, posterior: float, typicality: float) -> Ints:
    """A reference group's code, INDETERMINATE or UNLIKE."""
    rows, nearest, typical = np.arange(len(squared)), squared.argmin(axis=1), comparison.typical(squared, typicality)
    sure = (posteriors(squared, factor)[rows, nearest] >= posterior) & typical[rows, nearest] & (factor > 0)
    sure &= ~too_small(comparison, squared, posterior)
    return np.where(sure, comparison.groups[nearest], np.where(typical.any(axis=1), INDETERMINATE, UNLIKE))
