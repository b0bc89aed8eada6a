"""The buttons under a sheet and above a result whose made data are out of date."""

from collections.abc import Sequence
from functools import partial

from gmdesk.core.errors import InputError
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import listing
from gmdesk.gui.banner import Actions, Banner
from gmdesk.gui.dialogs.questions import ask
from gmdesk.gui.jobs import Task
from gmdesk.gui.look import WARNING
from gmdesk.gui.workspace import Workspace
from gmdesk.project.remaking import kept_as_they_are, made_again, with_sources

MAKE_AGAIN, KEEP = "Make again", "Keep as it is"


def remake_offers(workspace: Workspace, sheet_ids: Sequence[str]) -> Actions:
    return {MAKE_AGAIN: partial(_make_again, workspace, sheet_ids), KEEP: partial(_keep, workspace, sheet_ids)}


def _make_again(workspace: Workspace, sheet_ids: Sequence[str]) -> None:
    before = with_sources(workspace.document.project.sheets, sheet_ids)

    def done(outcome: tuple[list[Sheet], list[str], list[str]]) -> None:
        sheets, losses, notes = outcome

        def commit() -> None:
            workspace.say_notices(notes)
            _commit(workspace, MAKE_AGAIN, before, sheets)

        if losses:
            ask(workspace.window, f"Making it again loses {listing(losses)}.", {"Make again anyway": commit})
        else:
            commit()

    workspace.jobs.start(Task("Making again", done, workspace.banner.complain), partial(made_again, before))
    workspace.runner.staleness_changed.emit()  # the warning stands until it is done


def _keep(workspace: Workspace, sheet_ids: Sequence[str]) -> None:
    before = with_sources(workspace.document.project.sheets, sheet_ids)
    task = Task(KEEP, partial(_commit, workspace, KEEP, before), workspace.banner.complain)
    workspace.jobs.start_beside(task, partial(kept_as_they_are, before))


def _commit(workspace: Workspace, label: str, before: Sequence[Sheet], sheets: Sequence[Sheet]) -> None:
    project = workspace.document.project
    try:
        if any(project.sheet(each.id) is not each for each in before):
            raise InputError(f"The sheet changed meanwhile, so '{label}' was not done; try again.")
        for sheet in sheets:
            project = project.with_sheet(sheet)
    except InputError as error:
        workspace.banner.complain(error)
    else:
        if sheets:
            workspace.document.commit(label, project)


class OutdatedWarning(Banner):
    """Of the current sheet if it has something outdated, and else of another, since a slip is mended in the source."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(closable=False)
        self._workspace = workspace
        workspace.runner.staleness_changed.connect(self._follow)

    def _follow(self) -> None:
        found, current = self._workspace.runner.outdated, self._workspace.document.sheet.id
        if not found:
            self.clear()
            return
        first, *more = found[sheet_id := current if current in found else next(iter(found))]
        said = first.sentence + " Other columns are out of date too." * bool(more)
        if said != self.text:
            self.say(said, remake_offers(self._workspace, [sheet_id]), WARNING)
