"""All pairs of several means, with intervals and p-values that hold for the whole family."""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.numerics.studentized_range import range_p, range_quantile


@dataclass(frozen=True, eq=False)
class Pairs:
    """The later mean minus the earlier, in the order of R's TukeyHSD. NaN is a pair that cannot be compared."""

    later: Ints
    earlier: Ints
    difference: Floats
    se: Floats
    df: Floats
    margin: Floats
    p: Floats


def tukey_kramer(means: Floats, covariance: Floats, df: float, confidence: float) -> Pairs:
    """`covariance` is that of the means, which are correlated once they are adjusted."""
    earlier, later = np.triu_indices(len(means), 1)
    variances = np.diag(covariance)
    se = np.sqrt(variances[earlier] + variances[later] - 2 * covariance[earlier, later])
    return _compared(means, se, np.full(len(se), float(df)), confidence)


def games_howell(means: Floats, variances: Floats, sizes: Floats, confidence: float) -> Pairs:
    """Each pair has its own error and Welch's degrees of freedom."""
    earlier, later = np.triu_indices(len(means), 1)
    squared_se = variances / sizes
    both = squared_se[earlier] + squared_se[later]
    share = squared_se[earlier] / both
    df = 1 / (share**2 / (sizes[earlier] - 1) + (1 - share) ** 2 / (sizes[later] - 1))
    return _compared(means, np.sqrt(both), df, confidence)


def _compared(means: Floats, se: Floats, df: Floats, confidence: float) -> Pairs:
    earlier, later = np.triu_indices(len(means), 1)
    difference, groups = means[later] - means[earlier], max(2, int(np.isfinite(means).sum()))
    unit = se / math.sqrt(2)
    margin = unit * range_quantile(confidence, groups, df)
    return Pairs(later, earlier, difference, se, df, margin, range_p(np.abs(difference) / unit, groups, df))
