"""What the parts of one window share: its document, its jobs, and where messages go."""

from collections.abc import Callable

from PySide6.QtWidgets import QMainWindow

from gmdesk.core.errors import AmbiguousInput, InputError
from gmdesk.core.sheet import Sheet
from gmdesk.formats.source import ReadOptions
from gmdesk.gui.banner import Banner
from gmdesk.gui.dialogs.questions import ask
from gmdesk.gui.document import Document
from gmdesk.gui.jobs import Jobs
from gmdesk.gui.runner import Runner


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

    def say_briefly(self, text: str) -> None:
        self.window.statusBar().showMessage(text, 4000)

    def say_notices(self, sheet: Sheet) -> None:
        if sheet.notices:
            self.banner.say(" ".join(each if len(each) < 220 else each[:200] + "…" for each in sheet.notices[:4]))
        else:
            self.banner.clear()

    def settle(self, error: InputError, options: ReadOptions, read_again: Callable[[ReadOptions], object]) -> None:
        """Asks what is ambiguous about a file or a paste; any other fault is just said."""
        if not isinstance(error, AmbiguousInput):
            self.banner.complain(error)
            return

        def answer(value: str) -> Callable[[], object]:
            return lambda: read_again(options.changed(**{error.option: value}))

        answers = error.answers.items()
        titles = {v: f"{v} ({text})" if error.option == "sheet" else text[0].upper() + text[1:] for v, text in answers}
        ask(self.window, error.question, {title: answer(value) for value, title in titles.items()})
