"""Printing and saving the case reports of a result."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from gmdesk.analyses.shared.casework.case_report import case_plot
from gmdesk.export.case_reports import case_document, write_all_case_reports, write_case_report
from gmdesk.export.reports import REPORT_FORMATS, Section
from gmdesk.gui.dialogs.questions import ask_files, ask_save_path
from gmdesk.gui.jobs import Task
from gmdesk.gui.look import shown_decimal
from gmdesk.gui.results.sharing import offer_to_open, printing
from gmdesk.gui.workspace import Workspace
from gmdesk.project.result import Result
from gmdesk.worker import Work


def case_offers(view: QWidget, workspace: Workspace, result: Result) -> dict[str, Callable[[], None]]:
    if case_plot(result.report) is None:
        return {}

    def section() -> Section:
        """As it is now, with the specimen that the figure shows."""
        project = workspace.document.project
        now, sheet = project.result(result.id) or result, project.sheet(result.sheet_id)
        return Section(now, sheet.name if sheet else "", project.is_stale(now), outdated=project.outdated_behind(now))

    def start(path: Path, work: Work) -> None:
        task = Task("Saving case reports", partial(offer_to_open, workspace, path), workspace.banner.complain)
        workspace.jobs.start(task, work)

    def chosen() -> tuple[Section, int, str]:
        shown = section()
        plot = case_plot(shown.result.report)
        assert plot is not None
        return shown, int(plot.answered[plot.specimen]), plot.names[plot.specimen]

    def print_one() -> None:
        shown, row, _ = chosen()
        printing.ask_to_print(workspace, partial(case_document, shown, row, shown_decimal()), one_page=True)

    def ask_one() -> None:
        (shown, row, name), forms = chosen(), {each: REPORT_FORMATS[each] for each in ("pdf", "docx", "html")}

        def save(path: Path) -> None:
            start(path, partial(write_case_report, shown, row, path, shown_decimal()))

        ask_save_path(view, f"Save the case report of {name}", name, forms, save)

    def save_all(folders: list[Path]) -> None:
        start(folders[0], partial(write_all_case_reports, section(), folders[0], shown_decimal()))

    ask_all = partial(ask_files, view, "Choose a folder for the case reports", [], save_all, folder=True)
    return {"Print case report": print_one, "Save case report": ask_one, "Save all case reports": ask_all}
