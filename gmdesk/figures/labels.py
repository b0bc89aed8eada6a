"""Where labels go, so that none covers another and few cover a mark. Both renderers ask here, in pixels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Bools, Floats
from gmdesk.core.marks import Texts
from gmdesk.figures.ink import Ink

_MOST_TRIED = 1500
_MOST_LED = 60  # among more labels, leader lines would be a thicket
_GAP = 1.5
_SMALLEST = 0.72  # of the usual size: 5 pt in a file
_TRIES = (1, 1, 0.86, 0.86, 0.86)  # the size of the text in each
# The places tried, in order of preference: eight beside the point, then rings at the end of ever longer lines.
_ANGLES = np.radians([0, 180, 270, 90, 315, 45, 225, 135, *np.tile(np.arange(0, 360, 18), 7)])
_LEADS = np.repeat([0, 9, 17, 27, 40, 56, 76, 100], [8, *[20] * 7])
_EFFORT = np.minimum(np.arange(len(_LEADS)), 40) / 2 + 1.2 * _LEADS
_TOWARDS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_SIDES = np.sign(_TOWARDS) * (np.abs(_TOWARDS) > 0.35)  # where the label's centre lies, in half-widths and half-heights

Box = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass(frozen=True)
class Surface:
    """What a renderer draws on. y grows downwards."""

    frame: Box
    place: Callable[[Floats, Floats], Floats]  # a figure's x and y, as rows of pixels
    size_of: Callable[[str], tuple[float, float]]  # of one line of text
    dot: float = 1  # pixels for each unit of a symbol's size


@dataclass(frozen=True)
class Label:
    text: str
    box: Box
    leader: Box | None = None  # the two ends of a line from its point
    scale: float = 1


def place_labels(mark: Texts, surface: Surface) -> tuple[list[Label], int]:
    """The labels that find room, and how many others in view found none."""
    anchors = surface.place(mark.x, mark.y)
    if mark.reach:
        return _pinned(mark, anchors, surface), 0
    visible = np.flatnonzero(_within(np.hstack([anchors + 1e-6, anchors - 1e-6]), surface.frame))
    if mark.widest_cell:
        labels = _in_cells(mark, anchors, visible.tolist(), surface)
    else:
        labels = _apart(mark, anchors, visible[:_MOST_TRIED].tolist(), surface)
    return labels, len(visible) - len(labels)


def _box(centre: Floats, half: Floats) -> Box:
    return centre[0] - half[0], centre[1] - half[1], centre[0] + half[0], centre[1] + half[1]


def _pinned(mark: Texts, anchors: Floats, surface: Surface) -> list[Label]:
    """Each stays in the frame for as long as some of what it names does."""
    assert mark.reach
    low, high = np.array(surface.frame[:2]), np.array(surface.frame[2:])
    ends = [surface.place(mark.x + mark.reach[0][end], mark.y + mark.reach[1][end]) for end in (0, 1)]
    firsts, lasts = np.maximum(np.minimum(*ends), low), np.minimum(np.maximum(*ends), high)
    labels: list[Label] = []
    abreast = (firsts < lasts).all(axis=1).sum() if np.ptp(mark.x) else 1
    for text, anchor, first, last in zip(mark.texts, anchors, firsts, lasts, strict=True):
        if (first >= last).any():
            continue
        lines = _wrapped(text, (high - low)[0] / abreast, surface)
        sizes = np.array([surface.size_of(line) for line in lines])
        scale = min(1, max((high - low)[0] / sizes[:, 0].max(), _SMALLEST))
        half = scale * np.array([sizes[:, 0].max(), sizes[:, 1].sum()]) / 2
        centre = np.minimum(np.maximum(np.clip(anchor, first, last), low + half), high - half)
        for other in labels:
            if _overlap(np.array([_box(centre, half)]), np.array([other.box])).any():
                above = other.box[1] - half[1]
                centre[1] = above if above - half[1] >= low[1] else other.box[3] + half[1]
        labels.append(Label("\n".join(lines), _box(centre, half), scale=scale))
    return labels


def _wrapped(text: str, room: float, surface: Surface) -> list[str]:
    first, *words = text.split(" ")
    lines = [first]
    for word in words:
        lines[-1:] = [longer] if surface.size_of(longer := f"{lines[-1]} {word}")[0] <= room else [lines[-1], word]
    return lines


def _in_cells(mark: Texts, anchors: Floats, visible: list[int], surface: Surface) -> list[Label]:
    """All or none: a number that strays into the next cell would be read as that cell's."""
    cell = np.ptp(surface.place(np.arange(2.0), np.arange(2.0)), axis=0)
    if (scale := min(1, float((cell / surface.size_of(mark.widest_cell)).min()))) < _SMALLEST:
        return []
    boxes = ((at, _box(anchors[at], scale * np.array(surface.size_of(mark.texts[at])) / 2.01)) for at in visible)
    return [Label(mark.texts[at], box, scale=scale) for at, box in boxes if _within(np.array([box]), surface.frame)[0]]


def _apart(mark: Texts, anchors: Floats, visible: list[int], surface: Surface) -> list[Label]:
    """A few labels get leader lines where they need them, and further tries, in smaller type, if some are left over."""
    ink, few = (
        Ink(mark.among, surface.frame, surface.place, surface.dot),
        len(visible) <= _MOST_LED and not mark.centred,
    )
    best: dict[int, Label] = {}
    order = visible
    for scale in _TRIES if few else (1,):
        placed = _in_turn(mark, anchors, order, surface, ink, scale, few)
        best = max(best, placed, key=len)
        if len(best) == len(visible):
            break
        order = sorted(order, key=placed.__contains__)
    return [best[at] for at in sorted(best)]


def _in_turn(
    mark: Texts, anchors: Floats, order: list[int], surface: Surface, ink: Ink, scale: float, led: bool
) -> dict[int, Label]:
    """Each takes the free place that hides least and is nearest."""
    tried = slice(None if led else 1 if mark.centred else 8)
    leads, towards, sides = _LEADS[tried], _TOWARDS[tried] * (not mark.centred), _SIDES[tried] * (not mark.centred)
    rims = surface.dot * (np.full(len(order), 7) if mark.clear is None else mark.clear[order])[:, None] / 2
    symbols = np.hstack([anchors[order] - 0.8 * rims, anchors[order] + 0.8 * rims])
    labels, taken, leaders = dict[int, Label](), np.empty((0, 4)), np.empty((0, 4))
    for at, rim in zip(order, rims, strict=True):
        half = scale * np.array(surface.size_of(mark.texts[at])) / 2
        starts = anchors[at] + towards * (rim + _GAP)
        ends = starts + towards * leads[:, None]
        boxes, lines = np.hstack([ends + (sides - 1) * half, ends + (sides + 1) * half]), np.hstack([starts, ends])
        free = _within(boxes, surface.frame) & ~_overlap(boxes, taken).any(axis=1)
        if not free.any():
            continue
        cost = _EFFORT[tried] + ink.under(boxes)
        if led:
            free &= ~_overlap(boxes, symbols).any(axis=1) & ~_crosses(leaders, boxes).any(axis=0)
            free &= (leads == 0) | ~_crosses(lines, taken).any(axis=1)
            cost += 25 * _crosses(lines, symbols).sum(axis=1)
            # Beside two symbols, a label without a line could be either's.
            near = _overlap(boxes + np.array([-3, -1, 3, 1]), symbols[(anchors[order] != anchors[at]).any(axis=1)])
            cost += 30 * near.any(axis=1) * (leads == 0)
        if free[best := int(np.where(free, cost, np.inf).argmin())]:
            labels[at] = Label(mark.texts[at], tuple(boxes[best]), tuple(lines[best]) if leads[best] else None, scale)
            taken = np.vstack([taken, boxes[best]])
            leaders = np.vstack([leaders, lines[best]]) if leads[best] else leaders
    return labels


def _crosses(lines: Floats, boxes: Floats) -> Bools:
    """Lines x boxes: the line's bounds meet the box, and the box has corners on both sides of it."""
    (x0, y0, x1, y1), (left, top, right, bottom) = lines.T[..., None], boxes.T
    bounds = np.hstack([np.minimum(lines[:, :2], lines[:, 2:]), np.maximum(lines[:, :2], lines[:, 2:])])
    across, down = x1 - x0, y1 - y0
    offset = across * (top + bottom - 2 * y0) - down * (left + right - 2 * x0)
    astride = np.abs(offset) < np.abs(across) * (bottom - top) + np.abs(down) * (right - left)
    return np.asarray(_overlap(bounds, boxes) & astride)


def _within(boxes: Floats, frame: Box) -> Bools:
    return np.asarray((boxes[:, :2] >= frame[:2]).all(axis=1) & (boxes[:, 2:] <= frame[2:]).all(axis=1))


def _overlap(boxes: Floats, others: Floats) -> Bools:
    (left, top, right, bottom), other = boxes.T[..., None], others.T
    return np.asarray((left < other[2]) & (top < other[3]) & (right > other[0]) & (bottom > other[1]))
