"""Intervals of effect sizes, one-sided tests and bands against R (reference/intervals.R), and their coverage."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import gmdesk
from gmdesk.core.errors import InputError
from gmdesk.core.marks import Polygons
from gmdesk.numerics.rank_anova import friedman, kruskal_wallis
from gmdesk.numerics.ranks import mann_whitney, signed_ranks
from tests.analyses.test_describing_against_r import marks, report
from tests.support import close, example, reference, skeletons

R = reference("intervals")
LIMITS = ["CI lower", "CI upper"]


def tables(analysis, data=None, **options):
    return gmdesk.run(analysis, skeletons() if data is None else data, **options).tables


def test_rank_biserial_r():
    shown = ["Rank-biserial r", *LIMITS]
    close(tables("mann-whitney", columns="age", group="sex")["effect_size"][shown], R["independent"])
    close(tables("wilcoxon", columns="age", mu=40)["effect_size"][shown], R["signed"])
    r, lower, upper = R["independent"]  # Dunn's pairs are the later against the earlier
    close(tables("kruskal-wallis", columns="age", group="sex")["effect_size"][shown], [-r, -upper, -lower])


def test_a_one_sided_finding_denies_no_difference_the_other_way():
    options = {"columns": ["femur", "tibia"], "group": "sex", "alternative": "greater"}
    assert "differ in the tested direction in" in report("t-test", skeletons(), **options).findings[0].template


def test_epsilon_squared_and_kendalls_w():
    close(tables("kruskal-wallis", columns="femur", group="sex", confidence=0.9)["test"][["ε²", *LIMITS]], R["epsilon"])
    options = {"columns": ["maximum_breadth", "basibregmatic_height"], "rows": "1-40", "confidence": 0.9}
    found = tables("anova-blocks", example("egyptian-skulls"), **options)
    close(found["friedman"][["Kendall's W", *LIMITS]], R["kendall_w"])


def test_ranks_in_perfect_order_keep_an_interval():
    values = np.arange(1.0, 7)
    for lower, upper in (
        mann_whitney(values + 9, values, 0.95, "two-sided").r_limits,
        signed_ranks(values, values, 0.95, "two-sided").r_limits,
        friedman(values[:, None] + np.arange(3)).interval(0.95),
    ):
        assert 0 < lower < 0.8
        close(upper, 1)


@pytest.mark.parametrize("n", [8, 40])
@pytest.mark.parametrize("shift", [0, 0.5, 1.5])
def test_rank_intervals_cover_the_true_effect(n, shift):
    """Of normal samples whose means are `shift` apart. A mean rank follows from the chances of being larger."""
    means = shift * np.arange(3)
    larger = special.ndtr((means[:, None] - means) / np.sqrt(2))
    truths = {
        "independent r": 2 * larger[1, 0] - 1,
        "signed r": 2 * special.ndtr(shift * np.sqrt(2)) - 1,
        "epsilon squared": 12 * larger.mean(axis=1).var(),
        "W": larger.sum(axis=1).var() * 12 / 8,
    }
    limits = [
        (
            mann_whitney(own[1], own[0], 0.95, "two-sided", exact=False).r_limits,
            signed_ranks(own[1], own[1], 0.95, "two-sided", exact=False).r_limits,
            kruskal_wallis(list(own)).interval(0.95),
            friedman(own.T).interval(0.95),
        )
        for own in np.random.default_rng(1).normal(means[:, None], size=(300, 3, n))
    ]
    for (name, truth), (lower, upper) in zip(truths.items(), np.transpose(limits, (1, 2, 0)), strict=True):
        covered = 1 - np.mean((truth < lower) | (truth > upper))
        print(f"{name}: {covered:.1%}")
        assert covered >= 0.91  # three standard errors


@pytest.mark.parametrize(
    ("case", "options"), [("one", {"mu": 440}), ("known", {"mu": 440, "sd": [20]}), ("two", {"group": "sex"})]
)
def test_the_z_tests_d(case, options):
    close(tables("z-test", columns="femur", **options)["effect_size"], R["z"][case])


@pytest.mark.parametrize("side", ["less", "greater"])
def test_one_sided_correlations(side):
    def pairs(columns=("head", "age"), **options):
        return tables("correlation", columns=list(columns), alternative=side, **options)["pairs"]

    expected = R["correlation"][side]
    for method, p in expected["p"].items():
        close(pairs(method=method)["p"], p)
    for method, p in expected["exact"].items():
        close(pairs(("femur", "tibia"), method=method, rows="1-8")["p"], p)
    close(pairs()[LIMITS], expected["interval"])
    close(pairs(given=["femur"])["p"], expected["partial"])


@pytest.mark.parametrize("side", ["less", "greater"])
def test_fishers_one_sided_test(side):
    result, expected = gmdesk.run("contingency", skeletons(), counts="12 5; 4 9", alternative=side), R["fisher"][side]
    close(result.values["p"], expected["p"])
    limits = [0, expected["limit"]] if side == "less" else [expected["limit"], np.inf]
    close(result.tables["effect_size"][LIMITS].iloc[1], limits)
    with pytest.raises(InputError, match="2 × 2"):
        tables("contingency", counts="1 2 3; 4 5 6", alternative=side)


def test_the_paired_bootstrap():
    options = {"columns": ["tibia", "humerus"], "paired": True, "resamples": 99_999}
    *expected, se = R["paired"]
    close(tables("bootstrap", statistic="sd", **options)["difference"], expected, atol=0.08 * se)
    expected = R["paired_test"]
    test = tables("bootstrap", mu=expected["mu"], **options)["test"]
    close(test["t"], expected["t"])
    close(test["p"], expected["p"], atol=4 * np.sqrt(expected["p"] * (1 - expected["p"]) / 50_000))


def test_pairs_in_rows_are_resampled_like_pairs_side_by_side():
    wide = pd.DataFrame({name: skeletons().column(name).values for name in ("head", "age", "femur", "tibia")})
    long = wide[["head", "age"]].reset_index().melt("index").sample(frac=1, random_state=1)
    options = {"columns": "value", "group": "variable", "levels": ["head", "age"], "block": "index"}
    side_by_side = tables("bootstrap", wide, columns=list(wide), paired=True)["difference"]
    close(tables("bootstrap", long, paired=True, **options)["difference"], side_by_side.iloc[0])


def test_the_bands_of_qq_and_ecdf_plots():
    (band,) = marks(report("qq", skeletons(), columns="femur", rows="1-8").plots[0], Polygons)
    close(band.rings[0][:, 1], R["qq_band"])
    (band,) = marks(report("ecdf", skeletons(), columns="age", band=True, confidence=0.9).plots[0], Polygons)
    close(band.rings[0][::2, 1], R["ecdf_band"])


@pytest.mark.parametrize("analysis", ["normality", "outliers"])
def test_a_p_that_rests_on_a_tie_is_disowned(analysis):
    notes = gmdesk.run(analysis, pd.DataFrame({"femur": [455, 455, 456]}), columns="femur").notes
    assert notes[0].startswith("Do not rely on the p of 'femur'")


@pytest.mark.parametrize("analysis", ["t-test", "z-test", "mann-whitney", "ks-test", "permutation-test", "bootstrap"])
def test_a_group_code_does_not_read_as_a_quantity(analysis):
    data = pd.DataFrame({"femur": [455, 461, 448, 430, 441, 437], "sex": [1, 1, 1, 2, 2, 2]})
    values = gmdesk.run(analysis, data, columns="femur", group="sex").values
    assert (values["first"], values["second"]) == ("sex 1", "sex 2")
