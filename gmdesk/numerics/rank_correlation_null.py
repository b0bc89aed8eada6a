"""Exact p-values of Spearman's and Kendall's correlations in small samples, ties included."""

from functools import lru_cache
from itertools import product

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import special

MOST_WITH_TIES = 10
MOST_WITHOUT_TIES = {"spearman": 14, "kendall": 49}


def exact_p(x: Floats, y: Floats, method: str, alternative: str) -> float | None:
    """From midranks: the share of all pairings whose correlation is at least as extreme. None for large samples."""
    n = len(x)
    untied = len(np.unique(x)) == len(np.unique(y)) == n
    if n > (MOST_WITHOUT_TIES[method] if untied else MOST_WITH_TIES):
        return None
    if method == "kendall":
        observed = (np.sign(x[:, None] - x) * np.sign(y[:, None] - y)).sum() / 2
    else:
        x, y = (each * (1 if untied else 2) for each in (x - 1, y - 1))  # whole numbers
        observed = x @ y - x.sum() * y.sum() / n
    if untied and method == "kendall":
        statistics, ways = _untied_kendall(n)
    else:
        statistics, ways = _pairings(tuple(np.sort(x).tolist()), tuple(np.sort(y).tolist()), method)
    beyond = {"less": observed - statistics, "greater": statistics - observed}.get(
        alternative, np.abs(statistics) - abs(observed)
    )
    return float(ways[beyond >= -1e-6].sum() / ways.sum())


@lru_cache(64)
def _untied_kendall(n: int) -> tuple[Floats, Floats]:
    ways = np.ones(1)
    for placed in range(2, n + 1):  # the next value adds 0 to placed - 1 inversions
        ways = np.convolve(ways, np.ones(placed))
    return len(ways) - 1 - 2.0 * np.arange(len(ways)), ways


@lru_cache(1024)
def _pairings(x: tuple[float, ...], y: tuple[float, ...], method: str) -> tuple[Floats, Floats]:
    """The statistic's values with their relative frequencies.

    Each run of equal x takes its partners in turn. What they add depends only on how many of each y are taken
    already, so the work grows with those selections and not with the orders of y.
    """
    scores, ties = np.unique(y, return_counts=True)
    # In this order, the index of two selections together is the sum of their indices.
    selections = np.array(list(product(*(range(tied + 1) for tied in ties))))
    sizes, weights = selections.sum(axis=1), 1 / special.factorial(selections).prod(axis=1)
    points = np.sign(scores - scores[:, None]) + 1  # 2 for a concordant pair, 1 for a tie and 0 for a discordant one
    states, ways, taken, pairs = np.flatnonzero(sizes == 0), np.ones((1, 1)), 0, 0
    for score, run in zip(*np.unique(x, return_counts=True), strict=True):
        grown = np.flatnonzero(sizes == taken + run)
        most = 2 * taken * run if method == "kendall" else int(score * sum(y[-run:]))
        more = np.zeros((len(grown), ways.shape[1] + most))
        for partners in np.flatnonzero(sizes == run):
            free = np.flatnonzero((selections[states] + selections[partners] <= ties).all(axis=1))
            targets, added = np.searchsorted(grown, states[free] + partners), weights[partners] * ways[free]
            if method == "kendall":
                gains = (selections[states[free]] @ points @ selections[partners]).astype(int)
                more[targets[:, None], gains[:, None] + np.arange(ways.shape[1])] += added
            else:
                gain = int(score * (scores @ selections[partners]))
                more[targets, gain : gain + ways.shape[1]] += added
        states, ways, taken, pairs = grown, more, taken + run, pairs + taken * run
    middle = pairs if method == "kendall" else sum(x) * sum(y) / len(x)
    return np.arange(ways.shape[1], dtype=float) - middle, ways[0]
