"""Landmark configurations, in 2D or turned in 3D."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import COLOURS, Specimens
from gmdesk.core.landmarks import LandmarkSet
from gmdesk.core.lazy import spatial
from gmdesk.core.marks import FAINT, INK, MUTED, Axis, Figure, Key, Lines, Mark, Points, Polygons, Span, Texts, segments
from gmdesk.core.options import Flag
from gmdesk.core.report import Plot
from gmdesk.figures.deformation_grid import DeformationGrid, grid_lines
from gmdesk.figures.scatter import group_keys
from gmdesk.figures.styles import OBLIQUE, View
from gmdesk.numerics.geometry import ellipse, seen_from
from gmdesk.numerics.pairing import mirror_axis
from gmdesk.numerics.wireframes import suggest_links

MOST_POINTS_DRAWN = 300_000
_MOST_ELLIPSES = 1000
TURN_HINT = "Drag to turn."


@dataclass(frozen=True, eq=False)
class Wireframe:
    """A mean shape with its landmarks' labels and the links between them."""

    mean: Floats
    labels: tuple[str, ...]
    links: tuple[tuple[int, int], ...]
    turns: int = 0  # as in `LandmarkSet`
    flipped: bool = False

    @staticmethod
    def of(mean: Floats, landmarks: LandmarkSet) -> "Wireframe":
        return Wireframe(mean, landmarks.labels, landmarks.drawn_links, landmarks.turns, landmarks.flipped)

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
        xy = self.seen(self.mean, None)
        spans: list[Span] = [(own.min() - margin, own.max() + margin) for own in xy.T]
        if self.mean.shape[1] == 3:
            reach = float(np.linalg.norm(self.mean, axis=1).max()) + margin
            spans = [(-reach, reach)] * 2
        return Axis(span=spans[0], visible=False), Axis(span=spans[1], visible=False)

    @cached_property
    def grid(self) -> DeformationGrid | None:
        return DeformationGrid(self.mean, cells=10) if self.mean.shape[1] == 2 else None

    @cached_property
    def linked(self) -> "Wireframe":
        """With links between neighbours, where it has none and its points are too few to show the shape."""
        return self if self.links or len(self.mean) > 300 else replace(self, links=suggest_links(self.mean))

    @cached_property
    def _upright(self) -> Floats:
        """Turns a 3D shape's mirror plane to face the side view, and then any shape as the user wants it."""
        x, y, z = np.eye(3)
        size = self.mean.shape[1]
        sideways = np.column_stack([(y, z, x), (x, z, -y), (x, y, z)][mirror_axis(self.mean) if size == 3 else 2])
        turned = sideways @ np.linalg.matrix_power(np.column_stack([y, -x, z]), self.turns)
        return np.asarray((turned * ((-1, 1, -1) if self.flipped else 1))[:size, :size])

    def seen(self, points: Floats, view: tuple[float, float] | None) -> Floats:
        return seen_from(points @ self._upright, view or OBLIQUE)

    def facing_plane(self, view: tuple[float, float] | None) -> tuple[int, int]:
        """The two axes that the view shortens least."""
        lengths = np.linalg.norm(self.seen(np.eye(self.mean.shape[1]), view), axis=1)
        first, second = sorted(np.argsort(-lengths, kind="stable")[:2].tolist())
        return first, second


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
        mean_xy, xy = frame.seen(frame.mean, view), frame.seen(shape, view)
        marks: list[Mark] = []
        if frame.grid:
            marks.append(Lines(*grid_lines(frame.seen(frame.grid.nodes(shape), view)), FAINT, width=1))
        size = 5 if len(xy) <= 30 else 3
        marks += [*frame.marks(mean_xy, MUTED, 0.6 * size), Lines(*segments(mean_xy, xy), MUTED, width=size / 5)]
        marks += frame.marks(xy, INK, size)
        furthest = max(np.abs(observed[:, axis]).max() * np.abs(self.directions[axis]).max() for axis in scores)
        margin = float(0.7 * furthest + (0.05 if view is None else 0.0) * np.ptp(frame.mean))
        hint = f"The corner shows the shape under the cursor{'; drag it to turn' * bool(view)}."
        return Figure(*frame.frame(margin), tuple(marks), equal_scales=True, hint=hint)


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
        frame, view = self.wireframe, self.view
        mean = frame.seen(frame.mean, view)
        marks: list[Mark] = []
        legend: tuple[Key, ...] = ()
        every = -(-self.aligned[:, :, 0].size // MOST_POINTS_DRAWN)
        if self.show_specimens:
            for level, rows in self.specimens.split():
                drawn = rows[::every]
                x, y = frame.seen(self.aligned[drawn], view).reshape(-1, 2).T
                owners = np.repeat(drawn, len(mean))
                marks.append(Points(x, y, level.colour, level.symbol, size=4, opacity=0.6, rows=owners))
            legend = group_keys(self.specimens) or (Key("Specimens", COLOURS[0], "circle"),)
        if self.show_mean:
            marks += frame.marks(mean, INK)
            legend += (Key("Mean shape", INK, "circle"),)
        if self.numbers:
            x = mean[:, 0] + (self._cloud_widths(mean) if self.show_specimens else 0)
            marks.append(Texts(x, mean[:, 1], frame.labels, solid=self.show_specimens))
        thinned = f"One specimen in {every} is drawn." if every > 1 and self.show_specimens else ""
        axes = (Axis("x"), Axis("y"))
        if self.view or frame.turns or frame.flipped:
            axes = (Axis(visible=False), Axis(visible=False))
        return Figure(
            *axes,
            tuple(marks),
            legend=legend,
            specimens=self.specimens,
            equal_scales=True,
            caption=thinned,
            hint=TURN_HINT * bool(self.view),
        )

    def _cloud_widths(self, mean: Floats) -> Floats:
        """How far a label must go to clear its landmark's points, while still nearer to it than to any other."""
        seen = self.wireframe.seen(self.aligned[:: -(-len(self.aligned) // 200)], self.view)
        nearest = np.asarray(spatial.KDTree(mean).query(mean, 2)[0])[:, 1]
        return np.asarray(np.clip(np.quantile(seen[:, :, 0] - mean[:, 0], 0.97, axis=0), 0, 0.35 * nearest))


class VariationPlot(Plot):
    """How each landmark scatters around the mean shape."""

    wireframe: Wireframe
    covariances: Floats  # landmarks x dimensions x dimensions

    numbers: Annotated[bool, Flag("Landmark labels")] = True
    view: View = None

    def draw(self) -> Figure:
        frame = self.wireframe
        mean, turn = frame.seen(frame.mean, self.view), frame.seen(np.eye(frame.mean.shape[1]), self.view)
        every = -(-len(mean) // _MOST_ELLIPSES)
        seen = zip(mean[::every], turn.T @ self.covariances[::every] @ turn, strict=True)
        rings = tuple(ellipse(centre, covariance, 1)[::3] for centre, covariance in seen)
        marks = [Polygons(rings, COLOURS[0], opacity=0.25), *frame.marks(mean, INK, 3.5)]
        return Figure(
            Axis(visible=False),
            Axis(visible=False),
            (*marks, *[Texts(mean[:, 0], mean[:, 1], frame.labels)] * self.numbers),
            legend=(Key("Mean shape", INK, "circle"), Key("One SD", COLOURS[0], "patch")),
            equal_scales=True,
            caption=f"One ellipse in {every} is drawn." * (every > 1),
            hint=TURN_HINT * bool(self.view),
        )
