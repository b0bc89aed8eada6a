"""Tracing one curve the same way on every specimen: in one direction and, if it is closed, from one place."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.parallel import in_parallel
from gmdesk.core.progress import Progress, silent, stage
from gmdesk.numerics.consensus import FEWEST_LANDMARKS, consensus, fit_onto, present
from gmdesk.numerics.polylines import Polylines
from gmdesk.numerics.procrustes import best_traces

_SAMPLES = 24  # points of a curve that are compared
_STARTS = 96  # that are tried around an outline
_CLEARLY_BETTER = 0.6  # of the distance as traced
_MOST_IN_MEAN = 200
_WAYS_AT_ONCE = 2000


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


def common_tracing(line: Polylines, landmarks: Floats, any_start: bool, progress: Progress = silent) -> Tracing:
    """A tracing is changed only where that makes it clearly more like the others. The landmarks may have gaps."""
    n, steps = len(landmarks), np.linspace(0, 1, _SAMPLES)
    tried = np.arange(_STARTS if any_start else 1) / _STARTS
    # With landmarks to tell by, a mirror image is not mistaken for a curve that was traced backwards.
    reflect = float(np.median(present(landmarks).sum(axis=1)) >= FEWEST_LANDMARKS)

    def shapes(backwards: Bools, starts: Floats) -> Floats:
        return np.concatenate([landmarks, _along(line, backwards, starts, steps)], axis=1)

    as_traced = shapes(np.zeros(n, bool), np.zeros(n))
    some = as_traced[:: -(-n // 15)]
    mean = min(some, key=lambda each: np.median(fit_onto(each, some, reflect=reflect).distances))
    mean = (mean - np.nanmean(mean, axis=0)) / np.sqrt(np.nanvar(mean, axis=0).sum() * len(mean))
    step = _WAYS_AT_ONCE // len(tried)
    blocks = [slice(start, start + step) for start in range(0, n, step)]

    def best_ways(rows: slice) -> Ints:
        likeness = _likeness(line.take(rows), landmarks[rows], mean, _shares(tried[:, None], steps), bool(reflect))
        return np.asarray(likeness.reshape(len(likeness), -1).argmax(axis=1))

    for done in range(2):
        best = np.concatenate(in_parallel(best_ways, blocks, len(blocks), stage(progress, done / 2, (done + 1) / 2)))
        backwards, starts = best >= len(tried), tried[best % len(tried)]
        was, least = (
            fit_onto(mean, each, reflect=reflect).distances for each in (as_traced, shapes(backwards, starts))
        )
        better = least < _CLEARLY_BETTER * was - 1e-9
        found = Tracing(backwards & better, starts * better, np.where(better, least, was))
        mean = mean if done else consensus(shapes(found.backwards, found.starts)[:_MOST_IN_MEAN]).mean
    return found


def _likeness(line: Polylines, landmarks: Floats, mean: Floats, shares: Floats, reflect: bool) -> Floats:
    """Specimens x (forwards, backwards) x starts: for each specimen, in proportion to the cosine of its best fit.

    No tracing is moved onto the mean, as sums of products are enough to tell the best.
    """
    (n, fixed, axes), middle = landmarks.shape, line.corners.mean(axis=1, keepdims=True)
    curves = Polylines(line.corners - middle, line.lengths).at(line.total * shares.ravel())
    curves = curves.reshape(n, *shares.shape, axes)
    has = np.hstack([present(landmarks) & present(mean[:fixed]), np.ones((n, _SAMPLES), bool)])[:, :, None]
    points, onto, counts = np.where(has[:, :fixed], landmarks - middle, 0), np.where(has, mean, 0), has.sum(axis=1)
    onto = has * (onto - (onto.sum(axis=1) / counts)[:, None])
    flat, sums = curves.reshape(n, len(shares), -1), points.sum(axis=1)[:, None] + np.ones(_SAMPLES) @ curves
    squares = (points**2).sum(axis=(1, 2))[:, None] + np.vecdot(flat, flat) - np.vecdot(sums, sums) / counts
    both_ways = np.stack([onto[:, fixed:], onto[:, fixed:][:, ::-1]], axis=1)
    cross = (onto[:, :fixed].mT @ points)[:, None, None] + both_ways.mT[:, :, None] @ curves[:, None]
    return np.asarray(best_traces(cross, reflect) / np.sqrt(np.maximum(squares, 1e-300))[:, None])


def _along(line: Polylines, backwards: Bools, starts: Floats, steps: Floats) -> Floats:
    return line.at(line.total * _shares(starts[:, None], np.where(backwards[:, None], 1 - steps, steps)))


def _shares(starts: Floats, steps: Floats) -> Floats:
    shares = starts + steps
    return np.where(shares > 1, shares - 1, shares)
