"""Shapes that a result sends to the sheet, as the data of further analyses."""

import numpy as np
import pytest

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.project.edits import send_to_sheet
from gmdesk.project.result import compute, needed_part
from tests.support import close, example, shared


def with_sent(sheet, analysis, title, **options):
    offered = compute(analysis_class(analysis).configured(options), sheet).report.new_columns
    return send_to_sheet(sheet, next(each for each in offered if each.title == title))


@pytest.mark.parametrize(
    ("data", "analysis", "title", "options"),
    [
        ("ape-skulls", "procrustes", "Aligned landmarks", {}),
        ("ape-skulls", "allometry", "Size-corrected shapes", {"permutations": 9}),
        ("ape-skulls", "procrustes-anova", "Residual shapes", {"terms": ["sex"], "permutations": 9}),
        ("simulated-crania", "symmetry", "Symmetric component", {"permutations": 9}),
    ],
)
def test_they_keep_their_variance_and_their_specimens_sizes(data, analysis, title, options):
    sheet = with_sent(example(data), analysis, title, **options)
    sent = sheet.landmark_sets[-1]
    result = gmdesk.run("pca", sheet, columns=sent.name)
    close(result.tables["eigenvalues"]["Eigenvalue"].sum(), sheet.coordinates(sent).var(axis=0, ddof=1).sum())
    assert f"The {title.lower()} then served as the data." in result._result.report.method
    summary = analysis_class("summary").configured({"columns": [f"{sent.name}.size"]})
    close(needed_part(summary, sheet).numbers(f"{sent.name}.size"), sheet.numbers("landmarks.size"))


def test_an_individual_of_several_rows_has_no_size_to_lend():
    sheet = gmdesk.read(shared("geomorph/mosquito.csv"))
    sheet = with_sent(sheet, "symmetry", "Symmetric component", individual="ind", side="side", permutations=9)
    with pytest.raises(gmdesk.InputError, match="scaled to one size"):
        gmdesk.run("allometry", sheet, columns="symmetric")


def test_estimates_stay_marked():
    frame = example("ape-skulls").to_frame()
    frame.loc[frame.index[3], ["x2", "y2"]] = np.nan
    sheet = with_sent(gmdesk.run("estimate-missing", frame).fixed(), "procrustes", "Aligned landmarks")
    assert "The data included estimates: 2 values in 1 specimen." in gmdesk.run("pca", sheet, columns="aligned").notes
