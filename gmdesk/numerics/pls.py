"""Two-block partial least squares: the singular value decomposition of a cross-covariance matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.chance import seeded
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import special
from gmdesk.core.limits import require_time
from gmdesk.core.progress import Progress, silent
from gmdesk.core.words import count
from gmdesk.numerics.leading_axes import first_vectors, first_vectors_at, first_vectors_of
from gmdesk.numerics.pca import RANK_TOLERANCE, Components, largest_signs, principal_components
from gmdesk.numerics.permutation import Null, permutation_nulls
from gmdesk.numerics.products import places_of

_FOLDS = 10
_USUAL_STEPS = 30  # of Lanczos's method


@dataclass(frozen=True, eq=False)
class TwoBlocks:
    """Fields that come in twos are those of the first block and the second."""

    components: tuple[Components, Components]  # the work is done on their scores, which lose nothing
    singular: Floats  # the covariance of each pair of axes, with divisor n - 1
    vectors: tuple[Floats, Floats]  # variables x pairs
    scores: tuple[Floats, Floats]

    @property
    def correlations(self) -> Floats:
        x, y = self.scores
        return np.asarray(self.singular / (x.std(axis=0, ddof=1) * y.std(axis=0, ddof=1)))

    @property
    def shares(self) -> Floats:
        return np.asarray(self.singular**2 / (self.singular**2).sum())

    @property
    def rv(self) -> float:
        """Escoufier's coefficient."""
        return float(self.rv_of((self.singular**2).sum()))

    def rv_of(self, squared_covariance: Floats) -> Floats:
        first, second = (np.linalg.norm(each.eigenvalues) for each in self.components)
        return np.asarray(squared_covariance / (first * second))


def two_blocks(x: Floats, y: Floats, scale: tuple[bool, bool] = (False, False)) -> TwoBlocks:
    first, second = principal_components(x, scale[0]), principal_components(y, scale[1])
    left, singular, right = np.linalg.svd(first.scores.T @ second.scores / (len(x) - 1), full_matrices=False)
    kept = singular > RANK_TOLERANCE * np.sqrt(first.eigenvalues[0] * second.eigenvalues[0])
    if not kept.any():
        raise InputError("No variable of one block covaries with any of the other, so there are no axes to find.")
    left, right = left[:, kept], right[kept].T
    signs = largest_signs(first.vectors @ left)
    left, right = left * signs, right * signs
    vectors, scores = (first.vectors @ left, second.vectors @ right), (first.scores @ left, second.scores @ right)
    return TwoBlocks((first, second), singular[kept], vectors, scores)


@dataclass(frozen=True, eq=False)
class BlockTests:
    correlation: Null  # of the first pair
    rv: Null
    singular: list[Null]  # of each pair


def permute_blocks(fit: TwoBlocks, permutations: int, seed: int, progress: Progress = silent) -> BlockTests:
    """The rows of one block are dealt out against those of the other, and the axes are found again."""
    blocks = _Blocks.of(fit)
    _require_time([fit], permutations, blocks.seconds_for_all)

    def statistic(orders: Ints) -> Floats:
        cross = blocks.cross(orders)
        products = cross @ cross.mT
        squares = np.maximum(np.linalg.eigvalsh(products)[:, ::-1], 0)
        first = first_vectors_at(products, squares[:, 0])
        r = blocks.correlations(first, (first[:, None] @ cross)[:, 0])
        return np.column_stack([r, fit.rv_of(squares.sum(axis=1)), np.sqrt(squares[:, : len(fit.singular)])])

    correlation, rv, *singular = permutation_nulls(
        statistic, blocks.rows, permutations, seed, progress, bytes_each=blocks.bytes_for_cross
    )
    return BlockTests(correlation, rv, singular)


def permute_first_pair(
    fit: TwoBlocks, permutations: int, seed: int, progress: Progress = silent, strata: Ints | None = None
) -> Null:
    """The correlation of `permute_blocks` alone, which is far less work."""
    blocks = _Blocks.of(fit)
    formed = blocks.seconds_formed < blocks.seconds_unformed
    statistic = blocks.by_cross if formed else blocks.without_cross
    size = blocks.bytes_for_cross if formed else 8 * (4 * blocks.rows + 2 * _USUAL_STEPS * len(blocks.x_variances))
    return permutation_nulls(statistic, blocks.rows, permutations, seed, progress, strata=strata, bytes_each=size)[0]


def require_first_pairs(fits: Sequence[TwoBlocks], permutations: int) -> None:
    """Refuses `permute_first_pair` of all these before any of it is done."""
    each = sum(min(blocks.seconds_formed, blocks.seconds_unformed) for blocks in map(_Blocks.of, fits))
    _require_time(fits, permutations, each)


def _require_time(fits: Sequence[TwoBlocks], permutations: int, each: float) -> None:
    width = max(len(own.eigenvalues) for fit in fits for own in fit.components)
    work = f"Permuting blocks of up to {count(width, 'dimension')} {permutations:,} times"
    require_time(permutations * each, work, "permute less")


@dataclass(frozen=True, eq=False)
class _Blocks:
    """The scores on all principal components: x is the narrower, and has the divisor of a covariance in it."""

    x: Floats
    y: Floats
    x_variances: Floats
    y_variances: Floats

    @staticmethod
    def of(fit: TwoBlocks) -> "_Blocks":
        x, y = sorted(fit.components, key=lambda each: len(each.eigenvalues))
        return _Blocks(x.scores / (len(x.scores) - 1), y.scores, x.eigenvalues, y.eigenvalues)

    @property
    def rows(self) -> int:
        return len(self.x)

    @property
    def _sizes(self) -> tuple[int, int, int]:
        return self.rows, len(self.x_variances), len(self.y_variances)

    @property
    def bytes_for_cross(self) -> int:
        return 8 * len(self.x_variances) * (self.rows + 3 * len(self.y_variances))

    @property
    def seconds_formed(self) -> float:
        n, p, q = self._sizes
        return 5e-11 * p * (n * (q + 15) + p * q + 8 * p * p)

    @property
    def seconds_for_all(self) -> float:
        n, p, q = self._sizes
        return 5e-11 * p * (n * (q + 15) + p * q + p * (2 * p + 600))

    @property
    def seconds_unformed(self) -> float:
        n, p, q = self._sizes
        return 1e-10 * _USUAL_STEPS * n * (p + q + 40)

    def cross(self, orders: Ints) -> Floats:
        """The covariances of the blocks in each arrangement, all from one product."""
        dealt = self.x.take(orders.T, axis=0).reshape(self.rows, -1)
        return (dealt.T @ self.y).reshape(len(orders), self.x.shape[1], -1)

    def correlations(self, first: Floats, other: Floats) -> Floats:
        """`first` is x's axis, and `other` is y's, as long as their singular value."""
        spread = np.sqrt((first**2 @ self.x_variances) * (other**2 @ self.y_variances))
        return np.asarray(np.vecdot(other, other) / np.where(spread > 0, spread, np.inf))

    def by_cross(self, orders: Ints) -> Floats:
        cross = self.cross(orders)
        first = first_vectors(cross @ cross.mT)
        return self.correlations(first, (first[:, None] @ cross)[:, 0])

    def without_cross(self, orders: Ints) -> Floats:
        """For wide blocks: only the scores on a trial axis are dealt out, and not all variables."""
        every, places = np.arange(len(orders)), places_of(orders)

        def across(axes: Floats, source: Floats, deals: Ints, target: Floats) -> Floats:
            return (axes @ source.T).take(deals + self.rows * every[: len(axes), None]) @ target

        def there_and_back(axes: Floats, which: Ints) -> Floats:
            return across(across(axes, self.x, orders[which], self.y), self.y, places[which], self.x)

        first = first_vectors_of(there_and_back, len(orders), self.x.shape[1])
        return self.correlations(first, across(first, self.x, orders, self.y))


def validated_correlation(
    x: Floats, y: Floats, scale: tuple[bool, bool], seed: int, confidence: float = 0.95
) -> tuple[float, float, float] | None:
    """That of `validated_scores`, with Fisher's limits."""
    scores = validated_scores(x, y, scale, seed)
    if scores is None or not np.ptp(scores, axis=0).all():
        return None
    r = float(np.asarray(np.corrcoef(scores.T))[0, 1])
    margin = special.ndtri((1 + confidence) / 2) / np.sqrt(len(scores) - 3)
    lower, upper = np.tanh(np.arctanh(np.clip(r, -1 + 1e-15, 1 - 1e-15)) + np.array([-margin, margin])).tolist()
    return r, lower, upper


def validated_scores(x: Floats, y: Floats, scale: tuple[bool, bool], seed: int) -> Floats | None:
    """Each specimen's two scores on a first pair of axes that was found without its tenth of the specimens."""
    folds = seeded(seed).permutation(len(x)) % _FOLDS
    scores, leading = np.empty((len(x), 2)), None
    for fold in np.unique(folds):
        out = folds == fold
        if not (np.ptp(x[~out], axis=0).any() and np.ptp(y[~out], axis=0).any()):
            return None
        try:
            fit = two_blocks(x[~out], y[~out], scale)
        except InputError:
            return None
        leading = fit.vectors[0][:, 0] if leading is None else leading
        sign = -1 if fit.vectors[0][:, 0] @ leading < 0 else 1
        for block, values in enumerate((x, y)):
            own = fit.components[block]
            scores[out, block] = sign * (values[out] - own.mean) / own.scale @ fit.vectors[block][:, 0]
    return scores
