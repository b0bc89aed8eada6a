"""Ranks, and the tests of one and two samples that use them. Exact distributions allow for ties."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import special
from gmdesk.numerics.rank_effects import independent_biserial_interval, signed_biserial_interval

EXACT_BELOW = 50  # values in each sample, as in R
MOST_EXACT_SIGNED = 1000
_MOST_EXACT_WORK = 2.6e9  # (smaller sample x both samples)², which takes about a second


@dataclass(frozen=True)
class RankTest:
    n: int  # values that took part
    statistic: float
    z: float
    p: float
    exact: bool
    r: float  # rank-biserial correlation
    r_limits: tuple[float, float]
    estimate: float  # Hodges and Lehmann's
    lower: float
    upper: float


@dataclass(frozen=True)
class SignTest:
    above: int
    below: int
    equal: int
    p: float
    median: float
    lower: float
    upper: float


def midranks(values: Floats) -> Floats:
    """Ranks from 1, where tied values share their mean rank."""
    _, back, tied = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(tied) - (tied - 1) / 2)[back])


def settled(differences: Floats, magnitude: float) -> Floats:
    """Differences of numbers up to `magnitude`, with the ties and zeros back that binary rounding broke."""
    order = np.argsort(np.abs(differences))
    sizes = np.append(0, np.abs(differences)[order])
    is_new = np.append(True, np.diff(sizes) > 8 * np.finfo(float).eps * magnitude)
    found = np.empty(len(differences))
    found[order] = sizes[is_new][np.cumsum(is_new)[1:] - 1]
    return np.copysign(found, differences) + 0.0


def can_be_exact(m: int, n: int) -> bool:
    return (min(m, n) * (m + n)) ** 2 <= _MOST_EXACT_WORK


def mann_whitney(a: Floats, b: Floats, confidence: float, alternative: str, exact: bool | None = None) -> RankTest:
    """The statistic is U, the number of pairs in which `a` is larger; R calls it W."""
    m, n = len(a), len(b)
    exact = max(m, n) < EXACT_BELOW if exact is None else exact
    ranks = midranks(np.append(a, b))
    u = float(ranks[:m].sum()) - m * (m + 1) / 2

    def sd(*tied: Floats) -> float:
        return math.sqrt(m * n / 12 * (m + n + 1 - sum(map(_tie_sum, tied)) / ((m + n) * (m + n - 1))))

    z, p = _normal(u - m * n / 2, sd(ranks), alternative)
    untied = None
    if exact:
        fewer = min(m, n)
        sums = _sum_distribution(_doubled(ranks), fewer)
        excess = (np.arange(len(sums)) - fewer * (m + n + 1)) / 2
        p = _exact_p(excess if m == fewer else -excess, sums, u - m * n / 2, alternative)
        untied = _sum_distribution(tuple(range(1, m + n + 1)), fewer)[fewer * (fewer + 1) // 2 :]
    left, right = np.sort(a), np.sort(-b)
    depth = _depth(m * n, sd(a, b), untied, _tail(confidence, alternative))
    shift = _median_and_limits(lambda k: _kth_sum(left, right, k), m * n, depth, alternative)
    return RankTest(
        m + n, u, z, p, exact, 2 * u / (m * n) - 1, independent_biserial_interval(u, m, n, confidence), *shift
    )


def signed_ranks(
    values: Floats, excess: Floats, confidence: float, alternative: str, exact: bool | None = None
) -> RankTest:
    """Wilcoxon's test of the values' `excess` over the hypothesis. Its zeros are left out of the test only."""
    excess = excess[excess != 0]
    n, ranks = len(excess), midranks(np.abs(excess))
    exact = n < EXACT_BELOW if exact is None else exact
    v, middle = float(ranks[excess > 0].sum()), n * (n + 1) / 4
    z, p = _normal(v - middle, math.sqrt(float(ranks @ ranks)) / 2, alternative)
    size, untied = len(values), None
    if exact:
        sums = _signed_distribution(_doubled(ranks))
        p = _exact_p(np.arange(len(sums)) / 2 - middle, sums, v - middle, alternative)
        untied = _signed_distribution(tuple(range(1, size + 1))) if size <= MOST_EXACT_SIGNED else None
    halves, total = np.sort(values) / 2, size * (size + 1) // 2
    sd = math.sqrt(total * (2 * size + 1) / 12 - _tie_sum(values) / 48)
    depth = _depth(total, sd, untied, _tail(confidence, alternative))
    centre = _median_and_limits(lambda k: _kth_sum(halves, halves, k, once=True), total, depth, alternative)
    return RankTest(n, v, z, p, exact, v / middle - 1, signed_biserial_interval(v, ranks, confidence), *centre)


def sign_test(values: Floats, excess: Floats, confidence: float, alternative: str) -> SignTest:
    """The median's interval runs between two of the values, and has at least the confidence that is asked for."""
    above, below, n = int((excess > 0).sum()), int((excess < 0).sum()), len(values)
    less, greater = special.bdtr([above, below], above + below, 0.5).tolist()
    p = {"less": less, "greater": greater}.get(alternative, min(1.0, 2 * min(less, greater)))
    depth = int(np.count_nonzero(special.bdtr(np.arange(n), n, 0.5) <= _tail(confidence, alternative)))
    ordered = np.sort(values)
    median = _median_and_limits(lambda k: float(ordered[k - 1]), n, depth, alternative)
    return SignTest(above, below, n - above - below, p, *median)


def _tie_sum(values: Floats) -> float:
    tied = np.unique(values, return_counts=True)[1].astype(float)
    return float(np.sum(tied**3 - tied))


def _doubled(ranks: Floats) -> tuple[int, ...]:
    """Whole numbers, also where ties give halves."""
    return tuple(np.sort(2 * ranks).astype(int).tolist())


def _normal(excess: float, sd: float, alternative: str) -> tuple[float, float]:
    """z and p, with the continuity correction."""
    side = {"less": -1.0, "greater": 1.0}.get(alternative, float(np.sign(excess)))
    z = (excess - side / 2) / sd
    return z, float(2 * special.ndtr(-abs(z)) if alternative == "two-sided" else special.ndtr(-side * z))


def _exact_p(excesses: Floats, probabilities: Floats, observed: float, alternative: str) -> float:
    if alternative == "two-sided":
        as_extreme = np.abs(excesses) >= abs(observed)
    else:
        as_extreme = excesses <= observed if alternative == "less" else excesses >= observed
    return min(1.0, float(probabilities[as_extreme].sum()))


@lru_cache(maxsize=16)
def _sum_distribution(scores: tuple[int, ...], drawn: int) -> Floats:
    """The probability of each sum of `drawn` of the rising scores."""
    ways = np.zeros((drawn + 1, sum(scores[-drawn:]) + 1))
    ways[0, 0] = 1
    for index, score in enumerate(scores):
        reach = sum(scores[max(0, index - drawn + 1) : index]) + 1
        fewest, most = max(0, drawn - len(scores) + index), min(index + 1, drawn)
        ways[fewest + 1 : most + 1, score : score + reach] += ways[fewest:most, :reach].copy()
    return np.asarray(ways[drawn] / ways[drawn].sum())


@lru_cache(maxsize=16)
def _signed_distribution(scores: tuple[int, ...]) -> Floats:
    """The probability of each sum when each score counts with a chance of one half."""
    shares, reach = np.zeros(sum(scores) + 1), 1
    shares[0] = 1
    for score in scores:
        shares[:reach] /= 2
        shares[score : score + reach] += shares[:reach].copy()
        reach += score
    return shares


def _tail(confidence: float, alternative: str) -> float:
    return (1 - confidence) / (2 if alternative == "two-sided" else 1)


def _depth(total: int, sd: float, exact: Floats | None, tail: float) -> int:
    """How many of `total` ordered differences in from each end the limits of the interval are."""
    if exact is not None:
        return int(np.count_nonzero(np.cumsum(exact) < tail * (1 - 1e-12)))
    return max(0, math.ceil(total / 2 - 0.5 + float(special.ndtri(tail)) * sd))


def _median_and_limits(
    kth: Callable[[int], float], total: int, depth: int, alternative: str
) -> tuple[float, float, float]:
    """At a depth of 0 the sample is too small to exclude any value."""
    lower = kth(depth) if depth and alternative != "less" else -math.inf
    upper = kth(total + 1 - depth) if depth and alternative != "greater" else math.inf
    return (kth((total + 1) // 2) + kth(total // 2 + 1)) / 2, lower, upper


def _kth_sum(a: Floats, b: Floats, k: int, once: bool = False) -> float:
    """The k-th smallest a[i] + b[j] of sorted values, with j from i upward if each pair counts `once`."""
    first = np.arange(len(a)) * once
    low, high = first, np.full(len(a), len(b))
    # There may be billions of sums, so each row's candidates are narrowed by bisection until few are left.
    below, above = float(a[0] + b[0]), float(a[-1] + b[-1])
    while (high - low).sum() > 4 * len(a) + 5000:
        middle = (below + above) / 2
        if not below < middle < above:  # all that are left are tied
            break
        split = np.clip(np.searchsorted(b, middle - a, "right"), low, high)
        if (split - first).sum() < k:
            low, below = split, middle
        else:
            high, above = split, middle
        live = high > low
        if (a[live] + b[low[live]]).min() == (a[live] + b[high[live] - 1]).max():
            break
    else:
        rows = np.repeat(np.arange(len(a)), high - low)
        sums = a[rows] + b[np.arange(len(rows)) + (high - np.cumsum(high - low))[rows]]
        place = k - 1 - int((low - first).sum())
        return float(np.partition(sums, place)[place])
    row = int(np.argmax(high > low))
    return float(a[row] + b[low[row]])
