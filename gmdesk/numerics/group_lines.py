"""A straight line for each group, their common slope, and whether one slope will do."""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.numerics.describe import centre, is_constant
from gmdesk.numerics.inference import t_margin
from gmdesk.numerics.several_samples import Verdict


@dataclass(frozen=True)
class Line:
    """NaN where x does not vary."""

    n: int
    intercept: float
    slope: float
    se: float
    lower: float
    upper: float


@dataclass(frozen=True)
class GroupLines:
    separate: tuple[Line, ...]
    common: Line  # it has no one intercept
    equal_slopes: Verdict


def pooled_slope(slopes: Floats, weights: Floats) -> tuple[float, float]:
    """The weighted mean of the slopes, and their weighted sum of squares about it."""
    slope = float(weights @ slopes / weights.sum())
    return slope, float(weights @ (slopes - slope) ** 2)


def equal_slopes(slopes: Floats, spreads: Floats, variance: float, df: int) -> Verdict:
    """Of least-squares lines, from each one's sum of squares of x and the residual variance of them all."""
    if len(slopes) < 2 or not variance > 0:
        return Verdict()
    return Verdict.of_f(pooled_slope(slopes, spreads)[1] / (len(slopes) - 1) / variance, len(slopes) - 1, df)


def group_lines(x: Floats, y: Floats, codes: Ints, confidence: float) -> GroupLines:
    """x must vary within some group."""
    sizes = np.bincount(codes)
    across, up, means = np.zeros(len(x)), np.zeros(len(x)), np.zeros((2, len(sizes)))
    for code, rows in enumerate(np.split(np.argsort(codes), np.cumsum(sizes)[:-1])):
        (means[0, code], offsets), (means[1, code], up[rows]) = centre(x[rows]), centre(y[rows])
        across[rows] = 0 if is_constant(x[rows]) else offsets
    spreads, products = np.bincount(codes, across**2).astype(float), np.bincount(codes, across * up)
    sloped = spreads > 0
    spreads = np.where(sloped, spreads, np.nan)
    slopes, count = products / spreads, int(sloped.sum())
    common = pooled_slope(slopes[sloped], spreads[sloped])[0]

    def error(slope: Floats | float, df: int) -> float:
        ss = float(np.sum((up - slope * across) ** 2))
        return ss / df if df > 0 and ss > 1e-26 * float(up @ up) else math.nan

    def line(n: int, intercept: float, slope: float, variance: float, df: int) -> Line:
        margin = float(t_margin(math.sqrt(variance), df, confidence))
        return Line(n, intercept, slope, math.sqrt(variance), slope - margin, slope + margin)

    df, common_df = len(x) - len(sizes) - count, len(x) - len(sizes) - 1
    variance = error(np.nan_to_num(slopes)[codes], df)
    test = equal_slopes(slopes[sloped], spreads[sloped], variance, df)
    columns = (sizes, means[1] - slopes * means[0], slopes, variance / spreads)
    separate = tuple(line(n, intercept, slope, own, df) for n, intercept, slope, own in zip(*columns, strict=True))
    return GroupLines(
        separate, line(len(x), math.nan, common, error(common, common_df) / np.nansum(spreads), common_df), test
    )
