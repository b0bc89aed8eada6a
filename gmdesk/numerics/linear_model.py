"""Least squares by QR."""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import special
from gmdesk.numerics.describe import centre


@dataclass(frozen=True, eq=False)
class LinearFit:
    """A model with an intercept, which is the first coefficient."""

    coefficients: Floats
    residuals: Floats
    leverage: Floats
    total_ss: float
    x_mean: Floats
    y_mean: float
    whitening: Floats  # turns centred predictors into orthonormal ones

    @property
    def n(self) -> int:
        return len(self.residuals)

    @property
    def model_df(self) -> int:
        return len(self.coefficients) - 1

    @property
    def df(self) -> int:
        return self.n - len(self.coefficients)

    @property
    def residual_ss(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def sigma(self) -> float:
        return math.sqrt(self.residual_ss / self.df)

    @property
    def r_squared(self) -> float:
        return 1 - self.residual_ss / self.total_ss

    @property
    def adjusted_r_squared(self) -> float:
        return 1 - (1 - self.r_squared) * (self.n - 1) / self.df

    @property
    def is_exact(self) -> bool:
        """Whether the residuals are only rounding, so that no test means anything."""
        return self.residual_ss <= 1e-28 * (self.total_ss + self.n * self.y_mean**2)

    @property
    def f(self) -> float:
        return (self.total_ss - self.residual_ss) / self.model_df / self.sigma**2

    @property
    def p(self) -> float:
        return float(special.fdtrc(self.model_df, self.df, max(self.f, 0)))

    @property
    def standard_errors(self) -> Floats:
        at_origin = self.mean_se(np.zeros((1, self.model_df)))
        return np.append(at_origin, self.sigma * np.linalg.norm(self.whitening, axis=1))

    def predict(self, x: Floats) -> Floats:
        return self.y_mean + (x - self.x_mean) @ self.coefficients[1:]

    def mean_se(self, x: Floats) -> Floats:
        whitened = (x - self.x_mean) @ self.whitening
        return np.asarray(self.sigma * np.sqrt(1 / self.n + (whitened**2).sum(axis=1)))

    def prediction_se(self, x: Floats) -> Floats:
        return np.hypot(self.mean_se(x), self.sigma)


def fit_linear(x: Floats, y: Floats) -> LinearFit:
    """`x` is rows x predictors, of full rank once centred."""
    x_mean, x_centred = centre(x)
    y_mean, y_centred = centre(y)
    basis, triangle = np.linalg.qr(x_centred)
    effects = basis.T @ y_centred
    slopes = np.linalg.solve(triangle, effects)
    return LinearFit(
        coefficients=np.append(y_mean - x_mean @ slopes, slopes),
        residuals=y_centred - basis @ effects,
        leverage=1 / len(y) + (basis**2).sum(axis=1),
        total_ss=float(y_centred @ y_centred),
        x_mean=x_mean,
        y_mean=float(y_mean),
        whitening=np.linalg.inv(triangle),
    )
