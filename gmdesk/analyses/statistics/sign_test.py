from dataclasses import replace

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Confidence
from gmdesk.analyses.method_text import holm_over, tails
from gmdesk.analyses.shared.samples.comparison_tables import (
    INTERVAL,
    LIMITS,
    box_plot,
    limits,
    p_fields,
    record_fields,
    sided,
    tally,
    unbounded_notes,
)
from gmdesk.analyses.shared.samples.matched_inputs import TWO_OBSERVERS, OneSampleOrPairs, Tested
from gmdesk.analyses.shared.samples.sample_inputs import Direction
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, Report, Table, counts, finding, shares
from gmdesk.numerics.inference import proportion_interval
from gmdesk.numerics.ranks import SignTest, sign_test


class Signs(OneSampleOrPairs):
    """Is one of two paired values the larger more often, or does a median differ from a given value?"""

    title = "Sign test"
    synonyms = (
        "median test of one sample", "interval of a median", "nonparametric paired test", "Paired tests",
        "Two-sample paired tests",
    )  # fmt: skip
    example = TWO_OBSERVERS

    alternative: Direction = "two-sided"
    confidence: Confidence = 0.95

    def report(self, cases: Cases, progress: Progress) -> Report:
        tested = self.tested(cases)
        tests = [
            sign_test(values, excess, self.confidence, self.alternative)
            for values, excess in zip(tested.values, tested.excess, strict=True)
        ]
        above, below, equal = np.array([(test.above, test.below, test.equal) for test in tests]).T
        share = (above / (above + below), *proportion_interval(above, above + below, self.confidence))
        level = f"{100 * self.confidence:g}%"
        tables = [
            Table(
                "test",
                "Sign test",
                [
                    *tested.fields,
                    *map(counts, ("Above", "Below", "Equal"), (above, below, equal)),
                    *record_fields(tests, {"Median": "median", **LIMITS}),
                    *p_fields([test.p for test in tests]),
                ],
                note=f"The p is exact, and leaves out the values that equal {self.mu:g}. "
                f"The median's interval has a confidence of at least {level}.",
            ),
            Table(
                "effect_size",
                "Effect size",
                [*tested.fields, *map(shares, ("Share above", *LIMITS), share)],
                note=f"Of the values that are above or below, with its exact {level} interval.",
            ),
        ]
        boxes = replace(
            box_plot(tested.samples, self.mu, points=True), title="Differences" if tested.plots else "Boxes"
        )
        method = (
            f"{'Differences within pairs' if tested.plots else 'Values'} were compared with {self.mu:g} by a "
            f"{tails(self.alternative)} exact sign test (Conover 1999), leaving out those equal to it. The median's "
            "interval came from order statistics." + holm_over(len(tests), "variables" if tested.plots else "samples")
        )
        return Report(
            [self._finding(tested, tests)], [boxes, *tested.plots], tables, unbounded_notes(tests), method=method
        )

    def _finding(self, tested: Tested, tests: list[SignTest]) -> Finding:
        side, test = sided(self.alternative), tests[0]
        if len(tests) > 1:
            claim = "The median difference is not {mu}" if tested.plots else "The median differs from {mu}"
            of, p = "variables" if tested.plots else "samples", [each.p for each in tests]
            return tally(claim, f"{side}sign tests", p, self.confidence, of, mu=self.mu)
        return finding(
            f"{{variable}} is above {{mu}} in {{above}} {'pairs' if tested.plots else 'rows'} and below in {{below}} "
            f"(median {{median}}, {INTERVAL}; {side}sign test, {{p:p}}).",
            variable=tested.names[0], mu=self.mu, above=test.above, below=test.below, median=test.median,
            **limits(test, self.confidence), p=test.p,
        )  # fmt: skip
