"""Frequencies, contingency tables, goodness of fit and power against R (reference/describing.R), and randomising."""

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.analyses.prefill import starting_values
from gmdesk.project.edits import send_to_sheet
from gmdesk.project.result import compute
from tests.support import REFERENCE, close, reference, skeletons

R = reference("describing")
FRAME = pd.read_csv(REFERENCE / "skeletons.csv", index_col=0).assign(
    old=lambda d: np.where(d.age > 30, "yes", "no"),
    big=lambda d: pd.Series(np.where(d["head"] > 45, "big", "small"), d.index).where(d["head"].notna()),
)


def test_frequencies_use_each_column_s_own_values():
    tables = gmdesk.run("frequencies", FRAME, columns=["big", "site"], group="sex").tables
    close(tables["frequencies"].loc["big", ["Count", "Share", "CI lower", "CI upper"]], R["frequencies"])
    assert tables["variables"][["n", "Missing"]].to_numpy().tolist() == [[61, 3], [64, 0]]


@pytest.mark.parametrize(("case", "columns"), [("site_by_big", ["site", "big"]), ("two_by_two", ["sex", "big"])])
def test_contingency(case, columns):
    tables, expected = gmdesk.run("contingency", FRAME, columns=columns).tables, R[case]
    close(tables["tests"].loc["Chi-squared"], expected["chi_squared"])
    close(tables["tests"].loc["Likelihood ratio (G)"], expected["g"])
    close(tables["tests"].loc["Fisher's exact test", "p"], expected["fisher"])
    close(tables["effect_size"].loc["Cramér's V"], expected["v"])
    close(tables["expected"], expected["expected"])
    close(tables["residuals"], expected["residuals"])
    close(tables["row_shares"].iloc[:-1, :-1], expected["rows"])
    close(tables["column_shares"].iloc[:-1, :-1], expected["columns"])
    close(tables["joint_shares"], expected["joint"])


def test_two_by_two():
    tables, expected = gmdesk.run("contingency", FRAME, columns="big", group="sex").tables, R["two_by_two"]
    close(tables["tests"].loc["Chi-squared with Yates' correction"], expected["yates"])
    effects = tables["effect_size"]
    close(effects.loc["Odds ratio (conditional)"], expected["conditional"])
    close(effects.loc["Odds ratio (conditional)"], expected["fisher_odds"], rtol=2e-3)  # R's roots stop early
    close(effects.loc["Odds ratio (sample)"], expected["sample"])
    close(effects.loc["Ratio of proportions"], expected["ratio"])
    close(effects.loc["Difference of proportions"], expected["difference"])


def test_many_traits_against_one_group():
    result = gmdesk.run("contingency", FRAME, columns=["site", "old", "big"], group="sex")
    close(result.tables["variables"]["p (Holm)"], R["many"])


def test_counts_may_be_cases_a_table_weighted_rows_or_typed():
    table = pd.crosstab(FRAME.site, FRAME.big)
    results = [
        gmdesk.run("contingency", table, columns=["big", "small"], table=True),
        gmdesk.run("contingency", table.stack().rename("n").reset_index(), columns=["site", "big"], weights="n"),
        gmdesk.run("contingency", counts=[*table.to_numpy().tolist(), [0, 0]]),
    ]
    for result in results:
        close(result.tables["tests"].loc["Chi-squared"], R["site_by_big"]["chi_squared"])
    assert "left out" in results[-1].notes[0]


@pytest.mark.parametrize("case", R["fisher"], ids=lambda case: str(np.shape(case["table"])))
def test_fisher_is_exact(case):
    close(gmdesk.run("contingency", counts=case["table"]).tables["tests"].loc["Fisher's exact test", "p"], case["p"])


def test_fisher_is_simulated_in_a_large_table_and_says_so():
    tests = gmdesk.run("contingency", counts=R["fisher_large"]["table"], permutations=99_999).tables["tests"]
    close(tests.loc["Fisher's exact test, simulated", "p"], R["fisher_large"]["p"], atol=0.005)  # 3 SEs


def test_an_empty_cell_gives_an_open_interval_and_fisher_leads():
    result = gmdesk.run("contingency", counts="5 0; 1 4")
    estimate, lower, upper = result.tables["effect_size"].loc["Odds ratio (conditional)"]
    assert estimate == upper == np.inf > lower > 1
    assert "Fisher's exact test, p = 0.048" in result.findings[0]


def test_mcnemar():
    tables, expected = gmdesk.run("contingency", counts="30 13; 4 21", paired=True).tables, R["mcnemar"]
    close(tables["tests"]["p"].iloc[0], expected["exact"])
    close(tables["tests"].iloc[1:], [expected["plain"], expected["corrected"]])
    close(tables["effect_size"].loc["Odds ratio (paired)"], expected["odds"])
    close(gmdesk.run("contingency", counts="20 9 4; 3 15 7; 1 2 11", paired=True).tables["tests"], expected["bowker"])


def test_paired_columns_are_matched_by_the_names_of_their_categories():
    sides = pd.DataFrame({"left": ["yes"] * 6, "right": ["no"] * 5 + ["yes"]})
    assert gmdesk.run("contingency", sides, columns=["left", "right"], paired=True).values["p"] == pytest.approx(1 / 16)


@pytest.mark.parametrize(
    ("counts", "complaint"),
    [
        ("1 2; 3", "equal length"),
        ("1.5 2; 3 4", "whole numbers"),
        ("3 4", "two categories"),
        ("1,200 2; 3 4", "two ways"),
    ],
)
def test_bad_typed_counts_are_refused(counts, complaint):
    with pytest.raises(gmdesk.InputError, match=complaint):
        gmdesk.run("contingency", counts=counts)


def test_goodness_of_fit():
    tables, expected = gmdesk.run("goodness-of-fit", FRAME, columns="site", expected=[1, 1, 2]).tables, R["goodness"]
    close(tables["tests"].iloc[:2], [expected["chi_squared"], expected["g"]])
    close(tables["tests"].loc["Exact multinomial test", "p"], expected["exact"])
    close(tables["categories"]["Adjusted residual"], expected["residuals"])
    close(tables["effect_size"], expected["w"])
    close(gmdesk.run("goodness-of-fit", counts=[7, 2], expected=[1, 3]).values["p"], expected["binomial"])


def test_a_simulated_multinomial_test_approaches_chi_squared_and_fitting_costs_a_degree_of_freedom():
    counts = [1030, 980, 1010, 950, 1040]
    p = gmdesk.run("goodness-of-fit", counts=counts).tables["tests"]["p"]
    close(p["Exact multinomial test, simulated"], p["Chi-squared"], atol=0.015)  # 3 SEs
    assert gmdesk.run("goodness-of-fit", counts=counts, fitted=1).values["df"] == 3


def test_the_dialog_counts_the_selected_columns_whatever_their_type():
    sheet = skeletons()
    selected = [sheet.column("age"), sheet.column("sex")]
    values = starting_values(analysis_class("contingency"), sheet, selected, {})
    assert (values["columns"], values["group"]) == (("age", "sex"), None)
    assert starting_values(analysis_class("contingency"), sheet, [], {})["columns"] == ("sex", "site")


def plan(**options):
    return gmdesk.run("power", **options).tables["plan"].iloc[0]


@pytest.mark.parametrize("test", ["two-sample", "one-sample", "paired"])
def test_the_power_of_t_tests(test):
    power, one_sided, n, effect = R["power"][test.replace("-", ".")]
    close(plan(test=test, find="power", n=17, effect=0.6)["Power"], power)
    close(plan(test=test, find="power", n=17, effect=0.6, one_sided=True, alpha=0.01)["Power"], one_sided)
    close(plan(test=test, effect=0.6, power=0.9)[["n", "Unrounded n"]], [np.ceil(n), n])
    close(plan(test=test, find="effect", n=17, power=0.9)["Effect size"], effect)


def test_the_power_of_unequal_samples_anova_and_correlation():
    close(plan(find="power", n=20, ratio=2.5, effect=0.5)["Power"], R["power_unequal"])
    anova = {"test": "anova", "groups": 4, "effect": 0.4}
    close([plan(find="power", n=12, **anova)["Power"], plan(**anova)["Unrounded n"]], R["power_anova"])
    cases = ((6, 0.8, False), (40, 0.3, False), (40, 0.3, True), (83, 0.3, False), (84, 0.3, False))
    found = [plan(test="correlation", find="power", n=n, effect=r, one_sided=side)["Power"] for n, r, side in cases]
    close(found, R["power_r"])
    assert found[3] < 0.8 < found[4]
    assert plan(test="correlation", effect=0.3)["n"] == 84


def test_randomising_is_even_within_blocks_and_over_all_and_reaches_the_sheet():
    analysis = analysis_class("randomize").configured({"names": "x, y, control, z, w", "blocks": "site"})
    (new,) = compute(analysis, skeletons()).report.new_columns
    assigned = send_to_sheet(skeletons(), new).column("assigned group")
    table = pd.crosstab(FRAME.site.to_numpy(), np.array(assigned.cells()))
    assert assigned.groups.names == ("x", "y", "control", "z", "w")
    assert sorted(table.sum()) == [12, 13, 13, 13, 13]
    assert np.ptp(table.to_numpy(), axis=1).max() == 1


def test_every_assignment_is_equally_likely():
    found = pd.Series("".join(gmdesk.run("randomize", n=3, seed=s).tables["assignment"]["Group"]) for s in range(600))
    assert len(found.value_counts()) == 6
    assert found.value_counts().between(70, 130).all()  # 100 each, with an SD of 9


def test_what_was_typed_uses_no_rows_of_an_open_sheet():
    assert gmdesk.run("contingency", FRAME, columns=["sex", "gone"], counts="3 4; 5 6").rows_used == 0
    assert gmdesk.run("power", FRAME).rows_used == 0
    assert gmdesk.run("randomize", FRAME).rows_used == 64


@pytest.mark.parametrize("analysis", ["contingency", "goodness-of-fit"])
def test_a_table_of_counts_is_not_mistaken_for_categories(analysis):
    with pytest.raises(gmdesk.InputError, match="if they are counts"):
        gmdesk.run(analysis, pd.DataFrame({"a": [12, 7], "b": [5, 9]}), columns=["a", "b"])
