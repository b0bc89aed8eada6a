from dataclasses import replace
from typing import Annotated

from gmdesk.analyses.cases import Cases
from gmdesk.core.errors import AmbiguousInput
from gmdesk.core.options import (
    Choice,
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
    twins: Annotated[str | None, Choice("Groups like F and f", {"merge": "Merge", "keep": "Keep apart"})] = None

    def apply(self, cases: Cases, other: Sheet) -> Made:
        ours = replace(kept_rows(cases), notices=cases.sheet.notices)
        try:
            both = append_sheets(f"{cases.sheet.name} + {other.name}", [ours, other], self.twins)
        except AmbiguousInput as error:
            raise AmbiguousInput(error.question, "twins", error.answers) from None
        return Made(sheet=both, notes=both.notices)
