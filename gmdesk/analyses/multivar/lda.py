from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases, Matrix
from gmdesk.analyses.classification import classification_report, require_members
from gmdesk.analyses.common_options import Columns
from gmdesk.analyses.score_plots import axis_names, axis_titles, score_plot, score_table, shape_axes
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Groups, Specimens
from gmdesk.core.options import Group
from gmdesk.core.progress import Progress
from gmdesk.core.report import Report, Table, counts, matrix, numbers, shares, texts
from gmdesk.core.words import count, listing, quoted
from gmdesk.numerics.describe import is_constant
from gmdesk.numerics.discriminant import (
    Discriminant,
    canonical_variates,
    fit_discriminant,
    group_means,
    leave_one_out,
    posteriors,
)


class Lda(Analysis):
    """Finds the combinations of variables that best separate known groups, and how well they classify."""

    title = "Discriminant analysis (LDA)"
    synonyms = ("CVA", "canonical variates", "discriminant function", "DFA", "classification")
    example = ("ape-skulls", {"columns": ["landmarks"], "group": "species"})

    columns: Columns
    group: Annotated[
        str,
        Group(
            "Group", unknown="predicted", at_least=2, help="Rows with an empty or ? group are classified, not fitted."
        ),
    ]

    def check(self, cases: Cases) -> None:
        require_members(cases.groups(self.group), 2)

    def report(self, cases: Cases, progress: Progress) -> Report:
        data, specimens, groups = (cases.matrix(self.columns), cases.specimens(self.group), cases.groups(self.group))
        _require_variation_within(data, groups)
        model = fit_discriminant(data.values, groups.codes, one_unit=bool(data.shapes))
        variates = canonical_variates(model)
        eigenvalues = variates.eigenvalues
        if eigenvalues[0] < 1e-20:
            raise InputError(f"The groups of {quoted(self.group)} have the same means, so nothing separates them.")
        names = axis_names("LD", len(eigenvalues))
        scores = (data.values - model.mean) @ variates.coefficients
        centroids = group_means(scores, groups.codes, len(groups.levels))

        priors = np.full(len(groups.levels), 1 / len(groups.levels))
        validated = leave_one_out(model, data.values, groups.codes, bool(data.shapes), progress)
        shown, shown_scores, of_unknown = specimens, scores, None
        if unknown := cases.unknown:
            values = unknown.matrix(self.columns).values
            of_unknown = posteriors(model.squared_distances(values), priors)
            shown_scores = np.vstack([scores, (values - model.mean) @ variates.coefficients])
            codes = np.append(groups.codes, np.full(len(unknown), -1))
            shown = Specimens(
                np.append(cases.ids, unknown.ids),
                cases.names + unknown.names,
                Groups(groups.name, codes, groups.levels),
            )
        classified = classification_report(
            cases,
            specimens,
            posteriors(validated, priors),
            model.squared_distances(data.values).argmin(axis=1),
            of_unknown,
        )

        # The shape at a score is its regression on the scores, not the coefficients, which only discriminate.
        directions = (data.values - model.mean).T @ scores / (scores**2).sum(axis=0)
        axes = axis_titles(names, eigenvalues / eigenvalues.sum()) if len(names) > 1 else ("Discriminant score",)
        midpoint = float(centroids.mean()) if len(groups.levels) == 2 else None
        tables = [
            Table(
                "eigenvalues",
                "Eigenvalues",
                [
                    texts("Axis", names),
                    numbers("Eigenvalue", eigenvalues),
                    shares("Share", eigenvalues / eigenvalues.sum()),
                    numbers("Canonical correlation", np.sqrt(eigenvalues / (1 + eigenvalues))),
                ],
                note="An eigenvalue is the ratio of between-group to within-group sums of squares.",
            ),
            Table(
                "coefficients",
                "Coefficients",
                [texts("Variable", data.names), *matrix(names, variates.coefficients)],
                note="Applied to centred values, they give scores with a pooled within-group SD of 1.",
            ),
            Table(
                "centroids",
                "Group means",
                [texts("Group", groups.names), counts("n", groups.sizes), *matrix(names, centroids)],
            ),
            score_table(shown_scores, names, shown),
        ]
        return Report(
            classified.findings,
            [score_plot(shown_scores, axes, shown, shape_axes(data, directions), midpoint)],
            [*classified.tables[:2], *tables, *classified.tables[2:]],
            _rank_notes(model, data, len(cases)),
            [cases.new_columns("Scores", names, scores), *classified.new_columns],
        )


def _require_variation_within(data: Matrix, groups: Groups) -> None:
    data.require_variation()
    constant = np.all([is_constant(data.values[rows]) for _, rows in groups.split()], axis=0)
    if constant.any() and not data.shapes:
        names = listing(quoted(data.names[index]) for index in np.flatnonzero(constant))
        raise InputError(f"Within each group, every row has the same value in {names}; leave that out.")


def _rank_notes(model: Discriminant, data: Matrix, n: int) -> list[str]:
    variables = f"{data.dimensions} {'shape dimensions' if data.shapes else 'variables'}"
    rank = f"The within-group rank is {model.within_rank} for {variables}"
    if model.components:
        return [
            f"{rank} in {n} specimens, which is too little to use them all. The analysis used their first "
            f"{count(model.components, 'principal component')}, found again for each specimen left out. "
            "The plot flatters the separation; trust the leave-one-out accuracy."
        ]
    if model.within_rank < data.dimensions:
        return [f"{rank}: some are combinations of others. What they repeat was dropped, which loses nothing."]
    return []
