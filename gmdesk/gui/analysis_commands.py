"""From a menu entry to a running analysis."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.analyses.other_sheet import has_columns
from gmdesk.analyses.prefill import starting_values
from gmdesk.core.configurable import in_dialog_words
from gmdesk.core.errors import InputError
from gmdesk.core.options import Rows
from gmdesk.core.report import NextStep
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, listing
from gmdesk.gui.dialogs.option_dialog import OptionDialog, OptionForm
from gmdesk.gui.grid.view import Grid
from gmdesk.gui.workspace import Workspace

_FEWEST_ROWS_MEANT = 3  # fewer selected rows are a cursor, not a choice of specimens


class AnalysisCommands:
    def __init__(self, workspace: Workspace, grid: Grid, explain: Callable[[type[Analysis]], object]) -> None:
        self._explain = explain
        self._workspace, self._document, self._grid = workspace, workspace.document, grid
        self._last_choices: dict[type[Analysis], Mapping[str, Any]] = {}
        self._last_sheets: dict[type[Analysis], str] = {}
        self._latest: dict[str, Analysis] = {}  # by the id of its sheet
        workspace.runner.refused.connect(self._refused)

    def open(self, analysis_id: str) -> None:
        owner = analysis_class(analysis_id)
        self._open(owner, self._document.sheet, self._with_unknowns(owner, self.starting_values(owner)), None)

    def _with_unknowns(self, owner: type[Analysis], values: dict[str, Any]) -> dict[str, Any]:
        """Where this sheet has no unknowns and just one other sheet could hold them, that one is meant."""
        option, project, sheet = owner.sheet_option(), self._document.project, self._document.sheet

        def runs_with(other: Sheet | None) -> bool:
            try:
                owner.configured({**values, option: other and other.name}).cases_with(sheet, other)
            except InputError:
                return False
            return True

        if option and self._last_sheets.get(owner) != sheet.id:
            values = {**values, option: None}
        if not option or values[option] or any(each.is_large for each in project.sheets) or runs_with(None):
            return values
        fitting = [each for each in project.sheets if each is not sheet and not each.is_empty and runs_with(each)]
        return {**values, option: fitting[0].name} if len(fitting) == 1 else values

    def starting_values(self, owner: type[Analysis]) -> dict[str, Any]:
        sheet, chosen = self._document.sheet, self._grid.selection()
        says_nothing = chosen.is_one_cell or self._grid.has_whole_rows()
        columns = [] if says_nothing else [sheet.columns[index] for index in chosen.columns]
        values = starting_values(owner, sheet, columns, self._last_choices.get(owner, {}), self._latest.get(sheet.id))
        if "where" in values and self._last_sheets.get(owner) != sheet.id:
            values["where"] = ""
        if _FEWEST_ROWS_MEANT <= len(chosen.rows) < len(sheet) and not self._grid.was_pointed_out:
            values["rows"] = Rows.spell(sheet.row_ids[chosen.rows])
        return values

    def ask(
        self,
        owner: type[Analysis],
        sheet: Sheet,
        values: Mapping[str, Any],
        run: Callable[[Any], object],
        verb: str = "Run",
        offered: Mapping[str, Collection[str]] | None = None,
    ) -> None:
        def outlook(analysis: Analysis) -> str:
            other = None if owner.sheet_option() in (offered or ()) else self._document.project.other_sheet(analysis)
            cases = analysis.cases_with(sheet, other)
            reasons = listing((f"{len(each.ids)} left out ({each.reason})" for each in cases.left_out), 2)
            unknown = f", and {count(len(cases.unknown or ()), 'unknown')} assessed" * bool(cases.unknown)
            used = f"{count(len(cases), 'row')} will be used{unknown}{'; ' * bool(reasons)}{reasons}."
            return " ".join([used, *cases.notes, analysis.outlook(cases)]).strip() if analysis.reads_sheet else ""

        def chosen(analysis: Analysis) -> None:
            self._last_choices[owner], self._last_sheets[owner] = analysis.options(), sheet.id
            self._workspace.banner.clear()
            run(analysis)

        if sheet.is_empty and owner.fewest_rows:
            self._workspace.banner.say(f"{owner.title} needs data. Paste a table, open a file or try an example first.")
            return
        others = [each.name for each in self._document.project.sheets if each.id != sheet.id and not each.is_empty]
        if values.get(owner.sheet_option()) not in (None, *others):
            values = {**values, owner.sheet_option(): None}
        form = OptionForm(owner, sheet, values, offered or {owner.sheet_option(): others})
        jobs = self._workspace.jobs if any(each.is_large for each in self._document.project.sheets) else None
        dialog = OptionDialog(self._workspace.window, owner.title, owner.purpose(), form, outlook, verb, jobs)
        dialog.chosen.connect(chosen)
        dialog.offer_help(lambda: self._explain(owner))
        dialog.open()

    def edit_result(self, result_id: str) -> None:
        if result := self._document.project.result(result_id):
            self._reopen(result.analysis, result_id)

    def take_step(self, step: NextStep, sheet_id: str) -> None:
        if step.for_columns:
            self._carry(step, sheet_id)
            return
        analysis = analysis_class(step.analysis_id).configured(step.options)
        self._open(
            type(analysis), self._document.project.sheet(sheet_id) or self._document.sheet, analysis.options(), None
        )

    def _carry(self, step: NextStep, from_sheet: str) -> None:
        def fit(sheet: Sheet) -> tuple[bool, bool, int]:
            shared = sum(has_columns(sheet, name) for name in step.for_columns)
            return shared > 0, sheet is self._document.sheet, shared * len(sheet)

        owner = analysis_class(step.analysis_id)
        given = {name: owner.declared()[name].clean(value) for name, value in step.options.items()}
        self._last_choices[owner] = {**self._last_choices.get(owner, {}), **given}
        best = max((each for each in self._document.project.sheets if each.id != from_sheet), key=fit, default=None)
        if best and fit(best)[0]:
            self._document.show_sheet(best.id)
            self.open(step.analysis_id)
        else:
            self._workspace.banner.say(
                f"The values are kept for '{owner.title}'. Open a sheet with these columns, then choose it in the menu."
            )

    def _reopen(self, analysis: Analysis, replacing: str | None) -> None:
        result = self._document.project.result(replacing or "")
        sheet = (result and self._document.project.sheet(result.sheet_id)) or self._document.sheet
        self._open(type(analysis), sheet, analysis.options(), replacing)

    def _open(self, owner: type[Analysis], sheet: Sheet, values: Mapping[str, Any], replacing: str | None) -> None:
        def run(analysis: Analysis) -> None:
            self._latest[sheet.id] = analysis
            self._workspace.runner.run(analysis, sheet, replacing)

        self.ask(owner, sheet, values, run)

    def _refused(self, error: InputError, analysis: Analysis, replacing: str | None) -> None:
        self._workspace.banner.complain(
            InputError(in_dialog_words(error, type(analysis))),
            {"Change options…": lambda: self._reopen(analysis, replacing)},
        )
