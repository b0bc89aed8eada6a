"""The analysis of variance of one response, for any design."""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import optimize, special
from gmdesk.numerics.describe import centre
from gmdesk.numerics.design import Design


@dataclass(frozen=True)
class Effect:
    """One term, with the error that it is tested against. With one term, the partial sizes are the plain ones."""

    term: str
    ss: float
    df: int
    error_ss: float
    error_df: int
    n: int

    @property
    def f(self) -> float:
        return (self.ss / self.df) / (self.error_ss / self.error_df)

    @property
    def p(self) -> float:
        return float(special.fdtrc(self.df, self.error_df, self.f))

    @property
    def partial_eta_squared(self) -> float:
        return self.ss / (self.ss + self.error_ss)

    @property
    def partial_omega_squared(self) -> float:
        """The less biased estimate. It is negative where F is below 1."""
        excess = self.df * (self.f - 1)
        return excess / (excess + self.n)

    def interval(self, confidence: float) -> tuple[float, float]:
        """Of partial eta squared, from the interval of F's noncentrality (Steiger 2004)."""
        tail = (1 - confidence) / 2
        lower, upper = (self._noncentrality(share) for share in (1 - tail, tail))
        return lower / (lower + self.df + self.error_df + 1), upper / (upper + self.df + self.error_df + 1)

    def _noncentrality(self, share: float) -> float:
        f, df, error_df = self.f, self.df, self.error_df
        if 1 - self.p <= share:
            return 0.0
        if f * df > 1e8:  # beyond SciPy's reach, and here only the error's own uncertainty is left
            return f * df * float(special.chdtri(error_df, share)) / error_df

        def excess(noncentrality: float) -> float:
            below = float(special.ncfdtr(df, error_df, noncentrality, f))
            return (float(noncentrality < f * df) if math.isnan(below) else below) - share  # NaN only far in a tail

        high = f * df + 10
        while excess(high) > 0:
            high *= 2
        return float(optimize.brentq(excess, 0, high, xtol=1e-13))


@dataclass(frozen=True, eq=False)
class Anova:
    effects: tuple[Effect, ...]
    residuals: Floats
    residual_df: int
    total_ss: float
    mean: float

    @property
    def residual_ss(self) -> float:
        return float(np.sum(self.residuals**2))  # summed pairwise, which keeps a digit more than a dot product

    @property
    def residual_variance(self) -> float:
        return self.residual_ss / self.residual_df

    @property
    def is_exact(self) -> bool:
        """Whether the residuals are only rounding, so that no test means anything."""
        rounding = 1e-26 * self.total_ss + self.residuals.size * (np.finfo(float).eps * self.mean) ** 2
        return bool(self.residual_df < 1 or self.residual_ss <= rounding)


def analyse_variance(design: Design, responses: list[Floats], sums_of_squares: str = "2") -> list[Anova]:
    """One analysis for each response. The design is decomposed only once."""
    hypotheses = design.hypotheses(sums_of_squares)
    found = []
    for response in responses:
        mean, deviations = centre(response)
        residuals = deviations - design.basis @ (design.basis.T @ deviations)
        error = float(residuals @ residuals), design.residual_df
        effects = tuple(
            Effect(each.term, float(np.sum((each.added.T @ deviations) ** 2)), each.df, *error, len(response))
            for each in hypotheses
        )
        found.append(Anova(effects, residuals, design.residual_df, float(deviations @ deviations), float(mean)))
    return found
