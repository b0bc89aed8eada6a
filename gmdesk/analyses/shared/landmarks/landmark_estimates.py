"""The ways of estimating a sample's missing landmarks, and the account of how well they do."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.landmarks import LandmarkSet
from gmdesk.core.progress import Progress
from gmdesk.core.report import Plot, Table, counts, shares, texts
from gmdesk.figures.specimen_shapes import ErrorPlot
from gmdesk.numerics.consensus import present
from gmdesk.numerics.missing_landmarks import (
    Donors,
    Trials,
    by_mean,
    by_mirroring,
    by_regression,
    by_spline,
    donors_of,
    leave_one_out,
    places,
)

METHODS = {
    "spline": "Thin-plate spline",
    "regression": "Regression",
    "mirror": "Mirroring",
    "mirror-spline": "Mirroring, then spline",
}
_COMPARED = {**METHODS, "mean": "Mean shape alone"}
_MOST_TRIALS = 300


@dataclass(frozen=True, eq=False)
class Estimating:
    landmarks: LandmarkSet
    coordinates: Floats
    codes: Ints  # a specimen learns from its own group, or with -1 from all
    by_size: bool

    @cached_property
    def donors(self) -> dict[int, Donors]:
        return {
            code: donors_of(self.coordinates, np.flatnonzero((self.codes == code) | (code < 0)), self.by_size)
            for code in {-1, *self.codes.tolist()}
        }

    @cached_property
    def partners(self) -> Ints:
        partners = np.arange(self.landmarks.count)
        for left, right in self.landmarks.pairs:
            partners[[left, right]] = right, left
        partners[list(self.landmarks.widowed)] = -1
        return partners

    def completed(self, method: str, rows: Ints, points: Floats, hidden: Bools | None = None) -> Floats:
        """Where landmarks were `hidden` for a trial, nothing is learnt from the specimen itself."""
        points = by_mirroring(self.partners, points) if method.startswith("mirror") else points.copy()
        without, wanted = (np.full(len(rows), -1), ~present(points)) if hidden is None else (rows, hidden)
        for code in set(self.codes[rows].tolist()) if method != "mirror" else ():
            donors, own = self.donors[code], self.codes[rows] == code
            if method == "regression":
                points[own] = by_regression(donors, points[own], without[own], wanted[own])
            else:
                points[own] = (by_mean if method == "mean" else by_spline)(donors.references(without[own]), points[own])
        return points

    def coinciding(self) -> list[tuple[int, int]]:
        """Landmarks that the spline takes as one, in any of the references that are used."""
        pairs: set[tuple[int, int]] = set()
        for code in set(self.codes.tolist()):
            (reference,) = self.donors[code].references(np.array([-1]))
            if len(known := np.flatnonzero(present(reference))):
                pairs |= set(zip(known[places(reference[known])].tolist(), known.tolist(), strict=True))
        return sorted((a, b) for a, b in pairs if a != b)

    def accuracy(self, progress: Progress) -> "Accuracy":
        """Tries the sample's own patterns of gaps, the commonest first; without gaps, single landmarks."""
        gaps, (n, count, axes) = ~present(self.coordinates), self.coordinates.shape
        cost = count**3 + n * count * axes * (100 + min(n, count * axes))
        budget = int(np.clip(1.5e10 / cost, 10, _MOST_TRIALS))
        found, times = np.unique(gaps[gaps.any(axis=1) & ~gaps.all(axis=1)], axis=0, return_counts=True)
        patterns = list(found[np.argsort(-times, kind="stable")][: budget // 2])
        singles = np.unique(np.linspace(0, count - 1, min(count, budget // 2)).round())
        patterns = patterns or [np.arange(count) == point for point in singles]
        methods = [each for each in _COMPARED if self.landmarks.pairs or not each.startswith("mirror")]
        estimators = [partial(self.completed, method) for method in methods]
        trials = leave_one_out(self.coordinates, self.donors[-1].mean, patterns, estimators, budget, progress)
        return Accuracy(self.landmarks.labels, methods, patterns, trials)


@dataclass(frozen=True, eq=False)
class Accuracy:
    labels: tuple[str, ...]
    methods: list[str]
    patterns: list[Bools]
    trials: Trials

    def errors(self, method: str) -> Floats:
        return self.trials.errors[:, self.methods.index(method)]

    def expected(self, method: str, gaps: Bools) -> Floats:
        """For each gap, the error of its landmark in the trials that hid the same landmarks."""
        expected, trials = np.full(gaps.shape, np.nan), self.trials
        for number, pattern in enumerate(self.patterns):
            own, rows = trials.patterns == number, (gaps == pattern).all(axis=1)
            errors, points = self.errors(method)[own], trials.landmarks[own]
            for point in np.unique(points):
                expected[rows, point] = typical(errors[points == point])
        return expected

    def better_than(self, method: str) -> tuple[str, float] | None:
        """A method that is clearly better in the same trials, with its error there."""
        own = self.errors(method)
        others = [
            (typical(self.errors(each)[~np.isnan(own)]), each) for each in self.methods if self._covers(each, own)
        ]
        error, best = min(others, default=(np.nan, ""))
        return (METHODS[best], error) if error < 0.8 * typical(own) and typical(own) > 1e-9 else None

    def of_mean_shape(self, method: str) -> float:
        """The error of the mean shape alone in this method's trials. NaN unless it could be tried in them all."""
        errors = self.errors("mean")[~np.isnan(self.errors(method))]
        return np.nan if np.isnan(errors).any() else typical(errors)

    def _covers(self, method: str, errors: Floats) -> bool:
        return method in METHODS and not np.isnan(self.errors(method)[~np.isnan(errors)]).any()

    @cached_property
    def _tried(self) -> list[str]:
        return [method for method in self.methods if not np.isnan(self.errors(method)).all()]

    @cached_property
    def _by_landmark(self) -> tuple[tuple[str, ...], Floats]:
        points = np.unique(self.trials.landmarks)
        errors = [[typical(self.errors(each)[self.trials.landmarks == at]) for each in self._tried] for at in points]
        return tuple(self.labels[at] for at in points), np.array(errors)

    def tables(self) -> list[Table]:
        if not self._tried:
            return []
        known = [each[~np.isnan(each)] for each in map(self.errors, self._tried)]
        fields = [
            texts("Method", [_COMPARED[each] for each in self._tried]),
            counts("Landmarks tried", list(map(len, known))),
            shares("RMS error", list(map(typical, known))),
            shares("Median error", list(map(np.median, known))),
            shares("Largest error", list(map(np.max, known))),
        ]
        note = (
            "Known landmarks were hidden and estimated without their specimen. Errors are shares of centroid size. "
            "A method is of use where it beats the mean shape alone."
        )
        labels, errors = self._by_landmark
        by_method = (shares(_COMPARED[each], column) for each, column in zip(self._tried, errors.T, strict=True))
        return [
            Table("accuracy", "Leave-one-out error", fields, note=note),
            Table("landmark_errors", "RMS error by landmark", [texts("Landmark", labels), *by_method]),
        ]

    def plots(self) -> list[Plot]:
        if not self._tried:
            return []
        labels, errors = self._by_landmark
        methods = tuple(_COMPARED[each] for each in self._tried)
        return [ErrorPlot(key="errors", title="Error by landmark", errors=errors, landmarks=labels, methods=methods)]


def typical(errors: Floats) -> float:
    """The root mean square of those that are not NaN."""
    known = errors[~np.isnan(errors)]
    return float(np.sqrt(np.mean(known**2))) if len(known) else np.nan
