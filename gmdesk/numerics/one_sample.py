"""One mean, or one proportion, against a given value."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmdesk.core.lazy import special
from gmdesk.numerics.describe import Description
from gmdesk.numerics.inference import TTest, noncentrality_interval, t_test
from gmdesk.numerics.two_samples import EffectSize, hedges_correction


@dataclass(frozen=True)
class MeanTest:
    test: TTest
    effect: EffectSize


def compare_mean(sample: Description, mu: float, confidence: float, alternative: str) -> MeanTest:
    df, per_sd = sample.n - 1, 1 / math.sqrt(sample.n)
    test = t_test(sample.mean, sample.sd * per_sd, df, confidence, alternative, mu)
    lower, upper = noncentrality_interval(test.t, df, confidence)
    d = test.t * per_sd
    return MeanTest(test, EffectSize(d, lower * per_sd, upper * per_sd, d * hedges_correction(df)))


def z_test(estimate: float, se: float, confidence: float, alternative: str = "two-sided", null: float = 0) -> TTest:
    return t_test(estimate, se, math.inf, confidence, alternative, null)


def standardised_distance(
    test: TTest, null: float, sds: Sequence[float], sizes: Sequence[float], confidence: float
) -> tuple[float, float, float]:
    """d in the root mean square of the SDs, with Bonett's (2008) large-sample limits. A known SD has infinite size."""
    shares = (np.array(sds) / math.hypot(*sds)) ** 2
    sd = math.hypot(*sds) / math.sqrt(len(sds))
    d = (test.estimate - null) / sd
    se = math.sqrt((test.se / sd) ** 2 + d * d * float(np.sum(shares**2 / (np.array(sizes) - 1))) / 2)
    interval = z_test(d, se, confidence)
    return d, interval.lower, interval.upper


def binomial_p(successes: int, n: int, share: float, alternative: str) -> float:
    """Two-sided, it sums the outcomes that are no likelier than the observed one, as R does."""
    if alternative == "less":
        return float(special.bdtr(successes, n, share))
    if alternative == "greater":
        return float(special.bdtrc(successes - 1, n, share))
    k = np.arange(n + 1)
    log_ways = -math.log(n + 1) - special.betaln(k + 1, n - k + 1)
    log_chances = log_ways + k * math.log(share) + (n - k) * math.log1p(-share)
    likelier = np.flatnonzero(log_chances > log_chances[successes] + 1e-7)  # the margin keeps equal ones equal
    if not len(likelier):
        return 1.0
    return float(
        (special.bdtr(likelier[0] - 1, n, share) if likelier[0] else 0) + special.bdtrc(likelier[-1], n, share)
    )
