from typing import Annotated

import numpy as np

from gmdesk.analyses.common_options import Columns
from gmdesk.core.arrays import Floats
from gmdesk.core.lazy import stats
from gmdesk.core.options import (
    Group,
)
from gmdesk.project.transforms.base import ColumnTransform


class Rank(ColumnTransform):
    """Numbers the values from the smallest up. Tied values share the mean of their ranks."""

    title = "Rank"

    columns: Columns
    group: Annotated[str | None, Group("Within groups of", offered="never")] = None

    def name_for(self, name: str) -> str:
        return f"rank {name}"

    def convert(self, values: Floats) -> Floats:
        return np.asarray(stats.rankdata(values))
