"""Chi-squared tests and effect sizes of counts."""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.lazy import optimize, special
from gmdesk.numerics.inference import tails, wilson_interval


@dataclass(frozen=True)
class ChiSquared:
    statistic: float
    df: int

    @property
    def p(self) -> float:
        return float(special.chdtrc(self.df, self.statistic)) if self.df else 1.0


@dataclass(frozen=True)
class Estimate:
    value: float
    lower: float = math.nan
    upper: float = math.nan


def independent(table: Ints) -> Floats:
    """The counts that the margins lead one to expect."""
    return np.asarray(np.outer(table.sum(axis=1).astype(float), table.sum(axis=0)) / table.sum())


def pearson(observed: Ints, expected: Floats, df: int, correction: float = 0) -> ChiSquared:
    """Yates' correction is 0.5."""
    return ChiSquared(float((np.maximum(np.abs(observed - expected) - correction, 0) ** 2 / expected).sum()), df)


def likelihood_ratio(observed: Ints, expected: Floats, df: int) -> ChiSquared:
    return ChiSquared(2 * float(special.kl_div(observed, expected).sum()), df)


def adjusted_residuals(table: Ints) -> Floats:
    """Standard normal under independence."""
    expected, n = independent(table), table.sum()
    rest = np.outer(1 - table.sum(axis=1) / n, 1 - table.sum(axis=0) / n)
    return np.asarray((table - expected) / np.sqrt(expected * rest))


def root_effect(test: ChiSquared, divisor: float, confidence: float, largest: float = math.inf) -> Estimate:
    """√(χ² / divisor), as Cramér's V and Cohen's w are, with the interval that the noncentral χ² gives."""

    def limit(share: float) -> float:
        def excess(centre: float) -> float:
            return float(special.chndtr(test.statistic, test.df, centre)) - share

        reach = (math.sqrt(test.statistic) + 10) ** 2
        centre = optimize.brentq(excess, 0, reach, xtol=1e-13) if excess(0) > 0 else 0
        return min(largest, math.sqrt(centre / divisor))

    tail, value = (1 - confidence) / 2, math.sqrt(test.statistic / divisor)
    # A fit that is closer than chance allows leaves the method without an upper limit.
    upper = limit(tail)
    return Estimate(value, limit(1 - tail), upper if upper >= value * (1 - 1e-12) and upper else math.nan)


def conditional_odds_ratio(table: Ints, confidence: float, alternative: str = "two-sided") -> Estimate:
    """The maximum-likelihood estimate given the margins, with the exact interval."""
    first, row, column, n = int(table[0, 0]), int(table[0].sum()), int(table[:, 0].sum()), int(table.sum())
    reach = 100 + int(40 * math.sqrt(table.min() + 1))  # cells further from the observed one carry no weight
    cells = np.arange(max(0, row + column - n, first - reach), min(row, column, first + reach) + 1)
    base = -sum(special.gammaln(each + 1) for each in (cells, row - cells, column - cells, n - row - column + cells))

    def solve(of_cell: Ints | Bools, target: float) -> float:
        def excess(log_odds: float) -> float:
            return float(special.softmax(base + (cells - first) * log_odds) @ of_cell) - target

        return math.exp(optimize.brentq(excess, -80, 80, xtol=1e-14))

    (below, above), least, most = tails(confidence, alternative), first == cells[0], first == cells[-1]
    return Estimate(
        0 if least else math.inf if most else solve(cells - first, 0),
        0 if least or not below else solve(cells >= first, below),
        math.inf if most or not above else solve(cells <= first, above),
    )


def sample_odds_ratio(table: Ints, confidence: float) -> Estimate:
    """With Woolf's interval, which needs a count in every cell."""
    (a, b), (c, d) = table.tolist()
    return _ratio(a * d, b * c, float((1 / table).sum()) if table.all() else math.nan, confidence)


def proportion_ratio(table: Ints, confidence: float) -> Estimate:
    """The first row's share of the first column, over the second row's, with an interval on the log scale."""
    (a, b), (c, d) = table.tolist()
    variance = 1 / a - 1 / (a + b) + 1 / c - 1 / (c + d) if a and c else math.nan
    return _ratio(a / (a + b), c / (c + d), variance, confidence)


def proportion_difference(table: Ints, confidence: float) -> Estimate:
    """The first row's share of the first column, minus the second row's. Newcombe's interval joins two of Wilson's."""
    n = table.sum(axis=1)
    share = table[:, 0] / n
    lower, upper = wilson_interval(share, n, confidence)
    down, up, difference = share - lower, upper - share, float(share[0] - share[1])
    return Estimate(difference, difference - math.hypot(down[0], up[1]), difference + math.hypot(up[0], down[1]))


def symmetry(table: Ints, correction: float = 0) -> ChiSquared:
    """McNemar's test, and Bowker's beyond two categories. A pair of empty cells adds no degree of freedom."""
    upper = np.triu_indices(len(table), 1)
    one_way, other_way = table[upper], table.T[upper]
    changes = one_way + other_way
    gaps = np.maximum(np.abs(one_way - other_way) - correction, 0)[changes > 0].astype(float)
    return ChiSquared(float((gaps**2 / changes[changes > 0]).sum()), len(gaps))


def _ratio(above: float, below: float, log_variance: float, confidence: float) -> Estimate:
    value = above / below if below else math.inf
    factor = math.exp(float(special.ndtri((1 + confidence) / 2)) * math.sqrt(log_variance))
    return Estimate(value, value / factor, value * factor)
