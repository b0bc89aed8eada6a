"""Permutation tests and the bootstrap against R (reference/sample_tests.R), the course, and their nominal level."""

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk.numerics.bootstrap import Bootstrapped
from gmdesk.numerics.rearrangements import independent_null, paired_null
from gmdesk.numerics.resampled_samples import bootstrap_t
from tests.support import close, reference, skeletons

R = reference("sample_tests")
STATISTICS = ["mean", "median", "variance"]


def ages(second):
    age = skeletons().column("age").values
    return pd.DataFrame({"x": pd.Series(age[:8]), "y": pd.Series(age[8 : 8 + second])})


def sides(data, **options):
    run = (
        gmdesk.run("permutation-test", data, columns=["x", "y"], alternative=side, **options)
        for side in ("two-sided", "less", "greater")
    )
    return [result.values["p"] for result in run]


def test_the_permutation_test_of_the_course():
    data = pd.DataFrame(
        {"A": [-1, -10, 11, 2, 7, -2, -14, -2, 8, 3, 12, 0], "B": [-3, -2, 10, 4, -2, 1, 9, -2, 0, -1, 13, -7]}
    )
    result = gmdesk.run("permutation-test", data, columns=["A", "B"])
    assert (round(result.values["p"], 7), result.values["arrangements"]) == (0.8853195, 2_704_156)
    assert result.tables["samples"][["Mean", "SD"]].round(4).to_numpy().tolist() == [[1.1667, 7.8605], [1.6667, 6.0653]]


@pytest.mark.parametrize("statistic", STATISTICS)
@pytest.mark.parametrize("offset", [0, 1e4])
def test_exact_p_values_count_ties_even_in_decimals(statistic, offset):
    options = {"statistic": statistic, "centre": False}
    close(sides(ages(6) / 10 + offset, **options), list(R["permutation"][statistic].values()))
    close(sides(ages(8) / 10 + offset, **options, paired=True), list(R["permutation_paired"][statistic].values()))


def test_variances_are_compared_around_each_samples_median():
    close(sides(ages(6) / 10 + np.array([0, 500]), statistic="variance"), list(R["permutation_centred"].values()))


def within_sampling_error(p, expected, draws):
    return abs(p - expected) < 4 * np.sqrt(expected * (1 - expected) / draws)


@pytest.mark.parametrize("statistic", STATISTICS)
def test_random_draws_approach_the_exact_p(statistic):
    for null, key, second in ((independent_null, "permutation", 6), (paired_null, "permutation_paired", 8)):
        x, y = (column.dropna().to_numpy() for _, column in ages(second).items())
        drawn = null(x, y, statistic, 49_999, 0, 1)
        assert not drawn.exact
        assert within_sampling_error(drawn.p("less"), R[key][statistic]["less"], 49_999)


def test_a_large_sample_gets_random_permutations_that_follow_the_seed():
    def p(data, **options):
        return gmdesk.run(
            "permutation-test", data, columns="age", group="site", levels=["Alba", "Cres"], **options
        ).values["p"]

    assert within_sampling_error(p(skeletons()), R["permutation_large"], 9999)
    assert p(skeletons()) == p(skeletons().take(np.arange(64)[::-1])) != p(skeletons(), seed=2)


def test_intervals_from_rs_own_resamples():
    case = R["boot"]
    ours = Bootstrapped(case["observed"], np.array(case["values"]), 0, (np.array(case["left_out"]),))
    close(ours.percentile(0.9), case["intervals"][2:])
    # Between two neighbouring resamples boot interpolates on the normal scale, and gmdesk linearly.
    close(ours.bca(0.9), case["intervals"][:2], rtol=1e-3)


def test_the_bootstrap_of_one_sample():
    tables = gmdesk.run("bootstrap", skeletons(), columns="age", statistic="sd", resamples=99_999).tables
    *expected, se = R["boot_sd"]
    # Two runs of 100,000 resamples place a limit to about 0.02 SE.
    close(tables["intervals"].drop(columns="n"), expected, atol=0.08 * se)
    close(tables["errors"]["Bootstrap SE"], se, rtol=0.015)
    close(tables["errors"][["Jackknife bias", "Jackknife SE"]], R["boot"]["jackknife"])


def test_the_bootstrap_of_two_samples():
    tables = gmdesk.run("bootstrap", skeletons(), columns="age", group="sex", mu=5, resamples=99_999).tables
    *expected, se = R["boot_difference"]
    close(tables["difference"], expected, atol=0.08 * se)
    close(tables["test"]["t"], R["boot_test"][0])
    assert within_sampling_error(tables["test"]["p"].item(), R["boot_test"][1], 50_000)


@pytest.mark.parametrize("statistic", R["boot_statistics"])
def test_each_statistic(statistic):
    result = gmdesk.run("bootstrap", skeletons(), columns="age", statistic=statistic, resamples=99)
    close(result.values["estimate"], R["boot_statistics"][statistic])


def centred(values):
    return values - np.median(values)


# Each takes a generator and a seed, and tests a null hypothesis that is true.
TRUE_NULLS = {
    "mean": lambda g, seed: independent_null(g.lognormal(size=8), g.lognormal(size=14), "mean", 199, 0, seed),
    "median": lambda g, seed: independent_null(g.normal(size=14), g.normal(size=20), "median", 199, 0, seed),
    "variance": lambda g, seed: independent_null(
        centred(g.normal(size=15)), centred(g.normal(5, size=20)), "variance", 199, 0, seed
    ),
    "paired mean": lambda g, seed: paired_null(*g.lognormal(size=(2, 15)), "mean", 199, 0, seed),
    "paired median": lambda g, seed: paired_null(*g.normal(size=(2, 30)), "median", 199, 0, seed),
    "paired variance": lambda g, seed: paired_null(*map(centred, g.normal(size=(2, 20))), "variance", 199, 0, seed),
    "bootstrap, unequal variances": lambda g, seed: bootstrap_t([g.normal(0, 4, 12), g.normal(0, 1, 30)], 0, 199, seed),
    "bootstrap, one sample": lambda g, seed: bootstrap_t([g.normal(3, 1, 20)], 3, 199, seed),
}


@pytest.mark.parametrize("test", TRUE_NULLS)
def test_a_true_null_is_rejected_about_one_time_in_twenty(test):
    generator = np.random.default_rng(1)
    rejected = np.mean([TRUE_NULLS[test](generator, seed).p("two-sided") <= 0.05 for seed in range(2000)])
    print(f"{test}: {rejected:.2%}")
    assert 0.035 <= rejected <= 0.065  # three standard errors


@pytest.mark.parametrize("n", [6, 10, 20])
def test_the_variance_test_warns_where_skew_makes_it_too_eager(n):
    samples = np.random.default_rng(1).lognormal(size=(2000, 2, n))
    nulls = (independent_null(*map(centred, own), "variance", 199, 0, seed) for seed, own in enumerate(samples))
    rejected = np.mean([null.p("two-sided") <= 0.05 for null in nulls])
    print(f"variance, log-normal samples of {n}: {rejected:.2%}")
    data = pd.DataFrame(samples[0].T, columns=["x", "y"])
    notes = gmdesk.run("permutation-test", data, columns=["x", "y"], statistic="variance").notes
    assert rejected <= 0.065 or "somewhat too small" in notes[0]
