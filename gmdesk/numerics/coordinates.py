"""Coordinates from distances: principal coordinates, and Kruskal's non-metric scaling."""

from dataclasses import dataclass
from threading import Lock
from typing import Any

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.chance import seeded
from gmdesk.core.lazy import optimize, spatial
from gmdesk.core.limits import require_time
from gmdesk.core.parallel import in_parallel
from gmdesk.core.progress import Progress, silent
from gmdesk.core.words import count
from gmdesk.numerics.distances import Space, inner_products, require_matrices, tie_blocks
from gmdesk.numerics.isotonic import RisingFit
from gmdesk.numerics.pca import largest_signs, principal_components

_NULL = 1e-10  # eigenvalues below this share of the largest are rounding
_USUAL_STEPS = 100  # from one start


@dataclass(frozen=True, eq=False)
class Coordinates:
    eigenvalues: Floats  # the positive ones, falling, as sums of squares
    scores: Floats
    negative: Floats  # the eigenvalues that have no coordinates
    constant: float = 0  # that a correction added


def principal_coordinates(space: Space, correction: str = "none") -> Coordinates:
    """`correction` is 'none', 'lingoes', 'cailliez' or 'root'. The first two act only on negative eigenvalues."""
    n = len(space.points)
    if space.is_euclidean and correction != "root":
        fit = principal_components(space.points)
        return Coordinates(fit.eigenvalues * (n - 1), fit.scores * largest_signs(fit.scores), np.empty(0))
    distances = space.square(14 if correction == "cailliez" else 6)
    products = inner_products(distances if correction == "root" else distances**2)
    values, vectors = np.linalg.eigh(products)
    constant = 0.0
    if correction in ("lingoes", "cailliez") and values[0] < -_NULL * values[-1]:
        apart = 1 - np.eye(n)
        if correction == "lingoes":
            constant = -float(values[0])
            squares = distances**2 + 2 * constant * apart
        else:
            unit = distances.max()  # keeps the blocks of one size
            blocks = [[0 * apart, 2 * products / unit**2], [-np.eye(n), -4 * inner_products(distances / unit)]]
            constant = float(unit * np.linalg.eigvals(np.block(blocks)).real.max())
            squares = (distances + constant * apart) ** 2
        values, vectors = np.linalg.eigh(inner_products(squares))
    positive = values > _NULL * values[-1]
    scores = (vectors[:, positive] * np.sqrt(values[positive]))[:, ::-1]
    negative = values[values < -_NULL * values[-1]]
    return Coordinates(values[positive][::-1], scores * largest_signs(scores), negative, constant)


class Stress:
    """Kruskal's stress 1 of a configuration. Tied distances may be fitted unequally (his primary approach)."""

    def __init__(self, given: Floats) -> None:
        self._order, sizes = tie_blocks(given)
        self._fit, n = RisingFit(sizes), spatial.distance.num_obs_y(given)
        self._cells = np.flatnonzero(~np.tri(n, dtype=bool)).take(self._order)  # of the upper triangle

    def fit(self, distances: Floats) -> Floats:
        """The nearest values that rise with the given distances."""
        fitted = np.empty_like(distances)
        fitted[self._order] = self._fit(distances.take(self._order))
        return fitted

    def squared(self, points: Floats, room: Floats | None = None) -> tuple[float, Floats]:
        """With its gradient. `room` is a square of zeros to work in, which can serve call after call."""
        distances = spatial.distance.pdist(points).take(self._order)
        errors = self._fit(distances)
        np.subtract(distances, errors, out=errors)
        total = float(distances @ distances)
        squared = float(errors @ errors) / total
        errors /= np.maximum(distances, 1e-300, out=distances)
        errors -= squared
        room = np.zeros((len(points),) * 2) if room is None else room
        room.ravel()[self._cells] = errors
        pulls = np.array([room @ axis + axis @ room for axis in np.vstack([points.T, np.ones(len(points))])]).T
        return squared, 2 / total * (pulls[:, -1:] * points - pulls[:, :-1])


@dataclass(frozen=True, eq=False)
class NonMetric:
    scores: Floats  # along their principal axes, with the root mean square distance that was given
    stress: float
    stresses: Floats  # of each start
    given: Floats  # for each pair
    distances: Floats
    fitted: Floats
    settled: bool


def nonmetric_scaling(space: Space, dimensions: int, starts: int, seed: int, progress: Progress = silent) -> NonMetric:
    """The best of one start from the principal coordinates and the others at random."""
    n = len(space.points)
    require_time(
        2e-8 * n * n * _USUAL_STEPS * (starts + 1),
        f"NMDS of {n:,} rows from {count(starts, 'start')}",
        "use fewer of either, or principal coordinates",
    )
    require_matrices(n, 8)
    given = space.condensed()
    size = float(np.sqrt(given @ given / len(given)))
    stress, generator = Stress(given), seeded(seed)
    first = principal_coordinates(space).scores[:, :dimensions]

    lock, done = Lock(), 0.0

    def advance(share: float) -> None:
        nonlocal done
        with lock:
            done += share / (starts + 1)
            progress(min(done, 1))

    def descend(flat: Floats, least_gain: float = 1e-9) -> "optimize.OptimizeResult":
        to_go, room = 1.0, np.zeros((n, n))

        def objective(flat: Floats) -> tuple[float, Floats]:
            nonlocal to_go
            advance(step := to_go / _USUAL_STEPS)  # how many steps are left is not known
            to_go -= step
            value, gradient = stress.squared(flat.reshape(n, dimensions), room)
            return value, gradient.ravel()

        settings: Any = {"maxiter": 1000, "ftol": least_gain, "gtol": 1e-9}
        found = optimize.minimize(objective, flat, jac=True, method="L-BFGS-B", options=settings)
        advance(to_go)
        return found

    points = generator.standard_normal((starts, n, dimensions))
    points[0] *= 1e-6  # parts specimens that coincide, and fills axes that the coordinates lack
    points[0, :, : first.shape[1]] += first / size
    found = in_parallel(descend, points.reshape(starts, -1), starts, long=n > 300)
    stresses = np.sqrt([each.fun for each in found])
    # The first of the equally good, so that rounding does not choose among them.
    best = descend(found[int(np.argmax(stresses <= stresses.min() + 1e-6))].x, 1e-13)
    scores = principal_components(best.x.reshape(n, dimensions)).scores
    distances = spatial.distance.pdist(scores)
    stretch = size / np.sqrt(distances @ distances / len(given))
    scores, distances = scores * stretch * largest_signs(scores), distances * stretch
    return NonMetric(
        scores, float(np.sqrt(best.fun)), stresses, given, distances, stress.fit(distances), best.status != 1
    )
