from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.shared.casework.repeat_columns import guess_keys, looks_scored, with_names_carried_down
from gmdesk.analyses.shared.casework.repeat_layout import side_by_side, variables_among
from gmdesk.core.arrays import Ints
from gmdesk.core.column import Column
from gmdesk.core.errors import AmbiguousInput, InputError
from gmdesk.core.landmarks import HAS_SCALE
from gmdesk.core.missing_codes import coded_cells, coded_columns, codes_of, is_code_note, with_codes_declared
from gmdesk.core.options import Choice, Factors, Variables
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, distinct, listing, quoted
from gmdesk.project.transforms.base import Made, Transform, kept_rows
from gmdesk.project.transforms.group_means import averaged_shapes, of_groups

_CODES = {"ask": "Ask", "missing": "Leave them out", "values": "Average them as values"}
_SCORES = {"alike": "Like measurements", "median": "Median"}
_MOST_CONFLICTS = 0.25  # of the groups; with more, the column tells of the rows and not of the groups


class Average(Transform):
    """Makes a sheet with one row for each group, as when repeated measurements are averaged."""

    title = "Average by group"
    synonyms = ("average repeats", "average replicates", "average observations by", "aggregate")
    makes_sheet = True

    factors: Annotated[tuple[str, ...] | None, Factors("One row for each")] = None
    statistic: Annotated[str, Choice("Statistic", {"mean": "Mean", "median": "Median"})] = "mean"
    scores: Annotated[
        str,
        Choice("Scores", _SCORES, when=("statistic", "mean"), help="Columns of whole numbers from 0 to 9."),
    ] = "alike"
    repeats: Annotated[
        tuple[str, ...] | None,
        Variables("Repeats side by side", rare=True, help="GOL_1 and GOL_2 become one column, GOL."),
    ] = None
    codes: Annotated[
        str, Choice("Numbers such as -99", _CODES, rare=True, help="Those that look like undeclared missing codes.")
    ] = "ask"

    @classmethod
    def prefilled(cls, sheet: Sheet, values: dict[str, Any], selected: Sequence[Column]) -> dict[str, Any]:
        values = {**values, "codes": "ask"}  # an answer about other data does not hold for these
        if len(selected) == 1:
            of_repeats = selected[0].name == guess_keys(sheet).specimen
            values["scores"] = "median" if of_repeats else "alike"
            return {**values, "factors": (selected[0].name,), "repeats": None}
        if any(column.kind == "group" for column in selected):
            return {**values, "repeats": None, "scores": "alike"}
        if (keys := guess_keys(sheet)).specimen:
            return {**values, "factors": (keys.specimen, *keys.within), "repeats": None, "scores": "median"}
        in_sets = sheet.in_sets
        numbers = [each.name for each in selected or sheet.columns if each.kind == "number" and each.id not in in_sets]
        repeats = tuple(side_by_side(sheet, numbers))
        values["scores"] = "median" if repeats else "alike"
        return {**values, "factors": None if repeats else values["factors"], "repeats": repeats or None}

    @property
    def _factors(self) -> tuple[str, ...]:
        return self.factors or ()

    @property
    def _repeats(self) -> tuple[str, ...]:
        return self.repeats or ()

    def cases(self, sheet: Sheet) -> Cases:
        if not (self._factors or self._repeats):
            raise InputError("Choose the column that names the specimens or groups (--factors), or --repeats.")
        sheet, filled = with_names_carried_down(sheet, self._factors[0] if self._factors else None)
        cases = super().cases(sheet)
        return replace(cases, notes=(*filled, *(note for note in cases.notes if not is_code_note(note))))

    def check(self, cases: Cases) -> None:
        for name in self._repeats:
            if name not in cases.sheet.by_name or name in self._factors:
                raise InputError(f"{quoted(name)} cannot be among --repeats; choose only columns of measurements.")
        self._merged(cases)

    def outlook(self, cases: Cases) -> str:
        first, codes = self._groups(cases)
        merged = [f"{listing(own, 3)} become {name}." for name, own in self._merged(cases).items()]
        rows = [f"They make {count(len(first), 'row')}, of {_sizes(codes)} each."] * bool(self._factors)
        return " ".join([*rows, *merged[:1], *["And so on."] * (len(merged) > 1)])

    def _merged(self, cases: Cases) -> dict[str, list[str]]:
        return variables_among(cases, self._repeats) if self._repeats else {}

    def _groups(self, cases: Cases) -> tuple[Ints, Ints]:
        """The first row of each group, and the group of each row."""
        keys = np.array([cases.groups(name).codes for name in self._factors] or [np.arange(len(cases))])
        _, first, codes = np.unique(keys, axis=1, return_index=True, return_inverse=True)
        return first, codes.ravel()

    def apply(self, cases: Cases, other: Sheet) -> Made:
        sheet, notes = self._without_codes(kept_rows(cases))
        first, codes = self._groups(cases)
        names = sheet.row_names
        if self._factors:
            labels = zip(*(sheet.column(name).take(first).cells() for name in self._factors), strict=True)
            (title,) = distinct(["name"], sheet.by_name)
            names = Column.of_texts(title, "text", list(map(" ".join, labels)))
        scored = self._scored(sheet, merged := self._merged(cases))
        columns = self._columns(sheet, merged, scored, first, codes, names, notes)
        if self._factors:
            (size,) = distinct(["n"], (column.name for column in columns))
            columns = self._labelled(sheet, [*columns, Column.of_numbers(size, np.bincount(codes))])
        made = Sheet.of(f"{sheet.name} averaged", columns, names, sheet.landmark_sets)
        method = self._method(cases.sheet, codes)
        if (titles := listing((name for name in scored if name in made.by_name), 6)) and self.scores == "median":
            notes.append(f"Taken for scores, and given their median, which can fall between two grades: {titles}.")
            method += f" For scores ({titles}) it was the median."
        elif titles:
            notes.append(
                f"These look like scores, but got their mean: {titles}. For ordered grades, set Scores to Median."
            )
        return Made(sheet=replace(made, method=method), notes=notes)

    def _scored(self, sheet: Sheet, merged: dict[str, list[str]]) -> list[str]:
        """The names that they have once averaged, where they would otherwise get a mean."""
        taken = {*self._factors, *self._repeats}
        single = (each for each in sheet.columns if self._factors and each.kind == "number")
        variables = {
            each.name: [each.name] for each in single if each.name not in taken and each.id not in sheet.in_sets
        }
        found = (name for name, own in (variables | merged).items() if all(looks_scored(sheet.column(n)) for n in own))
        return list(found) if self.statistic == "mean" else []

    def _method(self, sheet: Sheet, codes: Ints) -> str:
        rows = f"{_sizes(codes)} rows with the same {listing(self._factors)}" * bool(self._factors)
        of = " and of ".join(filter(None, [rows, "repeated measurements" * bool(self._repeats)]))
        shapes = ", after Procrustes superimposition of their landmarks" * bool(self._factors and sheet.landmark_sets)
        return f"{sheet.method} Each row of the data was the {self.statistic} of {of}{shapes}.".strip()

    def _without_codes(self, sheet: Sheet) -> tuple[Sheet, list[str]]:
        """The mean of 181 and -99 no longer looks like a code, so nothing later could warn of it."""
        averaged = (each for each in coded_columns(sheet) if self._factors or each.name in self._repeats)
        coded = [each for each in averaged if each.name not in self._factors]
        if not coded or self.codes == "values":
            return sheet, []
        if self.codes == "ask":
            question = (
                f"Check {coded_cells(coded)}: such numbers often mean 'not measured', and would spoil the averages."
            )
            raise AmbiguousInput(question, "codes", {way: _CODES[way].lower() for way in ("missing", "values")})
        declared = with_codes_declared(sheet, codes_of(coded)).by_id
        sheet = sheet.with_columns(declared[each.id] if each in coded else each for each in sheet.columns)
        return sheet, [f"Taken as not measured: {coded_cells(coded)}."]

    def _columns(
        self,
        sheet: Sheet,
        merged: dict[str, list[str]],
        scored: Sequence[str],
        first: Ints,
        codes: Ints,
        names: Column | None,
        notes: list[str],
    ) -> list[Column]:
        shapes = averaged_shapes(sheet, codes, self.statistic, notes) if self._factors else {}
        titles = distinct(merged, (name for name in sheet.by_name if name not in self._repeats))
        starts = {own[0]: (title, own) for title, own in zip(titles, merged.values(), strict=True)}
        columns, varying = [], []
        for column in sheet.columns:
            if column.name in self._factors:
                columns.append(replace(column.take(first), kind="group"))
            elif column.name in starts:
                title, own = starts[column.name]
                columns.append(self._of_numbers(title, [sheet.column(name) for name in own], codes, scored))
            elif column.name in self._repeats:
                continue
            elif not self._factors:
                columns.append(column)
            elif column.kind == "number":
                made = self._of_numbers(column.name, [column], codes, scored)
                columns.append(replace(made, id=column.id, numbers=shapes.get(column.id, made.numbers)))
            else:
                told = _telling_rows(column, codes, first)
                if (told < 0).any() and column.name == HAS_SCALE:
                    raise InputError(
                        "Some groups mix specimens with and without a scale, so their sizes cannot be averaged."
                    )
                if (told < 0).mean() > _MOST_CONFLICTS:
                    varying.append(column.name)
                    continue
                columns.append(column.take(told))
                if names and len(torn := np.flatnonzero(told < 0)):
                    who = listing(names.take(torn).cells())
                    notes.append(f"{column.name} was left empty for {who}, whose rows disagree on it.")
        notes += [f"Left out, since they differ within a group: {listing(varying)}."] * bool(varying)
        return columns

    def _of_numbers(self, name: str, columns: Sequence[Column], codes: Ints, scored: Sequence[str]) -> Column:
        """Every value of a group counts alike, in whichever row and column it stands."""
        values = np.concatenate([each.values for each in columns])
        statistic = "median" if self.scores == "median" and name in scored else self.statistic
        made = Column.of_numbers(name, of_groups(values, np.tile(codes, len(columns)), statistic)[:, 0])
        marks = [np.bincount(codes, each.estimated) > 0 for each in columns if each.estimated is not None]
        return replace(made, estimated=np.any(marks, axis=0) if marks else None)

    def _labelled(self, sheet: Sheet, columns: list[Column]) -> list[Column]:
        """What numbered the repeats has no mean, and their count is no measurement for the next analysis."""
        keys = guess_keys(sheet)
        if keys.specimen not in self._factors:
            return columns
        sessions, labels = {keys.observer, keys.replicate} - {*self._factors}, (columns[-1].name, keys.specimen)
        return [
            replace(each, kind="text") if each.name in labels else each for each in columns if each.name not in sessions
        ]


def _sizes(codes: Ints) -> str:
    sizes = np.bincount(codes)
    return f"{sizes.min()}{f' to {sizes.max()}' * int(np.ptp(sizes) > 0)}"


def _telling_rows(column: Column, codes: Ints, first: Ints) -> Ints:
    """For each group a row that has its value, which is often written only once. -1 if a group has two values."""
    own, rows = column.groups.codes, first.copy()
    known = np.flatnonzero(own >= 0)
    rows[codes[known]] = known
    rows[codes[known][own[known] != own[rows][codes[known]]]] = -1
    return rows
