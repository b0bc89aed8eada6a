"""Straight lines, polynomials and linear models against R (reference/models.R and axes.R)."""

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.core.errors import InputError
from gmdesk.project.result import compute
from tests.support import REFERENCE, close, example, reference, skeletons

R, SMATR = reference("models"), reference("axes")
BANDS = ["Predicted", "CI lower", "CI upper", "PI lower", "PI upper"]
TERMS = ["femur", "age", "sex", "site", "femur:sex"]
METHODS = ["ols", "rma", "ma", "robust"]


def frame():
    return pd.read_csv(REFERENCE / "skeletons.csv", index_col=0)


def line(data=None, **options):
    return gmdesk.run("regression", skeletons() if data is None else data, **{"x": "femur", "y": "tibia", **options})


def report(analysis, sheet, **options):
    return compute(analysis_class(analysis).configured(options), sheet).report


def test_a_line_predicts_and_diagnoses():
    tables = line().tables
    assert tables["predictions"].index.tolist() == ["s5", "s40"]
    close(tables["predictions"][BANDS], R["line"]["predictions"])
    close(tables["diagnostics"][:8], R["line"]["rows"])
    close(tables["validation"]["RMSE"], R["line"]["loo"])


def test_fitted_values_and_predictions_go_to_their_own_rows():
    sheet = skeletons()
    predictions, fitted = report("regression", sheet, x="femur", y="tibia").new_columns
    assert predictions.row_ids.tolist() == sheet.row_ids[[4, 39]].tolist()
    close(np.transpose([c.values for c in predictions.columns]), np.array(R["line"]["predictions"])[:, [0, 3, 4]])
    close(np.transpose([c.values[:8] for c in fitted.columns]), np.array(R["line"]["rows"])[:, :2])


def test_rows_to_be_predicted_do_not_count_as_data():
    with pytest.raises(InputError, match="has 2 besides those to be predicted: s5"):
        line(frame()[2:5])


def test_through_the_origin():
    tables = line(through_origin=True).tables
    for key in ("coefficients", "fit"):
        close(tables[key], R["origin"][key])
    close(tables["predictions"][BANDS], R["origin"]["predictions"])


def test_log_log():
    tables = line(log=True).tables
    close(tables["coefficients"], R["log"]["coefficients"])
    close(tables["isometry"][["t", "p"]], R["log"]["isometry"])
    close(tables["predictions"][BANDS], R["log"]["predictions"])
    assert tables["isometry"]["Allometry"].tolist() == ["negative"]
    volume = line(example("trees"), x="Girth", y="Volume", log=True, isometric_slope=2)
    assert volume.values["allometry"] == "positive"


def test_a_line_for_each_group():
    tables = line(group="site").tables
    close(tables["coefficients"].drop(columns="Term"), R["groups"]["coefficients"])
    close(tables["comparison"], R["groups"]["comparison"])
    close(tables["predictions"][BANDS], R["groups"]["predictions"])
    close(line(group="site", through_origin=True).tables["comparison"], R["groups"]["origin"])
    close(tables["slope_pairs"]["p"]["Cres − Alba"], line(group="site", where="site != 'Brod'").values["slopes_p"])


@pytest.mark.parametrize("method", ["rma", "ma"])
def test_axes(method):
    tables, limits = line(method=method).tables, ["Estimate", "CI lower", "CI upper"]
    close(tables["coefficients"]["Estimate"], R[method]["line"])
    if method == "rma":  # for the major axis lmodel2 approximates the interval that smatr has exactly
        close(tables["coefficients"].loc["femur", limits[1:]], R[method]["slope_interval"])
    close(tables["validation"]["RMSE"], R[method]["loo"])
    close(tables["coefficients"][limits], SMATR[method]["line"])
    close(line(method=method, through_origin=True).tables["coefficients"][limits], SMATR[method]["origin"])
    isometry = line(method=method, log=True).tables["isometry"]
    close([isometry["t"] ** 2, isometry["p"]], SMATR[method]["isometry"])
    mirrored = line(frame().assign(tibia=lambda d: -d.tibia), method=method).tables["coefficients"]
    close(-mirrored[["Estimate", "CI upper", "CI lower"]], SMATR[method]["line"])


@pytest.mark.parametrize("method", ["rma", "ma"])
def test_axes_of_groups(method):
    result = line(method=method, group="site")
    # smatr iterates for the common slope, and stops about 2e-7 short of it.
    close(result.values["common_slope"], SMATR[method]["common"], rtol=1e-6)
    theirs = np.array([SMATR[method]["slopes"], SMATR[method]["intercepts"]])
    close(result.tables["comparison"]["χ²"], theirs[:, 0], rtol=1e-6)
    close(result.tables["comparison"]["p"], theirs[:, 1], rtol=1e-5)  # a tail magnifies that by χ² / 2


@pytest.mark.parametrize("method", ["rma", "ma"])
def test_mirrored_axes_are_not_taken_for_equal(method):
    data = frame().assign(copy="a")
    turned = data.assign(copy="b", femur=-data.tibia, tibia=data.femur)
    result = line(
        pd.concat([data, turned if method == "ma" else data.assign(copy="b", tibia=-data.tibia)]),
        method=method,
        group="copy",
    )
    assert "different directions" in result.findings[0]


def test_a_round_cloud_has_no_major_axis():
    result = line(pd.DataFrame({"femur": [1, 0, -1, 0, 0.3], "tibia": [0, 1, 0, -1, 0.3]}), method="ma")
    assert "undetermined" in result.findings[0]


def test_bootstrap():
    table = line(example("trees"), x="Girth", y="Volume", method="rma", bootstrap=49999).tables["bootstrap"]
    # Both are random: the error of a limit is about 0.005, and that of the SE 0.001.
    close(table.loc["Girth", ["BCa lower", "BCa upper"]], R["bootstrap"][1:], rtol=0, atol=0.02)
    close(table.loc["Girth", "SE"], R["bootstrap"][0], rtol=0, atol=0.004)


@pytest.mark.parametrize(("method", "published"), [("rma", 0.95), ("ma", 0.95), ("robust", 0.94)])
def test_approximate_prediction_intervals_hold_new_rows_as_often_as_the_manual_says(method, published):
    held = []
    for x, noise in np.random.default_rng(1).normal(size=(100, 2, 230)):
        y = x + 0.7 * noise
        known = pd.DataFrame({"femur": x, "tibia": np.where(np.arange(230) < 30, y, np.nan)})
        limits = line(known, method=method).tables["predictions"]
        held.append((limits["PI lower"] < y[30:]) & (y[30:] < limits["PI upper"]))
    assert np.mean(held) == pytest.approx(published, abs=0.005)


def spoilt():
    data = frame()
    data.iloc[:3, data.columns.get_loc("femur")] *= 10
    data.iloc[3:6, data.columns.get_loc("humerus")] = 200
    return data


def test_the_robust_line_ignores_slips_in_x_and_in_y():
    result = line(spoilt(), y="humerus", method="robust", bootstrap=199)
    # MASS stops refining its scale at a change of 1e-5, and has no setting for that.
    close(result.tables["coefficients"][["Estimate", "SE"]], R["robust"]["coefficients"], rtol=1e-4)
    close(result.tables["fit"]["Robust residual SD"], R["robust"]["scale"], rtol=1e-4)
    close(result.tables["validation"]["RMSE"], R["robust"]["loo"], rtol=1e-4)
    assert "Outliers given no weight: s1, s2, s3, s4, s5 and s6." in result.notes
    close(result.tables["bootstrap"]["Estimate"], result.tables["coefficients"]["Estimate"], rtol=1e-6)


def test_robust_lines_of_groups_differ_only_where_they_do():
    data = spoilt().assign(copy="a")
    shifted = line(
        pd.concat([data, data.assign(copy="b", humerus=data.humerus + 20)]), y="humerus", method="robust", group="copy"
    )
    assert shifted.values["slopes_p"] > 0.999 > 1e-9 > shifted.values["intercepts_p"]
    doubled = line(
        pd.concat([data, data.assign(copy="b", humerus=data.humerus * 2)]), y="humerus", method="robust", group="copy"
    )
    slope, se = R["robust"]["coefficients"][1]
    close(doubled.tables["comparison"]["χ²"]["Equal slopes"], slope**2 / (5 * se**2), rtol=2e-4)


@pytest.mark.parametrize("group", [None, "site"])
@pytest.mark.parametrize("method", METHODS)
def test_neither_order_nor_unit_changes_a_line(method, group):
    data, options = frame(), {"method": method, "group": group}
    plain, shuffled = line(data, **options), line(data.sample(frac=1, random_state=1), **options)
    assert shuffled.findings == plain.findings
    small = line(data.assign(femur=data.femur / 1e9, tibia=data.tibia / 1e9), **options)
    for other in (shuffled, small):
        close(other.tables["coefficients"]["t"], plain.tables["coefficients"]["t"])


def test_polynomial():
    result = gmdesk.run("polynomial", skeletons(), x="femur", y="tibia", degree=3)
    for key in ("coefficients", "fit"):
        close(result.tables[key], R["polynomial"][key])
    close(result.tables["predictions"][BANDS], R["polynomial"]["predictions"])
    close(result.tables["degrees"]["AICc"], R["polynomial"]["aicc"])
    assert result.values["best_degree"] == 1 + np.argmin(R["polynomial"]["aicc"])


def test_linear_model():
    tables = gmdesk.run("linear-model", skeletons(), y="tibia", terms=TERMS).tables
    for key in ("coefficients", "fit"):
        close(tables[key], R["linear"][key])
    close(tables["predictions"][BANDS], R["linear"]["predictions"])
    close(tables["diagnostics"].drop(columns="Group")[:8], R["linear"]["rows"])
    close(tables["adjusted_means_2"][["Mean", "SE"]], R["linear"]["means"])
    close(tables["vif"], R["linear"]["centred_vif"])
    close(gmdesk.run("linear-model", skeletons(), y="tibia", terms=TERMS[:4]).tables["vif"], R["linear"]["vif"])
    curve = report("linear-model", skeletons(), y="tibia", terms=TERMS).plots[0].panels[0].curves[0]
    close(curve.bands[[0, -1], 0], R["linear"]["curve"])


@pytest.mark.parametrize("kind", "123")
def test_sums_of_squares(kind):
    table = gmdesk.run("linear-model", skeletons(), y="tibia", terms=TERMS, sums_of_squares=kind).tables["anova"]
    close(table[["SS", "df", "F", "p"]][:-1], R["linear"][kind])


def test_rows_in_a_new_group_or_out_of_range_are_pointed_out():
    data = frame()
    data.loc["s5", "site"], data.loc["s40", "femur"] = "Elsewhere", 900
    result = gmdesk.run("linear-model", data, y="tibia", terms=["femur", "site"])
    assert any(note.endswith("cannot predict it: s5.") for note in result.notes)
    assert result.tables["predictions"]["Caution"].tolist() == ["", "extrapolated"]


def test_multivariate_regression():
    tables = gmdesk.run(
        "multivariate-regression", skeletons(), columns=["tibia", "humerus"], terms=["femur", "site"]
    ).tables
    for key in ("overall", "terms"):
        close(tables[key].drop(columns="Partial η²"), R["multivariate"][key])
    close(tables["responses"].iloc[:, :7], R["multivariate"]["responses"])
    close(tables["coefficients"].drop(columns="Term"), R["multivariate"]["coefficients"])
    close(tables["predictions"][BANDS], R["multivariate"]["predictions"])


def test_a_flat_shape_is_regressed_without_its_constant_coordinates():
    data = pd.read_csv(REFERENCE.parent.parent / "resources/examples/macaque-skulls.csv", index_col=0)
    data[[f"z{number}" for number in range(1, 8)]] = 1.0
    assert len(gmdesk.run("multivariate-regression", data, columns="landmarks", terms="sex").tables["responses"]) == 14


def test_a_shape_is_regressed_in_its_own_dimensions():
    result = gmdesk.run(
        "multivariate-regression", example("ape-skulls"), columns="landmarks", terms="landmarks.log_size"
    )
    assert result.tables["overall"]["df1"].tolist() == [2 * 8 - 4] * 4


@pytest.mark.parametrize(
    ("analysis", "options", "said"),
    [
        ("regression", {"x": "same"}, "same value in 'same'"),
        ("regression", {"x": "zero", "log": True}, "'zero' is zero or negative in row s3,"),
        ("regression", {"x": "femur", "group": "rare"}, "the group 'one' lacks"),
        ("regression", {"x": "twice", "group": "sex"}, "The group 'F' lies exactly on a line"),
        ("polynomial", {"x": "code", "degree": 3}, "'code' bear a polynomial of degree 2 at most"),
        (
            "linear-model",
            {"terms": ["age", "femur", "humerus", "both"]},
            "'both' follows exactly from 'femur' and 'humerus'",
        ),
        ("linear-model", {"terms": ["femur", "same"]}, "same value in 'same'"),
        ("linear-model", {"terms": ["femur*rare"]}, "leave out the interaction 'femur:rare'"),
        ("linear-model", {"terms": ["tibia"]}, "'tibia' is both"),
    ],
)
def test_faults_are_named(analysis, options, said):
    data = frame().assign(
        same=1.0, both=lambda d: d.femur + d.humerus, zero=lambda d: d.femur, rare="many", code=np.arange(64) % 3
    )
    data["twice"] = 2 * data.tibia
    data.loc["s3", ["zero", "rare"]] = 0, "one"
    with pytest.raises(InputError, match=said):
        gmdesk.run(analysis, data, y="tibia", **options)
