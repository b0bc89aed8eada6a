from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Confidence, SeveralColumns
from gmdesk.analyses.method_text import all_of, exact_or, holm_over, percent, tails
from gmdesk.analyses.selection import Gaps
from gmdesk.analyses.shared.samples.comparison_tables import p_fields, sided
from gmdesk.analyses.shared.samples.sample_tables import spoken
from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Specimens
from gmdesk.core.options import Choice, Flag, Group, Variables
from gmdesk.core.progress import Progress, stage
from gmdesk.core.report import Field, Finding, Plot, Report, Table, counts, finding, matrix, numbers, texts
from gmdesk.core.words import quoted
from gmdesk.figures.heat_map import HeatMap
from gmdesk.figures.scatter import ScatterPlot
from gmdesk.figures.scatter_matrix import MOST_VARIABLES, ScatterMatrix
from gmdesk.numerics.correlation import Correlations, correlate, covariances, partial_correlate

_METHODS = {"pearson": "Pearson's r", "spearman": "Spearman's rho", "kendall": "Kendall's tau"}
_SYMBOLS = {"pearson": "r", "spearman": "rho", "kendall": "tau"}
_MOST_PAIRS = 1_000_000


class Correlation(Analysis):
    """How closely do variables go together? Correlates every pair of the columns."""

    title = "Correlation"
    synonyms = (
        "Pearson", "Spearman", "Kendall", "partial correlation", "covariance matrix", "heat map", "Correlation table",
        "Rank/ordinal correlation",
    )  # fmt: skip
    example = ("trees", {"columns": ["Girth", "Height", "Volume"]})

    columns: SeveralColumns
    group: Annotated[str | None, Group("Group", offered="never", help="Correlate within each group.")] = None
    method: Annotated[str, Choice("Method", _METHODS)] = "pearson"
    partial: Annotated[bool, Flag("Partial: hold all the other columns constant")] = False
    given: Annotated[
        tuple[str, ...] | None, Variables("Hold constant", rare=True, help="Partial correlations given these columns.")
    ] = None
    complete_rows: Annotated[
        bool, Flag("Only complete rows", rare=True, help="Otherwise each pair uses all the rows that have both.")
    ] = False
    alternative: Annotated[
        str, Choice("Alternative", {"two-sided": "Two-sided", "less": "Negative", "greater": "Positive"}, rare=True)
    ] = "two-sided"
    confidence: Confidence = 0.95

    @property
    def gaps(self) -> Gaps:  # type: ignore[override]
        return "complete rows" if self.complete_rows or self._is_partial else "available values"

    @property
    def _is_partial(self) -> bool:
        return self.partial or bool(self.given)

    def check(self, cases: Cases) -> None:
        if self._is_partial and self.method == "kendall":
            raise InputError("A partial Kendall's tau has no sound test; choose Pearson's r or Spearman's rho.")
        if twice := [name for name in self.given or () if name in self.columns]:
            raise InputError(f"{quoted(twice[0])} cannot be both correlated and held constant; untick it in one list.")

    def report(self, cases: Cases, progress: Progress) -> Report:
        data, specimens = cases.matrix(self.columns), cases.specimens(self.group)
        given = cases.matrix(self.given).values if self.given else np.empty((len(cases), 0))
        parts, size = list(specimens.split()), len(data.names)
        if len(parts) * size * (size - 1) // 2 > _MOST_PAIRS:
            raise InputError(f"That makes more than {_MOST_PAIRS:,} correlations; choose fewer columns or groups.")
        fits = [
            partial_correlate(data.values[rows], given[rows], self.method, self.partial, self.alternative)
            if self._is_partial
            else correlate(
                data.values[rows],
                self.method,
                stage(progress, at / len(parts), (at + 1) / len(parts)),
                self.alternative,
            )
            for at, (_, rows) in enumerate(parts)
        ]
        levels = [level.name for level, _ in parts]
        pairs = self._pairs(fits, data.names, levels)
        column = {field.name: field.values for field in pairs.fields}
        blank = int(np.isnan(column[_SYMBOLS[self.method]]).sum())
        if blank == len(pairs):
            raise InputError(
                "A correlation needs at least 3 rows in which both columns have values that vary, and no pair has "
                "them; choose other columns" + (" or no group." if self.group else ".")
            )
        rows = [texts("Variable", data.names * len(parts)), *self._group_field(levels, size)]
        title = ("Partial correlations" if self._is_partial else "Correlations") + f" ({_METHODS[self.method]})"
        spread = np.vstack([covariances(data.values[members]) for _, members in parts])
        tables = [
            pairs,
            Table("correlations", title, [*rows, *matrix(data.names, np.vstack([fit.r for fit in fits]))]),
            Table("covariances", "Covariances", [*rows, *matrix(data.names, spread)],
                  note="Of the values themselves, with divisor n − 1. The diagonal holds the variances."),
        ]  # fmt: skip
        notes = [f"{blank} of the pairs are blank: they have under 3 rows, or a column does not vary."] * bool(blank)
        if np.isnan(data.values).any():
            notes.append("Each pair uses all the rows that have both values, so n differs between pairs.")
        plots = self._plots(data.values, data.names, specimens, fits, levels)
        return Report([self._finding(pairs)], plots, tables, notes, method=self._method_text(pairs))

    def _method_text(self, pairs: Table) -> str:
        column = {field.name: field.values for field in pairs.fields}
        tested = np.isfinite(np.asarray(column["p"])).tolist()
        exact = [kind == "exact" for kind, known in zip(column.get("p is", ()), tested, strict=False) if known]
        held = ["all the other variables"] * self.partial + list(self.given or ())
        name, variance = {
            "pearson": ("Pearson's r", ""),
            "spearman": ("Spearman's rho", " (Bonett and Wright 2000)"),
            "kendall": ("Kendall's tau-b (Kendall 1945)", " (Bonett and Wright 2000)"),
        }[self.method]
        rows = "complete rows" if self.gaps == "complete rows" else "all rows that had both values"
        approximate = (
            "taken from the normal approximation" if self.method == "kendall" else "taken from the t distribution"
        )
        return (
            f"Variables were correlated by {name} in {rows}"
            + f", within each group of {self.group}" * bool(self.group)
            + f", holding {all_of(held)} constant" * bool(held)
            + f". The {tails(self.alternative)} p was {exact_or(exact, approximate)}, and "
            + f"{percent(self.confidence)} intervals came from Fisher's z{variance}."
            + holm_over(sum(tested), "pairs")
        )

    def _group_field(self, levels: list[str], repeats: int) -> list[Field]:
        return [texts("Group", [name for name in levels for _ in range(repeats)])] if self.group else []

    def _pairs(self, fits: list[Correlations], names: tuple[str, ...], levels: list[str]) -> Table:
        first, second = upper = np.triu_indices(len(names), 1)
        layers = [
            (fit.n, fit.r, *fit.interval(self.method, self.confidence, self.alternative), fit.p, fit.exact)
            for fit in fits
        ]
        n, r, low, high, p, exact = np.hstack([[each[upper] for each in layer] for layer in layers])
        fields = [
            texts("Variable", [names[index] for index in first.tolist()] * len(fits)),
            texts("With", [names[index] for index in second.tolist()] * len(fits)),
            *self._group_field(levels, len(first)),
            counts("n", n),
            numbers(_SYMBOLS[self.method], r),
            numbers("CI lower", low),
            numbers("CI upper", high),
            *p_fields(p),
        ]
        if self.method != "pearson":
            fields.append(texts("p is", ["exact" if each else "approximate" for each in exact.tolist()]))
        return Table(
            "pairs",
            "Pairs",
            fields,
            note=f"CI is the {sided(self.alternative)}{100 * self.confidence:g}% confidence interval.",
        )

    def _finding(self, pairs: Table) -> Finding:
        column = {field.name: field.values for field in pairs.fields}
        r = np.round(np.asarray(column[_SYMBOLS[self.method]]), 12)
        rank, strength = {"less": ("lowest", -r), "greater": ("highest", r)}.get(
            self.alternative, ("strongest", abs(r))
        )
        best = int(np.nanargmax(strength))
        row = {name: values[best] for name, values in column.items()}
        kind = "partial correlation" if self._is_partial else "correlation"
        said = f"The {kind} of {{first}} and {{second}}" + " in {group}" * bool(self.group)
        said += f" is the {rank} of {len(pairs)}: " if len(pairs) > 1 else ": "
        said += f"{_METHODS[self.method]} = {{r}} ("
        said += "" if np.isnan(row["CI lower"]) else "{confidence:level} CI {lower} to {upper}; "
        said += "n = {n}, " + sided(self.alternative) + "Holm-adjusted " * (len(pairs) > 1) + "{p:p})."
        return finding(
            said, first=row["Variable"], second=row["With"], group=spoken(str(row.get("Group", "")), self.group),
            r=row[_SYMBOLS[self.method]], confidence=self.confidence, lower=row["CI lower"], upper=row["CI upper"],
            n=row["n"], p=row.get("p (Holm)", row["p"]),
        )  # fmt: skip

    def _plots(
        self, values: Floats, names: tuple[str, ...], specimens: Specimens, fits: list[Correlations], levels: list[str]
    ) -> list[Plot]:
        r = np.array([fit.r for fit in fits])
        heat = HeatMap(
            key="heat_map",
            title="Heat map",
            values=r,
            rows=names,
            columns=names,
            limit=1,
            layers=tuple(levels),
            quantity="partial " * self._is_partial + _METHODS[self.method],
        )
        if len(names) == 2:
            rows = np.flatnonzero(~np.isnan(values).any(axis=1))
            scatter = ScatterPlot(key="scatter", title="Scatter plot", values=values[rows], axes=names,
                                  specimens=specimens.take(rows))  # fmt: skip
            return [scatter, heat]
        if len(names) > MOST_VARIABLES or np.isnan(values).all(axis=0).any():
            return [heat]
        # The panels show all the raw values, which partial and within-group coefficients do not describe.
        own = not (self.group or self._is_partial)
        panels = ScatterMatrix(
            key="scatter_matrix", title="Scatter plots", values=values, variables=names, specimens=specimens,
            correlations=fits[0].r if own else correlate(values, "pearson").r,
            coefficient=_METHODS[self.method] if own else "plain Pearson's r", coefficients=own,
        )  # fmt: skip
        return [heat, panels]
