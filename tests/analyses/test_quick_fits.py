"""The short cuts of the slowest analyses, each against the plain way, on data that they were not tuned to."""

import numpy as np
import pytest
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import pdist

from gmdesk.numerics.coordinates import Stress
from gmdesk.numerics.isotonic import rising_fit


@pytest.mark.parametrize("length", [3999, 4000, 4015, 50_001])
@pytest.mark.parametrize(("trend", "noise"), [(1, 1), (1, 0.01), (1, 0), (0, 1), (-1, 0.1), (0, 0)])
def test_rising_fit_is_scipys(length, trend, noise):
    values = 5 + trend * np.linspace(0, 1, length) ** 3 + noise * np.random.default_rng(1).standard_t(3, length)
    for each in (values, values.round(1)):
        np.testing.assert_allclose(rising_fit(each), isotonic_regression(each).x, rtol=0, atol=1e-11)


@pytest.mark.parametrize("axes", [1, 2, 3, 6])
@pytest.mark.parametrize("decimals", [0, 2, 4, 12])
def test_stress_and_its_gradient_with_any_ties(axes, decimals):
    random = np.random.default_rng(axes)
    data = random.normal(size=(160, 8))
    given, points, towards = pdist(data).round(decimals), data[:, :axes], random.normal(size=(160, axes))

    def plain(points):
        distances = pdist(points)
        rising = distances[np.lexsort((distances, given))]
        return np.sum((rising - isotonic_regression(rising).x) ** 2) / np.sum(rising**2)

    squared, gradient = Stress(given).squared(points)
    assert squared == pytest.approx(plain(points), rel=1e-11)
    slope = (plain(points + 1e-7 * towards) - plain(points - 1e-7 * towards)) / 2e-7
    assert np.sum(gradient * towards) == pytest.approx(slope, rel=1e-4)
