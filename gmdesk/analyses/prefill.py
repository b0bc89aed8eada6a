"""What a dialog starts with."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.candidates import candidates, has_codes, looks_like_groups
from gmdesk.analyses.carrying import grouping_of, same_samples
from gmdesk.core.column import Column
from gmdesk.core.configurable import Configurable, Declared
from gmdesk.core.errors import InputError
from gmdesk.core.options import (
    Categories,
    Factors,
    Group,
    Landmarks,
    Levels,
    Option,
    Outcome,
    Role,
    Rows,
    Terms,
    Variable,
    Variables,
)
from gmdesk.core.sheet import Sheet
from gmdesk.core.terms import Part, spell_term

Kind = TypeVar("Kind", bound=Option)
_MOST_EXAMINED = 200
_FEWEST_COUNTED = 10


def starting_values(
    owner: type[Configurable],
    sheet: Sheet,
    selected: Sequence[Column],
    remembered: Mapping[str, Any],
    before: Analysis | None = None,
) -> dict[str, Any]:
    """From the selected columns; without a selection, from the last choices or else from the whole sheet.

    `before` is the analysis that was last run on this sheet.
    """
    carried = same_samples(before, owner) if before else {}
    dealer = _Dealer(owner.declared(), sheet, selected, {**remembered, **carried})
    dealer.prefer_groups(grouping_of(before) if before else [remembered.get("group")])
    dealer.deal_outcome()
    dealer.take_codes_for_groups()
    dealer.set_regressors_aside()
    dealer.deal_single_columns()
    dealer.deal_lists()
    dealer.deal_categories_and_factors()
    dealer.deal_terms()
    dealer.deal_groups()
    dealer.keep_levels(carried)
    return owner.prefilled(sheet, dealer.values, selected) if issubclass(owner, Analysis) else dealer.values


class _Dealer:
    """Deals columns out to the options, each kind taking from what the kinds before it left."""

    def __init__(
        self, declared: Mapping[str, Declared], sheet: Sheet, selected: Sequence[Column], remembered: Mapping[str, Any]
    ) -> None:
        self.declared, self.sheet, self.selected = declared, sheet, selected
        kept = {
            name: value
            for name, value in remembered.items()
            if not isinstance(declared[name].kind, Rows | Levels)
            and _exists(sheet, declared[name].kind.mentions(value))
        }
        self.values = {name: None if option.required else option.default for name, option in declared.items()} | kept
        self.open = declared.keys() - kept.keys()  # options that no last choice speaks for
        self.numbers = _as_sets(sheet, [column for column in selected if column.kind == "number"])
        self.groups = [column.name for column in selected if column.kind == "group"]
        self.pool = self.numbers or _measurements(sheet)
        self.spare_groups = self.groups or [column.name for column in sheet.columns if column.kind == "group"]
        self.regressors: list[str] = []
        self.counted = [(name, kind) for name, kind in self._of(Categories) if not kind.are_numbers(self.values)]
        lists = (pair for pair in self._of(Variables) if not isinstance(pair[1], Factors))
        self.lists = [pair for pair in lists if pair not in self.counted]
        may_be_x = not (self.lists or self.spare_groups or any(self._of(Terms)))  # as the days of a growth curve are
        if not (self.numbers or may_be_x) and len(self.pool) > 1 and _counts_rows(sheet.columns[0]):
            self.pool = [name for name in self.pool if name != sheet.columns[0].name]

    def prefer_groups(self, names: Sequence[str | None]) -> None:
        if not self.groups:
            self.spare_groups.sort(key=lambda name: name not in names)

    def keep_levels(self, carried: Mapping[str, Any]) -> None:
        levels, column = carried.get("levels"), self.sheet.by_name.get(self.values.get("group") or "")
        if levels and column and column.name == carried["group"] and set(levels) <= set(column.groups.names):
            self.values["levels"] = levels

    def deal_outcome(self) -> None:
        for name, _ in self._of(Outcome):
            if self.selected or name in self.open:
                self.values[name] = _outcome(self.sheet, self.selected)
            self.pool, self.groups, self.spare_groups = (
                [each for each in names if each != self.values[name]]
                for names in (self.pool, self.groups, self.spare_groups)
            )

    def take_codes_for_groups(self) -> None:
        """Where groups are lacking, a column of codes is one, and no measurement to compare with the others."""
        groups = [(name, kind) for name, kind in self._of(Group) if not isinstance(kind, Role)]
        either_way = any(kind.offered == "unless two columns" for _, kind in groups)
        needed = sum(kind.at_least for _, kind in self._of(Factors))
        needed += sum(self.declared[name].required for name, _ in groups)
        lacking = max(needed, either_way) - len(self.spare_groups)
        if either_way and len(self.numbers) == 2 and not self.groups:
            lacking = 1
        if lacking <= 0 or self.counted:
            return
        columns = self.sheet.by_name
        codes = [name for name in self.pool[:_MOST_EXAMINED] if name in columns and looks_like_groups(columns[name])]
        if 0 < len(codes) < len(self.pool):
            taken = codes[:lacking]
            self.pool, self.numbers = ([each for each in own if each not in taken] for own in (self.pool, self.numbers))
            self.spare_groups = [*taken, *self.spare_groups] if either_way else [*self.spare_groups, *taken]
            self.groups = self.spare_groups if self.numbers else self.groups

    def set_regressors_aside(self) -> None:
        """Several responses are regressed on a shape's own size, or on the last of the columns."""
        if self._of(Terms) and self.lists and (kind := self.lists[0][1]).predicted:
            if shape := next((name for name in self.pool if self.sheet.landmark_set(name)), None):
                others = [name for name in self.numbers if name != shape]
                self.pool, self.regressors = [shape], others or [f"{shape}.size"]
            elif len(self.pool) > kind.at_least:
                self.pool, self.regressors = self.pool[:-1], self.pool[-1:]

    def deal_single_columns(self) -> None:
        last = bool(self.lists or self._of(Terms))  # beside a list, the single one is the last selected
        if not self.numbers:
            taken = [self.values[name] for name, _ in self._of(Variable) if name not in self.open]
            self.pool = [name for name in self.pool if name not in taken]
        for name, _ in self._of(Variable):
            if self.declared[name].required and (self.numbers or name in self.open):
                self.values[name] = self._as_variables(self.pool)[-last] if self.pool else None
                self.pool = self.pool[:-1] if last else self.pool[1:]

    def deal_lists(self) -> None:
        if not self.lists or not (self.numbers or self.lists[0][0] in self.open):
            return
        (name, kind), *more = self.lists
        if more and self.declared[more[0][0]].required and not isinstance(kind, Landmarks):
            self.values[name], self.values[more[0][0]] = _two_blocks(self.sheet, self.pool)
            return
        offered = any(group.offered != "never" for _, group in self._of(Group)[:1])
        grouped = bool(self.groups or (offered and self.spare_groups))
        self.values[name] = _columns(kind, self.sheet, self.pool, bool(self.numbers), grouped)

    def deal_categories_and_factors(self) -> None:
        for name, counted in self.counted:
            if self.selected or name in self.open:
                usual = candidates(Group(counted.label), self.sheet)[: counted.usually]
                self.values[name] = tuple([column.name for column in self.selected] or usual)[: counted.at_most] or None
            self.spare_groups = [each for each in self.spare_groups if each not in (self.values[name] or ())]
        for name, factors in self._of(Factors):
            if self.groups or name in self.open:
                self.values[name] = tuple(self.spare_groups[: factors.at_most]) or None

    def deal_terms(self) -> None:
        for name, _ in self._of(Terms):
            if self.numbers or self.groups or name in self.open:
                covariates = self.regressors if self.lists else self._as_variables(self.pool)
                factors = self.groups or self.spare_groups[: not (self.numbers and covariates)]
                names = [*covariates[: None if self.numbers else 1], *factors]
                self.values[name] = tuple(spell_term([Part(each)]) for each in names) or None

    def deal_groups(self) -> None:
        two_columns = any(len(self.values[name] or ()) == 2 for name, _ in self.lists[:1])
        new_columns = bool(self.numbers) or any(name in self.open for name, _ in self.lists[:1])
        for name, kind in self._of(Group):
            if isinstance(kind, Role):
                named = (each for each in candidates(kind, self.sheet) if each.casefold() in kind.names)
                self.values[name] = self.values[name] or next(named, None)
                self.spare_groups = [each for each in self.spare_groups if each != self.values[name]]
            elif self.groups or name in self.open or (kind.offered == "unless two columns" and new_columns):
                offered = kind.offered == "always" or (kind.offered == "unless two columns" and not two_columns)
                if self.spare_groups and (self.groups or offered or self.declared[name].required):
                    self.values[name], *self.spare_groups = self.spare_groups
                elif self.numbers or name in self.open:
                    self.values[name] = None

    def _of(self, kind: type[Kind]) -> list[tuple[str, Kind]]:
        """The options of a kind that are not folded away."""
        options = self.declared.items()
        return [
            (name, option.kind) for name, option in options if isinstance(option.kind, kind) and not option.kind.rare
        ]

    def _as_variables(self, names: Sequence[str]) -> list[str]:
        return [f"{name}.size" if self.sheet.landmark_set(name) else name for name in names]


def _columns(kind: Variables, sheet: Sheet, pool: list[str], selected: bool, grouped: bool) -> tuple[str, ...] | None:
    if isinstance(kind, Landmarks):
        return tuple(([name for name in pool if sheet.landmark_set(name)] or candidates(kind, sheet))[:1]) or None
    if not selected:
        sets = [name for name in pool if sheet.landmark_set(name)]
        if kind.usually:
            pool = [f"{name}.size" if name in sets else name for name in pool]
            pool = pool[: max(kind.at_least, 1) if grouped else kind.usually]
        elif sets:
            pool = sets[:1]
    return tuple(pool[: kind.at_most]) or None


def _outcome(sheet: Sheet, selected: Sequence[Column]) -> str | None:
    """A column with two values: a selected one, or else any. Failing that, groups to choose two from, or counts."""
    in_sets = sheet.in_sets
    usable = [c for c in (*reversed(selected), *sheet.columns) if c.kind != "text" and c.id not in in_sets]
    two = (c for c in usable if (c.kind == "group" or has_codes(c)) and len(c.groups.levels) == 2)
    return next((c.name for c in chain(two, (c for c in usable if c.kind == "group"), usable)), None)


def _two_blocks(sheet: Sheet, pool: list[str]) -> tuple[tuple[str, ...] | None, tuple[str, ...] | None]:
    """A landmark set against the rest, or against its own size; otherwise the two halves."""
    if shape := next((name for name in pool if sheet.landmark_set(name)), None):
        return (shape,), tuple(name for name in pool if name != shape) or (f"{shape}.size",)
    half = (len(pool) + 1) // 2
    return tuple(pool[:half]) or None, tuple(pool[half:]) or None


def _measurements(sheet: Sheet) -> list[str]:
    """Scores and posteriors that a result sent to the sheet are none, unless it has nothing else."""
    numbers = [column for column in sheet.columns if column.kind == "number" and _is_filled(column)]
    sent = {one for each in sheet.derivations if each.output for one in each.column_ids} - sheet.in_sets
    return _as_sets(sheet, [column for column in numbers if column.id not in sent] or numbers)


def _counts_rows(column: Column) -> bool:
    """A running number is no measurement, and in a table sorted by group it would tell the groups apart perfectly."""
    if column.kind != "number" or len(column) < _FEWEST_COUNTED:
        return False
    return column.numbers[0] % 1 == 0 and bool((np.diff(np.sort(column.numbers)) == 1).all())


def _is_filled(column: Column) -> bool:
    return bool(len(column)) and (not math.isnan(column.numbers[0]) or not column.blank[:2000].all())


def _as_sets(sheet: Sheet, columns: Sequence[Column]) -> list[str]:
    """Their names, with a landmark set in the place of its columns where all of those are there."""
    ids = {column.id for column in columns}
    whole = [each for each in sheet.landmark_sets if ids.issuperset(each.column_ids) and sheet.landmark_set(each.name)]
    set_of = {column_id: each.name for each in whole for column_id in each.column_ids}
    return list(dict.fromkeys(set_of.get(column.id, column.name) for column in columns))


def _exists(sheet: Sheet, names: Sequence[str]) -> bool:
    try:
        return all(sheet.columns_behind(name) for name in names)
    except InputError:
        return False
