"""The classifiers against MASS, e1071, class, pROC and Morpho."""

import json

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk.analyses.multivar.pca import Pca
from gmdesk.project.edits import send_to_sheet
from gmdesk.project.result import compute
from tests.support import close, example, reference, same_signs, shared, skeletons

R = reference("classification")
BONES = ["femur", "tibia", "humerus", "head"]
SOME = [0, 1, 2, 19, 40, -1]
HELD_OUT = {"columns": BONES, "validation": "test-set", "test_where": "age > 40"}


def complete():
    return skeletons().to_frame().dropna()


def values(table):
    return table.select_dtypes("number").to_numpy()


@pytest.mark.parametrize("name", ["lda", "qda"])
@pytest.mark.parametrize("priors", R["priors"])
def test_leave_one_out_under_each_kind_of_prior(name, priors):
    result = gmdesk.run(name, skeletons(), columns=BONES, group="site", priors=priors, prior_values=[1, 2, 5])
    expected = R["priors"][priors][name]
    close(values(result.tables["posteriors"])[SOME], expected["posteriors"])
    assert values(result.tables["confusion"]).tolist() == expected["confusion"]
    close(result.values["resubstitution"], expected["resubstitution"])
    sizes = np.sum(expected["confusion"], axis=1)
    by_priors_alone = {"equal": sizes.mean(), "proportional": sizes.max(), "given": sizes[2]}
    close(result.values["chance"], by_priors_alone[priors] / sizes.sum())


def test_canonical_variates_do_not_depend_on_the_priors():
    tables = gmdesk.run("lda", skeletons(), columns=BONES, group="site", priors="given", prior_values="1 2 5").tables
    for key in ("standardised", "structure"):
        close(same_signs(tables[key], R["variates"][key]), R["variates"][key])
    close(tables["eigenvalues"]["Wilks' lambda"], R["variates"]["wilks"])
    close(tables["eigenvalues"]["p"], R["variates"]["p"])


@pytest.mark.parametrize("priors", R["equation"])
def test_the_equation_with_its_constant_and_sectioning_point(priors):
    result = gmdesk.run("lda", skeletons(), columns=BONES, group="sex", priors=priors, prior_values=[1, 4])
    close(result.tables["equation"]["Value"], R["equation"][priors])
    # The sentence, worked out as a reader would, gives the score to the digits that it shows.
    said = result.findings[-1].split(";")[0].removeprefix("Score = ").replace("− ", "+ -")
    specimen = complete().iloc[0]
    terms = [term.strip().split(" × ") for term in said.split("+") if term.strip()]
    score = sum(float(size) * (specimen[name[0]] if name else 1) for size, *name in terms)
    assert score == pytest.approx(result.tables["scores"]["LD1"].iloc[0], abs=0.02)


def test_the_area_under_the_roc_curve():
    close(gmdesk.run("lda", skeletons(), columns=BONES, group="sex").tables["roc"], R["roc"])


@pytest.mark.parametrize("shrinkage", ["automatic", "given"])
def test_shrinkage(shrinkage):
    result = gmdesk.run(
        "lda", skeletons(), columns=BONES, group="site", shrinkage=0.3 if shrinkage == "given" else shrinkage
    )
    close(values(result.tables["posteriors"])[:6], R["shrinkage"][shrinkage])
    close(result.values["shrinkage"], R["shrinkage"]["amount"] if shrinkage == "automatic" else 0.3)


def test_shrinkage_with_more_variables_than_specimens():
    frame = complete().iloc[:14]
    wide = pd.concat([frame[BONES], *((frame[BONES] ** 2 % by).add_suffix(f"_{by}") for by in (7, 11, 13))], axis=1)
    result = gmdesk.run("lda", wide.assign(sex=frame.sex), columns=wide.columns, group="sex", shrinkage="automatic")
    close(values(result.tables["posteriors"])[:6], R["shrinkage"]["wide"])


def steps_of(result, columns):
    steps = result.tables["steps"]
    return np.column_stack([steps.Variable.map(columns.index) + 1, steps[["Wilks' lambda", "F", "Nominal p"]]])


def test_stepwise_selection_is_made_again_for_each_specimen_left_out():
    sheet = example("egyptian-skulls")
    columns = [column.name for column in sheet.columns[1:]]
    result = gmdesk.run("lda", sheet, columns=columns, group="epoch", stepwise=True, p_to_enter=0.15)
    close(steps_of(result, columns), R["stepwise"]["steps"])
    close(values(result.tables["posteriors"])[[0, 49, 98, 149]], R["stepwise"]["posteriors"])


def test_a_variable_leaves_when_later_ones_repeat_it():
    at = np.arange(1, 61)
    frame = pd.DataFrame({"a": np.sin(at) + 3 * (1 - at % 2), "b": np.cos(1.7 * at) + 2.4 * (1 - at % 2)})
    frame = frame.assign(both=frame.a + frame.b + 0.75 * np.sin(2.3 * at), g=np.tile(["x", "y"], 30))
    result = gmdesk.run("lda", frame, columns=["a", "b", "both"], group="g", stepwise=True)
    close(steps_of(result, ["a", "b", "both"]), R["removal"])
    assert list(result.tables["steps"].Action) == ["entered"] * 3 + ["removed"]


def test_the_rows_of_an_individual_are_left_out_together():
    frame = complete().rename_axis("who").reset_index()
    again = frame.copy()
    again[BONES] += np.outer(np.sin(np.arange(1, len(frame) + 1)), [1, 2, 3, 4]) + np.cos(frame[BONES])
    result = gmdesk.run(
        "lda", pd.concat([frame, again], ignore_index=True), columns=BONES, group="site", individual="who"
    )
    close(values(result.tables["posteriors"])[: len(frame)][SOME], R["individuals"])


@pytest.mark.parametrize("group", R["held_out"])
def test_a_test_set_has_no_part_in_any_model(group):
    expected = R["held_out"][group]
    posteriors = gmdesk.run("compare-classifiers", skeletons(), group=group, **HELD_OUT).tables["posteriors"]
    close(values(posteriors.loc["LDA"]), expected["lda"])
    close(values(posteriors.loc["QDA"]), expected["qda"])
    close(values(posteriors.loc["Logistic regression"]), expected["logistic"], rtol=1e-5)  # both sides iterate
    coefficients = gmdesk.run("lda", skeletons(), group=group, **HELD_OUT).tables["coefficients"]
    close(same_signs(coefficients, expected["coefficients"]), expected["coefficients"])


@pytest.mark.parametrize("group", R["held_out"])
@pytest.mark.parametrize("kernel", ["linear", "polynomial", "radial"])
def test_support_vector_machines_agree_with_e1071(group, kernel):
    tables = gmdesk.run("svm", skeletons(), group=group, kernel=kernel, cost=2, gamma=0.3, **HELD_OUT).tables
    expected = R["held_out"][group]["svm"][kernel]
    assert list(tables["posteriors"].Predicted) == expected["predicted"]
    assert list(tables["support_vectors"].index) == expected["support"]
    # LIBSVM keeps the kernel in single precision, and iterates.
    close(tables["support_vectors"].Margin, expected["margins"], rtol=0, atol=1e-4)
    close(tables["support_vectors"].Multiplier, expected["multipliers"], rtol=0, atol=1e-3)
    if "equation" in tables:
        rows, (*weights, constant) = complete().loc[expected["support"]], tables["equation"].Value
        close((rows[BONES] @ weights + constant) * np.where(rows.sex == "M", 1, -1), expected["margins"], 0, 1e-4)


def test_nearest_neighbours_agree_with_class():
    result = gmdesk.run("compare-classifiers", skeletons(), group="sex", priors="proportional", **HELD_OUT)
    table = result.tables["posteriors"].loc["Nearest neighbours"]
    assert list(table.Predicted) == R["neighbours"]["predicted"]
    close(values(table).max(axis=1), R["neighbours"]["share"])


def test_the_permutation_test_is_exact_for_few_specimens():
    few = complete().loc[R["permutation"]["rows"]]
    result = gmdesk.run("lda", few, columns=["femur", "head"], group="sex", permutations=999)
    assert result.values["permutations"] == 126
    close([result.values["p"], result.values["shuffled"]], [R["permutation"]["p"], R["permutation"]["mean"]])


@pytest.mark.parametrize("components", [5, 20])
def test_lda_and_cva_of_shape_components_sent_to_the_sheet(components):
    entries = json.loads(shared("geomorph/plethodon.json").read_text())["entries"]
    lda, cva = (entries[f"{name}_{components}pcs"]["result"] for name in ("lda", "cva"))
    sheet = gmdesk.read(shared("geomorph/plethodon.csv"))
    sheet = send_to_sheet(sheet, compute(Pca.configured({"columns": "landmarks"}), sheet).report.new_columns[0])
    frame = sheet.to_frame().assign(group=lambda d: d.species.astype(str) + "." + d.site.astype(str))
    result = gmdesk.run("lda", frame, columns=[f"PC{n + 1}" for n in range(components)], group="group")
    tables, levels = result.tables, lda["levels"]
    close(tables["eigenvalues"]["Eigenvalue"], lda["eigenvalues"])
    close(tables["eigenvalues"]["Eigenvalue"], cva["canonical_roots"])
    close(tables["distances"].loc[levels, levels], cva["mahalanobis"]["matrix"])
    close(tables["posteriors"][levels].iloc[:6], lda["loo_posterior_first6"])
    assert list(tables["posteriors"].Predicted) == lda["loo_class"]
    assert result.values["accuracy"] == lda["loo_accuracy_equal_priors"] == cva["loo_accuracy"]
    assert result.values["resubstitution"] == lda["resubstitution_accuracy"]
