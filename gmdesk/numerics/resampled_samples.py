"""The bootstrap of one sample's statistic, or of two samples and their difference."""

import math
from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.bootstrap import Bootstrapped, bootstrap
from gmdesk.numerics.describe import centre, row_medians
from gmdesk.numerics.permutation import Null


def _sd(values: Floats) -> Floats:
    """Exactly 0 for a resample of one repeated value."""
    n, shifted = values.shape[1], values - values[:, :1]
    squares = np.einsum("ij,ij->i", shifted, shifted) - shifted.sum(axis=1) ** 2 / n
    return np.asarray(np.sqrt(squares / (n - 1)))


def _skewness(values: Floats) -> Floats:
    n, shifted = values.shape[1], values - values[:, :1]
    z = (shifted - shifted.mean(axis=1, keepdims=True)) / _sd(values)[:, None]
    return np.asarray((z * z * z).sum(axis=1) * n / ((n - 1) * (n - 2)))


STATISTICS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda values: values.mean(axis=1),
    "median": row_medians,
    "sd": _sd,
    "variance": lambda values: _sd(values) ** 2,
    "cv": lambda values: _sd(values) / values.mean(axis=1),
    "skewness": _skewness,
}


def resample(
    samples: Sequence[Floats],
    statistic: str,
    resamples: int,
    seed: int,
    progress: Progress = silent,
    paired: bool = False,
) -> list[Bootstrapped]:
    """Of each sample and then, if there are two, of the first minus the second. Pairs are drawn whole."""
    # In a fixed order, so that sorting the sheet changes nothing.
    ordered = [each[np.lexsort(samples)] if paired else np.sort(each) for each in samples]

    def values(*rows: Ints) -> Floats:
        each = [STATISTICS[statistic](sample.take(own)) for sample, own in zip(ordered, cycle(rows))]
        return np.column_stack([*each, each[0] - each[1]] if len(each) == 2 else each)

    return bootstrap(values, [len(each) for each in (samples[:1] if paired else samples)], resamples, seed, progress)


def bootstrap_t(samples: Sequence[Floats], mu: float, resamples: int, seed: int, progress: Progress = silent) -> Null:
    """Tests one mean, or the difference of two, against `mu`.

    Each sample is moved to where the hypothesis holds and resampled by itself, so variances need not be equal.
    """
    means, centred = zip(*(centre(np.sort(each)) for each in samples), strict=True)

    def parts(*rows: Ints) -> Floats:
        drawn = [sample.take(own) for sample, own in zip(centred, rows, strict=True)]
        estimate = drawn[0].mean(axis=1) - sum(each.mean(axis=1) for each in drawn[1:])
        return np.column_stack([estimate, np.sqrt(sum(_sd(each) ** 2 / each.shape[1] for each in drawn))])

    estimates, errors = bootstrap(parts, [len(each) for each in samples], resamples, seed, progress, jackknife=False)
    # A resample without spread has an infinite t, and counts as extreme.
    t = np.divide(estimates.values, errors.values, out=np.copysign(math.inf, estimates.values), where=errors.values > 0)
    return Null(float(means[0] - sum(means[1:]) - mu) / errors.observed, t)
