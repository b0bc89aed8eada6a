from itertools import count
from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Columns, Confidence, SplitBy
from gmdesk.analyses.method_text import QUANTILES, percent
from gmdesk.analyses.shared.samples.comparison_tables import LIMITS, box_plot, means_plot, record_fields
from gmdesk.analyses.shared.samples.sample_tables import require_drawable, sample_fields, spoken
from gmdesk.core.options import Numbers
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, Report, Table, counts, finding, matrix, numbers, shares
from gmdesk.figures.samples import Sample
from gmdesk.numerics.describe import Description, describe

_QUARTILES = {"Min": "minimum", "Q1": "q1", "Median": "median", "Q3": "q3", "Max": "maximum"}
_MOST_SPOKEN = 4


def _numbered(said: Finding, number: int) -> Finding:
    """Scripts find the values of all findings by name, so those of a second variable are `mean_2` and so on."""
    return Finding(said.template.replace("}", f"_{number}}}"), {f"{k}_{number}": v for k, v in said.values.items()})


class Summary(Analysis):
    """Describes each column: its centre, spread and shape, for all rows or by group."""

    title = "Summary statistics"
    synonyms = (
        "univariate", "descriptive statistics", "mean", "median", "standard deviation", "percentiles",
        "coefficient of variation", "SD", "variance", "standard error", "quartiles", "skewness", "describe",
    )  # fmt: skip
    gaps = "available values"
    fewest_rows = 1
    example = ("egyptian-skulls", {"columns": ["maximum_breadth", "nasal_height"], "group": "epoch"})

    columns: Columns
    group: SplitBy = None
    quantiles: Annotated[
        tuple[float, ...], Numbers("More quantiles", 0, 1, unset="such as 0.05 0.95", help="Between 0 and 1.")
    ] = ()
    confidence: Confidence = 0.95

    def report(self, cases: Cases, progress: Progress) -> Report:
        samples = cases.samples(self.columns, self.group)
        require_drawable(samples)
        each = samples.each()
        described = [describe(sample.values, self.confidence) for _, sample in each]

        def column(name: str) -> list[float]:
            return [getattr(description, name) for description in described]

        # Rows without any value are left out of the analysis, but still count as missing here.
        rows_of = {}
        if self.group:
            groups = cases.sheet.column(self.group).groups.take(cases.candidate_rows)
            rows_of = dict(zip(groups.names, groups.sizes.tolist(), strict=True))
        missing = [rows_of.get(s.level.name, len(cases.candidate_rows)) - len(s.values) for _, s in each]
        extra = [np.quantile(s.values if len(s.values) else [np.nan], self.quantiles) for _, s in each]
        table = Table(
            "summary",
            "Summary",
            [
                *sample_fields(samples, each),
                counts("n", column("n")),
                counts("Missing", missing),
                *record_fields(described, {"Mean": "mean", **LIMITS, "SE": "se", "SD": "sd", "Variance": "variance"}),
                shares("CV", column("cv")),
                *record_fields(described, _QUARTILES),
                numbers("Range", np.subtract(column("maximum"), column("minimum"))),
                *matrix([f"Quantile {share:g}" for share in self.quantiles], np.array(extra)),
                *record_fields(described, {"Skewness": "skewness", "Kurtosis": "kurtosis"}),
            ],
            note=f"CI is the {100 * self.confidence:g}% confidence interval of the mean. Kurtosis is 0 for a "
            "normal distribution. A blank needs more values, values that vary or, for the CV, no negative ones.",
            sideways=len(each) <= 12,
        )
        plots = [box_plot(samples), means_plot(samples, self.confidence)]
        method = (
            f"Samples were described by their mean, with its {percent(self.confidence)} t interval, their SD "
            f"(divisor n − 1) and their quantiles, {QUANTILES}. Skewness and excess kurtosis were the adjusted "
            "G1 and G2 (Joanes and Gill 1998)."
        )
        names = list(dict.fromkeys(name for (name, _), own in zip(each, described, strict=True) if own.n))
        lead, *more = (
            self._finding(name, each, described) for name in names[: _MOST_SPOKEN if len(names) <= _MOST_SPOKEN else 1]
        )
        return Report([lead, *map(_numbered, more, count(2))], plots, [table], method=method)

    def _finding(self, variable: str, each: list[tuple[str, Sample]], described: list[Description]) -> Finding:
        own = [
            (d, spoken(s.level.name, self.group))
            for (name, s), d in zip(each, described, strict=True)
            if name == variable and d.n
        ]
        (low, low_name), (high, high_name) = (pick(own, key=lambda pair: pair[0].mean) for pick in (min, max))
        if low.mean < high.mean:
            said = "The mean of {variable} runs from {lowest} in {lowest_group} to {highest} in {highest_group}."
            return finding(
                said,
                variable=variable,
                lowest=low.mean,
                lowest_group=low_name,
                highest=high.mean,
                highest_group=high_name,
            )
        said = "{variable} has a mean of {mean}" + (" and an SD of {sd}" if low.n > 1 and len(own) == 1 else "")
        return finding(
            said + (" (n = {n})." if len(own) == 1 else " in every group."),
            variable=variable,
            mean=low.mean,
            sd=low.sd,
            n=low.n,
        )
