"""Distances between specimens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gmdesk.core.arrays import Bools, Floats
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import spatial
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


@dataclass(frozen=True, eq=False)
class Space:
    """Points, prepared so that one of SciPy's metrics gives the distance that was asked for."""

    points: Floats
    metric: Any

    def condensed(self) -> Floats:
        return np.asarray(spatial.distance.pdist(self.points, self.metric))

    def between(self, first: slice, second: slice) -> Floats:
        return np.asarray(spatial.distance.cdist(self.points[first], self.points[second], self.metric))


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
