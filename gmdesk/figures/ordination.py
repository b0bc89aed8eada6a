"""Scores of an ordination, with its variables as arrows or its shapes under the cursor."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.groups import COLOURS, NO_GROUP
from gmdesk.core.marks import FAINT, INK, MUTED, Axis, Figure, Guide, Key, Lines, Mark, Points, Texts, segments
from gmdesk.core.options import Flag
from gmdesk.core.report import Plot
from gmdesk.figures.deformation_grid import grid_lines
from gmdesk.figures.scatter import ScatterPlot, specimen_marks
from gmdesk.figures.shapes import ShapeAxes
from gmdesk.figures.styles import View

MOST_ARROWS = 30
MOST_PAIRS = 5000


class ScorePlot(ScatterPlot):
    equal_scales: bool = True
    shapes: ShapeAxes | None = None
    projected: int = 0  # the last rows, which had no part in finding the axes

    view: View = None
    end_shapes: Annotated[
        bool | None, Flag("End shapes", rare=True, help="The shapes of the lowest and the highest score on each axis.")
    ] = None

    def draw(self) -> Figure:
        figure = super().draw()
        if self.end_shapes and self.shapes:
            figure = replace(figure, marks=(*self._end_shapes(self.shapes, figure), *figure.marks))
        if not self.projected:
            return figure
        groups, legend = self.specimens.groups, figure.legend
        if groups and (groups.codes[: -self.projected] >= 0).all():
            unplaced = Key.of(NO_GROUP)
            legend = tuple(Key("Projected in", INK, "ring") if key == unplaced else key for key in legend)
        return replace(figure, legend=legend).noting("Hollow points had no part in finding the axes.")

    def marks(self, xy: Floats) -> list[Mark]:
        guides: list[Mark] = [Guide(x=0), Guide(y=0)]
        if not self.projected:
            return [*guides, *super().marks(xy)]
        fitted = len(xy) - self.projected
        marks = specimen_marks(xy[:fitted], self.specimens.take(np.arange(fitted)), self.hulls, self.ellipses)
        for level, rows in self.specimens.split():
            if len(own := rows[rows >= fitted]):
                colour, symbol = (INK, "circle") if level == NO_GROUP else (level.colour, level.symbol)
                marks.append(Points(xy[own, 0], xy[own, 1], colour, symbol, size=11, opacity=1, hollow=True, rows=own))
        first = 0 if self.labels else fitted
        return [*guides, *marks, Texts(xy[first:, 0], xy[first:, 1], self.specimens.names[first:])]

    def _end_shapes(self, shapes: ShapeAxes, figure: Figure) -> list[Mark]:
        """Drawn in the plot's own units, which is why they need equal scales."""
        frame, spans = shapes.wireframe, np.array(figure.spans())
        scale = 0.25 * np.ptp(spans, axis=1).max() / np.ptp(frame.mean, axis=0).max()
        fitted = self.values[: len(self.values) - self.projected]
        marks: list[Mark] = []
        for along, axis in enumerate((self.x_axis, self.y_axis)):
            for end, score in enumerate((fitted[:, axis].min(), fitted[:, axis].max())):
                shape = shapes.shape_at({axis: score})
                small = whole = scale * frame.seen(shape, self.view)
                # Bare points would pass for specimens.
                if grid := None if frame.links else frame.grid:
                    nodes = scale * frame.seen(grid.nodes(shape), self.view)
                    whole = nodes.reshape(-1, 2)
                shift = -(whole.min(axis=0) + whole.max(axis=0)) / 2
                shift[along] += spans[along, end] + (end - 0.5) * np.ptp(whole[:, along])
                if grid:
                    marks.append(Lines(*grid_lines(nodes + shift), FAINT, width=0.6))
                marks += (frame if grid else frame.linked).marks(small + shift, MUTED, 3.5 if len(small) <= 30 else 2)
        return marks

    def probe(self, x: float, y: float) -> Figure | None:
        if self.shapes is None:
            return None
        scores = {self.y_axis: y, self.x_axis: x}
        return self.shapes.draw(scores, self.values, self.view)


class Biplot(ScorePlot):
    vectors: Floats  # variables x axes
    variables: tuple[str, ...]

    def draw(self) -> Figure:
        count = len(self.variables)
        return super().draw().noting(f"The {MOST_ARROWS} longest of {count} arrows are drawn." * (count > MOST_ARROWS))

    def marks(self, xy: Floats) -> list[Mark]:
        vectors = self.vectors[:, [self.x_axis, self.y_axis]]
        lengths = np.hypot(*vectors.T)
        longest = np.argsort(-lengths, kind="stable")[:MOST_ARROWS]
        tips = vectors[longest] * 0.9 * np.hypot(*xy.T).max() / (lengths.max() or 1)
        names = tuple(self.variables[index] for index in longest)
        return [
            *super().marks(xy),
            Lines(*segments(np.zeros_like(tips), tips), INK, width=1.2),
            Points(tips[:, 0], tips[:, 1], INK, size=4, opacity=1, tips=names),
            Texts(tips[:, 0], tips[:, 1], names),
        ]


class JointPlot(ScorePlot):
    """Rows and columns of a table as points in one space."""

    column_scores: Floats  # columns x axes
    columns: tuple[str, ...]

    def draw(self) -> Figure:
        figure = super().draw()
        rows = figure.legend or (Key("Rows", COLOURS[0], "circle"),)
        return replace(figure, legend=(*rows, Key("Columns", INK, "square")))

    def marks(self, xy: Floats) -> list[Mark]:
        x, y = self.column_scores[:, self.x_axis], self.column_scores[:, self.y_axis]
        *marks, last = super().marks(xy)
        names: list[Mark] = [last, Texts(x, y, self.columns)]
        if isinstance(last, Texts):  # as one mark, so that the labels of rows and columns keep clear of each other
            names = [Texts(np.append(x, last.x), np.append(y, last.y), self.columns + last.texts)]
        return [*marks, Points(x, y, INK, "square", opacity=1, tips=self.columns), *names]


class PairsPlot(Plot):
    """One point for each pair of specimens, such as a Shepard diagram."""

    x: Floats
    y: Floats
    x_label: str
    y_label: str
    line: Floats | None = None  # corners x 2
    line_name: str = ""
    pairs: int = 0  # how many there are, where only some are drawn

    def draw(self) -> Figure:
        many = len(self.x) > 2000
        marks: list[Mark] = [Points(self.x, self.y, MUTED, size=2.5 if many else 5, opacity=0.35 if many else 0.7)]
        legend: tuple[Key, ...] = ()
        if self.line is not None:
            marks.append(Lines(self.line[:, 0], self.line[:, 1], COLOURS[1], width=2))
            legend = (Key("Pairs", MUTED, "circle"), Key(self.line_name, COLOURS[1], "line"))
        caption = f"{len(self.x):,} of the {self.pairs:,} pairs are drawn." if self.pairs > len(self.x) else ""
        return Figure(Axis(self.x_label), Axis(self.y_label), tuple(marks), legend=legend, caption=caption)


def pairs_drawn(pairs: int) -> Ints:
    """All pairs or, of more than a figure can show, the same random ones every time."""
    return np.sort(np.random.default_rng(0).choice(pairs, min(pairs, MOST_PAIRS), replace=False))
