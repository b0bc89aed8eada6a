"""Distances between specimens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import spatial
from gmdesk.core.limits import require_memory
from gmdesk.core.words import listing
from gmdesk.numerics.describe import is_constant
from gmdesk.numerics.pca import principal_components

METRICS = {
    "euclidean": "Euclidean",
    "manhattan": "Manhattan",
    "mahalanobis": "Mahalanobis",
    "correlation": "Correlation (1 − r)",
    "cosine": "Cosine (1 − cos)",
    "gower": "Gower",
    "bray-curtis": "Bray-Curtis",
    "jaccard": "Jaccard (present or absent)",
}
_SCIPY_NAMES = {"manhattan": "cityblock", "gower": "cityblock", "bray-curtis": "braycurtis", "mahalanobis": "euclidean"}
_EARTH_RADIUS_KM = 6371.0088  # the mean


@dataclass(frozen=True, eq=False)
class Space:
    """Points, prepared so that one of SciPy's metrics gives the distance that was asked for."""

    points: Floats
    metric: Any

    def condensed(self) -> Floats:
        return np.asarray(spatial.distance.pdist(self.points, self.metric))

    def between(self, first: slice, second: slice) -> Floats:
        return np.asarray(spatial.distance.cdist(self.points[first], self.points[second], self.metric))

    @property
    def is_euclidean(self) -> bool:
        """Whether `points` are coordinates whose straight-line distances these are."""
        return bool(self.metric == "euclidean")

    def square(self, copies: float = 2) -> Floats:
        """The whole matrix, after making sure that there is memory for the `copies` that the work needs."""
        require_matrices(len(self.points), copies)
        return np.asarray(spatial.distance.squareform(self.condensed()))


@dataclass(frozen=True, eq=False)
class TabulatedSpace(Space):
    """Distances that are looked up. Its `points` are no coordinates but one column of positions in `table`."""

    table: Floats

    def condensed(self) -> Floats:
        return np.asarray(spatial.distance.squareform(self.between(slice(None), slice(None)), checks=False))

    def between(self, first: slice, second: slice) -> Floats:
        places = self.points[:, 0].astype(int)
        return np.asarray(self.table[places[first]][:, places[second]])


def tabulated(table: Floats) -> Space:
    return TabulatedSpace(np.arange(len(table), dtype=float)[:, None], "tabulated", table)


def require_matrices(n: int, copies: float) -> None:
    require_memory(8.0 * copies * n * n, f"Working on all distances among {n:,} rows", "use fewer rows")


def procrustes_space(coordinates: Floats) -> Space:
    """Partial Procrustes distances, with each pair superimposed by itself and without reflection."""
    n, _, axes = coordinates.shape
    require_matrices(n, 3)
    shapes = coordinates - coordinates.mean(axis=1, keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=(1, 2), keepdims=True)
    if axes == 2:
        points = shapes[..., 0] + 1j * shapes[..., 1]
        cosines = np.abs(points @ points.conj().T)
    else:
        cosines, stacked = np.ones((n, n)), shapes.transpose(0, 2, 1).reshape(n * axes, -1)
        for row in range(1, n):
            cross = (stacked[: row * axes] @ shapes[row]).reshape(row, axes, axes)
            singular = np.linalg.svd(cross, compute_uv=False)
            singular[:, -1] *= np.sign(np.linalg.det(cross))
            cosines[row, :row] = singular.sum(axis=1)
    squares = np.tril(2 - 2 * cosines, -1)
    lower = np.sqrt(np.where(squares > 1e-14, squares, 0))
    return tabulated(lower + lower.T)


def great_circle_space(degrees: Floats) -> Space:
    """Kilometres over a sphere, from latitudes and longitudes."""
    if degrees.shape[1] != 2 or (np.abs(degrees) > (90, 360)).any():
        raise InputError("Geographic distances need two columns in decimal degrees: latitude, then longitude.")
    latitude, longitude = np.radians(degrees.T)
    across = np.cos(latitude)
    points = np.column_stack([across * np.cos(longitude), across * np.sin(longitude), np.sin(latitude)])
    chords = Space(points, "euclidean").square(3)
    return tabulated(2 * _EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / 2, 1)))


def space_for(values: Floats, metric: str, names: Sequence[str]) -> Space:
    """Refuses, by their `names`, the rows for which the distance is undefined."""

    def refuse(rows: Bools | np.bool_, fault: str) -> None:
        if rows.any():
            who = listing(names[row] for row in np.flatnonzero(rows).tolist())
            raise InputError(f"The {METRICS[metric]} distance is undefined for {who}: {fault}.")

    if metric in ("bray-curtis", "jaccard"):
        refuse((values < 0).any(axis=1), "it needs values that are not negative")
    if metric in ("bray-curtis", "jaccard", "cosine"):
        refuse(~values.any(axis=1), "all values are zero")
    if metric == "correlation":
        refuse(is_constant(values.T), "all variables have the same value")
    if metric == "jaccard":
        values = (values > 0).astype(float)
    elif metric == "gower":
        ranges = np.ptp(values, axis=0)
        values = values / np.where(ranges > 0, ranges, 1) / values.shape[1]
    elif metric == "mahalanobis":
        components = principal_components(values, scale=True)
        if len(components.eigenvalues) >= len(values) - 1:
            raise InputError(
                f"Mahalanobis distances need more specimens than variables, or all come out equal; "
                f"there are {len(values)} for {values.shape[1]}."
            )
        values = components.scores / np.sqrt(components.eigenvalues)
    return Space(np.ascontiguousarray(values), _SCIPY_NAMES.get(metric, metric))


def inner_products(squares: Floats) -> Floats:
    """Gower's centred matrix of squared distances: the inner products of the specimens around their centroid."""
    means = squares.mean(axis=0)
    products = means[:, None] - squares
    products += means - means.mean()
    products /= 2
    return np.asarray(products)


def tie_blocks(distances: Floats) -> tuple[Ints, Ints]:
    """The rising order, and the lengths of its runs of ties. Distances that differ only by rounding are tied."""
    order = np.argsort(distances)
    rising = distances[order]
    ends = np.flatnonzero(np.diff(rising) > 1e-12 * rising[1:]) + 1
    return order, np.diff(ends, prepend=0, append=len(order))


def block_ranks(order: Ints, sizes: Ints) -> Floats:
    """Mean ranks, from what `tie_blocks` gives."""
    ranks = np.empty(len(order))
    ranks[order] = np.repeat(np.cumsum(sizes) - (sizes - 1) / 2, sizes)
    return ranks
