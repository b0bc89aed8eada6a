from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases, Matrix
from gmdesk.analyses.common_options import Columns, Confidence, ModelTerms, SumsOfSquares
from gmdesk.analyses.method_text import all_of, reduced_to, squares_type
from gmdesk.analyses.shared.models.model_terms import origin_notes, require_apart
from gmdesk.analyses.shared.multivariate.multivariate_parts import (
    SKULL_MEASURES,
    distance_fields,
    pair_fields,
    rank_notes,
    t_squared_fields,
)
from gmdesk.analyses.shared.multivariate.ordination import overview_plot
from gmdesk.analyses.shared.multivariate.score_plots import (
    axis_names,
    axis_shape_plots,
    axis_titles,
    score_plot,
    shape_axes,
)
from gmdesk.analyses.shared.samples.anova_tables import anova_table
from gmdesk.analyses.shared.samples.comparison_tables import p_fields
from gmdesk.core.groups import Specimens
from gmdesk.core.options import Choice
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, NextStep, Plot, Report, Table, finding, matrix, numbers, p_values, texts
from gmdesk.figures.heat_map import HeatMap
from gmdesk.numerics.anova import Effect, analyse_variance
from gmdesk.numerics.describe import centre
from gmdesk.numerics.design import Design
from gmdesk.numerics.discriminant import group_means, rising_signs
from gmdesk.numerics.hotelling import pairwise_distances
from gmdesk.numerics.manova import STATISTICS, TermTest, manova

MOST_GROUPS_PAIRED = 50
MOST_VARIABLES_ALONE = 100
_ROWS_FOR_EACH_DIMENSION = 10  # with fewer, canonical axes separate even random groups


class Manova(Analysis):
    """Do groups or covariates affect several variables, or a shape, taken together?"""

    title = "MANOVA"
    synonyms = (
        "MANCOVA", "multivariate analysis of variance", "Wilks' lambda", "Pillai's trace", "pairwise Hotelling",
        "MANOVA/CVA",
    )  # fmt: skip
    example = ("egyptian-skulls", {"columns": SKULL_MEASURES, "terms": ["epoch"]})

    columns: Columns
    terms: ModelTerms
    statistic: Annotated[str, Choice("Leading statistic", STATISTICS, rare=True)] = "pillai"
    sums_of_squares: SumsOfSquares = "2"
    confidence: Confidence = 0.95

    def check(self, cases: Cases) -> None:
        require_apart(self.columns, self.terms)

    def report(self, cases: Cases, progress: Progress) -> Report:
        data, design = cases.matrix(self.columns), cases.design(self.terms)
        data.require_variation()
        tests = manova(data.values, design, self.sums_of_squares, bool(data.shapes))
        limits = [self._interval(test, len(cases)) for test in tests]
        factors = [
            test
            for test, block in zip(tests, design.blocks, strict=True)
            if len(block.predictors) == 1 and block.predictors[0].levels
        ]
        shown = (factors or tests)[0]
        plots = _scores(data, shown, cases.specimens(shown.term if factors else None), design.residual_df)
        sizes = [test.criteria["pillai"].eta_squared for test in tests]
        tables = [
            self._tests(tests, design),
            Table(
                "effect_size",
                "Effect size",
                [texts("Term", [test.term for test in tests]), numbers("Partial η²", sizes),
                 *matrix(("CI lower", "CI upper"), np.array(limits)),
                 numbers("Adjusted η²", [test.criteria["pillai"].adjusted_eta_squared for test in tests])],
                note="Pillai's trace as a share of its greatest value. It grows with the number of variables by chance "
                f"alone; the adjusted value and the approximate {100 * self.confidence:g}% interval do not.",
            ),
        ]  # fmt: skip
        notes = rank_notes(data, shown.rank, shown.dimensions) + origin_notes(design, self.sums_of_squares)
        for index, test in enumerate(factors):
            progress(index / len(factors))
            if test.df >= MOST_GROUPS_PAIRED:
                notes.append(f"{test.term} has over {MOST_GROUPS_PAIRED} groups, so its pairs were not compared.")
                continue
            paired = self._pairs(data, design, test, cases.groups(test.term).names, f"_{index + 1}" * bool(index))
            tables += paired.tables
            plots += paired.plots
        if not data.shapes and 1 < len(data.names) <= MOST_VARIABLES_ALONE:
            anovas = analyse_variance(design, list(data.values.T), self.sums_of_squares)
            alone = {name: anova for name, anova in zip(data.names, anovas, strict=True) if not anova.is_exact}
            tables.append(anova_table(alone, None, "univariate", "Each variable by itself"))
        same = {"columns": self.columns, "where": self.where, "rows": self.rows}
        steps = [
            NextStep(f"Discriminant analysis of {test.term}", "lda", {**same, "group": test.term})
            for test in factors[:3]
        ]
        if len(tests) == len(factors) == 1:
            steps.append(NextStep("Check equal covariances", "box-m", {**same, "group": shown.term}))
        findings = [self._finding(test, limit, f"_{index + 1}" * bool(index))
                    for index, (test, limit) in enumerate(zip(tests, limits, strict=True))]  # fmt: skip
        method = (
            f"The effects of {all_of([test.term for test in tests])} were tested by multivariate analysis of variance "
            f"(Mardia et al. 1979), with {STATISTICS[self.statistic]} and {squares_type(self.sums_of_squares)}."
            + " Pairs of groups were compared by Hotelling's T² on the residual covariance of the whole model, with "
            "Holm's adjustment (Holm 1979)."
            * any(table.key.startswith("pairwise") for table in tables)
            + reduced_to(shown.dimensions, shown.rank)
        )
        return Report(findings, plots, tables, notes, next_steps=steps, method=method)

    def _interval(self, test: TermTest, n: int) -> tuple[float, float]:
        pillai = test.criteria["pillai"]
        return Effect(test.term, pillai.f * pillai.df1, int(pillai.df1), pillai.df2, int(pillai.df2), n).interval(
            self.confidence
        )

    def _finding(self, test: TermTest, limits: tuple[float, float], suffix: str) -> Finding:
        name = self.statistic if np.isfinite(test.criteria[self.statistic].p) else "pillai"
        own = test.criteria[name]
        verdict = "has a detectable effect" if own.p < 1 - self.confidence else "has no detectable effect"
        values = {"term": test.term, "statistic": own.value, "f": own.f, "p": own.p, "lower": limits[0],
                  "upper": limits[1], "eta_squared": test.criteria["pillai"].eta_squared,
                  "adjusted_eta_squared": test.criteria["pillai"].adjusted_eta_squared}  # fmt: skip
        said = (
            f"{{term#}} {verdict} ({STATISTICS[name]} {{statistic#}}, F = {{f#}}, {{p#:p}}; partial η² = "
            "{eta_squared#}, or {adjusted_eta_squared#} adjusted for chance, "
            "{confidence:level} CI {lower#} to {upper#})."
        )
        numbered = {key + suffix: value for key, value in values.items()}
        return finding(said.replace("#", suffix), confidence=self.confidence, **numbered)

    def _tests(self, tests: list[TermTest], design: Design) -> Table:
        rows = [(test, name, test.criteria[name]) for test in tests for name in STATISTICS]
        values = np.array([(each.value, each.f, each.df1, each.df2) for _, _, each in rows])
        fields = [
            texts("Term", [test.term for test, _, _ in rows]),
            texts("Statistic", [STATISTICS[name] for _, name, _ in rows]),
            *matrix(("Value", "F", "df1", "df2"), values),
            p_values("p", [each.p for _, _, each in rows]),
        ]
        note = f"Type {'I' * int(self.sums_of_squares)} sums of squares; {design.residual_df} residual df. "
        return Table(
            "manova", "Multivariate tests", fields, note=note + "Roy's F is an upper bound, so its p may be too small."
        )

    def _pairs(self, data: Matrix, design: Design, test: TermTest, names: tuple[str, ...], suffix: str) -> Report:
        found = pairwise_distances(data.values, design, test)
        if not found:
            return Report([])
        distances = list(found.values())
        fields = [
            *pair_fields(names, found),
            *distance_fields(distances, self.confidence),
            *t_squared_fields(distances)[:2],
            *p_fields([each.effect.p for each in distances]),
        ]
        means = "means adjusted for the other terms" if len(design.blocks) > 1 else "means"
        effect = distances[0].effect
        note = (
            f"Hotelling's test of {means}, with the covariance pooled over all groups; F has "
            f"{effect.df} and {effect.error_df} df. The intervals are not adjusted."
        )
        square = np.full((len(names), len(names)), np.nan)
        for (i, j), each in found.items():
            square[i, j] = square[j, i] = each.squared**0.5
        plot = HeatMap(
            key=f"distances{suffix}",
            title=f"Mahalanobis D: {test.term}",
            quantity="Mahalanobis D",
            values=square,
            rows=names,
            columns=names,
        )
        table = Table(f"pairwise{suffix}", f"Pairs of groups: {test.term}", fields, note=note)
        return Report([], [plot] * (len(names) > 2), [table])


def _scores(data: Matrix, test: TermTest, specimens: Specimens, residual_df: int) -> list[Plot]:
    """The term's canonical variates or, where those would flatter, principal components."""
    kept = test.eigenvalues > 1e-12 * test.eigenvalues[0]
    if residual_df < _ROWS_FOR_EACH_DIMENSION * test.rank or not kept.any():
        return [overview_plot(data, specimens)]
    centred, eigenvalues = centre(data.values)[1], test.eigenvalues[kept]
    scores = centred @ test.directions[:, kept]
    if groups := specimens.groups:
        scores *= rising_signs(group_means(scores, groups.codes, len(groups.levels)))
    names = axis_names("CV", len(eigenvalues))
    axes = axis_titles(names, eigenvalues / eigenvalues.sum()) if len(names) > 1 else ("Canonical score",)
    shapes = shape_axes(data, centred.T @ scores / (scores**2).sum(axis=0))
    return [score_plot(scores, axes, specimens, shapes), *axis_shape_plots(scores, names, shapes)]
