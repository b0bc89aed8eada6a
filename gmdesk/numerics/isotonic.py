"""Least-squares fits that never fall, for long and noisy sequences."""

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.lazy import optimize

_RUN = 16
_RUNNING_SUMS = np.triu(np.ones((_RUN, _RUN)))  # a product with this is several times quicker than `cumsum`
_RUNS_AT_ONCE = 2000  # which stay in the cache
_FEWEST_SIFTED = 15_000


class RisingFit:
    """Fits values that are not negative and come in blocks of these sizes, within which any order will do."""

    def __init__(self, sizes: Ints) -> None:
        tied = np.repeat(sizes > 1, sizes)
        # Where most are tied, sorting the others too is quicker than picking the tied ones out.
        most = tied.mean() > 0.5
        self._tied: Ints | slice = slice(None) if most else np.flatnonzero(tied)
        self._sizes = sizes if most else sizes[sizes > 1]
        self._blocks, ends = np.arange(len(self._sizes), dtype=float).repeat(self._sizes), self._sizes.cumsum()
        self._ends = np.arange(len(tied))[self._tied][np.array([ends - self._sizes, ends - 1])]

    def __call__(self, values: Floats) -> Floats:
        if not len(self._sizes):
            return rising_fit(values)
        own, span = values[self._tied].copy(), 2 * values.max()
        keys = own / span
        keys += self._blocks
        keys.sort()
        keys -= self._blocks
        keys *= span
        values[self._tied] = keys  # and back again, which is quicker than a copy of all for a few ties
        fitted = rising_fit(values)
        values[self._tied] = own
        # A sorted block is pooled only at its two ends, so it need not be known which value went where.
        least, most = fitted[self._ends].repeat(self._sizes, axis=1)
        fitted[self._tied] = np.minimum(np.maximum(own, least, out=least), most, out=most)
        return fitted


def rising_fit(values: Floats) -> Floats:
    """SciPy's isotonic regression, which is spared the places where the fit cannot step up.

    The fit is the slope of the lower convex hull of the running sums. The hull of every sixteenth sum lies no lower,
    so only its corners and the sums below it can be corners.
    """
    if len(values) < _FEWEST_SIFTED:
        return np.asarray(optimize.isotonic_regression(values).x)
    whole = len(values) - len(values) % _RUN
    runs = values[:whole].reshape(-1, _RUN)
    means = runs @ np.full(_RUN, 1 / _RUN)
    rough = optimize.isotonic_regression(means)
    if len(rough.blocks) > len(runs) // 2:  # nearly in order already
        return np.asarray(optimize.isotonic_regression(values).x)
    may_step, surplus = np.ones(len(values) + 1, bool), _RUN * (means - rough.x)
    carried, below = np.cumsum(surplus) - surplus, may_step[1 : whole + 1].reshape(-1, _RUN)
    for start in range(0, len(runs), _RUNS_AT_ONCE):
        part = slice(start, start + _RUNS_AT_ONCE)
        excess = runs[part] - rough.x[part].repeat(_RUN).reshape(-1, _RUN)
        excess[:, 0] += carried[part]
        np.less(excess @ _RUNNING_SUMS, 0, out=below[part])
    may_step[_RUN * rough.blocks] = True
    edges = np.flatnonzero(may_step)
    sizes = edges[1:] - edges[:-1]
    pooled = optimize.isotonic_regression(np.add.reduceat(values, edges[:-1]) / sizes, weights=sizes)
    return np.asarray(pooled.x.repeat(sizes))
