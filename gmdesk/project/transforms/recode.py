from dataclasses import replace
from typing import Annotated

from gmdesk.analyses.cases import Cases
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Level
from gmdesk.core.options import (
    Group,
    Recoding,
)
from gmdesk.core.report import NewColumns
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import quoted, suggestion
from gmdesk.project.transforms.base import Made, Transform


class Recode(Transform):
    """Gives groups or codes new names. Groups that get the same name become one, and ? makes one unknown."""

    title = "Recode or merge groups"
    row_by_row = True

    column: Annotated[str, Group("Column", unknown="kept")]
    to: Annotated[tuple[str, ...], Recoding("New names", help="OLD=NEW, for each group that changes.")]

    def apply(self, cases: Cases, other: Sheet) -> Made:
        groups, known = cases.groups(self.column), cases.sheet.column(self.column).groups.names
        renamed = {}
        for pair in self.to:
            old = max((name for name in known if pair.startswith(name + "=")), key=len, default=None)
            if old is None:
                wanted = pair.partition("=")[0]
                raise InputError(f"{quoted(self.column)} has no group {quoted(wanted)}; {suggestion(wanted, known)}")
            renamed[old] = pair[len(old) + 1 :].strip()
        column = Column.of_texts(
            f"{self.column} recoded", "group", [renamed.get(name, name) for name in groups.labels()]
        )
        order = dict.fromkeys(renamed.get(name, name) for name in groups.names)
        levels = tuple(Level.nth(*each) for each in enumerate(name for name in order if name not in ("", "?")))
        return Made(NewColumns(self.title, cases.ids, [replace(column, levels=levels)]))
