from dataclasses import replace
from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Scale
from gmdesk.analyses.shared.multivariate.distance_input import (
    DistanceColumns,
    Distances,
    Metric,
    distances_of,
    distances_text,
)
from gmdesk.analyses.shared.multivariate.multivariate_parts import rank_notes
from gmdesk.analyses.shared.multivariate.score_plots import specimen_table
from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Groups
from gmdesk.core.limits import MAX_CELLS
from gmdesk.core.options import Group
from gmdesk.core.progress import Progress
from gmdesk.core.report import NextStep, Plot, Report, Table, finding, matrix, numbers, texts
from gmdesk.core.words import distinct
from gmdesk.figures.heat_map import HeatMap
from gmdesk.numerics.covariance_tests import whiten
from gmdesk.numerics.discriminant import group_means
from gmdesk.numerics.distances import Space

MOST_ROWS_DRAWN = 500


class DistanceMatrix(Analysis):
    """Gives the distance between every two specimens, and between their groups."""

    title = "Distance matrix"
    synonyms = ("similarity and distance indices", "Euclidean", "Bray-Curtis", "Gower", "Jaccard",
                "Procrustes distances", "nearest neighbour", "biodistance")  # fmt: skip
    fewest_rows = 2
    example = ("macaque-skulls", {"columns": ["landmarks"], "group": "sex", "metric": "procrustes"})

    columns: DistanceColumns
    group: Annotated[str | None, Group("Group", help="Also gives the distances between these groups.")] = None
    metric: Metric = "euclidean"
    scale: Scale = False

    def check(self, cases: Cases) -> None:
        if len(cases) ** 2 > MAX_CELLS:
            raise InputError(
                f"The distances among {len(cases):,} rows are more than the {MAX_CELLS:,} cells that a table holds; "
                "use fewer rows. Clustering and PERMANOVA do not need this table."
            )

    def report(self, cases: Cases, progress: Progress) -> Report:
        distances, specimens = distances_of(cases, self.columns, self.metric, self.scale), cases.specimens(self.group)
        square, n, names = distances.space.square(6), len(cases), distinct(cases.names)
        others = square + np.diag(np.full(n, np.inf))
        nearest = others.argmin(axis=1)
        lead = finding(
            "The distances among the {n} specimens run from {least} to {greatest}, with a mean of {mean}.",
            n=n, least=others.min(), greatest=square.max(), mean=square.sum() / (n * (n - 1)),
        )  # fmt: skip
        order = np.argsort(specimens.groups.codes, kind="stable") if specimens.groups else np.arange(n)
        drawn, notes = order[:: -(-n // MOST_ROWS_DRAWN)], list(distances.notes)
        if len(drawn) < n:
            notes.append(f"The figure shows {len(drawn)} of the {n} specimens; the table has all.")
        labels = tuple(names[row] for row in drawn.tolist())
        plots: list[Plot] = [
            HeatMap(
                key="matrix",
                title="Specimens",
                values=square[np.ix_(drawn, drawn)],
                rows=labels,
                columns=labels,
                numbers=n <= 12,
                quantity=f"{distances.axis_title}s" + f" of {len(drawn)} of the {n} specimens" * (len(drawn) < n),
            )
        ]
        fields = [texts("Specimen", names), *matrix(names, square)]
        tables = [
            Table("distances", distances.axis_title + "s", fields, row_ids=cases.ids),
            specimen_table(
                "nearest", "Nearest neighbours", specimens,
                [texts("Nearest", [names[row] for row in nearest.tolist()]), numbers("Distance", others.min(axis=1))],
            ),
        ]  # fmt: skip
        if specimens.groups and len(specimens.groups.levels) > 1:
            part = self._of_groups(distances, square, specimens.groups)
            plots, tables, notes = [*plots, *part.plots], [*part.tables, *tables], [*notes, *part.notes]
        steps = [NextStep("Map the distances", "pcoa", self.options())]
        method = f"Specimens were compared by {distances_text(distances, self.metric, self.scale)}." + (
            " Mahalanobis distances between group means used the pooled covariance within groups."
            * (self.metric == "mahalanobis" and tables[0].key == "group_means")
        )
        return Report(
            [lead], plots, tables, notes, [cases.new_columns("Distances", names, square)], steps, method=method
        )

    def _of_groups(self, distances: Distances, square: Floats, groups: Groups) -> Report:
        count, sizes, names = len(groups.levels), groups.sizes, groups.names
        means = group_means(group_means(square, groups.codes, count).T, groups.codes, count)
        means[np.diag_indices(count)] *= sizes / np.where(sizes > 1, sizes - 1, np.nan)
        note = "The diagonal has the mean distance within each group."
        tables = [
            Table(
                "group_averages",
                "Mean distance between specimens, by group",
                [texts("Group", names), *matrix(names, means)],
                note=note,
            )
        ]
        space, data, notes = distances.space, distances.data, []
        if data and self.metric not in ("jaccard", "procrustes", "geographic"):
            note = ""
            if self.metric == "mahalanobis" and len(square) > count:
                pooled = whiten(data.values, groups.codes, len(square) - count, bool(data.shapes))
                space = Space(data.values @ pooled.whitening, "euclidean")
                notes = rank_notes(data, pooled.rank, pooled.dimensions)
                note = "With the covariance within groups. The distances between specimens use that of all specimens."
            means = replace(space, points=group_means(space.points, groups.codes, count)).square()
            tables.insert(
                0,
                Table(
                    "group_means",
                    "Distances between group means",
                    [texts("Group", names), *matrix(names, means)],
                    note=note,
                ),
            )
        title = "Group means" if len(tables) > 1 else "Groups"
        quantity = "distances between group means" if len(tables) > 1 else "mean distances between specimens"
        plot = HeatMap(key="groups", title=title, values=means, rows=names, columns=names, quantity=quantity)
        return Report([], [plot], tables, notes)
