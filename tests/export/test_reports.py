import html
import io
import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pypdf
import pytest
from python_calamine import load_workbook

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.cli import main
from gmdesk.core.report import Report, Table, counts, finding, matrix, numbers, p_values, shares, texts
from gmdesk.export import table_layout
from gmdesk.export.document import ROOMY, TableBlock
from gmdesk.export.methods import methods_paragraph
from gmdesk.export.report_writers import excel
from gmdesk.export.reports import REPORT_FORMATS, STALE, Section, write_report
from gmdesk.export.shown_table import ShownTable, sorted_order
from gmdesk.project import edits
from gmdesk.project.project import Project
from gmdesk.project.project_file import save_project
from gmdesk.project.result import compute
from tests.support import REFERENCE, example, skeletons

LABEL = "Mikulčice <b> $5 & x<y"
AWKWARD = [LABEL, "=1+1", "<r>&</r>", "http://example.org", "007", "&amp;", "北京"]
DATA = str(REFERENCE / "skeletons.csv")


def result_of(analysis_id, sheet, **options):
    return compute(analysis_class(analysis_id).configured(options), sheet)


def holding(*tables):
    made = result_of("summary", skeletons(), columns="femur")
    return replace(made, report=Report([finding("About {name}.", name=LABEL)], tables=tables))


def sheets_of(path):
    book = load_workbook(io.BytesIO(path.read_bytes()))
    return [book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names]


def text_of(path):
    """What a reader sees, through libraries that read each format."""
    if path.suffix == ".pdf":
        found = [page.extract_text() for page in pypdf.PdfReader(path).pages]
    elif path.suffix == ".docx":
        file = docx.Document(path)
        found = [each.text for each in file.paragraphs]
        found += [cell.text for table in file.tables for row in table.rows for cell in row.cells]
    elif path.suffix == ".xlsx":
        found = [str(cell) for rows in sheets_of(path) for row in rows for cell in row]
    else:
        found = [html.unescape(re.sub(r"<[^>]*>", " ", path.read_text("utf-8")))]
    return " ".join(" ".join(found).split())


def pictures_in(path):
    if path.suffix == ".pdf":
        return sum(len(page.images) for page in pypdf.PdfReader(path).pages)
    if path.suffix == ".html":
        return path.read_text("utf-8").count('src="data:image/png')
    return sum("/media/" in name for name in zipfile.ZipFile(path).namelist())


@pytest.mark.parametrize("suffix", REPORT_FORMATS)
def test_a_report_has_everything(suffix, tmp_path):
    result = replace(result_of("procrustes", example("macaque-skulls")), comment="Seen in Brno.\nSecond line")
    write_report([Section(result, "Skulls", True, "gmdesk run x")], path := tmp_path / f"a.{suffix}")
    text = text_of(path)
    for part in (STALE, "Skulls: 18 specimens", "Seen in Brno. Second line", "gmdesk run x", "Systematic Zoology"):
        assert part in text
    assert methods_paragraph(result) in text
    assert all(table.title in text for table in result.report.tables)
    assert "Drag" not in text
    assert pictures_in(path) == len(result.report.plots) > 0


@pytest.mark.parametrize("suffix", REPORT_FORMATS)
def test_users_text_stays_text(suffix, tmp_path):
    table = Table("t", f"T {LABEL}", [texts(f"H {LABEL}", [*AWKWARD, "bell\x07\ud800"])], note=f"N {LABEL}")
    result = replace(holding(table), title=f"R {LABEL}", comment=f"={LABEL}")
    write_report([result], path := tmp_path / f"a.{suffix}")
    text = text_of(path)
    for label in [*AWKWARD, *(start + LABEL for start in ("T ", "H ", "N ", "R ", "=", "About "))]:
        assert label in text
    if suffix == "xlsx":
        files = zipfile.ZipFile(path)
        assert not any(b"<f>" in files.read(name) for name in files.namelist())
        assert [row[0] for row in sheets_of(path)[1][2:9]] == AWKWARD


@pytest.mark.parametrize("suffix", REPORT_FORMATS)
def test_a_figure_keeps_its_remark(suffix, tmp_path):
    write_report([result_of("ecdf", skeletons(), columns="femur", band=True)], path := tmp_path / f"a.{suffix}")
    assert "Shaded: the 95% confidence band." in text_of(path)


def test_tables_follow_their_digits_and_excel_holds_all_of_them(tmp_path):
    table = Table("t", "T", [numbers("x", [np.pi, np.inf]), p_values("p", [1e-9, 0.25]), shares("s", [1 / 3, np.nan])])
    write_report([holding(table)], tmp_path / "a.html", decimal=",")
    assert "3,142 < 0,001 *** 33,3% ∞ 0,250" in text_of(tmp_path / "a.html")
    write_report([replace(holding(table), digits={"t": 6})], tmp_path / "a.pdf")
    assert "3.14159 < 0.00001 *** 33.333%" in text_of(tmp_path / "a.pdf")
    write_report([holding(table)], tmp_path / "a.xlsx")
    assert sheets_of(tmp_path / "a.xlsx")[1][2] == [np.pi, 1e-9, 1 / 3]


def test_a_wide_table_goes_on_in_parts_that_fit():
    names = [f"Variable number {at}" for at in range(45)]
    fields = [texts("Specimen", ["word " * 80, "b"]), *matrix(names, np.arange(90).reshape(2, 45) + 0.5)]
    parts = table_layout.parts(TableBlock("T", ShownTable(Table("t", "T", fields))), ROOMY.table_width)
    assert [column.heading for part in parts for column in part.columns[1:]] == names
    assert {part.columns[0].heading for part in parts} == {"Specimen"}
    assert max(sum(column.width for column in part.columns) for part in parts) <= ROOMY.table_width


def test_a_huge_table_is_cut_with_a_word_and_whole_in_excel(tmp_path, monkeypatch):
    values = np.random.default_rng(1).normal(size=(1500, 4))
    result = holding(Table("t", "T", [counts("n", np.arange(1500)), *matrix("abcd", values)]))
    for suffix in ("pdf", "docx", "html"):
        write_report([result], path := tmp_path / f"a.{suffix}")
        assert "Cut short: these are the first 50 of 1,500 rows" in text_of(path)
    for name, limit in (("MOST_ROWS", 1000), ("MOST_COLUMNS", 3)):
        monkeypatch.setattr(excel, name, limit)
    monkeypatch.setattr("gmdesk.formats.excel_output._MOST_CELLS_IN_MEMORY", 10)
    write_report([result], tmp_path / "a.xlsx")
    a, b, c, d = (np.array(rows[2:])[:, 1:] for rows in sheets_of(tmp_path / "a.xlsx")[1:])
    np.testing.assert_allclose(np.block([[a, b], [c, d]]), values, rtol=1e-15)


def test_a_cell_taller_than_a_page_is_not_clipped(tmp_path):
    write_report([holding(Table("t", "T", [texts("a", ["word " * 3000 + "end"])]))], tmp_path / "a.pdf")
    assert text_of(tmp_path / "a.pdf").count("word") == 3000


def test_a_small_result_takes_one_compact_page(tmp_path):
    result = result_of("t-test", example("macaque-skulls"), columns="landmarks.size", group="sex")
    small = replace(result, report=replace(result.report, plots=result.report.plots[:1]))
    write_report([small], tmp_path / "a.pdf", compact=True)
    assert len(pypdf.PdfReader(tmp_path / "a.pdf").pages) == 1


@pytest.mark.parametrize("suffix", REPORT_FORMATS)
def test_a_failed_export_leaves_the_old_file(suffix, tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / f"a.{suffix}").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(gmdesk.InputError, match="No space left"):
        write_report([holding()], path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_the_methods_paragraph_says_what_ran():
    frame = pd.DataFrame({"a": [*range(19), None], "b": np.arange(20) ** 0.5, "sex": ["F", "M"] * 10})
    sheet = edits.exclude_rows(gmdesk.api._sheet(frame), np.array([0, 1]))
    text = methods_paragraph(result_of("permanova", sheet, columns=["a", "b"], terms="sex", permutations=1999, seed=5))
    for part in ("17 specimens", "a and b", "2 by the analyst's choice", "1 for lack of a value of a", "1,999"):
        assert part in text
    assert re.search(r"seed \D*5\b", text)
    assert text.endswith(f"gmdesk {gmdesk.__version__} with its default settings.")
    assert "except for tested value (7,5)" in methods_paragraph(
        result_of("t-one-sample", sheet, columns="a", mu=7.5), ","
    )


def test_permutations_are_reported_only_where_they_were_drawn():
    def methods(name):
        return methods_paragraph(result_of("permutation-test", example(name), columns="landmarks.size", group="sex"))

    assert "9,999 and the random seed 1" in methods("ape-skulls")
    assert "9,999" not in methods("macaque-skulls")  # 18 specimens: every arrangement is counted


def test_the_seed_is_reported_whatever_words_the_method_has():
    result = result_of("pls", example("egyptian-skulls"), **analysis_class("pls").example[1])
    assert "9,999 and the random seed 1" in methods_paragraph(
        replace(result, report=replace(result.report, method="X."))
    )
    unused = result_of("qda", example("egyptian-skulls"), columns=["nasal_height"], group="epoch", seed=8)
    assert "seed" not in methods_paragraph(replace(unused, report=replace(unused.report, method="Not at random.")))


def test_every_seed_goes_through_the_one_source_of_chance():
    sources = [path for path in Path(gmdesk.__file__).parent.rglob("*.py") if path.name != "chance.py"]
    assert not [p.name for p in sources if re.search(r"(default_rng|RandomState)\((?!\d\))", p.read_text("utf-8"))]


def test_the_generalised_fit_is_reported_only_where_it_was_used():
    def says_so(name, **options):
        return "generalised" in methods_paragraph(result_of(name, example("macaque-skulls"), **options))

    assert says_so("distances", columns="landmarks")
    assert not says_so("distances", columns="landmarks", metric="procrustes")
    for side in ("x_metric", "y_metric"):
        assert says_so("mantel", x="landmarks", y="landmarks", permutations=9, **{side: "procrustes"})


def test_group_sizes_and_gaps_are_reported_as_they_were():
    frame = pd.DataFrame({"a": [1, 2, 4, None, 6], "b": [3, 1, 2, 5, 9], "sex": list("FFMMM")})
    text = methods_paragraph(result_of("summary", gmdesk.api._sheet(frame), columns=["a", "b"], group="sex"))
    assert "grouped by sex (F, n = 2; M, n = 3). In the rows used, 1 value was missing" in text
    assert "missing" not in methods_paragraph(result_of("summary", example("trees"), columns=["Girth", "Height"]))


def test_sorting_is_natural_and_stable_with_blanks_last():
    assert sorted_order(texts("a", ["s10", "", "S2", "s10"]), False).tolist() == [2, 0, 3, 1]
    assert sorted_order(numbers("a", [1, np.nan, 9, 1]), True).tolist() == [2, 0, 3, 1]


def test_reports_from_the_command_line_and_python(tmp_path, capsys):
    out = tmp_path / "a.docx"
    assert main(["run", "frequencies", DATA, "--columns", "site", "--json", "--report", str(out)]) == 0
    assert json.loads(capsys.readouterr().out)["method"] in text_of(out)
    assert "gmdesk run frequencies skeletons.csv --columns site" in text_of(out)
    first = replace(result_of("histogram", skeletons(), columns="femur"), comment="Kept through a replay")
    save_project(Project((skeletons(),), (first, replace(first, id="2", title="Again"))), tmp_path / "p.gmdesk")
    assert main(["replay", str(tmp_path / "p.gmdesk"), "--report", str(tmp_path / "b.html")]) == 0
    gmdesk.write_report(gmdesk.replay(tmp_path / "p.gmdesk"), tmp_path / "c.html")
    for name in ("b.html", "c.html"):
        assert "2. Again" in text_of(tmp_path / name)
        assert "Kept through a replay" in text_of(tmp_path / name)


def test_a_report_never_replaces_its_data_and_needs_a_known_suffix(tmp_path, capsys):
    gmdesk.write(skeletons(), data := tmp_path / "a.xlsx")
    for report, said in ((str(data), "also being read"), ("a.doc", "must end in .docx, .pdf, .html or .xlsx")):
        assert main(["run", "summary", str(data), "--columns", "femur", "--report", report]) == 2
        assert said in capsys.readouterr().err
