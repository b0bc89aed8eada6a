"""Randomising the residuals of reduced models (Collyer, Sekora and Adams 2015), for all tests of a model at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import sparse
from gmdesk.core.limits import require_memory
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.describe import centre
from gmdesk.numerics.design import Design, Hypothesis
from gmdesk.numerics.permanova import Permuting
from gmdesk.numerics.permutation import Null, permutation_nulls
from gmdesk.numerics.products import places_of

_SPARSE_COST = 6  # of one cell of a sparse product, in cells of a dense one


@dataclass(frozen=True, eq=False)
class Question:
    """Statistics of the full model, refitted to data in which the residuals of a reduced model changed places.

    The effects of a fit are `design.basis.T @ data`. `statistic` takes their inner products (arrangements x effects x
    effects) and the reduced model's residual sum of squares, and gives arrangements x `count` values.
    """

    reduced: Floats  # an orthonormal basis within the full model's
    statistic: Callable[[Floats, float], Floats]
    count: int = 1
    keeps_fit: bool = False  # the data are the reduced model's fit plus the residuals, not the residuals alone


def narrowed(values: Floats) -> Floats:
    """Centred points with the same distances, and no more columns than rows."""
    centred = centre(values)[1]
    if centred.shape[1] <= len(centred):
        return centred
    squares, vectors = np.linalg.eigh(centred @ centred.T)
    return centre(vectors * np.sqrt(np.maximum(squares, 0)))[1]


def own_order(points: Floats, *tie_breakers: Floats | Ints) -> Ints:
    """An order of the centred points that follows from the data, so that sorting the sheet changes no p-value."""
    squares = np.vecdot(points, points)
    return np.lexsort((*tie_breakers, np.round(squares / (squares.max() or 1), 9)))


def f_ratio(design: Design, hypothesis: Hypothesis) -> Question:
    added = design.basis.T @ hypothesis.added
    onto_term, ratio = added @ added.T, design.residual_df / hypothesis.df

    def statistic(products: Floats, total: float) -> Floats:
        term = products.reshape(len(products), -1) @ onto_term.ravel()
        with np.errstate(divide="ignore"):
            return np.asarray(ratio * term / np.maximum(total - products.trace(axis1=1, axis2=2), 0))

    return Question(hypothesis.reduced, statistic)


def randomise(
    points: Floats, design: Design, questions: Sequence[Question], how: Permuting, progress: Progress = silent
) -> list[list[Null]]:
    """The null distributions of each question. `points` come from `narrowed`."""
    (n, effects), count = design.basis.shape, sum(each.count for each in questions)
    require_memory(16.0 * count * how.permutations, f"Making {count:,} tests", "compare no pairs or permute less")
    alike = np.unique(design.columns, axis=0, return_inverse=True)[1].ravel()
    order = own_order(points, alike, points[:, 0])
    points, basis = points[order], design.basis[order]
    fitted = basis.T @ points
    if design.residual_df < 1 or np.sum(fitted**2) >= (1 - 1e-12) * np.sum(points**2):
        raise InputError("The model leaves no variation to test against; add rows, or leave out a term.")
    # Turned so that every fit lies in the first few columns. The other columns are residuals of each reduced model
    # alike, and so are multiplied only once for all questions.
    turned = points @ np.linalg.qr(fitted.T, mode="complete")[0]
    near, far = turned[:, :effects], turned[:, effects:]
    fits = [each.reduced[order] @ (each.reduced[order].T @ near) for each in questions]
    totals = [float(np.sum((near - fit) ** 2) + np.sum(far**2)) for fit in fits]
    kept = [basis.T @ fit * each.keeps_fit for each, fit in zip(questions, fits, strict=True)]
    residuals = np.hstack([*(near - fit for fit in fits), far])
    starts = near.shape[1] * np.arange(1, len(questions) + 1)
    effects_of = _moved_effects(design.columns[order], basis, residuals)

    def statistic(orders: Ints) -> Floats:
        *own, common = np.split(effects_of(orders), starts, axis=2)
        shared, found = common @ common.mT, []
        for question, part, fit, total in zip(questions, own, kept, totals, strict=True):
            whole = part + fit
            found.append(question.statistic(shared + whole @ whole.mT, total).reshape(len(orders), -1))
        return np.hstack(found)

    size = 8 * (effects * (n + residuals.shape[1] + 3 * effects) + 2 * n + 4 * count)
    strata = None if how.strata is None else how.strata[order]
    nulls = iter(
        permutation_nulls(
            statistic, n, how.permutations, how.seed, progress, codes=alike[order], strata=strata, bytes_each=size
        )
    )
    return [list(islice(nulls, each.count)) for each in questions]


def _moved_effects(columns: Floats, basis: Floats, residuals: Floats) -> Callable[[Ints], Floats]:
    """Gives `basis.T @ residuals[order]` for a block of orders, from one product. The residuals are centred."""
    (n, effects), thin = basis.shape, np.ascontiguousarray(basis.T)

    def dense(orders: Ints) -> Floats:
        moved = thin.take(places_of(orders), axis=1).reshape(-1, n) @ residuals
        return moved.reshape(effects, len(orders), -1).swapaxes(0, 1)

    if _SPARSE_COST * np.count_nonzero(columns) + columns.shape[1] * effects > 0.8 * basis.size:
        return dense
    # With many groups the model's own columns are mostly zeros, which its orthonormal basis is not.
    lengths = np.linalg.norm(columns, axis=0)
    columns = columns[:, lengths > 0] / lengths[lengths > 0]
    mixing, cells = np.linalg.lstsq(centre(columns)[1], basis, rcond=1e-4)[0].T, sparse.csr_array(columns.T)
    if np.abs(centre(columns)[1] @ mixing.T - basis).max() > 1e-12 or np.abs(mixing).max() > 1e4:
        return dense  # nearly alike columns would cost digits

    def by_cells(orders: Ints) -> Floats:
        ends = np.append(0, np.cumsum(np.tile(np.diff(cells.indptr), len(orders))))
        entries = np.tile(cells.data, len(orders)), orders.take(cells.indices, axis=1).ravel(), ends
        sums = sparse.csr_array(entries, shape=(len(ends) - 1, n)) @ residuals
        return np.asarray(mixing @ sums.reshape(len(orders), columns.shape[1], -1))

    return by_cells
