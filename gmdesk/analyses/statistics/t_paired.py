from dataclasses import replace

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Alternative, Confidence
from gmdesk.analyses.method_text import STANDARDISED_MEANS, holm_over, tails
from gmdesk.analyses.shared.samples.comparison_tables import (
    mean_tests,
    means_plot,
    one_sample_tables,
    samples_table,
    sided,
    t_finding,
    tally,
)
from gmdesk.analyses.shared.samples.matched_inputs import (
    TWO_OBSERVERS,
    Individual,
    Matchable,
    SideGroup,
    differences,
    match_pairs,
)
from gmdesk.analyses.shared.samples.sample_inputs import Mu, TwoLevels
from gmdesk.core.errors import InputError
from gmdesk.core.progress import Progress
from gmdesk.core.report import Report
from gmdesk.core.words import quoted
from gmdesk.figures.matched import Matched
from gmdesk.numerics.describe import is_constant


class PairedT(Matchable):
    """Do two measurements of the same individuals differ in their means? Columns are taken two by two."""

    title = "Paired t test"
    synonyms = (
        "dependent samples", "matched pairs", "left and right", "before and after", "Paired tests",
        "Two-sample paired tests",
    )  # fmt: skip
    example = TWO_OBSERVERS

    group: SideGroup = None
    levels: TwoLevels = None
    block: Individual = None
    mu: Mu = 0
    alternative: Alternative = "two-sided"
    confidence: Confidence = 0.95

    def matched(self, cases: Cases) -> list[Matched]:
        return match_pairs(cases, self.columns, self.group, self.levels, self.block)

    def report(self, cases: Cases, progress: Progress) -> Report:
        sets = self.matched(cases)
        tested = differences(cases, sets, self.group, self.mu)
        for name, values in zip(tested.names, tested.values, strict=True):
            if is_constant(values):
                raise InputError(f"A t test needs differences that vary, but {quoted(name)} is the same in every pair.")
        tests = mean_tests(tested, self.mu, self.confidence, self.alternative)
        if len(tests) > 1:
            name, p = f"{sided(self.alternative)}paired t tests", [each.test.p for each in tests]
            claim = "The mean difference is not {mu}" if self.mu else "The paired values differ"
            lead = tally(claim, name, p, self.confidence, mu=self.mu)
        else:
            lead = t_finding(
                "In {n} pairs, {variable} is {difference} on average" + ", against {mu}" * bool(self.mu),
                "paired t", tests[0].test, self.confidence, self.alternative,
                n=len(tested.values[0]), variable=tested.names[0], difference=tests[0].test.estimate, mu=self.mu,
            )  # fmt: skip
        tables = [
            *one_sample_tables(tested.fields, tests, "Difference", self.mu, self.confidence),
            samples_table({each.name: each.samples() for each in sets}, bool(self.group), self.confidence),
        ]
        spread = replace(means_plot(tested.samples, self.confidence, self.mu), key="differences", title="Differences")
        method = (
            f"The mean difference within pairs was compared with {self.mu:g} by a {tails(self.alternative)} paired "
            f"t test (Student 1908). The effect sizes, in SDs of the differences, were {STANDARDISED_MEANS}."
            + holm_over(len(tests))
        )
        return Report([lead], [spread, *tested.plots], tables, method=method)
