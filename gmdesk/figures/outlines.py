"""Closed outlines: in an ordination, and as their harmonics rebuild them."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import COLOURS, Specimens
from gmdesk.core.marks import FAINT, INK, MUTED, Axis, Figure, Key, Lines, Mark, Points, Texts
from gmdesk.core.options import Flag, Pick
from gmdesk.core.report import Plot
from gmdesk.figures.ordination import ScorePlot
from gmdesk.figures.scatter import group_keys
from gmdesk.figures.shapes import ShapeAxes, Wireframe
from gmdesk.numerics.fourier import outline

POINTS = 160
_MOST_STACKED = 600
_HIDDEN = Axis(visible=False)


def closed(outlines: Floats) -> tuple[Floats, Floats]:
    """The x and y of `Lines` that draw one outline, or several."""
    rings = outlines.reshape(-1, *outlines.shape[-2:])
    path = np.concatenate([rings, rings[:, :1], rings[:, :1] * np.nan], axis=1).reshape(-1, 2)
    return path[:, 0], path[:, 1]


@dataclass(frozen=True, eq=False)
class OutlineFrame(Wireframe):
    """Its points are not landmarks, so only the line through them is drawn."""

    def marks(self, xy: Floats, colour: str, size: float = 6) -> list[Mark]:
        return [Lines(*closed(xy), colour, width=max(1, size / 3))]


@dataclass(frozen=True, eq=False)
class OutlineAxes(ShapeAxes):
    wireframe: OutlineFrame

    def draw(self, scores: Mapping[int, float], observed: Floats, view: tuple[float, float] | None) -> Figure:
        frame = self.wireframe
        furthest = max(np.abs(observed[:, axis]).max() * np.abs(self.directions[axis]).max() for axis in scores)
        marks = (*frame.marks(frame.mean, MUTED, 3), *frame.marks(self.shape_at(scores), INK))
        said = "The corner shows the outline under the cursor."
        return Figure(*frame.frame(1.5 * float(furthest)), marks, equal_scales=True, hint=said)


class OutlineScores(ScorePlot):
    """Scores over the outlines that lie at each place."""

    shapes: OutlineAxes | None = None

    outlines: Annotated[bool, Flag("Outlines")] = True

    def marks(self, xy: Floats) -> list[Mark]:
        if not (self.outlines and self.shapes):
            return super().marks(xy)
        low, high = xy.min(axis=0), xy.max(axis=0)
        step = (high - low).max() / 4
        counts = np.round((high - low) / step).astype(int) + 1
        places = np.array(list(product(*(step * (np.arange(n) - (n - 1) / 2) for n in counts)))) + (low + high) / 2
        shapes = np.array([self.shapes.shape_at({self.y_axis: y, self.x_axis: x}) for x, y in places])
        small = places[:, None] + shapes * 0.75 * step / np.ptp(shapes, axis=1).max()
        return [Lines(*closed(small), MUTED, width=1, opacity=0.7), *super().marks(xy)]


class StackedOutlines(Plot):
    """All outlines as they were normalised."""

    coefficients: Floats
    specimens: Specimens

    each: Annotated[bool, Flag("Specimens")] = True

    def draw(self) -> Figure:
        every = -(-len(self.coefficients) // _MOST_STACKED)
        thin: list[Mark] = []
        means: list[Mark] = []
        for level, rows in self.specimens.split():
            if self.each:
                drawn = outline(self.coefficients[rows[::every]], POINTS)
                thin.append(Lines(*closed(drawn), level.colour, width=1, opacity=0.25))
                x, y = drawn[:, 0].T
                thin.append(Points(x, y, level.colour, level.symbol, size=4, rows=rows[::every]))
            mean = outline(self.coefficients[rows].mean(axis=0), POINTS)
            means.append(Lines(*closed(mean), level.colour if self.specimens.groups else INK, width=2.5))
        caption = "Thick lines are means" + (", and points are where the outlines start." if self.each else ".")
        return Figure(
            _HIDDEN,
            _HIDDEN,
            (*thin, *means),
            legend=group_keys(self.specimens, "line"),
            specimens=self.specimens,
            equal_scales=True,
            caption=caption + f" One specimen in {every} is drawn." * (every > 1 and self.each),
        )


class Reconstructions(Plot):
    """One outline from more and more harmonics."""

    coefficients: Floats
    traced: Floats  # specimens x points x 2, normalised like the coefficients; NaN after an outline's last point
    names: tuple[str, ...]

    specimen: Annotated[int, Pick("Specimen", "names")] = 0

    def draw(self) -> Figure:
        coefficients, traced = self.coefficients[self.specimen], self.traced[self.specimen]
        traced, most = traced[~np.isnan(traced[:, 0])], len(coefficients)
        steps = np.arange(1, most + 1) if most <= 6 else np.unique(np.geomspace(1, most, 6).round().astype(int))
        extent = np.ptp(traced, axis=0)
        across = 2 if extent[0] > 2 * extent[1] else 3
        cell = extent + np.array([0.15, 0.3]) * extent.max()
        marks: list[Mark] = []
        for place, used in enumerate(steps.tolist()):
            shift = cell * [place % across, -(place // across)]
            marks.append(Lines(*closed(traced + shift), FAINT, width=3))
            marks.append(Lines(*closed(outline(coefficients[:used], 2 * POINTS) + shift), COLOURS[0]))
            x, y = shift + np.array([traced[:, 0].min() + extent[0] / 2, traced[:, 1].min() - 0.1 * extent.max()])
            marks.append(Texts(np.array([x]), np.array([y]), (f"{used} harmonic{'s' * (used > 1)}",), centred=True))
        keys = Key("Traced", FAINT, "line"), Key("Rebuilt", COLOURS[0], "line")
        return Figure(
            _HIDDEN,
            _HIDDEN,
            tuple(marks),
            legend=keys,
            equal_scales=True,
            caption=f"Specimen {self.names[self.specimen]}.",
        )


class PowerPlot(Plot):
    cumulative: Floats  # from the second harmonic on, as shares of the power beyond the first
    used: int

    def draw(self) -> Figure:
        at, percent = np.arange(2.0, len(self.cumulative) + 2), 100 * self.cumulative
        marks = (
            Lines(np.full(2, float(self.used)), np.array([0.0, 100]), MUTED, dashed=True),
            Lines(at, percent, COLOURS[0]),
            Points(at, percent, COLOURS[0], size=6, opacity=1),
        )
        return Figure(
            Axis("Harmonics", whole=True),
            Axis("Power beyond the first ellipse (%)", from_zero=True),
            marks,
            legend=(Key("Cumulative", COLOURS[0], "circle"), Key("Used", MUTED, "dashed")),
        )
