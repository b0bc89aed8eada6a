"""Copy and paste between the grid and other programs."""

from functools import partial

from PySide6.QtGui import QGuiApplication

from gmdesk.core.errors import InputError
from gmdesk.core.progress import silent
from gmdesk.core.sheet import Sheet
from gmdesk.formats.clipboard import text_from_rows
from gmdesk.formats.source import ReadOptions
from gmdesk.gui.grid.view import Grid
from gmdesk.gui.jobs import Task
from gmdesk.gui.look import system_decimal
from gmdesk.gui.workspace import Workspace
from gmdesk.project.edits import clear_cells
from gmdesk.project.paste import paste_text

_MOST_CHARACTERS_AT_ONCE = 200_000  # more than this goes to a worker


class GridClipboard:
    def __init__(self, workspace: Workspace, grid: Grid) -> None:
        self._workspace, self._document, self._grid = workspace, workspace.document, grid

    def copy(self) -> None:
        """Whole columns come with their names, and whole rows with theirs."""
        sheet, chosen = self._document.sheet, self._grid.selection()
        columns = [sheet.columns[index] for index in chosen.columns]
        if sheet.row_names is not None and self._grid.has_whole_rows():
            columns.insert(0, sheet.row_names)
        header = [[column.name for column in columns]] if self._grid.has_whole_columns() else []
        rows = zip(*(column.take(chosen.rows).cells(system_decimal()) for column in columns), strict=True)
        QGuiApplication.clipboard().setText(text_from_rows([*header, *rows]))

    def cut(self) -> None:
        self.copy()
        self._workspace.edit("Cut", lambda sheet: clear_cells(sheet, self._grid.blocks()))

    def paste(self, as_new_sheet: bool = False) -> None:
        text = QGuiApplication.clipboard().text()
        if not text:
            self._workspace.banner.say("There is no table on the clipboard. Copy some cells in Excel first.")
            return
        sheet = Sheet.of("Pasted") if as_new_sheet else self._document.sheet
        chosen = self._grid.selection()
        self._paste(text, sheet, chosen.top, chosen.left, as_new_sheet, ReadOptions())

    def _paste(self, text: str, sheet: Sheet, row: int, column: int, as_new_sheet: bool, options: ReadOptions) -> None:
        workspace = self._workspace

        def done(pasted: Sheet) -> None:
            if as_new_sheet:
                self._document.add_sheet("Paste", pasted)
            elif self._document.project.sheet(sheet.id) is sheet:
                self._document.edit("Paste", pasted)
            else:
                workspace.banner.complain(InputError("The sheet changed while the paste was read; paste again."))
                return
            if sheet.is_empty:
                workspace.say_notices(pasted)
            self._grid.setFocus()

        def refused(error: InputError) -> None:
            workspace.settle(error, options, partial(self._paste, text, sheet, row, column, as_new_sheet))

        work = partial(paste_text, sheet, text, row, column, options, system_decimal())
        if len(text) > _MOST_CHARACTERS_AT_ONCE:
            workspace.jobs.start(Task("Pasting", done, refused), work)
            return
        try:
            done(work(silent))
        except InputError as error:
            refused(error)
