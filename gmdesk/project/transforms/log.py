from typing import Annotated

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Columns
from gmdesk.core.arrays import Floats
from gmdesk.core.options import (
    Choice,
    Number,
)
from gmdesk.project.transforms.base import ColumnTransform, require_positive


class Log(ColumnTransform):
    """Takes the logarithm of each value."""

    title = "Logarithm"
    row_by_row = True

    columns: Columns
    base: Annotated[str, Choice("Base", {"e": "e (natural)", "10": "10", "2": "2"})] = "e"
    add: Annotated[float, Number("Add first", help="Such as 1 for counts that include zero.")] = 0

    def check(self, cases: Cases) -> None:
        data = cases.matrix(self.columns)
        require_positive(cases, data.names, data.values + self.add, "A logarithm")

    def name_for(self, name: str) -> str:
        return f"{'ln' if self.base == 'e' else 'log' + self.base} {name}"

    def convert(self, values: Floats) -> Floats:
        return np.asarray({"e": np.log, "10": np.log10, "2": np.log2}[self.base](values + self.add))
