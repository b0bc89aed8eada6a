from dataclasses import replace

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Confidence
from gmdesk.analyses.method_text import exact_or, holm_over, tails
from gmdesk.analyses.shared.samples.comparison_tables import (
    INTERVAL,
    MEDIANS,
    biserial_fields,
    box_plot,
    described_table,
    interval_note,
    limits,
    rank_fields,
    sided,
    tally,
    unbounded_notes,
)
from gmdesk.analyses.shared.samples.matched_inputs import TWO_OBSERVERS, OneSampleOrPairs, Tested
from gmdesk.analyses.shared.samples.sample_inputs import Direction, Exact
from gmdesk.core.errors import InputError
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, Report, Table, counts, finding
from gmdesk.numerics.describe import describe
from gmdesk.numerics.ranks import MOST_EXACT_SIGNED, RankTest, signed_ranks


class Wilcoxon(OneSampleOrPairs):
    """Do paired values differ, or does one sample lie away from a given value? It needs no normal data.
    For two independent samples, Wilcoxon's test is the Mann-Whitney test.
    """

    title = "Wilcoxon signed-rank test"
    synonyms = (
        "nonparametric paired test", "matched pairs", "Hodges-Lehmann", "One-sample tests", "Paired tests",
        "Two-sample paired tests",
    )  # fmt: skip
    example = TWO_OBSERVERS

    alternative: Direction = "two-sided"
    exact: Exact = None
    confidence: Confidence = 0.95

    def report(self, cases: Cases, progress: Progress) -> Report:
        tested = self.tested(cases)
        if self.exact and max(map(len, tested.values)) > MOST_EXACT_SIGNED:
            raise InputError(f"An exact p takes too long beyond {MOST_EXACT_SIGNED:,} values; leave it automatic.")
        tests = [
            signed_ranks(values, excess, self.confidence, self.alternative, self.exact)
            for values, excess in zip(tested.values, tested.excess, strict=True)
        ]
        equal = [len(values) - test.n for values, test in zip(tested.values, tests, strict=True)]
        tables = [
            Table(
                "test",
                "Signed-rank test",
                [*tested.fields, *rank_fields(tests, "Pseudomedian", "V")],
                note=f"Hodges and Lehmann's pseudomedian is tested against {self.mu:g}, and given "
                f"{interval_note(self.confidence)}. V is the sum of the positive ranks.",
            ),
            Table(
                "effect_size",
                "Effect size",
                [
                    *tested.fields,
                    *biserial_fields(tests),
                    counts("Ranked", [t.n for t in tests]),
                    counts("Not ranked", equal),
                ],
                note=f"r runs from -1 (all below {self.mu:g}) to 1 (all above), and is given "
                f"{interval_note(self.confidence)}, which is approximate. Values equal to {self.mu:g} are not ranked.",
            ),
            described_table(tested.fields, list(map(describe, tested.values)), MEDIANS),
        ]
        boxes = replace(
            box_plot(tested.samples, self.mu, points=True), title="Differences" if tested.plots else "Boxes"
        )
        return Report(
            [self._finding(tested, tests)],
            [boxes, *tested.plots],
            tables,
            unbounded_notes(tests),
            method=self._method_text(tests, bool(tested.plots)),
        )

    def _method_text(self, tests: list[RankTest], paired: bool) -> str:
        p = exact_or(
            (test.exact for test in tests), "taken from the normal approximation, corrected for ties and continuity"
        )
        return (
            f"{'Differences within pairs' if paired else 'Values'} were compared with {self.mu:g} by a "
            f"{tails(self.alternative)} signed-rank test (Wilcoxon 1945), leaving out those equal to it; p was {p}. "
            "Their centre was the pseudomedian (Hodges and Lehmann 1963), and the effect size the rank-biserial "
            "correlation, with an interval adapted from Wilson (1927)."
            + holm_over(len(tests), "variables" if paired else "samples")
        )

    def _finding(self, tested: Tested, tests: list[RankTest]) -> Finding:
        side, test = sided(self.alternative), tests[0]
        if len(tests) > 1:
            claim = "The differences lie away from {mu}" if tested.plots else "The values lie away from {mu}"
            of, p = "variables" if tested.plots else "samples", [each.p for each in tests]
            return tally(claim, f"{side}signed-rank tests", p, self.confidence, of, mu=self.mu)
        said = (
            f"{{variable}} is centred on {{estimate}}, against {{mu}} ({INTERVAL}; {side}Wilcoxon's V = {{v:ranks}}, "
        )
        said = "Within pairs, " * bool(tested.plots) + said
        return finding(
            said + "exact " * test.exact + "{p:p}).", variable=tested.names[0], estimate=test.estimate, mu=self.mu,
            **limits(test, self.confidence), v=test.statistic, p=test.p,
        )  # fmt: skip
