"""From a selection or a search to a dialog that means what the user meant."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from gmdesk.analyses.catalogue import entries
from gmdesk.export.methods import methods_paragraph
from gmdesk.gui.help.commands import HelpCommands
from gmdesk.gui.menus import plain_text
from gmdesk.project.transforms import IDS, transform_class


def table(rows):
    return "length\tsex\tdose\n" + "".join(
        f"{100 + n * 7 % 31}\t{1 + n % 2}\t{(0.5, 1, 2)[n % 3]}\n" for n in range(rows)
    )


def found(app, typed):
    app.window.search.textEdited.emit(typed)
    return [plain_text(each.action.text()) for each in app.window.search.matches]


def prefilled(app, name):
    dialog = app.open_dialog(name)
    values = dialog.form.values()
    dialog.reject()
    return values


def test_a_selection_stays_behind_on_its_sheet(app):
    app.paste(table(12))
    app.select_columns("length", "sex")
    app.window.files.open_example("egyptian-skulls")
    assert app.grid.selection().is_one_cell
    assert app.run("manova").result.rows_used == 150


def test_whole_columns_stay_whole_when_the_sheet_grows(app):
    app.paste(table(200))
    app.select_columns("length", "sex")
    long = app.sheet
    app.window.workspace.edit("Shorten", lambda sheet: sheet.take(np.arange(12)))
    app.document.undo()
    assert app.sheet is long
    assert app.grid.has_whole_columns()
    assert not prefilled(app, "summary")["rows"]


def test_outliers_that_a_result_points_out_are_not_the_next_sample(app):
    app.paste("x\n" + "".join(f"{value}\n" for value in [*range(40), 500, 600, 700]))
    app.run("outliers")
    assert len(app.grid.selection().rows) == 3
    assert not prefilled(app, "summary")["rows"]
    app.grid.select_block(0, 0, 9, 0)
    assert app.run("summary").result.rows_used == 10


def test_codes_are_taken_for_groups_where_groups_are_lacking(app):
    app.paste(table(36))
    values = prefilled(app, "anova-two-way")
    assert (values["columns"], values["factors"]) == (("length",), ("sex", "dose"))
    app.select_columns("length", "sex")
    for name in ("t-test", "mann-whitney", "permutation-test", "anova", "lda"):
        values = prefilled(app, name)
        assert (values["columns"], values["group"]) == (("length",), "sex"), name
    app.select_columns("length", "dose")
    values = prefilled(app, "regression")
    assert (values["x"], values["y"], values["group"]) == ("length", "dose", None)


def test_like_analyses_start_on_the_same_samples(app):
    app.window.files.open_example("simulated-cemetery")
    groups = [column.name for column in app.sheet.columns if column.kind == "group"]
    assert prefilled(app, "qda")["group"] == groups[0] != "population"
    levels = app.sheet.column("population").groups.names[:0:-1][:2]
    app.run("t-test", columns=("tibia_length",), group="population", levels=levels)
    for name in ("t-test", "mann-whitney", "permutation-test"):
        values = prefilled(app, name)
        assert (values["columns"], values["group"], values["levels"]) == (
            ("tibia_length",),
            "population",
            tuple(levels),
        )
    assert len(prefilled(app, "lda")["columns"]) > 2
    assert prefilled(app, "t-paired")["group"] is prefilled(app, "regression")["group"] is None
    columns = ("cranial_length", "cranial_breadth")
    app.run("lda", columns=columns)
    values = prefilled(app, "qda")
    assert (values["columns"], values["group"]) == (columns, "population")
    app.select_columns("femur_length", "sex")
    values = prefilled(app, "mann-whitney")
    assert (values["columns"], values["group"]) == (("femur_length",), "sex")


def test_pairs_are_handed_on_only_to_paired_tests(app):
    app.window.files.open_example("simulated-cemetery")
    columns = ("tibia_length", "humerus_length")
    app.run("t-paired", columns=columns)
    assert prefilled(app, "wilcoxon")["columns"] == columns
    assert prefilled(app, "permutation-test")["columns"] != columns
    app.run("permutation-test", columns=columns, group=None, paired=True)
    assert prefilled(app, "t-test")["columns"] != columns


def test_arrowing_x_past_y_leaves_y_as_it_was(app):
    app.window.files.open_example("trees")
    form = app.open_dialog("regression").form
    seen = []
    for _ in range(2):
        app.qtbot.keyClick(form.editors["x"].widget, Qt.Key.Key_Down)
        seen.append((form.values()["x"], form.values()["y"]))
    assert seen == [("Height", "Girth"), ("Volume", "Height")]


def test_the_lines_above_a_pasted_table_are_named_in_sentences(app):
    app.paste("Survey 2026\t\t\n\t\t\nid\tmass\tage\n\t(kg)\t\n1\t61\t20\n2\t72\t31\n3\t80\t25\n")
    assert app.banner.text == "Not read as data: Survey 2026. Not read as data: (kg)."


def test_the_signed_rank_dialog_leads_independent_groups_to_mann_whitney(app):
    app.window.files.open_example("simulated-cemetery")
    app.select_columns("femur_length", "sex")
    said = app.open_dialog("wilcoxon").problem.text
    assert "Mann-Whitney" in said
    assert said.endswith("leave 'Paired' unticked.")


def test_stature_finds_the_sheet_of_unknowns_and_doubts_a_calculated_reference(app):
    app.paste(
        "femur\tstature\n" + "".join(f"{400 + 7 * n}\t{round(61.4 + 0.238 * (400 + 7 * n))}\n" for n in range(15))
    )
    QApplication.clipboard().setText("grave\tfemur\nA\t431\nB\t455\n")
    app.command("Paste as a new sheet")
    app.wait()
    app.command("Previous sheet")
    result = app.run("estimate").result
    assert result.analysis.unknowns == "Pasted"
    assert "far too narrow" in result.report.notes[0]
    assert "except for" not in methods_paragraph(result, ".")
    app.window.files.open_example("simulated-cemetery")
    result = app.run("estimate").result
    assert result.analysis.unknowns is None
    assert not any("too narrow" in note for note in result.report.notes)


def test_a_running_number_is_ticked_only_if_it_is_selected(app):
    app.paste("č.\tsex\ta\tb\n" + "".join(f"{n + 1}\t{'FM'[n // 10]}\t{n * 7 % 11}\t{n * 5 % 13}\n" for n in range(20)))
    assert prefilled(app, "lda")["columns"] == ("a", "b")
    assert prefilled(app, "t-test")["columns"] == ("a",)
    app.select_columns("č.", "a")
    assert prefilled(app, "correlation")["columns"] == ("č.", "a")


def test_two_columns_of_scores_stay_two_samples(app):
    app.paste("left\tright\n" + "".join(f"{n % 3}\t{n % 4}\n" for n in range(24)))
    values = prefilled(app, "mann-whitney")
    assert (values["columns"], values["group"]) == (("left", "right"), None)


@pytest.mark.parametrize("name", ["t-test", "mann-whitney", "permutation-test", "anova", "z-test", "bootstrap"])
def test_samples_side_by_side_are_counted_by_their_values(app, name):
    app.paste("a\tb\n1\t4\n2\t6\n4\t5\n3\t9\n7\t\n5\t\n")
    view = app.run(name)
    assert view.rows_label.text() == "10 values in 2 samples"
    methods = methods_paragraph(view.result)
    assert "samples a (n = 6) and b (n = 4)." in methods
    assert "missing" not in methods


def test_the_search_finds_every_analysis_transform_and_command(app):
    for owner in [*(entry.load() for entry in entries().values()), *map(transform_class, IDS)]:
        assert owner.title in found(app, owner.id())[:2]
    for owner in map(transform_class, IDS):
        assert all(owner.title in found(app, word) for word in owner.synonyms)
    for typed, first in {
        "edit landmarks": "Edit landmarks",
        "manual": "Manual",
        "replay": "Run all results again",
        "delete rows": "Remove rows",
        "egypt": "Egyptian skulls",
        "mean": "Summary statistics",
        "sort": "Sort ascending",
    }.items():
        assert found(app, typed)[0] == first
    assert found(app, "export")[:2] == ["Export the sheet", "Export the figure"]
    assert "Undo" not in found(app, "undo")  # there is nothing to undo
    assert not found(app, "zzz")


def test_the_search_tells_the_two_wilcoxon_tests_apart(app):
    found(app, "wilcoxon")
    paired, unpaired = (each.line("wilcoxon") for each in app.window.search.matches[:2])
    assert "Paired samples" in paired
    assert "Wilcoxon" in unpaired
    assert "Two samples" in unpaired


def test_the_search_runs_what_it_found_and_gives_the_keys_back(app):
    search = app.window.search
    app.command("Find an analysis or command")
    app.qtbot.keyClicks(search, "cherry\r")
    assert len(app.sheet) == 31
    app.qtbot.keyClicks(search, "z-score\r")
    app.accept(app.fill())
    app.wait()
    assert len(app.sheet.columns) == 6
    app.command("Find an analysis or command")
    app.qtbot.keyClick(search, Qt.Key.Key_Escape)
    assert app.window.focusWidget() is app.grid
    app.qtbot.keyClicks(search, "manual\r")
    assert HelpCommands.window.isVisible()
    HelpCommands.window.close()


def test_another_table_does_not_replace_the_data_unasked(app):
    app.paste(table(6))
    first, other = app.sheet, "site\tmass\n" + "".join(f"{'ab'[n % 2]}\t{n}.5\n" for n in range(9))
    app.paste(other)
    assert app.sheet is first
    app.answer("new sheet")
    assert app.document.project.sheets[0] is first
    assert [column.name for column in app.sheet.columns] == ["site", "mass"]
    app.command("Previous sheet")
    app.paste(other)
    app.answer("Replace")
    assert [(column.name, column.kind) for column in app.sheet.columns[:2]] == [("site", "group"), ("mass", "number")]


def test_the_result_menu_acts_on_the_result_that_is_shown(app):
    app.command("Delete result")
    assert "no result" in app.banner.text
    app.paste(table(12))
    first, second = (app.run(name).result for name in ("summary", "histogram"))
    app.command("Next result")
    app.command("Run again")
    app.wait()
    again, untouched = app.document.project.results
    assert (again.id, again is first, untouched is second) == (first.id, False, True)
    app.command("Export the figure")
    app.dialog().reject()
    app.command("Delete result")
    assert app.document.project.results == (second,)
