"""All labels that stand beside points as one mark, which knows what to keep clear of."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from gmdesk.core.marks import FAINT, INK, Figure, Lines, Points, Texts

_MOST_AVOIDED = 10_000  # points, or corners of lines; more leave no place clear
_MOST_MEASURED = 1500
_M = TypeVar("_M", Points, Lines)


def with_joined_labels(figure: Figure) -> Figure:
    """A few named things, such as unknowns or means, get their places before a crowd does."""
    own = [mark for mark in figure.marks if isinstance(mark, Texts) and not mark.centred and mark.colour == INK]
    if not own:
        return figure
    own.sort(key=lambda mark: len(mark.texts))
    first, joined = own[:-1], own[-1]
    if first:
        named = {each for mark in first for each in zip(mark.x.tolist(), mark.y.tolist(), mark.texts, strict=True)}
        new = np.array([each not in named for each in zip(joined.x, joined.y, joined.texts, strict=True)], bool)
        texts = (*(text for mark in first for text in mark.texts), *np.array(joined.texts, object)[new])
        x, y = (np.concatenate([*(getattr(mark, side) for mark in first), getattr(joined, side)[new]]) for side in "xy")
        joined = Texts(x, y, texts, solid=any(mark.solid for mark in own))
    points = _fewest([mark for mark in figure.marks if isinstance(mark, Points)])
    lines = _fewest([mark for mark in figure.marks if isinstance(mark, Lines) and mark.colour != FAINT])
    clear = None
    if len(joined.texts) <= _MOST_MEASURED:
        by_size = sorted(points, key=lambda mark: mark.size)
        sizes = {at: mark.size for mark in by_size for at in zip(mark.x.tolist(), mark.y.tolist(), strict=True)}
        clear = np.array([sizes.get(at, 4) for at in zip(joined.x.tolist(), joined.y.tolist(), strict=True)], float)
    among: tuple[Points | Lines, ...] = (
        *(replace(mark, rows=None) for mark in points),
        *(replace(mark, rows=()) for mark in lines),
    )
    others = (mark for mark in figure.marks if mark not in own)
    return replace(figure, marks=(*others, replace(joined, clear=clear, among=among)))


def _fewest(marks: list[_M]) -> list[_M]:
    """The smallest marks, as far as they are not too much together."""
    marks = sorted(marks, key=lambda mark: len(mark.x))
    return marks[: np.searchsorted(np.cumsum([len(mark.x) for mark in marks]), _MOST_AVOIDED, "right")]
