"""Yohai's MM-estimate of a line. Nearly half the rows may be wrong, in x or in y, without carrying it away.

An S-estimate finds the scale of the good rows; a bisquare fit at that scale is 95% as efficient as least squares.
Each step works on a stack of samples, which makes resampling quick.
"""

import math
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.influence import refined_by_refits, slack
from gmdesk.numerics.linear_model import fit_linear
from gmdesk.numerics.lines import Line

_SCALE_TUNING, _FIT_TUNING = 1.548, 4.685
_PAIRS, _ROWS_SEARCHED, _MOST_STEPS = 500, 500, 500


@dataclass(frozen=True, eq=False, kw_only=True)
class RobustLine(Line):
    start: Floats  # the S-estimate's intercept, slope and scale

    def refitted(self, x: Floats, y: Floats) -> Floats:
        """Each sample starts from the S-estimate of all rows."""
        rough = _iterate(x, y, np.tile(self.start, (len(x), 1)), self.has_intercept, True, 1e-6)
        return _iterate(x, y, rough, self.has_intercept, False, 1e-7)[:, :2]

    def left_out_errors(self, progress: Progress = silent) -> Floats:
        places = np.arange(len(self.x) - 1)

        def without(rows: Ints) -> Floats:
            rest = places + (places >= rows[:, None])
            intercepts, slopes = self.refitted(self.x[rest], self.y[rest]).T
            return np.asarray(self.y[rows] - intercepts - slopes * self.x[rows])

        return refined_by_refits(self.residuals / slack(self.leverage), self.leverage, without, progress)


def fit_robust_line(x: Floats, y: Floats, intercept: bool = True) -> RobustLine | None:
    """None where half the rows lie exactly on one line, which leaves no scale to judge the others by."""
    rows = np.lexsort((y, x))[np.linspace(0, len(x) - 1, min(len(x), _ROWS_SEARCHED)).round().astype(int)]
    rough = _iterate(x[rows], y[rows], _through_pairs(x[rows], y[rows], intercept), intercept, True, steps=5)
    best = _iterate(x[rows], y[rows], rough[np.argsort(rough[:, 2])[:10]], intercept, True, 1e-6)
    start = _iterate(x, y, best[np.argsort(best[:, 2])[:1]], intercept, True)
    level, slope, scale = _iterate(x, y, start, intercept, False)[0]
    if not (scale > 1e-8 * y.std() and math.isfinite(slope)):
        return None
    # Huber's covariance, with the weights in the design so that a rejected row lends no precision.
    plain, residuals = fit_linear(x[:, None], y, intercept), y - level - slope * x
    u = np.minimum((residuals / scale / _FIT_TUNING) ** 2, 1)
    weights, curvature = (1 - u) ** 2, (1 - u) * (1 - 5 * u)
    correction = 1 + (1 + intercept) * curvature.var(ddof=1) / (len(x) * curvature.mean() ** 2)
    spread = math.sqrt(((weights * residuals) ** 2).sum() / plain.df) * correction / curvature.mean()
    middle = intercept * float(np.average(x, weights=weights))
    return RobustLine(
        "robust", x, y, plain, float(slope), spread / math.sqrt(weights @ (x - middle) ** 2 / weights.mean()),
        (middle, float(level + slope * middle)), intercept * spread / math.sqrt(len(x)), float(scale), weights,
        start=start[0],
    )  # fmt: skip


def _through_pairs(x: Floats, y: Floats, intercept: bool) -> Floats:
    """Lines through two rows, or through one and the origin, each with a rough scale."""
    if intercept:
        first, second = np.triu_indices(len(x), 1)
        x0, y0, x1, y1 = x[first], y[first], x[second], y[second]
    else:
        x0, y0, x1, y1 = 0 * x, 0 * y, x, y
    chosen = np.random.default_rng(1).permutation(np.flatnonzero(x0 != x1))[:_PAIRS]
    slopes = (y1 - y0)[chosen] / (x1 - x0)[chosen]
    levels = y0[chosen] - slopes * x0[chosen]
    scales = np.quantile(np.abs(y - levels[:, None] - slopes[:, None] * x), 0.5 + 1 / len(x), axis=1) / 0.6745
    return np.column_stack([levels, slopes, scales])


def _iterate(
    x: Floats,
    y: Floats,
    fits: Floats,
    intercept: bool,
    rescale: bool,
    tolerance: float = 1e-12,
    steps: int = _MOST_STEPS,
) -> Floats:
    """Reweights each row of (intercept, slope, scale) until it rests. NaN where a sample has no slope."""
    fits, moving = fits.copy(), np.flatnonzero(fits[:, 2] > 0)
    tuning, half = _SCALE_TUNING if rescale else _FIT_TUNING, (x.shape[-1] - 1 - intercept) / 2
    with np.errstate(all="ignore"):
        for _ in range(steps):
            if not len(moving):
                break
            xs, ys = (each[moving] if each.ndim == 2 else each for each in (x, y))
            level, slope, scale = fits[moving].T[:, :, None]
            residuals = ys - level - slope * xs
            closeness = np.maximum(1 - (residuals / (tuning * scale)) ** 2, 0)
            weights = closeness * closeness
            share = intercept / weights.sum(axis=1, keepdims=True)
            middle, rise = (share * (weights * each).sum(axis=1, keepdims=True) for each in (xs, residuals))
            leaning = weights * (xs - middle)
            spread = (leaning * (xs - middle)).sum(axis=1, keepdims=True)
            turn = (leaning * residuals).sum(axis=1, keepdims=True) / spread
            growth = np.sqrt((1 - weights * closeness).sum(axis=1, keepdims=True) / half) if rescale else 1
            fits[moving] = np.hstack([level + rise - turn * middle, slope + turn, scale * growth])
            change = (np.abs(rise) + np.abs(turn) * np.sqrt(spread / x.shape[-1])) / scale + np.abs(growth - 1)
            moving = moving[change[:, 0] > tolerance]
    return fits
