"""The Kolmogorov-Smirnov test of two samples."""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Bools, Floats
from gmdesk.core.lazy import special

EXACT_BELOW = 10_000  # the product of the sample sizes, as in R
MOST_EXACT_VALUES = 20_000


@dataclass(frozen=True)
class SmirnovTest:
    d: float
    at: float  # the value at which the distribution functions are furthest apart
    p: float
    exact: bool


def smirnov(a: Floats, b: Floats, alternative: str, exact: bool | None = None) -> SmirnovTest:
    """The alternative 'less' is that `a` has the smaller values, so that its distribution function lies above."""
    m, n = len(a), len(b)
    exact = m * n < EXACT_BELOW if exact is None else exact
    pooled = np.sort(np.append(a, b))
    above = np.searchsorted(np.sort(a), pooled, "right") * n - np.searchsorted(np.sort(b), pooled, "right") * m
    gaps = np.abs(above) if alternative == "two-sided" else above if alternative == "less" else -above
    widest = int(gaps.max())
    d = widest / (m * n)
    if exact:
        own, other = (n, m) if alternative == "greater" else (m, n)
        p = _chance_of_reaching(widest, own, other, np.append(np.diff(pooled) > 0, True), alternative == "two-sided")
    else:
        scaled = d * math.sqrt(m * n / (m + n))
        p = float(special.kolmogorov(scaled)) if alternative == "two-sided" else math.exp(-2 * scaled**2)
    return SmirnovTest(d, float(pooled[gaps.argmax()]), p, exact)


def _chance_of_reaching(gap: int, m: int, n: int, ends_tie: Bools, either_side: bool) -> float:
    """Deals the ordered values at random. A gap can show only after the last of some tied values."""
    first = np.arange(m + 1)  # how many values the first sample has so far
    shares, reached = (first == 0).astype(float), 0.0
    for dealt, shows in enumerate(ends_tie.tolist()):
        to_first = shares * (m - first) / (m + n - dealt)
        shares *= (n - dealt + first) / (m + n - dealt)
        shares[1:] += to_first[:-1]
        if shows:
            above = first * n - (dealt + 1 - first) * m
            there = (np.abs(above) if either_side else above) >= gap
            reached += float(shares[there].sum())
            shares[there] = 0
    return min(1.0, reached)
