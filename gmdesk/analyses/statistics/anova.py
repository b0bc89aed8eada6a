import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Confidence
from gmdesk.analyses.method_text import ETA_SQUARED, holm_over
from gmdesk.analyses.shared.samples.anova_tables import anova_table, effect_size_table, pairs_table, require_error
from gmdesk.analyses.shared.samples.comparison_tables import (
    box_plot,
    means_plot,
    p_fields,
    record_fields,
    samples_table,
    tally,
    verdict,
)
from gmdesk.analyses.shared.samples.residual_checks import (
    pairs_plot,
    require_few_pairs,
    residual_checks,
    residual_columns,
)
from gmdesk.analyses.shared.samples.sample_inputs import SeveralSamples
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, Report, Table, finding, texts
from gmdesk.core.words import listing
from gmdesk.figures.group_models import Fitted, ResidualChecks
from gmdesk.numerics.anova import Anova
from gmdesk.numerics.describe import describe
from gmdesk.numerics.pairwise import games_howell, tukey_kramer
from gmdesk.numerics.several_samples import Verdict, one_way, welch_anova


class OneWayAnova(SeveralSamples):
    """Do several independent samples differ in their means, and which of them do?"""

    title = "One-way ANOVA"
    synonyms = (
        "analysis of variance", "several-sample tests", "Tukey", "Welch's ANOVA", "Games-Howell", "post hoc",
        "Tukey's HSD", "multiple comparisons", "compare means", "compare several groups",
    )  # fmt: skip
    example = ("egyptian-skulls", {"columns": ["maximum_breadth"], "group": "epoch"})

    confidence: Confidence = 0.95

    def report(self, cases: Cases, progress: Progress) -> Report:
        samples, compared, notes = self.compared(cases)
        require_few_pairs(max(map(len, compared.values())), len(compared))
        anovas = {
            name: one_way([each.values for each in own], self.group or "Column") for name, own in compared.items()
        }
        require_error(anovas)
        tukey, howell, welch, cells = {}, {}, {}, []
        fits: list[Fitted] = []
        for name, own in compared.items():
            progress(len(fits) / len(compared))
            anova, groups = anovas[name], [each.level.name for each in own]
            # Means are taken from the grand mean, so that a large offset costs their differences no digits.
            described = [describe(each.values - anova.mean) for each in own]
            means, variances, sizes = np.array([(d.mean, d.variance, d.n) for d in described]).T
            covariance = np.diag(anova.residual_variance / sizes)
            tukey[name] = groups, tukey_kramer(means, covariance, anova.residual_df, self.confidence)
            if (variances > 0).all():
                welch[name] = welch_anova(means, variances, sizes)
                howell[name] = groups, games_howell(means, variances, sizes, self.confidence)
            rows, values = np.concatenate([each.rows for each in own]), np.concatenate([each.values for each in own])
            fits.append(Fitted(name, rows, values, anova.residuals))
            cells.append(np.repeat(np.arange(len(own)), sizes.astype(int)))
        checks, doubts = residual_checks(
            fits,
            cells,
            "Rely on Welch's ANOVA and the Games-Howell pairs." * bool(welch),
            "With small samples, the Kruskal-Wallis test is safer.",
        )
        tables = [anova_table(anovas, None), effect_size_table(anovas, self.confidence)]
        if welch:
            tests = [welch.get(name, Verdict()) for name in compared]
            fields = record_fields(tests, {"F": "statistic", "df 1": "df", "df 2": "error_df"})
            fields = [texts("Variable", list(compared)), *fields, *p_fields([test.p for test in tests])]
            tables.append(Table("welch", "Welch's ANOVA", fields, note="It does not assume equal variances."))
        tables.append(pairs_table("tukey", "Tukey-Kramer pairs", tukey, self.confidence))
        if howell:
            tables.append(
                pairs_table("games_howell", "Games-Howell pairs (unequal variances)", howell, self.confidence)
            )
        if lacking := [name for name in compared if name not in welch]:
            notes.append(
                "Welch's ANOVA and the Games-Howell pairs need two different values in every sample, "
                f"and are not given for {listing(lacking)}."
            )
        tables += [samples_table(compared, bool(self.group), self.confidence), checks]
        plots = [
            means_plot(samples, self.confidence),
            pairs_plot(tukey, self.confidence),
            box_plot(samples),
            ResidualChecks(key="residuals", title="Residuals", fits=tuple(fits), specimens=samples.specimens),
        ]
        return Report(
            self._findings(anovas, welch),
            plots,
            tables,
            notes + doubts,
            residual_columns(cases, fits),
            method=self._method_text(bool(welch), len(anovas)),
        )

    def _method_text(self, with_welch: bool, variables: int) -> str:
        return (
            "Means were compared by one-way analysis of variance with Tukey-Kramer pairs (Sokal and Rohlf 1995)"
            + " and, without assuming equal variances, by Welch's test (Welch 1951) with the pairs of Games and "
            "Howell (1976)" * with_welch + f". The effect sizes were ω² and {ETA_SQUARED}.{holm_over(variables)}"
        )

    def _findings(self, anovas: dict[str, Anova], welch: dict[str, Verdict]) -> list[Finding]:
        effects = {name: anova.effects[0] for name, anova in anovas.items()}
        if len(effects) > 1:
            p = [effect.p for effect in effects.values()]
            return [tally("The groups of {group} differ", "ANOVA", p, self.confidence, group=self.group)]
        ((variable, effect),) = effects.items()
        said = "The means of {variable} by {group} " if self.group else "The means of the columns "
        lead = finding(
            said + verdict(effect.p, self.confidence) + " (F = {f}, df = {df} and {error_df}, {p:p}); "
            "the groups account for {eta_squared:share} of the variation.",
            variable=variable, group=self.group or "", f=effect.f, df=effect.df, error_df=effect.error_df, p=effect.p,
            eta_squared=effect.partial_eta_squared,
        )  # fmt: skip
        said = "Without assuming equal variances, Welch's F = {welch_f} ({welch_p:p})."
        return [lead, *(finding(said, welch_f=test.statistic, welch_p=test.p) for test in welch.values())]
