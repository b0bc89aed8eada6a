import math
from itertools import combinations
from typing import Annotated

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Confidence
from gmdesk.analyses.method_text import exact_or, holm_over
from gmdesk.analyses.shared.samples.anova_tables import (
    anova_table,
    effect_size_table,
    pair_names,
    pairs_table,
    require_error,
    variable_field,
)
from gmdesk.analyses.shared.samples.comparison_tables import (
    LIMITS,
    p_fields,
    rank_anova_table,
    record_fields,
    samples_table,
    tally,
    verdict,
)
from gmdesk.analyses.shared.samples.matched_inputs import (
    TWO_OBSERVERS,
    Individual,
    Matchable,
    SideGroup,
    match_blocks,
    matched_plot,
)
from gmdesk.analyses.shared.samples.residual_checks import (
    pairs_plot,
    require_few_pairs,
    residual_checks,
    residual_columns,
)
from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.options import Flag, Variables
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, Plot, Report, Table, finding, numbers, p_values, texts
from gmdesk.figures.group_models import Fitted, ResidualChecks
from gmdesk.figures.matched import Matched
from gmdesk.numerics.anova import Effect
from gmdesk.numerics.describe import describe
from gmdesk.numerics.inference import TTest, holm, t_test
from gmdesk.numerics.pairwise import tukey_kramer
from gmdesk.numerics.rank_anova import friedman
from gmdesk.numerics.ranks import settled, signed_ranks
from gmdesk.numerics.repeated_measures import Sphericity, block_anova, sphericity
from gmdesk.numerics.several_samples import Verdict


class BlockAnova(Matchable):
    """Do treatments differ when each individual or block has had all of them? Give a column for each treatment, or
    columns, a group and the individuals."""

    title = "Repeated measures and blocks"
    synonyms = (
        "repeated-measures ANOVA", "randomised blocks", "randomized blocks", "Friedman test", "Greenhouse-Geisser",
        "sphericity", "two-way ANOVA without replication", "Several-samples repeated measures tests",
    )  # fmt: skip
    example = TWO_OBSERVERS

    columns: Annotated[tuple[str, ...], Variables("Columns", usually=3)]
    group: SideGroup = None
    block: Individual = None
    repeated: Annotated[
        bool,
        Flag("Repeated measures", help="Turn it off for blocks within which the treatments were assigned at random."),
    ] = True
    confidence: Confidence = 0.95

    def matched(self, cases: Cases) -> list[Matched]:
        treatments = len(cases.groups(self.group).levels) if self.group else len(self.columns)
        if treatments < 2:
            raise InputError("The test needs at least two treatments: a column for each, or a group with two or more.")
        require_few_pairs(treatments, len(self.columns) if self.group else 1)
        return match_blocks(cases, self.columns, self.group, None, self.block, len(self.columns))

    def report(self, cases: Cases, progress: Progress) -> Report:
        sets = self.matched(cases)
        anovas = {each.name: block_anova(each.values, self.group or "Column", self.block or "Row") for each in sets}
        require_error(anovas)
        residuals = [anovas[each.name].residuals.reshape(each.values.shape) for each in sets]
        effects, spherical = [anova.effects[0] for anova in anovas.values()], list(map(sphericity, residuals))
        corrected = [_corrected(e, each.greenhouse_geisser) for e, each in zip(effects, spherical, strict=True)]
        fits = tuple(Fitted(s.name, s.rows.ravel(), s.values.ravel(), anovas[s.name].residuals) for s in sets)
        checks, notes = residual_checks(fits, None, if_not_normal="With few blocks, Friedman's test is safer.")
        tables = [anova_table(anovas, None), effect_size_table(anovas, self.confidence)]
        plots: list[Plot] = [matched_plot(cases, sets, self.group)]
        if len(sets[0].levels) > 2:
            tables[1:1] = _sphericity_tables(list(anovas), effects, spherical, corrected)
        if self.repeated:
            tables.append(self._paired_table(sets, progress))
        else:
            pairs = {}
            for each in sets:
                anova, (blocks, k) = anovas[each.name], each.values.shape
                means, covariance = (
                    (each.values - anova.mean).mean(axis=0),
                    np.eye(k) * anova.residual_variance / blocks,
                )
                names = [level.name for level in each.levels]
                pairs[each.name] = names, tukey_kramer(means, covariance, anova.residual_df, self.confidence)
            tables.append(pairs_table("tukey", "Tukey pairs", pairs, self.confidence))
            plots.append(pairs_plot(pairs, self.confidence))
        ranked = [friedman(each.values) for each in sets]
        note = "It uses the ranks within blocks. W is 1 when all blocks rank the treatments alike."
        tables += [
            rank_anova_table(
                "friedman", "Friedman's test", list(anovas), ranked, ("χ²", "Kendall's W"), note, self.confidence
            ),
            samples_table({each.name: each.samples() for each in sets}, bool(self.group), self.confidence),
            checks,
        ]
        plots.append(
            ResidualChecks(key="residuals", title="Residuals", fits=fits, specimens=cases.specimens(self.group))
        )
        tests = corrected if self.repeated else [_corrected(effect, 1) for effect in effects]
        return Report(
            [self._finding(sets[0], tests, effects[0])],
            plots,
            tables,
            notes,
            residual_columns(cases, fits),
            method=self._method_text(len(sets[0].levels), [test.exact for test in ranked]),
        )

    def _method_text(self, treatments: int, exact: list[bool]) -> str:
        if self.repeated:
            said = "Treatments were compared by repeated-measures analysis of variance"
            said += " with the correction of Greenhouse and Geisser (1959)" * (treatments > 2)
            said += ", and in pairs by paired t and signed-rank tests with Holm's adjustment (Holm 1979)."
        else:
            said = "Treatments were compared by analysis of variance for randomised blocks, with Tukey's pairs."
        p = exact_or(exact, "taken from the χ² approximation")
        return (
            f"{said} They were also compared by Friedman's test (Friedman 1937), whose p was "
            f"{p}.{holm_over(len(exact))}"
        )

    def _paired_table(self, sets: list[Matched], progress: Progress) -> Table:
        tests: list[TTest] = []
        adjusted = []
        for index, each in enumerate(sets):
            progress(index / len(sets))
            magnitude = np.abs(each.values).max()
            own = [self._pair(settled(later - earlier, magnitude)) for earlier, later in combinations(each.values.T, 2)]
            tests += [test for test, _ in own]
            adjusted.append((holm([test.p for test, _ in own]), holm([by_rank for _, by_rank in own])))
        labels = pair_names([level.name for level in sets[0].levels])
        fields = [
            *variable_field({each.name: len(labels) for each in sets}),
            texts("Pair", labels * len(sets)),
            *record_fields(tests, {"Difference": "estimate", **LIMITS, "t": "t", "df": "df"}),
            *map(p_values, ("p (Holm)", "Wilcoxon p (Holm)"), np.hstack(adjusted)),
        ]
        note = (
            "Paired t and signed-rank tests, adjusted over the pairs of one variable. "
            f"Each {100 * self.confidence:g}% interval is for its pair alone."
        )
        return Table("pairs", "Pairs of treatments", fields, note=note)

    def _pair(self, differences: Floats) -> tuple[TTest, float]:
        """The t test, which is blank for a constant difference, and the signed-rank p."""
        described = describe(differences)
        test = t_test(described.mean, described.se or math.nan, described.n - 1, self.confidence)
        ranked = differences.any() and signed_ranks(differences, differences, self.confidence, "two-sided")
        return test, ranked.p if ranked else math.nan

    def _finding(self, first: Matched, tests: list[Verdict], effect: Effect) -> Finding:
        name = "Greenhouse-Geisser corrected F" if self.repeated and len(first.levels) > 2 else "F"
        if len(tests) > 1:
            p = [test.p for test in tests]
            return tally("The groups of {group} differ", f"{name} tests", p, self.confidence, group=self.group)
        (test,) = tests
        said = "Within {n} " + ("individuals" if self.repeated else "blocks")
        said += ", the means of {variable} by {group} " if self.group else ", the means of the columns "
        return finding(
            f"{said}{verdict(test.p, self.confidence)} ({name} = {{f}}, df = {{df}} and {{error_df}}, {{p:p}}; "
            "partial η² = {eta_squared}).",
            n=len(first.values), variable=first.name, group=self.group or "", f=test.statistic, df=test.df,
            error_df=test.error_df, p=test.p, eta_squared=effect.partial_eta_squared,
        )  # fmt: skip


def _corrected(effect: Effect, epsilon: float) -> Verdict:
    return Verdict.of_f(effect.f, epsilon * effect.df, epsilon * effect.error_df)


def _sphericity_tables(
    variables: list[str], effects: list[Effect], spherical: list[Sphericity], corrected: list[Verdict]
) -> list[Table]:
    names = texts("Variable", variables)
    milder = [_corrected(effect, each.huynh_feldt).p for effect, each in zip(effects, spherical, strict=True)]
    test = [
        *record_fields(spherical, {"ε": "greenhouse_geisser"}),
        *record_fields(corrected, {"F": "statistic", "df 1": "df", "df 2": "error_df"}),
        *p_fields([each.p for each in corrected]),
    ]
    checks = [
        numbers("Mauchly's W", [each.mauchly for each in spherical]),
        p_values("p", [each.p for each in spherical]),
        numbers("Huynh-Feldt ε", [each.huynh_feldt for each in spherical]),
        p_values("p (Huynh-Feldt)", milder),
    ]
    note = (
        "A small p means that the differences between treatments do not vary alike, so that the plain F test is too "
        "eager. Mauchly's test needs at least as many blocks as treatments. Huynh and Feldt's is a milder correction."
    )
    return [
        Table(
            "greenhouse_geisser", "Greenhouse-Geisser correction", [names, *test], note="It does not assume sphericity."
        ),
        Table("sphericity", "Sphericity", [names, *checks], note=note),
    ]
