from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Alternative, Confidence
from gmdesk.analyses.method_text import STANDARDISED_MEANS, holm_over, tails
from gmdesk.analyses.shared.samples.comparison_tables import (
    box_plot,
    means_plot,
    samples_table,
    sided,
    t_finding,
    tally,
    two_sample_tables,
)
from gmdesk.analyses.shared.samples.sample_inputs import TwoSamples
from gmdesk.analyses.shared.samples.sample_tables import spoken_names
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, Report
from gmdesk.numerics.describe import describe
from gmdesk.numerics.two_samples import MeanComparison, compare_means


class TwoSampleT(TwoSamples):
    """Do two independent samples differ in their means? Give two columns, or columns and a group."""

    title = "Two-sample t test"
    synonyms = (
        "Welch", "Student", "F and t tests", "two-sample tests", "independent samples", "Cohen's d", "Student's t test",
        "unpaired t test", "independent t test", "compare two groups", "compare means",
    )  # fmt: skip
    example = ("macaque-skulls", {"columns": ["landmarks.size"], "group": "sex"})

    alternative: Alternative = "two-sided"
    confidence: Confidence = 0.95

    def report(self, cases: Cases, progress: Progress) -> Report:
        samples, pairs = self.compared(cases, within=True)
        first, second = spoken_names(samples.of(0), self.group)
        compared = [
            compare_means(describe(a.values), describe(b.values), self.confidence, self.alternative)
            for a, b in pairs.values()
        ]
        tables = [
            *two_sample_tables(list(pairs), compared, first, second, self.confidence),
            samples_table(pairs, bool(self.group), self.confidence),
        ]
        plots = [means_plot(samples, self.confidence), box_plot(samples)]
        method = (
            f"Means were compared by Welch's {tails(self.alternative)} t test, which does not assume equal variances "
            f"(Welch 1947), and by Student's. The effect sizes, in pooled SDs, were {STANDARDISED_MEANS}."
            + holm_over(len(compared))
        )
        return Report([self._finding(compared, next(iter(pairs)), first, second)], plots, tables, method=method)

    def _finding(self, compared: list[MeanComparison], variable: str, first: str, second: str) -> Finding:
        if len(compared) > 1:
            name, p = f"{sided(self.alternative)}Welch's t", [each.welch.p for each in compared]
            return tally("{first} and {second} differ", name, p, self.confidence, first=first, second=second)
        test = compared[0].welch
        said = (
            "Mean {variable}, {first} minus {second}," if self.group else "The mean of {first} minus that of {second}"
        )
        return t_finding(
            said + " is {difference}", "Welch's t", test, self.confidence, self.alternative,
            variable=variable, first=first, second=second, difference=test.estimate,
        )  # fmt: skip
