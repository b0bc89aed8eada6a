from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Confidence, OneOrMoreColumns, SplitBy
from gmdesk.analyses.method_text import STANDARDISED_MEANS, holm_over, tails
from gmdesk.analyses.shared.samples.comparison_tables import (
    box_plot,
    described_table,
    mean_tests,
    means_plot,
    one_sample_tables,
    sided,
    t_finding,
    tally,
)
from gmdesk.analyses.shared.samples.matched_inputs import each_sample
from gmdesk.analyses.shared.samples.sample_inputs import Direction, Mu
from gmdesk.core.progress import Progress
from gmdesk.core.report import Report
from gmdesk.numerics.describe import describe


class OneSampleT(Analysis):
    """Does a sample's mean differ from a given value?"""

    title = "One-sample t test"
    synonyms = ("one-sample tests", "Student's one-sample test", "test a mean")
    gaps = "available values"
    fewest_rows = 2
    depends_on = ("unit",)  # the tested value has one
    example = ("trees", {"columns": ["Height"], "mu": 73})

    columns: OneOrMoreColumns
    group: SplitBy = None
    mu: Mu = 0
    alternative: Direction = "two-sided"
    confidence: Confidence = 0.95

    def report(self, cases: Cases, progress: Progress) -> Report:
        tested = each_sample(cases.samples(self.columns, self.group), self.mu, 2, "A t test", varying=True)
        tests = mean_tests(tested, self.mu, self.confidence, self.alternative)
        if len(tests) > 1:
            name, p = f"{sided(self.alternative)}t tests", [each.test.p for each in tests]
            lead = tally("The mean differs from {mu}", name, p, self.confidence, "samples", mu=self.mu)
        else:
            lead = t_finding(
                "Mean {variable} is {mean}, against {mu}", "t", tests[0].test, self.confidence, self.alternative,
                variable=tested.names[0], mean=tests[0].test.estimate, mu=self.mu,
            )  # fmt: skip
        tables = [
            *one_sample_tables(tested.fields, tests, "Mean", self.mu, self.confidence),
            described_table(tested.fields, [describe(values, self.confidence) for values in tested.values]),
        ]
        plots = [means_plot(tested.samples, self.confidence, self.mu), box_plot(tested.samples, self.mu)]
        method = (
            f"Means were compared with {self.mu:g} by a {tails(self.alternative)} one-sample t test (Student 1908). "
            f"The effect sizes were {STANDARDISED_MEANS}.{holm_over(len(tests), 'samples')}"
        )
        return Report([lead], plots, tables, method=method)
