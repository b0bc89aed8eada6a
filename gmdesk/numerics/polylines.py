"""Traced curves, as straight pieces between their points."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Polylines:
    """The same curve on every specimen."""

    corners: Floats  # specimens x points x dimensions; a closed curve ends with its first point
    lengths: Floats  # along the curve, up to each corner

    @staticmethod
    def through(points: Floats, closed: bool = False) -> "Polylines":
        """Missing points are passed over. A specimen must have at least one."""
        present = ~np.isnan(points).any(axis=2)
        latest = np.maximum.accumulate(np.where(present, np.arange(points.shape[1]), -1), axis=1)
        points = np.take_along_axis(points, np.maximum(latest, present.argmax(axis=1)[:, None])[:, :, None], axis=1)
        corners = np.concatenate([points, points[:, :1]], axis=1) if closed else points
        pieces = np.linalg.norm(np.diff(corners, axis=1, prepend=corners[:, :1]), axis=2)
        return Polylines(corners, np.cumsum(pieces, axis=1))

    @property
    def total(self) -> Floats:
        """Each specimen's length, as a column."""
        return self.lengths[:, -1:]

    def reversed(self, which: Bools | None = None) -> "Polylines":
        """Those specimens' curves, or all, from their other end."""
        turned = self.corners[:, ::-1]
        return Polylines.through(turned if which is None else np.where(which[:, None, None], turned, self.corners))

    def at(self, places: Floats) -> Floats:
        """The points at these lengths along the curve; `places` is specimens x points."""
        found = np.array([own.searchsorted(wanted) for own, wanted in zip(self.lengths, places, strict=True)])
        count, corners = self.lengths.shape[1], self.corners.reshape(self.lengths.size, -1)
        after = np.clip(found, 1, count - 1) + count * np.arange(len(places))[:, None]
        start = self.lengths.take(after - 1)
        piece = self.lengths.take(after) - start
        share = (places - start) / np.where(piece > 0, piece, 1)
        return np.stack([(1 - share) * axis.take(after - 1) + share * axis.take(after) for axis in corners.T], axis=2)

    def take(self, rows: slice) -> "Polylines":
        return Polylines(self.corners[rows], self.lengths[rows])


def is_traced(points: Floats) -> Bools:
    """Specimens whose curve has a length and no gap. It may have fewer points than the others."""
    has = ~np.isnan(points.sum(axis=2))
    extent = np.nan_to_num(np.fmax.reduce(points, axis=1) - np.fmin.reduce(points, axis=1))
    return np.asarray(extent.any(axis=1) & ~(has[:, 1:] > has[:, :-1]).any(axis=1))
