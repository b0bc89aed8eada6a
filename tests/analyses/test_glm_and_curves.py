"""Generalised linear models, nonlinear curves and smoothing against R (reference/models.R)."""

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk.core.errors import InputError
from gmdesk.numerics import influence, smoothing
from gmdesk.numerics.glm import count_limits
from tests.support import REFERENCE, close, example, reference

R = reference("models")
BANDS = ["Predicted", "CI lower", "CI upper", "PI lower", "PI upper"]
FAMILIES = {
    "logit": {"y": "sex"},
    "probit": {"y": "sex", "family": "probit"},
    "poisson": {"y": "age", "family": "poisson"},
    "quasi": {"y": "age", "family": "poisson", "overdispersed": True},
}


def glm(**options):
    data = pd.read_csv(REFERENCE / "skeletons.csv", index_col=0)
    data.loc[["s1", "s2"], ["sex", "age"]] = np.nan
    return gmdesk.run("glm", data, terms=["humerus", "site"], **options)


def growth(*new):
    return pd.DataFrame({"x": [*R["growth"]["x"], *new], "y": [*R["growth"]["y"], *[np.nan] * len(new)]})


def run(analysis, data, **options):
    return gmdesk.run(analysis, data, x="x", y="y", **options)


@pytest.mark.parametrize("family", FAMILIES)
def test_glm(family):
    result, theirs = glm(**FAMILIES[family]), R[family]
    tables, limits = result.tables, ["CI lower", "CI upper"]
    # R's probit converges linearly and stops on the deviance, which leaves it 7 digits at its tightest.
    rtol = 1e-6 if family == "probit" else 1e-8
    close(tables["coefficients"].drop(columns=limits), theirs["coefficients"], rtol)
    close(tables["coefficients"][limits], theirs["intervals"], rtol)
    close(tables["coefficients"][limits], theirs["confint"], rtol=2e-3)  # confint interpolates
    close(tables["deviance"][:-1], theirs["tests"], rtol)
    close(tables["fit"].iloc[:, :3], theirs["fit"])
    close(tables["predictions"][BANDS[:3]], theirs["predictions"], rtol)
    close(tables["diagnostics"].drop(columns="Group")[:8], theirs["rows"], rtol)
    if family != "quasi":
        close(tables["fit"]["AIC"], theirs["aic"])
    if family in ("logit", "probit"):
        close(
            tables["validation"].loc["All", ["Correct", "Brier score"]],
            [theirs["accuracy"], theirs["squared_error"]],
            rtol,
        )
    else:
        close(tables["validation"]["RMSE"] ** 2, theirs["squared_error"])
        assert any("overdispersion" in each for each in result.findings) == (family == "poisson")


def test_odds_ratios_follow_the_chosen_outcome():
    expected = np.exp(np.column_stack([np.array(R["logit"]["coefficients"])[:, 0], R["logit"]["intervals"]]))[1:]
    close(glm(y="sex").tables["odds_ratios"], expected)
    close(glm(y="sex", levels=["M", "F"]).tables["odds_ratios"], 1 / expected[:, [0, 2, 1]])


def test_prediction_limits_of_counts():
    assert count_limits(np.array([0.3, 4, 250]), np.full(3, 0.1), 2, 0.95).tolist() == R["count_limits"]


def test_the_one_step_leave_one_out_of_large_samples_is_close(monkeypatch):
    monkeypatch.setattr(influence, "_MOST_ROWS_REFITTED", 62 * 10)
    close(glm(**FAMILIES["poisson"]).tables["validation"]["RMSE"] ** 2, R["poisson"]["squared_error"], rtol=5e-3)


NOISE = [3, 1, 4, 1, 5, 9, 2, 6]


@pytest.mark.parametrize("family", ["logistic", "probit"])
@pytest.mark.parametrize(
    ("x", "y", "rows"),
    [
        (range(8), [0, 0, 0, 0, 1, 1, 1, 1], 8),
        ([1, 2, 3, 4, 4, 5, 6, 7], [0, 0, 0, 0, 1, 1, 1, 1], None),
        (list("aaaaaabb"), [0, 1, 0, 1, 1, 0, 1, 1], 2),
    ],
)
def test_separation_is_said_and_traced(family, x, y, rows):
    data = pd.DataFrame({"x": x, "y": y, "noise": NOISE})
    result = gmdesk.run("glm", data, y="y", terms=["noise", "x"] if rows else ["x"], family=family)
    assert "separation" in result.findings[0]
    assert (result.values["terms"], result.values["separated"]) == ("x", rows or 6)
    assert list(result.tables) == ["separated"]


def test_a_group_of_zero_counts_is_separated_and_a_far_row_is_not():
    counts = pd.DataFrame({"x": list("aaabbb"), "y": [0, 0, 0, 2, 0, 5]})
    assert gmdesk.run("glm", counts, y="y", terms="x", family="poisson").values["separated"] == 3
    far = pd.DataFrame({"x": [-500, 2, 3, 4, 5, 6, 7, 500], "y": [0, 0, 0, 1, 0, 1, 1, 1]})
    assert "odds_ratios" in gmdesk.run("glm", far, y="y", terms="x").tables


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"y": "site"}, "'site' has 3 values"),
        ({"y": "femur", "family": "poisson"}, "'femur' is 430.823 in row s1"),
        ({"y": "sex", "family": "poisson"}, "'sex' holds groups"),
    ],
)
def test_a_response_of_the_wrong_kind_is_named(options, said):
    with pytest.raises(InputError, match=said):
        gmdesk.run("glm", gmdesk.read(REFERENCE / "skeletons.csv"), terms="humerus", **options)


@pytest.mark.parametrize("model", R["nonlinear"])
def test_named_curves(model):
    tables, theirs = run("nonlinear", growth(3, 25), model=model).tables, R["nonlinear"][model]
    # nls stops at an offset of 1e-7 and often fails below that.
    close(tables["coefficients"][["Estimate", "SE", "t"]], theirs["coefficients"], rtol=1e-6)
    close(tables["coefficients"][["CI lower", "CI upper"]], theirs["intervals"], rtol=1e-6)
    close(tables["predictions"][BANDS], theirs["predictions"], rtol=1e-6)
    close(tables["validation"]["RMSE"], theirs["loo"], rtol=1e-6)


@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1), (1e-6, 1e5), (365, 1e-9)])
def test_the_curve_with_the_lowest_aicc_is_chosen_in_any_unit(x_unit, y_unit):
    result, aicc = run("nonlinear", growth() * [x_unit, y_unit]), [each["aicc"] for each in R["nonlinear"].values()]
    close(result.tables["models"]["AICc"] - 80 * np.log(y_unit), aicc)
    assert result.values["model"] == result.tables["models"].index[np.argmin(aicc)]


def test_a_typed_formula_finds_its_own_start():
    data = growth().rename(columns={"x": "age (y)"})
    result = gmdesk.run("nonlinear", data, x="age (y)", y="y", formula="y = a * exp(-exp(-b * (`age (y)` - c)))")
    close(result.tables["coefficients"][["Estimate", "SE", "t"]], R["nonlinear"]["gompertz"]["coefficients"], rtol=1e-6)


@pytest.mark.parametrize("options", [{"model": "logistic"}, {"formula": "a * b * x"}, {"formula": "a * ln(-x)"}])
def test_a_fit_that_does_not_converge_shows_no_estimates(options):
    x = np.arange(1.0, 13)
    result = run("nonlinear", pd.DataFrame({"x": x, "y": np.exp(x / 3)}), **options)
    assert "did not converge" in result.findings[0]
    assert list(result.tables) == ["models"]


def test_an_asymptote_that_the_data_do_not_reach_has_no_upper_limit():
    result = gmdesk.run("nonlinear", example("trees"), x="Girth", y="Volume", model="gompertz")
    assert not np.isfinite(result.tables["coefficients"]["CI upper"]["A"])
    assert any("do not pin down A" in note for note in result.notes)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"formula": "a * t"}, "lacks x"),
        ({"formula": "2 * x"}, "parameters to fit"),
        ({"formula": "a * x + open('f')"}, "unknown function 'open'"),
        ({"formula": "a * x", "start": "b=1"}, "'b=1' must be like a=1.5"),
        ({"model": "formula"}, "Type a formula"),
    ],
)
def test_faults_in_a_formula_are_named(options, said):
    with pytest.raises(InputError, match=said):
        run("nonlinear", growth(), **options)


@pytest.mark.parametrize("degree", [1, 2])
def test_loess(degree):
    result, theirs = run("smooth", growth(3, 99), span=0.5, degree=degree), R["loess"][degree - 1]
    close(result.tables["diagnostics"]["Fitted"], theirs["fitted"])
    close(result.tables["fit"][["Effective df", "Residual SE", "Residual df"]], theirs["fit"])
    close(result.tables["predictions"][["Predicted", "CI upper"]][:1], theirs["at"])
    assert result.tables["predictions"]["Predicted"].isna().tolist() == [False, True]
    chosen = run("smooth", growth(), degree=degree).values
    close([chosen["span"], chosen["loo_rmse"]], [theirs["span"], theirs["loo"]])


def test_spline():
    tables = run("smooth", growth(3), method="spline", df=5).tables
    close(tables["diagnostics"]["Fitted"], R["spline"]["fitted"])
    close(tables["diagnostics"]["Fitted"], R["spline"]["smooth.spline"], rtol=1e-4)  # its penalty has 0.333 for 1/3
    close(tables["predictions"][["Predicted", "CI upper"]], R["spline"]["at"])
    chosen = run("smooth", growth(), method="spline").values
    close(chosen["loo_rmse"], R["spline"]["loo"])
    close(chosen["effective_df"], R["spline"]["df"], rtol=1e-5)  # the place of a flat minimum


def wave(n):
    random = np.random.default_rng(1)
    x = random.gamma(4, size=n)
    return pd.DataFrame({"x": x, "y": np.sin(x) + random.normal(size=n)})


def test_interpolated_loess_stays_within_a_hundredth_of_the_scatter():
    data = wave(5000)
    tables = run("smooth", pd.concat([data, data[["x"]]], ignore_index=True), span=0.2).tables
    direct = tables["predictions"]["Predicted"].to_numpy()
    assert 0 < np.abs(tables["diagnostics"]["Fitted"] - direct).max() < 0.01


def test_a_spline_with_fewer_knots_stays_within_a_hundredth_of_the_scatter(monkeypatch):
    thinned = run("smooth", wave(400), method="spline", df=12).tables["diagnostics"]["Fitted"]
    monkeypatch.setattr(smoothing, "MOST_KNOTS", 400)
    full = run("smooth", wave(400), method="spline", df=12).tables["diagnostics"]["Fitted"]
    assert 0 < np.abs(thinned - full).max() < 0.01


def test_a_growth_curve_that_bends_upwards_is_not_passed_off_as_one():
    result = gmdesk.run("nonlinear", example("trees"), x="Girth", y="Volume", model="von-bertalanffy")
    assert result.values["inverted"] == "k"
    assert np.isnan(result.tables["models"]["AICc"]["Von Bertalanffy"])


def test_starting_values_are_found_where_some_trials_underflow():
    x = np.random.default_rng(43).uniform(0, 50, 30)
    data = pd.DataFrame({"x": x, "y": 2000 * np.exp(-np.exp(-0.3 * (x - 13)))})
    close(run("nonlinear", data, model="gompertz").tables["coefficients"]["Estimate"], [2000, 0.3, 13])
