"""The user's labels, ranges and log scales. On a log axis, marks hold the logarithms of their values."""

import math
from dataclasses import replace

import numpy as np

from gmdesk.core.appearance import Appearance, AxisStyle
from gmdesk.core.arrays import Floats
from gmdesk.core.marks import Axis, Figure, Guide, Image, Lines, Mark, Points, Polygons, Span, Texts
from gmdesk.core.words import count


def can_be_log(figure: Figure, axis: Axis) -> bool:
    pictured = any(isinstance(mark, Image) for mark in figure.marks)
    # A tree's leaves stand at zero, and would all be lost.
    tree = axis is figure.x and figure.y.categories and any(isinstance(m, Lines) and m.rows for m in figure.marks)
    return axis.visible and not (axis.categories or axis.is_log or figure.equal_scales or pictured or tree)


def on_styled_axes(figure: Figure, look: Appearance) -> Figure:
    for index, side in enumerate("xy"):
        axis: Axis = getattr(figure, side)
        style = look.axis(side, axis.label)
        if style.log and can_be_log(figure, axis):
            figure = _in_logs(figure, index)
            axis = getattr(figure, side)
        axis = replace(axis, label=style.label or axis.label, own_label=axis.label)
        if style.low is not None or style.high is not None:
            axis = replace(axis, span=_range(style, figure.spans()[index], axis.is_log), exact=True)
        figure = replace(figure, x=axis) if side == "x" else replace(figure, y=axis)
    return figure


def _range(style: AxisStyle, usual: Span, log: bool) -> Span:
    low, high = (None if end is None else math.log10(end) if log else end for end in (style.low, style.high))
    width = usual[1] - usual[0]
    if low is None:
        assert high is not None
        return (usual[0] if usual[0] < high else high - max(width, 1e-6 * abs(high))), high
    if high is None:
        return low, (usual[1] if usual[1] > low else low + max(width, 1e-6 * abs(low)))
    return low, high


def _in_logs(figure: Figure, index: int) -> Figure:
    side = "xy"[index]
    values = np.concatenate([np.zeros(0), *figure.positions()[index]])
    positive = values[np.isfinite(values) & (values > 0)]
    if not len(positive):
        return figure.noting(f"Nothing is above zero, so {side} has no log scale.")
    axis: Axis = getattr(figure, side)
    low, high = math.log10(positive.min()), math.log10(positive.max())
    margin = 0.05 * (high - low) or 0.1
    stands_on_zero = any(
        (ring[:, index] <= 0).any() for mark in figure.marks if isinstance(mark, Polygons) for ring in mark.rings
    )
    span = (low - max(margin, 0.3 * stands_on_zero), high + margin)
    marks = (_mark_in_logs(mark, index, floor=span[0] - 10 * (span[1] - span[0])) for mark in figure.marks)
    lost = sum(int((getattr(mark, side) <= 0).sum()) for mark in figure.marks if isinstance(mark, Points))
    said = f"The log scale leaves out {count(lost, 'point')} at or below zero." if lost else ""
    if not lost and (
        stands_on_zero or any((getattr(m, side) <= 0).any() for m in figure.marks if isinstance(m, Lines))
    ):
        said = "What reaches zero or less runs off the edge of the log scale."
    guides = (getattr(mark, side) for mark in figure.marks if isinstance(mark, Guide) and mark.dashed)
    unguided = "A dashed line at or below zero is left out." * any(at is not None and at <= 0 for at in guides)
    stretched = "Densities are those of the values, so areas are not shares." * (
        side == "x" and figure.y.label == "Density"
    )
    figure = replace(figure, marks=tuple(filter(None, marks))).noting(said, unguided, stretched)
    axis = replace(axis, span=span, is_log=True)
    return replace(figure, y=axis) if index else replace(figure, x=axis)


def _mark_in_logs(mark: Mark, index: int, floor: float) -> Mark | None:
    """What reaches zero runs off the edge, towards `floor`; points there are left out."""

    def logs(values: Floats, otherwise: float) -> Floats:
        return np.log10(values, out=np.where(np.isnan(values), np.nan, otherwise), where=values > 0)

    if isinstance(mark, Polygons):
        rings = tuple(ring.astype(float) for ring in mark.rings)
        for ring in rings:
            ring[:, index] = logs(ring[:, index], floor)
        return replace(mark, rings=rings)
    if isinstance(mark, Guide):
        if (at := mark.y if index else mark.x) is None:
            return mark
        if at <= 0:
            return None
        return replace(mark, y=math.log10(at)) if index else replace(mark, x=math.log10(at))
    assert isinstance(mark, Points | Lines | Texts)
    if isinstance(mark, Lines) and len(mark.x) == 2:  # a fitted straight line bends
        shares = np.r_[0, np.geomspace(1e-4, 0.02, 30), np.linspace(0.025, 1, 196)]
        mark = replace(mark, x=mark.x[0] + shares * np.diff(mark.x), y=mark.y[0] + shares * np.diff(mark.y))
    moved = logs(mark.y if index else mark.x, floor if isinstance(mark, Lines) else np.nan)
    return replace(mark, y=moved) if index else replace(mark, x=moved)
