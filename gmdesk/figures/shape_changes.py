"""A direction in shape space, as wireframes, vectors or a deformation grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import COLOURS
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Key, Lines, Mark, Points, Texts, segments
from gmdesk.core.options import Choice, Flag, Number, Pick, Slider
from gmdesk.core.report import Plot
from gmdesk.figures.deformation_grid import DeformationGrid, darkest_factor, grid_lines, shade_keys, shaded_cells
from gmdesk.figures.shapes import TURN_HINT, Wireframe
from gmdesk.figures.styles import View

_PLAINLY_VISIBLE = 0.035  # the largest move, as a share of the shape's length


@dataclass(frozen=True, eq=False)
class ShapeChange:
    """The shapes `reference + (value - centre) * direction`, for values from `low` to `high`."""

    name: str
    direction: Floats
    low: float
    high: float
    centre: float = 0.0
    reference: Floats | None = None  # by default the wireframe's mean
    ends: tuple[str, ...] = ()  # the names of two shapes, where the change leads from one to the other

    @staticmethod
    def along(
        name: str, direction: Floats, low: float, high: float, centre: float = 0.0, reference: Floats | None = None
    ) -> "ShapeChange":
        """`direction` is the change for one unit of a variable, which is at `centre` for the reference shape."""
        return ShapeChange(name, np.ravel(direction), float(low), float(high), float(centre), reference)

    @staticmethod
    def between(name_a: str, a: Floats, name_b: str, b: Floats) -> "ShapeChange":
        return ShapeChange(f"{name_a} → {name_b}", np.ravel(b) - np.ravel(a), 0, 1, 0, np.ravel(a), (name_a, name_b))

    def label(self, value: float) -> str:
        if not self.ends:
            return (
                f"{self.name} = {value:.3g}".replace("= -", "= −") if abs(value) < 1e3 else f"{self.name} = {value:.0f}"
            )
        return self.ends[int(value)] if value in (0, 1) else f"{100 * value:.0f}% of the way to {self.ends[1]}"

    @cached_property
    def grids(self) -> dict[tuple[int, int], DeformationGrid]:
        """By plane; kept, so that the slider needs no new spline."""
        return {}


def shape_plot(key: str, title: str, wireframe: Wireframe, changes: Sequence[ShapeChange]) -> "ShapeChangePlot":
    flat = wireframe.mean.shape[1] == 2
    style = "wireframe" if wireframe.links else "grid" if flat else "vectors"
    return ShapeChangePlot(
        key=key, title=title, wireframe=wireframe, changes=tuple(changes), style=style, view=wireframe.first_view
    )


class ShapeChangePlot(Plot):
    wireframe: Wireframe
    changes: tuple[ShapeChange, ...]

    change: Annotated[int, Pick("Show", "names")] = 0
    style: Annotated[str, Choice("As", {"wireframe": "Wireframe", "vectors": "Vectors", "grid": "Spline grid"})] = (
        "grid"
    )
    expansion: Annotated[
        bool, Flag("Colours", help="Red where the grid expands and blue where it shrinks.", when=("style", "grid"))
    ] = True
    view: View = None
    position: Annotated[float, Slider("Amount", 0, 1, when=("both_ends", False))] = 1.0
    magnification: Annotated[
        float | None, Number("Magnify", 0, 1000, exclusive=True, help="Left empty, a small change is made visible.")
    ] = None
    both_ends: Annotated[bool, Flag("Both ends")] = False
    numbers: Annotated[bool, Flag("Labels")] = False

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(change.name for change in self.changes)

    @property
    def _chosen(self) -> ShapeChange:
        return self.changes[self.change]

    @cached_property
    def _reference(self) -> Floats:
        mean, reference = self.wireframe.mean, self._chosen.reference
        return mean if reference is None else reference.reshape(mean.shape)

    @cached_property
    def factor(self) -> float:
        """The magnification."""
        change, mean = self._chosen, self.wireframe.mean
        furthest = max(abs(change.high - change.centre), abs(change.low - change.centre))
        largest = furthest * np.abs(change.direction).max() / np.ptp(mean, axis=0).max()
        visible = (factor for factor in (1, 2, 3, 5, 10, 20, 50) if factor * largest >= _PLAINLY_VISIBLE)
        return self.magnification or next(visible, 1 if largest < 1e-9 else 100)

    def shape_at(self, value: float) -> Floats:
        moved = self.factor * (value - self._chosen.centre) * self._chosen.direction
        return self._reference + moved.reshape(self._reference.shape)

    def draw(self) -> Figure:
        change, frame = self._chosen, self.wireframe
        ends = (change.low, change.high)
        values = ends if self.both_ends else (change.low + self.position * (change.high - change.low),)
        # The frame holds both ends, so that it stands still while the slider moves.
        extremes = [self._reference, *map(self.shape_at, ends)]
        grid, darkest = None, 0.0
        if self.style == "grid":
            plane = frame.facing_plane(self.view)
            grid = change.grids.get(plane) or change.grids.setdefault(plane, DeformationGrid(self._reference, plane))
            nodes = [grid.nodes(shape) for shape in extremes[1:]]
            darkest = darkest_factor(np.array([grid.expansion(each) for each in nodes])) if self.expansion else 0.0
            extremes += [each.reshape(-1, each.shape[2]) for each in nodes]
        seen = frame.seen(np.concatenate(extremes), self.view)
        low, high = seen.min(axis=0), seen.max(axis=0)
        gap = 0.06 * (high - low).max()
        along = 1 if high[0] - low[0] > 2 * (high[1] - low[1]) else 0  # long shapes lie one above the other
        step = np.array([0, low[1] - high[1] - 2.5 * gap] if along else [high[0] - low[0] + gap, 0])
        marks: list[Mark] = []
        for place, value in enumerate(values):
            marks += self._marks(self.shape_at(value), place * step, grid, darkest)
        x, y = (np.arange(len(values))[:, None] * step + [(low[0] + high[0]) / 2, low[1] - gap]).T
        magnified, (across, up) = "" if self.factor == 1 else f", magnified {self.factor:g}×", high - low
        names = tuple(change.label(value) + magnified for value in values)
        marks.append(Texts(x, y, names, centred=True, solid=True, reach=((-across / 2, across / 2), (0, up + gap))))
        shift = (len(values) - 1) * step
        return Figure(
            Axis(span=(low[0] - gap, high[0] + shift[0] + gap), visible=False),
            Axis(span=(low[1] + shift[1] - 2 * gap, high[1] + gap), visible=False),
            tuple(marks),
            legend=self._keys(darkest),
            equal_scales=True,
            caption="The change is not magnified." * (self.factor == 1),
            hint=TURN_HINT * bool(self.view),
        )

    def _keys(self, darkest: float) -> tuple[Key, ...]:
        if self.style == "grid":
            return shade_keys(darkest, self.appearance.black_and_white) if darkest else ()
        ends = self._chosen.ends
        changed = ends[1] if ends and self.position == 1 else "Changed" if ends else f"Along {self._chosen.name}"
        if self.style == "vectors":
            return Key(ends[0] if ends else "Mean", INK, "circle"), Key("Change", COLOURS[1], "line")
        return Key(ends[0] if ends else "Mean", MUTED, "circle"), Key(changed, COLOURS[0], "circle")

    def _marks(self, shape: Floats, shift: Floats, grid: DeformationGrid | None, darkest: float) -> list[Mark]:
        frame = self.wireframe
        before, after = (frame.seen(each, self.view) + shift for each in (self._reference, shape))
        marks: list[Mark] = []
        if grid:
            nodes = grid.nodes(shape)
            xy = frame.seen(nodes, self.view) + shift
            grey = bool(darkest) and self.appearance.black_and_white
            marks += shaded_cells(xy, grid.expansion(nodes), darkest, grey) if darkest else ()
            faint, ink = ("#000000", "#000000") if grey else (MUTED, INK)  # the greys are the same in a dark theme
            marks += [Lines(*grid_lines(xy), faint, width=0.4 if grey else 0.6), *frame.marks(after, ink)]
        elif self.style == "vectors":
            dense = len(shape) > 100
            marks += [
                *frame.marks(before, MUTED, 3),
                Lines(*segments(before, after), COLOURS[1], width=1 if dense else 2),
                Points(before[:, 0], before[:, 1], INK, size=3 if dense else 6, opacity=1, tips=frame.labels),
            ]
        else:
            marks += [*frame.marks(before, MUTED, 4), *frame.marks(after, COLOURS[0])]
        at = before if self.style == "vectors" else after
        return [*marks, Texts(at[:, 0], at[:, 1], frame.labels)] if self.numbers else marks
