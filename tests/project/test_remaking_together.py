"""Making again, where it meets renaming, filters, exclusions, missing codes and landmark settings."""

from dataclasses import replace

import numpy as np
import pytest

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.project import edits
from gmdesk.project.project import Project
from gmdesk.project.project_file import open_project, save_project
from gmdesk.project.remaking import kept_as_they_are, made_again
from gmdesk.project.result import compute
from gmdesk.project.transforms.base import with_made_columns
from tests.project.test_remaking import FEMUR, again, edited, place, transformed, typed
from tests.support import close, example

FIRST = np.array([0])
WIDE = {"group": "observer", "specimen": "specimen", "where": "replicate == 1"}


@pytest.fixture
def two():
    return Project((example("simulated-remeasuring"), replace(example("simulated-remeasuring"), name="B", id="b")))


@pytest.fixture
def reopened(tmp_path):
    def through_a_file(project):
        save_project(project, tmp_path / "a.gmdesk")
        return open_project(tmp_path / "a.gmdesk")

    return through_a_file


def with_settings(project, at=0, which=0, **settings):
    sheet = project.sheets[at]
    return project.with_sheet(sheet.with_set(replace(sheet.landmark_sets[which], **settings)))


def sent(sheet, name, **options):
    analysis = analysis_class(name).configured(options)
    for each in compute(analysis, sheet).report.new_columns:
        sheet = with_made_columns(sheet, analysis, each)
    return Project((sheet,))


@pytest.mark.parametrize(
    ("name", "options"),
    [("append", {"other": "B"}), ("to-wide", {"columns": ["femur_length", "femur_head"], **WIDE}), ("transpose", {})],
)
def test_renaming_a_source_column_loses_nothing(two, name, options):
    project = edited(transformed(two, name, **options), 0, edits.rename_column, 4, "head")
    made = again(typed(again(typed(project, text="501")))).sheets[2]
    afresh = transformed(typed(two), name, **options).sheets[2]
    assert [(c.name, c.cells()) for c in made.with_row_names] == [(c.name, c.cells()) for c in afresh.with_row_names]


def test_a_column_that_would_go_and_a_row_that_would_return_are_named(two):
    project = transformed(two, "average", factors=["specimen"])
    again(typed(edited(project, 0, edits.remove_columns, [5])), "the column tibia_length")
    project = edited(project, 2, edits.remove_rows, FIRST)
    again(typed(project), "your deletion of 1 row")
    assert len(again(edited(project, 0, edits.remove_rows, np.arange(4))).sheets[2]) == 19


def test_exclusions_and_codes_that_came_from_the_source_leave_with_it(two, reopened):
    project = edited(edited(two, 1, edits.exclude_rows, FIRST), 0, edits.set_missing_codes, [3], [458])
    project = transformed(transformed(project, "append", other="B"), "to-wide", **FEMUR, **WIDE)
    project = edited(project, 2, edits.exclude_rows, np.array([5]))
    project = edited(project, 3, edits.set_missing_codes, [place(project.sheets[3], "A")], [458, -99])
    project = edited(reopened(project), 1, edits.exclude_rows, FIRST, False)
    project = again(edited(project, 0, edits.set_missing_codes, [3], []))
    assert np.flatnonzero(project.sheets[2].excluded).tolist() == [5]
    assert [project.sheets[3].column(name).missing_codes for name in "AB"] == [(-99,), ()]


def test_a_later_filter_of_the_second_sheet_is_not_applied(two):
    project = edited(transformed(two, "append", other="B"), 1, edits.set_filter, "observer == 'A'")
    assert not again(typed(project)).sheets[2].excluded.any()


def test_a_correction_in_a_column_of_the_filter_is_a_change(two):
    project = transformed(edited(two, 0, edits.set_filter, "observer == 'A'"), "z-score", **FEMUR)
    project = typed(project, "observer", "B")
    assert project.outdated
    assert np.isfinite(again(project).sheets[0].columns[-1].values).sum() == 39


def test_a_row_that_is_included_again_gets_its_value(two):
    project = transformed(edited(two, 0, edits.exclude_rows, FIRST), "log", **FEMUR)
    assert not project.outdated
    project = edited(project, 0, edits.exclude_rows, FIRST, False)
    close(again(project).sheets[0].columns[-1].values[0], np.log(458))
    assert not project.with_sheet(*kept_as_they_are(project.sheets)).outdated


def test_classes_whose_limits_move_stay_in_order(two):
    project = typed(transformed(two, "bin", column="femur_length", method="width"), text="300")
    names = again(project).sheets[0].columns[-1].groups.names
    assert (
        names
        == transformed(typed(two, text="300"), "bin", column="femur_length", method="width")
        .sheets[0]
        .columns[-1]
        .groups.names
    )


def test_sent_shapes_follow_the_landmarks_that_are_left_out(reopened):
    apes = example("ape-skulls")
    project = reopened(sent(apes.with_set(replace(apes.landmark_sets[0], names=tuple("abcdefgh"))), "procrustes"))
    project = with_settings(project, which=1, turns=1)
    for left_out, names in [((1,), "acdefgh"), ((2,), "abdefgh"), ((), "abcdefgh")]:
        project = again(with_settings(project, left_out=left_out))
        sheet = project.sheets[0]
        own, aligned = sheet.landmark_sets
        assert (aligned.name, aligned.names, aligned.turns) == ("aligned", tuple(names), 1)
        assert aligned.links == own.in_use.links
        assert sheet.by_id[aligned.column_ids[-1]].name == f"aligned_y{len(names)}"
        values = (gmdesk.run("pca", sheet, columns=[each.name]).tables["eigenvalues"] for each in (own, aligned))
        close(*(list(each["Eigenvalue"])[:5] for each in values), rtol=1e-5)
    again(with_settings(with_settings(project, which=1, links=((0, 7),)), left_out=(0,)), "your settings for 'aligned'")


def test_pairs_matter_only_to_what_was_made_of_them():
    sheet = example("simulated-crania")
    (a, b), (c, d), *rest = sheet.landmark_sets[0].pairs
    crossed = ((a, d), (c, b), *rest)
    assert with_settings(sent(sheet, "symmetry", permutations=99), pairs=crossed).outdated
    assert not with_settings(sent(sheet, "procrustes"), pairs=crossed).outdated


def test_a_curve_that_now_reaches_another_landmark_slides_towards_it(tmp_path):
    blocks = (f"LM=3\n0 0\n8 0\n4 -3\nCURVES=1\nPOINTS=3\n0 0\n4 {at}\n8 0\nID=s{at}\n" for at in (2, 3, 4))
    (path := tmp_path / "c.tps").write_text("".join(blocks))
    project = transformed(Project((gmdesk.read(path),)), "resample-curves", points=[2])
    assert project.sheets[1].landmark_sets[0].sliders[-1] == (3, 4, 1)
    for name, text in {"x2": "4", "y2": "-3", "x3": "8", "y3": "0"}.items():
        for row in range(3):
            project = typed(project, name, text, row)
    assert again(project).sheets[1].landmark_sets[0].sliders[-1] == (3, 4, 2)


def test_joined_shapes_keep_the_sizes_of_their_own_sheet():
    apes = example("ape-skulls")
    doubled = apes.with_columns(replace(c, numbers=2 * c.numbers) if c.id in apes.in_sets else c for c in apes.columns)
    other = replace(sent(doubled, "procrustes").sheets[0], name="B", id="b")
    joined = transformed(Project((apes, other)), "join", other="B").sheets[2]
    close(joined.numbers("aligned.size"), 2 * apes.numbers("landmarks.size"))


@pytest.mark.parametrize("by", ["femur_length", "femur_head", "humerus_length", "cranial_length", "replicate"])
def test_names_written_once_stay_with_their_rows_through_sorting(two, by):
    once = edited(two, 0, edits.clear_cells, [(np.flatnonzero(np.arange(80) % 4), [0])])
    project = edited(transformed(once, "average", factors=["specimen"]), 0, edits.sort_rows, [place(two.sheets[0], by)])
    made = again(typed(project, "nasal_breadth", "30")).sheets[2]
    close(made.column("femur_length").values, project.sheets[2].column("femur_length").values)


def test_a_column_that_took_the_name_of_its_source_is_not_made_of_itself(two):
    project = edited(transformed(two, "formula", formula="femur_length / femur_head"), 0, edits.remove_columns, [3])
    project = edited(project, 0, edits.rename_column, len(project.sheets[0].columns) - 1, "femur_length")
    assert not project.outdated
    with pytest.raises(InputError, match="'femur_length' that it read was deleted"):
        made_again(typed(project, "femur_head", "50").sheets)


def test_minus_nine_among_scores_is_not_averaged_unasked(two):
    project = typed(transformed(two, "average", factors=["specimen"]), "mastoid_score", "-9")
    traits = typed(typed(transformed(two, "formula", formula="mastoid_score > 2", name="t"), "t", "-9"), "t", "-9", 7)
    with pytest.raises(InputError, match="Check -9 in t"):
        transformed(traits, "average", factors=["specimen"])
    with pytest.raises(InputError, match=r"Check -9 in mastoid_score.*Settle that in its source"):
        made_again(project.sheets)


def test_text_typed_into_an_empty_made_number_cell_is_asked_about(two):
    project = transformed(typed(two, text=""), "log", **FEMUR)
    again(typed(typed(project, "ln femur_length", "broken"), row=1), "what you changed in ln femur_length")


def test_a_column_that_becomes_numbers_gets_its_mean(two):
    project = transformed(edited(two, 0, edits.set_kind, [3], "group"), "average", factors=["specimen"])
    project = edited(project, 0, edits.set_kind, [3], "number")
    close(again(project).sheets[2].column("femur_length").values[0], two.sheets[0].columns[3].values[:4].mean())


def test_a_specimen_that_leaves_as_a_column_leaves_the_next_sheet_too(two):
    project = transformed(transformed(two, "transpose"), "transpose", 2)
    assert len(again(edited(project, 0, edits.exclude_rows, FIRST), "the column 1 ").sheets[3]) == 79


def test_rows_without_names_keep_their_numbers_through_sorting(two):
    project = transformed(two, "to-long", columns=["femur_length", "femur_head"])
    project = transformed(project, "to-wide", 2, columns=["value"], group="variable")
    made = again(typed(edited(project, 0, edits.sort_rows, [3]), "nasal_breadth", "30")).sheets[3]
    close(made.column("femur_length").values, project.sheets[3].column("femur_length").values)


def test_groups_from_ids_keep_their_columns_when_another_part_appears(two):
    names = Column.of_texts("", "text", [f"{'PG'[row % 2]}_a_{row}" for row in range(80)])
    project = transformed(edited(two, 0, edits.set_row_names, 0, names), "split-ids")
    project = edited(project, 0, edits.set_row_names, 0, Column.of_texts("", "text", ["P_b_0"]))
    assert [each.name for each in again(project).sheets[0].columns[-2:]] == ["part 1", "part 2"]


def test_renaming_an_appended_sheet_leaves_its_group(two):
    project = transformed(transformed(two, "append", other="B"), "recode", 2, column="source", to=["B=second"])
    project = project.with_sheet(replace(project.sheets[1], name="C"))
    assert again(typed(project)).sheets[2].column("source recoded").text(80) == "second"
