"""Linear discriminant analysis and canonical variates, with exact leave-one-out."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.describe import centre
from gmdesk.numerics.pca import largest_signs, principal_axes

_TOLERANCE = 1e-7  # on singular values of standardised data


@dataclass(frozen=True, eq=False)
class Discriminant:
    mean: Floats
    whitening: Floats  # variables x dimensions; makes the pooled covariance (divisor n - g) the identity
    centroids: Floats  # groups x dimensions, whitened
    sizes: Ints
    within_rank: int
    components: int | None  # the principal components that stood in for too many variables

    def whiten(self, values: Floats) -> Floats:
        return (values - self.mean) @ self.whitening

    def squared_distances(self, values: Floats) -> Floats:
        """Mahalanobis D² from each row to each group."""
        z = self.whiten(values)
        squared = (z * z).sum(axis=1)[:, None] - 2 * z @ self.centroids.T + (self.centroids**2).sum(axis=1)
        return np.asarray(np.maximum(squared, 0))


@dataclass(frozen=True, eq=False)
class CanonicalVariates:
    eigenvalues: Floats  # of W⁻¹B, as sums of squares
    coefficients: Floats  # variables x variates; scores have pooled variance 1


def group_means(values: Floats, codes: Ints, groups: int) -> Floats:
    members = (codes == np.arange(groups)[:, None]).astype(float)
    return np.asarray(members @ values / members.sum(axis=1, keepdims=True))


def fit_discriminant(values: Floats, codes: Ints, one_unit: bool = False, spare_df: int = 1) -> Discriminant:
    """Redundant variables are harmless. Where there are too many to estimate their covariance within groups,
    the leading principal components stand in: half as many as there are degrees of freedom.

    `one_unit` says that the variables share a unit, as shape coordinates do, and are not to be standardised.
    `spare_df` is what validation will take away, so that the model and its folds are reduced alike.
    """
    sizes = np.bincount(codes)
    df = len(values) - len(sizes)
    mean, centred = centre(values)
    sd = np.ones(values.shape[1]) if one_unit else centred.std(axis=0)
    sd[sd == 0] = 1
    centred /= sd
    singular, basis = principal_axes(centred, min(centred.shape[1], len(values) - 1), _TOLERANCE)
    basis = basis / singular
    scores = centred @ basis
    means = group_means(scores, codes, len(sizes))
    within = scores - means[codes]
    # The scores are orthonormal, so these are the shares of variation that lie within groups.
    shares, axes = np.linalg.eigh(within.T @ within)
    within_rank = int(np.count_nonzero(shares > 1e-13))
    components = None
    if len(singular) > df - spare_df or within_rank < len(singular):
        components = max(1, min(within_rank, df // 2))
        basis, means, within = basis[:, :components], means[:, :components], within[:, :components]
        shares, axes = np.linalg.eigh(within.T @ within)
    varying = shares > 1e-13
    if not varying.any():
        raise InputError("The specimens do not vary within their groups, so there is nothing to discriminate by.")
    sphering = axes[:, varying] * np.sqrt(df / shares[varying])
    return Discriminant(mean, basis @ sphering / sd[:, None], means @ sphering, sizes, within_rank, components)


def canonical_variates(model: Discriminant) -> CanonicalVariates:
    """Groups weigh by their size, whatever the priors."""
    groups, n = len(model.sizes), int(model.sizes.sum())
    _, singular, axes = np.linalg.svd(np.sqrt(model.sizes)[:, None] * model.centroids, full_matrices=False)
    kept = max(1, min(groups - 1, int(np.count_nonzero(singular > _TOLERANCE * singular[0]))))
    directions = axes[:kept].T
    # The last group scores higher than the first: a rule that depends on no unit.
    contrast = (model.centroids[-1] - model.centroids[0]) @ directions
    signs = np.where(np.abs(contrast) > 1e-9, np.sign(contrast), largest_signs(model.centroids @ directions))
    return CanonicalVariates(singular[:kept] ** 2 / (n - groups), model.whitening @ directions * signs)


def posteriors(squared_distances: Floats, priors: Floats) -> Floats:
    scores = np.log(priors) - squared_distances / 2
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def leave_one_out(
    model: Discriminant, values: Floats, codes: Ints, one_unit: bool = False, progress: Progress = silent
) -> Floats:
    """D² from each row to each group under the model fitted without that row."""
    n, rows = len(values), np.arange(len(values))
    df = n - len(model.sizes)
    squared = model.squared_distances(values)
    refit = rows
    if model.components is None:
        # Removing a row changes the covariance by rank one (Sherman-Morrison).
        z = model.whiten(values)
        own = z - model.centroids[codes]
        own_squared = (own * own).sum(axis=1)
        inflation = model.sizes[codes] / (model.sizes[codes] - 1)
        remaining = 1 - inflation * own_squared / df
        refit = np.flatnonzero(remaining < 1e-6)  # the row alone gave the covariance one of its dimensions
        remaining[refit] = 1
        cross = (own * z).sum(axis=1)[:, None] - own @ model.centroids.T
        squared += (inflation / df / remaining)[:, None] * cross**2
        squared[rows, codes] = inflation**2 * own_squared / remaining
        squared *= (df - 1) / df
    if one_unit and len(refit) and values.shape[1] > n:
        # A rotation into the span of the rows changes no distance, and makes each refit cheaper.
        values = np.linalg.qr((values - model.mean).T).R.T
    for done, row in enumerate(refit.tolist()):
        progress(done / len(refit))
        without = fit_discriminant(values[rows != row], codes[rows != row], one_unit, spare_df=0)
        squared[row] = without.squared_distances(values[[row]])[0]
    return squared


def confusion_matrix(true: Ints, predicted: Ints, groups: int) -> Ints:
    return np.bincount(true * groups + predicted, minlength=groups * groups).reshape(groups, groups)
