"""Estimates of missing landmarks (Gunz et al. 2009), and how far off they are for landmarks that are known.

Each method completes a stack of specimens, since one at a time they cost mostly the calls.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.lazy import spatial
from gmdesk.core.parallel import in_parallel
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.consensus import can_fit, consensus, fit_onto, lengths, mean_shape, present
from gmdesk.numerics.describe import row_medians
from gmdesk.numerics.landmark_errors import sizes_on
from gmdesk.numerics.mirroring import reflected
from gmdesk.numerics.spline import warp_matrix

FEWEST_FOR_REGRESSION = 5
RIDGES = 10.0 ** np.arange(-8, 2.1, 0.5)  # times the largest eigenvalue
_FLAT = 1e-6
_LANDMARKS_AT_ONCE = 600


@dataclass(frozen=True, eq=False)
class Donors:
    """The specimens that estimates are learnt from."""

    rows: Ints
    mean: Floats  # NaN for a landmark that none has
    aligned: Floats  # in the tangent space at the mean, NaN where missing
    filled: Floats  # not projected, and with gaps closed by the spline, as regression needs every predictor
    weights: Floats  # of each in the spline's reference; 0 for those that have no part in it

    _last_fit: dict[bytes, Floats] = field(default_factory=dict)

    def references(self, without: Ints) -> Floats:
        """The mean without each of these rows; -1 is none."""
        weights, (has, known) = np.where(self.rows == without[:, None], 0, self.weights), self._known
        with np.errstate(invalid="ignore"):
            return np.asarray((weights @ known).reshape(-1, *self.mean.shape) / (weights @ has)[:, :, None])

    @cached_property
    def _known(self) -> tuple[Floats, Floats]:
        return self.measured.astype(float), np.nan_to_num(self.aligned).reshape(len(self.rows), self.mean.size)

    @cached_property
    def measured(self) -> Bools:
        return present(self.aligned)

    @cached_property
    def predicting(self) -> Bools:
        return present(self.filled)

    def fitted_by(self, landmarks: Bools) -> Floats:
        """Those that have these landmarks, fitted by them alone. Trials hide the same ones in many specimens."""
        if (fitted := self._last_fit.get(key := landmarks.tobytes())) is None:
            having = self.filled[self.predicting[:, landmarks].all(axis=1)]
            fitted = fit_onto(np.where(landmarks[:, None], self.mean, np.nan), having).fitted
            self._last_fit.clear()
            self._last_fit[key] = fitted
        return fitted

    @property
    def only_complete(self) -> bool:
        return bool(len(self.rows) and present(self.aligned[self.weights > 0]).all())


def donors_of(coordinates: Floats, rows: Ints, by_size: bool = False) -> Donors:
    """The reference is the mean of the complete specimens or, where they are the minority, of what each has."""
    found = consensus(coordinates[rows])
    rows, own = rows[found.usable], reflected(coordinates[rows], found.mirrored)[found.usable]
    if not len(rows):
        return Donors(rows, found.mean, own, own, np.zeros(0))
    complete = present(own).all(axis=1)
    used = complete if 2 * complete.sum() >= len(own) else np.ones(len(own), bool)
    mean = mean_shape(own[used])
    fits = fit_onto(mean, own)
    filled = by_spline(np.broadcast_to(mean, own.shape), fits.fitted)
    aligned = fits.fitted + (fits.distances**2 / 2 * complete)[:, None, None] * mean
    weights = np.where(used, sizes_on(mean, own) if by_size else 1.0, 0.0)
    return Donors(rows, mean, aligned, filled, weights)


def by_spline(references: Floats, points: Floats) -> Floats:
    """Each specimen, completed by the spline that bends its reference onto the landmarks that it has."""
    shared, wanted = present(points) & present(references), ~present(points) & present(references)
    points, rows = points.copy(), np.flatnonzero(wanted.any(axis=1))
    enough = _ranks(references[rows], shared[rows]) >= _ranks(references[rows], (shared | wanted)[rows])
    for row in rows[enough].tolist():
        source, target = references[row, shared[row]], points[row, shared[row]]
        if ((place := places(source)) != np.arange(len(source))).any():
            merging = np.unique(place)[:, None] == place
            source, target = (merging @ each / merging.sum(axis=1, keepdims=True) for each in (source, target))
        centre, size, middle = source.mean(axis=0), np.linalg.norm(source - source[0]), target.mean(axis=0)
        warp = warp_matrix((source - centre) / size, (references[row, wanted[row]] - centre) / size)
        points[row, wanted[row]] = middle + warp @ (target - middle)
    return points


def places(reference: Floats) -> Ints:
    """One number for landmarks that all but coincide. A spline that had to part them would swing wildly."""
    distances = spatial.distance.cdist(reference, reference)
    spacing = row_medians(np.where(distances > _FLAT * distances.max(), distances, np.inf).min(axis=0)[None])
    return np.asarray(np.argmax(distances <= 0.03 * spacing, axis=1))


def by_mean(references: Floats, points: Floats) -> Floats:
    """The reference's own landmarks after a plain fit: what any method should beat."""
    found = points.copy()
    if (rows := can_fit(points, present(references))).any():
        found[rows] = fit_onto(references[rows], points[rows], reflect=0.5).back(references[rows])
    return np.where(np.isnan(points), found, points)


def by_regression(donors: Donors, points: Floats, without: Ints, wanted: Bools) -> Floats:
    """Each wanted landmark is regressed on those that the specimen has, with all fitted by these alone."""
    has, found = present(points) & present(donors.mean), np.full(points.shape, np.nan)
    if (rows := can_fit(points, has) & (_ranks(np.broadcast_to(donors.mean, points.shape), has) >= 2)).any():
        own = fit_onto(donors.mean, points[rows], reflect=0.5)
        each = zip(own.fitted, has[rows], without[rows], wanted[rows], strict=True)
        found[rows] = own.back(np.array([_regressed(donors, *one) for one in each]))
    return np.where(np.isnan(found), points, found)


def _regressed(donors: Donors, fitted: Floats, has: Bools, without: int, wanted: Bools) -> Floats:
    found, having = np.full(fitted.shape, np.nan), donors.predicting[:, has].all(axis=1)
    usable = having & (donors.rows != without)
    if usable.sum() < FEWEST_FOR_REGRESSION:
        return found
    others = donors.fitted_by(has)
    # Landmarks that the same specimens have share one decomposition. An estimate is never learnt from.
    sets: dict[bytes, list[int]] = {}
    for landmark in np.flatnonzero(wanted).tolist():
        sets.setdefault((donors.measured[:, landmark] & usable).tobytes(), []).append(landmark)
    for landmarks in sets.values():
        if (rows := (donors.measured[:, landmarks[0]] & usable)[having]).sum() >= FEWEST_FOR_REGRESSION:
            own = others.compress(rows, axis=0)
            x = own.compress(has, axis=1).reshape(len(own), -1)
            found[landmarks] = _ridge(x, own[:, landmarks], fitted[has].ravel())
    return found


def _ridge(x: Floats, y: Floats, new: Floats) -> Floats:
    """Predicts each landmark of `y` with the penalty that predicts it best under leave-one-out."""
    n, centre, middle = len(x), x.mean(axis=0), y.mean(axis=0)
    new, x = new - centre, x - centre
    wide = x.shape[1] > n
    squares, vectors = np.linalg.eigh(x @ x.T if wide else x.T @ x)
    if squares[-1] < 1e-20:
        return np.asarray(middle)
    kept = squares > 1e-13 * squares[-1]
    squares, vectors = squares[kept], vectors[:, kept]
    left = vectors if wide else x @ (vectors / np.sqrt(squares))
    centred = (y - middle).reshape(n, -1)
    along, shrunk = left.T @ centred, 1 / (squares + RIDGES[:, None] * squares[-1])
    shares = squares * shrunk  # ridges x components
    misses = ((shares[:, None] * along.T).reshape(-1, len(squares)) @ left.T).reshape(len(RIDGES), -1, n)
    misses -= np.ascontiguousarray(centred.T)
    misses /= (1 - 1 / n - shares @ (left * left).T)[:, None]
    misses = misses.reshape(len(RIDGES), len(middle), -1)
    errors = np.vecdot(misses, misses)
    predictions = (x @ new @ left * shrunk @ along).reshape(-1, *middle.shape)
    return np.asarray(middle + predictions[errors.argmin(axis=0), np.arange(len(middle))])


def by_mirroring(partners: Ints, points: Floats) -> Floats:
    """Reflected relabelling. A midline landmark is its own partner, and -1 is none."""
    images, found = np.where(partners[:, None] < 0, np.nan, points[:, partners]), points.copy()
    images[:, :, 0] *= -1
    if (rows := _ranks(points, present(points) & present(images)) >= points.shape[2] - 1).any():
        found[rows] = fit_onto(points[rows], images[rows]).fitted
    return np.where(present(points)[:, :, None], points, found)


def _ranks(points: Floats, among: Bools) -> Ints:
    """Of those points of each specimen: -1 for none, 0 in one place, 1 on a line, 2 in a plane."""
    first = points[np.arange(len(points)), among.argmax(axis=1)]
    singular = np.linalg.svd(np.where(among[:, :, None], points - first[:, None], 0), compute_uv=False)
    return np.where(among.any(axis=1), (singular > _FLAT * singular[:, :1]).sum(axis=1), -1)


def in_stacks(work: Callable[[Ints], Floats], points: Floats, progress: Progress) -> Floats:
    """The results for all these specimens, from `work` on the numbers of a few at a time."""
    rows, step = np.arange(len(points)), max(1, _LANDMARKS_AT_ONCE // points.shape[1])
    stacks = [rows[start : start + step] for start in range(0, len(rows), step)]
    return np.concatenate(in_parallel(work, stacks, len(stacks), progress))


# Takes specimens' rows, their points with some hidden, and which those are; none must learn from its own row.
Estimator = Callable[[Ints, Floats, Bools], Floats]


@dataclass(frozen=True, eq=False)
class Trials:
    """Known landmarks that were hidden and estimated."""

    rows: Ints
    landmarks: Ints
    patterns: Ints
    errors: Floats  # trials x estimators, as shares of centroid size; NaN where there was no estimate


def leave_one_out(
    coordinates: Floats,
    mean: Floats,
    patterns: Sequence[Bools],
    estimators: Sequence[Estimator],
    budget: int,
    progress: Progress = silent,
) -> Trials:
    """Hides each pattern of landmarks in specimens that have them, about `budget` times in all."""
    usable = np.flatnonzero(can_fit(coordinates, present(mean)))
    if len(usable):
        # From typical to unusual, so that a sample of them does not depend on the order of the rows.
        usable = usable[np.argsort(fit_onto(mean, coordinates[usable], reflect=0.5).distances, kind="stable")]
    has = present(coordinates[usable])
    most, whole, trials = max(2, budget // max(len(patterns), 1)), usable[has.all(axis=1)], []
    for number, pattern in enumerate(patterns):
        able = whole if len(whole) >= min(most, 10) else usable[has[:, pattern].any(axis=1)]
        trials += [(row, number) for row in able[_spread(len(able), most)].tolist()]
    rows, numbers = np.array(trials, int).reshape(-1, 2).T
    if not trials:
        return Trials(rows, rows, numbers, np.zeros((0, len(estimators))))
    points = coordinates[rows]
    hidden, sizes = np.array(patterns)[numbers] & present(points), sizes_on(mean, points)[:, None]

    def errors_of(stack: Ints) -> Floats:
        known, lost = points[stack], hidden[stack]
        found = (each(rows[stack], np.where(lost[:, :, None], np.nan, known), lost) for each in estimators)
        return np.column_stack([(lengths(each - known) / sizes[stack])[lost] for each in found])

    trial, landmarks = np.nonzero(hidden)
    return Trials(rows[trial], landmarks, numbers[trial], in_stacks(errors_of, points, progress))


def _spread(count: int, most: int) -> Ints:
    return np.arange(count) if count <= most else ((np.arange(most) + 0.5) * count / most).astype(int)
