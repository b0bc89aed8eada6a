"""The ANOVA of individuals by sides, and its permutation tests (Klingenberg and McIntyre 1998)."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.lazy import sparse
from gmdesk.core.progress import Progress, silent, stage
from gmdesk.numerics.pca import principal_components
from gmdesk.numerics.permutation import Null, permutation_nulls


@dataclass(frozen=True, eq=False)
class Sides:
    """Measurements of two sides. Every individual has both, any number of times."""

    values: Floats  # rows x variables
    individual: Ints
    side: Ints  # 0 or 1
    counts: Ints  # individuals x 2
    means: Floats  # individuals x 2 x variables

    @staticmethod
    def of(values: Floats, individual: Ints, side: Ints) -> "Sides":
        cell = 2 * individual + side
        counts, order = np.bincount(cell), np.argsort(cell, kind="stable")
        means = np.add.reduceat(values[order], np.cumsum(counts) - counts) / counts[:, None]
        return Sides(values, individual, side, counts.reshape(-1, 2), means.reshape(len(counts) // 2, 2, -1))

    @property
    def symmetric(self) -> Floats:
        return np.asarray(self.means.mean(axis=1))

    @property
    def asymmetry(self) -> Floats:
        """Each individual's first side minus its second."""
        return self.means[:, 0] - self.means[:, 1]

    @property
    def fluctuating(self) -> Floats:
        return np.asarray(self.asymmetry - self.asymmetry.mean(axis=0))

    @property
    def weights(self) -> Floats:
        """The precision of each individual's asymmetry, against that of a single measurement."""
        return np.asarray(self.counts.prod(axis=1) / self.counts.sum(axis=1))

    @property
    def errors(self) -> Floats:
        return np.asarray(self.values - self.means[self.individual, self.side])

    @property
    def df(self) -> Ints:
        """Of individuals, sides, their interaction and error."""
        n = len(self.counts)
        return np.array([n - 1, 1, n - 1, len(self.values) - 2 * n])

    @property
    def total_ss(self) -> float:
        return float(np.sum((self.values - self.values.mean(axis=0)) ** 2))

    @property
    def ss(self) -> Floats:
        """Type II sums of squares, in the order of `df`."""
        side, interaction = _side_and_interaction(self.asymmetry[None], self.weights)
        side_means = np.einsum("is,isv->sv", self.counts, self.means) / self.counts.sum(axis=0)[:, None]
        within_sides = np.einsum("is,isv->", self.counts, (self.means - side_means) ** 2)
        return np.array([max(within_sides - interaction[0], 0), side[0], interaction[0], np.sum(self.errors**2)])

    def error_share(self, mirrored: bool) -> float:
        """Measurement error's share in the variance of asymmetries that were measured once.

        `mirrored` says that the second half of the rows are the mirror images of the first. Error that moves both
        sides alike then adds nothing to asymmetry.
        """
        error = float(self.ss[3] / self.df[3])
        if mirrored:
            error = float(np.sum(np.subtract(*np.split(self.errors, 2)) ** 2) / self.df[3])
        weights = self.weights
        true = (self.ss[2] - self.df[2] * error) / (weights.sum() - weights @ weights / weights.sum())
        return float(2 * error / (2 * error + max(true, 0)))


def _side_and_interaction(asymmetry: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For arrangements x individuals x variables."""
    mean = weights @ asymmetry / weights.sum()
    deviations = asymmetry - mean[:, None]
    return weights.sum() * (mean**2).sum(axis=1), np.einsum("aiv,aiv->ai", deviations, deviations) @ weights


def mahalanobis_scores(fluctuating: Floats, dimensions: int) -> Floats | None:
    """Klingenberg and Monteiro's (2005) score. With few individuals it would be much the same for all."""
    if len(fluctuating) < max(2 * dimensions, 3):
        return None
    fit = principal_components(fluctuating, dimensions=dimensions)
    return np.asarray(np.sqrt(fit.scores**2 @ (1 / fit.eigenvalues)))


def permute_sides(
    sides: Sides, mirrored: bool, permutations: int, seed: int, progress: Progress = silent
) -> tuple[Null | None, Null, Null | None]:
    """The null distributions of individuals, sides and their interaction, where there is one.

    With `mirrored` (see `Sides.error_share`), individuals and their error term lie in different subspaces, and no
    rearrangement tests the one against the other.
    """
    # Individuals are ranked by the data themselves, so that neither their names nor their order changes a p-value.
    rank = np.argsort(np.argsort(np.linalg.norm(sides.asymmetry, axis=1), kind="stable"))
    sides = Sides.of(_narrow(sides.values - sides.values.mean(axis=0)), rank[sides.individual], sides.side)
    individuals = None if mirrored else _rematched(sides, permutations, seed, stage(progress, 0, 0.1))
    swapped = _swapped(sides, permutations, seed, stage(progress, 0.1, 0.3))
    dealt = _dealt_between_individuals if mirrored else _dealt_between_sides
    return individuals, swapped, dealt(sides, permutations, seed, stage(progress, 0.3, 1)) if sides.df[3] else None


def _narrow(values: Floats) -> Floats:
    """The same distances between the rows, in no more columns than there are rows."""
    return np.asarray(np.linalg.qr(values.T, mode="r")).T.copy() if values.shape[1] > len(values) else values


def _f(ss: Floats, df: float, error_ss: Floats, error_df: float) -> Floats:
    """An arrangement may leave no error but for rounding."""
    return np.asarray(ss / df / (np.maximum(error_ss, 1e-14 * ss + 1e-300) / error_df))


def _rematched(sides: Sides, permutations: int, seed: int, progress: Progress) -> Null:
    """Second sides are dealt out to the first sides."""
    first, second = (sides.means - sides.means.mean(axis=0)).transpose(1, 0, 2)
    products, squares, places = 2 * first @ second.T, np.sum(first**2 + second**2), np.arange(len(first))

    def statistic(orders: Ints) -> Floats:
        agreement = products[places, orders].sum(axis=1)
        return _f(squares + agreement, 1, squares - agreement, 1)

    return permutation_nulls(statistic, len(first), permutations, seed, progress)[0]


def _swapped(sides: Sides, permutations: int, seed: int, progress: Progress) -> Null:
    return paired_f(sides.asymmetry, sides.weights, permutations, seed, progress)


def paired_f(differences: Floats, weights: Floats, permutations: int, seed: int, progress: Progress) -> Null:
    """Goodall's F for a mean difference between two sides or sessions. Each individual's two change places or not."""
    n, weighted = len(differences), weights[:, None] * differences
    both = np.sum(weighted * differences)

    def statistic(orders: Ints) -> Floats:
        signs = (orders[:, 1::2] - orders[:, ::2]).astype(float)
        side = np.sum((signs @ weighted) ** 2, axis=1) / weights.sum()
        return _f(side, 1, both - side, n - 1)

    return permutation_nulls(statistic, 2 * n, permutations, seed, progress, strata=np.arange(2 * n) // 2)[0]


def _dealt_between_sides(sides: Sides, permutations: int, seed: int, progress: Progress) -> Null:
    """What individuals and sides leave unexplained is dealt out anew to each individual's two sides."""
    weights, counts, df = sides.weights, sides.counts, sides.df
    beyond_mean = sides.asymmetry - weights @ sides.asymmetry / weights.sum()
    share = np.where(sides.side, -1, 1) / counts[sides.individual, sides.side]
    residuals = sides.errors + (share * weights[sides.individual])[:, None] * beyond_mean[sides.individual]
    rows = np.lexsort((np.linalg.norm(residuals, axis=1), sides.side, sides.individual))
    residuals, share, individual, total = residuals[rows], share[rows], sides.individual[rows], np.sum(residuals**2)

    def statistic(orders: Ints) -> Floats:
        side, interaction = _side_and_interaction(_sums(residuals, orders, share, counts.sum(axis=1)), weights)
        return _f(interaction, df[2], total - side - interaction, df[3])

    return permutation_nulls(
        statistic, len(rows), permutations, seed, progress,
        codes=sides.side[rows], strata=individual, bytes_each=residuals.nbytes / 8,
    )[0]  # fmt: skip


def _dealt_between_individuals(sides: Sides, permutations: int, seed: int, progress: Progress) -> Null:
    """The asymmetry of each digitisation is dealt out anew to the individuals."""
    asymmetry, sizes = np.subtract(*np.split(sides.values, 2)), sides.counts[:, 0]
    asymmetry -= asymmetry.mean(axis=0)
    rows = np.lexsort((np.linalg.norm(asymmetry, axis=1), sides.individual[: len(asymmetry)]))
    asymmetry, individual, total = asymmetry[rows], sides.individual[rows], np.sum(asymmetry**2)

    def statistic(orders: Ints) -> Floats:
        sums = _sums(asymmetry, orders, 1 / np.sqrt(sizes[individual]), sizes)
        between = np.einsum("aiv,aiv->a", sums, sums)
        return _f(between, len(sizes) - 1, total - between, len(rows) - len(sizes))

    size = asymmetry.nbytes
    return permutation_nulls(statistic, len(rows), permutations, seed, progress, codes=individual, bytes_each=size)[0]


def _sums(values: Floats, orders: Ints, factors: Floats, sizes: Ints) -> Floats:
    """Arrangements x runs x variables: weighted sums over runs of places, without a copy of the data for each."""
    starts = np.append(0, np.cumsum(np.tile(sizes, len(orders))))
    picking = sparse.csr_array((np.tile(factors, len(orders)), orders.ravel(), starts), (len(starts) - 1, len(values)))
    return np.asarray(picking @ values).reshape(len(orders), len(sizes), -1)
