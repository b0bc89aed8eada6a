"""LOESS and the cubic smoothing spline. Both are linear in y, so leaving a row out needs no refit."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import interpolate, optimize
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.influence import slack

if TYPE_CHECKING:
    from scipy import sparse

SPANS = np.arange(2, 21) / 20
MOST_EXACT = 1000  # different values of x; LOESS is interpolated beyond
MOST_KNOTS = 200
_BLOCK_CELLS = 100_000


@dataclass(frozen=True, eq=False)
class Smooth:
    setting: float  # the span, or the spline's degrees of freedom
    residuals: Floats
    leverage: Floats
    sigma: float
    df: float  # of the t distribution for its bands
    at: Callable[[Floats], tuple[Floats, Floats]]  # the curve, and its SE in units of sigma


@dataclass(frozen=True, eq=False)
class Search:
    """The leave-one-out error of each setting that was tried; NaN where it is impossible."""

    settings: Floats
    errors: Floats

    @property
    def best(self) -> float:
        return float(self.settings[np.argmin(np.nan_to_num(self.errors, nan=np.inf))])


def _left_out_error(residuals: Floats, leverage: Floats) -> float:
    return math.sqrt(np.mean((residuals / slack(leverage)) ** 2))


def _thinned(places: Floats, most: int) -> Floats:
    """Spaced by rank and by distance alike, so that neither a crowd nor a thin tail is neglected."""
    if len(places) <= most:
        return places
    way = (np.linspace(0, 1, len(places)) + (places - places[0]) / np.ptp(places)) / 2
    chosen = np.interp(np.linspace(0, 1, most), way, np.arange(len(places)))
    return np.asarray(places[np.unique(chosen.round().astype(int))])


class Loess:
    """Local polynomials with tricube weights over the nearest `span` of the rows."""

    def __init__(self, x: Floats, y: Floats, degree: int) -> None:
        self.x, self.y, self.degree = x, y, degree
        order = np.lexsort((y, x))
        self._x, self._y = x[order], y[order]
        self._places = np.unique(x)
        if len(self._places) > MOST_EXACT:
            self._places = _thinned(self._places, min(MOST_EXACT, max(200, 10**6 // len(x))))

    def search(self, progress: Progress = silent) -> Search:
        errors = []
        for done, span in enumerate(SPANS):
            progress(done / len(SPANS))
            fitted, leverage, _ = self._at_rows(span)
            errors.append(_left_out_error(self.y - fitted, leverage))
        return Search(SPANS, np.array(errors))

    def fit(self, span: float) -> Smooth | None:
        """None where some neighbourhood has too few different values of x."""
        fitted, leverage, variance = self._at_rows(span)
        residuals, n = self.y - fitted, len(self.y)
        if np.isnan(slack(leverage)).any():
            return None
        df = residual_df = float(n - 2 * leverage.sum() + variance.sum())
        if n <= MOST_EXACT:  # Satterthwaite's df; in a larger sample it makes no difference to t
            rest = np.eye(n)
            for places, rows, weights, _ in self._kernels(self._x, span):
                rest[places, rows] -= weights
            df = residual_df**2 / float(((rest @ rest.T) ** 2).sum())

        def at(x: Floats) -> tuple[Floats, Floats]:
            curve, _, variance = self._at(x, span)
            return curve, np.sqrt(variance)

        return Smooth(span, residuals, leverage, math.sqrt(residuals @ residuals / residual_df), df, at)

    def _at_rows(self, span: float) -> Floats:
        values = self._at(self._places, span)
        if np.isnan(values).any():
            return np.full((3, len(self.x)), np.nan)
        return np.array([np.interp(self.x, self._places, each) for each in values])

    def _at(self, x: Floats, span: float) -> Floats:
        """The curve, the weight that a row at each place has in it, and its variance."""
        values = np.empty((3, len(x)))
        for places, rows, weights, own in self._kernels(x, span):
            values[:, places] = weights @ self._y[rows], own, np.einsum("ij,ij->i", weights, weights)
        return values

    def _kernels(self, at: Floats, span: float) -> Iterator[tuple[slice, slice, Floats, Floats]]:
        x, n = self._x, len(self._x)
        near = max(1, min(n, math.floor(n * span + 1e-5)))
        # The nearest rows are a run of the sorted ones.
        first = np.searchsorted((x[: n - near] + x[near:]) / 2, at)
        reach = np.maximum(at - x[first], x[first + near - 1] - at)
        block = max(1, _BLOCK_CELLS // n)
        for start in range(0, len(at), block):
            places = slice(start, start + block)
            rows = slice(first[places].min(), first[places].max() + near)
            u = (x[rows] - at[places, None]) / np.where(reach[places] > 0, reach[places], np.inf)[:, None]
            closeness = np.maximum(1 - np.abs(u * u * u), 0)
            powers = [closeness * closeness * closeness]
            for _ in range(2 * self.degree):
                powers.append(powers[-1] * u)
            orders = np.arange(self.degree + 1)
            moments = np.stack([each.sum(axis=1) for each in powers], axis=1)[:, orders[:, None] + orders]
            solvable = np.linalg.det(moments) > 1e-10 * moments[:, orders, orders].prod(axis=1)
            moments[~solvable] = np.eye(len(orders))
            mix = np.where(solvable[:, None], np.linalg.inv(moments)[:, 0], np.nan)
            weights = np.asarray(sum(mix[:, [order]] * powers[order] for order in range(len(orders))))
            yield places, rows, weights, mix[:, 0]


class Spline:
    """Penalises the integral of the squared second derivative. One decomposition serves every penalty."""

    def __init__(self, x: Floats, y: Floats) -> None:
        self._low, self._width, self._mean = x.min(), np.ptp(x), y.mean()
        self._y = y - self._mean
        knots = np.unique((x - self._low) / self._width)
        knots = _thinned(knots, MOST_KNOTS)
        knots = np.append(knots[:-1][np.diff(knots) > 1e-6], 1)
        knots[0] = 0
        self.most_df = len(knots)
        self._knots = np.pad(knots, 3, mode="edge")
        self._basis = basis = self._basis_at(x)

        # The second derivative is linear between knots, so two Gauss points integrate its square exactly.
        gaps = np.diff(knots)[:, None]
        nodes = (knots[:-1, None] + gaps * (0.5 + np.array([-1, 1]) / math.sqrt(12))).ravel()
        bends = interpolate.BSpline(self._knots, np.eye(basis.shape[1]), 3)(nodes, 2)
        roughness = np.sqrt(np.repeat(gaps, 2) / 2 * len(x) * 1e-5)[:, None] * bends
        sizes, turn = np.linalg.eigh((basis.T @ basis).toarray())
        closeness = np.sqrt(np.maximum(sizes, 0))[:, None] * turn.T
        inverse = np.linalg.inv(np.linalg.qr(np.vstack([closeness, roughness]), mode="r"))
        self._axes = inverse @ np.linalg.svd(roughness @ inverse)[2].T
        self._close, self._rough = (((part @ self._axes) ** 2).sum(axis=0) for part in (closeness, roughness))
        self._effects = self._axes.T @ (basis.T @ self._y)

    def search(self, progress: Progress = silent) -> Search:
        """A grid of degrees of freedom, and the minimum near the best of them."""
        settings = np.geomspace(2.001, max(2.5, min(0.8 * self.most_df, len(self._y) / 2, 100)), 40)
        errors = []
        for done, df in enumerate(settings):
            progress(done / len(settings))
            errors.append(self._error(df))
        best = int(np.argmin(np.nan_to_num(errors, nan=np.inf)))
        if 0 < best < len(settings) - 1 and not math.isnan(errors[best + 1]):
            bounds = (settings[best - 1], settings[best + 1])
            found = optimize.minimize_scalar(self._error, bounds=bounds, method="bounded", options={"xatol": 1e-7})
            settings[best], errors[best] = found.x, found.fun
        return Search(settings, np.array(errors))

    def fit(self, df: float) -> Smooth:
        def excess(log_penalty: float) -> float:
            return float((self._close / (self._close + math.exp(log_penalty) * self._rough)).sum()) - df

        log_penalty = optimize.brentq(excess, -30, 30, xtol=1e-13) if excess(-30) > 0 else -30
        shrinkage = 1 / (self._close + math.exp(log_penalty) * self._rough)
        coefficients = self._axes @ (shrinkage * self._effects)
        covariance = (self._axes * shrinkage) @ self._axes.T

        def variance(basis: "sparse.csr_array[np.float64]") -> Floats:
            values, first = basis.data.reshape(-1, 4), basis.indices[::4]
            pairs = ((i, j) for i in range(4) for j in range(i, 4))
            return np.asarray(
                sum(
                    (1 + (i < j)) * values[:, i] * values[:, j] * covariance.diagonal(j - i)[first + i]
                    for i, j in pairs
                )
            )

        def at(x: Floats) -> tuple[Floats, Floats]:
            basis = self._basis_at(x)
            return self._mean + basis @ coefficients, np.sqrt(variance(basis))

        residuals, residual_df = self._y - self._basis @ coefficients, len(self._y) - df
        sigma = math.sqrt(residuals @ residuals / residual_df)
        return Smooth(df, residuals, variance(self._basis), sigma, residual_df, at)

    def _error(self, df: float) -> float:
        smooth = self.fit(df)
        return _left_out_error(smooth.residuals, smooth.leverage)

    def _basis_at(self, x: Floats) -> "sparse.csr_array[np.float64]":
        return interpolate.BSpline.design_matrix(np.clip((x - self._low) / self._width, 0, 1), self._knots, 3)
