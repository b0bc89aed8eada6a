"""Nearest neighbours and penalised logistic regression, to compare other classifiers with."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.lazy import linear_model, spatial
from gmdesk.numerics.validation import Method, Standardiser, Verdicts

_DISTANCES_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class NeighboursModel:
    standardise: Standardiser
    points: Floats
    codes: Ints
    votes: Floats  # what one member of each group counts for
    neighbours: int

    def classify(self, values: Floats) -> Verdicts:
        step = max(1, _DISTANCES_AT_ONCE // len(self.points))
        parts = [self._poll(self.standardise(values[start : start + step])) for start in range(0, len(values), step)]
        return Verdicts(*map(np.concatenate, zip(*parts, strict=True)))

    def _poll(self, points: Floats) -> tuple[Ints, Floats]:
        """All who tie for the last place vote. Of groups with equal votes, the one with the nearest member wins."""
        distances = spatial.distance.cdist(points, self.points)
        reach = np.partition(distances, self.neighbours - 1, axis=1)[:, [self.neighbours - 1]]
        members = self.codes == np.arange(len(self.votes))[:, None]
        votes = (distances <= reach + 1e-9).astype(float) @ members.T * self.votes
        nearest = np.column_stack([distances[:, own].min(axis=1) for own in members]).round(9)
        leading = votes >= votes.max(axis=1, keepdims=True) * (1 - 1e-9)
        return np.where(leading, nearest, np.inf).argmin(axis=1), votes / votes.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Neighbours(Method):
    neighbours: int = 5

    counts_members = True

    def fit(self, values: Floats, codes: Ints, units: Ints) -> NeighboursModel:
        standardise = Standardiser.of(values, self.one_unit)
        votes = self.priors / np.bincount(codes)
        return NeighboursModel(standardise, standardise(values), codes, votes, min(self.neighbours, len(values)))


@dataclass(frozen=True, eq=False)
class LogisticModel:
    standardise: Standardiser
    regression: Any

    def classify(self, values: Floats) -> Verdicts:
        scores = self.regression.decision_function(self.standardise(values))
        return Verdicts.from_scores(scores if scores.ndim == 2 else np.column_stack([0 * scores, scores]))


class Logistic(Method):
    """A standard normal prior on each standardised slope keeps it finite where the groups do not overlap."""

    def fit(self, values: Floats, codes: Ints, units: Ints) -> LogisticModel:
        standardise = Standardiser.of(values, self.one_unit)
        weights = self.priors * len(codes) / np.bincount(codes)
        regression = linear_model.LogisticRegression(solver="newton-cg", tol=1e-8, max_iter=1000)
        return LogisticModel(standardise, regression.fit(standardise(values), codes, sample_weight=weights[codes]))
