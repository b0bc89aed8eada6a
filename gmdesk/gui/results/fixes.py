"""The changes that a result offers, each beside the problem that it mends."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from gmdesk.core.errors import InputError
from gmdesk.core.report import Fix
from gmdesk.gui.look import flat_button, plain_label, without_mnemonic
from gmdesk.gui.workspace import Workspace
from gmdesk.project.fixes import chosen_fixes, fixed
from gmdesk.project.result import Result

_SHOWN_AT_FIRST, _SHOWN_NEXT = 3, 25


class FixList(QWidget):
    def __init__(self, workspace: Workspace, result: Result) -> None:
        super().__init__()
        self._workspace, self._result = workspace, result
        self._waiting: dict[tuple[str, bytes], list[Fix]] = {}
        for fix in result.report.fixes:
            self._waiting.setdefault((fix.problem, fix.row_ids.tobytes()), []).append(fix)
        self.buttons: list[QPushButton] = []
        self._rows = QVBoxLayout()
        self._rows.setSpacing(2)
        self.more = flat_button("More", lambda: self._show_more(_SHOWN_NEXT))
        last = QHBoxLayout()
        last.addWidget(self.more)
        last.addStretch()
        if len(likely := chosen_fixes(result)) > 1:
            last.addWidget(self._button(f"Fix all swaps and mirror images ({len(likely)})", likely))
        of_size = [fix for fix in result.report.fixes if fix.kind in ("scale", "no-scale")]
        for title, times in Counter(fix.title for fix in of_size).most_common(2):
            if times > 1:
                last.addWidget(self._button(f"{title} (all {times})", [fix for fix in of_size if fix.title == title]))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addLayout(self._rows)
        layout.addLayout(last)
        self._show_more(_SHOWN_AT_FIRST)
        self._follow()
        workspace.runner.staleness_changed.connect(self._follow)

    def _show_more(self, number: int) -> None:
        for key in list(self._waiting)[:number]:
            row = QHBoxLayout()
            row.addWidget(plain_label(key[0]), 1)
            for fix in self._waiting.pop(key):
                row.addWidget(self._button(fix.title, [fix]))
            self._rows.addLayout(row)
        self.more.setText(f"Show more ({len(self._waiting)})")
        if not self._waiting:
            self.more.hide()

    def _button(self, title: str, fixes: Sequence[Fix]) -> QPushButton:
        button = QPushButton(without_mnemonic(title))
        button.setAccessibleDescription(fixes[0].problem if len(fixes) == 1 else "")
        button.clicked.connect(partial(self._apply, title, fixes))
        self.buttons.append(button)
        return button

    def _follow(self) -> None:
        """The list is still in sight while the page of a newer result is built."""
        now = self._workspace.document.project.result(self._result.id)
        is_latest = now is not None and now.report.fixes is self._result.report.fixes
        self.setEnabled(is_latest and self._result.id not in self._workspace.runner.stale)

    def _apply(self, title: str, fixes: Sequence[Fix], checked: bool = False) -> None:
        workspace, document = self._workspace, self._workspace.document
        result = document.project.result(self._result.id)
        if result and (sheet := document.project.sheet(result.sheet_id)):
            try:
                project = document.project.with_sheet(fixed(sheet, result, fixes))
            except InputError as error:
                workspace.banner.complain(error)
            else:
                # Counted as quick, the result follows its own fix by itself, and one undo takes back both.
                document.commit(title, project.with_result(replace(result, seconds=0)))
                document.show_sheet(sheet.id)
                workspace.say_briefly(f"{fixes[0].done if len(fixes) == 1 else 'Fixed'}. Undo takes it back.")
