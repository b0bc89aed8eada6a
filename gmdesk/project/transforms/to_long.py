from dataclasses import replace
from typing import Annotated

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.core.column import Column
from gmdesk.core.groups import Level
from gmdesk.core.limits import require_cells
from gmdesk.core.options import (
    Text,
    Variables,
)
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import distinct
from gmdesk.formats.appending import append_sheets
from gmdesk.project.transforms.base import Made, Transform, kept_rows, lasting_names


class ToLong(Transform):
    """Stacks columns into one, with a group column that says which each value came from."""

    title = "Wide to long"
    makes_sheet = True
    gaps = "kept"

    columns: Annotated[tuple[str, ...], Variables("Columns to stack", at_least=2)]
    names_to: Annotated[str, Text("Their names go to")] = "variable"
    values_to: Annotated[str, Text("Their values go to")] = "value"

    def apply(self, cases: Cases, other: Sheet) -> Made:
        sheet = kept_rows(cases)
        stacked = [column for name in self.columns for column in sheet.columns_behind(name)]
        others = [column for column in sheet.columns if column not in stacked]
        require_cells(len(sheet) * len(stacked), len(others) + 2)
        taken = [column.name for column in sheet.with_row_names if column not in stacked]
        names, values, identity = distinct([self.names_to, self.values_to, "id"], taken)
        ids = sheet.row_names
        if ids is None:  # so that the way back knows which values belong together
            ids = Column.of_texts(identity, "text", lasting_names(cases))
        parts = [Sheet.of(column.name, [replace(column, name=values)]) for column in stacked]
        value, origin = append_sheets("", parts).columns
        levels = tuple(Level.nth(index, column.name) for index, column in enumerate(stacked))
        repeated = np.tile(np.arange(len(sheet)), len(stacked))
        columns = [replace(origin, name=names, levels=levels), *(column.take(repeated) for column in others), value]
        return Made(sheet=Sheet.of(f"{sheet.name} long", columns, ids.take(repeated)))
