from dataclasses import replace
from typing import Annotated

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.core.column import Column
from gmdesk.core.groups import Level
from gmdesk.core.options import (
    Factors,
)
from gmdesk.core.report import NewColumns
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import distinct
from gmdesk.project.transforms.base import Made, Transform


class CombineGroups(Transform):
    """Makes one group of each combination, such as species and sex."""

    title = "Combine group columns"
    row_by_row = True

    factors: Annotated[tuple[str, ...], Factors("Group columns", at_least=2)]

    def apply(self, cases: Cases, other: Sheet) -> Made:
        groups = [cases.groups(name) for name in self.factors]
        combinations, codes = np.unique([each.codes for each in groups], axis=1, return_inverse=True)
        names = distinct(
            " ".join(each.names[code] for each, code in zip(groups, row, strict=True)) for row in combinations.T
        )
        column = Column.of_texts(" ".join(self.factors), "group", [names[code] for code in codes.ravel().tolist()])
        levels = tuple(Level.nth(*each) for each in enumerate(names))
        return Made(NewColumns(self.title, cases.ids, [replace(column, levels=levels)]))
