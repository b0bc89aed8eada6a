"""Values that belong together, such as the left and right side of one skeleton, joined by lines."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.groups import Level, Specimens
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Key, Lines, Mark, Points
from gmdesk.core.options import Flag, Pick
from gmdesk.core.report import Plot
from gmdesk.figures.samples import Sample


@dataclass(frozen=True, eq=False)
class Matched:
    """Complete blocks. Pairs are blocks of two."""

    name: str
    levels: tuple[Level, ...]  # the treatments
    values: Floats  # blocks x treatments
    rows: Ints  # each value's position among the specimens

    def samples(self) -> list[Sample]:
        return [Sample(*each) for each in zip(self.levels, self.rows.T, self.values.T, strict=True)]


class MatchedPlot(Plot):
    sets: tuple[Matched, ...]
    specimens: Specimens
    divided_by: str  # empty where the treatments are columns

    variable: Annotated[int, Pick("Variable", "variables")] = 0
    lines: Annotated[bool, Flag("Lines", help="Each joins the values of one individual or block.")] = True

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.sets)

    def draw(self) -> Figure:
        matched = self.sets[self.variable]
        blocks, at = len(matched.values), np.arange(len(matched.levels), dtype=float)
        marks: list[Mark] = []
        if self.lines:
            heights = np.column_stack([matched.values, np.full(blocks, np.nan)]).ravel()
            opacity = 0.6 if blocks <= 50 else 0.25
            marks.append(Lines(np.tile(np.append(at, np.nan), blocks), heights, MUTED, width=1, opacity=opacity))
        for x, sample in zip(at, matched.samples(), strict=True):
            level, size = sample.level, 6 if blocks <= 200 else 3
            marks.append(
                Points(np.full(blocks, x), sample.values, level.colour, level.symbol, size=size, rows=sample.rows)
            )
        marks.append(Lines(at, matched.values.mean(axis=0), INK, width=2.5))
        return Figure(
            Axis(self.divided_by, categories=tuple(level.name for level in matched.levels)),
            Axis(matched.name if self.divided_by else "Value"),
            tuple(marks),
            legend=(Key("Mean", INK, "line"),),
            specimens=self.specimens,
        )
