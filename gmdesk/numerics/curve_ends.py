"""Which landmark a traced curve begins at, and carrying the curve exactly there. For its other end, reverse it."""

import numpy as np

from gmdesk.core.arrays import Bools, Floats
from gmdesk.numerics.polylines import Polylines

ON_LANDMARK = 0.03  # of a curve's length: an end this near to a landmark was meant to lie on it
ASTRAY = 0.15  # and one this much further than usual belongs to another curve, or to half of this one
_LONGEST_STEP = 0.26  # of a curve's length: five evenly spaced points
_STEP_ERROR = 0.25


def gaps(line: Polylines, landmarks: Floats) -> Floats:
    """From the start to each landmark, in curve lengths: specimens x landmarks."""
    return np.asarray(np.linalg.norm(landmarks - line.corners[:, :1], axis=2) / line.total)


def landmark_at_start(line: Polylines, landmarks: Floats, may_stop_short: bool = True) -> int | None:
    """The one that the start lies on in most specimens, or that it stops one step short of.

    Evenly spaced points are often saved without the two landmarks that they lie between.
    """
    on = gaps(line, landmarks)
    misses = np.where(_share(on <= ON_LANDMARK, on) > 0.5, _mean_miss(on), np.inf)
    if may_stop_short:
        start = line.corners[:, :1]
        second = np.take_along_axis(line.corners, (line.lengths > 0).argmax(axis=1)[:, None, None], axis=1)
        step = np.linalg.norm(second - start, axis=2) / line.total
        beyond = np.linalg.norm(landmarks - (2 * start - second), axis=2) / line.total
        short = (step < _LONGEST_STEP) & (np.abs(on - step) < _STEP_ERROR * step) & (beyond < step)
        misses = np.fmin(misses, np.where(_share(short, on) > 0.75, _mean_miss(np.abs(on - step)), np.inf))
    return int(misses.argmin()) if np.isfinite(misses).any() else None


def nearest_corner(line: Polylines, landmark: Floats) -> Floats:
    """As a share of the length; NaN without the landmark."""
    apart = np.linalg.norm(line.corners - landmark[:, None], axis=2)
    shares = np.take_along_axis(line.lengths, apart.argmin(axis=1)[:, None], axis=1) / line.total
    return np.where(np.isnan(apart[:, 0]), np.nan, shares[:, 0])


def usual_gap(line: Polylines, landmark: Floats) -> float:
    known = (found := gaps(line, landmark[:, None]))[~np.isnan(found)]
    return float(np.median(known)) if len(known) else 0.0


def is_astray(line: Polylines, landmark: Floats) -> Bools:
    return np.asarray(gaps(line, landmark[:, None])[:, 0] > usual_gap(line, landmark) + ASTRAY)


def starting_at(line: Polylines, landmark: Floats) -> Polylines:
    """Lengthened to the landmark, or cut back where it ran past. Without it, lengthened as the others usually are."""
    start, lacking = line.corners[:, 0], np.isnan(landmark).any(axis=1, keepdims=True)
    reach = np.where(lacking, usual_gap(line, landmark), gaps(line, landmark[:, None])) * line.total
    chord = line.at(np.minimum(reach, line.total / 2))[:, 0] - start
    inward = chord / np.maximum(np.linalg.norm(chord, axis=1, keepdims=True), np.finfo(float).tiny)
    target = np.where(lacking, start - reach * inward, landmark)
    cut = np.clip(np.sum((target - start) * inward, axis=1, keepdims=True), 0, line.total / 2)
    kept = np.where((line.lengths < cut)[:, :, None], line.at(cut), line.corners)
    return Polylines.through(np.concatenate([target[:, None], kept], axis=1))


def _share(found: Bools, gaps: Floats) -> Floats:
    """Of the specimens that have each landmark."""
    return np.asarray(found.sum(axis=0) / np.maximum((~np.isnan(gaps)).sum(axis=0), 1))


def _mean_miss(misses: Floats) -> Floats:
    """A mean, so that of two landmarks that mostly coincide, the one that always fits wins."""
    return np.asarray(np.nansum(np.minimum(misses, ASTRAY), axis=0) / np.maximum((~np.isnan(misses)).sum(axis=0), 1))
