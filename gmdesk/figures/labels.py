"""Where labels go so that none covers another. Both renderers ask here, in their own pixels."""

from collections.abc import Callable, Iterator

import numpy as np

from gmdesk.core.arrays import Floats

_MOST_TRIED = 1500
_GAP = 4
# Where a label's centre lies from its point, in half-widths and half-heights, in order of preference.
_SIDES = ((1, 0), (-1, 0), (0, -1), (0, 1), (1, -1), (1, 1), (-1, -1), (-1, 1))

Box = tuple[float, float, float, float]  # left, top, right, bottom


def place_labels(
    anchors: Floats, size_of: Callable[[int], tuple[float, float]], frame: Box, centred: bool = False
) -> Iterator[tuple[int, Box]]:
    """The labels that find room inside the frame, each with its box. y grows downwards."""
    left, top, right, bottom = frame
    x, y = anchors.T
    visible = np.flatnonzero((x >= left) & (x <= right) & (y >= top) & (y <= bottom))[:_MOST_TRIED]
    sides = np.array([(0, 0)] if centred else _SIDES)
    taken = np.empty((len(visible), 4))
    placed = 0
    for index in visible.tolist():
        half = np.array(size_of(index)) / 2
        centres = anchors[index] + sides * (half + _GAP)
        boxes = np.hstack([centres - half, centres + half])
        free = (boxes[:, :2] >= (left, top)).all(axis=1) & (boxes[:, 2:] <= (right, bottom)).all(axis=1)
        others = taken[:placed]
        overlaps = (boxes[:, None, :2] < others[:, 2:]) & (boxes[:, None, 2:] > others[:, :2])
        free &= ~np.any(overlaps[..., 0] & overlaps[..., 1], axis=1)
        if free.any():
            taken[placed] = box = boxes[free.argmax()]
            placed += 1
            yield index, (box[0], box[1], box[2], box[3])
