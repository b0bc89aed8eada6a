"""Quadratic discriminant analysis: each group has its own covariance."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.progress import Progress
from gmdesk.numerics.discriminant import NO_VARIATION, foresee_refits, group_means, orthonormal_scores, require_refits
from gmdesk.numerics.validation import Method, Model, Verdicts


@dataclass(frozen=True, eq=False)
class QuadraticModel:
    priors: Floats
    mean: Floats
    basis: Floats  # variables x dimensions
    centroids: Floats  # groups x dimensions
    spherings: Floats  # for each group, what makes its covariance (divisor n - 1) the identity
    log_determinants: Floats
    rank: int  # of all specimens together; fewer dimensions than this are leading principal components

    @property
    def dimensions(self) -> int:
        return int(self.basis.shape[1])

    def squared_distances(self, values: Floats) -> Floats:
        scores = (values - self.mean) @ self.basis
        each = zip(self.centroids, self.spherings, strict=True)
        return np.column_stack([(((scores - centroid) @ sphering) ** 2).sum(axis=1) for centroid, sphering in each])

    def classify(self, values: Floats) -> Verdicts:
        return Verdicts.from_scores(np.log(self.priors) - (self.squared_distances(values) + self.log_determinants) / 2)


@dataclass(frozen=True, eq=False)
class Quadratic(Method):
    """Where a group cannot bear all the variables, leading principal components stand in, as for LDA."""

    fewest_df: int  # of the smallest group in any fold

    fewest_members = 3

    def fit(self, values: Floats, codes: Ints, units: Ints) -> QuadraticModel:
        return self._fit(values, codes, None)

    def fit_fold(self, values: Floats, codes: Ints, units: Ints) -> QuadraticModel:
        return self._fit(values, codes, self.fewest_df + 1)  # any higher rank is reduced in the same way

    def _fit(self, values: Floats, codes: Ints, most: int | None) -> QuadraticModel:
        if not np.ptp(values, axis=0).any():
            raise InputError(NO_VARIATION)
        mean, basis, scores = orthonormal_scores(values, self.one_unit, most)
        rank, sizes = scores.shape[1], np.bincount(codes)
        reduced = range(min(rank - 1, max(1, self.fewest_df // 2)), 0, -1)
        for kept in [rank, *reduced] if rank <= self.fewest_df else reduced:
            centroids = group_means(scores[:, :kept], codes, len(sizes))
            within = [scores[codes == code, :kept] - centroid for code, centroid in enumerate(centroids)]
            roots, axes = np.linalg.eigh(np.array([each.T @ each for each in within]))
            if roots.min() > 1e-13:
                roots /= sizes[:, None] - 1
                spherings, logs = axes / np.sqrt(roots)[:, None], np.log(roots).sum(axis=1)
                return QuadraticModel(self.priors, mean, basis[:, :kept], centroids, spherings, logs, rank)
        raise InputError(
            "The specimens of one group are all alike, or all but one of them, so it has no covariance of its own; "
            "use linear discriminant analysis."
        )

    def foresee_leave_one_out(self, values: Floats) -> None:
        foresee_refits(values, self.one_unit, self.fewest_df)

    def leave_one_out(self, values: Floats, codes: Ints, progress: Progress, fitted: Model | None) -> Verdicts | None:
        """Removing a row changes only its own group's covariance, and that by rank one."""
        model = fitted if isinstance(fitted, QuadraticModel) else self.fit(values, codes, codes)
        squared, own = model.squared_distances(values), (np.arange(len(values)), codes)
        n = np.bincount(codes)[codes]
        remaining = 1 - n * squared[own] / (n - 1) ** 2
        if model.dimensions < model.rank or remaining.min() < 1e-6:
            require_refits(len(values), values)
            return None
        squared[own] *= n**2 * (n - 2) / (n - 1) ** 3 / remaining
        squared[own] += np.log(remaining) + model.dimensions * np.log((n - 1) / (n - 2))
        return Verdicts.from_scores(np.log(self.priors) - (squared + model.log_determinants) / 2)
