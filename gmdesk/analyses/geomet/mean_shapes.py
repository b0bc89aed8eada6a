from collections.abc import Sequence
from dataclasses import astuple
from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases, Shapes
from gmdesk.analyses.common_options import Confidence, Permutations, Seed, Shape
from gmdesk.analyses.shared.landmarks.shape_models import (
    Paired,
    PermuteAmong,
    ShapeModel,
    anova_table,
    effect_table,
    is_paired,
    null_fields,
    resolution_notes,
    tested_model,
    unpaired_notes,
)
from gmdesk.analyses.shared.multivariate.multivariate_parts import null_plot, pair_fields
from gmdesk.analyses.shared.samples.comparison_tables import verdict
from gmdesk.core.arrays import Floats
from gmdesk.core.groups import Groups
from gmdesk.core.landmarks import DEFAULT_SET
from gmdesk.core.limits import require_memory
from gmdesk.core.options import Group
from gmdesk.core.progress import Progress, stage
from gmdesk.core.report import NextStep, Plot, Report, Table, counts, finding, matrix, numbers, texts
from gmdesk.core.terms import Part, spell_term
from gmdesk.figures.group_shapes import MeanShapesPlot
from gmdesk.figures.heat_map import HeatMap
from gmdesk.figures.shape_changes import ShapeChange, shape_plot
from gmdesk.numerics.discriminant import group_means
from gmdesk.numerics.group_vectors import GroupVectors, group_vectors
from gmdesk.numerics.inference import holm
from gmdesk.numerics.mean_distances import distance_null, separation
from gmdesk.numerics.permanova import Permuting
from gmdesk.numerics.permutation import Null, many_tests

_MOST_OVERLAID, _MOST_PAIRS_DRAWN, _MOST_NUMBERS_DRAWN = 5, 200, 2_000_000


class MeanShapes(Analysis):
    """How do the mean shapes of groups differ? Draws them, and tests the Procrustes distances between them."""

    title = "Mean shapes of groups"
    synonyms = ("Procrustes distances among groups", "group consensus", "mshape", "plotRefToTarget", "compare shapes")
    example = ("ape-skulls", {"group": "species"})

    columns: Shape = (DEFAULT_SET,)
    group: Annotated[str, Group("Group", at_least=2)]
    pairwise: Paired = None
    permute: PermuteAmong = "pair"
    confidence: Confidence = 0.95
    permutations: Permutations = 9999
    seed: Seed = 1

    def report(self, cases: Cases, progress: Progress) -> Report:
        data, shapes, groups = cases.matrix(self.columns), cases.shapes(self.columns[0]), cases.groups(self.group)
        data.require_variation()
        design = cases.design([spell_term([Part(self.group, as_factor=True)])])
        vectors, paired = group_vectors(design, design.blocks[0]), is_paired(len(groups.levels), self.pairwise)
        assert vectors is not None
        # Two groups are one test, which must not get two p-values from two sets of permutations.
        together = [vectors] * (paired and (self.permute == "all" or len(groups.levels) == 2))
        model = tested_model(
            data, design, "2", together, Permuting(self.permutations, self.seed), stage(progress, 0, 0.4)
        )
        means = group_means(data.values, groups.codes, len(groups.levels))
        distances = np.array([np.linalg.norm(means - mean, axis=1) for mean in means])
        pairs = self._pairs(model, vectors, distances, stage(progress, 0.4, 1)) if paired else Report([])
        (null,), two = model.nulls, len(means) == 2
        lead = finding(
            f"The mean shapes of {'{first} and {second}' if two else 'the {groups} groups'} "
            f"{verdict(null.p(), self.confidence)} ({'Procrustes distance {distance}, ' * two}{{p:p}}); "
            "{group} explains {r_squared:share} of the variation in shape.",
            **({"first": groups.names[0], "second": groups.names[1], "distance": distances[0, 1]} if two else {}),
            groups=len(means), group=self.group, r_squared=model.term_ss[0] / model.total, f=null.observed, p=null.p(),
        )  # fmt: skip
        tables = [
            *pairs.tables,
            anova_table(model, "2"),
            effect_table(model.terms, model.corrected_shares(self.confidence), self.confidence),
            *_descriptions(shapes, groups, means, model.mean, distances),
        ]
        plots = [*_shape_plots(shapes, groups, means, model.mean, distances), null_plot("F", {self.group: null})]
        centred = data.values - means[groups.codes] + model.mean
        same = {name: getattr(self, name) for name in ("columns", "group", "where", "rows")}
        return Report(
            [lead, *pairs.findings],
            plots,
            tables,
            [*pairs.notes, *unpaired_notes(self.group, len(means), self.pairwise)],
            [cases.new_shapes("Shapes without the group differences", "pooled", shapes, centred)],
            [NextStep("Allow for size", "allometry", same), NextStep("Compare the variation", "disparity", same)],
            method=f"The mean shapes of the groups of {self.group} were compared by a permutation test of Goodall's F "
            f"(Goodall 1991). {pairs.method}",
        )

    def _pairs(self, model: ShapeModel, vectors: GroupVectors, distances: Floats, progress: Progress) -> Report:
        pairs, own = vectors.pairs, [model.points[rows] for rows in vectors.rows]
        require_memory(8.0 * len(pairs) * self.permutations, f"Testing {len(pairs):,} pairs", "permute less")
        nulls: list[Null | None] = [*model.pair_nulls.get(vectors, ())]
        nulls = nulls or many_tests(
            lambda pair: distance_null(own[pair[0]], own[pair[1]], self.permutations, self.seed), pairs, progress
        )
        corrected = np.array([astuple(separation(own[a], own[b], self.confidence)) for a, b in pairs])
        apart = distances[tuple(np.array(pairs).T)]
        fields = [
            *pair_fields(vectors.names, pairs),
            numbers("Distance", apart),
            *null_fields(nulls),
            *matrix(("Less its bias", "CI lower", "CI upper"), corrected),
        ]
        among = "the specimens of the two groups" if self.permute == "pair" else "all specimens"
        note = (
            f"Each p comes from permuting {among}. Sampling error lengthens a distance, the more so for small groups; "
            f"the last columns take that out, with an approximate {100 * self.confidence:g}% interval."
        )
        adjusted = holm([null.p() if null else np.nan for null in nulls])
        (a, b), (c, d), names = pairs[apart.argmax()], pairs[apart.argmin()], vectors.names
        extremes = finding(
            "{differing} of {pairs} pairs differ (Holm-adjusted p below {alpha:level}). {furthest} are furthest apart "
            "(Procrustes distance {largest}), and {nearest} are nearest ({smallest}).",
            differing=int(np.sum(adjusted < 1 - self.confidence)), pairs=len(pairs),
            alpha=round(1 - self.confidence, 12),
            furthest=f"{names[a]} and {names[b]}", largest=apart.max(),
            nearest=f"{names[c]} and {names[d]}", smallest=apart.min(),
        )  # fmt: skip
        several = len(pairs) > 1
        return Report(
            [extremes] * several,
            tables=[Table("pairs", "Procrustes distances of pairs", fields, note=note)],
            notes=resolution_notes(nulls, self.confidence),
            method=f"Procrustes distances between pairs of means were tested by permuting {among}, "
            "with Holm's adjustment (Holm 1979)." * several,
        )


def _descriptions(shapes: Shapes, groups: Groups, means: Floats, overall: Floats, distances: Floats) -> list[Table]:
    landmarks, names = shapes.landmarks, texts("Group", groups.names)
    coordinates = [
        texts("Group", [name for name in groups.names for _ in range(landmarks.count)]),
        texts("Landmark", landmarks.labels * len(means)),
        *matrix("xyz"[: landmarks.dimension], means.reshape(-1, landmarks.dimension)),
    ]
    from_overall = numbers("Distance to the overall mean", np.linalg.norm(means - overall, axis=1))
    return [
        Table("groups", "Groups", [names, counts("n", groups.sizes), from_overall]),
        Table("distances", "Procrustes distances", [names, *matrix(groups.names, distances)]),
        Table("mean_shapes", "Mean shapes", coordinates),
    ]


def _shape_plots(shapes: Shapes, groups: Groups, means: Floats, overall: Floats, distances: Floats) -> Sequence[Plot]:
    frame, named = shapes.wireframe, list(zip(groups.names, means, strict=True))
    first, second = np.triu_indices(len(means), 1)
    most = max(1, min(_MOST_PAIRS_DRAWN, _MOST_NUMBERS_DRAWN // means.shape[1]))
    drawn = np.sort(np.argsort(-distances[first, second], kind="stable")[:most])
    changes = [ShapeChange.between(*named[first[pair]], *named[second[pair]]) for pair in drawn]
    pairs = shape_plot("pairs", "Pairs" if len(drawn) == len(first) else "Furthest pairs", frame, changes)
    overlay = MeanShapesPlot(
        key="means", title="Mean shapes", wireframe=frame, means=means, overall=overall, levels=groups.levels,
        view=frame.first_view, links=len(means) <= _MOST_OVERLAID,
    )  # fmt: skip
    if len(means) == 2:
        return [pairs, overlay]
    each = shape_plot("groups", "Each group", frame, [ShapeChange.between("Mean", overall, *own) for own in named])
    heat = HeatMap(
        key="distances",
        title="Distances",
        quantity="Procrustes distances",
        values=distances,
        rows=groups.names,
        columns=groups.names,
    )
    return [overlay, each, pairs, heat] if len(means) <= _MOST_OVERLAID else [each, pairs, overlay, heat]
