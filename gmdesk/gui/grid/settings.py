"""The small dialogs of the Edit menu, declared like analyses."""

from typing import Annotated

from gmdesk.core.configurable import Configurable
from gmdesk.core.options import Expression, Numbers


class MissingCodes(Configurable):
    codes: Annotated[tuple[float, ...], Numbers("Missing codes", unset="such as 0 -999")] = ()


class RowFilter(Configurable):
    formula: Annotated[str, Expression("Keep rows where", "sex == 'F' and GOL > 170")] = ""
