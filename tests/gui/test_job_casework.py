"""Four jobs of an osteologist, from start to finish in the window. The casework tutorial follows them."""

import os

import docx
import numpy as np
from pypdf import PdfReader
from PySide6.QtCore import QLocale, Qt
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtWidgets import QFileDialog

from gmdesk.core.about import RESOURCES
from gmdesk.export.data import as_frame
from tests.gui.test_anthropology_window import press
from tests.gui.test_main_job import pixel
from tests.support import close, reference

R = reference("casework_jobs")
GRAVE = "Grave 3" if os.environ.get("GMDESK_SCREENSHOTS") else "Grave <b>3 & č"
SKULL = ("cranial_length", "cranial_breadth", "nasal_breadth")
BONES = ("femur_length", "femur_head", "tibia_length", "humerus_length", "humerus_head")


def table(view, key):
    return as_frame(view.tables[key].table)


def type_cell(app, row, column, text):
    at = [each.name for each in app.sheet.columns].index(column)
    app.grid.select_block(row, at, row, at)
    app.type_keys(text, Qt.Key.Key_Return)


def settle(app):
    """Quick results follow an edit by themselves. On a busy machine none is quick."""
    runner = app.window.workspace.runner
    for result in app.document.project.results:
        if not result.is_quick:
            runner.run_again(result)
    app.qtbot.waitUntil(
        lambda: not any(map(app.document.project.is_stale, app.document.project.results)), timeout=60_000
    )
    app.wait()


def choose_file(app, path):
    dialog = app.dialog(QFileDialog)
    dialog.fileSelected.emit(str(path))
    dialog.filesSelected.emit([str(path)])
    dialog.close()
    app.wait()


def printed(app, path):
    app.wait()
    dialog = app.dialog(QPrintDialog)
    dialog.printer().setOutputFileName(str(path))
    dialog.done(QPrintDialog.DialogCode.Accepted)
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def test_sex_from_a_czech_paste_to_a_printed_case_report(app, tmp_path):
    text = (RESOURCES / "examples" / "simulated-cemetery.csv").read_text().replace("Grave 3,", f"{GRAVE},")
    app.paste(text.replace(",", "\t").replace(".", ",").replace("\n", "\r\n"))
    app.select_columns(*BONES, *SKULL)
    verdicts = app.run("identify")
    assert verdicts.rows_label.text() == "150 specimens and 16 unknowns"
    assert table(verdicts, "verdicts")["Verdict"].iloc[6] == "unlike any reference group"

    app.select_columns("femur_length", "tibia_length")
    canvas = app.run("scatter").panel.canvas
    app.qtbot.wait(100)
    app.qtbot.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=pixel(canvas, 43.5, 365))
    assert app.grid.selection().rows.tolist() == [6]
    app.screenshot("casework-slip")
    type_cell(app, 6, "femur_length", "435")
    settle(app)
    app.window.results.tabs.setCurrentIndex(0)
    close(table(verdicts, "verdicts")["Classical posterior"][:15], R["sex"])
    assert "1 has no usable variable" in verdicts.finding.text()

    rows = verdicts.tables["verdicts"]
    app.qtbot.wait(100)
    app.qtbot.mouseClick(
        rows.viewport(), Qt.MouseButton.LeftButton, pos=rows.visualRect(rows.cells.index(2, 1)).center()
    )
    assert verdicts.panel.editors["specimen"].widget.currentText() == GRAVE
    app.screenshot("casework-verdicts")
    press(verdicts, "Print case report")
    (page,) = printed(app, tmp_path / "case.pdf")
    for part in (f"{GRAVE} is most similar to M", "humerus_length 336", "Mean of M", "Wilson S (1981)"):
        assert part in page
    assert f"at least 0{QLocale().decimalPoint()}95" in page


def test_population_affinity_with_a_missing_code_and_a_stranger(app):
    app.window.files.open_example("simulated-cemetery")
    type_cell(app, 16, "cranial_length", "-99")
    for name, value in zip(SKULL, ("205", "125", "31"), strict=True):
        type_cell(app, 15, name, value)
    app.select_columns("population", *SKULL)
    view = app.run("biodistance")
    assert "Check -99 in cranial_length (1 cell)" in view.notes.text()
    app.screenshot("casework-code")
    view.code_warning.buttons["Treat -99 as missing"].click()
    settle(app)
    assert "-99" not in view.notes.text() + view.code_warning.text
    close(table(view, "pairs")["D²"], R["squared"])
    assert view.panel.plot.key == "tree"

    app.select_columns("population", *SKULL)
    view = app.run("lda")
    close(table(view, "eigenvalues")["Share"], R["shares"])
    press(view, "Test whether the unknowns fit any group")
    app.accept(app.fill())
    app.wait()
    view = app.window.results.current
    assert table(view, "verdicts")["Verdict"].iloc[15] == "unlike any reference group"
    close(np.sort(table(view, "groups")["Typicality (F)"][-3:])[::-1], R["typicality"])
    assert f"(n = {R['complete']} to " in view.writing_up.methods.text()


def test_observer_error_and_then_the_averaged_repeats(app):
    app.window.files.open_example("simulated-remeasuring")
    view = app.run("observer-error")
    errors = table(view, "error").reset_index().set_index(["Variable", "Comparison"])
    close(errors.loc[("tibia_length", "Between observers"), "TEM"], R["tem"])
    assert "20 specimens, recorded up to 2 times by each of 2 observers" in view.writing_up.methods.text()
    view.plot_tabs.setCurrentIndex(1)
    app.screenshot("casework-error")
    press(view, "Average the repeats")
    app.accept(app.fill())
    app.wait()
    assert "given their median, which can fall between two grades: mastoid_score." in app.banner.text
    offered = app.open_dialog("pca")
    assert offered.form.editors["columns"].value() == (*BONES, *SKULL, "mastoid_score")
    offered.reject()
    app.select_columns(*BONES, *SKULL)
    view = app.run("pca")
    close(table(view, "eigenvalues")["Eigenvalue"], R["eigenvalues"])
    assert "the mean of 4 rows with the same specimen" in view.writing_up.methods.text()


def test_a_slip_corrected_after_averaging_is_told_and_mended(app, tmp_path):
    app.window.files.open_example("simulated-remeasuring")
    raw = app.sheet
    press(app.run("observer-error"), "Average the repeats")
    app.accept(app.fill())
    app.wait()
    made = app.sheet
    app.select_columns(*BONES)
    view, warning = app.run("pca"), app.window.sheets.outdated
    before = view.result.report

    def mean():
        return app.document.project.sheet(made.id).column("femur_length").values[0]

    app.document.show_sheet(raw.id)
    app.paste("498", 0, 3)
    app.qtbot.waitUntil(lambda: "made before a change to femur_length" in view.stale.text)
    assert "made before" in warning.text
    assert app.window.results.tabs.tabText(1).endswith("(out of date)")
    app.window.sharing.save_report(path := tmp_path / "pca.html", view.result.id)
    app.wait()
    assert "made before a change to femur_length" in path.read_text(encoding="utf-8")
    view.stale.buttons["Make again"].click()
    app.qtbot.waitUntil(lambda: view.result.report is not before and not view.stale.text, timeout=60_000)
    assert (mean(), warning.text) == (468.5, "")
    app.command("Undo")
    app.qtbot.waitUntil(lambda: bool(warning.text))
    assert mean() == 458.5
    app.document.show_sheet(made.id)
    app.paste("1", 0, 1)
    warning.buttons["Make again"].click()
    app.wait()
    assert mean() == 1
    app.answer("Make again anyway")
    assert mean() == 468.5


def test_verdicts_in_the_sheet_are_not_taken_for_measurements(app):
    app.window.files.open_example("simulated-cemetery")
    view = app.run("identify")
    view.send_to_sheet(view.result.report.new_columns[0])
    assert "posterior" in app.sheet.by_name
    assert app.open_dialog("estimate").form.editors["columns"].value() == (*BONES, *SKULL)


def test_repeated_digitising_from_ids_to_averaged_shapes(app):
    expected = reference("anthropology")["digitised"]
    rows = (f"K{at % 12}_{at // 12 + 1}\t" + "\t".join(map(str, row)) for at, row in enumerate(expected["data"]))
    app.paste("\n".join(["id\t" + "\t".join(f"{axis}{n}" for n in range(1, 9) for axis in "xy"), *rows]))
    dialog = app.open_dialog("observer-error")
    assert "Groups from IDs" in dialog.problem.text
    dialog.reject()
    app.window.transforms.open("split-ids")
    app.accept(app.fill())
    app.wait()
    view = app.run("observer-error")
    close(table(view, "repeatability")["Repeatability"], expected["repeatability"])
    press(view, "Average the repeats")
    app.accept(app.fill())
    app.wait()
    assert app.run("pca").rows_label.text().endswith("12 specimens")


def test_repeats_side_by_side_are_averaged_without_their_codes(app):
    rows = [f"K{at}\t{170 + 2 * at}\t{171 + 2 * at if at else -99}\t{at % 7}" for at in range(12)]
    app.paste("\n".join(["id\tGOL_1\tGOL_2\tage", *rows]))
    app.select_columns("GOL_1", "GOL_2")
    press(app.run("observer-error"), "Average the repeats")
    app.accept(app.fill())
    app.wait()
    app.answer("Leave them out")
    app.wait()
    assert [column.name for column in app.sheet.columns] == ["GOL", "age"]
    close(app.sheet.numbers("GOL"), [170, *(170.5 + 2 * np.arange(1, 12))])


def test_stature_to_a_word_report_and_to_paper(app, tmp_path):
    app.window.files.open_example("simulated-cemetery")
    type_cell(app, 6, "femur_length", "435")
    view = app.run("estimate")
    close(table(view, "estimates")[["Estimate", "PI lower", "PI upper"]][:15], R["stature"])
    app.screenshot("casework-stature")
    app.qtbot.keyClicks(view.writing_up.notes, "Measured on the left side.")
    app.command("Save a report of all results")
    choose_file(app, tmp_path / "stature.docx")
    assert list(app.banner.buttons) == ["Open"]
    word = docx.Document(tmp_path / "stature.docx")
    text, comma = "\n".join(each.text for each in word.paragraphs), QLocale().decimalPoint()
    for part in ("left side.", "The 16 unknown specimens", "95% prediction intervals", "Konigsberg LW"):
        assert part in text
    first = [f"{value:.1f}".replace(".", comma) for value in R["stature"][0]]
    assert [cell.text for cell in word.tables[0].rows[1].cells][:4] == ["Grave 1", *first]
    app.command("Print the result")
    pages = printed(app, tmp_path / "stature.pdf")
    assert " ".join(["Grave 1", *first]) in " ".join(pages)
    assert "Konigsberg LW" in pages[-1]


def test_all_case_reports_go_into_a_folder(app, tmp_path):
    app.window.files.open_example("simulated-cemetery")
    press(app.run("identify", where="femur_length > 440 or sex == 'F'"), "Save all case reports")
    choose_file(app, tmp_path / "cases")
    assert [path.name for path in sorted((tmp_path / "cases").iterdir())] == [
        "case 1 Grave 1.pdf", "case 2 Grave 10.pdf", "case 3 Grave 13.pdf",
    ]  # fmt: skip


def test_a_paste_offers_to_declare_its_codes(app):
    app.paste("GOL\tdepth\n" + "".join(f"{170 + at},5\t{at % 5}\n" for at in range(20)) + "0\t999\n")
    assert "0 in GOL, and 999 in depth (2 cells)" in app.banner.text
    app.banner.buttons["Treat 0 and 999 as missing"].click()
    assert [column.missing_codes for column in app.sheet.columns] == [(0,), (999,)]
    app.document.undo()
    assert [column.missing_codes for column in app.sheet.columns] == [(), ()]


def test_a_code_among_the_unknowns_of_another_sheet_can_be_declared(app):
    app.paste("femur_length\ttibia_length\n440\t999\n450\t360\n410\t330\n470\t385\n430\t350\n")
    graves = app.sheet
    app.window.files.open_example("simulated-cemetery")
    app.select_columns("femur_length", "tibia_length")
    view = app.run("identify", unknowns=graves.name)
    view.code_warning.buttons["Treat 999 as missing"].click()
    settle(app)
    assert table(view, "verdicts")["Variables"].tolist() == [1, 2, 2, 2, 2]
    assert not view.code_warning.text
