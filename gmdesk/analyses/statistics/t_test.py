from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Alternative, Confidence
from gmdesk.analyses.sample_tables import require_values, sample_fields
from gmdesk.core.errors import InputError
from gmdesk.core.options import Group, Levels, Variables
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, Report, Table, counts, finding, matrix, p_values, texts
from gmdesk.core.words import listing, quoted
from gmdesk.figures.boxes import BoxPlot, MeansPlot
from gmdesk.numerics.describe import describe
from gmdesk.numerics.inference import TTest, holm
from gmdesk.numerics.two_samples import MeanComparison, compare_means


class TwoSampleT(Analysis):
    """Do two independent samples differ in their means? Give two columns, or columns and a group."""

    title = "Two-sample t test"
    synonyms = ("Welch", "Student", "F and t tests", "two-sample tests", "independent samples", "Cohen's d")
    gaps = "available values"
    fewest_rows = 2
    example = ("macaque-skulls", {"columns": ["landmarks.size"], "group": "sex"})

    columns: Annotated[tuple[str, ...], Variables("Columns", usually=2)]
    group: Annotated[str | None, Group("Group", at_least=2, offered="unless two columns")] = None
    levels: Annotated[
        tuple[str, ...] | None, Levels("Compare", help="The two groups to compare: the first minus the second.")
    ] = None
    alternative: Alternative = "two-sided"
    confidence: Confidence = 0.95

    def check(self, cases: Cases) -> None:
        if self.group is None:
            if len(self.columns) != 2 or any(map(cases.sheet.landmark_set, self.columns)):
                raise InputError("A t test compares two samples: choose exactly two columns, or also a group.")
        elif len(names := cases.groups(self.group).names) > 2:
            raise InputError(
                f"A t test compares two groups, but {quoted(self.group)} has {len(names)} ({listing(names)}); "
                "name the two to compare (--levels)."
            )

    def report(self, cases: Cases, progress: Progress) -> Report:
        samples = cases.samples(self.columns, self.group, self.levels)
        require_values(samples, 2, "A t test")
        each = samples.each()
        described = [describe(sample.values, self.confidence) for _, sample in each]
        first, second = (sample.level.name for _, sample in each[:2])
        variables = samples.variables if self.group else (f"{first} − {second}",)
        compared = []
        for variable, a, b in zip(variables, described[::2], described[1::2], strict=True):
            if a.sd == b.sd == 0:
                raise InputError(
                    f"A t test needs values that vary, but both samples of {quoted(variable)} are constant."
                )
            compared.append(compare_means(a, b, self.confidence, self.alternative))
        level = f"{100 * self.confidence:g}%"
        tables = [
            _tests("welch", "Welch's t test", variables, [c.welch for c in compared],
                   f"The difference is {first} minus {second}, with its {level} confidence interval."),
            _tests("student", "Student's t test", variables, [c.student for c in compared],
                   "Unlike Welch's, it assumes equal variances."),
            Table(
                "effect_size",
                "Effect size",
                [
                    texts("Variable", variables),
                    *matrix(
                        ("Cohen's d", "CI lower", "CI upper", "Hedges' g"),
                        np.array([(c.d, c.d_lower, c.d_upper, c.g) for c in compared]),
                    ),
                ],
            ),
            Table(
                "samples",
                "Samples",
                [
                    *sample_fields(samples, each),
                    counts("n", [d.n for d in described]),
                    *matrix(
                        ("Mean", "SD", "SE", "CI lower", "CI upper"),
                        np.array([(d.mean, d.sd, d.se, d.lower, d.upper) for d in described]),
                    ),
                ],
            ),
        ]  # fmt: skip
        plots = [
            MeansPlot(key="means", title="Means", samples=samples, confidence=self.confidence),
            BoxPlot(key="boxes", title="Boxes", samples=samples),
        ]
        return Report([self._finding(compared, variables[0], first, second)], plots, tables)

    def _finding(self, compared: list[MeanComparison], variable: str, first: str, second: str) -> Finding:
        sided = "" if self.alternative == "two-sided" else "one-sided "
        if len(compared) > 1:
            differing = int((holm([c.welch.p for c in compared]) < 1 - self.confidence).sum())
            said = "{first} and {second} differ in {differing} of {variables} variables "
            said += f"({sided}Welch's t, Holm-adjusted p below {{alpha:level}})."
            return finding(
                said,
                first=first,
                second=second,
                differing=differing,
                variables=len(compared),
                alpha=round(1 - self.confidence, 12),
            )
        test = compared[0].welch
        said = (
            "Mean {variable}, {first} minus {second}," if self.group else "The mean of {first} minus that of {second}"
        )
        said += " is {difference} ({confidence:level} CI {lower} to {upper}; "
        return finding(
            said + sided + "Welch's t = {t}, df = {df}, {p:p}).",
            variable=variable, first=first, second=second, difference=test.estimate,
            confidence=self.confidence, lower=test.lower, upper=test.upper, t=test.t, df=test.df, p=test.p,
        )  # fmt: skip


def _tests(key: str, title: str, variables: tuple[str, ...], tests: list[TTest], note: str) -> Table:
    p = [test.p for test in tests]
    statistics = np.array([(test.estimate, test.lower, test.upper, test.t, test.df) for test in tests])
    fields = [
        texts("Variable", variables),
        *matrix(("Difference", "CI lower", "CI upper", "t", "df"), statistics),
        p_values("p", p),
        *([p_values("p (Holm)", holm(p))] if len(p) > 1 else []),
    ]
    return Table(key, title, fields, note=note)
