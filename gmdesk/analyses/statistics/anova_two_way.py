from itertools import product
from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Confidence, OneOrMoreColumns, SumsOfSquares
from gmdesk.analyses.method_text import ETA_SQUARED, holm_over, squares_type
from gmdesk.analyses.shared.samples.anova_tables import (
    anova_table,
    effect_size_table,
    means_table,
    pairs_table,
    variable_field,
)
from gmdesk.analyses.shared.samples.comparison_tables import MEANS, record_fields, tally
from gmdesk.analyses.shared.samples.residual_checks import require_few_pairs, residual_checks, residual_columns
from gmdesk.analyses.shared.samples.response_models import ResponseModel, fit_each
from gmdesk.core.arrays import Ints
from gmdesk.core.errors import InputError
from gmdesk.core.options import Factors, Flag
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, Report, Table, counts, finding, texts
from gmdesk.core.terms import Part, spell_term
from gmdesk.core.words import quoted
from gmdesk.figures.group_models import InteractionPlot, ResidualChecks
from gmdesk.numerics.describe import describe
from gmdesk.numerics.marginal_means import marginal_means
from gmdesk.numerics.pairwise import tukey_kramer

_MOST_CELLS = 2000
_MOST_CELLS_COMPARED = 20


class TwoWayAnova(Analysis):
    """How do two factors affect a measurement, and does the effect of one depend on the other?"""

    title = "Two-way ANOVA"
    synonyms = (
        "factorial ANOVA", "interaction plot", "two-factor analysis of variance", "unbalanced design", "Tukey's HSD",
        "post hoc",
    )  # fmt: skip
    gaps = "available values"
    fewest_rows = 4
    example = ("ape-skulls", {"columns": ["landmarks.size"], "factors": ["species", "sex"]})

    columns: OneOrMoreColumns
    factors: Annotated[tuple[str, ...], Factors("Two factors", at_least=2, at_most=2)]
    interaction: Annotated[bool, Flag("Interaction", help="Let the effect of one factor depend on the other.")] = True
    sums_of_squares: SumsOfSquares = "2"
    confidence: Confidence = 0.95

    def check(self, cases: Cases) -> None:
        a, b = map(cases.groups, self.factors)
        if len(a.levels) * len(b.levels) > _MOST_CELLS:
            raise InputError(
                f"{quoted(a.name)} and {quoted(b.name)} make over {_MOST_CELLS:,} combinations; choose factors with "
                "fewer groups or, if one names individuals, use the ANOVA of repeated measures."
            )
        require_few_pairs(max(len(a.levels), len(b.levels)), len(self.columns))
        if self.interaction and len(np.unique(self._cells(cases))) == len(cases):
            raise InputError(
                "With one row for each combination of the factors, an interaction cannot be tested; "
                "use --no-interaction."
            )

    def report(self, cases: Cases, progress: Progress) -> Report:
        a, b = self.factors
        parts = [Part(name, as_factor=True) for name in self.factors]
        terms = [spell_term(term) for term in (parts[:1], parts[1:], parts)][: 2 + self.interaction]
        models = fit_each(cases, self.columns, terms, self.sums_of_squares, progress)
        anovas, fits = {name: each.anova for name, each in models.items()}, tuple(m.fit for m in models.values())
        tables = [
            anova_table(anovas, self.sums_of_squares),
            effect_size_table(anovas, self.confidence),
            self._cell_table(models),
        ]
        notes = []
        for factor, key in zip(self.factors, ("first", "second"), strict=True):
            means = {name: marginal_means(each.design, each.fit.values, [factor]) for name, each in models.items()}
            if all(np.isfinite(each.means).sum() < 2 for each in means.values()):
                notes.append(f"Empty cells leave the means of {factor} undefined, unless the interaction is left out.")
                continue
            pairs = {name: (each.names, each.pairs(self.confidence)) for name, each in means.items()}
            tables.append(means_table(means, self.confidence, f"means_{key}", f"Adjusted means by {factor}"))
            tables.append(pairs_table(f"pairs_{key}", f"Tukey pairs of {factor}", pairs, self.confidence))
        tables += self._cell_pairs(models)
        checks, doubts = residual_checks(
            fits, [self._cells(each.cases) for each in models.values()], "Taking logarithms often evens them out."
        )
        specimens, factors = cases.specimens(b), (cases.groups(a), cases.groups(b))
        plots = [
            InteractionPlot(
                key="interaction",
                title="Interaction",
                fits=fits,
                specimens=specimens,
                factors=factors,
                confidence=self.confidence,
            ),
            ResidualChecks(key="residuals", title="Residuals", fits=fits, specimens=specimens),
        ]
        method = (
            f"The effects of {a} and {b} were tested by two-way analysis of variance, "
            f"{'with' if self.interaction else 'without'} their interaction, using "
            f"{squares_type(self.sums_of_squares)} "
            "(Fox and Weisberg 2019). Means from the model were compared by Tukey-Kramer tests, and the effect size "
            f"was partial {ETA_SQUARED}.{holm_over(len(models))}"
        )
        return Report(
            self._findings(models),
            plots,
            [*tables, checks],
            notes + doubts,
            residual_columns(cases, fits),
            method=method,
        )

    def _cells(self, cases: Cases) -> Ints:
        a, b = map(cases.groups, self.factors)
        return a.codes * len(b.levels) + b.codes

    def _cell_pairs(self, models: dict[str, ResponseModel]) -> list[Table]:
        """With an interaction, the cells say more than either factor's means do."""
        cells = max(len(np.unique(self._cells(each.cases))) for each in models.values())
        if not self.interaction or cells > _MOST_CELLS_COMPARED:
            return []
        pairs = {}
        for name, model in models.items():
            means = marginal_means(model.design, model.fit.values, self.factors)
            filled = np.flatnonzero(np.isfinite(means.means))
            compared = tukey_kramer(
                means.means[filled], means.covariance[np.ix_(filled, filled)], means.df, self.confidence
            )
            pairs[name] = [means.names[cell] for cell in filled], compared
        return [pairs_table("pairs_cells", "Tukey pairs of cells", pairs, self.confidence)]

    def _cell_table(self, models: dict[str, ResponseModel]) -> Table:
        labels, described, rows_of = [], [], {}
        for name, model in models.items():
            cells, own = self._cells(model.cases), list(product(*(model.cases.groups(f).names for f in self.factors)))
            described += [describe(model.fit.values[cells == cell], self.confidence) for cell in range(len(own))]
            labels += own
            rows_of[name] = len(own)
        fields = [
            *variable_field(rows_of),
            *map(texts, self.factors, zip(*labels, strict=True)),
            counts("n", [each.n for each in described]),
            *record_fields(described, MEANS),
        ]
        return Table("cells", "Cell means", fields)

    def _findings(self, models: dict[str, ResponseModel]) -> list[Finding]:
        names = dict(zip(("first", "second"), self.factors, strict=True))
        p = np.array([[effect.p for effect in model.anova.effects] for model in models.values()]).T
        if len(models) > 1:
            claims = ("The groups of {first} differ", "The groups of {second} differ", "{first} and {second} interact")
            return [
                tally(claim, "ANOVA", each, self.confidence, **names) for claim, each in zip(claims, p, strict=False)
            ]
        ((variable, model),), clear = models.items(), p[:, 0] < 1 - self.confidence
        first, second = ("differs" if each else "does not clearly differ" for each in clear[:2])
        main = finding(
            f"{{variable}} {first} by {{first}} ({{p_first:p}}) and {second} by {{second}} ({{p_second:p}}).",
            variable=variable, **names, p_first=p[0, 0], p_second=p[1, 0],
        )  # fmt: skip
        if not self.interaction:
            return [main]
        effect, depends = model.anova.effects[2], "depends" if clear[2] else "does not clearly depend"
        interaction = finding(
            f"The effect of {{second}} on {{variable}} {depends} on {{first}} "
            "(interaction F = {f}, df = {df} and {error_df}, {p_interaction:p}).",
            variable=variable, **names, f=effect.f, df=effect.df, error_df=effect.error_df, p_interaction=effect.p,
        )  # fmt: skip
        return [interaction, main] if clear[2] else [main, interaction]
