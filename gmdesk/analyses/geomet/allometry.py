from typing import Annotated, Any

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Confidence, Permutations, Seed, Shape
from gmdesk.analyses.shared.landmarks.allometry_parts import Sizes, allometry_plots, regression_table
from gmdesk.analyses.shared.landmarks.shape_models import (
    HOLM,
    RANDOMISED,
    Paired,
    ShapeModel,
    anova_table,
    effect_table,
    is_paired,
    pair_tables,
    resolution_notes,
    tested_model,
    unpaired_notes,
)
from gmdesk.analyses.shared.multivariate.multivariate_parts import null_plot
from gmdesk.analyses.shared.multivariate.score_plots import axis_names, score_table
from gmdesk.analyses.shared.samples.comparison_tables import verdict
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Groups
from gmdesk.core.landmarks import DEFAULT_SET
from gmdesk.core.options import Flag, Group, Option, Variable
from gmdesk.core.progress import Progress, stage
from gmdesk.core.report import Finding, Report, Table, finding, matrix, texts
from gmdesk.core.words import count, listing, quoted
from gmdesk.numerics.allometry import common_allometry
from gmdesk.numerics.design import Design, Predictor, build_design
from gmdesk.numerics.group_vectors import group_vectors
from gmdesk.numerics.permanova import Permuting

_WIDEST_RANGE = 200


class Allometry(Analysis):
    """Does shape change with size, and alike in all groups? Also takes the effect of size out of the shapes."""

    title = "Allometry"
    synonyms = (
        "regression on size", "size correction", "common allometric component", "CAC", "regression score",
        "pooled within-group regression", "plotAllometry", "homogeneity of slopes", "ontogenetic trajectories",
    )  # fmt: skip
    example = ("ape-skulls", {"group": "species"})

    columns: Shape = (DEFAULT_SET,)
    group: Annotated[
        str | None, Group("Within groups", help="The slope is pooled within these groups, and theirs are compared.")
    ] = None
    size: Annotated[
        str | None, Variable("Size", rare=True, help="A column of sizes. Left empty, it is the centroid size.")
    ] = None
    log_size: Annotated[bool, Flag("Use log size")] = True
    pairwise: Paired = None
    confidence: Confidence = 0.95
    permutations: Permutations = 9999
    seed: Seed = 1

    @property
    def _size_column(self) -> str:
        return self.size or f"{self.columns[0]}.size"

    def _chosen(self) -> list[tuple[Option, Any]]:
        """Centroid size counts as chosen, so that specimens without a scale are left out before the fit."""
        return [*super()._chosen(), (Variable("Size"), self._size_column)]

    def _sizes(self, cases: Cases) -> Sizes:
        name, is_centroid = self._size_column, bool(cases.sheet.size_of(self._size_column))
        values = cases.values(
            name.removesuffix(".log_size") + ".size" if is_centroid and name.endswith(".log_size") else name
        )
        logged = self.log_size or (is_centroid and name.endswith(".log_size"))
        if logged and values.min() <= 0:
            raise InputError(
                f"{quoted(name)} is not above 0 in row {cases.names[values.argmin()]}, so it has no logarithm; "
                "use --no-log-size."
            )
        if np.ptp(values) <= 1e-9 * np.abs(values).max():
            raise InputError(
                "All specimens have the same size; if they were scaled before, name their sizes in --size."
            )
        label = "centroid size" if is_centroid else name
        return Sizes(f"log {label}" if logged else label, np.log(values) if logged else values, values)

    def report(self, cases: Cases, progress: Progress) -> Report:
        data, shapes, sizes = cases.matrix(self.columns), cases.shapes(self.columns[0]), self._sizes(cases)
        data.require_variation()
        specimens, how = cases.specimens(self.group), Permuting(self.permutations, self.seed)
        groups = specimens.groups if specimens.groups and len(specimens.groups.levels) > 1 else None
        design = _design(sizes, groups)
        slopes = group_vectors(design, design.blocks[2]) if len(design.blocks) == 3 else None
        compared = [slopes] if slopes and is_paired(len(slopes.names), self.pairwise) else []
        model = tested_model(data, design, "2", compared, how, stage(progress, 0, 0.8 if groups else 1))
        codes = groups.codes if groups else np.zeros(len(cases), int)
        common = common_allometry(data.values, sizes.values, codes, data.dimensions)
        names = ("Regression score", *axis_names("RSC", common.scores.shape[1] - 1))
        landmarks = shapes.landmarks
        tables = [
            anova_table(model, "2"),
            effect_table(model.terms, model.corrected_shares(self.confidence), self.confidence),
            regression_table(model, sizes, groups, how, stage(progress, 0.8, 1)),
            *(table for each in compared for table in pair_tables(model, each, self.confidence)),
            Table(
                "slope",
                "Allometric vector",
                [texts("Landmark", landmarks.labels),
                 *matrix("xyz"[: landmarks.dimension], common.slope.reshape(landmarks.count, -1))],
                note=f"How far each landmark moves for one unit of {sizes.label}.",
            ),
            score_table(np.column_stack([sizes.values, common.scores]), (sizes.label, *names), specimens),
        ]  # fmt: skip
        notes = [*self._size_notes(cases, sizes), *self._slope_notes(model, groups)]
        if slopes:
            notes += unpaired_notes(str(self.group), len(slopes.names), self.pairwise)
            notes += [f"Too few different sizes for a slope of their own: {listing(slopes.undetermined)}."] * bool(
                slopes.undetermined
            )
        for each in compared:
            notes += resolution_notes(model.pair_nulls[each][: len(each.pairs)], self.confidence)
        plots = [
            *allometry_plots(shapes, specimens, sizes, common, model, slopes),
            null_plot("F", dict(zip(model.terms, model.nulls, strict=True))),
        ]
        to_sheet = [
            cases.new_shapes("Size-corrected shapes", "corrected", shapes, common.corrected),
            cases.new_columns("Regression scores", [names[0].lower(), *names[1:]], common.scores),
        ]
        method = (
            f"Shape was regressed on {sizes.label}"
            f"{f', pooled within the groups of {self.group} (Klingenberg 2016),' * bool(groups)} and shown as "
            "regression scores (Drake and Klingenberg 2008), which lie along the common allometric component "
            "(Mitteroecker et al. 2004). "
        )
        if groups:
            tested = "Size, groups and the equality of their slopes" if slopes else "Size and groups"
            method += f"{tested} were tested with type II sums of squares {RANDOMISED}."
            method += f" Slopes were compared in pairs in the same way{HOLM}." * bool(compared)
        else:
            method += "The regression was tested by permuting the shapes against the sizes."
        return Report(self._findings(model), plots, tables, notes, to_sheet, method=method)

    def _findings(self, model: ShapeModel) -> list[Finding]:
        ss, (size, *others) = model.term_ss, model.nulls
        within = ss[0] + ss[2:].sum() + model.residual_ss
        said = "Within the groups of {group}, size" if others else "Size"
        lead = finding(
            f"{said} predicts {{r_squared:share}} of the variation in shape (F = {{f}}, {{p:p}}).",
            group=self.group or "", r_squared=ss[0] / within, f=size.observed, p=size.p(),
        )  # fmt: skip
        if len(others) < 2:
            return [lead]
        said = f"The groups' slopes {verdict(others[1].p(), self.confidence)} (F = {{slopes_f}}, {{slopes_p:p}})."
        return [lead, finding(said, slopes_f=others[1].observed, slopes_p=others[1].p())]

    def _size_notes(self, cases: Cases, sizes: Sizes) -> list[str]:
        measured = cases.sheet.size_of(self._size_column)
        if not measured:
            return []
        notes = []
        ids = np.concatenate([[], *(each.ids for each in cases.left_out)])
        if unscaled := int(np.sum(cases.sheet.unscaled & ~cases.sheet.set_aside & np.isin(cases.sheet.row_ids, ids))):
            notes.append(
                f"Only specimens with a scale were used, since sizes in pixels cannot be compared with theirs. "
                f"{count(unscaled, 'specimen has', 'specimens have')} none."
            )
        if measured.has_scale is False:
            notes.append("The landmarks have no scale, so their sizes mean something only if all images share one.")
        if (fold := sizes.raw.max() / sizes.raw.min()) > _WIDEST_RANGE:
            largest, smallest = cases.names[sizes.raw.argmax()], cases.names[sizes.raw.argmin()]
            notes.append(f"{largest} is {fold:.0f} times as large as {smallest}; check that all have the same unit.")
        return notes

    def _slope_notes(self, model: ShapeModel, groups: Groups | None) -> list[str]:
        if not groups:
            return []
        if len(model.nulls) < 3:
            return ["The groups have too few specimens of different sizes to test whether their slopes are equal."]
        note = (
            "The size-corrected shapes use one slope for all groups. Since the slopes differ, some of the effect of "
            "size stays in them, and how the groups differ depends on the size at which they are compared."
        )
        return [note] * (model.nulls[2].p() < 1 - self.confidence)


def _design(sizes: Sizes, groups: Groups | None) -> Design:
    """With a slope for each group where the data can test that."""
    size = Predictor(sizes.label, sizes.values)
    if not groups:
        return build_design([[size]])
    factor = Predictor(groups.name, groups.codes.astype(float), groups.names)
    common, separate = build_design([[size], [factor]]), build_design([[size], [factor], [size, factor]])
    if common.basis.shape[1] < len(groups.levels):
        raise InputError(f"Size does not vary within the groups of {quoted(groups.name)}; use fewer groups, or none.")
    return separate if 0 < separate.residual_df < common.residual_df else common
