"""Made sheets and columns, once their sources are corrected."""

from dataclasses import replace

import numpy as np
import pytest

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.core import snapshot
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Level
from gmdesk.project import edits
from gmdesk.project.project import Project
from gmdesk.project.project_file import open_project, save_project
from gmdesk.project.remaking import kept_as_they_are, made_again
from gmdesk.project.replay import replay
from gmdesk.project.result import compute
from gmdesk.project.transforms import transform_class
from gmdesk.project.transforms.base import outcome, with_made_columns
from tests.support import close, example

FEMUR = {"columns": ["femur_length"]}


def transformed(project, name, at=0, /, **options):
    transform, sheet = transform_class(name).configured(options), project.sheets[at]
    return project.with_sheet(outcome(sheet, transform, transform.make(sheet, project.other_sheet(transform))))


def edited(project, at, edit, *arguments):
    return project.with_sheet(edit(project.sheets[at], *arguments))


def place(sheet, name):
    return sheet.columns.index(sheet.column(name))


def typed(project, name="femur_length", text="500", row=0, at=0):
    return edited(project, at, edits.set_cell, row, place(project.sheets[at], name), text)


def again(project, losing=""):
    sheets, losses, _ = made_again(project.sheets)
    assert losing in " ".join(losses) if losing else not losses
    for sheet in sheets:
        project = project.with_sheet(sheet)
    assert not project.outdated
    return project


def with_result(project, name, at, **options):
    return project.with_result(compute(analysis_class(name).configured(options), project.sheets[at]))


@pytest.fixture
def raw():
    return Project((example("simulated-remeasuring"),))


@pytest.fixture
def averaged(raw):
    return transformed(raw, "average", factors=["specimen"])


def test_a_correction_reaches_the_mean_and_what_was_made_of_it(averaged):
    project = transformed(averaged, "formula", 1, formula="femur_length / 10", name="cm")
    project = with_result(project, "pca", 1, columns=["cm", "tibia_length"])
    assert not project.outdated
    project = typed(project)
    assert "made before a change to femur_length in" in project.outdated_behind(project.results[0])
    assert len(project.outdated[project.sheets[1].id]) == 2
    assert "is out of date" in replay(project)[1][0]
    mended = again(project)
    close(mended.sheets[1].column("cm").values[0], (500 + 459 + 459 + 458) / 40)
    assert list(mended.sheets[1].by_id) == list(project.sheets[1].by_id)
    assert mended.is_stale(mended.results[0])
    close(again(typed(mended, text="400")).sheets[1].column("cm").values[0], (400 + 459 + 459 + 458) / 40)


def test_only_results_that_read_the_made_column_are_warned(raw):
    project = transformed(raw, "formula", formula="femur_length / 10", name="cm")
    project = with_result(project, "pca", 0, columns=["cm", "tibia_length"])
    project = typed(with_result(project, "pca", 0, columns=["femur_length", "tibia_length"]))
    assert [bool(project.outdated_behind(each)) for each in project.results] == [True, False]


@pytest.mark.parametrize("name", ["log", "z-score", "average"])
def test_what_changes_no_data_outdates_nothing(raw, name):
    project = transformed(raw, name, **({"factors": ["specimen"]} if name == "average" else FEMUR))
    project = typed(typed(project), text="458")
    project = edited(project, 0, edits.rename_column, 3, "F1")
    project = edited(project, 0, edits.sort_rows, [4])
    project = edited(project, 0, edits.insert_rows, 3, 2)
    project = edited(project, 0, edits.set_filter, "observer == 'A'")
    project = edited(project, 0, edits.set_levels, 1, [Level.nth(0, "B"), Level.nth(1, "A")])
    project = transformed(project, "rank", columns=["tibia_length"])
    project = edited(project, 0, edits.remove_columns, [5])
    assert not project.outdated
    made = again(typed(project, "F1", "900"), "the column tibia_length" * (name == "average")).sheets[-1]
    assert np.isfinite(made.columns[-2].values).sum() == (20 if name == "average" else 80)  # not by the new filter


@pytest.mark.parametrize("edit", [edits.exclude_rows, edits.remove_rows])
def test_losing_a_row_matters_only_where_rows_depend_on_each_other(raw, averaged, edit):
    row = np.array([0])
    logs = edited(transformed(raw, "log", **FEMUR), 0, edit, row)
    assert not logs.outdated
    again(typed(logs, row=1))
    scores = edited(transformed(raw, "z-score", **FEMUR), 0, edit, row)
    assert scores.outdated
    close(np.nanstd(again(scores).sheets[0].columns[-1].values, ddof=1), 1)
    close(again(edited(averaged, 0, edit, row)).sheets[1].column("femur_length").values[0], (459 + 459 + 458) / 3)


def test_swapped_cells_and_declared_codes_are_changes(averaged):
    assert typed(typed(averaged, text="459"), text="458", row=1).outdated
    assert edited(averaged, 0, edits.set_missing_codes, [3], [458]).outdated


def test_the_users_work_on_a_made_sheet_stays_with_its_rows(averaged):
    project = edited(averaged, 1, edits.set_cell, 4, len(averaged.sheets[1].columns), "broken")
    project = edited(project, 1, edits.exclude_rows, np.array([6]))
    project = edited(project, 1, edits.rename_column, place(project.sheets[1], "femur_length"), "F1")
    project = edited(project, 1, edits.remove_columns, [place(project.sheets[1], "femur_head")])
    project = edited(project, 1, edits.sort_rows, [], True)
    made = again(typed(project, "specimen", "S00")).sheets[1]
    names = made.row_names.cells()
    assert (names[0], names[-2:]) == ("S20", ["S01", "S00"])
    assert names[made.columns[-1].cells().index("broken")] == "S05"
    assert made.names_of(np.flatnonzero(made.excluded)) == ("S07",)
    assert "femur_head" not in made.by_name
    close(made.column("F1").values[-2:], [(459 + 459 + 458) / 3, 458])


def test_edited_cells_are_named_before_they_are_lost(raw, averaged):
    again(typed(typed(averaged, "tibia_length", at=1)), "what you changed in tibia_length")
    logs = transformed(raw, "log", **FEMUR)
    again(typed(typed(logs, logs.sheets[0].columns[-1].name, row=5)), "what you changed in")


def test_rows_without_names_are_matched_only_while_their_order_stands(raw):
    project = transformed(raw, "to-long", columns=["femur_length", "tibia_length"])
    project = edited(edited(project, 1, edits.exclude_rows, np.array([7])), 1, edits.sort_rows, [0], True)
    made = again(typed(again(typed(project)), text="501")).sheets[1]
    assert made.row_ids[made.excluded].tolist() == [8]
    assert made.column("value").values[made.row_ids == 1] == 501
    made = again(typed(edited(project, 0, edits.sort_rows, [3])), "1 row").sheets[1]
    assert not made.excluded.any()


def test_a_join_follows_its_other_sheet_and_keeps_its_landmark_settings():
    apes = example("ape-skulls")
    shapes = apes.with_columns(each for each in apes.columns if each.id in apes.in_sets)
    table = replace(apes.with_columns(each for each in apes.columns if each.id not in apes.in_sets), name="T", id="t")
    project = transformed(Project((shapes, table)), "join", other="T")
    joined = project.sheets[2]
    project = project.with_sheet(joined.with_set(replace(joined.landmark_sets[0], links=((0, 5),))))
    made = again(typed(project, "sex", "X", at=1)).sheets[2]
    assert (made.column("sex").text(0), made.landmark_sets[0].links) == ("X", ((0, 5),))


@pytest.mark.parametrize(("name", "options"), [("pca", {"columns": ["landmarks"]}), ("procrustes", {})])
def test_what_a_result_sent_to_the_sheet_follows_too(name, options):
    analysis, sheet = analysis_class(name).configured(options), example("ape-skulls")
    sent = compute(analysis, sheet).report.new_columns
    for each in sent:
        sheet = with_made_columns(sheet, analysis, each)
    project = typed(Project((sheet,)), "x1", "70")
    made = again(project).sheets[0]
    expected = [column.values for each in compute(analysis, made).report.new_columns for column in each.columns]
    close([column.values for column in made.columns[-len(expected) :]], expected)
    assert [each.name for each in made.landmark_sets] == [each.name for each in sheet.landmark_sets]


def test_keeping_holds_until_the_next_change(averaged):
    project = typed(averaged)
    project = project.with_sheet(*kept_as_they_are(project.sheets))
    assert not project.outdated
    assert project.sheets[1].columns == averaged.sheets[1].columns
    assert typed(project, text="501").outdated


def test_a_transform_that_now_fails_says_why(raw):
    with pytest.raises(InputError, match=r"cannot be done again.*above zero"):
        made_again(typed(transformed(raw, "log", **FEMUR), text="-3").sheets)


def test_a_saved_project_remembers_and_tells_scripts(averaged, tmp_path):
    save_project(averaged, path := tmp_path / "a.gmdesk")
    opened = open_project(path)
    assert not opened.outdated
    save_project(typed(opened), path)
    again(open_project(path))
    assert "Out of date" in gmdesk.read(path, sheet=averaged.sheets[1].name).notices[-1]


def test_an_edit_reads_only_its_own_column_again(averaged, monkeypatch):
    assert not averaged.outdated
    read, cells = [], snapshot._cells
    monkeypatch.setattr(snapshot, "_cells", lambda column: (read.append(column.name), cells(column))[1])
    assert typed(averaged).outdated
    assert read == ["femur_length"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("to-wide", {**FEMUR, "group": "observer", "specimen": "specimen", "where": "replicate == 1"}),
        ("to-long", {"columns": ["femur_length", "tibia_length"]}),
        ("transpose", {}),
        ("append", {"other": "More"}),
        ("average", {"factors": ["specimen"], "scores": "median"}),
        ("impute", {"columns": ["femur_length", "tibia_length"]}),
        ("bin", {"column": "femur_length", "breaks": [470]}),
        ("remove-size", {"columns": ["femur_length", "tibia_length"]}),
    ],
)
def test_made_again_equals_made_afresh(raw, name, options):
    raw = raw.with_sheet(replace(example("simulated-remeasuring"), name="More", id="more"))
    at = -1 if transform_class(name).makes_sheet else 0
    made = again(typed(transformed(raw, name, **options))).sheets[at]
    afresh = transformed(typed(raw), name, **options).sheets[at]
    assert [(c.name, c.cells()) for c in made.with_row_names] == [(c.name, c.cells()) for c in afresh.with_row_names]
