"""Hotelling's tests of shapes, each response of a multivariate regression, and effect sizes of several variables."""

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk import InputError
from gmdesk.core.landmarks import coordinate_names
from gmdesk.numerics.design import Predictor, build_design
from gmdesk.numerics.permanova import jackknifed_share
from gmdesk.numerics.products import Products
from tests.support import close, example, reference, skeletons

R = reference("several_responses")
BONES = ["femur", "tibia", "humerus", "head"]
COORDINATES = [f"{axis}{number}" for number in range(1, 9) for axis in "xy"]


def bones():
    return skeletons().to_frame().dropna()


def chimpanzees(sex):
    frame = example("ape-skulls").to_frame()
    return frame[(frame.species == "Pan") & (frame.sex == sex)]


def hotelling(data, **options):
    return gmdesk.run("hotelling", data, **{"columns": ["landmarks"], "permutations": 99, **options})


def t_squared(result):
    return result.tables["test"][["T²", "F", "df1", "df2", "p"]]


def side_by_side(first, second):
    names = coordinate_names("other", 8, 2)
    return first.assign(**dict(zip(names, second[: len(first)].T, strict=True)))


def test_shapes_against_the_rows_of_a_reference():
    result = hotelling(example("ape-skulls"), samples="one", where="species == 'Pan'", reference="sex == 'M'")
    close(t_squared(result), R["shapes"]["rows"])
    assert result.rows_used == 26
    assert "taken as exact" in result.notes[0]


def test_shapes_against_typed_coordinates_in_any_position():
    shape = chimpanzees("M")[COORDINATES].to_numpy(float)[0].reshape(8, 2)
    moved = 3 * shape @ [[0.6, 0.8], [-0.8, 0.6]] + 50
    close(t_squared(hotelling(chimpanzees("F"), samples="one", means=moved.ravel())), R["shapes"]["one_row"])
    assert "mirror" in hotelling(chimpanzees("F"), samples="one", means=(shape * [-1, 1]).ravel()).notes[0]


def test_paired_shapes_are_superimposed_together_and_without_single_ones():
    females, males = chimpanzees("F"), chimpanzees("M")
    long = pd.concat([each.assign(who=np.arange(len(each))) for each in (females, males)])
    result = hotelling(long, samples="paired", group="sex", individual="who")
    close(t_squared(result), R["shapes"]["paired"])
    assert result.left_out["no partner"] == list(males.index[26:])
    others, paired = males[COORDINATES].to_numpy(float), {"samples": "paired-columns", "paired_with": ["other"]}
    close(t_squared(hotelling(side_by_side(females, others), **paired)), R["shapes"]["paired"])
    assert "mirror" in hotelling(side_by_side(females, others * np.tile([-1, 1], 8)), **paired).notes[0]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"samples": "one"}, "or its 16 coordinates"),
        ({"samples": "one", "means": [1] * 16}, "all in one place"),
        ({"samples": "one", "means": range(16), "reference": "sex == 'F'"}, "not both"),
        ({"samples": "one", "reference": "x1 > 1000"}, "there is no reference"),
        ({"samples": "one", "reference": "sex == 'F'"}, "besides those of the reference"),
        ({"reference": "sex == 'F'"}, "--samples one"),
        ({"samples": "paired-columns", "paired_with": ["x1"]}, "only with one other set"),
    ],
)
def test_shapes_with_nothing_to_be_compared_with(options, said):
    with pytest.raises(InputError, match=said):
        hotelling(chimpanzees("F"), **options)


def test_each_response_has_its_equation_and_diagnostics():
    result = gmdesk.run("multivariate-regression", bones(), columns=["tibia", "humerus"], terms=["femur", "site"])
    table, n = result.tables["diagnostics"], len(bones())
    close(table[table.Response != "regression score"].drop(columns="Response"), R["diagnostics"])
    close([result.values["intercept_1"], result.values["intercept_2"]], R["intercepts"])
    plots, humerus = {plot.key: plot for plot in result._result.report.plots}, np.array(R["diagnostics"])[n:]
    for key, column in (("residuals", 1), ("qq", 2), ("leverage", 2)):
        figure = plots[key].changed(response=1).draw()
        points = figure.specimen_points()
        assert figure.y.label.endswith("of humerus")
        close(
            np.concatenate([mark.y for mark in points]), humerus[np.concatenate([mark.rows for mark in points]), column]
        )


def test_manova_adjusts_its_effect_size_for_chance():
    close(gmdesk.run("manova", bones(), columns=BONES, terms=["sex"]).values["adjusted_eta_squared"], R["adjusted"])


def test_codes_that_are_fitted_as_a_number_are_pointed_out():
    data = bones().assign(code=lambda frame: pd.factorize(frame.site)[0] + 1)
    result = gmdesk.run("manova", data, columns=BONES, terms=["code", "age"])
    assert ["1, 2 and 3" in note and "factor(code)" in note for note in result.notes] == [True]
    result = gmdesk.run("manova", data, columns=BONES, terms=["factor(code)"])
    close([result.values["statistic"], result.values["p"]], R["site"])
    assert not result.notes


def test_sequential_tests_are_not_called_marginal():
    result = gmdesk.run("linear-model", bones(), y="tibia", terms=["sex", "femur"], sums_of_squares="1")
    assert "after those before it" in result.findings[1]


def test_the_interval_of_a_small_permanova_share_covers_it():
    """Of 400 samples, 20 should miss; 36 is over 3 standard errors more."""
    generator, codes = np.random.default_rng(1), np.arange(40.0) % 2
    (hypothesis,) = build_design([[Predictor("g", codes, ("a", "b"))]]).hypotheses()
    share, missed = 0.25**2 / (0.25**2 + 2), 0
    for _ in range(400):
        points = generator.normal(size=(40, 2)) + np.outer(codes, [0.5, 0])
        _, lower, upper = jackknifed_share(Products.of_points(points), hypothesis, 0.95)
        missed += not lower <= share <= upper
    assert missed < 36


def test_deviance_residuals_go_to_the_sheet_under_that_name():
    result = gmdesk.run("glm", bones(), y="sex", terms=["age"])
    assert result._result.report.new_columns[-1].columns[1].name == "deviance residual P(sex = M)"


def test_each_group_is_judged_against_isometry():
    result = gmdesk.run("regression", bones(), x="femur", y="tibia", group="sex", log=True, isometric_slope=3)
    assert result.values["allometries"] == "negative allometry in F and M"


@pytest.mark.parametrize("name", ["manova", "permanova", "multivariate-regression"])
def test_type_three_says_where_it_tests_groups_that_interact_with_a_number(name):
    results = [gmdesk.run(name, bones(), columns=BONES, terms=["sex*age"], sums_of_squares=kind) for kind in "23"]
    assert [any("interacts with age" in note for note in each.notes) for each in results] == [False, True]


def test_r_squared_through_the_origin_is_called_uncentred():
    assert "uncentred R²" in gmdesk.run("regression", bones(), x="femur", y="tibia", through_origin=True).findings[0]


@pytest.mark.parametrize("columns", [["landmarks"], ["x1", "y4", "x5"], ["y8", "x7"]])
def test_manova_and_lda_draw_the_same_canonical_variates(columns):
    apes = example("ape-skulls")
    by_manova = gmdesk.run("manova", apes, columns=columns, terms=["species"])._result.report.plots[0]
    by_lda = gmdesk.run("lda", apes, columns=columns, group="species")._result.report.plots[0]
    close(by_manova.values, by_lda.values, atol=1e-8)
