"""What the Edit menu does to the selected cells, rows and columns."""

from dataclasses import replace

from gmdesk.core.column import Column, Kind
from gmdesk.core.sheet import Sheet
from gmdesk.gui.dialogs.questions import ask_text
from gmdesk.gui.grid.view import Grid
from gmdesk.gui.workspace import Workspace
from gmdesk.project import edits


class GridCommands:
    def __init__(self, workspace: Workspace, grid: Grid) -> None:
        self._workspace, self._grid = workspace, grid
        self._edit = workspace.edit

    def clear(self) -> None:
        chosen = self._grid.selection()
        if len(chosen.rows) and chosen.columns:
            self._edit("Delete", lambda sheet: edits.clear_cells(sheet, self._grid.blocks()))

    def insert_rows(self) -> None:
        chosen = self._grid.selection()
        whole = len(chosen.rows) == len(self._grid.cells.sheet)
        number = 1 if whole else max(len(chosen.rows), 1)
        self._edit("Insert rows", lambda sheet: edits.insert_rows(sheet, min(chosen.top, len(sheet)), number))

    def insert_columns(self) -> None:
        chosen = self._grid.selection()
        whole = len(chosen.columns) == len(self._grid.cells.sheet.columns)
        number = 1 if whole else max(len(chosen.columns), 1)
        self._edit(
            "Insert columns", lambda sheet: edits.insert_columns(sheet, min(chosen.left, len(sheet.columns)), number)
        )

    def remove_rows(self) -> None:
        if len(rows := self._grid.selection().rows):
            self._edit("Remove rows", lambda sheet: edits.remove_rows(sheet, rows))
            self._grid.select_only_current()

    def remove_columns(self) -> None:
        if columns := self._grid.selection().columns:
            self._edit("Remove columns", lambda sheet: edits.remove_columns(sheet, columns))
            self._grid.select_only_current()

    def exclude_rows(self, excluded: bool) -> None:
        if len(rows := self._grid.selection().rows):
            self._edit(
                "Exclude rows" if excluded else "Include rows", lambda sheet: edits.exclude_rows(sheet, rows, excluded)
            )

    def set_kind(self, kind: Kind) -> None:
        if columns := self._grid.selection().columns:
            self._edit("Change type", lambda sheet: edits.set_kind(sheet, columns, kind))

    def rename_column(self, index: int | None = None) -> None:
        at = self._grid.selection().left if index is None else index
        columns = self._grid.cells.sheet.columns

        def rename(name: str) -> None:
            self._edit("Rename column", lambda sheet: edits.rename_column(sheet, at, name))

        ask_text(self._grid, "Rename column", "Name", columns[at].name if at < len(columns) else "", rename)

    def rename_row(self, index: int | None = None) -> None:
        at = self._grid.selection().top if index is None else index
        sheet = self._grid.cells.sheet

        def rename(name: str) -> None:
            self._edit(
                "Rename row", lambda sheet: edits.set_row_names(sheet, at, Column.of_texts("", "text", [name.strip()]))
            )

        ask_text(self._grid, "Rename row", "Name", sheet.row_name(at) if at < len(sheet) else "", rename)

    def column_as_row_names(self) -> None:
        if columns := self._grid.selection().columns:
            self._edit("Use as row names", lambda sheet: edits.column_as_row_names(sheet, columns[0]))

    def row_names_as_column(self) -> None:
        self._edit("Row names to a column", edits.row_names_as_column)

    def first_row_as_header(self) -> None:
        self._edit("Use as column names", edits.first_row_as_header)

    def header_as_first_row(self) -> None:
        self._edit("Column names to a row", lambda sheet: edits.header_as_first_row(sheet, self._grid.cells.decimal))

    def new_sheet(self) -> None:
        document = self._workspace.document
        document.add_sheet("New sheet", Sheet.of(f"Sheet {len(document.project.sheets) + 1}"))

    def rename_sheet(self) -> None:
        def rename(name: str) -> None:
            self._edit("Rename sheet", lambda sheet: replace(sheet, name=name.strip() or sheet.name))

        ask_text(self._grid, "Rename sheet", "Name", self._grid.cells.sheet.name, rename)

    def delete_sheet(self) -> None:
        document = self._workspace.document
        document.commit("Delete sheet", document.project.without_sheet(document.sheet.id))
