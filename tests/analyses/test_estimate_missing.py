"""Estimates of missing landmarks."""

import json

import numpy as np
import pytest

import gmdesk
from gmdesk.core.errors import InputError
from gmdesk.core.sheet import centroid_sizes
from gmdesk.project.project import Project
from gmdesk.project.replay import replay
from tests.analyses.test_landmark_check import EXAMPLES, GEOMORPH
from tests.landmark_support import moved, points_of, sheet_of, symmetric_points
from tests.support import close, example, reference, shared


@pytest.fixture(autouse=True)
def few_trials(monkeypatch):
    monkeypatch.setattr("gmdesk.analyses.shared.landmarks.landmark_estimates._MOST_TRIALS", 20)


def estimate(sheet, **options):
    return gmdesk.run("estimate-missing", sheet, **options)


def completed(points, **options):
    return points_of(estimate(sheet_of(points), **options).fixed())


def damaged(name="macaque-skulls"):
    points = points_of(example(name))
    points[2, [1, 4]] = np.nan
    return points


@pytest.mark.parametrize("name", GEOMORPH)
def test_the_size_weighted_spline_is_geomorphs(name):
    expected = json.loads(shared(f"geomorph/{name}.json").read_text())["entries"]["estimate_missing_tps"]["result"]
    points = points_of(gmdesk.read(shared(f"geomorph/{name}.csv")))
    at = [1, 3, 3], [2, 0, 4]
    points[at] = np.nan
    expected = list(expected.values())
    if name == "hummingbirds":  # in pixels geomorph's solver loses digits, which it keeps with a smaller reference
        expected = reference("landmark_tools")["hummingbirds"]
    # geomorph stops its Procrustes fit early here.
    close(completed(points, weight_by_size=True)[at], expected, rtol=0, atol=1e-6 * centroid_sizes(points[:1])[0])


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("method", ["spline", "regression"])
def test_against_r(name, method):
    close(completed(damaged(EXAMPLES[name]), method=method)[2, [1, 4]], reference("landmark_tools")[name][method])


@pytest.mark.parametrize("axes", [2, 3])
def test_mirroring_restores_a_symmetric_specimen_by_itself(axes):
    whole, pairs = symmetric_points(6, axes)
    points = whole.copy()
    points[0, [3, 6]] = points[1, 3::2] = np.nan
    close(points_of(estimate(sheet_of(points[:1], pairs=pairs), method="mirror").fixed()), whole[:1])
    points[2, [0, 5, 6, 7]] = np.nan
    result = estimate(sheet_of(points, pairs=pairs), method="mirror")
    assert result.notes[0].startswith("Not estimated: s2 lacks 1, 6 and 7;")
    close(points_of(result.fixed())[:2], whole[:2])
    both = points_of(estimate(sheet_of(points, pairs=pairs), method="mirror-spline").fixed())
    close(both[2, 7], whole[2, 7])
    assert np.abs(both - whole).max() < 3
    with pytest.raises(InputError, match="pair them"):
        estimate(sheet_of(points), method="mirror")


@pytest.mark.parametrize("method", ["spline", "regression"])
def test_no_specimen_need_be_complete(method):
    whole = points_of(example("ape-skulls"))[:56]
    points, at = whole.copy(), (np.arange(56), np.arange(56) % 8)
    points[at] = np.nan
    result = estimate(sheet_of(points), method=method)
    errors = np.linalg.norm(points_of(result.fixed()) - whole, axis=2)[at] / centroid_sizes(whole)
    assert np.sqrt(np.mean(errors**2)) < 0.035
    assert result.values["error"] < 0.06
    # With one shape throughout, any sound method is exact.
    same = moved(np.tile(whole[0], (56, 1, 1)))
    close(completed(np.where(np.isnan(points), np.nan, same), method=method), same, rtol=1e-7)


@pytest.mark.parametrize(("method", "tolerance"), [("spline", 1e-3), ("regression", 1e-3)])
def test_the_stated_error_is_that_of_really_leaving_each_out(method, tolerance):
    points, errors = damaged()[:11], []
    for row in (0, 1, *range(3, 11)):
        hidden = points.copy()
        hidden[row, [1, 4]] = np.nan
        off = completed(hidden, method=method)[row, [1, 4]] - points[row, [1, 4]]
        errors += list(np.linalg.norm(off, axis=1) / centroid_sizes(points[[row]]))
    assert estimate(sheet_of(points), method=method).values["error"] == pytest.approx(
        np.sqrt(np.mean(np.square(errors))), rel=tolerance
    )


@pytest.mark.parametrize("method", ["spline", "regression"])
@pytest.mark.parametrize("gaps_in_all", [False, True])
def test_estimates_move_with_their_specimen(method, gaps_in_all):
    points = damaged()
    if gaps_in_all:
        points[np.arange(3, 18), np.arange(15) % 7] = np.nan
    order = np.random.default_rng(3).permutation(18)
    before, after = (estimate(each, method=method) for each in (sheet_of(points), sheet_of(moved(points)[order])))
    close(points_of(after.fixed()), moved(points_of(before.fixed()))[order])
    close(after.values["error"], before.values["error"])


def test_a_mirror_image_neither_spoils_the_reference_nor_is_spoilt():
    points, flip = damaged(), np.ones((18, 1, 3))
    flip[[0, 2, 7], :, 1] = -1
    for method in ("spline", "regression"):
        close(completed(points * flip, method=method), completed(points, method=method) * flip)


def test_groups_learn_from_themselves():
    points = damaged()
    result = estimate(sheet_of(points, "a" * 9 + "b" * 9), group="group")
    close(points_of(result.fixed())[:9], completed(points[:9]))


def test_estimates_are_marked_replaceable_and_never_learnt_from():
    points = damaged()
    sheet = estimate(sheet_of(points)).fixed()
    marks = np.array([np.zeros(18) if each.estimated is None else each.estimated for each in sheet.columns]).T
    assert np.array_equal(marks.reshape(points.shape), np.isnan(points))
    assert np.array_equal(points_of(sheet)[~np.isnan(points)], points[~np.isnan(points)])
    again = estimate(sheet)
    assert "now in the sheet" in again.findings[0]
    assert not again._result.report.fixes
    close(points_of(estimate(sheet, method="regression").fixed()), completed(points, method="regression"))


def test_a_replay_estimates_the_gaps_of_new_data():
    sheet = estimate(sheet_of(damaged()), method="regression").fixed()
    new = points_of(example("macaque-skulls"))
    new[[5, 6], 0] = np.nan
    (result,), notices = replay(Project((sheet,), (gmdesk.run("procrustes", sheet)._result,)), sheet_of(new))
    assert notices == ["As in the project: Estimated 2 landmarks (regression)."]
    expected = gmdesk.run("procrustes", sheet_of(completed(new, method="regression"))).values["distance"]
    close(result.report.findings[0].values["distance"], expected)


def test_the_awkward_files():
    for name, said in (("tps_two_missing.tps", "m1 lacks 2 and 3"), ("unplaced.mrk.json", "bregma and basion")):
        with pytest.raises(InputError, match=said):
            estimate(gmdesk.read(shared(f"cases/{name}")))
    points = points_of(gmdesk.read(shared("cases/tps_coincident.tps")))
    points[1, 4] = np.nan
    result = estimate(sheet_of(points))
    assert result.notes[0].startswith("Landmarks 2 and 3 coincide")
    assert np.linalg.norm(points_of(result.fixed())[1, 4] - [1, 4]) < 2


def test_the_trilobites_are_completed():
    sheet = gmdesk.read(shared("files/tps/trilobite_partial_scale.tps"))
    result = estimate(sheet)
    assert (result.values["estimated"], result.values["specimens"]) == (34, 15)
    assert not np.isnan(points_of(result.fixed())).any()


def test_a_method_that_the_mean_shape_beats_is_not_simply_recommended(monkeypatch):
    monkeypatch.undo()
    weak, good = estimate(example("macaque-skulls")), estimate(example("ape-skulls"), method="regression")
    assert weak.values["plain"] == weak.tables["accuracy"]["RMS error"].min() < weak.values["less"]
    assert "plain" not in good.values
