"""Clarke's analysis of similarities: are distances between groups larger in rank than those within?"""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import spatial
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.distances import block_ranks, inner_products, tie_blocks
from gmdesk.numerics.inference import t_margin
from gmdesk.numerics.permanova import Permuting
from gmdesk.numerics.permutation import Null, permutation_nulls
from gmdesk.numerics.products import Products


@dataclass(frozen=True, eq=False)
class Anosim:
    null: Null  # of R
    lower: float
    upper: float
    ranks: Floats  # of each pair
    owners: Ints  # each pair's group, or -1 for a pair between groups


def anosim(distances: Floats, codes: Ints, how: Permuting, confidence: float, progress: Progress = silent) -> Anosim:
    """`distances` are condensed."""
    n, sizes = len(codes), np.bincount(codes)
    pairs, inside = len(distances), int(sizes @ (sizes - 1)) // 2
    if not inside:
        raise InputError("No group has two specimens, so there are no distances within groups; choose another column.")
    order, ties = tie_blocks(distances)
    if len(ties) == 1:
        raise InputError("All distances are equal, so they have no ranks to compare.")
    ranks = block_ranks(order, ties)
    square = spatial.distance.squareform(ranks - (pairs + 1) / 2, checks=False)
    # What centring takes out of the matrix depends on single rows only, and is added back.
    means, own_size = square.mean(axis=0), sizes[codes].astype(float)
    centred, size = Products(inner_products(square), False).within_groups(codes, np.ones(len(sizes)))

    def statistic(orders: Ints) -> Floats:
        within = means[orders] @ own_size - centred(orders)
        return np.asarray(-2 * within / inside / (pairs - inside))

    (null,) = permutation_nulls(
        statistic, n, how.permutations, how.seed, progress, codes=codes, strata=how.strata, bytes_each=size
    )
    labels = codes.astype(np.int32)
    owners = spatial.distance.squareform(np.where(labels[:, None] == labels, labels, np.int32(-1)), checks=False)
    margin = float(t_margin(_standard_error(order, ties, owners >= 0, null.observed), n - 1, confidence))
    return Anosim(null, max(-1.0, null.observed - margin), min(1.0, null.observed + margin), ranks, owners)


def _standard_error(order: Ints, ties: Ints, within: np.typing.NDArray[np.bool_], r: float) -> float:
    """By the infinitesimal jackknife over specimens. R is the mean sign of a distance between less one within."""
    inside, rising = np.count_nonzero(within), within[order]
    outside, ends = len(order) - inside, np.cumsum(ties)
    upto = np.cumsum(rising)[ends - 1]
    within_below = upto - np.diff(upto, prepend=0) / 2  # ties count half
    between_below = ends - ties / 2 - within_below
    of_within = np.repeat((1 - 2 * between_below / outside - r) / inside, ties)
    of_between = np.repeat((2 * within_below / inside - 1 - r) / outside, ties)
    influence = np.empty(len(order))
    influence[order] = np.where(rising, of_within, of_between)
    return float(np.linalg.norm(spatial.distance.squareform(influence, checks=False).sum(axis=0)))
