"""Tests of whether one sample is from a normal distribution. A sample that a test cannot bear gets NaN."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.polynomial.polynomial import polyval

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import special
from gmdesk.numerics.describe import centre, is_constant

MOST_FOR_SHAPIRO_WILK = 5000
_SIMULATIONS = 20_000
_LARGEST_SIMULATED = 100


@dataclass(frozen=True)
class NormalityTest:
    statistic: float = math.nan
    p: float = math.nan


def plotting_positions(n: int) -> Floats:
    """The shares at which a Q-Q plot takes its quantiles, as R's ppoints has them."""
    offset = 3 / 8 if n <= 10 else 1 / 2
    return (np.arange(1.0, n + 1) - offset) / (n + 1 - 2 * offset)


def shapiro_wilk(values: Floats) -> NormalityTest:
    """W with Royston's weights and p-value, which hold for 3 to 5,000 values."""
    n = len(values)
    if not 3 <= n <= MOST_FOR_SHAPIRO_WILK or is_constant(values):
        return NormalityTest()
    z, weights = _sorted_scores(values), _shapiro_weights(n)
    # 1 - W as a sum of squared residuals keeps its digits when W is close to 1.
    rest = float(np.sum((z - (weights @ z) * weights) ** 2)) / (n - 1)
    if n == 3:
        return NormalityTest(1 - rest, max(0.0, 1 - 6 / math.pi * math.asin(math.sqrt(rest))))
    y = math.log(max(rest, 1e-300))
    if n <= 11:
        y = -math.log(0.459 * n - 2.273 - y)
        mean = polyval(n, (0.544, -0.39978, 0.025054, -0.0006714))
        log_sd = polyval(n, (1.3822, -0.77857, 0.062767, -0.0020322))
    else:
        mean = polyval(math.log(n), (-1.5861, -0.31082, -0.083751, 0.0038915))
        log_sd = polyval(math.log(n), (-0.4803, -0.082676, 0.0030302))
    return NormalityTest(1 - rest, float(special.ndtr((mean - y) / math.exp(log_sd))))


def _shapiro_weights(n: int) -> Floats:
    scores: Floats = special.ndtri((np.arange(1, n + 1) - 3 / 8) / (n + 1 / 4))
    weights: Floats = scores / np.linalg.norm(scores)
    if n == 3:
        return weights
    corrections = (
        (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
        (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
    )[-2 if n > 5 else -1 :]
    ends = len(corrections)
    weights[-ends:] += [polyval(n**-0.5, each) for each in corrections]
    weights[:ends] = -weights[-ends:][::-1]
    middle = weights[ends:-ends]
    middle *= math.sqrt(1 - 2 * weights[:ends] @ weights[:ends]) / np.linalg.norm(middle)
    return weights


def anderson_darling(values: Floats) -> NormalityTest:
    """A² for an estimated mean and SD, with D'Agostino and Stephens' p-value, which needs 8 values."""
    n = len(values)
    if n < 8 or is_constant(values):
        return NormalityTest()
    z = _sorted_scores(values)
    squared = -n - float(np.arange(1, 2 * n, 2) @ (special.log_ndtr(z) + special.log_ndtr(-z[::-1]))) / n
    a = min(squared * (1 + 0.75 / n + 2.25 / n**2), 10)  # further out the formula was never fitted
    if a < 0.34:
        p = -math.expm1(polyval(a, (-13.436, 101.14, -223.73) if a < 0.2 else (-8.318, 42.796, -59.938)))
    else:
        p = math.exp(polyval(a, (0.9177, -4.279, -1.38) if a < 0.6 else (1.2937, -5.709, 0.0186)))
    return NormalityTest(squared, p)


def lilliefors(values: Floats) -> NormalityTest:
    """Kolmogorov's D for an estimated mean and SD; it needs 5 values.

    Dallal and Wilkinson's formula holds only up to p = 0.1. Larger values come from a seeded simulation.
    """
    n = len(values)
    if n < 5 or is_constant(values):
        return NormalityTest()
    distance = float(_distance(_sorted_scores(values)))
    size = min(n, 100)
    d, shifted = distance * (n / size) ** 0.49, size + 2.78019
    p = math.exp(
        -7.01256 * d * d * shifted + 2.99587 * d * math.sqrt(shifted) - 0.122119 + 0.974598 / size**0.5 + 1.67997 / size
    )
    if p > 0.1:
        null = _simulated_distances(min(n, _LARGEST_SIMULATED))
        p = max(0.1, (1 + np.count_nonzero(null >= _free_of_size(np.array(distance), n))) / (len(null) + 1))
    return NormalityTest(distance, float(p))


def jarque_bera(values: Floats) -> NormalityTest:
    """From skewness and kurtosis. Its p-value is for large samples."""
    n = len(values)
    if n < 8 or is_constant(values):
        return NormalityTest()
    z = _sorted_scores(values) * math.sqrt(n / (n - 1))
    statistic = n / 6 * float(np.mean(z**3) ** 2 + (np.mean(z**4) - 3) ** 2 / 4)
    return NormalityTest(statistic, math.exp(-statistic / 2))


def _sorted_scores(values: Floats) -> Floats:
    deviations = np.sort(centre(values)[1])
    return np.asarray(deviations / deviations.std(ddof=1))


def _distance(scores: Floats) -> Floats:
    n = scores.shape[-1]
    return np.asarray(np.abs(special.ndtr(scores) - (np.arange(n) + 0.5) / n).max(axis=-1) + 0.5 / n)


def _free_of_size(distances: Floats, n: int) -> Floats:
    """On this scale the null distribution hardly changes beyond the largest simulated sample."""
    return distances * math.sqrt(n) + 1 / (6 * math.sqrt(n))


@lru_cache(_LARGEST_SIMULATED)
def _simulated_distances(n: int) -> Floats:
    draws = np.sort(np.random.default_rng(1).standard_normal((_SIMULATIONS, n)), axis=1)
    draws -= draws.mean(axis=1, keepdims=True)
    return _free_of_size(_distance(draws / draws.std(axis=1, ddof=1, keepdims=True)), n)
