"""Principal components."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.limits import require_memory
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.bootstrap import bootstrap
from gmdesk.numerics.describe import centre

RANK_TOLERANCE = 1e-9  # singular values below this share of the largest are rounding
MOST_BOOTSTRAPPED_AXES = 4


@dataclass(frozen=True, eq=False)
class Components:
    mean: Floats
    scale: Floats  # ones for a covariance PCA
    eigenvalues: Floats  # divisor n - 1; null axes are dropped
    vectors: Floats  # variables x components
    scores: Floats

    @property
    def shares(self) -> Floats:
        return np.asarray(self.eigenvalues / self.eigenvalues.sum())

    def project(self, values: Floats) -> Floats:
        return (values - self.mean) / self.scale @ self.vectors


def principal_components(values: Floats, scale: bool = False, dimensions: int | None = None) -> Components:
    """`dimensions` is the most that the data can span, where that is fewer than the variables."""
    n, p = values.shape
    require_memory(8.0 * (4 * n * p + 3 * min(n, p) ** 2), f"A PCA of {n:,} rows by {p:,} variables", "use fewer")
    mean, centred = centre(values)
    sd = np.ones(values.shape[1])
    if scale:
        sd = centred.std(axis=0, ddof=1)
        sd[sd == 0] = 1
        centred /= sd
    most = min(len(values) - 1, dimensions or values.shape[1])
    singular, vectors = principal_axes(centred, most)
    vectors = vectors * largest_signs(vectors)
    return Components(mean, sd, singular**2 / (len(values) - 1), vectors, centred @ vectors)


def principal_axes(centred: Floats, most: int, tolerance: float = RANK_TOLERANCE) -> tuple[Floats, Floats]:
    """The non-null singular values, falling, and their right vectors as columns."""
    wide = centred.shape[1] > len(centred)
    squares, vectors = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    squares, vectors = squares[::-1][:most], vectors[:, ::-1][:, :most]
    # The smaller Gram matrix is several times quicker than the SVD, but squares the condition number.
    if squares[-1] > 1e-7 * squares[0]:
        singular = np.sqrt(squares)
        return singular, centred.T @ vectors / singular if wide else vectors
    _, singular, rows = np.linalg.svd(centred, full_matrices=False)
    rank = min(most, int(np.count_nonzero(singular > tolerance * singular[0])))
    return singular[:rank], rows[:rank].T


def largest_signs(vectors: Floats) -> Floats:
    """Signs that make each column's largest element positive, so that axes point alike on every machine."""
    sizes = np.abs(vectors)
    first_largest = np.argmax(sizes >= sizes.max(axis=0) * (1 - 1e-9), axis=0)
    return np.where(vectors[first_largest, np.arange(vectors.shape[1])] < 0, -1.0, 1.0)


def broken_stick(pieces: int) -> Floats:
    """The expected shares, falling, of a stick that is broken at random."""
    return np.cumsum(1 / np.arange(pieces, 0, -1))[::-1] / pieces


@dataclass(frozen=True, eq=False)
class ComponentIntervals:
    """Percentile limits, the lower before the upper."""

    shares: Floats  # 2 x components
    vectors: Floats  # 2 x variables x the first few components


def bootstrap_components(
    values: Floats,
    fit: Components,
    scale: bool,
    resamples: int,
    seed: int,
    confidence: float,
    progress: Progress = silent,
) -> ComponentIntervals:
    """A resample's components count in the order of their size, each turned to agree with the original."""
    count, (variables, first) = len(fit.eigenvalues), fit.vectors[:, :MOST_BOOTSTRAPPED_AXES].shape
    width = count + variables * first
    require_memory(24.0 * resamples * width, f"A bootstrap of {variables:,} variables", "use fewer resamples")
    # The scores are the data turned, with no more columns than rows. Standardising again needs the variables.
    source = values if scale else fit.scores

    def statistic(drawn: Ints) -> Floats:
        found = np.zeros((len(drawn), width))
        for row, rows in zip(found, drawn, strict=True):
            if not np.ptp(source[rows], axis=0).any():
                row[:] = np.nan
                continue
            again = principal_components(source[rows], scale, count)
            row[: len(again.shares)] = again.shares
            vectors = np.full((variables, first), np.nan)
            own = again.vectors[:, :first]
            vectors[:, : own.shape[1]] = own if scale else fit.vectors @ own
            row[count:] = (vectors * np.where((vectors * fit.vectors[:, :first]).sum(axis=0) < 0, -1, 1)).ravel()
        return found

    each = bootstrap(statistic, [len(values)], resamples, seed, progress, jackknife=False, bytes_each=source.nbytes)
    limits = np.array([one.percentile(confidence) for one in each]).T
    return ComponentIntervals(limits[:, :count], limits[:, count:].reshape(2, variables, first))
