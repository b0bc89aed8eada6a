from dataclasses import replace
from typing import Annotated

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.landmarks import HAS_SCALE
from gmdesk.core.lazy import pandas
from gmdesk.core.options import (
    Choice,
    Factors,
)
from gmdesk.core.sheet import Sheet, centroid_sizes
from gmdesk.core.words import count, distinct, listing
from gmdesk.numerics.procrustes import superimpose
from gmdesk.project.transforms.base import Made, Transform, kept_rows


class Average(Transform):
    """Makes a sheet with one row for each group, as when repeated measurements are averaged."""

    title = "Average by group"
    makes_sheet = True

    factors: Annotated[tuple[str, ...], Factors("One row for each")]
    statistic: Annotated[str, Choice("Statistic", {"mean": "Mean", "median": "Median"})] = "mean"

    def apply(self, cases: Cases, other: Sheet) -> Made:
        sheet, notes = kept_rows(cases), list[str]()
        keys = np.array([cases.groups(name).codes for name in self.factors])
        _, first, codes = np.unique(keys, axis=1, return_index=True, return_inverse=True)
        codes = codes.ravel()
        averaged = self._shapes(sheet, codes, notes)
        columns, varying = [], []
        for column in sheet.columns:
            if column.name in self.factors:
                columns.append(replace(column.take(first), kind="group"))
            elif column.kind == "number":
                by_group = pandas.Series(column.values).groupby(codes).agg(self.statistic)
                values = averaged.get(column.id, by_group.to_numpy())
                columns.append(replace(Column.of_numbers(column.name, values), id=column.id))
            elif (column.groups.codes == column.groups.codes[first][codes]).all():
                columns.append(column.take(first))
            else:
                varying.append(column.name)
        if HAS_SCALE in varying:
            raise InputError("Some groups mix specimens with and without a scale, so their sizes cannot be averaged.")
        notes += [f"Left out, since they differ within a group: {listing(varying)}."] * bool(varying)
        labels = zip(*(sheet.column(name).take(first).cells() for name in self.factors), strict=True)
        title, size = distinct(["name", "n"], (column.name for column in columns))
        columns.append(Column.of_numbers(size, np.bincount(codes)))
        names = Column.of_texts(title, "text", list(map(" ".join, labels)))
        return Made(sheet=Sheet.of(f"{sheet.name} averaged", columns, names, sheet.landmark_sets), notes=notes)

    def _shapes(self, sheet: Sheet, codes: Ints, notes: list[str]) -> dict[str, Floats]:
        """Landmarks are superimposed first: raw coordinates of specimens that lay differently have no mean."""
        found: dict[str, Floats] = {}
        for landmarks in sheet.landmark_sets:
            points = sheet.coordinates(landmarks)
            usable = centroid_sizes(points) > 0
            means = np.full((int(codes.max()) + 1, *points.shape[1:]), np.nan)
            for code in np.unique(codes[usable]).tolist():
                fit = superimpose(points[usable & (codes == code)])
                means[code] = fit.mean * fit.sizes.mean()
            found.update(zip(landmarks.column_ids, means.reshape(len(means), -1).T, strict=True))
            skipped = f", without {count(int((~usable).sum()), 'incomplete specimen')}" * bool((~usable).any())
            notes.append(f"For {landmarks.name}, each row is the Procrustes mean at the mean centroid size{skipped}.")
        return found
