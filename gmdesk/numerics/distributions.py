"""Probability distributions of one variable, all with the same few functions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import special

Function = Callable[[Floats], ArrayLike]
Draw = Callable[[np.random.Generator, tuple[int, ...]], np.typing.NDArray[np.generic]]


@dataclass(frozen=True)
class Distribution:
    """The functions given to it need hold only within its support. A moment that does not exist is NaN or infinite."""

    mean: float
    variance: float
    support: tuple[float, float]
    _log_density: Function
    _below: Function
    _above: Function
    _draw: Draw
    _quantile: Function | None = None  # None for whole-numbered distributions, whose quantiles are searched for
    _upper_quantile: Function | None = None

    @property
    def discrete(self) -> bool:
        return self._quantile is None

    def log_density(self, x: Floats) -> Floats:
        possible = (x == np.clip(x, *self.support)) & ((x % 1 == 0) | (not self.discrete))
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            return np.where(possible, self._log_density(self._inside(x)), -np.inf)

    def density(self, x: Floats) -> Floats:
        """For a discrete distribution, the probability of exactly x."""
        return np.exp(self.log_density(x))

    def below(self, x: Floats) -> Floats:
        """P(X ≤ x)."""
        with np.errstate(divide="ignore"):
            return np.where(x < self.support[0], 0, np.where(x >= self.support[1], 1, self._below(self._inside(x))))

    def above(self, x: Floats) -> Floats:
        """P(X > x), with all its digits however small."""
        with np.errstate(divide="ignore"):
            return np.where(x < self.support[0], 1, np.where(x >= self.support[1], 0, self._above(self._inside(x))))

    def under(self, x: Floats) -> Floats:
        """P(X < x)."""
        return self.below(np.ceil(x) - 1 if self.discrete else x)

    def at_least(self, x: Floats) -> Floats:
        return self.above(np.ceil(x) - 1 if self.discrete else x)

    def quantile(self, shares: Floats) -> Floats:
        """The smallest x with at least this share at or below it."""
        if self._quantile:
            return np.asarray(self._quantile(shares))
        return self._first(lambda x: self.below(x) >= shares * (1 - 1e-13), shares)

    def upper_quantile(self, shares: Floats) -> Floats:
        """The smallest x with at most this share above it."""
        if self._upper_quantile:
            return np.asarray(self._upper_quantile(shares))
        return self._first(lambda x: self.above(x) <= shares * (1 + 1e-13), shares)

    def draw(self, generator: np.random.Generator, *shape: int) -> Floats:
        return self._draw(generator, shape).astype(float)

    def _inside(self, x: Floats) -> Floats:
        return np.clip(np.floor(x) if self.discrete else x, *self.support)

    def _first(self, holds: Callable[[Floats], np.typing.NDArray[np.bool_]], like: Floats) -> Floats:
        low = np.full(np.shape(like), self.support[0] - 1.0)
        high = np.full(np.shape(like), min(self.support[1], math.ceil(10 * self.mean + 1000)), dtype=float)
        while (high - low > 1).any():
            middle = np.ceil((low + high) / 2)
            low, high = np.where(found := holds(middle), low, middle), np.where(found, middle, high)
        return high


def normal(mean: float, sd: float) -> Distribution:
    return Distribution(
        mean, sd * sd, (-math.inf, math.inf),
        lambda x: -(((x - mean) / sd) ** 2) / 2 - math.log(sd * math.sqrt(2 * math.pi)),
        lambda x: special.ndtr((x - mean) / sd), lambda x: special.ndtr((mean - x) / sd),
        lambda generator, shape: generator.normal(mean, sd, shape),
        lambda p: mean + sd * special.ndtri(p), lambda p: mean - sd * special.ndtri(p),
    )  # fmt: skip


def log_normal(log_mean: float, log_sd: float) -> Distribution:
    logs = normal(log_mean, log_sd)
    with np.errstate(over="ignore"):
        mean = np.exp(log_mean + log_sd**2 / 2)
        variance = mean**2 * np.expm1(log_sd**2)
    return Distribution(
        float(mean), float(variance), (0, math.inf),
        lambda x: np.where(x > 0, logs.log_density(np.log(x)) - np.log(x), -np.inf),
        lambda x: logs.below(np.log(x)), lambda x: logs.above(np.log(x)),
        lambda generator, shape: generator.lognormal(log_mean, log_sd, shape),
        lambda p: np.exp(logs.quantile(p)), lambda p: np.exp(logs.upper_quantile(p)),
    )  # fmt: skip


def student(df: float) -> Distribution:
    return Distribution(
        0 if df > 1 else math.nan, df / (df - 2) if df > 2 else math.inf if df > 1 else math.nan, (-math.inf, math.inf),
        lambda x: -(df + 1) / 2 * np.log1p(x * x / df) - math.log(df) / 2 - special.betaln(df / 2, 0.5),
        lambda x: special.stdtr(df, x), lambda x: special.stdtr(df, -x),
        lambda generator, shape: generator.standard_t(df, shape),
        lambda p: special.stdtrit(df, p), lambda p: -special.stdtrit(df, p),
    )  # fmt: skip


def gamma(shape: float, rate: float) -> Distribution:
    return Distribution(
        shape / rate, shape / rate**2, (0, math.inf),
        lambda x: special.xlogy(shape - 1, rate * x) - rate * x + math.log(rate) - math.lgamma(shape),
        lambda x: special.gammainc(shape, rate * x), lambda x: special.gammaincc(shape, rate * x),
        lambda generator, size: generator.gamma(shape, 1 / rate, size),
        lambda p: special.gammaincinv(shape, p) / rate, lambda p: special.gammainccinv(shape, p) / rate,
    )  # fmt: skip


def chi_squared(df: float) -> Distribution:
    return gamma(df / 2, 0.5)


def fisher_f(df: float, df2: float) -> Distribution:
    a, b, ratio = df / 2, df2 / 2, df / df2
    constant = math.log(ratio) - special.betaln(a, b)
    mean = df2 / (df2 - 2) if df2 > 2 else math.inf
    variance = 2 * mean**2 * (df + df2 - 2) / (df * (df2 - 4)) if df2 > 4 else math.inf if df2 > 2 else math.nan
    return Distribution(
        mean, variance, (0, math.inf),
        lambda x: special.xlogy(a - 1, ratio * x) - (a + b) * np.log1p(ratio * x) + constant,
        lambda x: special.fdtr(df, df2, x), lambda x: special.fdtrc(df, df2, x),
        lambda generator, shape: generator.f(df, df2, shape),
        lambda p: special.fdtri(df, df2, p), lambda p: 1 / special.fdtri(df2, df, p),
    )  # fmt: skip


def beta(a: float, b: float) -> Distribution:
    return Distribution(
        a / (a + b), a * b / ((a + b) ** 2 * (a + b + 1)), (0, 1),
        lambda x: special.xlogy(a - 1, x) + special.xlog1py(b - 1, -x) - special.betaln(a, b),
        lambda x: special.betainc(a, b, x), lambda x: special.betaincc(a, b, x),
        lambda generator, shape: generator.beta(a, b, shape),
        lambda p: special.betaincinv(a, b, p), lambda p: special.betainccinv(a, b, p),
    )  # fmt: skip


def uniform(low: float, high: float) -> Distribution:
    width = high - low
    return Distribution(
        (low + high) / 2, width**2 / 12, (low, high),
        lambda x: np.full(np.shape(x), -math.log(width)),
        lambda x: (x - low) / width, lambda x: (high - x) / width,
        lambda generator, shape: generator.uniform(low, high, shape),
        lambda p: low + p * width, lambda p: high - p * width,
    )  # fmt: skip


def binomial(trials: int, chance: float) -> Distribution:
    return Distribution(
        trials * chance, trials * chance * (1 - chance), (0, trials),
        lambda k: special.xlogy(k, chance) + special.xlog1py(trials - k, -chance)
        - special.betaln(k + 1, trials - k + 1) - math.log(trials + 1),
        lambda k: special.betaincc(k + 1, trials - k, chance), lambda k: special.betainc(k + 1, trials - k, chance),
        lambda generator, shape: generator.binomial(trials, chance, shape),
    )  # fmt: skip


def poisson(mean: float) -> Distribution:
    return Distribution(
        mean, mean, (0, math.inf),
        lambda k: special.xlogy(k, mean) - mean - special.gammaln(k + 1),
        lambda k: special.gammaincc(k + 1, mean), lambda k: special.gammainc(k + 1, mean),
        lambda generator, shape: generator.poisson(mean, shape),
    )  # fmt: skip


def categorical(weights: Sequence[float]) -> Distribution:
    """Over the categories 1, 2, 3 and so on."""
    shares, numbers = np.array(weights) / sum(weights), np.arange(1, len(weights) + 1)
    mean, from_here_on = float(shares @ numbers), np.append(np.cumsum(shares[::-1])[::-1], 0)
    return Distribution(
        mean, float(shares @ (numbers - mean) ** 2), (1, len(shares)),
        lambda k: np.log(shares[k.astype(int) - 1]),
        lambda k: np.cumsum(shares)[k.astype(int) - 1], lambda k: from_here_on[k.astype(int)],
        lambda generator, shape: generator.choice(numbers, shape, p=shares),
    )  # fmt: skip
