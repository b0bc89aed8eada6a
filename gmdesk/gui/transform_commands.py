"""From the Transform menu to new columns or a new sheet."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from gmdesk.core.options import OtherKey, OtherSheet
from gmdesk.core.report import NextStep
from gmdesk.core.sheet import Sheet
from gmdesk.gui.analysis_commands import AnalysisCommands
from gmdesk.gui.grid.view import Grid
from gmdesk.gui.jobs import Task
from gmdesk.gui.workspace import Workspace
from gmdesk.project.result import needed_part
from gmdesk.project.transforms import IDS, transform_class
from gmdesk.project.transforms.base import Made, Transform, outcome


class TransformCommands:
    def __init__(self, workspace: Workspace, grid: Grid, dialogs: AnalysisCommands) -> None:
        self._workspace, self._document, self._grid, self._dialogs = workspace, workspace.document, grid, dialogs

    def take_step(self, step: NextStep, sheet_id: str) -> None:
        """A result may lead on to a transform as well as to an analysis."""
        if step.analysis_id in IDS:
            self._document.show_sheet(sheet_id)
            self.open(step.analysis_id, transform_class(step.analysis_id).configured(step.options).options())
        else:
            self._dialogs.take_step(step, sheet_id)

    def open(self, name: str, given: Mapping[str, Any] | None = None) -> None:
        owner, sheet = transform_class(name), self._document.sheet
        others = {each.name: each for each in self._document.project.sheets if each is not sheet and not each.is_empty}
        offered = {
            key: others for key, each in owner.declared().items() if isinstance(each.kind, OtherSheet | OtherKey)
        }
        if offered and not others:
            self._workspace.banner.say(f"{owner.title} needs a second sheet. Open or paste it first.")
            return

        def run(transform: Transform) -> None:
            self.run(transform, sheet, others.get(transform.options().get("other", "")))

        values = dict(given or self._dialogs.starting_values(owner)) | (
            {owner.sheet_option(): list(others)[-1]} if offered else {}
        )
        self._dialogs.ask(owner, sheet, values, run, "Make the sheet" if owner.makes_sheet else "Add", offered)

    def run(self, transform: Transform, sheet: Sheet, other: Sheet | None) -> None:
        task = Task(
            transform.title,
            partial(self._add, sheet.id, transform),
            lambda error: self._workspace.settle(error, transform, partial(self.run, sheet=sheet, other=other)),
        )
        part = sheet if transform.makes_sheet else needed_part(transform, sheet)
        self._workspace.jobs.start(task, partial(transform.make, part, other))

    def _add(self, sheet_id: str, transform: Transform, made: Made) -> None:
        self._workspace.say_notices(made.notes)
        if made.sheet:
            self._document.add_sheet(transform.title, outcome(Sheet.of(""), transform, made))
        elif sheet := self._document.project.sheet(sheet_id):
            self._workspace.edit(transform.title, lambda _: outcome(sheet, transform, made))
            last = len(self._document.sheet.columns) - 1
            self._grid.scrollTo(self._grid.cells.index(max(self._grid.rowAt(0), 0), last))
