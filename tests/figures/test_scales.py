"""Bins on a log axis, and shades without colour."""

import numpy as np
import pytest

from gmdesk.core.appearance import Appearance
from gmdesk.core.column import Column
from gmdesk.core.marks import Lines, Polygons
from gmdesk.core.sheet import Sheet
from tests.figures.test_style import drawn, of_kind, on_axis, plot, result
from tests.support import close, example

IN_LOGS = on_axis("x", "Volume", log=True)


def volumes(values):
    return Sheet.of("Volumes", [Column.of_numbers("Volume", values)])


def area(curve):
    return np.sum(np.diff(curve.x) * (curve.y[1:] + curve.y[:-1]) / 2)


def test_a_histogram_on_a_log_axis_bins_the_logarithms_as_r_does():
    """hist(log10(trees$Volume))"""
    values = example("trees").column("Volume").values
    figure = drawn(plot("histogram", volumes([0, -2, *values]), columns=["Volume"], normal_curve=True), IN_LOGS)
    (bars,), (curve,) = of_kind(figure, Polygons), of_kind(figure, Lines)
    close([ring[:2, 0] for ring in bars.rings], [[1, 1.2], [1.2, 1.4], [1.4, 1.6], [1.6, 1.8], [1.8, 2]])
    assert [ring[2, 1] for ring in bars.rings] == [4, 13, 7, 6, 1]
    assert bars.rows[-1].tolist() == [2 + values.argmax()]
    close(curve.x.mean(), np.log10(values).mean())
    assert area(curve) == pytest.approx(31 * 0.2, rel=0.005)
    assert "leaves out 2 values" in figure.caption


def test_a_histogram_with_nothing_above_zero_keeps_its_scale():
    figure = drawn(plot("histogram", volumes([0, -2, -3]), columns=["Volume"]), IN_LOGS)
    assert (figure.x.is_log, figure.caption) == (False, "Nothing is above zero, so x has no log scale.")


def test_a_mixtures_curve_covers_as_much_as_its_bars_on_a_log_axis():
    values = np.random.default_rng(1).normal([20, 60], [3, 8], (100, 2)).ravel()
    figure = drawn(plot("mixture", volumes(values), columns=["Volume"]), IN_LOGS)
    width = np.ptp(of_kind(figure, Polygons)[0].rings[0][:, 0])
    assert area(of_kind(figure, Lines)[-1]) == pytest.approx(200 * width, rel=0.005)


def test_a_black_and_white_grid_darkens_step_by_step_from_shrinking_to_expanding():
    (warps,) = (each for each in result("relative-warps").report.plots if each.key == "partial_warps")
    figure = drawn(warps, Appearance(black_and_white=True))
    cells = of_kind(figure, Polygons)
    greys = [int(mark.colour[1:3], 16) for mark in cells]
    assert len(cells) == len(of_kind(warps.draw(), Polygons)) + 1  # unchanged cells have a grey too
    assert all(mark.colour[1:3] * 3 == mark.colour[1:] and mark.opacity == 1 for mark in cells)
    assert np.diff(greys).max() <= -15
    larger, same, smaller = (int(key.colour[1:3], 16) for key in figure.legend)
    assert larger <= min(greys) < same < max(greys) <= smaller
