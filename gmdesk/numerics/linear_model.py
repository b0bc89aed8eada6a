"""Least squares by QR."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import special
from gmdesk.numerics.describe import centre
from gmdesk.numerics.design import TOLERANCE


@dataclass(frozen=True, eq=False)
class LinearFit:
    """The intercept is the first coefficient. A fit through the origin has none, and its means are zero."""

    coefficients: Floats
    residuals: Floats
    leverage: Floats
    total_ss: float
    x_mean: Floats
    y_mean: float
    whitening: Floats  # turns centred predictors into orthonormal ones
    has_intercept: bool = True

    @property
    def n(self) -> int:
        return len(self.residuals)

    @property
    def model_df(self) -> int:
        return len(self.x_mean)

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
        return 1 - (1 - self.r_squared) * (self.n - self.has_intercept) / self.df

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
    def slopes(self) -> Floats:
        return self.coefficients[int(self.has_intercept) :]

    @property
    def covariance_root(self) -> Floats:
        """Times its transpose, the coefficients' covariance. Standard errors keep more digits through the root."""
        if not self.has_intercept:
            return self.sigma * self.whitening
        of_intercept = np.append(1 / math.sqrt(self.n), -self.x_mean @ self.whitening)
        return np.asarray(self.sigma * np.vstack([of_intercept, np.pad(self.whitening, ((0, 0), (1, 0)))]))

    @property
    def standard_errors(self) -> Floats:
        return np.asarray(np.linalg.norm(self.covariance_root, axis=1))

    @property
    def aicc(self) -> float:
        return least_squares_aicc(self.residual_ss, self.n, len(self.coefficients))

    def predict(self, x: Floats) -> Floats:
        return self.y_mean + (x - self.x_mean) @ self.slopes

    def mean_se(self, x: Floats) -> Floats:
        whitened = (x - self.x_mean) @ self.whitening
        return np.asarray(self.sigma * np.sqrt(self.has_intercept / self.n + (whitened**2).sum(axis=1)))


def fit_linear(x: Floats, y: Floats, intercept: bool = True) -> LinearFit:
    """`x` is rows x predictors, of full rank once centred."""
    return fit_each(x, y[:, None], intercept)[0]


def fit_each(x: Floats, responses: Floats, intercept: bool = True) -> list[LinearFit]:
    """One fit for each column of `responses`, from one decomposition."""
    x_mean, x_centred = centre(x) if intercept else (np.zeros(x.shape[1]), x)
    y_means, y_centred = centre(responses) if intercept else (np.zeros(responses.shape[1]), responses)
    basis, triangle = np.linalg.qr(x_centred)
    effects = basis.T @ y_centred
    leverage, whitening = intercept / len(x) + (basis**2).sum(axis=1), np.linalg.inv(triangle)
    each = zip(np.linalg.solve(triangle, effects).T, (y_centred - basis @ effects).T, y_centred.T, y_means, strict=True)
    return [
        LinearFit(
            coefficients=np.append(y_mean - x_mean @ slopes, slopes) if intercept else slopes,
            residuals=residuals,
            leverage=leverage,
            total_ss=float(y @ y),
            x_mean=x_mean,
            y_mean=float(y_mean),
            whitening=whitening,
            has_intercept=intercept,
        )
        for slopes, residuals, y, y_mean in each
    ]


def least_squares_aicc(residual_ss: float, n: int, coefficients: int) -> float:
    """R's AIC, which counts the error variance as a parameter, with the correction for small samples."""
    k = coefficients + 1
    if n <= k + 1 or residual_ss <= 0:
        return math.nan
    return n * (math.log(2 * math.pi * residual_ss / n) + 1) + 2 * k * n / (n - k - 1)


def collinear_columns(x: Floats) -> list[int]:
    """The first column that repeats earlier ones, after those that it repeats. Empty where none does."""
    centred = centre(x)[1]
    lengths = np.linalg.norm(centred, axis=0)
    triangle = _triangle(centred / np.where(lengths > 0, lengths, 1))
    repeats = np.flatnonzero(np.abs(triangle.diagonal()) < TOLERANCE)
    if not len(repeats):
        return []
    first = int(repeats[0])
    weights = np.linalg.solve(triangle[:first, :first], triangle[:first, first])
    return [*np.flatnonzero(np.abs(weights) > 1e-6).tolist(), first]


def variance_inflation(x: Floats, widths: Sequence[int]) -> Floats:
    """Fox and Monette's generalised factor for each run of columns; for one column it is the usual VIF."""
    centred = centre(x)[1]
    triangle = _triangle(centred / np.linalg.norm(centred, axis=0))

    def log_volume(columns: Floats) -> float:
        return float(np.log(np.abs(_triangle(columns).diagonal())).sum())

    cuts = np.cumsum(widths)[:-1]
    blocks = zip(np.split(triangle, cuts, axis=1), np.split(np.linalg.inv(triangle).T, cuts, axis=1), strict=True)
    return np.exp([2 * (log_volume(own) + log_volume(inverse)) for own, inverse in blocks])


def _triangle(columns: Floats) -> Floats:
    return np.asarray(np.linalg.qr(columns, mode="r"))
