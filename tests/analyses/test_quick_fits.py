"""The short cuts of the slowest analyses, each against the plain way, on data that they were not tuned to."""

import time
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import isotonic_regression
from scipy.spatial.distance import pdist

import gmdesk
from gmdesk.formats.frame import sheet_from_frame
from gmdesk.numerics.consensus import fit_onto
from gmdesk.numerics.coordinates import Stress
from gmdesk.numerics.describe import centre
from gmdesk.numerics.design import Predictor, build_design
from gmdesk.numerics.discriminant import fit_discriminant, foresee_refits, leave_one_out
from gmdesk.numerics.isotonic import rising_fit
from gmdesk.numerics.leading_axes import first_vectors_at, first_vectors_of
from gmdesk.numerics.pls import _Blocks, permute_blocks, permute_first_pair, two_blocks
from gmdesk.numerics.procrustes import best_traces
from gmdesk.numerics.residual_randomisation import _moved_effects
from tests.benchmarks.simulated import measurements, vaults


@pytest.mark.parametrize("length", [14_999, 15_008, 15_023, 50_001])
@pytest.mark.parametrize(("trend", "noise"), [(1, 1), (1, 0.01), (1, 0), (0, 1), (-1, 0.1), (0, 0)])
def test_rising_fit_is_scipys(length, trend, noise):
    values = 5 + trend * np.linspace(0, 1, length) ** 3 + noise * np.random.default_rng(1).standard_t(3, length)
    for each in (values, values.round(1)):
        np.testing.assert_allclose(rising_fit(each), isotonic_regression(each).x, rtol=0, atol=1e-11)


@pytest.mark.parametrize("axes", [1, 2, 3, 6])
@pytest.mark.parametrize("decimals", [0, 2, 4, 12])
def test_stress_and_its_gradient_with_any_ties(axes, decimals):
    random = np.random.default_rng(axes)
    data = random.normal(size=(180, 8))
    given, points, towards = pdist(data).round(decimals), data[:, :axes], random.normal(size=(180, axes))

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


@pytest.mark.parametrize("one_unit", [False, True])
@pytest.mark.parametrize("kind", ["wide", "tall", "graded", "repeated", "binary", "apart", "even"])
def test_leaving_out_a_row_of_many_variables_is_a_new_fit(kind, one_unit):
    random, codes = np.random.default_rng(2), np.arange(45) % 3
    values = random.normal(size=(45, 41 if kind == "tall" else 80)) + 100
    values = {
        "graded": values / np.arange(1, values.shape[1] + 1) ** 2,
        "repeated": np.vstack([values[:-2], values[:2]]),
        "binary": 1.0 * (values > 101.3),
        "apart": values + 300 * np.outer(codes, random.normal(size=values.shape[1])),
        "even": np.eye(45, 80) * np.append(np.linspace(3, 2, 30), np.ones(50)),  # with equal eigenvalues
    }.get(kind, values)
    found = leave_one_out(fit_discriminant(values, codes, one_unit), values, codes, one_unit)
    for row in range(0 if kind == "even" and not one_unit else 45):  # standardised, those have no first components
        without = fit_discriminant(np.delete(values, row, 0), np.delete(codes, row), one_unit, spare_df=0)
        np.testing.assert_allclose(found[row], without.squared_distances(values[[row]])[0], rtol=1e-8, atol=1e-12)


@pytest.mark.parametrize("axes", [2, 3])
def test_best_traces_are_those_of_the_fits(axes):
    shapes = np.random.default_rng(1).normal(size=(41, 6, axes))
    shapes -= shapes.mean(axis=1, keepdims=True)
    shapes /= np.linalg.norm(shapes, axis=(1, 2), keepdims=True)
    for reflect in (False, True):
        distances = fit_onto(shapes[0], shapes, reflect=reflect).distances
        np.testing.assert_allclose(best_traces(shapes.mT @ shapes[0], reflect), 1 - distances**2 / 2, rtol=1e-12)


@pytest.mark.parametrize("offset", [0, 10, 1e7])
def test_effects_of_many_groups_are_those_of_the_basis(offset):
    random, n = np.random.default_rng(1), 400
    size = Predictor("size", offset + random.normal(size=n))
    group = Predictor("group", random.permutation(n) % 25.0, tuple(map(str, range(25))))
    design, residuals = build_design([[size], [group], [size, group]]), centre(random.normal(size=(n, 5)))[1]
    orders = np.argsort(random.random((3, n)))
    effects = _moved_effects(design.columns, design.basis, residuals)
    assert effects.__name__ == ("dense" if offset > 100 else "by_cells")
    np.testing.assert_allclose(effects(orders), design.basis.T @ residuals[orders], atol=1e-11 + 1e-14 * offset)


def test_many_variables_of_low_rank_are_not_taken_for_hours_of_work():
    random = np.random.default_rng(1)
    values = random.normal(size=(1600, 5)) @ random.normal(size=(5, 1600))
    foresee_refits(values, False, 5)
    with pytest.raises(gmdesk.InputError, match="the limit is 30 minutes"):
        foresee_refits(values, False, 4)


def hours_of(name):
    if name == "integration":  # any one pair of its modules would be allowed
        sheet = sheet_from_frame(vaults(300, 120))
        modules = tuple("abcdefghijkl"[point % 12] for point in range(120))
        return sheet.with_set(replace(sheet.landmark_sets[0], modules=modules)), {"permutations": 1_000_000}
    frame = measurements(*((400, 600) if name == "pls" else (1600, 1600)), groups=3)
    columns = list(frame)[:-1]
    if name == "pls":
        return frame, {"x": columns[:300], "y": columns[300:], "permutations": 1_000_000}
    return frame, {"columns": columns, "group": "group"}


@pytest.mark.parametrize("name", ["pls", "integration", "lda", "qda"])
def test_hours_of_refitting_are_refused_before_they_start(name, monkeypatch):
    for first_step in ("pls.permutation_nulls", "discriminant.principal_axes"):
        monkeypatch.setattr(f"gmdesk.numerics.{first_step}", None)
    data, options = hours_of(name)
    started = time.thread_time()
    with pytest.raises(gmdesk.InputError, match="the limit is 30 minutes"):
        gmdesk.run(name, data, **options)
    assert time.thread_time() - started < 5
