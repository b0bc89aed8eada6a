"""Nonlinear least squares: Levenberg-Marquardt, then Gauss-Newton steps for the last digits."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import optimize, special
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.influence import refined_by_refits, slack
from gmdesk.numerics.linear_model import least_squares_aicc
from gmdesk.numerics.profile import profile_limit

# Takes x and several sets of parameters (sets x parameters), and gives sets x rows. NaN where it is undefined.
Model = Callable[[Floats, Floats], Floats]

_EPSILON = float(np.finfo(float).eps)
_CONVERGED = 1e-6  # the share of the residuals that one more step could still remove (Bates and Watts's offset)
_SINGULAR = 1e-7  # parameters whose effects are more alike than this cannot be told apart


@dataclass(frozen=True, eq=False)
class Problem:
    model: Model
    x: Floats
    y: Floats

    def residuals(self, parameters: Floats) -> Floats:
        """Huge where the model is undefined, which turns the search back."""
        residuals: Floats = self.y - self.model(self.x, parameters[None])[0]
        return np.where(np.abs(residuals) < self.huge, residuals, self.huge)

    def loss(self, parameters: Floats) -> float:
        residuals = self.residuals(parameters)
        return float(residuals @ residuals)

    @cached_property
    def size(self) -> float:
        return float(np.linalg.norm(self.y))

    @cached_property
    def huge(self) -> float:
        return 1e30 * self.size

    @cached_property
    def _wanted_change(self) -> float:
        """Where the errors of rounding and of truncation in a central difference are in balance."""
        return float(np.cbrt(_EPSILON * self.size * len(self.y) * self.y.var()))

    def gradient(self, parameters: Floats, at: Floats | None = None) -> Floats:
        """Rows x parameters, by central differences with steps that suit each parameter's effect."""
        steps = 1e-6 * np.where(parameters == 0, 1, np.abs(parameters))
        with np.errstate(all="ignore"):
            for _ in range(4):
                slopes = self._differences(self.x, parameters, steps)
                wanted = self._wanted_change / np.sqrt((slopes**2).sum(axis=0))
                wanted = np.where(wanted > 0, np.minimum(wanted, 1e4 * steps), steps / 100)
                if np.all((wanted < 30 * steps) & (wanted > steps / 10)):
                    break
                steps = wanted
            return slopes if at is None else self._differences(at, parameters, steps)

    def _differences(self, x: Floats, parameters: Floats, steps: Floats) -> Floats:
        above, below = parameters + np.diag(steps), parameters - np.diag(steps)
        values = self.model(x, np.concatenate([above, below]))
        return np.asarray((values[: len(steps)] - values[len(steps) :]).T / (above - below).diagonal())

    def descend(self, start: Floats, steps: int, tolerance: float = 1e-14) -> Floats:
        """The best parameters found, converged or not."""

        def slopes(parameters: Floats) -> Floats:
            gradient = self.gradient(parameters)
            return np.where(np.abs(gradient) < 1e150, -gradient, 0)

        with np.errstate(all="ignore"):
            found = optimize.leastsq(
                self.residuals, start, Dfun=slopes, full_output=True, ftol=tolerance, xtol=tolerance, maxfev=steps
            )
        return np.asarray(found[0])

    def holding(self, index: int, value: float) -> "Problem":
        def model(x: Floats, others: Floats) -> Floats:
            return self.model(x, np.column_stack([others[:, :index], np.full(len(others), value), others[:, index:]]))

        return Problem(model, self.x, self.y)


@dataclass(frozen=True, eq=False)
class NonlinearFit:
    problem: Problem
    parameters: Floats
    residuals: Floats
    leverage: Floats
    whitening: Floats  # turns the gradient's columns into orthonormal ones

    @property
    def df(self) -> int:
        return len(self.residuals) - len(self.parameters)

    @property
    def residual_ss(self) -> float:
        return float(self.residuals @ self.residuals)

    @property
    def sigma(self) -> float:
        return math.sqrt(self.residual_ss / self.df)

    @property
    def is_exact(self) -> bool:
        return math.sqrt(self.residual_ss) < 1e-13 * self.problem.size

    @property
    def aicc(self) -> float:
        return least_squares_aicc(self.residual_ss, len(self.residuals), len(self.parameters))

    @property
    def standard_errors(self) -> Floats:
        return np.asarray(self.sigma * np.linalg.norm(self.whitening, axis=1))

    def predict(self, x: Floats) -> Floats:
        values = self.problem.model(x, self.parameters[None])[0]
        return np.where(np.isfinite(values), values, np.nan)

    def mean_se(self, x: Floats) -> Floats:
        """By the delta method."""
        with np.errstate(all="ignore"):
            whitened = self.problem.gradient(self.parameters, x) @ self.whitening
            return np.asarray(self.sigma * np.linalg.norm(whitened, axis=1))

    def intervals(self, confidence: float, progress: Progress = silent) -> Floats:
        """Parameters x 2, from the profile of the sum of squares."""
        cutoff = float(special.stdtrit(self.df, (1 + confidence) / 2))
        limits = []
        for index, (estimate, se) in enumerate(zip(self.parameters, self.standard_errors, strict=True)):
            progress(index / len(self.parameters))

            def refit(value: float, start: Floats, index: int = index) -> tuple[float, Floats]:
                held = self.problem.holding(index, value)
                others = held.descend(start, 60) if len(start) else start
                return math.sqrt(max(held.loss(others) - self.residual_ss, 0)) / self.sigma, others

            others = np.delete(self.parameters, index)
            limits.append([profile_limit(refit, estimate, side * cutoff * se, others, cutoff) for side in (-1, 1)])
        return np.array(limits)

    def left_out_errors(self, progress: Progress = silent) -> Floats:
        model, x, y = self.problem.model, self.problem.x, self.problem.y

        def without(row: int) -> float:
            parameters = Problem(model, np.delete(x, row), np.delete(y, row)).descend(self.parameters, 50)
            error = float(y[row] - model(x[[row]], parameters[None])[0, 0])
            return error if math.isfinite(error) else math.nan

        return refined_by_refits(self.residuals / slack(self.leverage), self.leverage, np.vectorize(without), progress)


def settle(problem: Problem, parameters: Floats) -> NonlinearFit | None:
    """The fit at the minimum near these parameters; None where there is none, or no single one.

    The sum of squares is too flat to place its minimum beyond 8 digits, so the last steps go by the gradient alone.
    """
    best, least = None, math.inf
    for _ in range(30):
        residuals, gradient = problem.residuals(parameters), problem.gradient(parameters)
        if not (np.abs(gradient).max() < 1e150 and np.abs(residuals).max() < problem.huge):
            break
        lengths = np.linalg.norm(gradient, axis=0)
        basis, singular, turn = np.linalg.svd(gradient / np.where(lengths > 0, lengths, 1), full_matrices=False)
        if singular[-1] < _SINGULAR:
            break
        removable = basis.T @ residuals
        offset = float(np.linalg.norm(removable) / (np.linalg.norm(residuals) + 1e-8 * problem.size))
        if offset >= least:
            break
        whitening = turn.T / singular / lengths[:, None]
        best, least = NonlinearFit(problem, parameters, residuals, (basis**2).sum(axis=1), whitening), offset
        parameters = parameters + whitening @ removable
    return best if least < _CONVERGED else None
