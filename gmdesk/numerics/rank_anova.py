"""Rank tests of several samples: Kruskal and Wallis's, Dunn's and Friedman's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.lazy import special
from gmdesk.numerics.permutation import MOST_EXACT
from gmdesk.numerics.rank_effects import independent_biserial_interval, rank_share_interval
from gmdesk.numerics.ranks import midranks

_MOST_EXACT_VALUES = 30
_MOST_EXACT_BLOCKS = {2: 49, 3: 30, 4: 15, 5: 6, 6: 3}  # by the number of treatments


@dataclass(frozen=True, eq=False)
class RankAnova:
    statistic: float
    df: int
    p: float  # exact where it can be
    p_chi_squared: float
    exact: bool
    most: int  # that the statistic can be
    mean_ranks: Floats

    @property
    def effect(self) -> float:
        """Epsilon squared, or Kendall's W."""
        return self.statistic / self.most

    def interval(self, confidence: float) -> tuple[float, float]:
        return rank_share_interval(self.statistic, self.df, self.most, confidence)


def kruskal_wallis(samples: Sequence[Floats]) -> RankAnova:
    sizes = np.array([len(each) for each in samples])
    ranks, n = midranks(np.concatenate(samples)), int(sizes.sum())
    scores = np.round(2 * ranks - (n + 1)).astype(int)  # whole numbers around zero
    sums = np.add.reduceat(scores, np.cumsum(sizes) - sizes)
    between = float(np.sum(sums.astype(float) ** 2 / sizes))
    h = between / float(scores.var(ddof=1))
    p = approximate = float(special.chdtrc(len(sizes) - 1, h))
    exact = n <= _MOST_EXACT_VALUES and math.factorial(n) <= MOST_EXACT * math.prod(map(math.factorial, sizes))
    if exact:
        dealt, shares = _dealt_sums(scores, sizes)
        p = min(1.0, float(shares[(dealt**2 / sizes).sum(axis=1) >= between * (1 - 1e-12)].sum()))
    return RankAnova(h, len(sizes) - 1, p, approximate, exact, n - 1, (sums / sizes + n + 1) / 2)


def dunn(samples: Sequence[Floats], mean_ranks: Floats) -> tuple[Floats, Floats, Floats]:
    """For each pair, later minus earlier: the difference in mean rank, z and the unadjusted p."""
    earlier, later = np.triu_indices(len(samples), 1)
    squared_se = midranks(np.concatenate(samples)).var(ddof=1) / np.array([len(each) for each in samples])
    difference = mean_ranks[later] - mean_ranks[earlier]
    z = difference / np.sqrt(squared_se[earlier] + squared_se[later])
    return difference, z, 2 * special.ndtr(-np.abs(z))


def pair_effects(samples: Sequence[Floats], confidence: float) -> Floats:
    """For each pair, later against earlier: the rank-biserial r of those two samples alone, and its limits."""
    found = []
    for earlier, later in combinations(map(np.sort, samples), 2):
        m, n = len(later), len(earlier)
        u = float(np.sum(earlier.searchsorted(later, "left") + earlier.searchsorted(later, "right"))) / 2
        found.append((2 * u / (m * n) - 1, *independent_biserial_interval(u, m, n, confidence)))
    return np.array(found)


def friedman(values: Floats) -> RankAnova:
    """`values` is blocks x treatments."""
    blocks, k = values.shape
    scores = np.column_stack([np.sign(values[:, [j]] - values).sum(axis=1) for j in range(k)]).astype(int)
    sums = scores.sum(axis=0)
    statistic = (k - 1) * float(sums @ sums) / float(np.sum(scores**2))
    p = approximate = float(special.chdtrc(k - 1, statistic))
    exact = blocks <= _MOST_EXACT_BLOCKS.get(k, 0)
    if exact:
        states, shares = np.zeros((1, k), int), np.ones(1)
        orders = np.array(list(permutations(range(k))))
        for block in scores:
            # The statistic is the same whichever treatment has which sum, so sorted sums make one state.
            reached = np.sort((states[:, None] + block[orders]).reshape(-1, k), axis=1)
            states, shares = _merged(reached, np.repeat(shares, len(orders)) / len(orders))
        p = min(1.0, float(shares[(states**2).sum(axis=1) >= sums @ sums].sum()))
    return RankAnova(statistic, k - 1, p, approximate, exact, blocks * (k - 1), (sums / blocks + k + 1) / 2)


def _dealt_sums(scores: Ints, sizes: Ints) -> tuple[Ints, Floats]:
    """Every set of sums that dealing the scores into groups can give, with its probability."""
    k = len(sizes)
    states, shares = np.append(sizes, np.zeros(k, int))[None], np.ones(1)  # free places, then sums
    for done, score in enumerate(scores.tolist()):
        source, group = np.nonzero(states[:, :k])
        reached, each = states[source], np.arange(len(source))
        chances = shares[source] * reached[each, group] / (len(scores) - done)
        reached[each, group] -= 1
        reached[each, k + group] += score
        for size in np.unique(sizes):  # groups of one size are interchangeable
            alike = np.flatnonzero(sizes == size)
            order = np.lexsort((reached[:, alike], reached[:, k + alike]))
            for part in (alike, k + alike):
                reached[:, part] = np.take_along_axis(reached[:, part], order, axis=1)
        states, shares = _merged(reached, chances)
    return states[:, k:], shares


def _merged(states: Ints, shares: Floats) -> tuple[Ints, Floats]:
    order = np.lexsort(states.T.astype(np.int16))
    states = states[order]
    starts = np.flatnonzero(np.append(True, (states[1:] != states[:-1]).any(axis=1)))
    return states[starts], np.add.reduceat(shares[order], starts)
