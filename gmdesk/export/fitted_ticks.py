"""The ticks of an axis in a file, fitted to its length in points."""

import math
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator

from gmdesk.core.marks import Axis, Span
from gmdesk.core.spelling import DecimalMark
from gmdesk.export.ruler import Ruler, printable
from gmdesk.figures.ticks import log_tick_label, log_ticks, tick_labels

_SMALLEST = 0.62  # of the text's size: 5 pt of the usual 8
_MOST_NAMES_SHRUNK = 80  # among more, a reader looks for none in particular


@dataclass(frozen=True)
class Ticks:
    places: list[float]
    names: list[str]
    angle: int = 0
    scale: float = 1  # of the text
    step: int = 1  # one category in so many is named


def named_ticks(axis: Axis, span: Span, room: float, upright: bool, ruler: Ruler, widest: float) -> Ticks:
    """Names wrap, slant, stand upright and shrink, in that order, before any is left out."""
    each = room / (span[1] - span[0])
    shown = range(max(math.ceil(span[0]), 0), min(math.floor(span[1]) + 1, len(axis.categories)))
    fitting = each / (1.05 * ruler.size)
    shrinks = fitting >= _SMALLEST and len(shown) <= _MOST_NAMES_SHRUNK
    step, scale = (1, min(fitting, 1)) if shrinks else (math.ceil(1 / fitting), 1)
    places, names = list(map(float, shown[::step])), [printable(axis.categories[at]) for at in shown[::step]]
    angle = 0
    if not upright:
        free = each * step - 0.5 * ruler.size
        wrapped = [ruler.in_words(name, free) for name in names]
        if all(ruler.width(name) <= free and name.count("\n") < 3 for name in wrapped):
            return Ticks(places, wrapped, step=step)
        angle = 45 if each * step >= 1.45 * ruler.size else 90
    return Ticks(places, [ruler.shortened(name, widest / scale) for name in names], angle, scale, step)


def numbered_ticks(axis: Axis, span: Span, room: float, upright: bool, ruler: Ruler, decimal: DecimalMark) -> Ticks:
    low, high = span
    slack = 1e-9 * (high - low)
    for most in range(9, 1, -1):
        if axis.is_log:
            ticks = log_ticks(span, 1.5 * most)
            names = [log_tick_label(at, decimal) for at in ticks]
        else:
            found = MaxNLocator(most, steps=[1, 2, 5, 10], integer=axis.whole).tick_values(low, high)
            ticks = [float(at) for at in found if low - slack <= at <= high + slack]
            names = tick_labels(ticks, high - low, decimal)
        needed = 2 * ruler.size if upright else max(map(ruler.width, names), default=0) + 1.2 * ruler.size
        if np.diff(ticks).min(initial=math.inf) * room / (high - low) >= needed:
            break
    return Ticks(ticks, names)
