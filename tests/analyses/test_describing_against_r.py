"""Correlation, normality, outliers and plots against R (reference/describing.R)."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.core.marks import Lines, Points, Polygons
from gmdesk.numerics import normality
from gmdesk.project.result import compute
from tests.support import REFERENCE, close, example, reference, skeletons

R = reference("describing")
BONES = ["femur", "tibia", "head", "age"]
FRAME = pd.read_csv(REFERENCE / "skeletons.csv", index_col=0)


def report(analysis, sheet, **options):
    return compute(analysis_class(analysis).configured(options), sheet).report


def marks(plot, kind):
    return [mark for mark in plot.draw().marks if isinstance(mark, kind)]


@pytest.mark.parametrize(("method", "symbol"), [("pearson", "r"), ("spearman", "rho"), ("kendall", "tau")])
def test_correlations_with_gaps_and_ties(method, symbol):
    pairs = gmdesk.run("correlation", skeletons(), columns=BONES, method=method).tables["pairs"]
    for name, expected in zip(("n", symbol, "p", "p (Holm)"), np.transpose(R["correlation"][method]), strict=True):
        close(pairs[name], expected, atol=1e-300)


def test_intervals_covariances_complete_rows_and_groups():
    tables = gmdesk.run("correlation", skeletons(), columns=BONES, confidence=0.9).tables
    close(tables["pairs"][["CI lower", "CI upper"]], R["pearson_intervals"])
    close(tables["covariances"], R["covariance"])
    complete = gmdesk.run("correlation", skeletons(), columns=BONES, complete_rows=True)
    close(complete.tables["correlations"], R["complete"])
    assert complete.rows_used == 60
    by_site = gmdesk.run("correlation", skeletons(), columns=["tibia", "head"], group="site").tables["pairs"]
    close(by_site[["r", "p"]].T, R["by_group"])


@pytest.mark.parametrize("method", ["spearman", "kendall"])
def test_rank_intervals_hold_the_true_value_95_times_in_100(method):
    truth = 6 / np.pi * np.arcsin(0.3) if method == "spearman" else 2 / np.pi * np.arcsin(0.6)
    x, noise = np.random.default_rng(1).normal(size=(2, 1000 * 60))
    frame = pd.DataFrame({"x": x, "y": 0.6 * x + 0.8 * noise, "sample": np.arange(len(x)) // 60})
    pairs = gmdesk.run("correlation", frame, columns=["x", "y"], group="sample", method=method).tables["pairs"]
    assert 0.93 < ((pairs["CI lower"] < truth) & (truth < pairs["CI upper"])).mean() < 0.97


@pytest.mark.parametrize(("method", "symbol"), [("pearson", "r"), ("spearman", "rho")])
def test_partial_correlations(method, symbol):
    every = gmdesk.run("correlation", skeletons(), columns=BONES, method=method, partial=True)
    close(every.tables["pairs"][[symbol, "p"]], R["partial"][method]["all"])
    given = gmdesk.run("correlation", skeletons(), columns=BONES[:2], method=method, given=BONES[2:])
    close(given.tables["pairs"][[symbol, "p"]], R["partial"][method]["given"])


def test_rank_correlations_are_exact_in_small_samples():
    for (method, n), expected in zip((("spearman", 9), ("kendall", 40)), R["exact_ranks"], strict=True):
        result = gmdesk.run("correlation", FRAME[:n], columns=["femur", "humerus"], method=method)
        close(result.values["p"], expected)
    tied = pd.DataFrame({name: R["tied"][name] for name in "xy"})
    for method in ("spearman", "kendall"):
        values = gmdesk.run("correlation", tied, columns=["x", "y"], method=method).values
        close([values["r"], values["p"]], R["tied"][method])


def test_a_constant_column_leaves_only_its_own_pairs_blank_and_stops_a_partial_correlation():
    frame = FRAME.assign(same=0.1, both=FRAME.femur + FRAME.age)
    result = gmdesk.run("correlation", frame, columns=["femur", "same", "tibia"])
    assert result.tables["pairs"]["r"].isna().tolist() == [True, False, True]
    with pytest.raises(gmdesk.InputError, match="follows exactly"):
        gmdesk.run("correlation", frame, columns=["femur", "age", "both"], partial=True)


def test_normality_with_gaps_and_ties():
    for column, group in (("age", "sex"), ("head", "site")):
        tables = gmdesk.run("normality", skeletons(), columns=column, group=group).tables
        for index, level in enumerate(tables["shape"]["Group"]):
            for test, (statistic, p) in R["normality"][level].items():
                row = tables[test].iloc[index]
                close(row.iloc[2], statistic)
                if test != "lilliefors" or p < 0.1:
                    close(row["p"], p)


def test_normality_of_very_small_and_of_large_samples():
    found = [normality.shapiro_wilk(FRAME.femur.to_numpy()[:n]) for n in (3, 4, 5, 6, 11, 12)]
    close([(each.statistic, each.p) for each in found], R["shapiro_small"])
    tables = gmdesk.run("normality", example("egyptian-skulls"), columns="nasal_height").tables
    for test, expected in R["normality_large"].items():
        close(tables[test].iloc[0, 1:], expected)
    large = gmdesk.run("normality", pd.DataFrame({"x": np.arange(5001.0)}), columns="x")
    assert "departs from a normal distribution (Anderson-Darling" in large.findings[0]


def test_a_large_lilliefors_p_agrees_with_a_simulation():
    z = special.ndtri(normality.plotting_positions(1000))
    found = [normality.lilliefors(x).p for x in (FRAME.femur.to_numpy(), z + 2 * np.sin(3 * z) / 1000**0.5)]
    # Both sides are simulated (SE 0.004), and ours scales up from samples of 100.
    close(found, R["lilliefors_simulated"], rtol=0, atol=0.02)


def test_the_esd_test_finds_two_outliers_and_selects_them():
    frame = FRAME.copy()
    frame.loc[["s3", "s9"], "tibia"] = 455, 457
    result = gmdesk.run("outliers", frame, columns="tibia", most=5)
    table = result.tables["suspects"]
    close(table[["Value", "Statistic", "Critical"]], R["rosner"]["steps"])
    assert (table["Outlier"] == "yes").tolist() == R["rosner"]["outlier"] == [True, True, False, False, False]
    assert "s3 and s9" in result.findings[0]
    assert result._result.report.selects.tolist() == [3, 9]


def test_the_esd_test_sees_outliers_that_mask_each_other_from_grubbs():
    frame = pd.DataFrame({"x": [*special.ndtri(normality.plotting_positions(27)), 5, 5.1, 5.2]})
    found = [gmdesk.run("outliers", frame, columns="x", method=m).values["specimens"] for m in ("grubbs", "esd")]
    assert found == [0, 3]


def test_grubbs():
    table = gmdesk.run("outliers", skeletons(), columns="age", method="grubbs").tables["suspects"]
    close(table[["Statistic", "p"]], R["grubbs"])


@pytest.mark.parametrize("case", R["dixon"], ids=lambda case: case["n"])
@pytest.mark.parametrize("sign", [1, -1])
def test_dixon(case, sign):
    frame = pd.DataFrame({"x": sign * np.append(FRAME.femur.iloc[1 : case["n"]], 560)})
    row = gmdesk.run("outliers", frame, columns="x", method="dixon").tables["suspects"].iloc[0]
    close([row["Value"], row["Statistic"]], [sign * 560, case["ratio"]])
    close(row["p"], case["p"])
    close(row["Critical"], case["printed_critical"], atol=0.004)  # the printed table is off in its third decimal


def test_qq_plots():
    made = report("qq", skeletons(), columns="head")
    (points,) = marks(made.plots[0], Points)
    close(points.x, R["qq"]["x"])
    close(points.y, np.sort(FRAME["head"].dropna()))
    close([field.values for field in made.tables[0].fields[2:]], R["qq"]["line"])
    close(marks(report("qq", skeletons(), columns="head", rows="1-8").plots[0], Points)[0].x, R["qq"]["few"])
    two = gmdesk.run("qq", skeletons(), columns="femur", group="sex", against="each-other")
    close(two.tables["quantiles"], R["qq"]["two"])


def test_ecdf():
    close(gmdesk.run("ecdf", skeletons(), columns="age").tables["steps"][["Value", "At or below"]], R["ecdf"])
    (line,) = marks(report("ecdf", skeletons(), columns="age").plots[0], Lines)
    close(np.column_stack([line.x, line.y])[2::2], R["ecdf"])


def test_bars_and_lines_show_the_means_and_their_intervals():
    expected = np.array(R["means"])
    (bars,) = report("bar", skeletons(), columns="head", group="site").plots
    close([mark.rings[0][:, 1].max() for mark in marks(bars, Polygons)], expected[:, 0])
    close([mark.y[:2] for mark in marks(bars, Lines)], expected[:, 1:])
    line, intervals = marks(report("line", skeletons(), columns="head", x="site").plots[0], Lines)
    close(np.column_stack([line.y, intervals.y.reshape(-1, 3)[:, :2]]), expected)


def test_a_line_follows_x_and_its_points_know_their_specimens():
    (plot,) = report("line", skeletons(), columns="tibia", x="femur").plots
    (points,) = marks(plot, Points)
    expected = FRAME.dropna(subset="tibia").sort_values("femur")
    close(points.y, expected.tibia)
    assert [plot.samples.specimens.names[row] for row in points.rows] == expected.index.tolist()


def test_each_panel_of_the_scatter_matrix_has_its_own_pair():
    (plot,) = report("scatter-matrix", skeletons(), columns=["femur", "tibia", "head"]).plots
    (points,) = marks(plot, Points)
    panel = (points.x.round() == 1) & (points.y.round() == 2)
    shown = FRAME.loc[[plot.specimens.names[row] for row in points.rows[panel]]]
    assert len(shown) == 60
    close([np.corrcoef(points.x[panel], shown.tibia)[0, 1], np.corrcoef(points.y[panel], shown["head"])[0, 1]], [1, -1])


def test_the_3d_scatter_seen_from_the_front_has_x_across_and_z_up():
    (plot,) = report("scatter-3d", skeletons(), x="femur", y="humerus", z="age").plots
    (points,) = marks(plot.changed(view=(0, 0)), Points)
    close([np.corrcoef(points.x, FRAME.femur)[0, 1], np.corrcoef(points.y, FRAME.age)[0, 1]], [1, 1])
