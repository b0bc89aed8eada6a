import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk.cli import main
from gmdesk.core.column import Column
from gmdesk.core.sheet import Sheet
from gmdesk.project import edits
from gmdesk.project.transforms import transform_class
from tests.support import CASES, cells, close, example, reference, skeletons

R = reference("transforms")
BONES = ["femur", "tibia", "humerus", "head"]


def added(name, **options):
    return gmdesk.transform(name, skeletons(), **options).to_frame().iloc[:, len(skeletons().columns) :]


@pytest.mark.parametrize(
    ("key", "name", "options"),
    [
        ("z", "z-score", {"columns": "tibia", "group": "sex"}),
        ("centre", "centre", {"columns": "tibia"}),
        ("log", "log", {"columns": "age", "base": 10, "add": 1}),
        ("log", "formula", {"formula": "log10(age + 1)"}),
        ("rank", "rank", {"columns": "age"}),
    ],
)
def test_one_column(key, name, options):
    close(added(name, **options), R[key])


def test_box_cox():
    close(added("box-cox", columns="age"), R["box_cox"], rtol=1e-5)  # the power is rounded to 6 places


@pytest.mark.parametrize("method", ["ratios", "residuals", "burnaby"])
def test_size_removal(method):
    close(added("remove-size", columns=BONES, method=method, group="sex").dropna().iloc[:, :4], R[method])


def test_row_percentage():
    close(added("row-percentage", columns=BONES).dropna(), R["percentage"])


def test_imputed_values_are_marked():
    column = gmdesk.transform("impute", skeletons(), columns=["femur", "tibia", "head"]).column("tibia imputed")
    assert np.flatnonzero(column.estimated).tolist() == [4, 39]
    close(column.values[column.estimated], R["imputed"])
    close(column.values[~column.estimated], skeletons().numbers("tibia")[~column.estimated])


def test_groups():
    frame = skeletons().to_frame()
    assert added("bin", column="age", breaks=[30, 40]).iloc[:, 0].value_counts(sort=False).tolist() == R["classes"]
    assert added("bin", column="femur", method="count", bins=4).iloc[:, 0].value_counts().tolist() == [16] * 4
    merged = added("recode", column="site", to={"Alba": "North", "Brod": "North"}).iloc[:, 0]
    assert merged.tolist() == ["Cres" if site == "Cres" else "North" for site in frame.site]
    combined = added("combine-groups", factors=["sex", "site"]).iloc[:, 0]
    assert combined.tolist() == [f"{sex} {site}" for sex, site in zip(frame.sex, frame.site, strict=True)]
    close(gmdesk.transform("average", skeletons(), factors=["sex", "site"]).numbers("tibia"), R["averages"])


def test_landmarks_are_superimposed_before_they_are_averaged():
    triangle = np.array([0, 0, 4, 0, 0, 3.0])
    frame = pd.DataFrame([triangle, 10 - triangle], columns=["x1", "y1", "x2", "y2", "x3", "y3"]).assign(who="a")
    mean = gmdesk.transform("average", frame, factors="who")
    (points,) = mean.coordinates(mean.landmark_sets[0])
    close(np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1), [3, 4, 5])


def test_wide_to_long_and_back():
    long = gmdesk.transform("to-long", skeletons(), columns=BONES)
    close(long.numbers("value"), skeletons().to_frame().melt(value_vars=BONES)["value"])
    assert cells(gmdesk.transform("to-wide", long, columns="value", group="variable")) == cells(skeletons())


def test_transpose_twice():
    turned = gmdesk.transform("transpose", example("trees"))
    close(turned.to_frame(), example("trees").to_frame().T)
    close(gmdesk.transform("transpose", turned).to_frame(), example("trees").to_frame())


def test_append_matches_columns_by_name():
    both = gmdesk.transform("append", pd.DataFrame({"a": [1], "b": ["x"]}), other=pd.DataFrame({"c": [2], "a": [3]}))
    assert {"a": ["1", "3"], "b": ["x", ""], "c": ["", "2"]}.items() <= cells(both).items()


def test_join_keeps_the_order_and_lists_what_did_not_match():
    joined = gmdesk.transform(
        "join", gmdesk.read(CASES / "order_landmarks.tps"), other=gmdesk.read(CASES / "order_covariates.csv")
    )
    assert (cells(joined)["id"], cells(joined)["sex"]) == (["s10", "s2", "s1"], list("FMF"))
    assert joined.notices[-1] == "Only in order_covariates, and left out: s7."
    assert joined.landmark_sets[0].count == 4


def test_filtered_z_scores_land_in_their_rows(tmp_path):
    arguments = [
        str(CASES / "filtered_rows.csv"),
        str(tmp_path / "z.csv"),
        "--columns",
        "x",
        "--where",
        "keep == 'yes'",
    ]
    assert main(["transform", "z-score", *arguments]) == 0
    assert cells(gmdesk.read(tmp_path / "z.csv"))["z x"] == ["-1", "", "0", "1"]


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("log", {"columns": "x"}, "'x' has others in row 1"),
        ("z-score", {"columns": "same"}, "'same' does not vary"),
        ("recode", {"column": "g", "to": "c=d"}, "no group 'c'"),
        ("to-wide", {"columns": "x", "group": "g", "specimen": "same"}, "more than one row"),
        ("join", {"by": "g", "other": pd.DataFrame({"g": ["a", "a"]})}, "'a' is in 'DataFrame' twice"),
    ],
)
def test_what_cannot_be_done_is_said(name, options, said):
    with pytest.raises(gmdesk.InputError, match=said):
        gmdesk.transform(name, pd.DataFrame({"x": [0, 1, 2], "same": 5, "g": list("aab")}), **options)


def test_the_mean_fills_a_row_that_has_nothing_else():
    filled = gmdesk.transform("impute", pd.DataFrame({"a": [1, np.nan, 5]}), columns="a", method="mean")
    assert filled.numbers("a imputed").tolist() == [1, 3, 5]


def test_a_join_never_gives_a_size_in_pixels():
    first = gmdesk.read(CASES / "tps_empty_scale.tps")
    second = edits.set_cell(edits.set_cell(first, 0, 6, "yes"), 1, 6, "no")
    assert np.isnan(gmdesk.transform("join", first, other=second).numbers("landmarks (2).size")[1])


@pytest.mark.parametrize("name", ["z-score", "box-cox", "impute"])
def test_progress_rises_through_the_columns(name):
    values = np.random.default_rng(1).uniform(1, 2, (30, 4))
    np.fill_diagonal(values, np.nan)
    sheet, shares = Sheet.of("Bones", map(Column.of_numbers, BONES, values.T)), []
    transform_class(name).configured({"columns": BONES}).make(sheet, None, shares.append)
    assert (len(shares), shares) == (4, sorted(set(shares)))
    assert 0.75 <= shares[-1] <= 1


def test_average_names_scores_and_can_give_them_their_median():
    raw = example("simulated-remeasuring")
    groups = raw.to_frame().groupby("specimen", observed=True)
    means = gmdesk.transform("average", raw, factors="specimen")
    close(means.column("mastoid_score").values, groups["mastoid_score"].mean())
    assert "look like scores, but got their mean: mastoid_score." in " ".join(means.notices)
    mixed = gmdesk.transform("average", raw, factors="specimen", scores="median")
    close(mixed.column("mastoid_score").values, groups["mastoid_score"].median())
    close(mixed.column("femur_head").values, groups["femur_head"].mean())
    assert "For scores (mastoid_score) it was the median." in mixed.method
