"""The one place that resolves columns, handles gaps and decides which rows an analysis gets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from gmdesk.analyses.cases import NO_NUMBER, Cases, LeftOut
from gmdesk.core.arrays import Bools, Floats
from gmdesk.core.column import Column
from gmdesk.core.distance_matrix import find_matrix
from gmdesk.core.errors import InputError
from gmdesk.core.formula import Formula
from gmdesk.core.landmarks import LandmarkSet
from gmdesk.core.missing_codes import code_notes
from gmdesk.core.options import (
    Categories,
    Factors,
    Group,
    Landmarks,
    Levels,
    NumberOrGroup,
    Option,
    Outcome,
    Rows,
    Terms,
    Variable,
    Variables,
)
from gmdesk.core.sheet import Sheet
from gmdesk.core.terms import Part, is_factor, parse_terms, spell_term
from gmdesk.core.words import count, listing, quoted, suggestion

Gaps = Literal["complete rows", "available values", "kept"]
_MOST_CODES = 10
_MOST_TRIED = 30
_LEAST_SPREAD = 0.005  # sizes with a smaller coefficient of variation are those of specimens already scaled
_SIZES_LOOKED_AT = 200


def select_cases(
    sheet: Sheet,
    chosen: Sequence[tuple[Option, Any]],
    options: Mapping[str, Any],
    gaps: Gaps,
    fewest_rows: int,
    title: str,
) -> Cases:
    """`chosen` pairs each option's kind with its value."""
    sieve = _Sieve(sheet, gaps, _sought(sheet, chosen) if gaps == "kept" else None)
    covariates: list[str] = []
    sieve.restrict(options["where"], options["rows"])
    for kind, value in chosen:
        if isinstance(kind, Levels) and value and options[kind.of]:
            sieve.only_levels(sheet.column(options[kind.of]), value)
    for kind, value in chosen:
        if isinstance(kind, Terms) and value:
            for part in dict.fromkeys(part for term in parse_terms(value) for part in term):
                if sheet.landmark_set(part.column):
                    raise InputError(f"A term must be one column, such as {part.column}.size, not a landmark set.")
                if is_factor(sheet, part):
                    sieve.need_group(sheet.column(part.column), Group(kind.label))
                else:
                    sieve.need_numbers(part.column, always=True)
                    covariates.append(part.column)
        elif isinstance(kind, Factors) and value:
            _check_count(sheet, kind, value, title)
            for name in value:
                sieve.need_group(sheet.column(name), Group(kind.label))
        elif isinstance(kind, Variables) and kind.or_distances and value and (pasted := find_matrix(sheet, value)):
            sieve.drop(~np.isin(np.arange(len(sheet)), pasted.rows), "not in the distance matrix")
        elif isinstance(kind, Categories) and value and not kind.are_numbers(options):
            _check_count(sheet, kind, value, title)
            for name in value:
                if name not in sheet.by_name and sheet.columns_behind(name):
                    raise InputError(f"{quoted(name)} is a measurement of landmarks; choose a column of categories.")
                sieve.need_categories(sheet.column(name))
        elif isinstance(kind, Variables) and value:
            if len(value) == len(sheet) and find_matrix(sheet, value):
                sieve.notes.append("The columns look like a distance matrix, but were treated as measurements.")
            _check_count(sheet, kind, value, title)
            for name in value:
                sieve.need_numbers(name, kind.predicted)
        elif isinstance(kind, NumberOrGroup) and value:
            predicted = isinstance(kind, Outcome)
            if kind.is_group(sheet, value):
                sieve.need_group(
                    sheet.column(value), Group(kind.label, unknown="predicted" if predicted else "left out")
                )
            else:
                sieve.need_numbers(value if sheet.size_of(value) else sheet.column(value).name, predicted, always=True)
        elif isinstance(kind, Variable) and value:
            if sheet.landmark_set(value):
                raise InputError(f"{kind.label} must be one column, such as {value}.size, not a landmark set.")
            sieve.need_numbers(value, kind.predicted, always=gaps != "kept")
        elif isinstance(kind, Group) and value:
            sieve.need_group(sheet.column(value), kind)
    cases = sieve.cases()
    if len(cases) < fewest_rows:
        raise InputError(_too_few(cases, title, fewest_rows))
    for kind, value in chosen:
        if isinstance(kind, Group) and value and len((groups := cases.groups(value)).levels) < kind.at_least:
            has = f"only {listing(map(quoted, groups.names))}" if groups.levels else "none"
            if kind.at_least > 1 or kind.unknown != "kept":
                raise InputError(
                    f"{title} needs at least {count(kind.at_least, 'group')}, but {quoted(value)} has {has} "
                    "in the rows that can be used; choose another group column or add rows."
                )
    groupings = (value for kind, value in chosen if isinstance(kind, Group) and value == options.get("group") and value)
    lost = [note for name in groupings for note in sieve.lost_groups(sheet.column(name))]
    return replace(cases, notes=(*cases.notes, *lost, *_code_notes(cases, covariates)))


def _sought(sheet: Sheet, chosen: Sequence[tuple[Option, Any]]) -> Column | None:
    """The one column whose gaps are to be filled."""
    for kind, value in chosen:
        predicted = (
            kind.unknown == "predicted" if isinstance(kind, Group) else isinstance(kind, Variable) and kind.predicted
        )
        if predicted and value in sheet.by_name:
            return sheet.by_name[value]
    return None


def _code_notes(cases: Cases, covariates: Sequence[str]) -> list[str]:
    """Groups coded 1, 2, 3 would otherwise pass unnoticed for a trend."""
    notes = []
    for name in covariates:
        values = np.unique(cases.values(name))
        few = 1 < len(values) <= min(_MOST_CODES, len(cases) / 2)
        if few and np.isin(values, np.arange(_MOST_CODES + 1)).all():
            codes = listing((f"{value:g}" for value in values), _MOST_CODES)
            notes.append(
                f"{name} has only the values {codes}, and was fitted as a number, with one slope. If these are codes "
                f"of groups, change its type to Group or use the term {spell_term([Part(name, as_factor=True)])}."
            )
    return notes


def _already_scaled_notes(sizes: Floats) -> list[str]:
    said = (
        "The centroid sizes hardly vary, as if the specimens were already scaled to one size. If so, what this result "
        "says of size means nothing: use the column of their real sizes."
    )
    return [said] if len(sizes) > 2 and sizes.std() < _LEAST_SPREAD * sizes.mean() else []


def _check_count(sheet: Sheet, kind: Variables, names: Sequence[str], title: str) -> None:
    sets = [landmarks for name in names if (landmarks := sheet.landmark_set(name))]
    if isinstance(kind, Landmarks) and (len(names) > 1 or not sets):
        sheet.columns_behind(names[0])
        known = listing((each.name for each in sheet.landmark_sets), last="or")
        way = f"choose {known}" if known else "open a landmark file, or name the columns x1 y1 x2 y2 and so on"
        raise InputError(f"{title} works on one landmark set; {way}.")
    variables = len(names) + sum(len(landmarks.column_ids) - 1 for landmarks in sets)
    if variables < kind.at_least:
        noun = "factors" if isinstance(kind, Factors) else "columns"
        raise InputError(f"{title} needs at least {kind.at_least} {noun}, but has {variables}.")
    if kind.at_most is not None and variables > kind.at_most:
        raise InputError(f"{title} takes at most {count(kind.at_most, 'column')}, but has {variables}.")


def _too_few(cases: Cases, title: str, fewest: int) -> str:
    need = f"{title} needs at least {count(fewest, 'row')}"
    if cases.unknown and not cases.left_out:
        return (
            f"{need}, but has {len(cases) or 'none'} besides those to be predicted: {listing(cases.unknown.names, 3)}."
        )
    if not cases.left_out:
        return f"{need}, but the sheet has {len(cases) or 'none'}."
    worst = max(cases.left_out, key=lambda each: len(each.ids))
    usable = f"only {len(cases)}" if len(cases) else "none"
    return f"{need}, but {usable} can be used; left out ({worst.reason}): {listing(worst.names, 3)}."


class _Sieve:
    def __init__(self, sheet: Sheet, gaps: Gaps, sought: Column | None) -> None:
        self.sheet, self.gaps, self.sought = sheet, gaps, sought
        self.awaited = np.zeros(len(sheet), bool)  # rows that get an answer, if only that they cannot be judged
        if sought is not None:
            self.awaited = np.isnan(sought.values) if sought.kind == "number" else sought.groups.codes < 0
        self.kept = np.ones(len(sheet), bool)
        self.unknown = np.zeros(len(sheet), bool)
        self.any_value: Bools | None = None
        self.lacking = "number"
        self.left_out: list[LeftOut] = []
        self.flagged: list[tuple[Column, int]] = []
        self.notes: list[str] = []
        self.measured: dict[str, Column] = {}

    def drop(self, rows: Bools, reason: str) -> None:
        if len(lost := np.flatnonzero(rows & self.kept)):
            self.kept[lost] = False
            self.left_out.append(LeftOut(reason, self.sheet.row_ids[lost], self.sheet.names_of(lost)))

    def restrict(self, where: str, rows: str) -> None:
        self.drop(self.sheet.excluded, "excluded")
        self.drop(self.sheet.set_aside, f"failing the filter {self.sheet.filter}")
        if rows:
            ids, inside = self.sheet.row_ids, np.zeros(len(self.sheet), bool)
            for first, last in Rows.ranges(rows):
                inside |= (ids >= first) & (ids <= last)
            self.drop(~inside, "not among the chosen rows")
        if where:
            self.drop(~self._meeting(Formula(where)), f"failing {where}")
        self.considered = self.kept.copy()

    def _meeting(self, condition: Formula) -> Bools:
        """An unknown cannot fail by the value that it lacks: it passes if it would with that of each row that does."""
        sought = self.sought
        meets: Bools = np.nan_to_num(condition.on(self.sheet)) != 0
        if sought is None or sought.name not in condition.names or not self.awaited.any():
            return meets
        donors = np.flatnonzero(meets & ~self.awaited)
        keys = sought.values if sought.kind == "number" else sought.groups.codes
        donors = donors[np.unique(keys[donors], return_index=True)[1]]
        would = self.awaited & bool(len(donors))
        for donor in donors[:: 1 + len(donors) // _MOST_TRIED].tolist():
            filled = sought.take(np.where(self.awaited, donor, np.arange(len(meets))))
            sheet = self.sheet.with_columns(filled if each is sought else each for each in self.sheet.columns)
            would &= np.nan_to_num(condition.on(sheet)) != 0
        return meets | would

    def only_levels(self, column: Column, names: Sequence[str]) -> None:
        groups = column.groups
        for name in names:
            if name not in groups.names:
                raise InputError(f"{quoted(column.name)} has no group {quoted(name)}; {suggestion(name, groups.names)}")
        wanted = np.isin(groups.codes, [-1, *(groups.names.index(name) for name in names)])
        self.drop(~wanted, f"in another group of {column.name}")
        self.considered = self.kept.copy()

    def need_group(self, column: Column, kind: Group) -> None:
        groups = column.groups
        if kind.unknown == "left out":
            self.drop(groups.codes < 0, f"no group in {column.name}")
        elif kind.unknown == "predicted":
            self.unknown |= groups.codes < 0
        if len({name.casefold() for name in groups.names}) < len(groups.levels):
            first = {name.casefold(): name for name in reversed(groups.names)}
            twin = next(name for name in groups.names if first[name.casefold()] != name)
            self.notes.append(
                f"In {column.name}, {quoted(first[twin.casefold()])} and {quoted(twin)} differ only in "
                "case and count as two groups."
            )

    def lost_groups(self, column: Column) -> list[str]:
        """A measurement that was not taken in some samples would take them out of the result unnoticed."""
        codes = column.groups.codes
        lost = np.setdiff1d(codes[self.considered], np.append(codes[self.kept], -1))
        if not len(lost):
            return []
        members = (self.sheet.row_ids[self.considered & (codes == code)] for code in lost[:5])  # those that are named
        chief = (max(self.left_out, key=lambda each: np.isin(each.ids, ids).sum()).reason for ids in members)
        reason = "; ".join(dict.fromkeys(chief))
        names = listing(column.groups.names[code] for code in lost.tolist())
        which = "that group is" if len(lost) == 1 else "those groups are"
        return [f"No row of {names} could be used ({reason}), so {which} not in the result."]

    def need_categories(self, column: Column) -> None:
        self.need_group(column, Group(column.name, unknown="kept"))
        present = column.groups.codes >= 0
        if self.gaps == "complete rows":
            self.drop(~present, f"no value in {column.name}")
        self.any_value = present if self.any_value is None else self.any_value | present
        self.lacking = "value"

    def need_numbers(self, name: str, predicted: bool = False, always: bool = False) -> None:
        """`always` is for a predictor, which a row needs whatever the analysis does about other gaps."""
        sheet = self.sheet
        columns = sheet.columns_behind(name)
        for column in columns:
            self._check_numeric(column)
        absent = np.zeros(len(sheet), bool)
        for column in columns:
            absent |= np.isnan(column.values)
        if landmarks := sheet.landmark_set(name) or sheet.size_of(name):
            self._need_shapes(landmarks, absent, always, is_size=name != landmarks.name)
        elif len(sheet) and absent.all():
            raise InputError(f"The column {quoted(name)} has no numbers{self._first_text(columns[0])}.")
        elif predicted:
            self.drop(columns[0].flagged, f"text instead of a number in {name}")  # a slip, not a value to predict
            self.unknown |= absent
        elif always or self.gaps == "complete rows":
            self.drop(columns[0].flagged, f"text instead of a number in {name}")
            self.drop(absent, NO_NUMBER + name)
        if not landmarks:
            self.measured[name] = columns[0]
        if not always:
            self.any_value = ~absent if self.any_value is None else self.any_value | ~absent

    def _check_numeric(self, column: Column) -> None:
        if column.kind != "number":
            what = "groups" if column.kind == "group" else "text"
            raise InputError(
                f"The column {quoted(column.name)} holds {what}, not numbers{self._first_text(column)}; "
                "choose another, or change its type to Number."
            )
        if column.has_texts:
            self.flagged += [(column, row) for row in np.flatnonzero(column.flagged & self.considered).tolist()]

    def _first_text(self, column: Column) -> str:
        rows = np.flatnonzero((column.codes != 0) & np.isnan(column.numbers))[:1].tolist()
        return "".join(f" (row {self.sheet.row_name(row)} has {quoted(column.text(row))})" for row in rows)

    def _need_shapes(self, landmarks: LandmarkSet, absent: Bools, always: bool, is_size: bool) -> None:
        sheet = self.sheet
        if landmarks.count < 3:
            raise InputError(f"A shape needs at least 3 landmarks, but {landmarks.name} has {landmarks.count}.")
        if always or self.gaps == "complete rows" or (self.gaps == "available values" and not is_size):
            self.drop(absent, "missing landmarks")
        columns = [sheet.by_id[column_id].values for column_id in landmarks.column_ids]
        one_place = self.kept.copy()
        for index in range(landmarks.dimension, len(columns)):
            one_place &= columns[index] == columns[index % landmarks.dimension]
            if not one_place.any():
                break
        self.drop(one_place & ~self.awaited, "no size: all landmarks are in one place")
        if is_size and landmarks.pole:
            raise InputError(
                f"The shapes in {quoted(landmarks.name)} were scaled to one size; choose a column of real sizes."
            )
        if is_size:
            self.drop(sheet.unscaled & ~self.awaited, "no scale, so the size is in pixels")
            sizes = sheet.numbers(
                f"{landmarks.name}.size", np.flatnonzero(self.kept & ~absent & ~self.awaited)[:_SIZES_LOOKED_AT]
            )
            self.notes += [note for note in _already_scaled_notes(sizes) if note not in self.notes]

    def cases(self) -> Cases:
        notes = [*code_notes(self.measured.values(), self.kept), *self.notes]
        if self.flagged:
            cells = (
                f"{quoted(column.text(row))} in {column.name} (row {self.sheet.row_name(row)})"
                for column, row in self.flagged[:3]
            )
            more = f", and {len(self.flagged) - 3} more" if len(self.flagged) > 3 else ""
            notes.insert(0, f"Text in a number column counts as missing: {', '.join(cells)}{more}.")
        candidates = np.flatnonzero(self.kept & ~self.unknown)
        if self.gaps == "available values" and self.any_value is not None:
            self.drop(~self.any_value & ~self.unknown, f"no {self.lacking} in any of the columns")
        fitted = Cases(
            self.sheet, np.flatnonzero(self.kept & ~self.unknown), candidates, tuple(self.left_out), tuple(notes)
        )
        unknown = np.flatnonzero(self.kept & self.unknown)
        return replace(fitted, unknown_rows=unknown) if len(unknown) else fitted
