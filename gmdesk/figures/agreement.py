"""Bland and Altman's plot of two sessions' differences against their means."""

from dataclasses import replace
from typing import Annotated, Self

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.groups import COLOURS, Specimens
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Guide, Key, Lines, Mark, Points, Texts
from gmdesk.core.options import Pick
from gmdesk.core.report import Plot
from gmdesk.figures.estimates import EstimatesPlot
from gmdesk.figures.styles import Labels
from gmdesk.numerics.agreement import bias

_MOST_SHOWN = 30


class ByComparison(EstimatesPlot):
    variable: Annotated[int, Pick("Comparison", "variables")] = 0

    def draw(self) -> Figure:
        """The sets are in falling order. More rows than these would not all be labelled."""
        chosen, lowest = self.sets[self.variable], self.key == "kappa"
        if len(chosen.labels) <= _MOST_SHOWN:
            return super().draw()
        worst = slice(-_MOST_SHOWN, None) if lowest else slice(_MOST_SHOWN)
        few = replace(chosen, labels=chosen.labels[worst], values=chosen.values[worst])
        caption = f"The {_MOST_SHOWN} {'lowest' if lowest else 'largest'} of {len(chosen.labels)}; the table has all."
        return replace(replace(self, sets=(few,), variable=0).draw(), caption=caption)

    def each_comparison(self) -> dict[str, Self]:
        return {name: self.changed(variable=at) for at, name in enumerate(self.variables)}


class BlandAltman(Plot):
    variables: tuple[str, ...]
    pairs: tuple[str, ...]
    values: Floats  # points x 2 sessions
    owners: Ints  # points x (variable, pair, specimen)
    specimens: Specimens

    variable: Annotated[int, Pick("Variable", "variables")] = 0
    pair: Annotated[int, Pick("Sessions", "pairs")] = 0
    labels: Labels = False

    def each_comparison(self) -> dict[str, Self]:
        return {
            f"{self.variables[variable]}, {self.pairs[pair]}": self.changed(variable=variable, pair=pair)
            for variable, pair in np.unique(self.owners[:, :2], axis=0).tolist()
        }

    def draw(self) -> Figure:
        own = self.owners[:, 0] == self.variable
        has = self.owners[own, 1]
        pair = self.pair if self.pair in has else int(has[0])
        own &= self.owners[:, 1] == pair
        (first, second), rows = self.values[own].T, self.owners[own, 2]
        x, y = (first + second) / 2, second - first
        mean, *_, lower, upper = bias(y, 0.95)
        ends = np.array([x.min(), x.max()]) + 0.04 * np.ptp(x) * np.array([-1, 1])
        named = np.flatnonzero(self.labels | ((lower < upper) & ((y < lower) | (y > upper))))
        marks: list[Mark] = [
            Guide(y=0),
            Lines(ends, np.full(2, mean), INK),
            *(Lines(ends, np.full(2, limit), MUTED, dashed=True) for limit in (lower, upper)),
            Points(x, y, COLOURS[0], rows=rows),
        ]
        if len(named):
            marks.append(Texts(x[named], y[named], tuple(self.specimens.names[row] for row in rows[named].tolist())))
        name = self.variables[self.variable]
        return Figure(
            Axis(f"Mean of the two ({name})"),
            Axis(f"Difference, {self.pairs[pair]}"),
            tuple(marks),
            legend=(Key("Bias", INK, "line"), Key("95% limits of agreement", MUTED, "dashed")),
            specimens=self.specimens,
            caption=f"{name} was not measured in the chosen sessions, so others are shown." * (pair != self.pair),
        )
