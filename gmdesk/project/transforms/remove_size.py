from typing import Annotated

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Columns
from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.options import (
    Choice,
    Group,
    Variable,
)
from gmdesk.core.sheet import Sheet
from gmdesk.numerics.describe import centre
from gmdesk.project.transforms.base import Made, Transform, require_positive

METHODS = {"ratios": "Log shape ratios", "residuals": "Allometric residuals", "burnaby": "Burnaby's projection"}


class RemoveSize(Transform):
    """Takes overall size out of linear measurements. All three methods work on natural logarithms.

    Log shape ratios divide by the geometric mean. Allometric residuals come from a regression on log size.
    Burnaby's method projects at right angles to the first principal component.
    """

    title = "Remove size"
    gaps = "complete rows"
    fewest_rows = 3

    columns: Columns
    method: Annotated[str, Choice("Method", METHODS)] = "ratios"
    size: Annotated[
        str | None, Variable("Size", when=("method", "residuals"), help="By default the geometric mean of the columns.")
    ] = None
    group: Annotated[
        str | None,
        Group(
            "Within groups of",
            when=("method", "residuals", "burnaby"),
            help="Estimates growth within groups, so that differences between them are not taken for it.",
        ),
    ] = None

    def apply(self, cases: Cases, other: Sheet) -> Made:
        data = cases.matrix(self.columns)
        given_size = self.size if self.method == "residuals" else None
        if data.shapes or (len(data.names) < 2 and not given_size):
            raise InputError(
                "Removing size needs two or more measurements; landmarks lose theirs in the Procrustes fit."
            )
        require_positive(cases, data.names, data.values, "Removing size")
        logs = np.log(data.values)
        size = logs.mean(axis=1, keepdims=True)
        if given_size:
            require_positive(cases, [given_size], cases.values(given_size)[:, None], "Removing size")
            size = np.log(cases.values(given_size))[:, None]
        if self.method == "ratios":
            names = [*(f"shape {name}" for name in data.names), "geometric mean"]
            return Made(cases.new_columns(self.title, names, np.hstack([logs - size, np.exp(size)])))
        within_logs, within_size = self._within_groups(cases, logs), self._within_groups(cases, size)
        if np.abs(within_size if self.method == "residuals" else within_logs).max() < 1e-12:
            raise InputError("Size does not vary, so there is nothing to remove.")
        if self.method == "residuals":
            slopes = within_size.T @ within_logs / (within_size**2).sum()
            adjusted, prefix = centre(logs)[1] - centre(size)[1] * slopes, "residual"
        else:
            growth = np.linalg.svd(within_logs, full_matrices=False)[2][:1]
            adjusted, prefix = logs - logs @ growth.T @ growth, "Burnaby"
        return Made(cases.new_columns(self.title, [f"{prefix} {name}" for name in data.names], adjusted))

    def _within_groups(self, cases: Cases, values: Floats) -> Floats:
        deviations = np.empty_like(values)
        for _, rows in cases.specimens(self.group).split():
            deviations[rows] = centre(values[rows])[1]
        return deviations
