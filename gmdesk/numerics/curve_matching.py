"""Tracing one curve the same way on every specimen: in one direction and, if it is closed, from one place."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Bools, Floats
from gmdesk.numerics.consensus import FEWEST_LANDMARKS, consensus, fit_onto, present
from gmdesk.numerics.polylines import Polylines

_SAMPLES = 24  # points of a curve that are compared
_STARTS = 96  # that are tried around an outline
_CLEARLY_BETTER = 0.6  # of the distance as traced
_MOST_IN_MEAN = 200


@dataclass(frozen=True, eq=False)
class Tracing:
    backwards: Bools
    starts: Floats  # as shares of the length
    distances: Floats  # from the usual shape of the landmarks and the curve together

    def evenly(self, line: Polylines, count: int) -> Floats:
        """From start to end, both included."""
        return _along(line, self.backwards, self.starts, np.linspace(0, 1, count))

    def applied(self, line: Polylines) -> Polylines:
        """The same corners, in the common order."""
        if self.starts.any():
            cut = self.starts[:, None] * line.total
            before, start = (line.lengths < cut)[:, :, None], line.at(cut)
            parts = [start, np.where(before, start, line.corners), np.where(before, line.corners, start)]
            line = Polylines.through(np.concatenate(parts, axis=1))
        return line.reversed(self.backwards)


def common_tracing(line: Polylines, landmarks: Floats, any_start: bool) -> Tracing:
    """A tracing is changed only where that makes it clearly more like the others. The landmarks may have gaps."""
    n, steps = len(landmarks), np.linspace(0, 1, _SAMPLES)
    ways = [(backwards, start / _STARTS) for backwards in (False, True) for start in range(_STARTS if any_start else 1)]
    # With landmarks to tell by, a mirror image is not mistaken for a curve that was traced backwards.
    reflect = float(np.median(present(landmarks).sum(axis=1)) >= FEWEST_LANDMARKS)

    def shapes(backwards: Bools, starts: Floats) -> Floats:
        return np.concatenate([landmarks, _along(line, backwards, starts, steps)], axis=1)

    as_traced = shapes(np.zeros(n, bool), np.zeros(n))
    some = as_traced[:: -(-n // 15)]
    mean = min(some, key=lambda each: np.median(fit_onto(each, some, reflect=reflect).distances))
    mean = (mean - np.nanmean(mean, axis=0)) / np.sqrt(np.nanvar(mean, axis=0).sum() * len(mean))
    for _ in range(2):
        tried = (shapes(np.full(n, backwards), np.full(n, start)) for backwards, start in ways)
        distances = np.array([fit_onto(mean, each, reflect=reflect).distances for each in tried])
        best = distances.argmin(axis=0) * (distances.min(axis=0) < _CLEARLY_BETTER * distances[0] - 1e-9)
        chosen = np.array(ways)[best]
        found = Tracing(chosen[:, 0] > 0, chosen[:, 1], distances[best, np.arange(n)])
        mean = consensus(shapes(found.backwards, found.starts)[:_MOST_IN_MEAN]).mean
    return found


def _along(line: Polylines, backwards: Bools, starts: Floats, steps: Floats) -> Floats:
    shares = starts[:, None] + np.where(backwards[:, None], 1 - steps, steps)
    return line.at(line.total * np.where(shares > 1, shares - 1, shares))
