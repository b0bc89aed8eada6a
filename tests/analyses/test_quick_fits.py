"""The short cuts of the slowest analyses, each against the plain way, on data that they were not tuned to."""

import time
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import pdist

import gmdesk
from gmdesk.formats.frame import sheet_from_frame
from gmdesk.numerics.coordinates import Stress
from gmdesk.numerics.isotonic import rising_fit
from gmdesk.numerics.leading_axes import first_vectors_at, first_vectors_of
from gmdesk.numerics.pls import _Blocks, permute_blocks, permute_first_pair, two_blocks
from tests.benchmarks.simulated import measurements, vaults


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


def blocks(kind, n, p, q):
    random = np.random.default_rng([n, p, q])
    x, y = random.normal(size=(n, p)), random.normal(size=(n, q))
    if kind == "graded":
        return x / np.arange(1, p + 1) ** 2, y * 1e6 / np.arange(1, q + 1)
    if kind == "groups":  # many arrangements have a covariance of low rank
        return np.eye(p)[np.arange(n) % p] * np.arange(1, p + 1), np.eye(q)[np.arange(n) // 2 % q] * np.arange(2, q + 2)
    return x, y


@pytest.mark.parametrize("kind", ["flat", "graded", "groups"])
@pytest.mark.parametrize("size", [(25, 70, 90), (150, 80, 60), (40, 3, 7), (31, 2, 2)])
def test_every_way_to_the_first_pair_gives_the_r_of_a_new_fit(kind, size):
    x, y = sorted(blocks(kind, *size), key=np.linalg.matrix_rank)
    fit, orders = two_blocks(x, y), np.argsort(np.random.default_rng(1).random((30, len(x))))
    own = _Blocks.of(fit)
    expected = [two_blocks(x[order], y).correlations[0] for order in orders]
    np.testing.assert_allclose([own.by_cross(orders), own.without_cross(orders)], [expected] * 2, rtol=1e-9)
    np.testing.assert_allclose(permute_blocks(fit, 49, 1).correlation.values, permute_first_pair(fit, 49, 1).values)


def test_first_vectors_of_matrices_without_one_first_axis():
    matrices = np.array([np.diag([2.0, 2, 1]), np.eye(3), np.zeros((3, 3)), [[1, -1, 0], [-1, 1, 0], [0, 0, 1]]])
    largest = np.array([2, 1, 0, 2])
    for found in (
        first_vectors_at(matrices, largest),
        first_vectors_of(lambda vectors, which: np.matvec(matrices[which], vectors), 4, 3),
    ):
        np.testing.assert_allclose(np.matvec(matrices, found), largest[:, None] * found, atol=1e-12)
        np.testing.assert_allclose(np.linalg.norm(found[largest > 0], axis=1), 1)


def hours_of(name):
    if name == "integration":  # any one pair of its modules would be allowed
        sheet = sheet_from_frame(vaults(300, 120))
        modules = tuple("abcdefghijkl"[point % 12] for point in range(120))
        return sheet.with_set(replace(sheet.landmark_sets[0], modules=modules)), {"permutations": 1_000_000}
    frame = measurements(*{"pls": (400, 600), "lda": (900, 1000), "qda": (900, 1000)}[name][:], groups=3)
    columns = list(frame)[:-1]
    if name == "pls":
        return frame, {"x": columns[:300], "y": columns[300:], "permutations": 1_000_000}
    return frame, {"columns": columns, "group": "group"}


@pytest.mark.parametrize("name", ["pls", "integration"])
def test_hours_of_refitting_are_refused_before_they_start(name):
    data, options = hours_of(name)
    started = time.thread_time()
    with pytest.raises(gmdesk.InputError, match="the limit is 30 minutes"):
        gmdesk.run(name, data, **options)
    assert time.thread_time() - started < 5
