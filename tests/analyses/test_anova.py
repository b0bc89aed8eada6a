"""The analyses of variance against R (reference/sample_tests.R), and NIST's certified values."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gmdesk
from gmdesk.numerics.studentized_range import range_p, range_quantile
from tests.support import REFERENCE, close, reference, shared, skeletons

R = reference("sample_tests")
TESTS = ["SS", "df", "F", "p"]
PAIRS = ["Difference", "CI lower", "CI upper", "p (adjusted)"]
# R's qtukey stops at four decimals, and its ptukey is good to about eight. SciPy holds ours to 1e-9 below.
TUKEY = {"rtol": 1e-5, "atol": 1e-7}


def tables(analysis, data=None, **options):
    return gmdesk.run(analysis, skeletons() if data is None else data, **options).tables


def test_one_way():
    found = tables("anova", columns="tibia", group="site")
    close(found["anova"], R["anova"])
    close(found["welch"], R["welch"])
    close(found["effect_size"].iloc[:, [0, 3]], R["eta"][::3])
    close(found["effect_size"].iloc[:, 1:3], R["eta"][1:3], rtol=1e-6)  # R's noncentral F is good to 1e-9 absolute
    close(found["checks"].drop(columns="n"), R["checks"])
    close(found["tukey"][PAIRS], R["tukey"], **TUKEY)
    close(found["games_howell"], R["howell"], **TUKEY)


def test_one_way_of_columns_and_of_many_variables():
    close(tables("anova", columns=["head", "age"])["anova"].iloc[0][["F", "p"]], R["anova_columns"][::3])
    close(tables("anova", columns=["femur", "tibia", "head"], group="site")["anova"]["p (Holm)"][::2], R["anova_holm"])


def test_a_group_of_one_or_of_none_costs_only_what_needs_it():
    data = pd.DataFrame({"g": [*"aaabbbcd"], "y": [1, 2, 4, 3, 5, 8, 9, None], "z": [1, 2, 4, 3, 5, 8, 9, 7]})
    result = gmdesk.run("anova", data, columns=["y", "z"], group="g")
    assert result.tables["anova"]["df"].tolist() == [2, 4, 3, 4]
    assert "welch" not in result.tables
    assert "y in d" in result.notes[0]


@pytest.mark.parametrize(("groups", "df"), [(3, 1), (5, 2.5), (20, 30), (150, 4000)])
def test_the_studentized_range(groups, df):
    q = np.array([0.5, 3.0, 6.0])
    close(range_p(q, groups, df), stats.studentized_range.sf(q, groups, df), rtol=1e-9, atol=1e-11)
    close(stats.studentized_range.cdf(range_quantile(0.95, groups, df), groups, df), 0.95, rtol=1e-9)


def test_kruskal_wallis_with_ties():
    found = tables("kruskal-wallis", columns="age", group="site")
    close(found["test"].drop(columns=["Method", "CI lower", "CI upper"]), R["kruskal"])
    close(found["dunn"][["z", "p", "p (Holm)"]], R["dunn"])


def test_small_rank_tests_are_exact_with_ties():
    case = R["kruskal_exact"]
    data = pd.DataFrame({"y": case["y"], "g": case["g"]})
    close(tables("kruskal-wallis", data, columns="y", group="g")["test"][["p", "p (χ²)"]], case["p"])
    data = pd.DataFrame(R["friedman_exact"]["y"], columns=[*"abc"])
    close(tables("anova-blocks", data, columns=[*"abc"])["friedman"][["p", "p (χ²)"]], R["friedman_exact"]["p"])


@pytest.mark.parametrize("kind", "123")
def test_unbalanced_two_way(kind):
    found = tables("anova-two-way", columns="head", factors=["site", "sex"], sums_of_squares=kind)
    close(found["anova"][TESTS], R["two_way"][kind])


def test_two_way_means_and_pairs():
    found, expected = tables("anova-two-way", columns="head", factors=["site", "sex"]), R["two_way"]
    close(found["cells"]["Mean"], expected["cells"])
    close(found["pairs_cells"][PAIRS], expected["cell_pairs"], **TUKEY)
    close(found["checks"].iloc[:, -2:], expected["levene"])
    for key, factor in (("first", "site"), ("second", "sex")):
        close(found[f"means_{key}"], expected[factor]["means"])
        close(found[f"pairs_{key}"], expected[factor]["pairs"], **TUKEY)
    additive = tables("anova-two-way", columns=["femur", "head"], factors=["site", "sex"], interaction=False)
    close(additive["anova"].loc["head", TESTS], expected["additive"])


def test_two_way_with_an_empty_cell():
    options = {"columns": "head", "factors": ["site", "sex"], "where": "site != 'Cres' or sex == 'F'"}
    found = tables("anova-two-way", **options)
    close(found["anova"][TESTS], R["two_way"]["hole"])
    close(found["means_first"], R["two_way"]["hole_site"])
    with pytest.raises(gmdesk.InputError, match="empty cells"):
        tables("anova-two-way", **options, sums_of_squares="3")


def test_ancova():
    found, expected = tables("ancova", columns="tibia", x="femur", group="site"), R["ancova"]
    close(found["anova"][TESTS], expected["table"])
    close(found["equal_slopes"], expected["slopes"])
    close(found["lines"].drop(columns="n"), expected["lines"])
    close(found["adjusted_means"], expected["adjusted"]["means"])
    close(found["tukey"], expected["adjusted"]["pairs"], **TUKEY)


def test_partial_effect_sizes():
    found = {
        "two_way": tables("anova-two-way", columns="head", factors=["site", "sex"]),
        "ancova": tables("ancova", columns="tibia", x="femur", group="site"),
    }
    for name, expected in R["partial_sizes"].items():
        sizes, expected = found[name]["effect_size"], np.array(expected)
        close(sizes[["Partial η²", "Partial ω²"]], expected[:, [0, 3]])
        close(sizes[["CI lower", "CI upper"]], expected[:, 1:3], rtol=1e-6)


def test_crossing_lines_lead_the_result():
    x = np.tile(np.arange(8.0), 2)
    data = pd.DataFrame({"x": x, "y": x * np.repeat([1, -1], 8) + x % 2, "g": np.repeat(["a", "b"], 8)})
    assert "can mislead" in gmdesk.run("ancova", data, columns="y", x="x", group="g").findings[0]


def test_a_covariate_that_only_restates_the_groups_is_refused():
    data = pd.DataFrame({"x": np.repeat([1, 2, 4], 3), "y": np.arange(9) ** 2, "g": np.repeat([*"abc"], 3)})
    with pytest.raises(gmdesk.InputError, match="does not vary within any group"):
        gmdesk.run("ancova", data, columns="y", x="x", group="g", sums_of_squares="1")


def repeated():
    d = pd.read_csv(REFERENCE / "skeletons.csv")
    return pd.DataFrame({"a": d.femur - 438, "b": d.tibia - 362, "c": d.humerus - 313, "e": 4 * d["head"] - 172})


@pytest.mark.parametrize("layout", ["columns", "rows"])
def test_repeated_measures(layout):
    data, options, expected = repeated(), {"columns": [*"abce"]}, R["blocks"]
    if layout == "rows":
        data = data.reset_index(names="person").melt("person")
        options = {"columns": "value", "group": "variable", "block": "person"}
    found = tables("anova-blocks", data, **options)
    close(found["anova"][TESTS], expected["table"])
    close(np.append(found["greenhouse_geisser"][["ε", "p"]], found["sphericity"].iloc[:, 2:]), expected["corrected"])
    close(found["sphericity"]["Mauchly's W"], expected["mauchly"][0])
    close(found["pairs"]["p (Holm)"], expected["t"])
    close(found["pairs"]["Wilcoxon p (Holm)"], expected["wilcoxon"])
    close(found["friedman"].drop(columns=["Method", "CI lower", "CI upper"]), expected["friedman"])
    close(tables("anova-blocks", data, **options, repeated=False)["tukey"][PAIRS], expected["tukey"], **TUKEY)


def test_mauchly():
    found = tables("anova-blocks", repeated().dropna(), columns=[*"abc"])["sphericity"]
    close(found.iloc[:, :2], R["blocks"]["mauchly_of_three"])
    # From four treatments on, a small second term counts. R has the number of treatments in one place of it
    # where the rest of the term has the number of contrasts.
    found = tables("anova-blocks", repeated(), columns=[*"abce"])["sphericity"]
    close(found["p"], R["blocks"]["mauchly"][1], rtol=1e-4)


def nist(name):
    lines = shared(f"nist/{name}.dat").read_text(encoding="ascii").splitlines()
    start = 1 + max(index for index, line in enumerate(lines) if re.search("[a-zA-Z]|---", line))
    return lines[:start], np.loadtxt(lines[start:])


def digits(ours, certified):
    return -np.log10(np.maximum(1e-15, np.abs(np.array(ours, float) / np.array(certified, float) - 1)))


@pytest.mark.parametrize("name", R["nist_summary"])
def test_nist_summaries_have_at_most_one_digit_less_than_r(name):
    head, y = nist(name)
    certified = re.findall(r"(?:ybar| s): *([-0-9.E+]+)", " ".join(head))
    ours = tables("summary", pd.DataFrame({"y": y}), columns="y")["summary"][["Mean", "SD"]]
    assert (digits(ours, certified) >= np.array(R["nist_summary"][name]) - 1).all()


@pytest.mark.parametrize("name", R["nist_anova"])
def test_nist_anovas_have_at_most_one_digit_less_than_r(name):
    head, data = nist(name)
    certified = [word for line in head if line.startswith(("Between", "Within")) for word in line.split()[3:]]
    found = tables("anova", pd.DataFrame(data, columns=["g", "y"]), columns="y", group="g")["anova"]
    ours = found[["SS", "MS", "F"]].to_numpy().ravel()[:5]
    assert (digits(ours, certified) >= np.array(R["nist_anova"][name]) - 1).all()
