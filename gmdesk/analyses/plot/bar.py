from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Confidence, SplitBy
from gmdesk.analyses.method_text import EXACT_INTERVALS, percent
from gmdesk.analyses.shared.samples.frequency_tables import commonest, frequency_table
from gmdesk.analyses.shared.samples.sample_tables import require_drawable, sample_fields, spoken
from gmdesk.analyses.shared.samples.tallies import tally
from gmdesk.core.options import Categories, Choice
from gmdesk.core.progress import Progress
from gmdesk.core.report import Report, Table, counts, finding, matrix
from gmdesk.figures.categories import CountBars, StackableBars
from gmdesk.figures.mean_bars import ErrorBars, MeanBars
from gmdesk.numerics.describe import describe


class Bar(Analysis):
    """Draws means with their intervals, or the counts of categories, as bars."""

    title = "Bar chart"
    synonyms = (
        "error bars", "column chart", "stacked bars", "Bar chart/box plot", "Barchart/boxplot",
        "instead of a pie chart",
    )  # fmt: skip
    gaps = "available values"
    fewest_rows = 1
    example = ("ape-skulls", {"columns": ["landmarks.size"], "group": "species"})

    show: Annotated[str, Choice("Show", {"means": "Means", "counts": "Counts of categories"})] = "means"
    columns: Annotated[tuple[str, ...], Categories("Columns", usually=1, numbers_when=("show", "means"))]
    group: SplitBy = None
    error_bars: ErrorBars = "ci"
    confidence: Confidence = 0.95

    def report(self, cases: Cases, progress: Progress) -> Report:
        if self.show == "counts":
            tallies = tuple(tally(cases, name, self.group) for name in self.columns)
            bars = (StackableBars if self.group else CountBars)(key="counts", title="Counts", tallies=tallies)
            return Report(
                [commonest(tallies[0])], [bars], [frequency_table(tallies, self.confidence)], method=self._method_text()
            )
        samples = cases.samples(self.columns, self.group)
        require_drawable(samples)
        each = [pair for pair in samples.each() if len(pair[1].values)]
        described = [describe(sample.values, self.confidence) for _, sample in each]
        found = np.array([(d.mean, d.lower, d.upper, d.se, d.sd) for d in described])
        table = Table(
            "means",
            "Means",
            [
                *sample_fields(samples, each),
                counts("n", [d.n for d in described]),
                *matrix(("Mean", "CI lower", "CI upper", "SE", "SD"), found),
            ],
            note=f"CI is the {100 * self.confidence:g}% confidence interval of the mean.",
        )
        plot = MeanBars(
            key="means", title="Means", samples=samples, error_bars=self.error_bars, confidence=self.confidence
        )
        shown = plot.shown()
        top = int(found[: len(shown), 0].argmax())
        said = "The mean of {variable} is {mean}."
        if len(shown) > 1:
            said = "The highest mean" + " of {variable}" * bool(self.group) + " is that of {sample}: {mean}."
        lead = finding(
            said, variable=plot.variable_name, sample=spoken(shown[top].level.name, self.group), mean=found[top, 0]
        )
        return Report([lead], [plot], [table], method=self._method_text())

    def _method_text(self) -> str:
        if self.show == "counts":
            return f"The counts of the categories were drawn as bars, and their shares given with {EXACT_INTERVALS}."
        errors = {
            "ci": f", with {percent(self.confidence)} confidence intervals from the t distribution",
            "se": ", with error bars of one standard error",
            "sd": ", with error bars of one standard deviation",
        }
        return f"Means were drawn as bars{errors.get(self.error_bars, '')}."
