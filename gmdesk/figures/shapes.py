"""Landmark configurations, in 2D or turned in 3D."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import COLOURS, Specimens
from gmdesk.core.marks import FAINT, INK, MUTED, Axis, Figure, Key, Lines, Mark, Points, Span, Texts, segments
from gmdesk.core.options import Flag
from gmdesk.core.report import Plot
from gmdesk.figures.scatter import group_keys
from gmdesk.figures.styles import OBLIQUE, View
from gmdesk.numerics.geometry import seen_from
from gmdesk.numerics.spline import warp_matrix

MOST_LANDMARKS_FOR_GRID = 300
MOST_POINTS_DRAWN = 300_000
TURN_HINT = "Drag to turn."


@dataclass(frozen=True, eq=False)
class Wireframe:
    """A mean shape with its landmarks' labels and the links between them."""

    mean: Floats
    labels: tuple[str, ...]
    links: tuple[tuple[int, int], ...]

    @property
    def first_view(self) -> tuple[float, float] | None:
        return OBLIQUE if self.mean.shape[1] == 3 else None

    def marks(self, xy: Floats, colour: str, size: float = 6) -> list[Mark]:
        size = size if len(xy) <= 100 else size / 2
        points = Points(xy[:, 0], xy[:, 1], colour, size=size, opacity=1, tips=self.labels)
        if not self.links:
            return [points]
        start, end = np.array(self.links).T
        return [Lines(*segments(xy[start], xy[end]), colour, width=size / 4), points]

    def frame(self, margin: float) -> tuple[Axis, Axis]:
        """Hidden axes that hold the shape still, however it is deformed or turned."""
        spans: list[Span] = [
            (low - margin, high + margin)
            for low, high in zip(self.mean.min(axis=0), self.mean.max(axis=0), strict=True)
        ]
        if self.mean.shape[1] == 3:
            reach = float(np.linalg.norm(self.mean, axis=1).max()) + margin
            spans = [(-reach, reach)] * 2
        return Axis(span=spans[0], visible=False), Axis(span=spans[1], visible=False)

    @cached_property
    def grid_warp(self) -> Floats | None:
        """Multiplied by a 2D shape, the lines of its deformation grid."""
        if self.mean.shape[1] == 3 or len(self.mean) > MOST_LANDMARKS_FOR_GRID:
            return None
        low, high = self.mean.min(axis=0), self.mean.max(axis=0)
        step = (high - low).max() / 10
        cells = np.ceil((high - low) / step + 1 - 1e-9).astype(int)
        corner = (low + high - cells * step) / 2
        lines = []
        for along in (0, 1):
            for across in range(cells[1 - along] + 1):
                line = np.full((4 * cells[along] + 2, 2), float(across))
                line[:, along] = np.arange(len(line)) / 4
                line[-1] = np.nan
                lines.append(corner + step * line)
        return warp_matrix(self.mean, np.concatenate(lines))


@dataclass(frozen=True, eq=False)
class ShapeAxes:
    """What one unit along each axis of an ordination does to the mean shape."""

    wireframe: Wireframe
    directions: Floats  # axes x (landmarks * dimensions)

    def shape_at(self, scores: Mapping[int, float]) -> Floats:
        mean = self.wireframe.mean
        return mean + sum(score * self.directions[axis].reshape(mean.shape) for axis, score in scores.items())

    def draw(self, scores: Mapping[int, float], observed: Floats, view: tuple[float, float] | None) -> Figure:
        frame = self.wireframe
        shape = self.shape_at(scores)
        mean_xy, xy = seen_from(frame.mean, view or OBLIQUE), seen_from(shape, view or OBLIQUE)
        marks: list[Mark] = []
        if frame.grid_warp is not None:
            grid = frame.grid_warp @ shape
            marks.append(Lines(grid[:, 0], grid[:, 1], FAINT, width=1))
        marks += [*frame.marks(mean_xy, MUTED, 4), Lines(*segments(mean_xy, xy), MUTED, width=1), *frame.marks(xy, INK)]
        furthest = max(np.abs(observed[:, axis]).max() * np.abs(self.directions[axis]).max() for axis in scores)
        margin = float(0.7 * furthest + (0.05 if view is None else 0.0) * np.ptp(frame.mean))
        where = (
            "Shape under the cursor; the mean is grey."
            if any(scores.values())
            else "Point at the plot to see the shape there."
        )
        caption = f"{where} {TURN_HINT}" if view else where
        return Figure(*frame.frame(margin), tuple(marks), equal_scales=True, caption=caption)


class AlignedPlot(Plot):
    """Superimposed specimens around their mean."""

    wireframe: Wireframe
    aligned: Floats
    specimens: Specimens

    show_specimens: Annotated[bool, Flag("Specimens")] = True
    show_mean: Annotated[bool, Flag("Mean shape")] = True
    numbers: Annotated[bool, Flag("Landmark labels")] = True
    view: View = None

    def draw(self) -> Figure:
        frame, view = self.wireframe, self.view or OBLIQUE
        mean = seen_from(frame.mean, view)
        marks: list[Mark] = []
        legend: tuple[Key, ...] = ()
        every = -(-self.aligned[:, :, 0].size // MOST_POINTS_DRAWN)
        if self.show_specimens:
            for level, rows in self.specimens.split():
                drawn = rows[::every]
                x, y = seen_from(self.aligned[drawn], view).reshape(-1, 2).T
                owners = np.repeat(drawn, len(mean))
                marks.append(Points(x, y, level.colour, level.symbol, size=4, opacity=0.6, rows=owners))
            legend = group_keys(self.specimens) or (Key("Specimens", COLOURS[0], "circle"),)
        if self.show_mean:
            marks += frame.marks(mean, INK)
            legend += (Key("Mean shape", INK, "circle"),)
        if self.numbers:
            marks.append(Texts(mean[:, 0], mean[:, 1], frame.labels))
        thinned = f"One specimen in {every} is drawn." if every > 1 and self.show_specimens else ""
        axes = (Axis("x"), Axis("y"))
        if self.view:
            axes = (Axis(visible=False), Axis(visible=False))
        return Figure(
            *axes,
            tuple(marks),
            legend=legend,
            specimens=self.specimens,
            equal_scales=True,
            caption=f"{thinned} {TURN_HINT if self.view else ''}".strip(),
        )
