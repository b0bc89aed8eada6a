import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.core.sheet import Sheet
from gmdesk.formats.layout import Layout
from gmdesk.formats.source import ReadOptions
from gmdesk.formats.table import sheet_from_grid
from gmdesk.project.transforms.base import Made, Transform, kept_rows, lasting_names


class Transpose(Transform):
    """Makes a sheet whose rows are this one's columns."""

    title = "Transpose"
    makes_sheet = True

    def apply(self, cases: Cases, other: Sheet) -> Made:
        sheet = kept_rows(cases)
        grid = np.empty((len(sheet.columns) + 1, len(sheet) + 1), object)
        grid[0] = ["id", *lasting_names(cases)]
        for row, column in zip(grid[1:], sheet.columns, strict=True):
            row[:] = [column.name, *column.known_cells()]
        options = ReadOptions(row_names=True, decimal="point", group_case="keep")
        turned = sheet_from_grid(
            f"{sheet.name} transposed", grid, options, progress=cases.progress, layout=Layout(0, 1)
        )
        return Made(sheet=turned, notes=turned.notices)
