from dataclasses import replace
from typing import Annotated

from gmdesk.analyses.cases import Cases
from gmdesk.core.options import (
    OtherSheet,
)
from gmdesk.core.sheet import Sheet
from gmdesk.formats.appending import append_sheets
from gmdesk.project.transforms.base import Made, Transform, kept_rows


class Append(Transform):
    """Makes a sheet with another one's rows below this one's. Columns are matched by name."""

    title = "Append a sheet"
    makes_sheet = True

    other: Annotated[str, OtherSheet("Sheet to append")]

    def apply(self, cases: Cases, other: Sheet) -> Made:
        both = append_sheets(f"{cases.sheet.name} + {other.name}", [kept_rows(cases), replace(other, notices=())])
        return Made(sheet=both, notes=both.notices)
