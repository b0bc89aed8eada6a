from typing import Annotated

from gmdesk.analyses.common_options import Columns
from gmdesk.core.arrays import Floats
from gmdesk.core.errors import InputError
from gmdesk.core.options import (
    Group,
)
from gmdesk.numerics.describe import centre, is_constant
from gmdesk.project.transforms.base import ColumnTransform


class ZScore(ColumnTransform):
    """Subtracts the mean and divides by the SD, over all rows or within each group."""

    title = "Standardise (z-score)"

    columns: Columns
    group: Annotated[str | None, Group("Within groups of", offered="never")] = None

    def name_for(self, name: str) -> str:
        return f"z {name}"

    def convert(self, values: Floats) -> Floats:
        if is_constant(values):
            raise InputError("does not vary, so it has no SD to divide by")
        return centre(values)[1] / float(values.std(ddof=1))
