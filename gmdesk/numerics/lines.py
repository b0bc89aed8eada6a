"""Straight lines by least squares, the major axis and the reduced major axis, and comparisons between lines.

The formulas for the two axes follow Warton, Wright, Falster and Westoby (2006).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import optimize
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.describe import centre
from gmdesk.numerics.group_lines import equal_slopes, pooled_slope
from gmdesk.numerics.inference import t_margin, t_test
from gmdesk.numerics.influence import slack
from gmdesk.numerics.linear_model import LinearFit, fit_linear
from gmdesk.numerics.several_samples import Verdict


@dataclass(frozen=True, eq=False)
class Line:
    """Held by its slope and its centre, whose errors are independent. Through the origin, that is its centre."""

    method: str
    x: Floats
    y: Floats
    least_squares: LinearFit  # of the same data
    slope: float
    slope_se: float
    centre: tuple[float, float]
    centre_se: float
    sigma: float
    weights: Floats | None = None  # of a robust fit

    @property
    def df(self) -> int:
        return self.least_squares.df

    @property
    def has_intercept(self) -> bool:
        return self.least_squares.has_intercept

    @property
    def is_axis(self) -> bool:
        return self.method in ("rma", "ma")

    @property
    def intercept(self) -> float:
        return self.centre[1] - self.slope * self.centre[0]

    @property
    def residuals(self) -> Floats:
        return self.y - self.centre[1] - self.slope * (self.x - self.centre[0])

    @property
    def moments(self) -> Floats:
        """The sums xx, xy and yy about the centre."""
        x, y = self.x - self.centre[0], self.y - self.centre[1]
        return np.array([x @ x, x @ y, y @ y])

    @property
    def leverage(self) -> Floats:
        if self.weights is None:
            return self.least_squares.leverage
        spread = self.weights * (self.x - self.centre[0]) ** 2
        return np.asarray(self.has_intercept * self.weights / self.weights.sum() + spread / spread.sum())

    def predict(self, x: Floats) -> Floats:
        return self.centre[1] + self.slope * (x - self.centre[0])

    def mean_se(self, x: Floats) -> Floats:
        return np.hypot(self.centre_se, self.slope_se * (x - self.centre[0]))

    def slope_interval(self, confidence: float) -> tuple[float, float]:
        """For an axis, the slopes that `slope_test` does not reject; all of them, where the cloud is too round."""
        margin = float(t_margin(self.slope_se, self.df, confidence))
        if self.method == "rma":
            middle = math.copysign(math.hypot(self.slope, margin), self.slope)
            return middle - margin, middle + margin
        if self.method == "ma":
            sine, angle = 2 * margin / (1 + self.slope**2), math.atan(self.slope)
            if sine >= 1 or abs(angle) + math.asin(sine) / 2 >= math.pi / 2:
                return -math.inf, math.inf
            return math.tan(angle - math.asin(sine) / 2), math.tan(angle + math.asin(sine) / 2)
        return self.slope - margin, self.slope + margin

    def slope_test(self, null: float) -> tuple[float, float]:
        """t and p. An axis has this slope if the scores along it and across it are uncorrelated."""
        if not self.is_axis:
            t = (self.slope - null) / self.slope_se
        else:
            t = math.copysign(math.sqrt(self.df * _misfit(self, np.array(null))), self.slope - null)
        return t, t_test(t, 1, self.df, 0.95).p

    def refitted(self, x: Floats, y: Floats) -> Floats:
        """Samples x (intercept, slope), for samples x rows of data."""
        (x_mean, x), (y_mean, y) = (centre(e.T) if self.has_intercept else (np.zeros(1), e.T) for e in (x, y))
        moments = np.array([np.einsum("ij,ij->j", a, b) for a, b in ((x, x), (x, y), (y, y))])
        slopes = np.where(moments[0] > 1e-20 * self.moments[0], slope_from(self.method, moments), np.nan)
        return np.column_stack([y_mean - slopes * x_mean, slopes])

    def left_out_errors(self, progress: Progress = silent) -> Floats:
        """For least squares and the axes, by taking each row out of the sums."""
        if not self.is_axis:
            return self.residuals / slack(self.leverage)
        n = len(self.x)
        x, y, stretch = self.x - self.centre[0], self.y - self.centre[1], n / (n - self.has_intercept)
        slopes = slope_from(self.method, self.moments[:, None] - stretch * np.array([x * x, x * y, y * y]))
        return np.where(np.isnan(slack(self.leverage)), np.nan, stretch * (y - slopes * x))


def slope_from(method: str, moments: Floats) -> Floats:
    """NaN where the sums xx, xy and yy leave it undefined."""
    xx, xy, yy = moments
    with np.errstate(all="ignore"):
        if method == "rma":
            slope = np.sign(xy) * np.sqrt(yy / xx)
        elif method == "ma":
            root = np.hypot(yy - xx, 2 * xy)
            slope = np.where(yy > xx, (yy - xx + root) / (2 * xy), 2 * xy / (xx - yy + root))
        else:
            slope = xy / xx
    return np.where(np.isfinite(slope), slope, np.nan)


def fit_line(method: str, x: Floats, y: Floats, intercept: bool = True) -> Line:
    fit = fit_linear(x[:, None], y, intercept)
    share = intercept / math.sqrt(len(x))
    middle, se = (float(fit.x_mean[0]), fit.y_mean), float(fit.standard_errors[-1])
    line = Line(method, x, y, fit, float(fit.slopes[0]), se, middle, share * fit.sigma, fit.sigma)
    if not line.is_axis:
        return line
    xx, xy, yy = line.moments
    line = replace(line, slope=float(slope_from(method, line.moments)))
    if method == "ma":
        se *= xx * (1 + line.slope**2) / math.hypot(xx - yy, 2 * xy)
    sigma = math.sqrt(line.residuals @ line.residuals / line.df)
    return replace(line, slope_se=se, centre_se=share * sigma, sigma=sigma)


@dataclass(frozen=True)
class CommonSlope:
    slope: float
    slopes: Verdict
    intercepts: Verdict | None  # given the common slope; None through the origin


def compare_lines(lines: Sequence[Line]) -> CommonSlope | None:
    """None where an axis runs against the common one, which the test would take for agreement."""
    first, df = lines[0], len(lines) - 1
    if first.method == "ols":
        return _covariance_analysis(lines)
    if first.is_axis:
        slope, statistic = _common_axis(lines)
        precisions = np.array([_axis_precision(line, slope) for line in lines])
        if np.isnan(precisions).any():
            return None
        errors = [np.var(line.y - slope * line.x) / line.df for line in lines]
    else:
        slopes, precisions = np.array([(line.slope, line.slope_se**-2) for line in lines]).T
        (slope, statistic), errors = pooled_slope(slopes, precisions), [line.centre_se**2 for line in lines]
    of_slopes = Verdict.of_chi_squared(statistic, df)
    if not first.has_intercept:
        return CommonSlope(slope, of_slopes, None)
    x, y = np.array([line.centre for line in lines]).T
    contrasts = np.column_stack([-np.ones(df), np.eye(df)])
    shifts, gaps = contrasts @ x, contrasts @ (y - slope * x)
    covariance = (contrasts * errors) @ contrasts.T + np.outer(shifts, shifts) / precisions.sum()
    return CommonSlope(slope, of_slopes, Verdict.of_chi_squared(gaps @ np.linalg.solve(covariance, gaps), df))


def _covariance_analysis(lines: Sequence[Line]) -> CommonSlope:
    df, separate_df = len(lines) - 1, sum(line.df for line in lines)
    spreads, slopes = np.array([(line.moments[0], line.slope) for line in lines]).T
    separate, (slope, lost) = sum(line.least_squares.residual_ss for line in lines), pooled_slope(slopes, spreads)
    of_slopes = equal_slopes(slopes, spreads, separate / separate_df, separate_df)
    if not lines[0].has_intercept:
        return CommonSlope(slope, of_slopes, None)
    single = fit_linear(np.concatenate([line.x for line in lines])[:, None], np.concatenate([line.y for line in lines]))
    parallel, parallel_df = separate + lost, separate_df + df
    f = (single.residual_ss - parallel) / df / (parallel / parallel_df)
    return CommonSlope(slope, of_slopes, Verdict.of_f(max(f, 0), df, parallel_df))


def _misfit(line: Line, slopes: Floats) -> Floats:
    """r² / (1 - r²) for the scores along and across an axis of each slope."""
    xx, xy, yy = line.moments
    volume = xx * line.least_squares.residual_ss
    if line.method == "rma":
        return np.asarray((yy - slopes**2 * xx) ** 2 / (4 * slopes**2 * volume))
    return np.asarray((xy * (1 - slopes**2) + slopes * (yy - xx)) ** 2 / ((1 + slopes**2) ** 2 * volume))


def _axis_precision(line: Line, slope: float) -> float:
    """What a group tells of a common slope, from its scatter along and across an axis of that slope."""
    is_reduced = line.method == "rma"
    across = np.var(line.y - slope * line.x)
    along = np.var(line.y + slope * line.x if is_reduced else line.x + slope * line.y)
    if along <= across:
        return math.nan
    steepness = (along + across) / (2 * slope) if is_reduced else (along - across) / (1 + slope**2)
    return float(line.df * steepness**2 / (along * across))


def _common_axis(lines: Sequence[Line]) -> tuple[float, float]:
    """The maximum-likelihood slope, and the likelihood ratio with Bartlett's correction."""
    sizes = np.array([len(line.x) for line in lines])
    own = np.array([line.slope for line in lines])
    # The likelihood cannot tell a reduced major axis from its mirror image, or a major axis from the minor one.
    sign = math.copysign(1, sizes @ np.sign(own))
    places = np.log(np.abs(own)) if lines[0].method == "rma" else np.arctan(own)

    def slope_at(place: Floats) -> Floats:
        return sign * np.exp(place) if lines[0].method == "rma" else np.tan(place)

    def losses(place: Floats) -> Floats:
        return np.log1p([_misfit(line, slope_at(place)) for line in lines])

    def trend(place: float) -> float:
        return float(sizes @ losses(place + np.array([-1e-6, 1e-6])) @ [-1, 1])

    grid = np.unique(np.append(np.linspace(places.min(), places.max(), 200), places))
    best = int(np.argmin(sizes @ losses(grid)))
    low, high = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    place = np.array(optimize.brentq(trend, low, high, xtol=1e-14) if trend(low) < 0 < trend(high) else grid[best])
    return float(slope_at(place)), float(np.array([line.df - 0.5 for line in lines]) @ losses(place))
