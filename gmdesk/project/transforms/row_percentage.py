import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import SeveralColumns
from gmdesk.core.errors import InputError
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import listing
from gmdesk.project.transforms.base import Made, Transform


class RowPercentage(Transform):
    """Gives each value as a percentage of its row's total over the chosen columns."""

    title = "Row percentage"
    row_by_row = True
    gaps = "complete rows"

    columns: SeveralColumns

    def apply(self, cases: Cases, other: Sheet) -> Made:
        data = cases.matrix(self.columns)
        totals = data.values.sum(axis=1, keepdims=True)
        if len(rows := np.flatnonzero((data.values < 0).any(axis=1) | (totals[:, 0] == 0))):
            who = listing(cases.names[row] for row in rows.tolist())
            raise InputError(
                f"Percentages need values that are not negative and not all zero, unlike those of row {who}."
            )
        return Made(cases.new_columns(self.title, [f"{name} %" for name in data.names], 100 * data.values / totals))
