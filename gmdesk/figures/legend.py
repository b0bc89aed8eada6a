"""Where a legend's entries go. Both renderers ask here, in their own units, with y growing downwards."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from gmdesk.core.marks import FAINT, INK, PAPER, Key, Lines, Mark, Points, Polygons, rectangle

_GAP = 0.6
_MOST_KEYS = 300


@dataclass(frozen=True)
class Arranged:
    place: str  # never 'automatic'
    entries: tuple[tuple[Key, float, float], ...]  # each with its top left corner
    width: float
    height: float
    sample: float  # the room for an entry's symbol


def arrange(
    keys: Sequence[Key],
    place: str,
    width_of: Callable[[str], float],
    line: float,
    room: tuple[float, float],
    deepest: float = 0.55,
    widest: float = 0.24,
) -> Arranged:
    """Entries that would crowd the figure out of its `room` are counted instead of listed.

    `deepest` is the share of the room's height that a legend below may take, and `widest` that of its width
    which an automatic one may take at the right.
    """
    sample = line * (1.1 if all(not key.look or (key.is_symbol and not key.on_line) for key in keys) else 1.8)

    @cache
    def width(key: Key) -> float:
        return width_of(key.name) + line * _GAP + (sample if key.look else 0.7 * line)

    def laid_out(shown: int, where: str) -> Arranged:
        own = [*keys[:shown], *[Key(f"{len(keys) - shown} more", INK, "")] * (shown < len(keys))]
        entries, x, y, right = [], 0.0, 0.0, 0.0
        for index, key in enumerate(own):
            if where == "below" and x and (x + width(key) > room[0] or (not key.look and index < shown)):
                x, y = 0, y + line
            elif where != "below" and y and y + line * (1 if key.look else 2) > max(room[1], 2 * line):
                x, y = right, 0
            entries.append((key, x, y))
            right = max(right, x + width(key))
            x, y = (x + width(key), y) if where == "below" else (x, y + line)
        rows = round(max((top + line for _, _, top in entries), default=0) / line)
        # Columns are easier to read than ragged rows, and worth a little more height.
        for columns in (
            range(min(len(own), 20), 1, -1) if where == "below" and rows > 1 and all(key.look for key in own) else ()
        ):
            lefts = np.cumsum([0, *(max(map(width, own[first::columns])) for first in range(columns))]).tolist()
            if lefts[-1] <= room[0] and (deep := -(-len(own) // columns)) <= 1.25 * rows:
                entries = [(key, lefts[at % columns], at // columns * line) for at, key in enumerate(own)]
                return Arranged(where, tuple(entries), lefts[-1], deep * line, sample)
        return Arranged(where, tuple(entries), right, rows * line, sample)

    shown = min(len(keys), _MOST_KEYS)
    if place == "automatic":
        # Wherever it takes less from the figure; a page has more room downwards than across.
        beside, below = laid_out(shown, "right").width / room[0], laid_out(shown, "below").height / max(room[1], line)
        place = "right" if beside <= max(widest, 0.8 * below) else "below"
    while True:
        found = laid_out(shown, place)
        if shown <= 2 or (found.height <= deepest * room[1] if place == "below" else found.width <= 0.55 * room[0]):
            return found
        if place != "below" and not any(x for _, x, _ in found.entries):  # one wide column gets no narrower
            return found
        if place not in ("right", "below"):  # better outside the frame than incomplete
            place = "below"
            continue
        shown -= 1 + shown // 40


def sample_marks(key: Key, x: float, y: float, line: float, size: float) -> list[Mark]:
    """What stands before an entry's name, centred on a place. `size` is that of a symbol."""
    across, level = x + np.array([-0.7, 0.7]) * line, np.full(2, y)
    if key.is_line:
        return [
            Lines(
                across,
                level,
                key.colour,
                width=1.3 if key.dashes else 2,
                dashed=key.look == "dashed",
                pattern=key.pattern,
            )
        ]
    if key.look == "patch":
        ring = rectangle(x - 0.55 * line, x + 0.55 * line, y - 0.33 * line, y + 0.33 * line)
        fill = 0 if key.pattern else 0.25 if key.colour == INK else 0.4
        return [Polygons((ring,), key.colour, opacity=fill, hatch=key.pattern)]
    if not key.look:
        return []
    symbol = "circle" if key.look in ("ring", "mean") else key.look
    point = Points(
        np.full(1, x), level[:1], key.colour, symbol, size=size, opacity=1, hollow=key.hollow or key.look == "ring"
    )
    if key.look == "mean":
        return [replace(point, size=1.5 * size), replace(point, colour=FAINT, size=1.1 * size)]
    if not key.on_line:
        return [point]
    return [
        Lines(across, level, key.on_line, width=1.2, pattern=key.pattern),
        replace(point, colour=PAPER, hollow=False),
        point,
    ]
