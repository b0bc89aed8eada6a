from collections.abc import Sequence
from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases, Matrix
from gmdesk.analyses.common_options import ColourBy, SeveralColumns
from gmdesk.analyses.shared.multivariate.ordination import Ordination
from gmdesk.analyses.shared.multivariate.score_plots import specimen_table
from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import special
from gmdesk.core.options import Choice
from gmdesk.core.progress import Progress
from gmdesk.core.report import Field, Finding, Plot, Report, Table, finding, matrix, numbers, shares, texts
from gmdesk.core.words import listing, quoted
from gmdesk.figures.bars import LoadingsPlot, ScreePlot
from gmdesk.figures.ordination import JointPlot
from gmdesk.numerics.correspondence import Side, correspondence

MAPS = {
    "symmetric": "Distances among rows, and among columns",
    "rows": "Rows at the weighted means of the columns",
    "columns": "Columns at the weighted means of the rows",
}


class CorrespondenceAnalysis(Analysis):
    """Maps the rows and columns of a table of counts, to show which go together."""

    title = "Correspondence analysis"
    synonyms = ("CA", "reciprocal averaging", "seriation", "inertia")
    fewest_rows = 2
    row_noun = "row"
    example = ("hair-and-eyes", {"columns": ["brown", "blue", "hazel", "green"], "group": "sex"})

    columns: SeveralColumns
    group: ColourBy = None
    scaling: Annotated[str, Choice("The map shows", MAPS, rare=True)] = "symmetric"

    def check(self, cases: Cases) -> None:
        if any(map(cases.sheet.landmark_set, self.columns)):
            raise InputError("Correspondence analysis is for counts, not landmarks; use principal components.")

    def report(self, cases: Cases, progress: Progress) -> Report:
        data, specimens = cases.matrix(self.columns), cases.specimens(self.group)
        _require_counts(data, cases.names)
        fit = correspondence(data.values)
        rows = fit.rows.standard if self.scaling == "columns" else fit.rows.principal
        columns = fit.columns.standard if self.scaling == "rows" else fit.columns.principal
        total = float(fit.inertias.sum())
        result = Ordination("CA", rows, specimens, fit.inertias / total)
        names = result.names
        plots: list[Plot] = [result.plot()]
        if len(names) > 1:
            plots[0] = JointPlot(
                key="scores", title="Map", values=rows, axes=result.titles, specimens=specimens,
                column_scores=columns, columns=data.names, labels=len(rows) <= 40,
            )  # fmt: skip
        plots += [
            LoadingsPlot(
                key="columns", title="Columns", loadings=columns, variables=data.names, axes=names, quantity="Score on"
            ),
            ScreePlot(key="scree", title="Scree", shares=fit.inertias / total, axis_name="Axis", quantity="Inertia"),
        ]
        explained = (
            "Quality is how much of its inertia the first two axes show; a contribution is its share of an axis."
        )
        tables = [
            result.eigenvalue_table(
                fit.inertias, "The eigenvalues are inertias.", [numbers("Correlation", np.sqrt(fit.inertias))]
            ),
            Table("column_scores", "Scores of the columns", [texts("Column", data.names), *matrix(names, columns)]),
            result.score_table(),
            Table(
                "column_fit",
                "Fit of the columns",
                [texts("Column", data.names), *_fit(fit.columns, names)],
                note=explained,
            ),
            specimen_table("row_fit", "Fit of the rows", specimens, _fit(fit.rows, names)),
        ]
        association, notes = _association(data.values, total)
        if self.scaling == "symmetric" and len(names) > 1:
            notes.append(
                "A row and a column go together if they lie in one direction from the centre, "
                "however far apart they are."
            )
        method = (
            "The table was submitted to correspondence analysis (Greenacre 1984), with "
            + {
                "symmetric": "rows and columns in principal coordinates.",
                "rows": "rows in principal and columns in standard coordinates.",
                "columns": "columns in principal and rows in standard coordinates.",
            }[self.scaling]
        )
        return Report(
            [result.share_finding("association"), association],
            plots,
            tables,
            notes,
            [result.new_columns()],
            method=method,
        )


def _require_counts(data: Matrix, rows: Sequence[str]) -> None:
    values = data.values
    for faulty, names, fault in (
        ((values < 0).any(axis=0), data.names, "negative values in {}; use principal components instead"),
        (~values.any(axis=0), data.names, "only zeros in the column {}; leave that out"),
        (~values.any(axis=1), rows, "only zeros in the row {}; exclude that"),
    ):
        if faulty.any():
            who = listing(quoted(names[index]) for index in np.flatnonzero(faulty).tolist())
            raise InputError(f"Correspondence analysis compares proportions, but there are {fault.format(who)}.")


def _fit(side: Side, names: Sequence[str]) -> list[Field]:
    return [
        shares("Mass", side.masses),
        shares("Inertia", side.inertias / side.inertias.sum()),
        shares("Quality", side.quality(2)),
        *matrix([f"Contribution to {name}" for name in names[:3]], side.contributions[:, :3], "share"),
    ]


def _association(table: Floats, inertia: float) -> tuple[Finding, list[str]]:
    said, v = "The total inertia is {inertia} (Cramér's V = {v})", np.sqrt(inertia / (min(table.shape) - 1))
    if (table % 1).any():
        return finding(said + ".", inertia=inertia, v=v), []
    df, total = (table.shape[0] - 1) * (table.shape[1] - 1), table.sum()
    small = (np.outer(table.sum(axis=1), table.sum(axis=0)) < 5 * total).mean() > 0.2
    said += "; if the cells are counts, χ² = {chi_squared}, df = {df}, {p:p}."
    test = finding(
        said, inertia=inertia, v=v, chi_squared=inertia * total, df=df, p=special.chdtrc(df, inertia * total)
    )
    return test, ["Over a fifth of the expected counts are below 5, so the p of χ² is rough."] * bool(small)
