"""One specimen among the reference rows that have its variables.

Every specimen has a model of its own, so the plots keep the data once and find a specimen's axes when it is drawn.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

import numpy as np

from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.groups import Specimens
from gmdesk.core.marks import INK, MUTED, Axis, Figure, Key, Lines, Mark, Points, Texts
from gmdesk.core.options import Number, Pick
from gmdesk.core.report import Plot
from gmdesk.figures.boxes import strip
from gmdesk.figures.samples import Sample
from gmdesk.figures.scatter import group_keys, specimen_marks
from gmdesk.figures.styles import Ellipses
from gmdesk.numerics.discriminant import canonical_variates
from gmdesk.numerics.identification import compare
from gmdesk.numerics.incomplete import Reference
from gmdesk.numerics.prediction import fit_predictor


@dataclass(frozen=True, eq=False)
class Casework:
    """A reference sample and the specimens that are set against it. See `numerics.incomplete.Reference`."""

    raw: Floats
    blocks: Ints
    block_names: tuple[str, ...]
    specimens: Specimens
    unknown: Floats
    unknown_names: tuple[str, ...]

    @cached_property
    def reference(self) -> Reference:
        return Reference(self.raw, self.blocks)


class CasePlot(Plot):
    casework: Casework
    answered: Ints  # the unknown specimens that have a model

    specimen: Annotated[int, Pick("Specimen", "names")] = 0

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.casework.unknown_names[row] for row in self.answered.tolist())

    def _case(self) -> tuple[str, Floats, Bools]:
        row = int(self.answered[self.specimen])
        raw = self.casework.unknown[[row]]
        return self.casework.unknown_names[row], raw, self.casework.reference.usable(raw)[0]


def _star(x: float, y: float, name: str) -> list[Mark]:
    at = np.array([x]), np.array([y])
    return [Points(*at, INK, "star", size=17, opacity=1, tips=(name,)), Texts(*at, (name,))]


class AmongGroups(CasePlot):
    nearest: Annotated[int, Number("Most similar groups", 2, 1000, whole=True, help="How many groups are drawn.")] = 6
    ellipses: Ellipses = True

    def draw(self) -> Figure:
        (name, raw, has), everyone = self._case(), self.casework.specimens
        assert everyone.groups is not None
        comparison = compare(self.casework.reference, everyone.groups.codes, has)
        assert comparison is not None
        model, shared = comparison.model, comparison.shared
        shown = np.sort(np.argsort(comparison.squared_distances(raw)[0])[: self.nearest])
        middle = np.average(model.centroids[shown], axis=0, weights=model.sizes[shown])
        variates = canonical_variates(
            replace(model, centroids=model.centroids[shown] - middle, sizes=model.sizes[shown])
        )
        drawn = np.isin(comparison.codes, shown)
        values = np.vstack([shared.values[drawn], shared.variables_of(raw)])
        scores = (values - values[:-1].mean(axis=0)) @ variates.coefficients[:, :2]
        specimens = everyone.take(shared.rows[drawn])
        caption = f"The {len(shown)} most similar of {len(model.sizes)} groups. " * (len(shown) < len(model.sizes))
        if scores.shape[1] == 1:
            return _along_one_axis(
                scores[:, 0], specimens, name, caption + "The model rests on this specimen's variables."
            )
        shares = 100 * variates.eigenvalues / variates.eigenvalues.sum()
        return Figure(
            Axis(f"CV1 ({shares[0]:.1f}%)"),
            Axis(f"CV2 ({shares[1]:.1f}%)"),
            (
                *specimen_marks(scores[:-1], specimens, ellipses=self.ellipses),
                *_star(scores[-1, 0], scores[-1, 1], name),
            ),
            legend=(*group_keys(specimens), Key(name, INK, "star")),
            specimens=specimens,
            equal_scales=True,
            caption=caption
            + "The model rests on this specimen's variables; its verdict uses all axes, not only these.",
        )


class AmongTwoGroups(AmongGroups):
    """Without the controls that would do nothing."""

    nearest: int = 2
    ellipses: bool = False


def _along_one_axis(scores: Floats, specimens: Specimens, name: str, caption: str) -> Figure:
    samples = [Sample(level, rows, scores[rows]) for level, rows in specimens.split()]
    strips = [strip(at, sample, 0.3) for at, sample in enumerate(samples)]
    # A dashed line is read as the sectioning point, so the specimen has none of its own.
    point, across = np.mean([sample.values.mean() for sample in samples]), np.array([-0.6, len(samples) - 0.4])
    two = len(samples) == 2
    return Figure(
        Axis("Discriminant score"),
        Axis(categories=tuple(sample.level.name for sample in samples), reversed=True),
        (
            *(replace(points, x=points.y, y=points.x) for points in strips),
            *[Lines(np.full(2, point), across, MUTED, dashed=True)] * two,
            *_star(scores[-1], 0.5, name),
        ),
        legend=(*group_keys(specimens), Key(name, INK, "star"), *[Key("Sectioning point", MUTED, "dashed")] * two),
        specimens=specimens,
        caption=caption,
        height=0.8,
    )


class AmongEstimates(CasePlot):
    y: Floats
    y_name: str
    own_groups: Ints  # the code of the group to which each unknown's reference is confined, or -1
    confidence: float

    def draw(self) -> Figure:
        (name, raw, has), reference, everyone = self._case(), self.casework.reference, self.casework.specimens
        rows = reference.rows_with(has)
        if everyone.groups and (code := self.own_groups[self.answered[self.specimen]]) >= 0:
            rows = rows[everyone.groups.codes[rows] == code]
        shared = reference.shared(has, rows)
        predictor = fit_predictor(shared, self.y[rows])
        assert predictor is not None
        estimate, lower, upper = predictor.predict(shared.variables_of(raw), self.confidence)[0]
        known = ~np.isnan(predictor.left_out_errors)
        xy = np.column_stack([self.y[rows] - predictor.left_out_errors, self.y[rows]])[known]
        specimens, ends = everyone.take(rows[known]), np.array([min(xy.min(), estimate), max(xy.max(), estimate)])
        return Figure(
            Axis(f"Estimated {self.y_name}"),
            Axis(f"Known {self.y_name}"),
            (
                Lines(ends, ends, MUTED, dashed=True, width=1),
                *specimen_marks(xy, specimens),
                Lines(np.full(2, estimate), np.array([lower, upper]), INK, width=2.5),
                *_star(estimate, estimate, name),
            ),
            legend=(
                *group_keys(specimens),
                Key(name, INK, "star"),
                Key(f"{100 * self.confidence:g}% prediction interval", INK, "line"),
            ),
            specimens=specimens,
            caption="Each reference specimen is estimated from the same variables, by a model fitted without it.",
        )
