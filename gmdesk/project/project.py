"""A project: sheets, results and plates. It never changes; every method returns a new one."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.core.errors import InputError
from gmdesk.core.formula import Formula
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import distinct, quoted
from gmdesk.project.outdated import Outdated, outdated, read_by
from gmdesk.project.plate import Plate
from gmdesk.project.result import Result
from gmdesk.project.transforms import maker_of


@dataclass(frozen=True, eq=False)
class Project:
    sheets: tuple[Sheet, ...]
    results: tuple[Result, ...] = ()
    plates: tuple[Plate, ...] = ()

    @staticmethod
    def new() -> "Project":
        return Project((Sheet.of("Sheet 1"),))

    def sheet(self, sheet_id: str) -> Sheet | None:
        return next((sheet for sheet in self.sheets if sheet.id == sheet_id), None)

    def other_sheet(self, analysis: Analysis) -> Sheet | None:
        """The sheet that the analysis's `OtherSheet` option names."""
        name = analysis.other_sheet_name
        return next((sheet for sheet in self.sheets if name and sheet.name == name), None)

    def result(self, result_id: str) -> Result | None:
        return next((result for result in self.results if result.id == result_id), None)

    def with_sheet(self, sheet: Sheet) -> "Project":
        """Replaces the sheet that has this id, or adds it. Recipes follow columns and sheets that were renamed."""
        old = self.sheet(sheet.id)
        (name,) = distinct([sheet.name], (other.name for other in self.sheets if other is not old))
        sheet = sheet if name == sheet.name else replace(sheet, name=name)
        if old is None:
            return replace(self, sheets=(*self.sheets, with_filter_applied(sheet)))
        results, renamed = self.results, _renamed_columns(old, sheet)
        if renamed:
            derivations = tuple(
                replace(
                    each,
                    options=maker_of(each).renamed(renamed).options(),
                    filter=Formula(each.filter).renamed(renamed) if each.filter else "",
                )
                for each in sheet.derivations
            )
            sheet = replace(
                sheet, filter=sheet.filter and Formula(sheet.filter).renamed(renamed), derivations=derivations
            )
        sheet = with_filter_applied(sheet)
        if renamed:
            results = tuple(result.renamed(renamed) if result.sheet_id == sheet.id else result for result in results)
        if sheet.name != old.name:
            results = tuple(
                replace(result, analysis=result.analysis.changed(**{result.analysis.sheet_option(): sheet.name}))
                if self.other_sheet(result.analysis) is old
                else result
                for result in results
            )
        results = tuple(result.following(sheet) if result.sheet_id == sheet.id else result for result in results)
        return replace(self, sheets=tuple(sheet if other is old else other for other in self.sheets), results=results)

    def without_sheet(self, sheet_id: str) -> "Project":
        """Its results stay, and are stale."""
        sheets = tuple(sheet for sheet in self.sheets if sheet.id != sheet_id)
        return replace(self, sheets=sheets or Project.new().sheets)

    def with_result(self, result: Result) -> "Project":
        if self.result(result.id) is None:
            return replace(self, results=(*self.results, result))
        return replace(self, results=tuple(result if old.id == result.id else old for old in self.results))

    def without_result(self, result_id: str) -> "Project":
        return replace(self, results=tuple(result for result in self.results if result.id != result_id))

    @cached_property
    def outdated(self) -> dict[str, list[Outdated]]:
        """The made sheets and columns whose sources have changed, by the id of their sheet."""
        return outdated(self.sheets)

    def outdated_behind(self, result: Result) -> str:
        """What to say of a result that reads any of those."""
        sheets = self.sheet(result.sheet_id), self.other_sheet(result.analysis)
        names = result.analysis.mentions() if self.outdated else []
        return next((said for sheet in sheets for said in read_by(names, sheet, self.outdated)), "")

    def is_stale(self, result: Result) -> bool:
        sheet = self.sheet(result.sheet_id)
        return sheet is None or result.is_stale(sheet, self.other_sheet(result.analysis))


def with_filter_applied(sheet: Sheet) -> Sheet:
    if not sheet.filter:
        return sheet if sheet.filtered is None else replace(sheet, filtered=None)
    try:
        return replace(sheet, filtered=np.nan_to_num(Formula(sheet.filter, check_groups=False).on(sheet)) == 0)
    except InputError as error:
        raise InputError(f"The filter {quoted(sheet.filter)} would stop working; clear it first. {error}") from None


def _renamed_columns(old: Sheet, new: Sheet) -> dict[str, str]:
    if old.row_names is new.row_names and len(old.columns) == len(new.columns):  # as after typing: kept quick
        pairs = (pair for pair in zip(old.columns, new.columns, strict=True) if pair[0] is not pair[1])
        if all((a.id, a.name) == (b.id, b.name) for a, b in pairs):
            return {}
    before = old.by_id
    return {
        before[column.id].name: column.name
        for column in new.with_row_names
        if column.id in before and before[column.id].name != column.name
    }
