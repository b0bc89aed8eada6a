"""Random edits after one or two transforms, against running those afresh on sheets that had the same edits."""

import random
from dataclasses import replace

import numpy as np
import pytest

from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import LandmarkSet
from gmdesk.core.sheet import Sheet
from gmdesk.project import edits
from gmdesk.project.project import Project
from gmdesk.project.project_file import open_project, save_project
from gmdesk.project.remaking import kept_as_they_are, made_again, with_sources
from gmdesk.project.transforms import IDS, transform_class
from tests.project.test_remaking import edited, transformed

ROWS, RENAMED, NOTE, TYPED = 12, "_renamed", "note", ("777", "broken")
EDITS = (
    "type", "type", "type", "sort", "insert", "delete", "exclude", "include", "filter", "rename", "title", "kind",
    "codes", "levels", "drop", "save", "name", "notes", "notes", "made", "made", "keep", "mark",
)  # fmt: skip


def source(name, rng, named, curves):
    def numbers(title, mean, gaps=()):
        values = np.round([rng.gauss(mean, 1) for _ in range(ROWS)], 3)
        values[list(gaps)] = np.nan
        return Column.of_numbers(title, values)

    tags = [f"{'PG'[row % 2]}_{row // 2 % 3}_{row + 6 * (name == 'B')}" for row in range(ROWS)]
    columns = [
        Column.of_texts("tag", "text", tags),
        Column.of_texts("who", "group", [f"{name}{row // 2}" for row in range(ROWS)]),
        Column.of_texts("side", "group", ["L", "R"] * (ROWS // 2)),
        Column.of_texts("site", "group", [str(1 + row // 4) for row in range(ROWS)]),
        numbers("a", 20), numbers("b", 30, [3]), numbers("c", 40),
    ]  # fmt: skip
    sets = []
    for title, role, points in [("", "landmarks", (0, 0, 80, 0, 40, -30)), ("curve1_", "curve", (0, 0, 40, 30, 80, 0))]:
        own = [numbers(f"{title}{'xy'[at % 2]}{at // 2 + 1}", mean) for at, mean in enumerate(points)] * curves
        sets += [LandmarkSet(title[:-1] or "landmarks", 2, tuple(each.id for each in own), role=role)] * curves
        columns += own
    return Sheet.of(name, columns, Column.of_texts("id", "text", tags) if named else None, sets)


def options_for(name, sheet, rng):
    """They prefer the last columns, which the transform before made."""
    free = [each for each in sheet.columns if each.id not in sheet.in_sets]
    numbers = [each.name for each in free if each.kind == "number"][-3:] or ["a"]
    groups = [each.name for each in free if each.kind == "group"] or ["site"]
    one, group, within = numbers[-1], groups[-1], rng.choice([None, groups[-1]])
    known = sheet.by_name[group].groups.names if group in sheet.by_name else ()
    by_number = [{"rows": "2-9"}] * (sheet.origin is None)  # a fresh sheet numbers its rows anew
    rows = rng.choice([{}] * 6 + [{"where": f"`{numbers[0]}` > 19.5"}, *by_number])
    return (
        rows
        | {
            "z-score": {"columns": numbers, "group": within},
            "centre": {"columns": numbers, "group": within},
            "rank": {"columns": numbers, "group": within},
            "log": {"columns": numbers, "add": 5},
            "box-cox": {"columns": [one], "power": 0.5},  # the best power varies in its last digit with the rows' order
            "row-percentage": {"columns": numbers},
            "remove-size": {"columns": numbers, "method": rng.choice(["ratios", "residuals", "burnaby"])},
            "formula": {"formula": rng.choice([f"`{one}` / `{numbers[0]}`", f"`{group}` == '2'"]), "name": "f"},
            "recode": {"column": group, "to": [f"{each}=new" for each in known[:1]]},
            "bin": {"column": one, "method": rng.choice(["breaks", "width", "count"]), "breaks": [0, 40]},
            "combine-groups": {"factors": groups[-2:]},
            "split-ids": {"column": rng.choice([None, "tag"]), "parts": [1, 2]},
            "impute": {"columns": numbers, "method": rng.choice(["mean", "regression"]), "group": within},
            "average": {"factors": rng.choice([groups[:1], groups[-1:], groups[-2:]])},
            "to-long": {"columns": numbers[-2:]},
            "to-wide": {"columns": numbers[-rng.choice([1, 2]) :], "group": "side", "specimen": "who"},
            "transpose": {},
            "append": {"other": "B"},
            "join": {"other": "B", "by": rng.choice([None, "tag"])},
            "resample-curves": {"points": [2]},
        }[name]
    )


def plain(name):
    return name.replace(RENAMED, "")


def cells(column):
    """What an analysis sees."""
    pairs = zip(column.values.tolist(), column.known_cells(), strict=True)
    return [
        f"{round(value, 6) + 0:.5g}" if value == value else cell * (column.kind != "number") for value, cell in pairs
    ]


def table(sheet, names):
    columns = {plain(each.name): each for each in sheet.with_row_names}
    rows = zip(sheet.set_aside, *(cells(columns[name]) for name in names), strict=True)
    return sorted(row[1:] for row in rows if not row[0])


class Story:
    """`bare` has the sources alone, under their first names and filters."""

    def __init__(self, seed, names, folder):
        self.rng = rng = random.Random(seed)
        self.file, self.told, self.steps = folder / "a.gmdesk", [], []
        named, curves = rng.random() < 0.6, "resample-curves" in names or rng.random() < 0.1
        named |= names[-1] in ("to-long", "transpose") and len(names) > 1  # a fresh sheet numbers its rows anew
        self.project = self.bare = Project(tuple(source(name, rng, named, curves) for name in "AB"))
        if rng.random() < 0.3:
            self.both(0, edits.exclude_rows, np.array([1]))
        if rng.random() < 0.2:
            self.both(0, edits.set_filter, "c > 39")
        at, self.deleted, self.notes = 0, False, {}
        self.apart = False  # whether the user has made it differ from a fresh run
        for name in names:
            self.steps.append((name, at, options := options_for(name, self.project.sheets[at], rng)))
            self.project = transformed(self.project, name, at, **options)
            at = len(self.project.sheets) - 1 if transform_class(name).makes_sheet else at

    def both(self, at, edit, *arguments, told=True):
        self.told += [(at, edit.__name__, arguments)] * told
        self.project, self.bare = (edited(each, at, edit, *arguments) for each in (self.project, self.bare))

    def only(self, at, edit, *arguments):
        self.told.append((at, edit.__name__, arguments))
        self.project = edited(self.project, at, edit, *arguments)

    def edit(self):
        rng = self.rng
        at = int(rng.random() < 0.3 and any("other" in options for *_, options in self.steps))
        sheet, own = self.project.sheets[at], self.bare.sheets[at]
        row, index = rng.randrange(len(own)), rng.randrange(min(len(own.columns), 8))
        column, rows = own.columns[index], np.array([row])
        loose = column.id not in own.in_sets
        text = rng.choice(["", "25.5", "7", "slip"] if column.kind == "number" else ["", "Z_9_99", *column.cells()[:3]])
        match rng.choice(EDITS):
            case "type":
                self.both(at, edits.set_cell, row, index, text)
            case "name" if own.row_names:
                self.both(at, edits.set_row_names, row, Column.of_texts("", "text", [f"G_1_{row + 50}"]))
            case "sort":
                self.both(at, edits.sort_rows, [index], rng.random() < 0.5)
            case "insert":
                self.both(at, edits.insert_rows, row, 1)
                for each, other in enumerate(own.columns):
                    cell = other.text(row) + "1" * (each < 2)
                    self.both(at, edits.set_cell, row, each, cell, told=False)
                if own.row_names:
                    self.both(
                        at, edits.set_row_names, row, Column.of_texts("", "text", [f"P_0_{own.last_row_id + 90}"])
                    )
            case "delete":
                self.both(at, edits.remove_rows, rows)
            case "exclude":
                self.both(at, edits.exclude_rows, rows)
            case "include":
                self.both(at, edits.exclude_rows, np.flatnonzero(own.excluded), False)
            case "filter":
                self.only(at, edits.set_filter, rng.choice(["", f"`{sheet.columns[index].name}` != 7"]))
            case "rename" if loose:
                self.only(at, edits.rename_column, index, sheet.columns[index].name + RENAMED)
            case "title":
                self.project = self.project.with_sheet(replace(sheet, name=sheet.name + RENAMED))
            case "kind" if loose:
                self.both(at, edits.set_kind, [index], rng.choice(["number", "group", "text"]))
            case "codes":
                self.both(at, edits.set_missing_codes, [index], [each for each in column.numbers[rows] if each > 0])
            case "levels" if column.kind == "group":
                self.both(at, edits.set_levels, index, column.groups.levels[::-1])
            case "drop" if loose:
                self.both(at, edits.remove_columns, [index])
                self.deleted = True
            case "save":
                save_project(self.project, self.file)
                self.project = open_project(self.file)
            case "notes" if len(self.project.sheets) > 2:
                self.add_notes()
            case "keep" if self.project.outdated:
                for each in kept_as_they_are(self.project.sheets):
                    self.project = self.project.with_sheet(each)
                assert not self.project.outdated
                self.apart = True
            case "mark" if len(self.project.sheets) > 2:
                row = rng.randrange(len(self.project.sheets[2]))
                self.only(2, rng.choice([edits.exclude_rows, edits.remove_rows]), np.array([row]))
                self.apart, self.notes = True, {}
            case "made":
                self.edit_what_was_made()

    def edit_what_was_made(self):
        rng, at = self.rng, self.rng.choice(self.made_sheets)
        sheet = self.project.sheets[at]
        ids = {own for each in sheet.followed for own in each.column_ids} - sheet.in_sets
        index = rng.choice([index for index, each in enumerate(sheet.columns) if each.id in ids])
        if rng.random() < 0.3 and not self.has_typed_cell():
            self.only(at, edits.set_cell, rng.randrange(len(sheet)), index, rng.choice(TYPED))
            self.apart = True
        else:
            self.only(at, edits.rename_column, index, sheet.columns[index].name + RENAMED)

    @property
    def made_sheets(self):
        return [at for at, sheet in enumerate(self.project.sheets) if sheet.followed]

    def add_notes(self):
        """Each row of the last made sheet gets its name as a note, and the sheet is sorted."""
        at = len(self.project.sheets) - 1
        if NOTE not in (sheet := self.project.sheets[at]).by_name:
            self.notes = {f"n{row}": self.identity(sheet, row) for row in range(len(sheet))}
            self.only(at, edits.append_columns, [Column.of_texts(NOTE, "text", list(self.notes))])
            if self.steps[-1][1] != at:
                self.only(at, edits.sort_rows, [len(sheet.columns) - 1], True)

    @staticmethod
    def identity(sheet, row):
        keys = (each for each in sheet.with_row_names if each is sheet.row_names or each.name in ("tag", "variable"))
        return tuple(each.text(row) for each in keys)

    def afresh(self):
        project = self.bare
        try:
            for name, at, options in self.steps:
                project = transformed(project, name, at, **options)
        except InputError:
            return None
        return project

    def compare(self, fresh):
        for at in {0, *range(2, len(fresh.sheets))}:
            made, wanted = self.project.sheets[at], fresh.sheets[at]
            has, names = {plain(name) for name in made.by_name} - {NOTE}, list(wanted.by_name)
            assert has == set(names), has ^ set(names)
            if at == 0:  # the same rows in the same order, of which those set aside may keep an old value
                made = replace(made, filtered=wanted.filtered)
            ours, theirs = table(made, names), table(wanted, names)
            assert ours == theirs, (at, sorted(set(ours) - set(theirs))[:1], sorted(set(theirs) - set(ours))[:1])

    def check(self, remake):
        fresh = self.afresh()
        if self.project.outdated and remake:
            self.told.append("make again")
            typed, excluded, losses = self.has_typed_cell(), self.excluded_by_hand(), []
            try:
                for sheet_id in list(self.project.outdated)[:: self.rng.choice([1, -1])]:  # as the buttons do
                    sheets, lost, _ = made_again(with_sources(self.project.sheets, [sheet_id]))
                    losses += lost
                    for sheet in sheets:
                        self.project = self.project.with_sheet(sheet)
            except InputError:
                assert fresh is None or self.apart or self.deleted
                self.notes = {}
                return
            assert not self.project.outdated
            assert self.has_typed_cell() or not typed or "what you changed" in " ".join(losses)
            assert all(loss.startswith("the column") for loss in losses) or self.apart or self.noted, losses
            still = {each for sheet in self.project.sheets[2:3] for each in sheet.row_ids[sheet.excluded]}
            assert excluded <= still or "what you excluded" in " ".join(losses)
            self.check_notes(losses)
            self.deleted &= len(self.steps) > 1 or len(self.project.sheets) == 2  # a new sheet has forgotten it
        if fresh and not (self.project.outdated or self.deleted or self.apart):
            self.compare(fresh)

    @property
    def noted(self):
        return NOTE in self.project.sheets[-1].by_name

    def excluded_by_hand(self):
        first = self.project.sheets[2:3]
        return {each for one in first for each in np.setdiff1d(one.row_ids[one.excluded], one.origin.excluded_ids)}

    def has_typed_cell(self):
        return any(set(TYPED) & set(column.cells()) for sheet in self.project.sheets for column in sheet.columns)

    def check_notes(self, losses):
        if self.notes:
            sheet = self.project.sheets[-1]
            notes = sheet.column(NOTE).cells()
            assert set(notes) >= set(self.notes) or "cannot be found again" in " ".join(losses)
            now, before = [self.identity(sheet, row) for row in range(len(sheet))], list(self.notes.values())
            for note, who in zip(notes, now, strict=True):
                if note and now.count(was := self.notes[note]) == before.count(was) == 1:
                    assert who == was
            self.notes = {note: who for note, who in zip(notes, now, strict=True) if note}


def play(seed, names, folder):
    """Whether the transforms could be made at all."""
    try:
        story = Story(seed, names, folder)
    except InputError:
        return False
    for turn in range(8):
        before = story.project, story.bare
        try:
            story.edit()
        except InputError:  # as when a filter would stop working
            story.project, story.bare = before
        try:
            story.check(remake=turn == 7 or story.rng.random() < 0.4)
        except Exception as error:
            error.add_note(f"seed {seed}: {story.steps} {story.told}")
            raise
    return True


@pytest.mark.parametrize("name", IDS)
def test_what_was_made_equals_a_fresh_run_or_is_out_of_date(name, tmp_path):
    seconds = random.Random(name).sample(IDS, 3)
    chains = [[name]] * 3 + [[name, second] for second in seconds]
    assert sum(play(f"{name}{seed}", names, tmp_path) for seed, names in enumerate(chains)) >= 2
