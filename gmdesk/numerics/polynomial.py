"""Polynomials, fitted in Chebyshev's basis: raw powers of x are so alike that they lose every digit."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial, chebyshev

from gmdesk.core.arrays import Floats
from gmdesk.numerics.linear_model import LinearFit, collinear_columns, fit_linear


@dataclass(frozen=True, eq=False)
class PolynomialFit:
    linear: LinearFit
    domain: tuple[float, float]

    @property
    def degree(self) -> int:
        return self.linear.model_df

    def columns(self, x: Floats) -> Floats:
        return _columns(x, self.domain, self.degree)

    def in_powers(self) -> tuple[Floats, Floats]:
        """The coefficients of 1, x, x² and so on, and their standard errors."""
        change = np.zeros((self.degree + 1, self.degree + 1))
        for order in range(self.degree + 1):
            powers = Chebyshev.basis(order, self.domain).convert(kind=Polynomial).coef
            change[: len(powers), order] = powers
        return change @ self.linear.coefficients, np.linalg.norm(change @ self.linear.covariance_root, axis=1)


def fit_polynomial(x: Floats, y: Floats, degree: int) -> PolynomialFit:
    domain = (float(x.min()), float(x.max()))
    return PolynomialFit(fit_linear(_columns(x, domain, degree), y), domain)


def _columns(x: Floats, domain: tuple[float, float], degree: int) -> Floats:
    low, high = domain
    return np.asarray(chebyshev.chebvander((2 * x - (low + high)) / (high - low), degree)[:, 1:], dtype=float)


def highest_degree(x: Floats, up_to: int) -> int:
    """The highest that these values of x determine, with a degree of freedom left for the error."""
    most = min(up_to, len(x) - 2, len(np.unique(x)) - 1)
    repeats = collinear_columns(_columns(x, (x.min(), x.max()), most))
    return repeats[-1] if repeats else most
