"""Principal components."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.numerics.describe import centre

RANK_TOLERANCE = 1e-9  # singular values below this share of the largest are rounding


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
