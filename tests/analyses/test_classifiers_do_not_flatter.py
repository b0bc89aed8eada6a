"""What must hold for every classifier: chance on noise, no leak from the tested rows, and no hold of the unit."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.core.lazy import psutil
from gmdesk.core.marks import Points
from gmdesk.formats.frame import sheet_from_frame
from gmdesk.numerics.validation import splits, stratified_folds
from gmdesk.project.edits import send_to_sheet
from gmdesk.project.result import compute
from tests.support import CASES, close, example, skeletons

BONES = ["femur", "tibia", "humerus", "head"]
CLASSIFIERS = ["lda", "qda", "svm", "compare-classifiers"]
SEEDS = range(50)


def noise(seed, variables, apart=0.0, sizes=(15, 15, 15)):
    random, codes = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    values = random.normal(size=(len(codes), variables)) + apart * random.normal(size=(len(sizes), variables))[codes]
    return pd.DataFrame(values).add_prefix("v").assign(g=[f"g{code}" for code in codes])


def run(name, frame, **options):
    return gmdesk.run(name, frame, columns=frame.filter(like="v").columns, group="g", **options)


def validated(name, frame, **options):
    """The accuracy that would lead, without the figures and tables that take most of the time."""
    analysis = analysis_class(name).configured({"columns": frame.columns[:-1], "group": "g", **options})
    study = analysis.study(analysis.cases(sheet_from_frame(frame)))
    return np.mean(analysis.outcome(study, name, analysis.method(study)).validated.classes == study.groups.codes)


def report(name, sheet, **options):
    return compute(analysis_class(name).configured(options), sheet).report


@pytest.mark.parametrize(
    ("name", "variables", "options"),
    [
        *((name, variables, {}) for name in ("lda", "qda") for variables in (40, 200)),
        ("lda", 60, {"stepwise": True, "most_variables": 5, "p_to_enter": 1}),
        ("lda", 200, {"shrinkage": "automatic"}),
    ],
)
def test_noise_gives_chance_under_leave_one_out(name, variables, options):
    assert np.mean([validated(name, noise(seed, variables), **options) for seed in SEEDS]) == pytest.approx(
        1 / 3, abs=0.06
    )


@pytest.mark.parametrize("variables", [40, 200])
def test_noise_gives_chance_for_all_five_on_the_same_folds(variables):
    tables = [run("compare-classifiers", noise(seed, variables)).tables["comparison"] for seed in SEEDS]
    assert np.mean([table.Accuracy for table in tables], axis=0) == pytest.approx([1 / 3] * 5, abs=0.06)


def test_leaning_to_the_large_group_is_said_in_the_leading_sentence():
    result = run("svm", noise(0, 10, sizes=(9, 45)), cost=100, gamma=1)
    assert result.values["accuracy"] > 0.75
    assert "but the groups' accuracies average only 50.0%" in result.findings[0]


def test_svm_by_itself_is_the_svm_of_the_comparison():
    alone, compared = (run(name, noise(1, 40, 0.3)).tables["posteriors"] for name in ("svm", "compare-classifiers"))
    assert alone.reset_index().equals(compared.loc["SVM"].reset_index(drop=True))


def test_leave_one_out_does_not_betray_the_group_to_a_machine_that_counts_members():
    options = {"validation": "leave-one-out", "cost": 0.1, "gamma": 0.025}
    accuracies = [validated("svm", noise(seed, 40, sizes=(10, 10)), **options) for seed in range(15)]
    assert np.mean(accuracies) == pytest.approx(0.5, abs=0.1)  # three standard errors


@pytest.mark.parametrize("variables", [4, 40, 200])
def test_groups_far_apart_are_recognised(variables):
    frame = noise(3, variables, apart=8)
    assert run("compare-classifiers", frame).tables["comparison"].Accuracy.min() > 0.9
    for name, options in [("lda", {}), ("qda", {}), ("lda", {"stepwise": True}), ("lda", {"shrinkage": "automatic"})]:
        assert run(name, frame, **options).values["accuracy"] > 0.9


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("compare-classifiers", {}),
        ("svm", {"kernel": "polynomial"}),
        ("qda", {}),
        ("lda", {"stepwise": True, "shrinkage": "automatic"}),
    ],
)
def test_dividing_by_1000_changes_no_classification(name, options):
    whole_millimetres = example("egyptian-skulls").to_frame().add_prefix("v").rename(columns={"vepoch": "g"})
    for frame in (whole_millimetres, noise(1, 60, 0.2)):
        small = frame.assign(**dict(frame.filter(like="v").div(1000).items()))
        ours, theirs = (run(name, each, **options).tables["posteriors"] for each in (frame, small))
        assert list(ours.Predicted) == list(theirs.Predicted)


@pytest.mark.parametrize("name", ["lda", "qda"])
@pytest.mark.parametrize("validation", ["leave-one-out", "k-fold"])
def test_the_order_of_rows_changes_nothing(name, validation):
    sheet = example("ape-skulls")
    shuffled = sheet.take(np.random.default_rng(1).permutation(len(sheet)))
    ours, theirs = (
        gmdesk.run(name, each, columns="landmarks", group="species", validation=validation).tables["posteriors"]
        for each in (sheet, shuffled)
    )
    close(
        theirs.loc[ours.index].select_dtypes("number"), ours.select_dtypes("number"), rtol=1e-6
    )  # Procrustes iterates


@pytest.mark.parametrize(("name", "options"), [("lda", {"stepwise": True}), ("lda", {}), ("qda", {})])
def test_a_fold_is_classified_as_if_it_had_no_group(name, options):
    frame = noise(2, 60, 0.3)
    table = run(name, frame, validation="k-fold", **options).tables["posteriors"].reset_index()
    assert (table.groupby(["Fold", "Group"]).size() == 3).all()
    hidden = frame.assign(g=frame.g.where(table.Fold != 2))
    held_out = frame.assign(fold=table.Fold)
    alone = run(name, held_out, validation="test-set", test_where="fold == 2", **options).tables["posteriors"]
    close(alone[["g0", "g1", "g2"]], table.loc[table.Fold == 2, ["g0", "g1", "g2"]])
    if options or name == "lda":  # QDA keeps fewer components when one more row must be spared
        close(run(name, hidden, **options).tables["unknown"][["g0", "g1", "g2"]], alone[["g0", "g1", "g2"]])


@pytest.mark.parametrize("validation", ["k-fold", "test-set"])
def test_repeats_flatter_unless_the_individual_is_named(validation):
    frame = noise(5, 30, sizes=(20, 20)).rename_axis("who").reset_index()
    frame = pd.concat([frame] * 4, ignore_index=True)
    frame[frame.filter(like="v").columns] += np.random.default_rng(1).normal(0, 0.05, (160, 30))
    naive, careful = (run("svm", frame, validation=validation, **options) for options in ({}, {"individual": "who"}))
    assert naive.values["accuracy"] > 0.9
    assert careful.values["accuracy"] < 0.7
    assert careful.tables["accuracy"].loc["All", "CI lower"] < 0.5


def test_shuffling_moves_whole_individuals():
    frame = pd.concat([noise(5, 2, sizes=(4, 4)).rename_axis("who").reset_index()] * 3, ignore_index=True)
    assert run("lda", frame, individual="who", permutations=999).values["permutations"] == 70


def test_evened_folds_fit_the_same_counts_and_never_a_tested_row():
    codes = np.repeat([0, 1, 2], [7, 11, 13])
    folds = stratified_folds(codes, np.arange(31), 5, seed=1)
    for fitted, tested in splits(codes, folds, even=True):
        assert np.bincount(codes[fitted]).tolist() == [5, 8, 10]
        assert not set(fitted) & set(tested)


def separation(figure):
    """The share of the plotted variation that lies between the groups."""
    groups = [np.column_stack([mark.x, mark.y]) for mark in figure.marks if isinstance(mark, Points)]
    return 1 - sum(each.var(axis=0).sum() * len(each) for each in groups) / (45 * np.vstack(groups).var(axis=0).sum())


def test_with_many_variables_the_leading_plot_shows_no_groups_in_noise():
    shares = []
    for seed in range(5):
        frame = noise(seed, 35)
        plot = report("lda", sheet_from_frame(frame), columns=frame.columns[:-1], group="g").plots[0]
        styles = ({}, {"cross_validated": False}, {"cross_validated": False, "shuffled": True})
        shares.append([separation(plot.changed(**style).draw()) for style in styles])
    leading, fitted, shuffled = np.mean(shares, axis=0)
    assert leading < 0.1
    assert min(fitted, shuffled) > 0.7


def test_a_plot_that_cannot_be_cross_validated_says_so():
    assert "trust only the accuracy" in run("lda", noise(1, 3, sizes=(2, 5, 4)), validation="test-set").notes[0]


def test_real_groups_stay_in_the_leading_plot_and_go_when_shuffled():
    frame = noise(1, 200, apart=1)
    plot = report("lda", sheet_from_frame(frame), columns=frame.columns[:-1], group="g").plots[0]
    assert separation(plot.draw()) > 0.9
    assert separation(plot.changed(shuffled=True).draw()) < 0.2


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("validation", ["k-fold", "test-set"])
def test_verdicts_reach_the_right_rows_of_the_sheet(name, validation):
    frame = noise(1, 3, apart=20).sample(frac=1, random_state=1).reset_index(drop=True)
    truth = frame.g.copy()
    frame.loc[[3, 17], "g"], frame.loc[8, "v0"] = "?", np.nan
    sheet = sheet_from_frame(frame)
    made = report(name, sheet, columns=["v0", "v1", "v2"], group="g", validation=validation)
    sheet = sheet.take(np.arange(45)[::-1])
    for new in made.new_columns:
        sheet = send_to_sheet(sheet, new)
    sent = sheet.to_frame().iloc[::-1].reset_index(drop=True)
    predicted = sent.filter(like="predicted").iloc[:, 0].dropna()
    assert list(predicted) == list(truth[predicted.index])
    assert {3, 17} <= set(predicted.index) <= set(range(45)) - {8}
    assert len(predicted) == 44 or validation == "test-set"
    if name == "lda":
        assert list(np.flatnonzero(sent.LD1.isna())) == [8]
        assert sent.LD1.groupby(truth).std().max() < 2


def test_the_regions_of_lda_meet_at_the_sectioning_point():
    made = report("lda", skeletons(), columns=["femur", "head"], group="sex", priors="given", prior_values=[1, 3])
    *weights, constant, point = next(table for table in made.tables if table.key == "equation").fields[1].values
    (regions,) = next(plot for plot in made.plots if plot.key == "regions").regions
    border = regions.borders[~np.isnan(regions.borders[:, 0])]
    close(border @ weights + constant, np.full(len(border), point), rtol=1e-6)
    assert (regions.classes[0, 0], regions.classes[-1, -1]) == (0, 1)


def test_the_other_classifiers_explain_singular_data():
    sheet, options = gmdesk.read(CASES / "singular_lda.csv"), {"columns": list("abcde"), "group": "group"}
    with pytest.raises(gmdesk.InputError, match="at least 4 specimens"):
        gmdesk.run("qda", sheet, **options)
    assert "QDA is left out" in gmdesk.run("compare-classifiers", sheet, **options).notes[0]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"priors": "given", "prior_values": [1, 2]}, "Give 3 priors, one each for 'Alba', 'Brod' and 'Cres'"),
        ({"validation": "test-set", "test_where": "age > 900"}, "no test set"),
        ({"validation": "test-set", "test_where": "site == 'Brod'"}, "too few specimens of 'Brod'"),
        ({"validation": "test-set", "test_where": "age > 40", "individual": "sex"}, "whole individuals"),
        ({"individual": "site"}, "at least 2 individuals"),
    ],
)
def test_a_validation_that_cannot_work_is_refused(options, said):
    with pytest.raises(gmdesk.InputError, match=said):
        gmdesk.run("lda", skeletons(), columns=BONES, group="site", **options)


@pytest.mark.parametrize("variables", [38, 40, 41, 42])
def test_lda_tells_separate_groups_apart_when_variables_nearly_use_up_the_specimens(variables):
    assert np.mean([validated("lda", noise(seed, variables, apart=1)) for seed in range(5)]) > 0.9


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_too_little_memory_is_said_before_the_work_starts(name, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1e6), raising=False)
    with pytest.raises(gmdesk.InputError, match=r"Classifying 3,000 rows .* GB of memory"):
        run(name, noise(0, 1000, sizes=(1000, 1000, 1000)))
