"""Descriptive statistics of one sample."""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.numerics.inference import t_margin


@dataclass(frozen=True)
class Description:
    """NaN marks a statistic that the sample is too small or too constant for."""

    n: int
    mean: float = math.nan
    lower: float = math.nan
    upper: float = math.nan
    se: float = math.nan
    sd: float = math.nan
    variance: float = math.nan
    cv: float = math.nan
    minimum: float = math.nan
    q1: float = math.nan
    median: float = math.nan
    q3: float = math.nan
    maximum: float = math.nan
    skewness: float = math.nan
    kurtosis: float = math.nan


def centre(values: Floats) -> tuple[Floats, Floats]:
    """Means along the first axis and deviations from them. A second pass recovers digits lost to an offset."""
    rough = values.mean(axis=0)
    deviations = values - rough
    rest = deviations.mean(axis=0)
    deviations -= rest
    return rough + rest, deviations


def is_definite(matrices: Floats) -> bool:
    """Whether all their eigenvalues are positive, which is far quicker to find than what they are."""
    try:
        np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        return False
    return True


def row_medians(values: Floats) -> Floats:
    ordered, n = np.sort(values, axis=1), values.shape[1]  # several times quicker than numpy's median
    return np.asarray((ordered[:, (n - 1) // 2] + ordered[:, n // 2]) / 2)


def is_constant(values: Floats) -> np.typing.NDArray[np.bool_]:
    """Along the first axis: whether the values differ by no more than rounding."""
    low, high = values.min(axis=0), values.max(axis=0)
    return np.asarray(high - low <= 4 * np.finfo(float).eps * np.maximum(np.abs(low), np.abs(high)))


def quartile_line(values: Floats, expected: Floats) -> tuple[float, float]:
    """The intercept and slope of a Q-Q plot's line, through the quartiles and the `expected` ones."""
    q1, q3 = np.quantile(values, [0.25, 0.75])
    slope = (q3 - q1) / (expected[1] - expected[0])
    return float(q1 - slope * expected[0]), float(slope)


def means_at(x: Floats, y: Floats, confidence: float) -> tuple[Floats, Ints, Floats, Floats]:
    """Each different x in order, how many y it has, their mean, and half its interval (NaN for a single one)."""
    places, place, sizes = np.unique(x, return_inverse=True, return_counts=True)
    means = (np.bincount(place, y) / sizes).astype(np.float64)
    squares, margins = np.bincount(place, (y - means[place]) ** 2), np.full(len(places), np.nan)
    for n in np.unique(sizes[sizes > 1]).tolist():
        margins[sizes == n] = t_margin(np.sqrt(squares[sizes == n] / (n - 1) / n), n - 1, confidence)
    return places, sizes, means, margins


def describe(values: Floats, confidence: float = 0.95) -> Description:
    """Skewness and excess kurtosis are the adjusted G1 and G2; quartiles are R's type 7."""
    n = len(values)
    if n == 0:
        return Description(0)
    centre_of, deviations = centre(values)
    mean = float(centre_of)
    minimum, q1, median, q3, maximum = np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
    variance = skewness = kurtosis = math.nan
    if n > 1:
        variance = 0.0 if is_constant(values) else float(deviations @ deviations) / (n - 1)
    sd = math.sqrt(variance)
    if sd > 0 and n > 2:
        z = deviations / sd
        squares = z * z
        skewness = n / ((n - 1) * (n - 2)) * float(squares @ z)
        if n > 3:
            fourth = n * (n + 1) / (n - 1) * float(squares @ squares)
            kurtosis = (fourth - 3 * (n - 1) ** 2) / ((n - 2) * (n - 3))
    se = sd / math.sqrt(n)
    margin = float(t_margin(se, n - 1, confidence))
    cv = sd / mean if minimum >= 0 and mean > 0 else math.nan  # meaningless without a true zero
    return Description(
        n, mean, mean - margin, mean + margin, se, sd, variance, cv,
        minimum, q1, median, q3, maximum, skewness, kurtosis,
    )  # fmt: skip
