"""The leading principal components of all rows but one, for each row in turn."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import linalg
from gmdesk.numerics.describe import centre

_LEAST_SHARE = 1e-7  # of the first eigenvalue; sums of squares leave a smaller one too few digits


@dataclass(frozen=True, eq=False)
class FoldComponents:
    values: Floats  # with one unit, the scores on all components
    one_unit: bool  # or else each fold is standardised

    def without(self, row: int, count: int) -> Floats | None:
        """All rows' scores, with sums of squares of 1 among the others. None where these short cuts lose digits."""
        scores = _downdated(self.values, row, count) if self.one_unit else self._standardised(row, count)
        if scores is None:
            return None
        summed = scores.sum(axis=1)
        summed[row] = 0
        return scores if np.abs(summed @ scores - 1).max() < 1e-9 else None  # as it is if they are orthonormal

    def _standardised(self, row: int, count: int) -> Floats | None:
        """Each fold has its own SDs, so it needs its own decomposition; but it needs no loadings."""
        others = np.arange(len(self.values)) != row
        mean, centred = centre(self.values[others])
        sd = np.sqrt(np.einsum("np,np->p", centred, centred))
        sd[sd == 0] = 1
        centred /= sd
        squares, vectors = np.linalg.eigh(centred @ centred.T)
        squares, vectors = squares[::-1][:count], vectors[:, ::-1][:, :count]
        if squares[-1] <= _LEAST_SHARE * squares[0]:
            return None
        return np.insert(vectors, row, centred @ ((self.values[row] - mean) / sd) @ vectors / squares, axis=0)


def _downdated(scores: Floats, row: int, count: int) -> Floats | None:
    """Leaving a row out takes a matrix of rank one from a diagonal one, whose roots LAPACK finds one by one.

    It solves for an addition, so the eigenvalues are counted down from the first.
    """
    n, squares, own = len(scores), np.einsum("np,np->p", scores, scores), scores[row]
    length, poles = np.linalg.norm(own), np.sqrt(np.maximum(1 - squares / squares[0], 0))
    apart = (np.diff(poles) > 0).all() and np.abs(own[: count + 1]).min() > 1e-9 * length
    if not (apart and len(own) > 2 and squares[count] > _LEAST_SHARE * squares[0]):
        return None
    direction, weight = own / length, n / (n - 1) * length**2 / squares[0]
    below, _, above, failed = zip(
        *(linalg.lapack.dlasd4(index, poles, direction, weight) for index in range(count)), strict=True
    )
    if any(failed):
        return None
    found = (scores + own / (n - 1)) @ (direction / (np.array(below) * np.array(above))).T
    others = np.delete(found, row, axis=0)
    return np.asarray(found / np.sqrt(np.einsum("np,np->p", others, others)))
