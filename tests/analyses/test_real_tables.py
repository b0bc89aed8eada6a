"""What real osteometric tables hold: missing codes, doubtful sexes, slips, and gaps all over."""

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.analyses.prefill import starting_values
from gmdesk.core.column import Column
from gmdesk.core.missing_codes import suspected_codes
from gmdesk.export.case_reports import case_document
from gmdesk.export.document import Paragraph, TableBlock
from gmdesk.export.methods import methods_paragraph
from gmdesk.export.reports import Section, printable_report
from gmdesk.export.text import left_out_lines
from gmdesk.formats.frame import sheet_from_frame
from gmdesk.project.result import compute
from tests.support import example

LENGTHS = [176, 181, 184, 185, 190, 193]


def result_of(name, frame, **options):
    return compute(analysis_class(name).configured(options), sheet_from_frame(frame))


def cemetery():
    return example("simulated-cemetery").to_frame().astype({"sex": object, "population": object})


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*LENGTHS, 0, -99, 999, np.nan], (-99, 0, 999)),
        ([18, 25, 47, 63, 90, -9], (-9,)),
        ([*range(20, 60), *[0] * 12], (0,)),
        ([92, 95, 96, 97, 98, 99], ()),
        ([*[1] * 200, 2, 3, 4, *[0] * 50], ()),
        ([-9, -4, -2, 3, 5, 8], ()),
        ([0, 1, 0, 1], ()),
        ([np.nan], ()),
        ([*range(170, 190), 999, 1815], (999,)),
        ([*range(170, 190), 0, 18.1], (0,)),
        ([0, 1, 2, 1, 0, -99, 99], (-99, 99)),
        ([-2.5, 0, 1.2, 3.4, -999], (-999,)),
        ([-60, -20, 0, 35, 70, 99], ()),
        ([1, 2, 3, 5, 8, 13, 21, 34, 55, 99, 144, 900], ()),
    ],
)
def test_codes_are_told_from_values(values, codes):
    assert suspected_codes(Column.of_numbers("a", values)) == codes


def test_a_code_is_reported_only_in_rows_that_are_used():
    frame = pd.DataFrame({"a": [*LENGTHS, -99]})
    assert "Check -99 in a" in result_of("summary", frame, columns=["a"]).report.notes[0]
    assert not result_of("summary", frame, columns=["a"], where="a > 0").report.notes


def test_scattered_gaps_are_told_in_one_line():
    values = np.random.default_rng(1).normal(50, 3, (80, 10))
    values[np.arange(20), np.arange(20) % 10] = np.nan
    result = result_of("pca", pd.DataFrame(values[:79], columns=list("abcdefghij")), columns=list("abcdefghij"))
    assert len(left_out_lines(result)) == 1
    assert "Another 20 were left out for lack of a value of a, b, c or 7 more." in methods_paragraph(result)
    assert result.report.notes[0].startswith("20 of 79 rows were left out")


def test_a_group_that_loses_every_row_is_named():
    frame = cemetery()
    frame.loc[frame["population"] == (lost := frame["population"].iloc[-1]), "nasal_breadth"] = np.nan
    options = {"columns": ["cranial_length", "nasal_breadth"], "group": "population"}
    notes = result_of("lda", frame, **options).report.notes
    assert f"No row of {lost} could be used (no number in nasal_breadth), so that group is not in the result." in notes
    assert "No row" not in " ".join(result_of("lda", frame, **options, where=f"population != '{lost}'").report.notes)


def test_the_dashed_line_of_a_case_is_the_sectioning_point():
    frame = cemetery().dropna(subset=["femur_head"])
    figure = result_of("identify", frame, columns=["femur_head"], group="sex").report.plots[0].draw()
    (line,) = (mark for mark in figure.marks if getattr(mark, "dashed", False))
    known = frame[frame["sex"].isin(["F", "M"])]
    sexes = known.groupby("sex")["femur_head"]
    sd = np.sqrt((known["femur_head"] - sexes.transform("mean")).pow(2).sum() / (len(known) - 2))
    assert abs(line.x[0]) == pytest.approx(abs(sexes.mean().mean() - known["femur_head"].mean()) / sd)


def test_long_tables_of_specimens_follow_the_methods():
    result = result_of("pca", cemetery(), columns=["femur_length", "tibia_length"])
    blocks = printable_report(Section(result), ".").blocks
    assert blocks[-2] == Paragraph("Appendix", "subheading")
    assert (blocks[-1].caption, blocks[-1].shown.rows) == ("Table A1. Scores", result.rows_used)


def test_a_case_report_counts_the_reference_that_its_model_had():
    frame = cemetery().dropna(subset=["femur_length", "femur_head"])
    females = frame.index[frame["sex"] == "F"]
    frame.loc[females[:10], "femur_head"] = np.nan
    result = result_of("identify", frame, columns=["femur_length", "femur_head"], group="sex")
    blocks = case_document(Section(result), 0).blocks
    assert f"F, n = {len(females) - 10}" in " ".join(each.text for each in blocks if isinstance(each, Paragraph))
    fields = [each for each in blocks if isinstance(each, TableBlock)][-1].shown.table.fields
    means = next(field.values for field in fields if field.name == "Mean of F")
    assert means[0] == pytest.approx(frame.loc[females[10:], "femur_length"].mean())


def test_probable_sexes_are_pointed_out():
    frame = cemetery()
    frame.loc[frame.index[frame["sex"] == "M"][:5], "sex"] = "M?"
    assert "their own for 'M?'" in result_of("identify", frame, columns=["femur_head"], group="sex").report.notes[-1]


def test_a_wrong_unit_stays_out_of_the_range_of_estimates():
    (lead,) = result_of("estimate", cemetery(), y="stature", columns=["femur_length"]).report.findings
    assert (lead.values["doubted"], lead.values["lowest"] > 150) == ("Grave 7", True)


def test_the_sex_of_an_unknown_is_matched_whatever_its_case():
    frame = cemetery().dropna(subset=["stature", "femur_length"])
    options = {"y": "stature", "columns": ["femur_length"], "group": "sex", "unknowns": "graves"}
    graves = sheet_from_frame(pd.DataFrame({"sex": ["F", "f", "x"], "femur_length": [430.0] * 3}))
    result = compute(analysis_class("estimate").configured(options), sheet_from_frame(frame), other=graves)
    assert result.report.tables[1].fields[1].values.tolist() == [(frame["sex"] == "F").sum()] * 2 + [len(frame)]


def test_dialogs_start_with_the_columns_that_are_meant():
    frame = cemetery()[["population", "sex", "stature", "femur_length", "tibia_length"]].fillna({"population": "Coast"})
    sheet = sheet_from_frame(frame.replace({"population": {"?": "Coast"}}))
    start = {
        name: starting_values(analysis_class(name), sheet, [], {}) for name in ("identify", "dimorphism", "estimate")
    }
    assert (start["identify"]["group"], start["dimorphism"]["group"]) == ("sex", "sex")
    assert (start["estimate"]["y"], start["estimate"]["columns"]) == ("stature", ("femur_length", "tibia_length"))


def test_a_slip_among_repeats_is_named():
    frame = example("simulated-remeasuring").to_frame()
    keys = {"specimen": "specimen", "observer": "observer", "replicate": "replicate"}

    def notes():
        return " ".join(result_of("observer-error", frame, columns=["femur_length", "femur_head"], **keys).report.notes)

    assert "slip" not in notes()
    frame.loc[frame.index[4], "femur_length"] += 20
    assert "femur_length (S02)" in notes()


def test_a_sex_written_once_survives_averaging():
    frame = pd.DataFrame({"who": list("aabb"), "sex": [None, "F", "M", None], "x": [1.5, 2.5, 3.5, 5.5]})
    assert gmdesk.transform("average", frame, factors=["who"]).column("sex").cells() == ["F", "M"]
