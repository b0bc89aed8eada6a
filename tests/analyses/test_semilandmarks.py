"""Resampling and sliding: against geomorph where it is a reference, and otherwise by what must hold."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import pdist
from scipy.stats import special_ortho_group

import gmdesk
from gmdesk.analyses.multivar.pca import Pca
from gmdesk.core.landmarks import curves_of
from gmdesk.numerics.procrustes import superimpose
from gmdesk.numerics.sliding import Criterion, Tracks, slide
from gmdesk.numerics.spline import bending_energy
from gmdesk.project.result import compute
from tests.analyses.test_shapes import study
from tests.support import close, example, read_text, shared

WAYS = ["bending", "distance"]


def sliding(name, way="bending"):
    surface = {"surface": shared("geomorph/scallops_surface.csv")} if name == "scallops" else {}
    return gmdesk.read(
        shared(f"geomorph/{name}.csv"), sliders=shared(f"geomorph/{name}_curves.csv"), slide=way, **surface
    )


def points_of(sheet):
    landmarks = sheet.landmark_set("landmarks")
    return sheet.coordinates(landmarks), landmarks


def gaps_to(path, points):
    start, along = path[:-1], np.diff(path, axis=0)
    share = np.clip(np.einsum("pcd,cd->pc", points[:, None] - start, along) / (along**2).sum(axis=1), 0, 1)
    return np.linalg.norm(start + share[:, :, None] * along - points[:, None], axis=2).min(axis=1)


@pytest.mark.parametrize("name", ["hummingbirds", "scallops"])
def test_sliding_by_bending_energy_is_near_geomorph(name):
    expected = np.array(study(name)[1]["slide_be"]["after_regpa"]["dist_first6"])
    distances = pdist(gmdesk.run("procrustes", sliding(name)).tables["aligned"].to_numpy()[:6])
    assert np.abs(distances / expected - 1).max() < 0.2
    assert np.corrcoef(distances, expected)[0, 1] > 0.98


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ["hummingbirds", "scallops"])
def test_a_tangent_step_is_the_least_value_that_an_optimiser_finds(name, way):
    points, landmarks = points_of(sliding(name, way))
    fit = superimpose(points)
    shapes = fit.tangent[:2]
    tracks, criterion = Tracks(shapes, landmarks, fit.mean), Criterion(way, fit.mean, shapes)
    tangents = tracks.tangents(shapes)

    def value(steps):
        moved = shapes.copy()
        np.add.at(moved[0], tracks.owners, steps[:, None] * tangents[0])
        return criterion.of(moved)[0]

    steps = criterion.best_steps(shapes, tracks.owners, tangents)[0]
    assert value(steps) < 0.9 * value(0 * steps)
    close(value(steps), minimize(value, 0 * steps, options={"gtol": 1e-9}).fun, rtol=1e-6)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ["hummingbirds", "scallops"])
def test_each_pass_improves_the_match_to_a_fixed_mean(name, way):
    points, landmarks = points_of(sliding(name, way))
    mean = superimpose(points).mean
    slid = [points, *(slide(points, landmarks, [mean] * n).coordinates for n in (1, 2, 3))]
    values = np.array([Criterion(way, mean, before).of(each) for before, each in pairwise(slid)])
    starts = np.array([Criterion(way, mean, before).of(before) for before in slid[:-1]])
    assert (values <= starts * (1 + 1e-9)).all()
    assert (values[0] < starts[0]).all()


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ["hummingbirds", "scallops"])
def test_points_stay_on_their_curves_and_fixed_ones_stay_put(name, way):
    points, landmarks = points_of(sliding(name, way))
    slid = slide(points, landmarks).coordinates
    for curve in curves_of(landmarks.sliders):
        for before, after in zip(points, slid, strict=True):
            assert gaps_to(before[curve.path], after[curve.points]).max() < 1e-10 * np.ptp(before)
    fixed = sorted(set(range(landmarks.count)) - {each[1] for each in landmarks.sliders} - set(landmarks.surface))
    close(slid[:, fixed], points[:, fixed])
    assert np.abs(slid - points).max() > 0.01 * np.ptp(points[0])


def test_surface_points_stay_in_one_plane_each():
    points, landmarks = points_of(sliding("scallops"))
    moves = [
        slide(points, replace(landmarks, sliding=way, sliding_passes=n)).coordinates - points
        for way in WAYS
        for n in (1, 4)
    ]
    singular = np.linalg.svd(np.stack(moves, axis=2)[:, landmarks.surface], compute_uv=False)
    assert singular[..., 2].max() < 1e-9 * singular[..., 1].mean()


def test_points_on_a_flat_face_do_not_leave_it(tmp_path):
    random = np.random.default_rng(1)
    flat = np.indices((6, 6)).reshape(2, -1).T + random.normal(0, 0.15, (8, 36, 2))
    points = np.concatenate([np.dstack([flat, np.zeros((8, 36))]), random.normal([3, 3, 30], 1, (8, 2, 3))], axis=1)
    landmarks = gmdesk.api.sheet_from_frame(frame_of(points)).landmark_sets[0]
    slid = slide(points, replace(landmarks, surface=tuple(range(7, 29)))).coordinates
    assert np.abs(slid[:, :36, 2]).max() < 1e-10
    assert slid[:, 7:29].std(axis=0).mean() < 0.8 * points[:, 7:29].std(axis=0).mean()


def frame_of(points):
    names = [f"{axis}{number + 1}" for number in range(points.shape[1]) for axis in "xyz"[: points.shape[2]]]
    return pd.DataFrame(points.reshape(len(points), -1), columns=names)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", ["hummingbirds", "scallops"])
def test_moving_turning_rescaling_and_reordering_change_no_slid_shape(name, way):
    (points, landmarks), random = points_of(sliding(name, way)), np.random.default_rng(2)
    n, _, axes = points.shape
    moved = points @ special_ortho_group.rvs(axes, n, random_state=random) * random.lognormal(0, 2, (n, 1, 1)) + 70
    order = random.permutation(n)
    shuffled = replace(landmarks, sliders=tuple(each[::-1] for each in landmarks.sliders[::-1]))
    before = superimpose(slide(points, landmarks).coordinates).tangent[order]
    after = superimpose(slide(moved[order], shuffled).coordinates).tangent
    close(pdist(after.reshape(n, -1)), pdist(before.reshape(n, -1)))


def test_a_loop_of_nothing_but_semilandmarks_slides_without_collapsing():
    random = np.random.default_rng(0)
    angles = np.linspace(0, 2 * np.pi, 30, endpoint=False) + random.normal(0, 0.04, (12, 30))
    points = np.dstack([2 * np.cos(angles), np.sin(angles) + 0.3 * np.cos(2 * angles)])
    landmarks = gmdesk.api.sheet_from_frame(frame_of(points)).landmark_sets[0]
    for way in WAYS:
        loop = replace(landmarks, sliding=way, sliders=tuple(((i - 1) % 30, i, (i + 1) % 30) for i in range(30)))
        before, after = superimpose(points), superimpose(slide(points, loop).coordinates)
        assert after.distances.mean() < 0.7 * before.distances.mean()
        close(after.sizes, before.sizes, rtol=0.03)


def test_bending_energy_is_that_of_booksteins_square():
    """Bookstein (1989), section IV: the only bend of a square is a multiple of (1, -1, 1, -1)."""
    square = np.array([[0.0, 1], [-1, 0], [0, -1], [1, 0]])
    bend = np.array([1.0, -1, 1, -1]) / 2
    close(bending_energy(square), np.outer(bend, bend) / (4 * np.log(2) - 2 * np.log(2)))


def test_every_analysis_follows_the_sliding_and_a_projected_specimen_changes_nothing():
    sheet = example("mouse-vertebrae")
    variances = gmdesk.run("semilandmarks", sheet, criterion="both").values
    total = gmdesk.run("pca", sheet, columns="landmarks").tables["eigenvalues"]["Eigenvalue"].sum()
    close(total, variances["bending_variance"])
    without = gmdesk.run("pca", sheet, columns="landmarks", where="group != 'Small'")
    projected = gmdesk.run("pca", sheet, columns="landmarks", supplementary="group == 'Small'")
    close(projected.tables["eigenvalues"]["Eigenvalue"], without.tables["eigenvalues"]["Eigenvalue"])
    assert "54 curve semilandmarks" in compute(Pca(columns=("landmarks",)), sheet).report.method


def traced(*curves, landmarks="0 0\n8 0\n4 -3"):
    blocks = (
        f"LM=3\n{landmarks}\nCURVES=1\nPOINTS={len(c.split(','))}\n{c.replace(',', chr(10))}\nID=s{i}\n"
        for i, c in enumerate(curves)
    )
    return "".join(blocks)


def test_curves_are_resampled_evenly_whatever_their_points_and_direction(tmp_path):
    text = traced("0 0,0 4,8 4,8 0", "0 0,0 1,0 4,3 4,8 4,8 0", "8 0,8 4,0 4,0 0")
    made = gmdesk.transform("resample-curves", read_text(tmp_path, text, "c.tps"), points=3)
    points, landmarks = points_of(made)
    close(points[:, 3:], [[[0, 4], [4, 4], [8, 4]]] * 3)
    assert landmarks.sliders == ((0, 3, 4), (3, 4, 5), (4, 5, 1))
    assert any("reversed, in s2" in notice for notice in made.notices)


def test_a_curve_that_ends_on_no_landmark_gets_fixed_ends(tmp_path):
    made = gmdesk.transform("resample-curves", read_text(tmp_path, traced(*["0 5,9 5"] * 3), "c.tps"), points=2)
    points, landmarks = points_of(made)
    close(points[0, 3:], [[0, 5], [3, 5], [6, 5], [9, 5]])
    assert landmarks.sliders == ((3, 4, 5), (4, 5, 6))


def resampled(tmp_path, text, **options):
    return gmdesk.transform("resample-curves", read_text(tmp_path, text, "c.tps"), **options)


def test_even_points_saved_without_their_end_landmarks_are_carried_to_them(tmp_path):
    inner = ",".join(f"{x} 0" for x in range(1, 8))
    text = traced(*[inner] * 4, landmarks="0 0\n8 0\n7.1 0.05") + traced(inner, landmarks="0 0\nNA NA\n7.1 0.05")
    points, landmarks = points_of(resampled(tmp_path, text, points=3))
    close(points[:, 3:], [[[2, 0], [4, 0], [6, 0]]] * 5, atol=1e-12)
    assert landmarks.sliders == ((0, 3, 4), (3, 4, 5), (4, 5, 1))  # not to the third, which merely lies near


def test_spacing_runs_from_landmark_to_landmark_where_a_tracing_overshoots_or_stops_early(tmp_path):
    text = traced("-1 0,-0.5 0,3 0,8.7 0", "0.8 0,7.5 0", *["0 0,8 0"] * 3)
    close(points_of(resampled(tmp_path, text, points=15))[0][:, 3:, 0], [np.arange(1, 16) / 2] * 5)


@pytest.mark.parametrize("ends", [(1, 2), (2, 1)])
def test_the_user_may_say_which_landmarks_a_curve_lies_between(tmp_path, ends):
    text = traced(*["1 0,7 0"] * 3)
    made = resampled(tmp_path, text, points=3, ends=ends)
    close(points_of(made)[0][0, 3:, 0], [2, 4, 6])
    assert made.landmark_sets[0].sliders == ((0, 3, 4), (3, 4, 5), (4, 5, 1))
    close(points_of(resampled(tmp_path, text, points=1, ends=(2, 0)))[0][0, 3:, 0], [1, 4.5])
    assert "from landmark 3; check" in resampled(tmp_path, text, ends=(1, 3)).notices[0]
    for wrong, why in [((1,), "two landmark numbers for each of curve1"), ((1, 4), "has 3 landmarks")]:
        with pytest.raises(gmdesk.InputError, match=why):
            resampled(tmp_path, text, ends=wrong)


def test_an_outline_starts_at_the_landmark_that_is_given(tmp_path):
    text = traced(*["8 8,0 8,0 0,8 0"] * 3).replace("CURVES", "OUTLINES")
    close(points_of(resampled(tmp_path, text, points=3, ends=(2, 2)))[0][0, 3:], [[8, 8], [0, 8], [0, 0]], atol=1e-12)
    with pytest.raises(gmdesk.InputError, match="same landmark twice"):
        resampled(tmp_path, text, ends=(1, 2))


def test_sliding_without_semilandmarks_or_past_the_limit_is_refused():
    with pytest.raises(gmdesk.InputError, match="no semilandmarks"):
        gmdesk.run("semilandmarks", example("ape-skulls"))
    sheet = gmdesk.api.sheet_from_frame(
        frame_of(np.random.default_rng(0).normal(size=(1, 3001, 3)) + np.eye(3)[:, None] / 9)
    )
    with pytest.raises(gmdesk.InputError, match="at most 3,000 points"):
        gmdesk.run("procrustes", sheet.with_set(replace(sheet.landmark_sets[0], surface=(5, 6))))


@pytest.mark.parametrize("way", WAYS)
def test_very_different_trilobites_keep_their_curves_and_no_points_pile_up(way):
    sheet = gmdesk.transform("resample-curves", gmdesk.read(shared("files/tps/trilobite_partial_scale.tps")))
    points, landmarks = points_of(sheet)
    assert [(each.before + 1, each.after + 1) for each in curves_of(landmarks.sliders)] == [
        (2, 7), (1, 12), (13, 15), (4, 15)
    ]  # fmt: skip
    assert "counts as missing, in WAM-07.273" in sheet.notices[0]  # a banner has room for the first few only
    assert np.isnan(points[:, 16:]).any(axis=(1, 2)).sum() == 1  # one's landmark 15 is far from both its curves
    points = points[~np.isnan(points).any(axis=(1, 2))]
    slid = slide(points, replace(landmarks, sliding=way)).coordinates
    for curve in curves_of(landmarks.sliders):
        before, after = (np.linalg.norm(np.diff(each[:, curve.path], axis=1), axis=2) for each in (points, slid))
        assert np.quantile(after / before, 0.01) > 0.2  # a few lie around a corner from each other
