"""Distributions as curves."""

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import COLOURS
from gmdesk.core.marks import MUTED, Axis, Span
from gmdesk.figures.curves import Curve
from gmdesk.numerics.distribution_shape import bin_edges, bin_of
from gmdesk.numerics.distributions import Distribution

_MOST_BARS = 400


def bulk(distribution: Distribution, also: Floats | tuple[float, ...] = ()) -> Span:
    """Where nearly all of it lies, without a heavy tail flattening the rest, and wide enough for `also`."""
    low, q1, q3, high = distribution.quantile(np.array([0.0002, 0.25, 0.75, 0.9998])).tolist()
    if not distribution.discrete:
        low, high = max(low, q1 - 5 * (q3 - q1)), min(high, q3 + 5 * (q3 - q1))
    width = high - low or 1.0
    for value in also:
        low, high = min(low, value - 0.04 * width), max(high, value + 0.04 * width)
    first, last = distribution.support
    reach = max(0.3 * width, 10 * distribution.discrete)  # an end of the support that is near is shown too
    return first if low - first < reach else low, last if last - high < reach else high


def density_curve(
    name: str, distribution: Distribution, span: Span, colour: str = COLOURS[0], shaded: bool = False,
    like: Curve | None = None,
) -> Curve:  # fmt: skip
    """A discrete distribution gets bars if they are few or, for a part of the curve `like`, if that has them."""
    low, high = span
    x = np.linspace(low, high, _MOST_BARS)
    if distribution.discrete:
        x = np.unique(np.r_[np.ceil(x), np.floor(x)])
        x = x[(x >= low) & (x <= high)]
        if like.look == "bars" if like else high - low < _MOST_BARS:
            return Curve(name, x, distribution.density(x), "bars", colour)
    if np.isfinite(distribution.density(x)).all():
        inner = distribution.quantile(np.r_[1e-6, 1e-3, np.linspace(0.005, 0.995, 101), 1 - 1e-3, 1 - 1e-6])
        x = np.sort(np.r_[x, inner[(inner > low) & (inner < high)]])  # so that a narrow peak keeps its shape
    y = distribution.density(x)
    return Curve(name, x[np.isfinite(y)], y[np.isfinite(y)], "area" if shaded else "line", colour)


def density_axis(distribution: Distribution) -> Axis:
    return Axis("Probability" if distribution.discrete else "Density", from_zero=True)


def observed_curve(name: str, values: Floats, step: float = 0, span: Span | None = None) -> Curve:
    """A histogram on the scale of a density. Values on a lattice with this `step` get bins that fit it."""
    shown = values[(values >= span[0]) & (values <= span[1])] if span else values
    shown = shown if len(shown) else values
    if step:
        width = step * max(1, np.ceil(np.ptp(shown) / step / 60))
        edges = shown.min() - step / 2 + width * np.arange(np.floor((np.ptp(shown) + step / 2) / width) + 2)
    else:
        edges = bin_edges(shown, int(min(50, np.sqrt(len(shown)))) if len(shown) > 200 else None)
    heights = np.bincount(bin_of(shown, edges), minlength=len(edges) - 1) / (len(values) * np.diff(edges))
    return Curve(name, np.repeat(edges, 2)[1:-1], np.repeat(heights, 2), "area", MUTED)
