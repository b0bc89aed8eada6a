"""Which group a classifier gives to each combination of two variables."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.groups import Specimens
from gmdesk.core.lazy import contourpy
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Image, Key, Lines, Mark, Points, Span
from gmdesk.core.options import Pick
from gmdesk.core.report import Plot
from gmdesk.figures.scatter import group_keys, specimen_marks
from gmdesk.figures.styles import Labels
from gmdesk.numerics.validation import Model

_CELLS = 200  # along each side


@dataclass(frozen=True, eq=False)
class Regions:
    name: str
    x: Span
    y: Span
    classes: Ints  # rows x columns of cells
    borders: Floats  # a path, points x 2
    support: Ints  # the specimens that are support vectors

    @staticmethod
    def of(name: str, model: Model, values: Floats, support: Ints) -> "Regions":
        margin = 0.06 * np.ptp(values, axis=0)
        edges = np.linspace(values.min(axis=0) - margin, values.max(axis=0) + margin, _CELLS + 1)
        x, y = ((edges[1:] + edges[:-1]) / 2).T
        verdicts = model.classify(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2))
        # A border is where a group's lead over its strongest rival is zero, which is found between the cells.
        scores = verdicts.log_posteriors + 1e-9 * (verdicts.classes[:, None] == np.arange(verdicts.posteriors.shape[1]))
        second, first = np.partition(scores, -2, axis=1)[:, -2:].T
        paths = [np.zeros((0, 2))]
        for code in np.unique(verdicts.classes)[:-1].tolist():
            lead = scores[:, code] - np.where(scores[:, code] == first, second, first)
            tracer = contourpy.contour_generator(x, y, lead.reshape(_CELLS, _CELLS), line_type="ChunkCombinedNan")
            if (path := tracer.lines(0)[0][0]) is not None:
                paths += [np.asarray(path), np.full((1, 2), np.nan)]
        across, up = map(tuple, edges[[0, -1]].T.tolist())
        classes = verdicts.classes.reshape(_CELLS, _CELLS).astype(np.int16)
        return Regions(name, across, up, classes, np.vstack(paths), support)


class RegionsPlot(Plot):
    values: Floats
    axes: tuple[str, ...]
    specimens: Specimens
    regions: tuple[Regions, ...]

    shown: Annotated[int, Pick("Classifier", "names")] = 0
    labels: Labels = False

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.regions)

    def draw(self) -> Figure:
        regions, groups = self.regions[self.shown], self.specimens.groups
        assert groups is not None
        tints = np.array([[*bytes.fromhex(level.colour[1:]), 36] for level in groups.levels], np.uint8)
        marks: list[Mark] = [
            Image(tints[regions.classes], regions.x, regions.y),
            Lines(regions.borders[:, 0], regions.borders[:, 1], INK, width=1),
        ]
        legend = group_keys(self.specimens)
        if len(regions.support):
            x, y = self.values[regions.support].T
            marks.append(Points(x, y, MUTED, size=12, hollow=True))
            legend += (Key("Support vector", MUTED, "ring"),)
        return Figure(
            Axis(self.axes[0], span=regions.x),
            Axis(self.axes[1], span=regions.y),
            (*marks, *specimen_marks(self.values, self.specimens, labels=self.labels)),
            legend=legend,
            specimens=self.specimens,
            caption="The model was fitted to these specimens, so they suit its regions better than new ones would.",
        )
