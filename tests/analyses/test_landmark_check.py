"""The landmark check: what it finds, what it leaves alone, and its fixes."""

from dataclasses import replace

import numpy as np
import pytest

import gmdesk
from gmdesk.cli import main
from gmdesk.core.errors import InputError
from gmdesk.project.edits import sort_rows
from gmdesk.project.fixes import fixed
from gmdesk.project.project import Project
from gmdesk.project.project_file import open_project, save_project
from gmdesk.project.replay import replay
from tests.landmark_support import moved, points_of, sheet_of, symmetric_points
from tests.support import close, example, reference, shared

GEOMORPH = ("plethodon", "hummingbirds", "lizards", "mosquito", "plethShapeFood", "scallops")
EXAMPLES = {"apes": "ape-skulls", "macaques": "macaque-skulls"}


def check(sheet, **options):
    return gmdesk.run("landmark-check", sheet, **options)


def problems(result):
    table = result.tables.get("problems")
    return [] if table is None else list(zip(table.index, table["Problem"], table["Landmarks"], strict=True))


def case(name):
    return check(gmdesk.read(shared(f"cases/{name}")))


@pytest.fixture(params=EXAMPLES.values())
def clean(request):
    return points_of(example(request.param))[:30]


@pytest.mark.parametrize("name", EXAMPLES)
def test_distances_and_sizes_are_geomorphs(name):
    result, expected = check(example(EXAMPLES[name])), reference("landmark_tools")[name]
    close(result.tables["specimens"]["Distance to mean"], expected["distances"])
    close(result.tables["specimens"]["Centroid size"], expected["sizes"])
    assert not problems(result)


def test_clean_data_raise_few_alarms():
    results = [check(gmdesk.read(shared(f"geomorph/{name}.csv"))) for name in GEOMORPH]
    assert sum(result.values["doubtful"] for result in results) <= 0.025 * sum(result.rows_used for result in results)
    assert not any(result.values["swapped"] or result.values["mirror_image"] for result in results)


def test_every_swap_of_two_landmarks_is_found_and_undone(clean):
    for a, b in zip(*np.triu_indices(clean.shape[1], 1), strict=True):
        points = clean.copy()
        points[0, [a, b]] = points[0, [b, a]]
        result = check(sheet_of(points))
        assert ("s0", "swapped", f"{a + 1}, {b + 1}") in problems(result)
        assert np.array_equal(points_of(result.fixed()), clean)


def test_several_errors_in_one_specimen_and_with_gaps():
    clean = points_of(gmdesk.read(shared("geomorph/hummingbirds.csv")))
    clean[np.arange(44), np.arange(44) % 20 + 5] = np.nan  # no specimen is complete
    points = clean.copy()
    points[7, [2, 3, 9]] = points[7, [3, 9, 2]]
    points[9, [3, 20]] = points[9, [20, 3]]
    points[9, :, 1] *= -1
    result = check(sheet_of(points))
    found = [each for each in problems(result) if each[1] in ("swapped", "mirror image")]
    assert sorted(found) == [("s7", "swapped", "3, 4, 10"), ("s9", "mirror image", ""), ("s9", "swapped", "4, 21")]
    distances = (check(each).tables["specimens"]["Distance to mean"] for each in (result.fixed(), sheet_of(clean)))
    close(*distances)


@pytest.mark.parametrize("rows", [[0], [0, 2, 3, 5, 8, 11, 12, 17]])
def test_the_minority_are_the_mirror_images(clean, rows):
    points = clean.copy()
    points[rows, :, 1] *= -1
    result = check(sheet_of(points))
    assert {name for name, kind, _ in problems(result) if kind == "mirror image"} == {f"s{row}" for row in rows}
    close(*(gmdesk.run("procrustes", each).values["distance"] for each in (result.fixed(), sheet_of(clean))))


def test_a_nearly_flat_shape_has_no_mirror_images():
    rng = np.random.default_rng(1)
    points = rng.normal(size=(6, 3)) * [10, 10, 0] + rng.normal(size=(200, 6, 3)) * [0.1, 0.1, 0.2]
    assert check(sheet_of(moved(points))).values["mirror_image"] <= 2


def test_confused_sides_can_be_relabelled():
    clean, pairs = symmetric_points(12, 3)
    points = clean.copy()
    points[4, 3::2], points[4, 4::2] = clean[4, 4::2], clean[4, 3::2]
    result = check(sheet_of(points, pairs=pairs))
    assert np.array_equal(points_of(result.fixed("relabel")), clean)
    with pytest.raises(InputError, match="two cures"):
        result.fixed("relabel", "mirror")


def test_a_straying_landmark_is_named_drawn_and_cleared(clean):
    clean[5, 3] += 0.25 * np.ptp(clean[5], axis=0).max()
    result = check(sheet_of(clean))
    assert problems(result)[0] == ("s5", "outlier", "4")
    figure = result._result.report.plots[0].draw()
    assert [mark.tips for mark in figure.marks if getattr(mark, "symbol", "") == "diamond"] == [("4",)]
    assert np.argwhere(np.isnan(points_of(result.fixed("clear"))[5]).all(axis=1)).tolist() == [[3]]
    assert result.fixed("exclude").excluded[5]


def test_a_group_is_compared_with_its_own_mean():
    apes = example("ape-skulls")
    species = np.array(apes.column("species").cells())
    rows = np.flatnonzero(species == species[0])
    within = check(apes, group="species").tables["specimens"]["Distance to mean"].iloc[rows]
    close(within, gmdesk.run("procrustes", apes.take(rows)).tables["specimens"]["Distance to mean"])


@pytest.mark.parametrize("factor", [0.1, 25.4, 1 / 2.54])
def test_mixed_units_are_found_and_mended(clean, factor):
    points = clean.copy()
    points[[1, 4, 6]] *= factor
    result = check(sheet_of(points))
    assert {name for name, kind, _ in problems(result) if kind == "odd size"} == {"s1", "s4", "s6"}
    close(points_of(result.fixed("scale")), clean)
    assert np.flatnonzero(result.fixed("no-scale").unscaled).tolist() == [1, 4, 6]


def test_twins_and_a_landmark_that_repeats_another(clean):
    points = np.concatenate([clean, clean[:, [2]]], axis=1)
    points[9] = points[3]
    result = check(sheet_of(points))
    assert ("s9", "duplicate", "") in problems(result)
    assert result.fixed("leave-out").landmark_sets[0].left_out == (clean.shape[1],)


def test_moving_and_reordering_change_nothing(clean):
    clean[2, [1, 4]] = clean[2, [4, 1]]
    clean[6, :, 0] *= -1
    clean[8, 3] = np.nan
    before = check(sheet_of(clean))
    after = check(sheet_of(moved(clean)).take(np.random.default_rng(0).permutation(len(clean))))
    assert problems(before) == problems(after)
    for column in ("Distance to mean", "Limit", "Times usual"):
        close(after.tables["specimens"][column].sort_index(), before.tables["specimens"][column].sort_index())


def test_the_awkward_files():
    mirrored = case("tps_mirrored.tps")
    assert problems(mirrored) == [("right", "mirror image", "")]
    assert mirrored.tables["specimens"]["Distance to mean"]["right"] == pytest.approx(0.942658, abs=1e-6)
    assert gmdesk.run("procrustes", mirrored.fixed()).values["distance"] < 1e-12
    assert problems(case("tps_coincident.tps")) == [("ref", "coinciding", "2, 3")]
    assert problems(case("tps_two_missing.tps")) == [("m1", "missing", "2, 3")]
    assert problems(case("unplaced.mrk.json")) == [("unplaced", "missing", "bregma, basion")]
    unscaled = case("tps_empty_scale.tps")
    assert problems(unscaled) == [("a", "no scale", "")]
    np.testing.assert_allclose(unscaled.tables["specimens"]["Centroid size"], [np.nan, 20.4124], atol=1e-4)
    empty = case("tps_all_zero.tps")
    assert (empty.values["no_shape"], *empty.left_out.values()) == (1, ["not_yet"])


def test_fixes_reach_left_out_landmarks_and_curves(clean):
    points = clean.copy()
    points[3, :, 0] *= -1
    points[5, [2, 6]] = points[5, [6, 2]]
    curve = sheet_of(points[:, :4] + 1, name="curve1")
    sheet = sheet_of(points, left_out=(1,))
    mended = check(sheet.with_columns([*sheet.columns, *curve.columns])).fixed()
    assert np.array_equal(points_of(mended)[5], clean[5])
    close(np.diff(points_of(mended)[3], axis=0), np.diff(clean[3], axis=0))
    close(points_of(mended, 1)[3, :, 0], points_of(mended)[3, :4, 0] - 1)


def with_a_swap():
    points = points_of(example("macaque-skulls"))
    points[4, [0, 5]] = points[4, [5, 0]]
    return sheet_of(points)


def test_a_fix_is_refused_once_the_data_have_changed():
    sheet = with_a_swap()
    result = check(sheet)._result
    once = fixed(sheet, result, result.report.fixes[:1])
    settings = replace(sheet, landmark_sets=(replace(sheet.landmark_sets[0], left_out=(0,)),))
    for changed in (once, settings, sort_rows(sheet, [0]), with_a_swap()):
        with pytest.raises(InputError, match="have changed since"):
            fixed(changed, result, result.report.fixes[:1])


def test_a_replay_says_that_it_does_not_repeat_a_fix(tmp_path):
    mended = check(with_a_swap()).fixed()
    mended = replace(mended, landmark_sets=(replace(mended.landmark_sets[0], left_out=(2,)),))
    save_project(Project((mended,), (check(mended)._result,)), tmp_path / "a.gmdesk")
    (again,), notices = replay(open_project(tmp_path / "a.gmdesk"), with_a_swap())
    assert notices == ["Not repeated, as it mended one specimen of the old data: In s4, swapped landmarks 1 and 6."]
    assert again.report.fixes[0].kind == "swap"


def test_the_command_line_writes_the_mended_data(tmp_path, capsys):
    given, out = str(tmp_path / "in.csv"), str(tmp_path / "out.csv")
    gmdesk.write(with_a_swap(), given)
    assert main(["run", "landmark-check", given, "--fixed", out]) == 0
    assert "In s4, swapped landmarks 1 and 6." in capsys.readouterr().err
    assert np.array_equal(points_of(gmdesk.read(out)), points_of(example("macaque-skulls")))
    assert main(["run", "landmark-check", given, "--fixed", given]) == 2
    assert main(["run", "landmark-check", given, "--fix", "swap"]) == 2


def test_semilandmarks_count_as_swapped_only_where_they_kink_their_curve():
    sheet = gmdesk.transform("resample-curves", gmdesk.read(shared("files/tps/trilobite_partial_scale.tps")))
    assert not check(sheet).values.get("swapped")  # the curves differ greatly, but each is smooth
    sheet = example("mouse-vertebrae")
    frame = sheet.to_frame()
    frame.loc[frame.index[1], ["x4", "y4", "x8", "y8"]] = frame.iloc[1][["x8", "y8", "x4", "y4"]].to_numpy()
    broken = gmdesk.api.sheet_from_frame(frame)
    broken = broken.with_set(replace(broken.landmark_sets[0], sliders=sheet.landmark_sets[0].sliders))
    mended = check(broken).fixed()
    close(points_of(mended)[1], points_of(sheet)[1])
