"""Specimens in a box that can be turned."""

from itertools import product
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats
from gmdesk.core.groups import Specimens
from gmdesk.core.marks import FAINT, INK, MUTED, Axis, Figure, Lines, Mark, Texts, segments
from gmdesk.core.options import Flag
from gmdesk.core.report import Plot
from gmdesk.core.rounding import tick_label
from gmdesk.figures.scatter import group_keys, specimen_marks
from gmdesk.figures.shapes import TURN_HINT
from gmdesk.figures.styles import OBLIQUE, Labels, View
from gmdesk.numerics.distribution_shape import round_step
from gmdesk.numerics.geometry import seen_from

Stems = Annotated[bool, Flag("Stems", help="Lines down to the floor, which show depth.")]
EqualScales = Annotated[bool, Flag("Equal scales", help="For variables in the same unit, such as scores.")]

_SIDE = 0.3  # room for the ticks beside the box
_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_EDGES = np.array([(a, b) for a, b in product(_CORNERS, repeat=2) if (b - a).sum() == np.abs(b - a).sum() == 2])


class Scatter3D(Plot):
    values: Floats  # specimens x 3; the third points up
    axes: tuple[str, ...]
    specimens: Specimens

    stems: Stems = False
    equal_scales: EqualScales = False
    labels: Labels = False
    view: View = OBLIQUE

    def draw(self) -> Figure:
        low, high = self.values.min(axis=0), self.values.max(axis=0)
        middle, half = (low + high) / 2, np.where(high > low, 0.55 * (high - low), 1)
        unit = np.full(3, half.max()) if self.equal_scales else half
        box, points = np.maximum(half / unit, 0.05), (self.values - middle) / unit
        reach = float(np.linalg.norm(box))
        edges = self._seen(_EDGES * box)
        marks: list[Mark] = [Lines(*segments(edges[:, 0], edges[:, 1]), FAINT, width=1)]
        for axis in range(3):
            step = round_step(float(box[axis] * unit[axis]) / 2)
            first, last = (middle[axis] + side * box[axis] * unit[axis] for side in (-1, 1))
            ticks = step * np.arange(np.ceil(first / step), np.floor(last / step) + 1)
            names = [tick_label(tick, last - first) for tick in ticks]
            marks += self._axis(axis, edges, ((ticks - first) / (last - first))[:, None], names, reach)
        if self.stems:
            feet = np.column_stack([points[:, :2], np.full(len(points), -box[2])])
            marks.append(Lines(*segments(self._seen(points), self._seen(feet)), MUTED, width=1, opacity=0.4))
        marks += specimen_marks(self._seen(points), self.specimens, labels=self.labels)
        return Figure(
            Axis(span=(-reach - _SIDE, reach + _SIDE), visible=False),
            Axis(span=(-reach - 0.2, reach), visible=False),
            tuple(marks),
            legend=group_keys(self.specimens),
            specimens=self.specimens,
            equal_scales=True,
            hint=TURN_HINT,
            height=1.2,
        )

    def _seen(self, points: Floats) -> Floats:
        return seen_from(points[..., [0, 2, 1]] * (1, 1, -1), self.view or OBLIQUE)

    def _axis(self, axis: int, edges: Floats, ticks: Floats, names: list[str], reach: float) -> list[Mark]:
        """Ticks and a title along the one of its four edges that lies lowest or, if upright, furthest left."""
        own = edges[_EDGES[:, 0, axis] != _EDGES[:, 1, axis]]
        along = own[0, 1] - own[0, 0]
        if (length := float(np.hypot(*along))) < 0.15:  # seen end on
            return []
        outwards = np.array([along[1], -along[0]]) / length
        outwards *= -np.sign(outwards[0 if axis == 2 else 1] or outwards[0] or outwards[1])
        start, end = own[np.argmax(own.mean(axis=1) @ outwards)]
        at = start + ticks * along
        # Words are wider than they are high, and so need more room sideways.
        numbers, title = at + outwards * (0.2, 0.15), (start + end) / 2 + outwards * (0.4, 0.36)
        half_width = 0.04 * len(self.axes[axis])
        title[0] += outwards[0] * 0.75 * half_width
        if axis == 2:  # beside an upright axis there is no room for a long name
            title = end + np.array([-0.2, 0.25 * np.sign(along[1])])
        inside = np.clip(title[0], half_width - reach - _SIDE, reach + _SIDE - half_width)
        if axis != 2:  # a title pushed inwards slides down its edge, clear of the ticks
            title[1] = max(title[1] - 2 * abs((inside - title[0]) * outwards[0]), -reach - 0.1)
        title[0] = inside
        return [
            Lines(*segments(np.vstack([start, at]), np.vstack([end, at + 0.05 * outwards])), MUTED, width=1.2),
            Texts(numbers[:, 0], numbers[:, 1], tuple(names), MUTED, centred=True),
            Texts(title[:1], title[1:], (self.axes[axis],), INK, centred=True),
        ]
