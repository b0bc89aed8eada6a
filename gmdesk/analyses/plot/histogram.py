import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import OneOrMoreColumns, SplitBy
from gmdesk.analyses.shared.samples.sample_tables import require_drawable, sample_fields
from gmdesk.core.progress import Progress
from gmdesk.core.report import Report, Table, counts, finding, numbers
from gmdesk.figures import histogram
from gmdesk.figures.samples import Sample
from gmdesk.figures.styles import Bins, NormalCurve
from gmdesk.numerics.distribution_shape import bin_edges, bin_of


class Histogram(Analysis):
    """Shows how often values fall into bins of equal width."""

    title = "Histogram"
    synonyms = ("frequency distribution", "normal curve")
    gaps = "available values"
    fewest_rows = 1
    example = ("egyptian-skulls", {"columns": ["maximum_breadth"], "normal_curve": True})

    columns: OneOrMoreColumns
    group: SplitBy = None
    bins: Bins = None
    normal_curve: NormalCurve = False

    def report(self, cases: Cases, progress: Progress) -> Report:
        samples = cases.samples(self.columns, self.group)
        require_drawable(samples)
        rows: list[tuple[str, Sample]] = []
        bins: list[tuple[float, float, int]] = []
        findings = []
        for index, variable in enumerate(samples.variables):
            together = samples.of(index)
            pooled = np.concatenate([sample.values for sample in together])
            edges = bin_edges(pooled, self.bins)
            for sample in together:
                heights = np.bincount(bin_of(sample.values, edges), minlength=len(edges) - 1)
                rows += [(variable if self.group else sample.level.name, sample)] * len(heights)
                bins += zip(edges[:-1], edges[1:], heights, strict=True)
            if index == 0:
                said = "{variable} runs from {minimum} to {maximum}, in bins of width {width}."
                width = float(f"{edges[1] - edges[0]:.12g}")
                findings.append(
                    finding(said, variable=variable, minimum=pooled.min(), maximum=pooled.max(), width=width)
                )
        lower, upper, heights = np.array(bins).T
        table = Table(
            "bins",
            "Bins",
            [*sample_fields(samples, rows), numbers("From", lower), numbers("To", upper), counts("Count", heights)],
            note="A bin includes its upper edge, and the first bin its lower edge too. "
            "On a log scale, the figure has bins of its own.",
        )
        many = len(samples.of(0)) > 3
        plot = histogram.Histogram(
            key="histogram", title="Histogram", samples=samples, bins=self.bins,
            normal_curve=self.normal_curve, bars="beside" if many else "overlaid",
        )  # fmt: skip
        return Report(findings, [plot], [table], method=self._method_text())

    def _method_text(self) -> str:
        said = "Values were counted in bins of equal width that included their upper edge"
        said += "." if self.bins else ", with round edges near the number of bins of Sturges (1926)."
        return said + " Normal curves had the mean and SD of each sample." * self.normal_curve
