"""Copy and paste between the grid and other programs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from gmdesk.core.errors import InputError
from gmdesk.core.progress import silent
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import listing, quoted
from gmdesk.formats.clipboard import copy_columns
from gmdesk.formats.source import ReadOptions
from gmdesk.gui.dialogs.questions import ask
from gmdesk.gui.grid.view import Grid
from gmdesk.gui.jobs import Task
from gmdesk.gui.look import system_decimal
from gmdesk.gui.system_clipboard import read_clipboard, write_clipboard
from gmdesk.gui.workspace import Workspace
from gmdesk.project.edits import clear_cells
from gmdesk.project.paste import paste_clip, paste_everywhere, replaced_columns
from gmdesk.worker import Work

_FEW_CELLS = 3  # pasting no more than this is like typing
_MOST_CELLS_AT_ONCE = 20_000  # more than this goes to a worker


class GridClipboard:
    def __init__(self, workspace: Workspace, grid: Grid) -> None:
        self._workspace, self._document, self._grid = workspace, workspace.document, grid

    def copy(self, cut: bool = False) -> None:
        """Whole columns come with their names, and whole rows with theirs."""
        sheet, chosen, blocks = self._document.sheet, self._grid.selection(), self._grid.blocks()
        columns = [sheet.columns[index] for index in chosen.columns]
        if sheet.row_names is not None and self._grid.has_whole_rows():
            columns.insert(0, sheet.row_names)

        def done(copied: tuple[str, str]) -> None:
            write_clipboard(copied)
            if cut:  # only now, so that a cancelled copy loses nothing
                self._workspace.edit_unless_changed("Cut", sheet, clear_cells(sheet, blocks))

        if columns and len(chosen.rows):
            work = partial(copy_columns, columns, chosen.rows, self._grid.has_whole_columns(), system_decimal())
            self._run(Task("Copying", done, self._workspace.banner.complain), work, len(columns) * len(chosen.rows))

    def paste(self, as_new_sheet: bool = False) -> None:
        clip, chosen, blocks = read_clipboard(), self._grid.selection(), self._grid.blocks()
        if not clip.text:
            self._workspace.banner.say("There is no table on the clipboard. Copy some cells in Excel first.")
            return
        sheet = Sheet.of("Pasted") if as_new_sheet else self._document.sheet
        read: Callable[..., Sheet] = partial(paste_clip, sheet, clip, chosen.top, chosen.left)
        if clip.is_one_cell and len(chosen.rows) and chosen.columns and not (chosen.is_one_cell or as_new_sheet):
            read = partial(paste_everywhere, sheet, clip, blocks)
        self._paste(read, sheet, as_new_sheet, len(clip.text) // 6, ReadOptions())

    def _paste(
        self, read: Callable[..., Sheet], sheet: Sheet, as_new_sheet: bool, cells: int, options: ReadOptions
    ) -> None:
        workspace = self._workspace

        def done(pasted: Sheet) -> None:
            if lost := replaced_columns(sheet, pasted):
                answers = {"Make a new sheet": partial(self.paste, True), "Replace": partial(put, pasted)}
                question = f"This table has other columns, and would take the place of {listing(map(quoted, lost), 4)}."
                ask(workspace.window, question, answers)
            else:
                put(pasted)

        def put(pasted: Sheet) -> None:
            if as_new_sheet:
                self._document.add_sheet("Paste", pasted)
            elif not workspace.edit_unless_changed("Paste", sheet, pasted):
                return
            if sheet.is_empty:
                workspace.banner.clear()
            if sheet.is_empty or cells > _FEW_CELLS:
                workspace.greet_data([pasted], pasted.notices if sheet.is_empty else ())
            self._grid.setFocus()

        def refused(error: InputError) -> None:
            workspace.settle(error, options, partial(self._paste, read, sheet, as_new_sheet, cells))

        self._run(Task("Pasting", done, refused), partial(read, options, system_decimal()), cells)

    def _run(self, task: Task, work: Work, cells: int) -> None:
        if cells > _MOST_CELLS_AT_ONCE:
            self._workspace.jobs.start(task, work)
            return
        try:
            outcome: Any = work(silent)
        except InputError as error:
            task.refused(error)
        else:
            task.done(outcome)
