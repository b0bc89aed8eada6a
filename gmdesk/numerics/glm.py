"""Generalised linear models by Fisher scoring: logistic, probit and Poisson regression."""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Bools, Floats
from gmdesk.core.lazy import optimize, special
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.describe import centre
from gmdesk.numerics.influence import refined_by_refits, slack
from gmdesk.numerics.profile import profile_limit

_MOST_STEPS = 100


@dataclass(frozen=True)
class Family:
    """Everything is computed from the linear predictor, which keeps the far tails exact."""

    name: str

    @property
    def is_binary(self) -> bool:
        return self.name != "poisson"

    def mean(self, eta: Floats) -> Floats:
        if self.name == "poisson":
            return np.exp(np.minimum(eta, 300))
        return np.asarray(special.expit(eta) if self.name == "logistic" else special.ndtr(eta))

    def deviances(self, y: Floats, eta: Floats) -> Floats:
        if self.name == "poisson":
            return np.asarray(2 * np.maximum(special.xlogy(y, y) - y * eta - y + self.mean(eta), 0))
        log_chance = special.log_expit if self.name == "logistic" else special.log_ndtr
        return np.asarray(-2 * log_chance((2 * y - 1) * eta))

    def score_and_weight(self, y: Floats, eta: Floats) -> tuple[Floats, Floats]:
        """The log likelihood's slope in eta, and its expected curvature."""
        if self.name == "poisson":
            mean = self.mean(eta)
            return y - mean, mean
        sign = 2 * y - 1
        if self.name == "logistic":
            miss = special.expit(-sign * eta)
            return sign * miss, miss * special.expit(sign * eta)
        towards, away = (math.sqrt(2 / math.pi) / special.erfcx(side * eta / math.sqrt(2)) for side in (-sign, sign))
        return sign * towards, towards * away


@dataclass(frozen=True, eq=False)
class GlmFit:
    """Fitted on an orthogonal basis, whose first column is the intercept; `to_coefficients` leads back."""

    family: Family
    y: Floats
    basis: Floats
    to_coefficients: Floats
    solution: Floats
    root: Floats  # times its transpose, the covariance of the solution
    dispersion: float

    @property
    def eta(self) -> Floats:
        return self.basis @ self.solution

    @property
    def df(self) -> int:
        return len(self.y) - len(self.solution)

    @property
    def coefficients(self) -> Floats:
        return self.to_coefficients @ self.solution

    @property
    def standard_errors(self) -> Floats:
        return np.asarray(math.sqrt(self.dispersion) * np.linalg.norm(self.to_coefficients @ self.root, axis=1))

    @property
    def deviance(self) -> float:
        return float(self.family.deviances(self.y, self.eta).sum())

    @property
    def deviance_residuals(self) -> Floats:
        score = self.family.score_and_weight(self.y, self.eta)[0]
        return np.asarray(np.sign(score) * np.sqrt(self.family.deviances(self.y, self.eta)))

    @property
    def pearson_residuals(self) -> Floats:
        score, weight = self.family.score_and_weight(self.y, self.eta)
        return score / np.sqrt(np.maximum(weight, 1e-300))

    @property
    def aic(self) -> float:
        y = self.y
        saturated = 0 if self.family.is_binary else (special.xlogy(y, y) - y - special.gammaln(y + 1)).sum()
        return float(self.deviance - 2 * saturated + 2 * len(self.solution))

    @property
    def leverage(self) -> Floats:
        return np.asarray(self.family.score_and_weight(self.y, self.eta)[1] * ((self.basis @ self.root) ** 2).sum(1))

    def linear_predictor(self, x: Floats) -> tuple[Floats, Floats]:
        """Eta and its standard error, for rows of the model matrix."""
        rows = np.column_stack([np.ones(len(x)), x]) @ self.to_coefficients
        return rows @ self.solution, math.sqrt(self.dispersion) * np.linalg.norm(rows @ self.root, axis=1)

    def intervals(self, confidence: float, progress: Progress = silent) -> Floats:
        """Coefficients x 2, from the profile likelihood."""
        cutoff, deviance, limits = float(special.ndtri((1 + confidence) / 2)), self.deviance, []
        for index, (estimate, se) in enumerate(zip(self.coefficients, self.standard_errors, strict=True)):
            progress(index / len(self.solution))
            # Moving along `path` changes this coefficient, with the others following as the covariance says.
            gradient = self.to_coefficients[index] @ self.root
            path = self.basis @ (self.root @ gradient) / (gradient @ gradient)
            free = self.basis @ (self.root @ np.linalg.svd(gradient[None])[2][1:].T)

            def refit(change: float, start: Floats, path: Floats = path, free: Floats = free) -> tuple[float, Floats]:
                others, worse = maximise(self.family, free, self.y, start, self.eta + change * path, tolerance=1e-12)
                return math.sqrt(max(worse - deviance, 0) / self.dispersion), others

            start = np.zeros(free.shape[1])
            limits.append([estimate + profile_limit(refit, 0, side * cutoff * se, start, cutoff) for side in (-1, 1)])
        return np.array(limits)

    def left_out_means(self, progress: Progress = silent) -> Floats:
        def without(row: int) -> float:
            rest = np.delete(self.basis, row, axis=0), np.delete(self.y, row)
            return float(self.basis[row] @ maximise(self.family, *rest, self.solution, tolerance=1e-16)[0])

        score, leverage = self.family.score_and_weight(self.y, self.eta)[0], self.leverage
        one_step = self.eta - score * ((self.basis @ self.root) ** 2).sum(axis=1) / slack(leverage)
        return self.family.mean(refined_by_refits(one_step, leverage, np.vectorize(without), progress))


def fit_glm(family: Family, x: Floats, y: Floats, free_dispersion: bool = False) -> GlmFit:
    """`x` is of full rank once centred, and does not separate `y`."""
    mean, centred = centre(x)
    orthonormal, triangle = np.linalg.qr(centred)
    basis = _with_intercept(orthonormal)
    slopes = np.pad(np.linalg.inv(triangle) * math.sqrt(len(y)), ((0, 0), (1, 0)))
    to_coefficients = np.vstack([np.eye(1, basis.shape[1])[0] - mean @ slopes, slopes])
    solution = maximise(family, basis, y, _start(family, basis, y))[0]
    score, weight = family.score_and_weight(y, basis @ solution)
    root = np.linalg.inv(np.linalg.qr(np.sqrt(weight)[:, None] * basis, mode="r"))
    dispersion = float((score**2 / weight).sum() / (len(y) - len(solution))) if free_dispersion else 1.0
    return GlmFit(family, y, basis, to_coefficients, solution, root, dispersion)


def deviance_on(family: Family, orthonormal: Floats, y: Floats) -> float:
    """Of the model with an intercept and these centred columns."""
    basis = _with_intercept(orthonormal)
    return maximise(family, basis, y, _start(family, basis, y))[1]


def maximise(
    family: Family, x: Floats, y: Floats, start: Floats, offset: Floats | float = 0, tolerance: float = 1e-22
) -> tuple[Floats, float]:
    """The coefficients and the deviance. It stops when a step promises less than `tolerance` in deviance."""
    solution, eta = start, offset + x @ start
    deviance = float(family.deviances(y, eta).sum())
    for _ in range(_MOST_STEPS):
        score, weight = family.score_and_weight(y, eta)
        if family.name == "probit":  # the observed curvature converges much faster than the expected
            weight = np.maximum(score * (score + eta), 0)
        gradient = x.T @ score
        step = np.linalg.lstsq(x.T @ (weight[:, None] * x), gradient, rcond=1e-14)[0]
        if gradient @ step < tolerance * (1 + deviance):
            return solution + step, deviance
        for _ in range(40):
            eta = offset + x @ (solution + step)
            if (lower := float(family.deviances(y, eta).sum())) <= deviance + 1e-9 * (1 + deviance):
                break
            step /= 2
        else:
            break
        solution, deviance = solution + step, lower
    return solution, deviance


def separated_rows(family: Family, orthonormal: Floats, y: Floats) -> Bools:
    """The rows that some combination of the columns predicts with certainty, so that no estimate is finite."""
    basis = _with_intercept(orthonormal)
    solution = maximise(family, basis, y, _start(family, basis, y), tolerance=1e-14)[0]
    # A large slope also gives extreme fits, so those are only suspects, and a linear programme decides.
    suspects = family.deviances(y, basis @ solution) < 1e-6
    if not family.is_binary:
        suspects &= y == 0
    separated = np.zeros(len(y), bool)
    # A separating direction leaves every other row's fit as it is.
    _, singular, turn = np.linalg.svd(np.linalg.qr(np.vstack([basis[~suspects], 0 * basis[:1]]), mode="r"))
    directions = turn[np.count_nonzero(singular > 1e-8) :].T
    gains = np.where(y[suspects, None] > 0, 1, -1) * (basis[suspects] @ directions)
    found = np.zeros(len(gains), bool)
    while gains.size and not found.all():
        best = optimize.linprog(-gains[~found].sum(axis=0), A_ub=-gains, b_ub=np.zeros(len(gains)), bounds=(-1, 1))
        if best.x is None or not (more := ~found & (gains @ best.x > 1e-6)).any():
            break
        found |= more
    separated[suspects] = found
    return separated


def count_limits(mean: Floats, log_se: Floats, dispersion: float, confidence: float) -> Floats:
    """Rows x 2: where a new count will lie, from the negative binomial with its mean and its whole variance."""
    known = np.isfinite(mean) & (mean > 0) & (mean < 1e12)
    mean, log_se = np.where(known, mean, 1), np.where(known, log_se, 1)
    excess = np.maximum(dispersion - 1 + mean * log_se**2, 1e-7)
    limits = []
    for share in ((1 - confidence) / 2, (1 + confidence) / 2):
        low, high = np.full(len(mean), -1.0), np.ceil(mean + np.sqrt(mean * (1 + excess) / (1 - share)))
        for _ in range(int(np.log2(high.max() + 1)) + 1):
            middle = np.ceil((low + high) / 2)
            enough = special.betainc(mean / excess, middle + 1, 1 / (1 + excess)) >= share
            low, high = np.where(enough, low, middle), np.where(enough, middle, high)
        limits.append(np.where(known, high, np.nan))
    return np.column_stack(limits)


def _with_intercept(orthonormal: Floats) -> Floats:
    return np.column_stack([np.ones(len(orthonormal)), orthonormal * math.sqrt(len(orthonormal))])


def _start(family: Family, basis: Floats, y: Floats) -> Floats:
    return np.append(0 if family.is_binary else math.log(y.mean()), np.zeros(basis.shape[1] - 1))
