"""Z: how far a statistic lies from its values under permutation, once those are made nearly normal."""

import math

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.numerics.permutation import Null

_LARGEST_POWER = 5.0
_FEWEST_VALUES = 9


def standard_deviate(null: Null) -> float:
    """For a statistic that cannot be negative. NaN where the permutations give too few different values.

    The Box-Cox power is fitted to the permuted values alone; the mean and SD count the observed one too.
    """
    values = null.values[np.isfinite(null.values)]
    if len(values) < _FEWEST_VALUES or not math.isfinite(null.observed) or np.ptp(values) <= 1e-9 * values.max():
        return math.nan
    floor = 1e-12 * values.max()  # a zero has no logarithm
    logs = np.log(np.maximum(np.append(null.observed, values), floor))
    logs -= logs[1:].mean()
    normal = _transformed(logs, _best_power(logs[1:]))
    counted = normal[1:] if null.exact else normal
    return float((normal[0] - counted.mean()) / counted.std())


def _transformed(logs: Floats, power: float) -> Floats:
    return np.expm1(power * logs) / power if abs(power) > 1e-12 else logs


def _best_power(logs: Floats) -> float:
    """With centred logarithms, the likeliest power is the one that leaves the least variance."""
    power, step = 0.3, 1e-3  # near the cube root, which suits most sums of squares
    nudge = np.expm1(step * logs)
    nudges = ((-step, -nudge / (1 + nudge)), (step, nudge))

    def around(power: float) -> list[Floats]:
        """The values at three powers, from one round of exponentials."""
        if abs(power) < 2 * step:
            return [_transformed(logs, power + each) for each in (-step, 0, step)]
        here = np.expm1(power * logs)
        below, above = ((here + (here + 1) * factor) * (1 / (power + each)) for each, factor in nudges)
        return [below, here * (1 / power), above]

    for _ in range(20):  # Newton's method; the logarithm of the variance is convex in the power
        below, here, above = map(_log_variance, around(power))
        change = step * (below - above) / (2 * max(below - 2 * here + above, 1e-14))
        before, power = power, min(max(power + min(max(change, -0.5), 0.5), -_LARGEST_POWER), _LARGEST_POWER)
        if abs(power - before) < 1e-3:  # the next step would be about the square of this one
            break
    return power


def _log_variance(values: Floats) -> float:
    """Several times quicker than numpy's, and safe for values that lie around zero."""
    return math.log(float(values @ values) - float(values.sum()) ** 2 / len(values))
