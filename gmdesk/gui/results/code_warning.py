"""The warning above a result that rests on numbers such as -99, with the button that sets them aside."""

from gmdesk.core.missing_codes import codes_of, is_code_note, spelled
from gmdesk.gui.banner import Banner
from gmdesk.gui.look import WARNING
from gmdesk.gui.workspace import Workspace
from gmdesk.project.result import Result


class CodeWarning(Banner):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace

    def show_result(self, result: Result) -> None:
        self.clear()
        if not any(map(is_code_note, result.report.notes)):
            return
        project, names = self._workspace.document.project, result.analysis.mentions()
        sheets = [each for each in (project.sheet(result.sheet_id), project.other_sheet(result.analysis)) if each]
        if codes := codes_of(sheet.by_name[name] for sheet in sheets for name in names if name in sheet.by_name):
            said = f"If {spelled(codes, 'or')} stands for 'not measured', this result is wrong."
            self.say(said, self._workspace.code_offer(sheets, codes), WARNING)
