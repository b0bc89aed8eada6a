"""The menus' commands for results: for the one that is shown, and the check of them all."""

from collections.abc import Callable, Sequence
from functools import partial

from gmdesk.core.words import count
from gmdesk.gui.dialogs.questions import ask
from gmdesk.gui.jobs import Task
from gmdesk.gui.look import WARNING
from gmdesk.gui.plots.plate_dialog import PlateDialog
from gmdesk.gui.results.pane import ResultsPane
from gmdesk.gui.workspace import Workspace
from gmdesk.project.recheck import Rerun, recipes, rerun_each
from gmdesk.project.result import Result

_NONE_YET = "There is no result yet. Choose an analysis from the menus first."


class ResultCommands:
    def __init__(self, workspace: Workspace, pane: ResultsPane) -> None:
        self._workspace, self._document, self._pane = workspace, workspace.document, pane

    def edit(self) -> None:
        self._on_shown(lambda index: self._pane.edit_requested.emit(self._document.project.results[index].id))

    def run_again(self) -> None:
        self._on_shown(lambda index: self._workspace.runner.run_again(self._document.project.results[index]))

    def rename(self) -> None:
        self._on_shown(self._pane.rename)

    def detach(self) -> None:
        self._on_shown(self._pane.detach)

    def delete(self) -> None:
        self._on_shown(self._pane.delete)

    def step(self, by: int) -> None:
        tabs = self._pane.tabs
        self._on_shown(lambda index: tabs.setCurrentIndex((index + by) % tabs.count()))

    def export_figure(self) -> None:
        if (view := self._pane.current) and view.panel and view.figures:
            view.figures.ask_export()
        else:
            self._workspace.banner.say("This result has no figure." if view else _NONE_YET)

    def open_plates(self) -> None:
        if self._document.project.results or self._document.project.plates:
            PlateDialog(self._pane, self._workspace).open()
        else:
            self._workspace.banner.say(_NONE_YET)

    def check_all(self) -> None:
        project, banner = self._document.project, self._workspace.banner
        if not project.results:
            banner.say(_NONE_YET)
            return
        banner.clear()
        task = Task("Running all results again", partial(self._checked, project.results), banner.complain)
        self._workspace.jobs.start(task, partial(rerun_each, recipes(project)))

    def _on_shown(self, command: Callable[[int], object]) -> None:
        if self._document.project.results:
            command(self._pane.tabs.currentIndex())
        else:
            self._workspace.banner.say(_NONE_YET)

    def _checked(self, saved: Sequence[Result], reruns: Sequence[Rerun]) -> None:
        """A project whose results all agree is left untouched."""
        project, banner, lines = self._document.project, self._workspace.banner, []
        for number, (old, rerun) in enumerate(zip(saved, reruns, strict=True), 1):
            if not (problem := rerun.against(old)):
                continue
            lines.append(f"Result {number} ({old.title}) {problem}")
            now = project.result(old.id)
            if rerun.result and now and now.analysis.options() == old.analysis.options():
                project = project.with_result(rerun.result.succeeding(now))
        if not lines:
            which = "The result" if len(saved) == 1 else f"All {len(saved)} results"
            banner.say(f"{which} ran again and gave the same numbers.")
            return
        said = f"{len(saved) - len(lines)} of {count(len(saved), 'result')} gave the same numbers. {lines[0]}"
        if project is not self._document.project:
            self._document.commit("Run all results again", project)
            said += " The new numbers are shown; Undo brings back the old ones."
        more = {"Show all": lambda: ask(self._workspace.window, "\n\n".join(lines), {})} if lines[1:] else {}
        banner.say(said, more, WARNING)
