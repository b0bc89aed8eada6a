from dataclasses import replace
from typing import Annotated

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.shared.multivariate.classification import classification_report
from gmdesk.analyses.shared.multivariate.classifier import Classifier, Study
from gmdesk.analyses.shared.multivariate.discriminant_tables import (
    equation,
    sectioning_point,
    step_table,
    variate_tables,
)
from gmdesk.analyses.shared.multivariate.score_plots import (
    axis_names,
    axis_shape_plots,
    axis_titles,
    score_plot,
    score_table,
    shape_axes,
)
from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.options import Choice, Flag, Number
from gmdesk.core.progress import Progress, stage
from gmdesk.core.report import NewColumns, NextStep, Plot, Report, finding
from gmdesk.core.words import count, listing, quoted
from gmdesk.figures.validated_scores import Projection, validated_score_plot
from gmdesk.numerics.describe import is_constant
from gmdesk.numerics.discriminant import canonical_variates
from gmdesk.numerics.linear_classifier import Linear, LinearModel, validated_scores
from gmdesk.numerics.validation import shuffled_labels, stratified_folds

_DF_FOR_EACH_VARIABLE = 5  # with fewer, variates separate even random groups visibly
_MOST_FOLDS_FOR_SCORES = 60
_SHRINKAGE = {
    "none": "None",
    "automatic": "Automatic (Ledoit-Wolf)",
    **{f"{percent / 100:g}": f"{percent}%" for percent in (1, 5, *range(10, 101, 10))},
}

_MOST_NAMED = 30  # unknown specimens, which the plot rings and names


class Lda(Classifier):
    """Finds the combinations of variables that best separate known groups, and how well they classify."""

    title = "Discriminant analysis (LDA)"
    synonyms = (
        "CVA", "canonical variates", "discriminant function", "DFA", "classification", "stepwise discriminant",
        "Discriminant/Hotelling", "MANOVA/CVA", "linear discriminant analysis", "canonical variate analysis",
    )  # fmt: skip
    example = ("ape-skulls", {"columns": ["landmarks"], "group": "species"})

    stepwise: Annotated[bool, Flag("Choose variables stepwise", help="By Wilks' lambda, again in every fold.")] = False
    most_variables: Annotated[
        int | None, Number("At most", 1, whole=True, unset="no limit", when=("stepwise", True))
    ] = None
    p_to_enter: Annotated[
        float, Number("p to enter", 0, 1, when=("stepwise", True), help="A variable leaves again at twice this p.")
    ] = 0.05
    shrinkage: Annotated[
        str,
        Choice(
            "Shrinkage", _SHRINKAGE, rare=True,
            help="Weakens the correlations between variables, which steadies a model with many of them.",
        ),
    ] = "none"  # fmt: skip

    def method(self, study: Study) -> Linear:
        return Linear(
            study.priors,
            study.one_unit,
            study.fewest_df,
            None if self.shrinkage == "automatic" else 0 if self.shrinkage == "none" else float(self.shrinkage),
            self.p_to_enter if self.stepwise else None,
            self.most_variables,
        )

    def report(self, cases: Cases, progress: Progress) -> Report:
        study = self.study(cases)
        _require_variation_within(study)
        method = self.method(study)
        many = study.fitted - len(study.priors) < _DF_FOR_EACH_VARIABLE * study.data.dimensions
        share = 0.7 if many else 1
        outcome = self.outcome(study, "LDA", method, stage(progress, 0, share))
        model = outcome.model
        assert isinstance(model, LinearModel)
        variates = canonical_variates(model.fit)
        eigenvalues = variates.eigenvalues
        if eigenvalues[0] < 1e-20:
            raise InputError(f"The groups of {quoted(self.group)} have the same means, so nothing separates them.")
        names = axis_names("LD", len(eigenvalues))
        scores = (study.values - model.fit.mean) @ variates.coefficients
        fitted = scores[: study.fitted]
        classified = classification_report(study, [outcome])

        findings, tables = list(classified.findings), variate_tables(study, model, variates, fitted)
        if model.fit.shrinkage:
            findings.append(finding("The covariances were shrunk by {shrinkage:share}.", shrinkage=model.fit.shrinkage))
        if self.stepwise:
            tables.insert(0, step_table(study, model))
            chosen = [f"PC{index + 1}" if study.one_unit else study.data.names[index] for index in model.chosen]
            findings.append(finding("Stepwise selection kept {selected}.", selected=listing(chosen, 12)))
        two = len(study.priors) == 2
        if two:
            sentence, table = equation(study, model, variates)
            findings.append(sentence)
            tables.insert(0, table)

        # The shape at a score is its regression on the scores, not the coefficients, which only discriminate.
        directions = (study.data.values - model.fit.mean).T @ np.linalg.pinv(fitted).T
        axes = axis_titles(names, eigenvalues / eigenvalues.sum()) if len(names) > 1 else ("Discriminant score",)
        point = sectioning_point(model) if two else None
        shapes = shape_axes(study.data, directions)
        unfitted = len(scores) - study.fitted
        plot = score_plot(scores, axes, study.specimens, shapes, point, unfitted * (unfitted <= _MOST_NAMED))
        notes = self._notes(study, model)
        if many:
            try:
                plot = self._validated(plot, study, method, model, scores, stage(progress, share, 1))
                shown = "so the plot shows cross-validated scores; the table has the fitted ones."
            except InputError:
                shown = "and the groups are too small to cross-validate the plot: trust only the accuracy."
            notes.append(
                f"With {study.variables} for {study.fitted} specimens even random groups would look separate, {shown}"
                + " Shrinkage often classifies such data better." * (not self.stepwise and not model.fit.shrinkage)
            )
        steps = []
        if cases.unknown:
            notes.append("Every unknown is put into some group, even one that is unlike them all.")
            same = {"columns": self.columns, "group": self.group, "where": self.where, "rows": self.rows}
            steps.append(NextStep("Test whether the unknowns fit any group", "identify", same))
        *summaries, posteriors = classified.tables
        to_sheet = NewColumns("Scores", study.specimens.ids, tuple(map(Column.of_numbers, names, scores.T)))
        return Report(
            findings,
            [plot, *axis_shape_plots(fitted, names, shapes), *classified.plots],
            [*summaries, *tables, score_table(scores, names, study.specimens), posteriors],
            [*notes, *classified.notes],
            [to_sheet, *classified.new_columns],
            next_steps=steps,
            method=self._method_text(study, model),
        )

    def _method_text(self, study: Study, model: LinearModel) -> str:
        said = "The groups were separated by linear discriminant analysis (Fisher 1936; Venables and Ripley 2002)"
        if self.stepwise:
            chosen = count(len(model.chosen), "principal component" if study.one_unit else "variable")
            said += f" of {chosen} chosen stepwise by Wilks' lambda (p to enter {self.p_to_enter:g})"
        elif model.fit.components and not model.fit.shrinkage:
            said += f" of the first {count(model.fit.components, 'principal component')}"
        if model.fit.shrinkage:
            said += f", with the pooled covariance shrunk by {model.fit.shrinkage:.1%}"
            said += " (Ledoit and Wolf 2004)" * (self.shrinkage == "automatic")
        return f"{said}.{self.validation_text(study)}"

    def _validated(
        self, plot: Plot, study: Study, method: Linear, model: LinearModel, scores: Floats, progress: Progress
    ) -> Plot:
        """Rows that the model was not fitted to have honest scores already."""
        n = study.fitted
        values, codes, units = study.data.values, study.groups.codes[:n], study.units[:n]

        def validated(method: Linear, codes: Ints, scores: Floats, progress: Progress) -> Floats:
            folds = self.folds if self.validation == "k-fold" else 10 if n > _MOST_FOLDS_FOR_SCORES else n
            dealt = stratified_folds(codes, units, folds, self.seed)
            return np.vstack([validated_scores(method, values, codes, units, dealt, scores[:n], progress), scores[n:]])

        shuffled = shuffled_labels(codes, units, self.seed)
        by_chance = np.zeros_like(scores)
        # Random groups get as many variables as the true ones did, or they would have fewer axes to show.
        alike = replace(method, p_to_enter=1, most_variables=len(model.chosen)) if model.chosen else method
        own = alike.fit(values, shuffled, units).scores(study.values)[:, : scores.shape[1]]
        by_chance[:, : own.shape[1]] = own
        groups = replace(study.groups, codes=np.append(shuffled, np.full(len(scores) - n, -1)))
        chance = Projection(
            by_chance,
            validated(alike, shuffled, by_chance, stage(progress, 0, 0.5)),
            replace(study.specimens, groups=groups),
        )
        return validated_score_plot(plot, validated(method, codes, scores, stage(progress, 0.5, 1)), chance)

    def _notes(self, study: Study, model: LinearModel) -> list[str]:
        fit, data, notes = model.fit, study.data, []
        rank = f"The within-group rank is {fit.within_rank} for {study.variables}"
        plain = not (self.stepwise or fit.shrinkage)
        if plain and fit.components:
            notes.append(
                f"{rank} in {study.fitted} specimens, which is too little to use and validate them all. The analysis "
                f"used their first {count(fit.components, 'principal component')}, found again in each fold."
            )
        elif plain and fit.within_rank < data.dimensions:
            notes.append(f"{rank}: some are combinations of others. What they repeat was dropped, which loses nothing.")
        if self.stepwise and model.steps[0].p > self.p_to_enter:
            notes.append("No variable reached the p to enter, so the best single one was used.")
        return notes


def _require_variation_within(study: Study) -> None:
    data, codes = study.data, study.groups.codes[: study.fitted]
    constant = np.ones(len(data.names), bool)
    for code in range(0 if data.shapes else len(study.priors)):
        constant &= is_constant(data.values[codes == code])
        if not constant.any():
            return
    if not data.shapes:
        names = listing(quoted(data.names[index]) for index in np.flatnonzero(constant))
        raise InputError(f"Within each group, every row has the same value in {names}; leave that out.")
