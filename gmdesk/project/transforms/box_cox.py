from typing import Annotated

import numpy as np

from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Columns
from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.lazy import optimize, special
from gmdesk.core.options import (
    Number,
)
from gmdesk.core.parallel import in_parallel
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import listing, quoted
from gmdesk.numerics.describe import is_constant
from gmdesk.project.transforms.base import Made, Transform, require_positive


class BoxCox(Transform):
    """Raises each column to the power that makes it most nearly normal: (x^λ − 1) / λ."""

    title = "Box-Cox"
    fewest_rows = 3

    columns: Columns
    power: Annotated[float | None, Number("λ", -5, 5, unset="best")] = None

    def apply(self, cases: Cases, other: Sheet) -> Made:
        data = cases.matrix(self.columns)
        require_positive(cases, data.names, data.values, "Box-Cox")
        powers = in_parallel(
            lambda pair: _best_power(*pair) if self.power is None else self.power,
            zip(data.names, data.values.T, strict=True),
            len(data.names),
            cases.progress,
        )
        names = [f"Box-Cox {name}" for name in data.names]
        used = listing((f"{power:.6g} for {name}" for name, power in zip(data.names, powers, strict=True)), 40)
        return Made(
            cases.new_columns(self.title, names, special.boxcox(data.values, powers).astype(float)),
            notes=[f"λ is {used}."],
        )


def _best_power(name: str, values: Floats) -> float:
    """By maximum likelihood. Beyond ±3, the power of a bone length would round all its variation away."""
    present = values[~np.isnan(values)]
    if len(present) < 3 or is_constant(present):
        raise InputError(f"Box-Cox needs at least 3 values that vary, and {quoted(name)} does not have them.")
    # Around a geometric mean of 1, the likeliest power is the one that leaves the least variance.
    scaled = present / np.exp(np.log(present).mean())
    found = optimize.minimize_scalar(
        lambda power: np.log(special.boxcox(scaled, power).var()),
        bounds=(-3, 3),
        method="bounded",
        options={"xatol": 1e-9},
    )
    return round(float(found.x), 6)
