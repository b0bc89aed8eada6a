from dataclasses import replace
from typing import Annotated

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Columns
from gmdesk.core.arrays import Bools, Floats
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.options import (
    Choice,
    Group,
)
from gmdesk.core.report import NewColumns
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, quoted
from gmdesk.numerics.describe import centre
from gmdesk.project.transforms.base import Made, Transform

METHODS = {"regression": "Regression on the other columns", "mean": "Mean", "median": "Median"}


class Impute(Transform):
    """Copies columns with their gaps filled by estimates, which are marked. Tests on them are overconfident."""

    title = "Impute missing values"
    gaps = "kept"

    columns: Columns
    method: Annotated[str, Choice("Method", METHODS)] = "regression"
    group: Annotated[
        str | None,
        Group("Within groups of", offered="never", help="Not before a test or classification of those same groups."),
    ] = None

    def check(self, cases: Cases) -> None:
        if any(map(cases.sheet.landmark_set, self.columns)):
            raise InputError("Coordinates depend on how a specimen lay, so they cannot be imputed like measurements.")
        if self.method == "regression" and len(self.columns) < 2:
            raise InputError("Regression needs other columns to estimate from; choose more, or use the mean.")

    def apply(self, cases: Cases, other: Sheet) -> Made:
        data = cases.matrix(self.columns)
        filled = data.values.copy()
        done, wanted = 0, int(np.isnan(filled).sum())
        for level, rows in cases.specimens(self.group).split():
            values = data.values[rows]
            for index in np.flatnonzero(np.isnan(values).any(axis=0)).tolist():
                cases.progress(done / wanted)
                gaps = np.isnan(values[:, index])
                if gaps.all():
                    raise InputError(f"{quoted(data.names[index])} has no values in group {quoted(level.name)}.")
                filled[rows[gaps], index] = self._estimates(values, index, gaps)
                done += int(gaps.sum())
        estimated = np.isnan(data.values) & ~np.isnan(filled)
        columns = [
            replace(Column.of_numbers(f"{name} imputed", values), estimated=marks)
            for name, values, marks in zip(data.names, filled.T, estimated.T, strict=True)
        ]
        notes = [f"Estimated {count(int(estimated.sum()), 'value')}, marked in the sheet."]
        if left := int(np.isnan(filled).sum()):
            notes.append(f"For {left} more, too few rows have the same measurements to fit a regression.")
        return Made(NewColumns(self.title, cases.ids, columns), notes=notes)

    def _estimates(self, values: Floats, index: int, gaps: Bools) -> Floats:
        known, wanted = values[~gaps], values[gaps]
        if self.method != "regression":
            return np.full(len(wanted), (np.mean if self.method == "mean" else np.median)(known[:, index]))
        estimates = np.full(len(wanted), np.nan)
        # Each pattern of gaps gets its own fit, from the rows that have those measurements.
        patterns, pattern_of = np.unique(~np.isnan(wanted), axis=0, return_inverse=True)
        for number, has in enumerate(patterns):
            reference = known[~np.isnan(known[:, has]).any(axis=1)]
            if has.any() and len(reference) > has.sum() + 2:
                (x_mean, x), (y_mean, y) = centre(reference[:, has]), centre(reference[:, index])
                scale = np.where(x.any(axis=0), np.abs(x).max(axis=0), 1)
                own = pattern_of.ravel() == number
                estimates[own] = y_mean + (wanted[own][:, has] - x_mean) / scale @ np.linalg.lstsq(x / scale, y)[0]
        return estimates
