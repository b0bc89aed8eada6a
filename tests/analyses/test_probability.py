"""Distributions, fits and posteriors against R (reference/probability.R) and the course examples."""

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.core.sheet import Sheet
from gmdesk.project.edits import send_to_sheet
from gmdesk.project.result import compute
from tests.support import close, reference, skeletons

R = reference("probability")
FEMALE_HEADS = {"columns": "head", "where": "sex == 'F'"}


@pytest.mark.parametrize("name", R["laws"])
def test_densities_tails_and_quantiles(name):
    law = R["laws"][name]
    tables = gmdesk.run(
        "distribution", distribution=name, values=law["x"], probabilities=R["areas"], **law["options"]
    ).tables
    # Each to 8 digits of its own, however far out in a tail.
    close(tables["values"].iloc[:, 1:4], law["values"], atol=1e-300)
    close(tables["quantiles"].iloc[:, 1:3], law["quantiles"], atol=1e-300)


@pytest.mark.parametrize("name", [*R["laws"], "categorical"])
def test_random_samples_follow_their_distribution(name):
    options = {"distribution": name, **R["laws"].get(name, {"options": {}})["options"]}
    tables = gmdesk.run("random-sample", n=40_000, **options).tables
    drawn, row = tables["values"].iloc[:, 0], tables["columns"].iloc[0]
    close(row["Mean"], row["Population mean"], atol=4 * row["Population SD"] / 200)
    close(row["SD"], row["Population SD"], rtol=0.05)
    at = drawn.quantile([0.1, 0.5, 0.9], interpolation="lower")
    expected = gmdesk.run("distribution", values=at.tolist(), **options).tables["values"]["P(X ≤ x)"]
    close([(drawn <= x).mean() for x in at], expected, atol=0.01)  # 4 SEs


def test_a_random_sample_fills_an_empty_sheet():
    options = {"distribution": "multivariate-normal", "means": [10, 20], "covariance": "4 -3; -3 9", "n": 20_000}
    (new,) = compute(analysis_class("random-sample").configured(options), Sheet.of("Empty")).report.new_columns
    values = np.array([column.values for column in send_to_sheet(Sheet.of("Empty"), new).columns])
    close(values.mean(axis=1), [10, 20], atol=0.1)
    close(np.cov(values), [[4, -3], [-3, 9]], rtol=0.05)


@pytest.mark.parametrize(("sds", "area"), [(1, 0.682689492137), (2, 0.954499736104), (3, 0.997300203937)])
def test_normal_areas_of_the_course(sds, area):
    assert round(gmdesk.run("distribution", values=[-sds, sds]).values["probability"], 12) == area
    outside = gmdesk.run("distribution", mean=170, sd=7, values=170 + 7 * sds, area="outside")
    assert round(1 - outside.values["probability"], 12) == area


def test_the_critical_t_of_the_course():
    result = gmdesk.run("distribution", distribution="t", df=10, probabilities=0.05, area="outside")
    assert round(result.values["upper"], 2) == 2.23


def test_the_ends_belong_to_a_discrete_area():
    def area(**options):
        return gmdesk.run("distribution", distribution="categorical", shares=[1, 2, 3, 4], **options).values

    found = [area(values=2), area(values=2, area="above"), area(values=[2, 3]), area(values=[1, 3], area="outside")]
    close([each["probability"] for each in found], [0.3, 0.9, 0.5, 0.8])
    # The rejection region of 10 tosses at 5% is 0, 1, 9 and 10 heads.
    region = gmdesk.run("distribution", distribution="binomial", probabilities=0.05, area="outside").values
    close([region["lower"], region["upper"], region["probability"]], [1, 9, 22 / 1024])


def test_mahalanobis_distances():
    normal = {"distribution": "multivariate-normal"}
    course = gmdesk.run("distribution", covariance="1 0; 0 5", points="0 1; 1 0; 1 1", **normal).tables["points"]
    assert course["Mahalanobis distance"].round(10).tolist() == [0.4472135955, 1, 1.0954451150]
    options = {"means": [1, 2, 3], "covariance": "4 1 -1; 1 3 0,5; -1 0,5 2", "points": [[0, 0, 0], [3, 1, 5]]}
    points = gmdesk.run("distribution", **normal, **options).tables["points"]
    close(points[["Mahalanobis distance", "Density", "Share further out"]], R["multivariate"])
    with pytest.raises(gmdesk.InputError, match="positive definite"):
        gmdesk.run("distribution", covariance="1 2; 2 1", **normal)


@pytest.mark.parametrize("name", ["normal", "log-normal", "gamma"])
def test_fits_to_measurements(name):
    options = FEMALE_HEADS if name == "normal" else {"columns": "age"}
    tables = gmdesk.run("fit-distribution", skeletons(), distribution=name, **options).tables
    close(tables["parameters"][["Estimate", "SE"]], R[name]["parameters"])
    close(
        tables["comparison"].set_index("Distribution").loc[name.capitalize(), ["Log-likelihood", "AIC"]], R[name]["fit"]
    )
    if name == "normal":
        close(tables["parameters"][["CI lower", "CI upper"]], [R[name]["mean_interval"], R[name]["sd_interval"]])
        close(tables["variance"].iloc[0, 1:], R[name]["variance"])
    if name == "gamma":
        close(tables["parameters"][["Estimate", "SE"]], R[name]["fitdistr"], rtol=2e-3)  # optim stops early


def test_a_gamma_fit_of_values_that_hardly_vary_is_the_normal_fit():
    frame = pd.DataFrame({"x": 1e4 + np.array([-1, 0, 0, 1.0])})
    aic = gmdesk.run("fit-distribution", frame, columns="x", distribution="gamma").tables["comparison"]["AIC"]
    close(aic, [aic.iloc[0]] * 3, rtol=1e-5)


def test_the_multivariate_normal_fit_uses_complete_rows():
    options = {"columns": ["femur", "tibia", "head"], "distribution": "multivariate-normal"}
    tables = gmdesk.run("fit-distribution", skeletons(), **options).tables
    close(tables["means"]["Estimate"], R["joint"]["mean"])
    close(tables["covariance"], R["joint"]["covariance"])
    close(tables["unbiased_covariance"], R["joint"]["unbiased"])
    close(tables["fit"], R["joint"]["fit"])


def test_fits_to_categories():
    tables = gmdesk.run("fit-distribution", skeletons(), columns="sex", distribution="bernoulli").tables
    found = [*tables["parameters"][["Estimate", "CI lower", "CI upper"]].iloc[0], *tables["fit"].iloc[0, 1:]]
    close(found, R["bernoulli"])
    tables = gmdesk.run("fit-distribution", skeletons(), columns="site", distribution="categorical").tables
    close(tables["parameters"]["Estimate"], R["categorical"]["shares"])
    close(tables["fit"].iloc[0, 1:], R["categorical"]["fit"])


def test_the_bernoulli_of_the_course():
    column = gmdesk.run(
        "fit-distribution", pd.DataFrame({"x": [1] * 30 + [0] * 70}), columns="x", distribution="bernoulli"
    )
    for result in (column, gmdesk.run("fit-distribution", counts=[30, 70], distribution="bernoulli")):
        close(result.tables["parameters"][["Estimate", "Variance"]], [0.3, 0.21])


@pytest.mark.parametrize(
    ("successes", "mle", "laplace"), [(8, 0.8, 0.75), (5, 0.5, 0.5), (10, 1, 0.9167), (0, 0, 0.0833)]
)
def test_likelihood_and_map_of_the_course(successes, mle, laplace):
    column = pd.DataFrame({"x": [1] * successes + [0] * (10 - successes)})
    for data, source in ((column, {"columns": "x"}), (None, {"counts": [successes, 10 - successes]})):
        found = [
            gmdesk.run("map-estimate", data, a=a, b=b, **source).values for a, b in ((1, 1), (2, 2), (4, 2), (2, 4))
        ]
        assert [each["mle"] for each in found] == [mle] * 4
        assert round(found[1]["map"], 4) == laplace
        close([found[0]["map"], found[2]["map"], found[3]["map"]], [mle, (successes + 3) / 14, (successes + 1) / 14])


def test_posteriors():
    beta = gmdesk.run("map-estimate", counts=[8, 2], a=4, b=2).values
    close([beta["lower"], beta["upper"]], R["beta_interval"])
    dirichlet = gmdesk.run("map-estimate", skeletons(), columns="site", prior="dirichlet", alphas=[2, 3, 4])
    close(dirichlet.tables["estimates"][["MAP", "Posterior mean", "Lower", "Upper"]], R["dirichlet"])
    normal = gmdesk.run("map-estimate", skeletons(), prior="normal", prior_mean=41, prior_sd=0.8, sd=2, **FEMALE_HEADS)
    close(normal.tables["estimates"], R["normal_posterior"])


def test_the_estimator_bias_of_the_course_and_the_coverage_of_exact_intervals():
    result = gmdesk.run("sampling", estimator="ml-variance")
    assert (result.values["samples"], result.values["n"]) == (10_000, 10)
    # Each within about three SEs of the simulation. The average SD is the constant c4.
    close(result.tables["estimators"]["Average"], [0, 0, 1, 0.9, 0.9727], atol=0.014)
    close(result.tables["estimators"]["SD"].iloc[0], 10**-0.5, rtol=0.025)
    close(result.tables["coverage"]["Coverage"], [0.95, 1 - 22 / 1024, 0.95, 0.95, 0.95], atol=0.007)


def test_intervals_that_assume_normality_fail_in_a_skewed_population():
    coverage = gmdesk.run("sampling", distribution="gamma", shape=1).tables["coverage"]["Coverage"]
    assert coverage["Mean"] < 0.92
    assert coverage["Standard deviation"] < 0.8
    assert coverage["Median"] > 0.95
