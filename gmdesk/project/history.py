"""Undo and redo: a list of projects, which share all that they did not change."""

from dataclasses import dataclass
from operator import is_not

from gmdesk.project.project import Project

MOST_BYTES = 1 << 30
MOST_STEPS = 1000


@dataclass(frozen=True)
class _Step:
    label: str  # what led to it, as in 'Undo paste'
    project: Project
    size: int


class History:
    def __init__(self, project: Project, most_bytes: int = MOST_BYTES) -> None:
        self._steps = [_Step("", project, 0)]
        self._at = 0
        self._most_bytes = most_bytes

    @property
    def project(self) -> Project:
        return self._steps[self._at].project

    @property
    def undo_label(self) -> str | None:
        return self._steps[self._at].label if self._at else None

    @property
    def redo_label(self) -> str | None:
        return self._steps[self._at + 1].label if self._at + 1 < len(self._steps) else None

    def record(self, label: str, project: Project, merge: bool = False) -> None:
        """`merge` makes one step of changes that follow each other under one label, like a drag."""
        if merge and self.undo_label == label and self.redo_label is None:
            self.amend(project)
            return
        self._steps[self._at + 1 :] = [_Step(label, project, _added_bytes(self.project, project))]
        while len(self._steps) > MOST_STEPS or (
            len(self._steps) > 2 and sum(step.size for step in self._steps[1:]) > self._most_bytes
        ):
            del self._steps[0]
        self._at = len(self._steps) - 1

    def amend(self, project: Project) -> None:
        """A change that is no step of its own, such as a result that ran again by itself."""
        step = self._steps[self._at]
        self._steps[self._at] = _Step(step.label, project, step.size)

    def undo(self) -> None:
        self._at = max(self._at - 1, 0)

    def redo(self) -> None:
        self._at = min(self._at + 1, len(self._steps) - 1)


def _added_bytes(old: Project, new: Project) -> int:
    size = 0
    for sheet in new.sheets:
        before = old.sheet(sheet.id)
        if before is not sheet:
            kept = before.columns if before else ()
            if len(kept) == len(sheet.columns):
                changed = sum(map(is_not, kept, sheet.columns))
            else:
                changed = len(set(map(id, sheet.columns)) - set(map(id, kept)))
            size += 12 * len(sheet) * changed
    return size
