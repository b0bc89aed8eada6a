"""The exact power of t tests, one-way ANOVA and the test of Pearson's correlation."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import optimize, special

LARGEST_SAMPLE = 10_000_000
_NODES = np.linspace(-1, 1, 161)


@dataclass(frozen=True)
class Study:
    """`n` is the size of each group, or of the first of two. The effect is Cohen's d or f, or r."""

    test: str
    alpha: float
    sides: int = 2
    groups: int = 3  # for ANOVA
    ratio: float = 1  # of two samples, the second's size over the first's

    @property
    def smallest(self) -> int:
        return 3 if self.test == "correlation" else 2

    def second(self, n: int) -> int:
        return math.ceil(self.ratio * n - 1e-9)

    def total(self, n: int) -> int:
        return n + self.second(n) if self.test == "two-sample" else n * self.groups if self.test == "anova" else n

    def power(self, n: float, effect: float, second: float | None = None) -> float:
        if self.test == "anova":
            return float(self._f_power(self.groups - 1, self.groups * (n - 1), np.array(self.groups * n * effect**2)))
        if self.test == "two-sample":
            second = second or max(1, self.ratio * n)
            return float(self._t_power(n + second - 2, np.array(effect / math.sqrt(1 / n + 1 / second))))
        if self.test != "correlation":
            return float(self._t_power(n - 1, np.array(effect * math.sqrt(n))))
        # Given the spread of x, t is noncentral. That spread is chi-squared, and is integrated on the log scale.
        half = (n - 1) / 2
        low, high = np.log(special.chdtri(n - 1, [1 - 1e-13, 1e-13]))
        logs = (low + high) / 2 + (high - low) / 2 * _NODES
        weights = special.softmax(half * logs - np.exp(logs) / 2)
        return float(weights @ self._t_power(n - 2, effect / math.sqrt(1 - effect**2) * np.exp(logs / 2)))

    def whole_power(self, n: int, effect: float) -> float:
        """With the second sample rounded up."""
        return self.power(n, effect, self.second(n))

    def size_for(self, effect: float, power: float) -> float:
        """Unrounded."""
        if self.power(self.smallest, effect) >= power:
            return self.smallest
        too_small = f"An effect this small needs more than {LARGEST_SAMPLE:,} specimens; plan for a larger one."
        return _rising_root(lambda n: self.power(n, effect) - power, self.smallest, LARGEST_SAMPLE, too_small)

    def whole_size_for(self, effect: float, power: float) -> int:
        n = math.ceil(self.size_for(effect, power) - 1e-9)
        while n > self.smallest and self.whole_power(n - 1, effect) >= power:  # rounding up the second sample helps
            n -= 1
        return n

    def effect_for(self, n: int, power: float) -> float:
        largest = 0.999999 if self.test == "correlation" else 1000
        too_few = "No effect can be detected with this power in so small a sample; raise the sample size."
        return _rising_root(lambda effect: self.whole_power(n, effect) - power, 0, largest, too_few)

    def _t_power(self, df: float, centre: Floats) -> Floats:
        if self.sides == 2:
            return self._f_power(1, df, centre**2)
        limit = -special.stdtrit(df, self.alpha)
        return np.asarray(1 - np.nan_to_num(special.nctdtr(df, centre, limit)))  # NaN only where it is nil

    def _f_power(self, df: float, error_df: float, centre: Floats) -> Floats:
        limit = special.fdtri(df, error_df, 1 - self.alpha)
        return np.asarray(1 - np.nan_to_num(special.ncfdtr(df, error_df, centre, limit)))


def _rising_root(excess: Callable[[float], float], low: float, most: float, fault: str) -> float:
    high = min(most, 2 * low or 0.25)
    while excess(high) < 0:
        if high == most:
            raise InputError(fault)
        low, high = high, min(most, 2 * high)
    return float(optimize.brentq(excess, low, high, xtol=1e-12))
