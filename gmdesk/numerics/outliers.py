"""Tests for outlying values in a sample that is otherwise normal. All are two-sided."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.lazy import optimize, special
from gmdesk.numerics.describe import centre, is_constant

MOST_FOR_DIXON = 30


@dataclass(frozen=True)
class Suspect:
    index: int
    statistic: float
    critical: float
    p: float


def usual_suspects(n: int) -> int:
    """How many values the generalised ESD test looks at. In small samples more would raise its false alarms."""
    return 1 if n < 15 else 2 if n < 25 else min(10, n // 8)


def extreme_deviates(values: Floats, steps: int, alpha: float) -> list[Suspect]:
    """Rosner's steps, each of which sets the furthest value aside. The first is Grubbs' test."""
    kept: Ints = np.argsort(values, kind="stable")
    suspects: list[Suspect] = []
    while len(suspects) < steps and (n := len(kept)) >= 3 and not is_constant(values[kept]):
        deviations = centre(values[kept])[1]
        end = 0 if -deviations[0] > deviations[-1] else -1
        rest = np.delete(deviations, end)
        # The same test as a t of the value against the others, which keeps its digits far out.
        se = float(rest.std(ddof=1)) * math.sqrt(n / (n - 1))
        t = abs(deviations[end] - rest.mean()) / se if se else math.inf
        limit = -float(special.stdtrit(n - 2, alpha / (2 * n)))
        critical = (n - 1) * limit / math.sqrt(n * (n - 2 + limit**2))
        statistic = float(abs(deviations[end]) / deviations.std(ddof=1))
        suspects.append(Suspect(int(kept[end]), statistic, critical, min(1, 2 * n * float(special.stdtr(n - 2, -t)))))
        kept = np.delete(kept, end)
    return suspects


def dixon(values: Floats, alpha: float) -> Suspect:
    """The larger of the two ends' ratios of gap to range."""
    n, order = len(values), np.argsort(values, kind="stable")
    gap, trim = _dixon_form(n)

    def ratio(x: Floats) -> float:
        return float((x[-1] - x[-1 - gap]) / (x[-1] - x[trim])) if x[-1] != x[trim] else 0.0

    low, high = ratio(values[order[::-1]]), ratio(values[order])
    statistic, index = max(low, high), order[0 if low > high else -1]
    return Suspect(int(index), statistic, _dixon_critical(n, alpha), min(1, 2 * _dixon_tail(statistic, n)))


def _dixon_form(n: int) -> tuple[int, int]:
    """How many neighbours the gap spans, and how many values at the far end the range leaves out."""
    return (1, 0) if n <= 7 else (1, 1) if n <= 10 else (2, 1) if n <= 13 else (2, 2)


@cache
def _dixon_critical(n: int, alpha: float) -> float:
    return float(optimize.brentq(lambda ratio: _dixon_tail(ratio, n) - alpha / 2, 0, 1, xtol=1e-13))


@cache
def _nodes() -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(120)


def _dixon_tail(ratio: float, n: int) -> float:
    """The chance of a larger ratio at one end, integrated over the two values that bound the range."""
    gap, trim = _dixon_form(n)
    between = n - trim - 2
    nodes, weights = _nodes()
    low, width = 8 * nodes[:, None], 7 * (nodes + 1)
    high = low + width
    to_low, to_cut, to_high = special.ndtr(low), special.ndtr(high - ratio * width), special.ndtr(high)
    # The ratio is larger if fewer than `gap` of the values in between lie beyond the cut.
    few = sum(math.comb(between, k) * (to_high - to_cut) ** k * (to_cut - to_low) ** (between - k) for k in range(gap))
    density = to_low**trim * few * np.exp(-(low**2 + high**2) / 2) / (2 * math.pi)
    ways = math.factorial(n) / (math.factorial(trim) * math.factorial(between))
    return float(ways * 8 * 7 * (weights @ density @ weights))
