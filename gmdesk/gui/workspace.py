"""What the parts of one window share: its document, its jobs, and where messages go."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtWidgets import QMainWindow

from gmdesk.core.column import Column
from gmdesk.core.configurable import Configurable
from gmdesk.core.errors import AmbiguousInput, InputError
from gmdesk.core.groups import COLOURS
from gmdesk.core.missing_codes import coded_cells, coded_columns, codes_of, spelled, with_codes_declared
from gmdesk.core.sheet import Sheet
from gmdesk.gui.banner import Actions, Banner
from gmdesk.gui.dialogs.questions import ask
from gmdesk.gui.document import Document
from gmdesk.gui.jobs import Jobs, Task
from gmdesk.gui.look import WARNING
from gmdesk.gui.runner import Runner

Settings = TypeVar("Settings", bound=Configurable)


class Workspace:
    def __init__(self, window: QMainWindow) -> None:
        self.window = window
        self.document = Document(window)
        self.jobs = Jobs(window)
        self.runner = Runner(self.document, self.jobs)
        self.banner = Banner()

    def edit(self, label: str, change: Callable[[Sheet], Sheet]) -> None:
        """Changes the current sheet, or says why not."""
        try:
            self.document.edit(label, change(self.document.sheet))
        except InputError as error:
            self.banner.complain(error)

    def rework(self, label: str, change: Callable[[Sheet], Sheet], then: Callable[[], object] = lambda: None) -> None:
        """`edit`, for a change that goes over the whole sheet. It may run on a thread, so it must ask no widget."""
        before = self.document.sheet

        def work() -> Sheet:
            after = change(before)
            _ = after.by_name, after.by_id, after.group_column and after.group_column.groups  # what the grid asks for
            return after

        def done(after: Sheet) -> None:
            if self.edit_unless_changed(label, before, after):
                then()

        if before.is_large:
            self.jobs.start_beside(Task(label, done, self.banner.complain), work)
        else:
            self.edit(label, change)
            then()

    def edit_unless_changed(self, label: str, before: Sheet, after: Sheet) -> bool:
        """For an edit that took a while, and would undo whatever was typed meanwhile."""
        if self.document.project.sheet(before.id) is not before:
            self.banner.complain(InputError(f"The sheet changed meanwhile, so '{label}' was not done; try again."))
            return False
        self.edit(label, lambda _: after)
        return True

    def say_briefly(self, text: str) -> None:
        self.window.statusBar().showMessage(text, 4000)

    def say_notices(self, notices: Sequence[str], offer: Actions | None = None) -> None:
        shown = [each if len(each) < 220 else each[:200] + "…" for each in notices[:4]]
        said = " ".join(each if each.endswith((".", "…", "?")) else f"{each}." for each in shown)
        actions = dict(offer or {})
        if shown != list(notices):
            actions["Show all"] = lambda: ask(self.window, said, {}, "\n\n".join(notices))
        self.banner.say(said, actions, WARNING if offer else COLOURS[0]) if notices else self.banner.clear()

    def greet_data(self, sheets: Sequence[Sheet], notices: Sequence[str]) -> None:
        """Says the notices of data that have just come in, led by any numbers that look like missing codes."""

        def find() -> list[Column]:
            return [column for sheet in sheets for column in coded_columns(sheet)]

        def found(coded: list[Column]) -> None:
            if coded:
                said = f"Check {coded_cells(coded)}: such numbers often mean 'not measured'."
                self.say_notices([said, *notices], self.code_offer(sheets, codes_of(coded)))

        if notices:
            self.say_notices(notices)
        if any(sheet.is_large for sheet in sheets):
            self.jobs.start_beside(Task("Looking for missing codes", found, self.banner.complain, is_shown=False), find)
        else:
            found(find())

    def code_offer(self, sheets: Sequence[Sheet], codes: Sequence[float]) -> Actions:
        """A button that declares them in every column where they look like codes, so that no analysis asks again."""
        ids = [sheet.id for sheet in sheets]

        def declare() -> None:
            before = project = self.document.project
            for sheet in filter(None, map(before.sheet, ids)):
                if (declared := with_codes_declared(sheet, codes)) is not sheet:
                    project = project.with_sheet(declared)
            if project is not before:
                self.document.commit("Missing codes", project)
                self.say_briefly(f"Now missing, and shown in grey: {spelled(codes)}. Undo takes it back.")

        return {f"Treat {spelled(codes)} as missing": declare}

    def settle(self, error: InputError, options: Settings, read_again: Callable[[Settings], object]) -> None:
        """Asks what is ambiguous about a file or a paste; any other fault is just said."""
        if not isinstance(error, AmbiguousInput):
            self.banner.complain(error)
            return

        def answer(value: str) -> Callable[[], object]:
            return lambda: read_again(options.changed(**{error.option: value}))

        ask(self.window, error.question, {title: answer(value) for value, title in answer_titles(error).items()})


def answer_titles(error: AmbiguousInput) -> dict[str, str]:
    answers = error.answers.items()
    return {
        value: f"{value} ({text})" if error.option == "sheet" else text[0].upper() + text[1:] for value, text in answers
    }
