"""Single specimens against the mean shape, for finding and mending errors."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Bools, Floats
from gmdesk.core.groups import COLOURS, Level, Specimens
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Key, Lines, Mark, Points, Texts, segments
from gmdesk.core.options import Flag, Pick
from gmdesk.core.report import Plot
from gmdesk.figures.scatter import group_keys, specimen_marks
from gmdesk.figures.shapes import TURN_HINT, Wireframe
from gmdesk.figures.styles import View

_MOST_NAMED = 15


@dataclass(frozen=True, eq=False)
class Marked:
    """Specimens on the mean shape, with some of their landmarks pointed out."""

    wireframe: Wireframe
    names: tuple[str, ...]
    shapes: Floats  # NaN for a missing landmark
    marked: Bools  # specimens x landmarks
    captions: tuple[str, ...]
    meaning: str  # of a marked landmark
    means: Floats | None = None  # for each specimen, where these are its group's and not the wireframe's


class SpecimenPlot(Plot):
    specimens: Marked

    specimen: Annotated[int, Pick("Specimen", "names")] = 0
    view: View = None
    numbers: Annotated[bool, Flag("All labels")] = False

    @property
    def names(self) -> tuple[str, ...]:
        return self.specimens.names

    def draw(self) -> Figure:
        shown, frame = self.specimens, self.specimens.wireframe
        own = frame.mean if shown.means is None else shown.means[self.specimen]
        mean, xy = frame.seen(own, self.view), frame.seen(shown.shapes[self.specimen], self.view)
        has = ~np.isnan(xy[:, 0])
        marked, labels = shown.marked[self.specimen] & has, np.array(frame.labels, object)
        marks: list[Mark] = [*frame.marks(mean, MUTED, 4), Lines(*segments(mean[has], xy[has]), MUTED, width=0.6)]
        if links := [link for link in frame.links if has[list(link)].all()]:
            start, end = np.array(links).T
            marks.append(Lines(*segments(xy[start], xy[end]), COLOURS[0]))
        size = 6 if len(xy) <= 100 else 3
        marks.append(Points(xy[has, 0], xy[has, 1], COLOURS[0], size=size, opacity=1, tips=tuple(labels[has])))
        keys = [Key("Mean shape", MUTED, "circle"), Key(self.names[self.specimen], COLOURS[0], "circle")]
        if marked.any():
            x, y = xy[marked].T
            marks.append(Lines(*segments(mean[marked], xy[marked]), COLOURS[1], width=2))
            marks.append(Points(x, y, COLOURS[1], "diamond", size=11, opacity=1, tips=tuple(labels[marked])))
            keys.append(Key(shown.meaning, COLOURS[1], "diamond"))
        if not has.all():
            x, y = mean[~has].T
            marks.append(Points(x, y, COLOURS[1], size=11, opacity=1, hollow=True, tips=tuple(labels[~has])))
            keys.append(Key("Missing", COLOURS[1], "ring"))
        named = np.append(np.flatnonzero(marked | ~has), np.flatnonzero(~marked & has & self.numbers))
        x, y = np.where(has[:, None], xy, mean)[named].T
        marks.append(Texts(x, y, tuple(labels[named])))
        return Figure(
            Axis(visible=False),
            Axis(visible=False),
            tuple(marks),
            legend=tuple(keys),
            equal_scales=True,
            caption=shown.captions[self.specimen],
            hint=TURN_HINT * bool(self.view),
        )


class RankedPlot(Plot):
    """One value for each specimen, from the largest down, with the doubtful ones named."""

    values: Floats
    quantity: str
    specimens: Specimens
    doubtful: Bools
    meaning: str
    limit: float | None = None
    from_zero: bool = True

    def draw(self) -> Figure:
        order = np.argsort(-self.values, kind="stable")
        xy = np.column_stack([np.argsort(order) + 1.0, self.values])
        marks, keys = specimen_marks(xy, self.specimens), group_keys(self.specimens)
        keys = keys or (Key("Specimens", COLOURS[0], "circle"),)
        if self.limit is not None:
            marks.insert(0, Lines(np.array([0.5, len(xy) + 0.5]), np.full(2, self.limit), MUTED, dashed=True))
            keys += (Key("Limit", MUTED, "dashed"),)
        if len(rows := order[self.doubtful[order]]):
            named = rows[:_MOST_NAMED]
            marks.append(Points(xy[rows, 0], xy[rows, 1], INK, size=13, opacity=1, hollow=True, rows=rows))
            marks.append(Texts(xy[named, 0], xy[named, 1], tuple(self.specimens.names[row] for row in named)))
            keys += (Key(self.meaning, INK, "ring"),)
        return Figure(
            Axis("Rank", whole=True),
            Axis(self.quantity, from_zero=self.from_zero),
            tuple(marks),
            legend=keys,
            specimens=self.specimens,
        )


class ErrorPlot(Plot):
    """How far off each method's estimates of each landmark are."""

    errors: Floats  # landmarks x methods, as shares of centroid size; NaN where a method has no estimate
    landmarks: tuple[str, ...]
    methods: tuple[str, ...]

    def draw(self) -> Figure:
        levels = [Level.nth(index, name) for index, name in enumerate(self.methods)]
        marks = []
        for index, (level, errors) in enumerate(zip(levels, self.errors.T, strict=True)):
            at = np.flatnonzero(~np.isnan(errors))
            x: Floats = at.astype(float) + min(0.12, 0.4 / len(levels)) * (index - (len(levels) - 1) / 2)
            marks.append(Points(x, 100 * errors[at], level.colour, level.symbol, size=8 if len(at) <= 30 else 5))
        return Figure(
            Axis("Landmark", categories=self.landmarks),
            Axis("RMS error (% of centroid size)", from_zero=True),
            tuple(marks),
            legend=tuple(map(Key.of, levels)),
        )
