"""Multivariate tests of a linear model's terms, with degrees of freedom that follow the rank of the responses."""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import special
from gmdesk.core.words import quoted
from gmdesk.numerics.describe import centre
from gmdesk.numerics.design import Design
from gmdesk.numerics.pca import largest_signs, principal_axes

STATISTICS = {"pillai": "Pillai's trace", "wilks": "Wilks' lambda", "hotelling-lawley": "Hotelling-Lawley trace",
              "roy": "Roy's largest root"}  # fmt: skip
_TOLERANCE = 1e-7  # on singular values of standardised data


@dataclass(frozen=True)
class Criterion:
    """One statistic with its F approximation, which for Roy's root is an upper bound. NaN where there is none."""

    value: float
    f: float
    df1: float
    df2: float
    p: float
    eta_squared: float  # partial

    @property
    def adjusted_eta_squared(self) -> float:
        """Less what the number of variables adds by chance, as adjusted R² is. It is negative where F is below 1."""
        return 1 - (1 - self.eta_squared) * (self.df1 + self.df2) / self.df2


@dataclass(frozen=True, eq=False)
class TermTest:
    term: str
    df: int
    rank: int  # of the responses
    dimensions: int  # that were tested: fewer than the rank where principal components had to stand in
    eigenvalues: Floats  # of E⁻¹H, falling
    directions: Floats  # variables x eigenvalues; they give scores with a residual variance of 1
    whitening: Floats  # variables x dimensions; it makes H + E the identity
    criteria: dict[str, Criterion]  # by the keys of STATISTICS


def manova(values: Floats, design: Design, sums_of_squares: str = "2", one_unit: bool = False) -> list[TermTest]:
    """`one_unit` says that the responses share a unit, as shape coordinates do, and are not to be standardised."""
    if design.residual_df < 1:
        raise InputError("The model has as many parameters as there are rows; leave out a term or add rows.")
    centred = centre(values)[1]
    residuals = centred - design.basis @ (design.basis.T @ centred)
    # What the other terms explain in full is left as rounding error, which standardising would blow up.
    residuals[:, np.linalg.norm(residuals, axis=0) < 1e-11 * np.linalg.norm(centred, axis=0)] = 0
    return [
        term_test(each.term, each.added.T @ centred, residuals, design.residual_df, one_unit)
        for each in design.hypotheses(sums_of_squares)
    ]


def term_test(term: str, effect: Floats, residuals: Floats, residual_df: int, one_unit: bool = False) -> TermTest:
    """H is `effect.T @ effect`, with a row for each degree of freedom, and E is `residuals.T @ residuals`.

    Where the responses outnumber the residual degrees of freedom, the leading principal components of H + E stand
    in, half as many as those. They depend on the data only through H + E, so the test keeps its level.
    """
    df = len(effect)
    both = np.vstack([effect, residuals])
    lengths = np.ones(both.shape[1]) if one_unit else np.linalg.norm(both, axis=0)
    lengths[(lengths == 0) | ~both.any(axis=0)] = 1
    if not residuals.any():
        raise _no_residual_variation(term)
    singular, axes = principal_axes(both / lengths, min(both.shape[1], df + residual_df), _TOLERANCE)
    rank = len(singular)
    dimensions = rank if rank <= residual_df else max(1, residual_df // 2)
    whitening = axes[:, :dimensions] / singular[:dimensions] / lengths[:, None]
    turn = np.linalg.svd(effect @ whitening, full_matrices=False)[2]
    directions = whitening @ turn.T
    explained, left = ((effect @ directions) ** 2).sum(axis=0), ((residuals @ directions) ** 2).sum(axis=0)
    if left.min() < 1e-13:
        raise _no_residual_variation(term)
    eigenvalues = explained / left
    tests = criteria(eigenvalues, dimensions, df, residual_df)
    directions *= np.sqrt(residual_df / left)
    directions *= largest_signs(residuals.T @ (residuals @ directions) / lengths[:, None])
    return TermTest(term, df, rank, dimensions, eigenvalues, directions, whitening, tests)


def _no_residual_variation(term: str) -> InputError:
    return InputError(
        f"A column, or a combination of columns, is fixed once {quoted(term)} is known, so there is no error to "
        "test against; leave out the columns that do not vary within groups."
    )


def criteria(eigenvalues: Floats, p: int, q: int, residual_df: int) -> dict[str, Criterion]:
    """For p response dimensions and q degrees of freedom of the hypothesis."""
    s, widest = min(p, q), max(p, q)
    spare = residual_df - p + s

    def criterion(value: float, odds: float, df1: float, df2: float) -> Criterion:
        """`odds` is the explained share over the unexplained."""
        if df2 <= 0:
            return Criterion(value, math.nan, df1, math.nan, math.nan, odds / (1 + odds))
        f = odds * df2 / df1
        return Criterion(value, f, df1, df2, float(special.fdtrc(df1, df2, f)), odds / (1 + odds))

    pillai, trace = float((eigenvalues / (1 + eigenvalues)).sum()), float(eigenvalues.sum())
    log_wilks, root = -float(np.log1p(eigenvalues).sum()), float(eigenvalues.max())
    rao = math.sqrt((p * p * q * q - 4) / (p * p + q * q - 5)) if p * p + q * q > 5 else 1.0
    rao_df = (residual_df - (p - q + 1) / 2) * rao - (p * q - 2) / 2
    return {
        "pillai": criterion(pillai, pillai / float((1 / (1 + eigenvalues)).sum()), p * q, s * spare),
        "wilks": criterion(math.exp(log_wilks), math.expm1(-log_wilks / rao), p * q, rao_df),
        "hotelling-lawley": criterion(trace, trace / s, p * q, s * (residual_df - p - 1) + 2),
        "roy": criterion(root, root, widest, residual_df - widest + q),
    }
