from collections.abc import Iterator, Sequence

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases, Matrix
from gmdesk.analyses.common_options import Columns, Confidence, ModelTerms, Permutations, Scale, Seed, SumsOfSquares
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
    shape_changes,
    standardised,
    tested_model,
    unpaired_notes,
)
from gmdesk.analyses.shared.models.model_terms import origin_notes, require_apart, specimens_by_first_factor
from gmdesk.analyses.shared.multivariate.multivariate_parts import Strata, null_plot, permuting, require_exchanges
from gmdesk.analyses.shared.samples.comparison_tables import estimates_plot
from gmdesk.core.landmarks import DEFAULT_SET
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, NewColumns, Plot, Report, finding
from gmdesk.core.words import listing, quoted
from gmdesk.figures.scatter import ResidualPlot
from gmdesk.figures.shape_changes import shape_plot
from gmdesk.numerics.allometry import first_fitted_component
from gmdesk.numerics.design import Design
from gmdesk.numerics.group_vectors import GroupVectors, group_vectors


class ProcrustesAnova(Analysis):
    """Which groups and covariates explain shape, or any other set of measurements? Also compares groups in pairs."""

    title = "Procrustes ANOVA"
    synonyms = (
        "procD.lm", "RRPP", "residual randomisation", "Goodall's F", "shape ANCOVA", "pairwise slopes",
        "least-squares means of shape", "regression on covariates",
    )  # fmt: skip
    example = ("ape-skulls", {"terms": ["landmarks.log_size", "species", "landmarks.log_size:species"]})

    columns: Columns = (DEFAULT_SET,)
    terms: ModelTerms
    scale: Scale = False
    pairwise: Paired = None
    strata: Strata = None
    sums_of_squares: SumsOfSquares = "2"
    confidence: Confidence = 0.95
    permutations: Permutations = 9999
    seed: Seed = 1

    def check(self, cases: Cases) -> None:
        require_apart(self.columns, self.terms)

    def report(self, cases: Cases, progress: Progress) -> Report:
        (data, notes), design = standardised(cases.matrix(self.columns), self.scale), cases.design(self.terms)
        vectors = [found for block in design.blocks if (found := group_vectors(design, block))]
        compared = [each for each in vectors if is_paired(len(each.names), self.pairwise)]
        how = permuting(cases, self.permutations, self.seed, self.strata)
        model = tested_model(data, design, self.sums_of_squares, compared, how, progress)
        for null in model.nulls:
            require_exchanges(null, self.strata)
        corrected = model.corrected_shares(self.confidence)
        tables = [
            anova_table(model, self.sums_of_squares, self.strata),
            effect_table(model.terms, corrected, self.confidence),
        ]
        for index, each in enumerate(compared):
            before = sum(bool(other.covariate) == bool(each.covariate) for other in compared[:index])
            tables += pair_tables(model, each, self.confidence, f"_{before + 1}" * bool(before))
            notes += resolution_notes(model.pair_nulls[each][: len(each.pairs)], self.confidence)
        for each in vectors:
            notes += unpaired_notes(each.block.term, len(each.names), self.pairwise)
        notes += [*origin_notes(design, self.sums_of_squares), *_vector_notes(design, vectors)]
        changes = [change for each in vectors for change in shape_changes(model, each)] if data.shapes else []
        plots = [
            *(
                [shape_plot("shapes", "Shape changes", data.shapes.wireframe, changes)]
                if data.shapes and changes
                else []
            ),
            estimates_plot("effects", "R² less its bias (%)", model.terms, 100 * corrected, self.confidence),
            null_plot("F", dict(zip(model.terms, model.nulls, strict=True))),
            _residual_plot(cases, model),
        ]
        subject = "Shape was" if data.shapes else f"The {'standardised ' * self.scale}variables were"
        method = (
            f"{subject} analysed by Procrustes ANOVA (Goodall 1991) on {listing(model.terms, 20)}, with type "
            f"{'I' * int(self.sums_of_squares)} sums of squares, and tested {RANDOMISED}"
            f"{f' within {self.strata}' * bool(self.strata)}."
        )
        if what := dict.fromkeys("slopes" if each.covariate else "least-squares means" for each in compared):
            method += f" The groups' {listing(what)} were compared in pairs in the same way{HOLM}."
        return Report(
            _findings(model, bool(data.shapes)), plots, tables, list(dict.fromkeys(notes)),
            [_residuals(cases, data, model)], method=method,
        )  # fmt: skip


def _findings(model: ShapeModel, of_shape: bool) -> list[Finding]:
    said = f"{{term#}} explains {{r_squared#:share}} of the variation{' in shape' * of_shape} (F = {{f#}}, {{p#:p}})."
    findings = []
    for index, (term, ss, null) in enumerate(zip(model.terms, model.term_ss, model.nulls, strict=True)):
        suffix = f"_{index + 1}" * bool(index)
        values = {"term": term, "r_squared": ss / model.total, "f": null.observed, "p": null.p()}
        findings.append(finding(said.replace("#", suffix), **{key + suffix: value for key, value in values.items()}))
    return findings


def _vector_notes(design: Design, vectors: Sequence[GroupVectors]) -> Iterator[str]:
    for each in vectors:
        if each.undetermined:
            what = "slope" if each.covariate else "least-squares mean"
            whose = listing(map(quoted, each.undetermined))
            yield (
                f"The data do not determine the {what} of {each.block.term} for {whose}, because a group or a "
                "combination of groups has too few different rows; it is not drawn or compared."
            )
        for number in () if each.covariate else (own for own in design.predictors if not own.levels):
            x, middle = number.values, number.values.mean()
            groups = zip(each.names, each.rows, strict=True)
            if beyond := listing(quoted(name) for name, rows in groups if not x[rows].min() <= middle <= x[rows].max()):
                yield (
                    f"The least-squares means of {each.block.term} are for the mean {number.name}, which lies outside "
                    f"the range of {beyond}; there they are extrapolated."
                )


def _residual_plot(cases: Cases, model: ShapeModel) -> Plot:
    basis = model.design.basis
    distances = np.linalg.norm(model.points - basis @ (basis.T @ model.points), axis=1)
    return ResidualPlot(
        key="residuals", title="Residuals", x=first_fitted_component(basis, model.effects), residuals=distances,
        x_label="PC1 of the fitted values", y_label="Distance from the fitted value",
        specimens=specimens_by_first_factor(cases, model.design),
    )  # fmt: skip


def _residuals(cases: Cases, data: Matrix, model: ShapeModel) -> NewColumns:
    around_mean = data.values - model.design.basis @ model.effects
    if data.shapes:
        return cases.new_shapes("Residual shapes", "residual", data.shapes, around_mean)
    return cases.new_columns("Residuals", [f"residual {name}" for name in data.names], around_mean - model.mean)
