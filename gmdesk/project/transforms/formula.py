from typing import Annotated

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.core import formula
from gmdesk.core.options import (
    Expression,
    Text,
)
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import listing
from gmdesk.project.transforms.base import Made, Transform


class Formula(Transform):
    """Calculates a column from others, with + - * / ^, comparisons, and functions such as ln and sqrt.

    A name with spaces goes between backticks.
    """

    title = "Formula"
    row_by_row = True

    formula: Annotated[
        str, Expression("Formula", "100 * XCB / GOL", help="Put a name with spaces between backticks: `femur length`.")
    ]
    name: Annotated[str, Text("New column", "the formula itself")] = ""

    def apply(self, cases: Cases, other: Sheet) -> Made:
        parsed = formula.Formula(self.formula)
        values = parsed.on(cases.sheet)[cases.rows]
        notes = []
        if len(rows := np.flatnonzero(np.isnan(values))):
            who = listing(cases.names[row] for row in rows.tolist())
            notes.append(f"The result is missing or undefined, as after a division by zero, in row {who}.")
        return Made(cases.new_columns(self.title, [self.name or self.formula], values[:, None]), notes=notes)

    def check(self, cases: Cases) -> None:
        formula.Formula(self.formula, check_groups=False).on(cases.sheet.take(cases.rows[:1]))
