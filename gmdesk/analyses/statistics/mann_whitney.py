from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Alternative, Confidence
from gmdesk.analyses.method_text import exact_or, holm_over, tails
from gmdesk.analyses.shared.samples.comparison_tables import (
    INTERVAL,
    MEDIANS,
    biserial_fields,
    box_plot,
    interval_note,
    limits,
    rank_fields,
    samples_table,
    sided,
    tally,
    unbounded_notes,
)
from gmdesk.analyses.shared.samples.sample_inputs import Exact, TwoSamples
from gmdesk.analyses.shared.samples.sample_tables import spoken_names
from gmdesk.core.errors import InputError
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, Report, Table, finding, shares, texts
from gmdesk.numerics.ranks import RankTest, can_be_exact, mann_whitney


class MannWhitney(TwoSamples):
    """Does one of two independent samples tend to have larger values? It uses ranks, and needs no normal data."""

    title = "Mann-Whitney test"
    synonyms = (
        "Wilcoxon rank-sum test", "U test", "nonparametric two-sample test", "Hodges-Lehmann", "Two-sample tests",
        "unpaired Wilcoxon test", "compare two groups",
    )  # fmt: skip
    example = ("macaque-skulls", {"columns": ["landmarks.size"], "group": "sex"})

    alternative: Alternative = "two-sided"
    exact: Exact = None
    confidence: Confidence = 0.95

    def report(self, cases: Cases, progress: Progress) -> Report:
        samples, pairs = self.compared(cases, fewest=1)
        tests: list[RankTest] = []
        for a, b in pairs.values():
            progress(len(tests) / len(pairs))
            if self.exact and not can_be_exact(len(a.values), len(b.values)):
                raise InputError("An exact p takes too long for samples this large; leave it automatic.")
            tests.append(mann_whitney(a.values, b.values, self.confidence, self.alternative, self.exact))
        first, second = spoken_names(samples.of(0), self.group)
        names = texts("Variable", list(pairs))
        tables = [
            Table(
                "test",
                "Mann-Whitney test",
                [names, *rank_fields(tests, "Shift", "U")],
                note=f"The shift is the median of all differences of {first} minus {second} (Hodges and Lehmann), "
                f"{interval_note(self.confidence)}. U counts the pairs in which {first} is larger.",
            ),
            Table(
                "effect_size",
                "Effect size",
                [
                    names,
                    *biserial_fields(tests),
                    shares("First larger", [(1 + test.r) / 2 for test in tests]),
                ],
                note=f"r is given {interval_note(self.confidence)}, which is approximate. First larger is the chance "
                f"that a random value of {first} exceeds one of {second}. Ties count half.",
            ),
            samples_table(pairs, bool(self.group), self.confidence, MEDIANS),
        ]
        lead = self._finding(tests, next(iter(pairs)), first, second)
        return Report(
            [lead], [box_plot(samples, points=True)], tables, unbounded_notes(tests), method=self._method_text(tests)
        )

    def _method_text(self, tests: list[RankTest]) -> str:
        p = exact_or(
            (test.exact for test in tests), "taken from the normal approximation, corrected for ties and continuity"
        )
        return (
            f"The samples were compared by a {tails(self.alternative)} Mann-Whitney test (Mann and Whitney 1947); "
            f"p was {p}. The shift was estimated after Hodges and Lehmann (1963), and the effect size was the "
            f"rank-biserial correlation, with the interval of Newcombe (2006).{holm_over(len(tests))}"
        )

    def _finding(self, tests: list[RankTest], variable: str, first: str, second: str) -> Finding:
        name, test = f"{sided(self.alternative)}Mann-Whitney", tests[0]
        if len(tests) > 1:
            p = [each.p for each in tests]
            return tally("{first} and {second} differ", f"{name} tests", p, self.confidence, first=first, second=second)
        said = "The typical difference" + " in {variable}" * bool(self.group) + ", {first} minus {second}, is {shift} "
        return finding(
            said + f"({INTERVAL}; {name} U = {{u:ranks}}, " + "exact " * test.exact + "{p:p}).",
            variable=variable, first=first, second=second, shift=test.estimate, **limits(test, self.confidence),
            u=test.statistic, p=test.p,
        )  # fmt: skip
