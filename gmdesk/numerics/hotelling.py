"""Hotelling's T², and the Mahalanobis distance between means that is its effect size."""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.anova import Effect
from gmdesk.numerics.describe import centre
from gmdesk.numerics.design import Design
from gmdesk.numerics.manova import TermTest, term_test
from gmdesk.numerics.marginal_means import marginal_means
from gmdesk.numerics.permanova import between_share_null
from gmdesk.numerics.permutation import Null, permutation_nulls


@dataclass(frozen=True)
class MeanDistance:
    squared: float  # Mahalanobis D²
    weight: float  # what turns it into T²: n for one sample, n1 n2 / (n1 + n2) for two
    dimensions: int
    residual_df: int

    @property
    def t_squared(self) -> float:
        return self.weight * self.squared

    @property
    def effect(self) -> Effect:
        """With the exact F and its p."""
        df2 = self.residual_df - self.dimensions + 1
        return Effect("", self.t_squared, self.dimensions, self.residual_df, df2, self.residual_df + 1)

    @property
    def unbiased(self) -> float:
        """D² without what sampling alone adds. It may be negative."""
        spare = self.residual_df - self.dimensions - 1
        return spare / self.residual_df * self.squared - self.dimensions / self.weight if spare > 0 else math.nan

    def interval(self, confidence: float) -> tuple[float, float]:
        """Of D, from that of F's noncentrality."""
        lower, upper = (
            math.sqrt((self.residual_df + 2) * share / (1 - share) / self.weight)
            for share in self.effect.interval(confidence)
        )
        return lower, upper


@dataclass(frozen=True, eq=False)
class Hotelling:
    distance: MeanDistance
    rank: int
    difference: Floats  # in each variable
    se: Floats
    null: Null  # of T²


def one_sample(
    name: str, deviations: Floats, one_unit: bool, permutations: int, seed: int, progress: Progress = silent
) -> Hotelling:
    """Of a mean of zero. The permutation test changes the signs of whole rows."""
    n = len(deviations)
    mean, residuals = centre(deviations)
    test = term_test(name, math.sqrt(n) * mean[None], residuals, n - 1, one_unit)
    scores = deviations @ test.whitening / math.sqrt(n)

    def share(orders: Ints) -> Floats:
        """Each row is paired with its own negative."""
        return np.asarray((((1.0 - 2 * (orders[:, ::2] % 2)) @ scores) ** 2).sum(axis=1))

    (null,) = permutation_nulls(share, 2 * n, permutations, seed, progress, strata=np.arange(2 * n) // 2)
    return _result(test, mean, residuals, n, n - 1, null)


def two_samples(
    name: str, values: Floats, codes: Ints, one_unit: bool, permutations: int, seed: int, progress: Progress = silent
) -> Hotelling:
    """The difference is the first group less the second."""
    centred = centre(values)[1]
    (first, within_first), (second, within_second) = centre(centred[codes == 0]), centre(centred[codes == 1])
    weight, df = 1 / float(np.sum(1 / np.bincount(codes))), len(values) - 2
    residuals = np.vstack([within_first, within_second])
    test = term_test(name, math.sqrt(weight) * (first - second)[None], residuals, df, one_unit)
    null = between_share_null(centred @ test.whitening, codes, permutations, seed, progress)
    # The whitened total is the number of dimensions.
    null = Null(null.observed * test.dimensions, null.values * test.dimensions, null.exact)
    return _result(test, first - second, residuals, weight, df, null)


def _result(test: TermTest, difference: Floats, residuals: Floats, weight: float, df: int, shares: Null) -> Hotelling:
    """No rearrangement changes H + E, so T² follows from the share of it that lies along the difference."""
    distance = MeanDistance(df * float(test.eigenvalues[0]) / weight, weight, test.dimensions, df)
    observed, values = (df * each / np.maximum(1 - each, 1e-15) for each in (shares.observed, shares.values))
    values = np.where(np.abs(shares.values - shares.observed) < 1e-12, observed, values)
    se = np.linalg.norm(residuals, axis=0) / math.sqrt(df * weight)
    return Hotelling(distance, test.rank, difference, se, Null(float(observed), values, shares.exact))


def pairwise_distances(values: Floats, design: Design, test: TermTest) -> dict[tuple[int, int], MeanDistance]:
    """Between the adjusted means of a factor's groups, by the residual covariance of the whole model.

    Pairs that the data do not determine, because of empty cells, are left out.
    """
    scores = centre(values)[1] @ test.whitening
    effects = design.basis.T @ scores
    residuals = scores - design.basis @ effects
    # A mean is linear in the response, so those of the model's basis give those of every variable.
    weights = np.column_stack([marginal_means(design, column, [test.term]).means for column in design.basis.T])
    sphering = np.linalg.inv(np.linalg.qr(residuals, mode="r")) * math.sqrt(design.residual_df)
    means = weights @ effects @ sphering
    found = {}
    for i, j in np.transpose(np.triu_indices(len(means), 1)).tolist():
        squared, variance = float(np.sum((means[i] - means[j]) ** 2)), float(np.sum((weights[i] - weights[j]) ** 2))
        if math.isfinite(squared):
            found[i, j] = MeanDistance(squared, 1 / variance, test.dimensions, design.residual_df)
    return found
