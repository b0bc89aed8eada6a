"""Where a figure has marks, so that labels can keep off them."""

from collections.abc import Callable

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.marks import Lines, Points

_CELL = 2.0  # pixels


class Ink:
    """How much of the marks any box would hide, from a table of sums."""

    def __init__(
        self,
        marks: tuple[Points | Lines, ...],
        frame: tuple[float, ...],
        place: Callable[[Floats, Floats], Floats],
        dot: float,
    ) -> None:
        self._corner = np.array(frame[:2])
        self._last = np.ceil((frame[2:] - self._corner) / _CELL).clip(0, 3000).astype(int)
        self._sums = sums = np.zeros(self._last + 2 if marks else (2, 2))
        edges = sums[1:, 1:]
        for mark in marks:
            xy = place(mark.x, mark.y)
            if isinstance(mark, Points):
                # A label may lie over a faint cloud, but not over a symbol that stands out.
                half, weight = dot * mark.size / 2, 4 if mark.opacity == 1 else 0.3 * mark.opacity**3
            else:
                xy, half, weight = _along(xy), _CELL / 2, 0.4
            xy = xy[np.isfinite(xy).all(axis=1)]
            (x0, y0), (x1, y1) = self._cells(xy - half).T, self._cells(xy + half).T
            for x, y, sign in ((x0, y0, 1), (x1, y1, 1), (x0, y1, -1), (x1, y0, -1)):
                np.add.at(edges, (x, y), sign * weight)
        self._last = np.array(edges.shape) - 1
        sums.cumsum(0, out=sums).cumsum(1, out=sums).clip(0, 4, out=sums)  # in place, as a tall tree has many cells
        sums.cumsum(0, out=sums).cumsum(1, out=sums)

    def _cells(self, xy: Floats) -> Ints:
        return np.asarray(np.minimum(np.maximum((xy - self._corner) / _CELL + 0.5, 0), self._last).astype(int))

    def under(self, boxes: Floats) -> Floats:
        (x0, y0), (x1, y1), sums = self._cells(boxes[:, :2]).T, self._cells(boxes[:, 2:]).T, self._sums
        return np.asarray(sums[x1, y1] - sums[x0, y1] - sums[x1, y0] + sums[x0, y0])


def _along(path: Floats) -> Floats:
    """Places along a path, about a cell apart."""
    steps = np.diff(path, axis=0)
    counts = np.nan_to_num(np.hypot(*steps.T) / _CELL + 1).clip(0, 400).astype(int)
    owners = np.repeat(np.arange(len(steps)), counts)
    shares = (np.arange(len(owners)) - (counts.cumsum() - counts)[owners]) / counts[owners]
    return np.asarray(path[owners] + shares[:, None] * steps[owners])
