"""What rests on the pooled covariance: Mahalanobis distances of specimens, Mardia's tests and Box's M."""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import special
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.describe import centre, is_constant
from gmdesk.numerics.pca import principal_axes
from gmdesk.numerics.permutation import Null, permutation_nulls


@dataclass(frozen=True, eq=False)
class Whitened:
    """Deviations from the group means, in coordinates in which their pooled covariance is the identity."""

    scores: Floats
    whitening: Floats  # variables x dimensions
    standardised: Floats  # the deviations in each variable, with a pooled SD of 1 unless all share a unit
    codes: Ints
    rank: int  # more than `dimensions` where the leading principal components had to stand in

    @property
    def dimensions(self) -> int:
        return int(self.scores.shape[1])

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)

    @property
    def df(self) -> int:
        return len(self.codes) - len(self.sizes)

    @property
    def squared_distances(self) -> Floats:
        return np.asarray((self.scores**2).sum(axis=1))

    @property
    def reach(self) -> Floats:
        """The largest D² that each specimen could have. In normal data its share of this has a beta distribution."""
        return np.asarray(self.df * (1 - 1 / self.sizes[self.codes]))

    def outlier_p(self) -> Floats:
        shares = np.minimum(self.squared_distances / self.reach, 1)
        return np.asarray(special.betaincc(self.dimensions / 2, (self.df - self.dimensions) / 2, shares))

    def expected_distances(self) -> Floats:
        """The D² that normal data would have at each specimen's rank within its group."""
        order, sizes = np.lexsort((self.squared_distances, self.codes)), self.sizes
        ranks = np.argsort(order) - (np.cumsum(sizes) - sizes)[self.codes]
        shares = (ranks + 0.5) / sizes[self.codes]
        return np.asarray(self.reach * special.betaincinv(self.dimensions / 2, (self.df - self.dimensions) / 2, shares))


def whiten(values: Floats, codes: Ints, most: int, one_unit: bool = False) -> Whitened:
    """With more than `most` dimensions, half that many principal components stand in.

    They depend on the data only through the pooled sums of squares, so tests on them keep their level.
    """
    residuals = np.empty_like(values)
    for code in range(groups := int(codes.max()) + 1):
        own = values[codes == code]
        residuals[codes == code] = centre(own)[1] * ~is_constant(own)
    df = len(values) - groups
    lengths = np.linalg.norm(residuals, axis=0)
    if lengths.max() <= 1e-12 * one_unit:
        raise InputError("The specimens do not vary within their groups, so there is no covariance to work with.")
    lengths = np.where(one_unit | (lengths == 0), 1, lengths)
    singular, axes = principal_axes(residuals / lengths, min(df, values.shape[1]), 1e-7)
    kept = len(singular) if len(singular) <= most else max(1, most // 2)
    whitening = axes[:, :kept] / singular[:kept] / lengths[:, None] * math.sqrt(df)
    return Whitened(residuals @ whitening, whitening, residuals / lengths * math.sqrt(df), codes, len(singular))


@dataclass(frozen=True)
class Moment:
    """One of Mardia's tests, with the correction for small samples and without."""

    value: float
    expected: float  # in normal samples of this size
    statistic: float
    df: float  # NaN for kurtosis, whose statistic is a z
    p: float
    asymptotic: float
    asymptotic_p: float


def mardia(sample: Whitened) -> tuple[Moment, Moment]:
    """Skewness and kurtosis of one group, with the covariance divided by n as they are defined."""
    n, p = sample.scores.shape
    z = sample.scores * math.sqrt(n / (n - 1))
    if p * p < n:  # the third moments are fewer than the pairs of specimens
        b1 = sum(float(np.sum(((z * column[:, None]).T @ z) ** 2)) for column in z.T) / n**2
    else:
        blocks = (z[start : start + 256] @ z.T for start in range(0, n, 256))
        b1 = sum(float(np.vdot(block * block, block)) for block in blocks) / n**2
    df = p * (p + 1) * (p + 2) / 6
    mean = p * (p + 2) * ((n + 1) * (p + 1) - 6) / ((n + 1) * (n + 3))
    small, large = b1 * df / mean, n * b1 / 6
    skewness = Moment(b1, mean, small, df, float(special.chdtrc(df, small)), large, float(special.chdtrc(df, large)))

    b2, mean = float(np.mean((z * z).sum(axis=1) ** 2)), p * (p + 2) * (n - 1) / (n + 1)
    variance = 8 * p * (p + 2) * (n - 3) * (n - p - 1) * (n - p + 1) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    small, large = (b2 - mean) / math.sqrt(variance), (b2 - p * (p + 2)) / math.sqrt(8 * p * (p + 2) / n)
    small_p, large_p = (2 * float(special.ndtr(-abs(each))) for each in (small, large))
    return skewness, Moment(b2, mean, small, math.nan, small_p, large, large_p)


@dataclass(frozen=True, eq=False)
class BoxM:
    m: float
    chi_squared: float
    df: float
    chi_squared_p: float
    f: float
    df2: float
    p: float  # of F
    log_determinants: Floats  # of each group's covariance, less that of the pooled one; -inf where it is singular
    spreads: Floats  # groups x (estimate, lower, upper): the generalised SD over the pooled one


def box_m(pooled: Whitened, confidence: float) -> BoxM:
    p, dfs = pooled.dimensions, pooled.sizes - 1
    logs = _log_determinants(pooled, np.arange(len(pooled.codes))[None])[0][0]
    m, extra = max(0.0, float(-dfs @ logs)), len(dfs) - 1
    c1 = float(np.sum(1 / dfs) - 1 / pooled.df) * (2 * p * p + 3 * p - 1) / (6 * (p + 1) * extra)
    c2 = float(np.sum(1 / dfs**2) - 1 / pooled.df**2) * (p - 1) * (p + 2) / (6 * extra)
    df = p * (p + 1) * extra / 2
    df2 = (df + 2) / max(abs(c2 - c1 * c1), 1e-12)
    if c2 > c1 * c1:
        f = m * (1 - c1 - df / df2) / df
    else:
        bound = df2 / (1 - c1 + 2 / df2)
        f = df2 * m / (df * (bound - m)) if m < bound else math.inf

    def moments(degrees: Ints | int) -> tuple[Floats, Floats]:
        """The bias and variance of a log determinant, which is a sum of the logarithms of chi-squared variables."""
        halves = (np.asarray(degrees)[..., None] - np.arange(p)) / 2
        return special.digamma(halves).sum(axis=-1) - p * np.log(degrees / 2), special.polygamma(1, halves).sum(axis=-1)

    (bias, variance), (pooled_bias, _) = moments(dfs), moments(pooled.df)
    margins = special.ndtri((1 + confidence) / 2) * np.sqrt(variance)[:, None] * [0, -1, 1]
    spreads = np.exp(((logs - bias + pooled_bias)[:, None] + margins) / (2 * p))
    chi_squared = m * (1 - c1)
    chi_squared_p = float(special.chdtrc(df, chi_squared))
    return BoxM(m, chi_squared, df, chi_squared_p, f, df2, float(special.fdtrc(df, df2, f)), logs, spreads)


def box_m_null(pooled: Whitened, permutations: int, seed: int, progress: Progress = silent) -> Null:
    """Deviations from the group means are dealt out among the groups."""

    def statistic(orders: Ints) -> Floats:
        own, common = _log_determinants(pooled, orders)
        with np.errstate(invalid="ignore"):  # all groups singular
            return np.nan_to_num((common[:, None] - own) @ (pooled.sizes - 1), nan=np.inf, posinf=np.inf)

    size = pooled.scores.nbytes + 24 * pooled.dimensions**2
    return permutation_nulls(
        statistic, len(pooled.codes), permutations, seed, progress, codes=pooled.codes, bytes_each=size
    )[0]


def _log_determinants(pooled: Whitened, orders: Ints) -> tuple[Floats, Floats]:
    """For each arrangement: of each group's covariance, and of the pooled one."""
    own, total = [], np.zeros((len(orders), pooled.dimensions, pooled.dimensions))
    for code, size in enumerate(pooled.sizes.tolist()):
        rows = pooled.scores[orders[:, pooled.codes == code]]
        sums = np.ones(size) @ rows
        products = rows.mT @ rows - sums[:, :, None] * sums[:, None] / size
        total += products
        own.append(np.linalg.slogdet(products / (size - 1))[1])
    return np.column_stack(own), np.linalg.slogdet(total / pooled.df)[1]
