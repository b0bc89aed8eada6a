"""The everyday analyses against R (reference/basics.R) and the course examples."""

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.core.marks import Lines, Polygons
from gmdesk.numerics.distribution_shape import bandwidth, density, density_2d
from gmdesk.project.result import compute
from tests.support import CASES, close, example, reference, same_signs, skeletons

R = reference("basics")
BONES = ["femur", "tibia", "humerus", "head"]


def plots(analysis, sheet, **options):
    return {plot.key: plot for plot in compute(analysis_class(analysis).configured(options), sheet).report.plots}


def test_summary():
    result = gmdesk.run("summary", skeletons(), columns="head", group="sex", quantiles=[0.025, 0.9], confidence=0.9)
    table = result.tables["summary"].set_index("Group")
    for sex in "FM":
        close(table.loc[sex], R["summary"][sex])


def test_summary_of_the_course():
    x = [0.06288092, 0.22550026, 0.60736743, 0.34576066, 0.11118783, 0.41442509, 0.48277405, 0.96585162]
    row = gmdesk.run("summary", pd.DataFrame({"x": [*x, 0.34863972, 0.37133069]}), columns="x").tables["summary"]
    assert row[["Mean", "SD"]].round(7).to_numpy().tolist() == [[0.3935718, 0.2590044]]
    assert row[["Q1", "Median", "Q3"]].round(4).to_numpy().tolist() == [[0.2556, 0.3600, 0.4657]]


@pytest.mark.parametrize("side", ["two-sided", "less", "greater"])
def test_t_test_by_group(side):
    tables = gmdesk.run("t-test", skeletons(), columns="tibia", group="sex", alternative=side).tables
    for test, expected in R["t_test"][side.replace("-", ".")].items():
        close(tables[test].replace([np.inf, -np.inf], np.nan), expected)
    close(tables["effect_size"], R["cohen"])


def test_t_test_of_two_columns_uses_every_value_of_each():
    close(
        gmdesk.run("t-test", skeletons(), columns=["tibia", "humerus"], confidence=0.99).tables["welch"], R["t_columns"]
    )


def test_t_test_of_two_chosen_groups():
    result = gmdesk.run("t-test", skeletons(), columns="femur", group="site", levels=["Cres", "Alba"])
    close(result.tables["welch"], R["t_levels"])


def test_t_tests_of_many_variables_are_adjusted():
    close(
        gmdesk.run("t-test", skeletons(), columns=[*BONES, "age"], group="sex").tables["welch"]["p (Holm)"], R["t_holm"]
    )


@pytest.mark.parametrize("matrix", ["covariance", "correlation"])
def test_pca(matrix):
    tables, expected = (
        gmdesk.run("pca", skeletons(), columns=BONES, scale=matrix == "correlation").tables,
        R["pca"][matrix],
    )
    close(tables["eigenvalues"]["SD"], expected["sd"])
    for key in ("loadings", "scores"):
        close(same_signs(tables[key], expected[key]), expected[key])


def test_pca_keeps_small_components_beside_huge_ones():
    sd = np.array([1e6, 1, 1e-2])
    orthonormal = np.linalg.qr(np.column_stack([np.ones(30), np.random.default_rng(1).normal(size=(30, 3))]))[0][:, 1:]
    frame = pd.DataFrame(orthonormal * sd * np.sqrt(29), columns=list("abc"))
    close(gmdesk.run("pca", frame, columns=list("abc")).tables["eigenvalues"]["SD"] / sd, np.ones(3))


@pytest.mark.parametrize("group", ["sex", "site"])
def test_lda(group):
    result, expected = gmdesk.run("lda", skeletons(), columns=BONES, group=group), R["lda"][group]
    tables = {key: table.select_dtypes("number") for key, table in result.tables.items()}
    close(tables["eigenvalues"]["Eigenvalue"], expected["eigenvalues"])
    for key in ("coefficients", "scores"):
        close(same_signs(tables[key], expected[key]), expected[key])
    close(tables["posteriors"], expected["posteriors"])
    assert tables["confusion"].to_numpy().tolist() == expected["confusion"]
    close(result.values["accuracy"], np.trace(expected["confusion"]) / np.sum(expected["confusion"]))
    close(tables["accuracy"].loc["All", ["CI lower", "CI upper"]], expected["interval"])
    close(result.values["resubstitution"], expected["resubstitution"])


def test_lda_classifies_rows_without_a_group():
    frame = skeletons().to_frame().astype({"site": object})
    frame.loc[["s1", "s2", "s3", "s4"], "site"] = ["?", None, "?", ""]
    close(
        gmdesk.run("lda", frame, columns=BONES, group="site").tables["unknown"].select_dtypes("number"),
        R["lda_unknown"],
    )


def test_lda_ignores_a_redundant_variable_and_says_so():
    frame = skeletons().to_frame().assign(leg=lambda d: d.femur + d.tibia)
    result = gmdesk.run("lda", frame, columns=[*BONES, "leg"], group="site")
    close(result.tables["posteriors"].select_dtypes("number"), R["lda"]["site"]["posteriors"])
    assert "rank is 4 for 5 variables" in result.notes[0]


def test_singular_lda_is_explained():
    result = gmdesk.run("lda", gmdesk.read(CASES / "singular_lda.csv"), columns=list("abcde"), group="group")
    assert "rank is 4 for 5 variables" in result.notes[0]
    assert "principal components" in result.notes[0]


@pytest.mark.parametrize(("cases", "data"), [("linkage", skeletons), ("tied", lambda: example("egyptian-skulls"))])
@pytest.mark.parametrize("linkage", R["linkage"])
def test_cluster_linkages_with_and_without_ties(cases, data, linkage):
    columns = BONES if cases == "linkage" else [column.name for column in data().columns[1:]]
    result = gmdesk.run("cluster", data(), columns=columns, linkage=linkage, scale=cases == "linkage")
    close(result.tables["merges"]["Height"], R[cases][linkage]["heights"])
    close(result.values["cophenetic"], R[cases][linkage]["cophenetic"])


@pytest.mark.parametrize("metric", R["metric"])
def test_cluster_metrics(metric):
    result = gmdesk.run("cluster", skeletons(), columns=BONES, metric=metric)
    close(result.tables["merges"]["Height"], R["metric"][metric]["heights"])
    close(result.values["cophenetic"], R["metric"][metric]["cophenetic"])


def test_cluster_of_presences():
    bones = skeletons().to_frame()[BONES].dropna()
    present = (bones > bones.mean()).astype(int).assign(always=7)
    result = gmdesk.run("cluster", present, columns=present.columns, metric="jaccard", linkage="single")
    close(result.values["cophenetic"], R["jaccard"]["cophenetic"])


def test_regression():
    tables = gmdesk.run("regression", example("trees"), x="Height", y="Girth").tables
    for key in ("coefficients", "fit", "residuals"):
        close(tables[key], R["regression"][key])
    assert tables["coefficients"][["Estimate", "SE"]].round(5).to_numpy().tolist() == [
        [-6.18839, 5.9602],
        [0.25575, 0.07816],
    ]
    assert tables["residuals"].round(4).to_numpy().tolist() == [[-4.2386, -1.9205, -0.0714, 2.745, 4.5384]]


def test_regression_bands():
    marks = plots("regression", example("trees"), x="Height", y="Girth")["fit"].draw().marks
    (band,) = (mark.rings[0][:, 1] for mark in marks if isinstance(mark, Polygons))
    middle = len(band) // 2
    close(band[[[0, -1], [middle - 1, middle]]], np.array(R["regression"]["confidence"])[:, 1:])
    limits = [mark.y[[0, -1]] for mark in marks if isinstance(mark, Lines) and mark.dashed]
    close(np.transpose(limits), np.array(R["regression"]["prediction"])[:, 1:])


@pytest.mark.parametrize("column", R["histogram"])
def test_histogram_has_the_bins_of_r(column):
    sheet = next(each for each in (skeletons(), example("egyptian-skulls"), example("trees")) if column in each.by_name)
    bins = gmdesk.run("histogram", sheet, columns=column).tables["bins"]
    close([*bins["From"], bins["To"].iloc[-1]], R["histogram"][column]["breaks"])
    assert bins["Count"].tolist() == R["histogram"][column]["counts"]


def test_normal_curve_has_the_area_of_the_bars():
    bars, curve = plots("histogram", skeletons(), columns="femur", bins=7, normal_curve=True)["histogram"].draw().marks
    area = sum(np.ptp(ring, axis=0).prod() for ring in bars.rings)
    close(np.trapezoid(curve.y, curve.x), area, rtol=2e-3)  # the curve ends at 3.2 SD


def test_boxplot():
    tables = gmdesk.run("boxplot", skeletons(), columns="age").tables
    close(tables["boxes"].drop(columns="n"), R["box"]["stats"])
    assert tables["outliers"].index.tolist() == R["box"]["outliers"]


def test_density():
    table = gmdesk.run("density", skeletons(), columns="femur", group="sex").tables["bandwidths"]
    close(table["Bandwidth"], [R["density"][sex]["bandwidth"] for sex in "FM"])
    marks = plots("density", skeletons(), columns="femur", group="sex")["density"].draw().marks
    for sex, curve in zip("FM", (mark for mark in marks if isinstance(mark, Lines)), strict=True):
        close(curve.x[::50], R["density"][sex]["x"])
        close(curve.y[::50], R["density"][sex]["y"])


def test_density_of_many_values_stays_near_the_exact_sum():
    values, grid = np.random.default_rng(1).lognormal(size=20_000), np.linspace(0, 5, 50)
    exact = np.exp(-0.5 * ((grid[:, None] - values) / 0.1) ** 2).mean(axis=1) / (0.1 * np.sqrt(2 * np.pi))
    close(density(values, 0.1, grid), exact, atol=1e-4 * exact.max())


def test_bivariate_density():
    points, expected = skeletons().to_frame()[["femur", "humerus"]].to_numpy(), R["kde2d"]
    widths = tuple(bandwidth(column, 1.06) for column in points.T)
    close(density_2d(points, widths, np.array(expected["x"]), np.array(expected["y"])), expected["z"])
    assert list(plots("density", skeletons(), columns=["femur", "humerus"])) == ["contours", "density"]


def test_scatter_hulls_and_ellipses():
    options = {"x": "femur", "y": "humerus", "group": "sex", "ellipses": True}
    close(gmdesk.run("scatter", skeletons(), **options).tables["groups"], [R["scatter"][sex]["row"] for sex in "FM"])
    outlines = [
        mark for mark in plots("scatter", skeletons(), **options)["scatter"].draw().marks if isinstance(mark, Lines)
    ]
    for (sex, own), outline in zip(skeletons().to_frame().groupby("sex")[["femur", "humerus"]], outlines, strict=True):
        around = np.column_stack([outline.x, outline.y]) - own.mean().to_numpy()
        close(
            (around @ np.linalg.inv(own.cov()) * around).sum(axis=1), np.full(len(around), R["scatter"][sex]["radius2"])
        )
