import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Columns, SplitBy
from gmdesk.analyses.method_text import all_of, holm_over
from gmdesk.analyses.shared.samples.comparison_tables import p_fields
from gmdesk.analyses.shared.samples.sample_tables import (
    require_drawable,
    require_values,
    sample_fields,
    sample_name,
    sample_title,
)
from gmdesk.core.arrays import Floats
from gmdesk.core.marks import Axis
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, Report, Table, counts, finding, matrix, numbers
from gmdesk.core.words import listing
from gmdesk.figures.curves import CurveSets
from gmdesk.figures.probability import bulk, density_curve, observed_curve
from gmdesk.figures.quantiles import QuantilePlot
from gmdesk.figures.samples import Samples
from gmdesk.numerics import normality
from gmdesk.numerics.describe import describe
from gmdesk.numerics.distributions import normal
from gmdesk.numerics.inference import holm

_TESTS = (
    ("shapiro_wilk", "Shapiro-Wilk", "W", normality.shapiro_wilk, "It takes 3 to 5,000 values."),
    ("anderson_darling", "Anderson-Darling", "A²", normality.anderson_darling, "It needs 8 values."),
    ("lilliefors", "Lilliefors", "D", normality.lilliefors, "It needs 5 values. A p above 0.1 is simulated."),
    ("jarque_bera", "Jarque-Bera", "JB", normality.jarque_bera, "Its p holds only for hundreds of values."),
)
_CITED = (
    "the Shapiro-Wilk test (Shapiro and Wilk 1965; Royston 1995)",
    "the Anderson-Darling test (Stephens 1986)",
    "the Lilliefors test (Lilliefors 1967; Dallal and Wilkinson 1986)",
    "the Jarque-Bera test (Jarque and Bera 1980)",
)


class Normality(Analysis):
    """Could each sample come from a normal distribution?"""

    title = "Normality tests"
    synonyms = ("Shapiro-Wilk", "Lilliefors", "Anderson-Darling", "Jarque-Bera", "Gaussian", "normal distribution")
    gaps = "available values"
    example = ("egyptian-skulls", {"columns": ["maximum_breadth", "nasal_height"], "group": "epoch"})

    columns: Columns
    group: SplitBy = None

    def report(self, cases: Cases, progress: Progress) -> Report:
        samples = cases.samples(self.columns, self.group)
        require_drawable(samples)
        require_values(samples, 3, "A normality test", varying=True)
        each = samples.each()
        sizes = np.array([len(sample.values) for _, sample in each])
        found = np.empty((len(_TESTS), 2, len(each)))
        for index, (_, sample) in enumerate(each):
            progress(index / len(each))
            found[:, :, index] = [(made.statistic, made.p) for made in (test[3](sample.values) for test in _TESTS)]
        which = [*sample_fields(samples, each), counts("n", sizes)]
        tables = [
            Table(
                key,
                title,
                [*which, numbers(symbol, statistic), *p_fields(p)],
                note=note,
            )
            for (key, title, symbol, _, note), (statistic, p) in zip(_TESTS, found, strict=True)
            if not np.isnan(p).all()
        ]
        shapes = np.array([(d.skewness, d.kurtosis) for d in (describe(sample.values) for _, sample in each)])
        note = "Both are 0 under normality. Above 0, skewness is a long right tail and kurtosis heavy tails."
        tables.append(Table("shape", "Shape", [*which, *matrix(("Skewness", "Kurtosis"), shapes)], note=note))
        tied = [sample_name(name, s) for name, s in each if len(s.values) == 3 and len(np.unique(s.values)) == 2]
        note = (
            f"Do not rely on the p of {listing(tied, 3)}: two equal values among three always give p = 0, "
            "and rounding alone can make them equal."
        )
        notes = [note] * bool(tied)
        if sizes.min() < 20:
            notes.append("With fewer than about 20 values only gross departures are noticed: look at the Q-Q plot.")
        if sizes.max() > 500:
            notes.append("With hundreds of values even harmless departures are significant: look at the Q-Q plot.")
        leading = int(sizes.max() > normality.MOST_FOR_SHAPIRO_WILK)
        worst = int(np.nanargmin(found[leading, 1]))
        plots = [
            QuantilePlot(key="qq", title="Q-Q plot", samples=samples, band=True).only(worst),
            _histograms(samples, worst),
        ]
        names = [sample_name(*pair) for pair in each]
        made = [name for name, (_, p) in zip(_CITED, found, strict=True) if not np.isnan(p).all()]
        method = f"Normality was tested by {all_of(made)}.{holm_over(len(each), 'samples')}"
        return Report([_finding(names, *_TESTS[leading][1:3], *found[leading])], plots, tables, notes, method=method)


def _finding(names: list[str], test: str, symbol: str, statistic: Floats, p: Floats) -> Finding:
    if len(names) == 1:
        verdict = "departs from a normal distribution" if p[0] < 0.05 else "shows no clear departure from normality"
        said = f"{{sample}} {verdict} ({test} {symbol} = {{statistic}}, {{p:p}})."
        return finding(said, sample=names[0], statistic=statistic[0], p=p[0])
    departing = [names[index] for index in np.flatnonzero(holm(p) < 0.05)]
    said = "None of the {samples} samples departs clearly from normality"
    if departing:
        said = "Normality is rejected for {departing} of {samples} samples: {names}"
    return finding(
        said + f" ({test}, Holm-adjusted, at the {{alpha:level}} level).",
        departing=len(departing), samples=int((~np.isnan(p)).sum()), names=listing(departing, 3), alpha=0.05,
    )  # fmt: skip


def _histograms(samples: Samples, shown: int) -> CurveSets:
    names, sets = [], []
    for variable, sample in samples.each():
        names.append(sample_title(variable, sample))
        fitted = normal(float(sample.values.mean()), float(sample.values.std(ddof=1)))
        sets.append((observed_curve("Observed", sample.values), density_curve("Normal", fitted, bulk(fitted))))
    y = Axis("Density", from_zero=True)
    return CurveSets(key="histogram", title="Histogram", names=tuple(names), sets=tuple(sets), y=y, shown=shown)
