"""Comparing two means, from each sample's n, mean and variance."""

import math
from dataclasses import dataclass

from gmdesk.numerics.describe import Description
from gmdesk.numerics.inference import TTest, noncentrality_interval, t_test


@dataclass(frozen=True)
class EffectSize:
    d: float  # Cohen's
    lower: float
    upper: float
    g: float  # Hedges'


@dataclass(frozen=True)
class MeanComparison:
    welch: TTest
    student: TTest
    effect: EffectSize  # on the pooled SD


def compare_means(a: Description, b: Description, confidence: float, alternative: str) -> MeanComparison:
    difference = a.mean - b.mean
    of_a, of_b = a.variance / a.n, b.variance / b.n
    share = of_a / (of_a + of_b)
    welch_df = 1 / (share**2 / (a.n - 1) + (1 - share) ** 2 / (b.n - 1))
    welch = t_test(difference, math.sqrt(of_a + of_b), welch_df, confidence, alternative)

    df = a.n + b.n - 2
    pooled_sd = math.sqrt(((a.n - 1) * a.variance + (b.n - 1) * b.variance) / df)
    per_sd = math.sqrt(1 / a.n + 1 / b.n)
    student = t_test(difference, pooled_sd * per_sd, df, confidence, alternative)
    lower, upper = noncentrality_interval(student.t, df, confidence)
    d = difference / pooled_sd
    return MeanComparison(welch, student, EffectSize(d, lower * per_sd, upper * per_sd, d * hedges_correction(df)))


def hedges_correction(df: int) -> float:
    """The exact factor that takes the bias out of d. With one df there is none: d has no mean."""
    return math.exp(math.lgamma(df / 2) - math.lgamma((df - 1) / 2)) / math.sqrt(df / 2) if df > 1 else math.nan
