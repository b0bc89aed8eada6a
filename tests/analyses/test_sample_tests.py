"""The tests of one and two samples against R (reference/sample_tests.R) and the course examples."""

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk.numerics.ranks import mann_whitney, signed_ranks
from tests.support import close, example, reference, skeletons

R = reference("sample_tests")
every_side = pytest.mark.parametrize("side", ["two-sided", "less", "greater"])
SKULL_PAIR = ["maximum_breadth", "basibregmatic_height"]


def of(key, side):
    return R[key][side.replace("-", ".")]


def table(analysis, data=None, key="test", **options):
    """With the open end of an interval blank, as JSON has it."""
    found = gmdesk.run(analysis, skeletons() if data is None else data, **options).tables[key]
    return found.replace([np.inf, -np.inf], np.nan)


def sleep():
    return pd.DataFrame({"extra": R["sleep_data"], "drug": ["a"] * 10 + ["b"] * 10, "person": [*range(10)] * 2})


@every_side
def test_t_of_one_sample_and_of_pairs(side):
    close(table("t-one-sample", columns="head", mu=44, alternative=side), of("one", side))
    close(table("t-paired", columns=["tibia", "humerus"], mu=52, alternative=side), of("paired", side))


def test_their_effect_sizes():
    close(table("t-one-sample", key="effect_size", columns="head", mu=44), R["one_d"])
    close(table("t-paired", key="effect_size", columns=["tibia", "humerus"], mu=52), R["paired_d"])


def test_one_sample_t_of_the_course():
    data = pd.DataFrame({"x": [-4.4, -0.3, 7.6, 2.7, 4.4, -0.2, 1.5, 0.3, 3.0, 0.0, 0.2]})
    test, interval = table("t-one-sample", data, columns="x"), table("mean-interval", data, "t", columns="x")
    assert test[["Mean", "t"]].round(3).to_numpy().tolist() == [[1.345, 1.445]]
    assert round(test["p"].item(), 5) == 0.17906
    assert (round(interval["SE"].item(), 3), round(interval["Critical value"].item(), 2)) == (0.931, 2.23)


def test_groups_against_one_value_are_adjusted():
    close(table("t-one-sample", columns="head", group="site", mu=44)["p (Holm)"], R["one_holm"])


def test_each_two_columns_use_their_own_complete_pairs():
    result = gmdesk.run("t-paired", skeletons(), columns=["tibia", "humerus", "head", "age"], mu=52)
    close(result.tables["test"].drop(columns="p (Holm)"), [R["paired"]["two.sided"], R["paired_second"]])
    assert result.left_out == {"the pair is incomplete": ["s40"]}


def test_pairs_in_rows_are_matched_by_individual_and_not_by_order():
    data = sleep().drop(index=0).sample(frac=1, random_state=1)
    result = gmdesk.run("t-paired", data, columns="extra", group="drug", levels=["a", "b"], block="person")
    close(result.tables["test"], R["sleep_t"])
    assert result.rows_used == 18


@pytest.mark.parametrize(
    ("analysis", "data", "options", "said"),
    [
        ("t-paired", sleep(), {"group": "drug"}, "column of individuals"),
        ("wilcoxon", sleep(), {"group": "drug"}, "--no-paired"),
        (
            "t-paired",
            pd.concat([sleep(), sleep()[:1]], ignore_index=True),
            {"group": "drug", "block": "person"},
            "several rows",
        ),
        (
            "t-paired",
            pd.DataFrame({"a": [0.3, 1.2, 2.4], "b": [0.2, 1.1, 2.3]}),
            {"columns": ["a", "b"]},
            "same in every",
        ),
        ("sign-test", pd.DataFrame({"extra": [2, 2, 2]}), {"mu": 2}, "nothing to test"),
        ("proportion", sleep(), {}, "holds measurements"),
        ("proportion", sleep(), {"columns": "drug", "share": 0.3}, "name the category"),
        ("mann-whitney", sleep(), {"group": "person"}, "--levels"),
    ],
)
def test_what_cannot_be_tested_is_explained(analysis, data, options, said):
    with pytest.raises(gmdesk.InputError, match=said):
        gmdesk.run(analysis, data, **{"columns": "extra", **options})


def test_t_from_a_summary():
    given = dict(zip(("n1", "mean1", "sd1", "n2", "mean2", "sd2"), R["summary"]["given"], strict=True))
    for key in ("welch", "student"):
        close(gmdesk.run("t-from-summary", **given).tables[key], R["summary"][key])
    close(gmdesk.run("t-from-summary", **dict(list(given.items())[:3]), mu=430).tables["test"], R["summary"]["one"])
    with pytest.raises(gmdesk.InputError, match="needs all of"):
        gmdesk.run("t-from-summary", **{**given, "sd2": None})


@pytest.mark.parametrize(
    ("case", "options"),
    [
        ("one", {"mu": 440}),
        ("known", {"mu": 440, "sd": 20}),
        ("two", {"group": "sex"}),
        ("two_known", {"group": "sex", "sd": [18, 25], "mu": -10}),
    ],
)
def test_z(case, options):
    close(table("z-test", columns="femur", **options), R["z"][case])


def test_intervals_of_a_mean():
    tables = gmdesk.run("mean-interval", skeletons(), columns="head", confidence=0.9, sd=3).tables
    for key, expected in R["interval"].items():
        close(tables[key][["CI lower", "CI upper"]], expected)


@every_side
def test_typed_proportions(side):
    for successes, trials, share, *expected in of("binomial", side):
        found = gmdesk.run("proportion", successes=successes, trials=trials, share=share, alternative=side)
        close(found.tables["proportions"][["CI lower", "CI upper", "p"]], expected)


def test_proportions_by_group():
    found = table("proportion", key="proportions", columns="sex", category="F", group="site", share=0.5)
    close(found[["Share", "CI lower", "CI upper", "p"]], R["by_site"])


def test_each_trait_is_counted_where_it_was_scored():
    traits = pd.DataFrame({"a": [1, 0, None, 1], "b": [0, None, None, 0]})
    found = table("proportion", traits, "proportions", columns=["a", "b"], category="1")
    assert found[["Count", "n"]].to_numpy().tolist() == [[2, 3], [0, 2]]


@every_side
def test_mann_whitney(side):
    expected, shown = of("mann", side), ["Shift", "CI lower", "CI upper", "U", "p"]
    close(table("mann-whitney", columns="tibia", group="sex", alternative=side)[shown], expected["untied"])
    for case, levels in (("tied", ["F", "M"]), ("reversed", ["M", "F"])):
        close(table("mann-whitney", columns="age", group="sex", levels=levels, alternative=side)["p"], expected[case])
    # For large samples R searches for the estimate, and stops anywhere between the two middle differences.
    data = pd.DataFrame({"a": skeletons().column("femur").values - 85, "b": skeletons().column("tibia").values})
    close(table("mann-whitney", data, columns=["a", "b"], alternative=side)[shown[1:]], expected["large"][1:])
    found = table("mann-whitney", example("egyptian-skulls"), columns=SKULL_PAIR, alternative=side)
    close(found[shown], expected["large_tied"], atol=1e-10)


@every_side
def test_wilcoxon(side):
    expected, shown = of("signed", side), ["Pseudomedian", "CI lower", "CI upper", "V", "p"]
    skulls = example("egyptian-skulls")
    close(table("wilcoxon", columns="femur", where="sex == 'F'", mu=425, alternative=side)[shown], expected["untied"])
    close(table("wilcoxon", skulls, columns=SKULL_PAIR, rows="1-30", alternative=side)["p"], expected["tied"])
    close(table("wilcoxon", columns=["tibia", "humerus"], mu=52, alternative=side)[shown], expected["large"])
    close(table("wilcoxon", skulls, columns=SKULL_PAIR, alternative=side)[["V", "p"]], expected["large_tied"])


def test_binary_rounding_breaks_no_ties():
    close(table("wilcoxon", sleep(), columns="extra", group="drug", block="person")["p"], R["sleep"])
    whole = pd.DataFrame({"a": [1813, 1702, 1656, 1905, 1777, 1741], "b": [1812, 1703, 1655, 1902, 1780, 1738]})
    ours, theirs = (table("wilcoxon", data, columns=["a", "b"])[["V", "p"]] for data in (whole / 10, whole))
    assert ours.equals(theirs)


@pytest.mark.parametrize("decimals", [0, 1, 12])
def test_the_estimates_of_large_samples_are_the_medians_of_all_pairs(decimals):
    a, b = np.random.default_rng(1).lognormal(size=(2, 600)).round(decimals)
    close(mann_whitney(a + 1, b[:400], 0.95, "two-sided").estimate, np.median(a[:, None] + 1 - b[:400]))
    close(signed_ranks(a, a, 0.95, "two-sided").estimate, np.median((a[:, None] + a)[np.triu_indices(600)]) / 2)


def test_too_few_values_get_no_interval_that_they_cannot_support():
    result = gmdesk.run("mann-whitney", pd.DataFrame({"a": [1, 2, 3], "b": [4, 5, 6]}), columns=["a", "b"])
    assert (result.values["lower"], result.values["upper"], result.values["p"]) == (-np.inf, np.inf, 0.1)
    assert result.tables["effect_size"][["Rank-biserial r", "First larger"]].to_numpy().tolist() == [[-1, 0]]
    assert "too few values" in result.notes[0]


@every_side
def test_signs(side):
    close(table("sign-test", columns="age", mu=30, alternative=side)["p"], of("sign", side))


def test_the_interval_of_a_median():
    close(table("sign-test", columns="age", mu=30)[["Median", "CI lower", "CI upper"]], R["median"])


@pytest.mark.parametrize(("side", "in_r"), [("two-sided", "two.sided"), ("less", "greater"), ("greater", "less")])
def test_kolmogorov_smirnov(side, in_r):
    """R names the side by the distribution function, which is greater where the values are less."""
    for case, column in (("untied", "tibia"), ("tied", "age")):
        close(table("ks-test", columns=column, group="sex", alternative=side)[["D", "p"]], R["ks"][in_r][case])
    found = table("ks-test", example("egyptian-skulls"), columns=SKULL_PAIR, alternative=side, exact=True)
    close(found[["D", "p"]], R["ks"][in_r]["forced"])


def test_kolmogorov_smirnov_of_large_samples():
    close(table("ks-test", example("egyptian-skulls"), columns=SKULL_PAIR)[["D", "p"]], R["ks_large"])


@every_side
def test_the_ratio_of_two_variances(side):
    close(table("variance-test", key="f", columns="tibia", group="sex", alternative=side), of("f", side))


def test_the_variances_of_several_samples():
    for centre, expected in R["levene"].items():
        close(table("variance-test", key="levene", columns="head", group="site", centre=centre), expected)
    close(table("variance-test", key="bartlett", columns="head", group="site"), R["bartlett"])
    close(table("variance-test", key="samples", columns="femur", group="sex").iloc[0, -3:], R["sd"])


def test_a_rank_sum_keeps_its_half_in_the_sentence():
    first, second = np.arange(61.0), np.arange(61.0)  # each of 61 x 61 pairs counts a half, on average
    result = gmdesk.run("mann-whitney", pd.DataFrame({"a": first, "b": second}), columns=["a", "b"])
    assert "U = 1860.5," in result.findings[0]
