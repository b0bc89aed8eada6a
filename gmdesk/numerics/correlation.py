"""Correlations of all pairs of variables, each pair from the rows that have both."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gmdesk.core.arrays import Bools, Floats
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import special, stats
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.describe import centre, is_constant
from gmdesk.numerics.inference import tails
from gmdesk.numerics.rank_correlation_null import exact_p
from gmdesk.numerics.ranks import midranks


@dataclass(frozen=True, eq=False)
class Correlations:
    """Variables x variables. NaN marks a pair with too few rows or no variation."""

    n: Floats
    r: Floats
    p: Floats
    exact: Bools
    given: int = 0  # variables held constant

    def interval(self, method: str, confidence: float, alternative: str = "two-sided") -> tuple[Floats, Floats]:
        """On Fisher's z scale, with Bonett and Wright's variance for Spearman's and Fieller's for Kendall's."""
        df = self.n - self.given - (4 if method == "kendall" else 3)
        spread = 0.437 if method == "kendall" else 1 + self.r**2 / 2 if method == "spearman" else 1
        se = np.sqrt(spread / np.where(df > 0, df, np.nan))
        with np.errstate(divide="ignore"):
            z = np.arctanh(self.r)
        if method != "pearson":  # ranks in perfect order are no proof of a perfect relation
            z[np.isinf(z)] = np.nan
        below, above = tails(confidence, alternative)
        end = np.where(np.isnan(z + se), np.nan, 1)
        return (
            np.tanh(z + special.ndtri(below) * se) if below else -end,
            np.tanh(z - special.ndtri(above) * se) if above else end,
        )


def correlate(values: Floats, method: str, progress: Progress = silent, alternative: str = "two-sided") -> Correlations:
    present = ~np.isnan(values)
    n = present.T.astype(float) @ present
    r, p, exact = np.full(n.shape, np.nan), np.full(n.shape, np.nan), np.zeros(n.shape, bool)
    whole = present.all(axis=0) & (method != "kendall") & (len(values) >= 3)
    if whole.any():
        r[np.ix_(whole, whole)] = _product_moment(values[:, whole], method)
    columns = np.ascontiguousarray(values.T)
    one_by_one = np.triu((n >= 3) & (~np.outer(whole, whole) | ((method == "spearman") & (n < 50))), 1)
    pairs = np.argwhere(one_by_one).tolist()
    for done, (i, j) in enumerate(pairs):
        progress(done / len(pairs))
        pair = columns[[i, j]].compress(present[:, i] & present[:, j], axis=1).T
        if is_constant(pair).any():
            continue
        if method == "kendall":
            r[i, j], both_tails = stats.kendalltau(*pair.T, method="asymptotic")
            p[i, j] = _sided(both_tails, r[i, j], alternative)
        else:
            r[i, j] = _product_moment(pair, method)[0, 1]
        if method != "pearson" and len(pair) < 50:
            counted = exact_p(midranks(pair[:, 0]), midranks(pair[:, 1]), method, alternative)
            if counted is not None:
                p[i, j], exact[i, j] = counted, True
        r[j, i], p[j, i], exact[j, i] = r[i, j], p[i, j], exact[i, j]
    r = _within_one(r)
    np.fill_diagonal(r, 1)
    p = np.where(np.isnan(p), _t_p(r, n - 2, alternative), p)
    np.fill_diagonal(p, np.nan)
    return Correlations(n, r, p, exact)


def partial_correlate(
    values: Floats, given: Floats, method: str, given_the_others: bool, alternative: str = "two-sided"
) -> Correlations:
    """Of complete rows, with `given` held constant. Spearman's is the same calculation on ranks."""
    size = values.shape[1]
    held = given.shape[1] + (size - 2) * given_the_others
    if len(values) < held + 3:
        raise InputError(
            f"A partial correlation that holds {held} constant needs at least {held + 3} complete rows, "
            f"but has {len(values)}; choose fewer columns."
        )
    both = _unit_columns(np.hstack([values, given]), method)
    if np.isnan(both).any():
        raise InputError("A partial correlation needs columns that vary, in every group; leave the constant one out.")
    own, basis = both[:, :size], np.linalg.qr(both[:, size:])[0]
    rest = own - basis @ (basis.T @ own)
    singular = np.linalg.svd(both if given_the_others else both[:, size:], compute_uv=False)
    if min(singular.min(initial=1), np.linalg.norm(rest, axis=0).min()) < 1e-7:
        raise InputError(
            "One of the columns follows exactly from those held constant, so nothing of it is left to correlate; "
            "leave it out."
        )
    if given_the_others:
        inverse = np.linalg.inv(np.linalg.qr(rest, mode="r"))
        products = inverse @ inverse.T
    else:
        products = rest.T @ rest
    lengths = np.sqrt(np.diag(products))
    r = _within_one((-1 if given_the_others else 1) * products / np.outer(lengths, lengths))
    n = np.full(r.shape, float(len(values)))
    p = _t_p(r, n - 2 - held, alternative)
    np.fill_diagonal(r, 1)
    np.fill_diagonal(p, np.nan)
    return Correlations(n, r, p, np.zeros(r.shape, bool), held)


def covariances(values: Floats) -> Floats:
    present = ~np.isnan(values)
    deviations = np.zeros(values.shape)
    for index in np.flatnonzero(present.any(axis=0)):
        deviations[present[:, index], index] = centre(values[present[:, index], index])[1]
    n, sums = present.T.astype(float) @ present, deviations.T @ present
    n[n < 2] = np.nan
    return np.asarray((deviations.T @ deviations - sums * sums.T / n) / (n - 1))


def _unit_columns(values: Floats, method: str) -> Floats:
    scores = np.array(list(map(midranks, values.T))).T if method == "spearman" else values
    deviations = centre(scores)[1]
    return np.asarray(deviations / np.where(is_constant(values), math.nan, np.linalg.norm(deviations, axis=0)))


def _product_moment(values: Floats, method: str) -> Floats:
    unit = _unit_columns(values, method)
    return unit.T @ unit


def _within_one(r: Floats) -> Floats:
    return np.where(np.abs(r) > 1 - 1e-14, np.sign(r), r)


def _t_p(r: Floats, df: Floats, alternative: str) -> Floats:
    """The p of t = r √(df / (1 - r²)), by whichever form keeps its digits."""
    half = np.where(df > 0, df / 2, np.nan)
    p = np.where(r * r < 0.5, special.betaincc(0.5, half, r * r), special.betainc(half, 0.5, (1 - r) * (1 + r)))
    return _sided(p, r, alternative)


def _sided(p: ArrayLike, r: ArrayLike, alternative: str) -> Floats:
    """From the two-sided p of a symmetric distribution."""
    half: Floats = np.asarray(p, dtype=float) / 2
    return (
        2 * half
        if alternative == "two-sided"
        else np.where((np.asarray(r) > 0) == (alternative == "greater"), half, 1 - half)
    )
