"""Linear discriminant analysis and canonical variates, with exact leave-one-out."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.limits import require_time
from gmdesk.core.parallel import in_parallel
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.describe import centre, is_definite
from gmdesk.numerics.fold_components import FoldComponents
from gmdesk.numerics.pca import largest_signs, principal_axes

_TOLERANCE = 1e-7  # on singular values of standardised data
NO_VARIATION = "The specimens do not vary within their groups, so there is nothing to discriminate by."


@dataclass(frozen=True, eq=False)
class Discriminant:
    mean: Floats
    whitening: Floats  # variables x dimensions; makes the pooled covariance (divisor n - g) the identity
    centroids: Floats  # groups x dimensions, whitened
    sizes: Ints
    within_rank: int
    components: int | None  # the principal components that stood in for too many variables
    shrinkage: float = 0

    def whiten(self, values: Floats) -> Floats:
        return (values - self.mean) @ self.whitening

    def squared_distances(self, values: Floats) -> Floats:
        """Mahalanobis D² from each row to each group."""
        return self.squared_from_whitened(self.whiten(values))

    def squared_from_whitened(self, z: Floats) -> Floats:
        squared = z @ (-2 * self.centroids.T)
        squared += np.einsum("np,np->n", z, z)[:, None]
        squared += (self.centroids**2).sum(axis=1)
        return np.asarray(np.maximum(squared, 0, out=squared))


@dataclass(frozen=True, eq=False)
class CanonicalVariates:
    eigenvalues: Floats  # of W⁻¹B, as sums of squares
    coefficients: Floats  # variables x variates; scores have pooled variance 1


def group_means(values: Floats, codes: Ints, groups: int) -> Floats:
    members = (codes == np.arange(groups)[:, None]).astype(float)
    return np.asarray(members @ values / members.sum(axis=1, keepdims=True))


def orthonormal_scores(values: Floats, one_unit: bool, most: int | None = None) -> tuple[Floats, Floats, Floats]:
    """The mean, and the directions and scores of the principal components, scaled to sums of squares of 1."""
    mean, centred = centre(values)
    sd = np.ones(values.shape[1]) if one_unit else centred.std(axis=0)
    sd[sd == 0] = 1
    centred /= sd
    singular, basis = principal_axes(centred, min(centred.shape[1], len(values) - 1, most or len(values)), _TOLERANCE)
    basis = basis / singular
    return mean, basis / sd[:, None], centred @ basis


def fit_discriminant(
    values: Floats, codes: Ints, one_unit: bool = False, spare_df: int = 1, in_fold: bool = False
) -> Discriminant:
    """Redundant variables are harmless. Where there are too many to estimate their covariance within groups,
    the leading principal components stand in: half as many as there are degrees of freedom.

    `one_unit` says that the variables share a unit, as shape coordinates do, and are not to be standardised.
    `spare_df` is what validation will take away, so that the model and its folds are reduced alike.
    `in_fold`, the rank is not followed beyond where reduction is certain: the last components cost most.
    """
    sizes = np.bincount(codes)
    df = len(values) - len(sizes)
    bearable = bearable_rank(df - spare_df)
    mean, basis, scores = orthonormal_scores(values, one_unit, max(bearable + 1, df // 2, 1) if in_fold else None)
    means = group_means(scores, codes, len(sizes))
    within, rank = scores - means[codes], scores.shape[1]
    # The scores are orthonormal, so all variation lies within groups except along the group means.
    along = within @ np.linalg.qr(means.T).Q
    within_rank = rank - int(np.count_nonzero(np.linalg.eigvalsh(along.T @ along) <= 1e-13))
    components = None
    if rank > bearable or within_rank < rank:
        components = max(1, min(within_rank, df // 2))
        basis, means, within = basis[:, :components], means[:, :components], within[:, :components]
    shares, axes = np.linalg.eigh(within.T @ within)
    varying = shares > 1e-13
    if not varying.any():
        raise InputError(NO_VARIATION)
    sphering = axes[:, varying] * np.sqrt(df / shares[varying])
    return Discriminant(mean, basis @ sphering, means @ sphering, sizes, within_rank, components)


def bearable_rank(df: int) -> int:
    """With the last tenth of the degrees of freedom used up, even groups far apart are confused."""
    return df - df // 10


def fit_shrunken(values: Floats, codes: Ints, one_unit: bool, amount: float | None) -> Discriminant:
    """Moves the pooled covariance `amount` of the way to its diagonal or, with `one_unit`, to its mean variance.

    Without an amount, Ledoit and Wolf's estimate of the best one is used.
    """
    sizes = np.bincount(codes)
    (n, p), df = values.shape, len(values) - len(sizes)
    mean, centred = centre(values)
    total = (centred * centred).sum(axis=0)
    squares = ((centred - group_means(centred, codes, len(sizes))[codes]) ** 2).sum(axis=0)
    if not (varying := squares > 1e-13 * total).any():
        raise InputError(NO_VARIATION)
    sd = np.ones(p) if one_unit else np.where(varying, np.sqrt(squares), np.inf)
    # What lies outside the span of the rows is equally far from every group, so no p x p matrix is needed.
    basis = principal_axes(centred / sd, min(p, n - 1), _TOLERANCE)[1] / sd[:, None]
    scores = centred @ basis
    means = group_means(scores, codes, len(sizes))
    within = scores - means[codes]
    roots, axes = np.linalg.eigh(within.T @ within)
    if amount is None:
        spread = (roots**2).sum() - roots.sum() ** 2 / p
        noise = ((within * within).sum(axis=1) ** 2).sum() - (roots**2).sum() / n
        amount = float(np.clip(noise / spread, 1e-9, 1)) if spread > 1e-12 * roots.sum() ** 2 else 1.0
    sphering = axes * np.sqrt(df / ((1 - amount) * np.maximum(roots, 0) + amount * roots.sum() / p))
    rank = int(np.count_nonzero(roots > 1e-13 * roots[-1]))
    return Discriminant(mean, basis @ sphering, means @ sphering, sizes, rank, None, amount)


def canonical_variates(model: Discriminant) -> CanonicalVariates:
    """Groups weigh by their size, whatever the priors."""
    groups, n = len(model.sizes), int(model.sizes.sum())
    _, singular, axes = np.linalg.svd(np.sqrt(model.sizes)[:, None] * model.centroids, full_matrices=False)
    kept = max(1, min(groups - 1, int(np.count_nonzero(singular > _TOLERANCE * singular[0]))))
    directions = axes[:kept].T
    signs = rising_signs(model.centroids @ directions)
    return CanonicalVariates(singular[:kept] ** 2 / (n - groups), model.whitening @ directions * signs)


def rising_signs(mean_scores: Floats) -> Floats:
    """For each axis, the sign with which the last group scores higher than the first: a rule that needs no unit."""
    contrast = mean_scores[-1] - mean_scores[0]
    return np.where(np.abs(contrast) > 1e-9, np.sign(contrast), largest_signs(mean_scores))


def leave_one_out(
    model: Discriminant, values: Floats, codes: Ints, one_unit: bool = False, progress: Progress = silent
) -> Floats:
    """D² from each row to each group under the model fitted without that row."""
    n, rows = len(values), np.arange(len(values))
    df = n - len(model.sizes)
    z = model.whiten(values)
    squared = model.squared_from_whitened(z)
    refit = rows
    if model.components is None:
        # Removing a row changes the covariance by rank one (Sherman-Morrison).
        own = z - model.centroids[codes]
        own_squared = np.einsum("np,np->n", own, own)
        inflation = model.sizes[codes] / (model.sizes[codes] - 1)
        remaining = 1 - inflation * own_squared / df
        refit = np.flatnonzero(remaining < 1e-6)  # the row alone gave the covariance one of its dimensions
        remaining[refit] = 1
        cross = np.einsum("np,np->n", own, z)[:, None] - own @ model.centroids.T
        squared += (inflation / df / remaining)[:, None] * cross**2
        squared[rows, codes] = inflation**2 * own_squared / remaining
        squared *= (df - 1) / df
    if not len(refit):
        return squared
    if one_unit:  # a rotation onto the components changes no distance, and makes each refit cheaper
        values = _component_scores(values)
    kept, folds = (df - 1) // 2, FoldComponents(values, one_unit)
    # With so high a rank, every fold is sure to keep just so many components.
    sure = model.within_rank - 1 > bearable_rank(df - 1) >= kept + len(model.sizes) and kept > 0
    downdated = sure and one_unit and any(folds.without(row, kept) is not None for row in refit[:3])
    require_refits(len(refit), values, kept if downdated else None)

    def fit_without(row: int) -> None:
        if sure and (scores := folds.without(row, kept)) is not None:
            squared[row] = _squared_from_scores(scores[rows != row], codes[rows != row], scores[row])
            return
        without = fit_discriminant(values[rows != row], codes[rows != row], one_unit, spare_df=0, in_fold=True)
        squared[row] = without.squared_distances(values[[row]])[0]

    in_parallel(fit_without, refit.tolist(), len(refit), progress)
    return squared


def _component_scores(values: Floats) -> Floats:
    centred = centre(values)[1]
    return centred @ principal_axes(centred, min(values.shape[1], len(values) - 1))[1]


def _squared_from_scores(scores: Floats, codes: Ints, new: Floats) -> Floats:
    """D² to each group. Orthonormal scores need no sphering, except along the group means."""
    means = group_means(scores, codes, int(codes.max()) + 1)
    span = np.linalg.qr(means.T).Q
    along = scores @ span - (means @ span)[codes]
    shares, axes = np.linalg.eigh(along.T @ along)
    inside = (new - means) @ span
    outside = new - means - inside @ span.T
    squared = np.vecdot(outside, outside) + (inside @ axes) ** 2 @ (1 / np.where(shares > 1e-13, shares, np.inf))
    return np.asarray((len(scores) - len(means)) * squared)


def require_refits(times: int, values: Floats, downdated: int | None = None) -> None:
    """Of a model whose principal components are found again for each row that is left out, or so many `downdated`."""
    n, least = len(values), min(values.shape)
    each = 1e-10 * least**2 * (max(values.shape) + 2 * least)
    if downdated is not None:
        each = downdated * least * (7e-11 * n + 4e-8)
    require_time(times * each, f"Leaving out each of {n:,} rows", "use k-fold validation")


def foresee_refits(values: Floats, one_unit: bool, bearable: int, downdated: int | None = None) -> None:
    """Refuses them before the first fit, where a far quicker test shows that the rank is more than `bearable`."""
    try:
        require_refits(len(values), values, downdated)
    except InputError:
        centred = centre(values)[1]
        centred /= 1 if one_unit else np.maximum(centred.std(axis=0), 1e-300)
        some = centred[: bearable + 1]
        if bearable < min(values.shape) and is_definite(some @ some.T - 1e-12 * np.sum(centred**2) * np.eye(len(some))):
            raise


def confusion_matrix(true: Ints, predicted: Ints, groups: int) -> Ints:
    return np.bincount(true * groups + predicted, minlength=groups * groups).reshape(groups, groups)
