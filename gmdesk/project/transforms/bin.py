from dataclasses import replace
from itertools import pairwise
from typing import Annotated

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Level
from gmdesk.core.options import (
    Choice,
    Number,
    Numbers,
    Variable,
)
from gmdesk.core.report import NewColumns
from gmdesk.core.sheet import Sheet
from gmdesk.core.spelling import spell
from gmdesk.project.transforms.base import Made, Transform


class Bin(Transform):
    """Cuts a number column into groups, such as age classes. A class includes its lower limit."""

    title = "Cut into classes"

    column: Annotated[str, Variable("Column")]
    method: Annotated[
        str, Choice("Classes", {"breaks": "At my limits", "width": "Of equal width", "count": "Of equal size"})
    ] = "breaks"
    bins: Annotated[int, Number("Number", 2, 200, whole=True, when=("method", "width", "count"))] = 4
    breaks: Annotated[tuple[float, ...], Numbers("Limits", unset="such as 20 35 50", when=("method", "breaks"))] = ()

    @property
    def row_by_row(self) -> bool:
        return self.method == "breaks"

    def check(self, cases: Cases) -> None:
        if self.method == "breaks" and not self.breaks:
            raise InputError("Give the limits between the classes.")

    def apply(self, cases: Cases, other: Sheet) -> Made:
        values = cases.values(self.column)
        limits = np.unique(self.breaks)
        if self.method != "breaks":
            cases.matrix([self.column]).require_variation()
            shares = np.arange(1, self.bins) / self.bins
            exact = np.quantile(values, shares) if self.method == "count" else values.min() + shares * np.ptp(values)
            limits = np.unique([float(f"{limit:.6g}") for limit in exact])  # so that the names tell the truth
        spelled = list(map(spell, limits.tolist()))
        names = [f"under {spelled[0]}", *(f"{a} to under {b}" for a, b in pairwise(spelled)), f"{spelled[-1]} and over"]
        cells = [names[index] for index in np.searchsorted(limits, values, side="right").tolist()]
        levels = tuple(Level.nth(*each) for each in enumerate(names))
        column = replace(Column.of_texts(f"{self.column} class", "group", cells), levels=levels)
        return Made(NewColumns(self.title, cases.ids, [column]))
