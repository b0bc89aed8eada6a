"""What must hold for every analysis, tried on the example that it names."""

import json
import pickle
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from gmdesk import analyses
from gmdesk.analyses.catalogue import MENUS, analysis_class, entries, search
from gmdesk.cli import main
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError, flag
from gmdesk.core.marks import Guide
from gmdesk.core.options import Choice, Flag, Pick
from gmdesk.core.rounding import sentence
from gmdesk.core.sheet import Sheet
from gmdesk.export.data import as_frame, as_json
from gmdesk.export.text import for_terminal
from gmdesk.formats.writing import write_file
from gmdesk.project.project import Project
from gmdesk.project.project_file import open_project, save_project
from gmdesk.project.result import compute, needed_part
from tests.support import example

every = pytest.mark.parametrize("name", entries())
with_data = pytest.mark.parametrize("name", [name for name in entries() if analysis_class(name).example[0]])


@cache
def setting(name):
    data, options = analysis_class(name).example
    return analysis_class(name).configured(options), example(data) if data else Sheet.of("No data")


@cache
def result_of(name):
    return compute(*setting(name))


def with_numbers(sheet, change):
    return sheet.with_columns(
        replace(c, numbers=np.array(change(c), dtype=float), codes=0 * c.codes) if c.kind == "number" else c
        for c in sheet.columns
    )


def is_sound(result):
    """No NaN in a sentence, no table of nothing but NaN, and figures that draw."""
    json.dumps(as_json(result), allow_nan=False)
    assert for_terminal(result)
    for finding in result.report.findings:
        used = [value for key, value in finding.values.items() if re.search(rf"{{{key}[:}}]", finding.template)]
        assert not any(value != value for value in used), sentence(finding)
    for table in result.report.tables:
        numbers = [field.values for field in table.fields if field.form != "text"]
        assert not (len(table) and numbers and np.isnan(numbers).all()), table.key
        assert len(as_frame(table)) == len(table)
    for plot in result.report.plots:
        assert np.isfinite(plot.draw().spans()).all(), plot.key
    return True


def test_every_file_is_in_its_menu():
    files = (path for menu in MENUS for path in (Path(analyses.__file__).parent / menu.lower()).glob("[!_]*.py"))
    assert {path.stem.replace("_", "-") for path in files} == set(entries())


@every
def test_it_describes_itself_and_can_be_found(name):
    analysis = analysis_class(name)
    assert analysis.id() == name
    assert analysis.purpose().endswith((".", "?"))
    assert search(name)[0].id == name
    assert all(
        name in [entry.id for entry in search(word)] for word in (analysis.title.split(" (")[0], *analysis.synonyms)
    )


@every
def test_the_report_is_whole(name):
    report = result_of(name).report
    assert report.findings
    assert report.plots
    assert report.tables
    for parts in (report.plots, report.tables):
        assert len({part.key for part in parts}) == len(parts)
    assert is_sound(result_of(name))


@every
def test_the_recipe_survives_json_and_gives_the_same_result_in_a_worker(name):
    analysis, sheet = setting(name)
    again = type(analysis).configured(json.loads(json.dumps(analysis.options())))
    assert again.options() == analysis.options()
    again, part = pickle.loads(pickle.dumps((again, needed_part(again, sheet))))
    result = pickle.loads(pickle.dumps(compute(again, part)))
    assert as_json(result) == as_json(result_of(name))
    assert not result.is_stale(sheet)


@every
def test_the_command_line_gives_what_python_gives(name, tmp_path, capsys):
    analysis, sheet = setting(name)
    arguments = ["run", name, "--json"]
    if any(each.sliders or each.pairs or each.modules for each in sheet.landmark_sets):  # CSV has no place for them
        save_project(Project((sheet,)), tmp_path / "data.gmdesk")
        arguments.append(str(tmp_path / "data.gmdesk"))
    elif not sheet.is_empty:
        write_file(sheet, tmp_path / "data.csv")
        arguments.append(str(tmp_path / "data.csv"))
        sheet = sheet.with_columns(replace(column, levels=()) for column in sheet.columns)
    for option, value in type(analysis).example[1].items():
        if isinstance(value, bool):
            arguments.append(flag(option if value else f"no_{option}"))
        else:
            arguments += [flag(option), *map(str, value if isinstance(value, list | tuple) else [value])]
    assert main(arguments) == 0
    assert json.loads(capsys.readouterr().out) == json.loads(json.dumps(as_json(compute(analysis, sheet))))


@every
def test_every_choice_and_flag_works_or_is_refused(name):
    analysis, sheet = setting(name)
    if "permutations" in analysis.declared() and analysis.permutations:
        analysis = analysis.changed(permutations=19)
    for option in analysis.declared().values():
        kind = option.kind
        for value in kind.choices if isinstance(kind, Choice) else (True, False) * isinstance(kind, Flag):
            if value != getattr(analysis, option.name) and analysis.applies(option.name):
                try:
                    assert is_sound(compute(analysis.changed(**{option.name: value}), sheet))
                except InputError as error:
                    assert str(error).endswith((".", "?"))  # noqa: PT017


@every
def test_every_figure_draws_in_every_style(name):
    for plot in result_of(name).report.plots:
        for option in plot.declared().values():
            kind, values = option.kind, ()
            if isinstance(kind, Flag | Choice):
                values = kind.choices if isinstance(kind, Choice) else (True, False)
            elif isinstance(kind, Pick):
                values = range(len(getattr(plot, kind.among)))[-2:]
            for value in values:
                figure = plot.changed(**{option.name: value}).draw()
                assert any(not isinstance(mark, Guide) for mark in figure.marks)
                assert np.isfinite(figure.spans()).all()


@with_data
def test_a_row_without_values_equals_a_deleted_row(name):
    analysis, sheet = setting(name)
    order = np.append(np.arange(len(sheet)), -1)
    padded = compute(analysis, sheet.take(order))
    if analysis.gaps == "kept":
        assert is_sound(padded)
        return
    ours, theirs = as_json(padded), as_json(result_of(name))
    assert (ours["findings"], ours["rows_used"]) == (theirs["findings"], theirs["rows_used"])
    assert sum(len(each.ids) for each in padded.left_out) == sum(len(each.ids) for each in result_of(name).left_out) + 1


def scale_free(result):
    """The p-values and shares, which neither the unit nor the order of the rows may change."""
    fields = (field for table in result.report.tables for field in table.fields if field.form in ("p", "share"))
    return np.concatenate([[], *(np.sort(field.values) for field in fields)])


def free_of(influence):
    classes = [each for each in map(analysis_class, entries()) if each.example[0] and influence not in each.depends_on]
    return [each.id() for each in classes if influence == "unit" or "seed" not in each.declared()]


@pytest.mark.parametrize("name", free_of("order"))
def test_the_order_of_rows_changes_nothing(name):
    analysis, sheet = setting(name)
    shuffled = compute(analysis, sheet.take(np.random.default_rng(1).permutation(len(sheet))))
    np.testing.assert_allclose(scale_free(shuffled), scale_free(result_of(name)), rtol=1e-5, atol=1e-9)
    assert list(map(sentence, shuffled.report.findings)) == list(map(sentence, result_of(name).report.findings))


@pytest.mark.parametrize("name", free_of("unit"))
def test_the_unit_changes_nothing(name):
    analysis, sheet = setting(name)
    condition = analysis.where or ""  # its numbers are in the old unit
    small = compute(analysis, with_numbers(sheet, lambda c: c.numbers / (1 if f"{c.name} ==" in condition else 2**20)))
    assert small.rows_used == result_of(name).rows_used
    np.testing.assert_allclose(scale_free(small), scale_free(result_of(name)), rtol=1e-5, atol=1e-9)


def one_group(sheet):
    return sheet.with_columns(
        Column.of_texts(c.name, "group", ["only"] * len(sheet)) if c.kind == "group" else c for c in sheet.columns
    )


def one_constant(sheet):
    first = next(column for column in sheet.columns if column.kind == "number")
    return with_numbers(sheet, lambda column: np.full(len(sheet), 0.1) if column is first else column.numbers)


DEGENERATE = {
    "no rows": lambda sheet: sheet.take(np.arange(0)),
    "one row": lambda sheet: sheet.take(np.arange(1)),
    "two rows": lambda sheet: sheet.take(np.array([0, len(sheet) - 1])),
    "four rows": lambda sheet: sheet.take(np.array([0, 1, len(sheet) - 2, len(sheet) - 1])),
    "a group of one": lambda sheet: sheet.take(np.array([*range(8), len(sheet) - 1])),
    "one group": one_group,
    "a constant column": one_constant,
    "all constant": lambda sheet: with_numbers(sheet, lambda column: np.full(len(sheet), column.numbers[0])),
    "all zero": lambda sheet: with_numbers(sheet, lambda column: np.zeros(len(sheet))),
    "all missing": lambda sheet: with_numbers(sheet, lambda column: np.full(len(sheet), np.nan)),
    "equal columns": lambda sheet: with_numbers(sheet, lambda column: np.arange(len(sheet)) % 7 + 1),
    "text for numbers": lambda sheet: sheet.with_columns(replace(column, kind="text") for column in sheet.columns),
}


@with_data
@pytest.mark.parametrize("damage", DEGENERATE)
def test_degenerate_data_get_a_sentence_or_a_sound_result(name, damage):
    analysis, sheet = setting(name)
    if "permutations" in analysis.declared() and analysis.permutations:
        analysis = analysis.changed(permutations=19)
    try:
        result = compute(analysis, DEGENERATE[damage](sheet))
    except InputError as error:
        assert re.fullmatch(r"[^\n]{20,300}[.?]", str(error))  # noqa: PT017
    else:
        assert is_sound(result)


@every
def test_the_result_comes_back_from_a_project_file(name, tmp_path):
    save_project(Project((setting(name)[1],), (result_of(name),)), tmp_path / "a.gmdesk")
    project = open_project(tmp_path / "a.gmdesk")
    (result,) = project.results
    assert as_json(result) == as_json(result_of(name))
    assert not project.is_stale(result)
    for ours, theirs in zip(result.report.plots, result_of(name).report.plots, strict=True):
        assert (ours.options(), ours.draw().spans()) == (theirs.options(), theirs.draw().spans())
