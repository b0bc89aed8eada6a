from typing import Annotated

from gmdesk.analyses.common_options import Columns
from gmdesk.core.arrays import Floats
from gmdesk.core.options import (
    Group,
)
from gmdesk.numerics.describe import centre
from gmdesk.project.transforms.base import ColumnTransform


class Centre(ColumnTransform):
    """Subtracts the mean, over all rows or within each group."""

    title = "Centre"

    columns: Columns
    group: Annotated[str | None, Group("Within groups of", offered="never")] = None

    def name_for(self, name: str) -> str:
        return f"centred {name}"

    def convert(self, values: Floats) -> Floats:
        return centre(values)[1]
