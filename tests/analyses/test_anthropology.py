"""Observer error, dimorphism and biological distances against R and published tables."""

import numpy as np
import pandas as pd
import pytest

from gmdesk.analyses.catalogue import analysis_class
from gmdesk.analyses.shared.casework.repeat_columns import Keys, guess_keys
from gmdesk.core.errors import InputError
from gmdesk.formats.frame import sheet_from_frame
from gmdesk.project.result import compute
from tests.analyses.test_casework import run
from tests.support import close, example, reference, same_signs, skeletons

R = reference("anthropology")
AGAIN = example("simulated-remeasuring")
KEYS = {"specimen": "specimen", "observer": "observer", "replicate": "replicate"}
JUDGES = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
LIMITS = ["CI lower", "CI upper"]


def error(data, columns, **options):
    return run("observer-error", data, columns=columns, **options)


def test_intraclass_correlations_equal_shrout_and_fleiss():
    frame = pd.DataFrame(JUDGES, columns=["J1", "J2", "J3", "J4"])
    table = error(frame, list(frame)).tables["icc"]
    published = {
        "ICC(1,1)": 0.17,
        "ICC(2,1)": 0.29,
        "ICC(3,1)": 0.71,
        "ICC(1,k)": 0.44,
        "ICC(2,k)": 0.62,
        "ICC(3,k)": 0.91,
    }
    assert dict(zip(table["Form"], table["ICC"].round(2), strict=True)) == published
    close(table[["ICC", *LIMITS]], R["judges"])


def test_errors_within_and_between_observers():
    result = error(AGAIN, "tibia_length", **KEYS)
    tables = result.tables
    assert tables["error"]["Comparison"].tolist() == ["Within A", "Within B", "Between observers"]
    close(tables["error"][["n", "TEM", "Relative TEM", "Reliability"]], [each["error"] for each in R["tibia"]])
    close(tables["icc"][["ICC", *LIMITS]], np.vstack([each["icc"] for each in R["tibia"]]))
    close(tables["bias"][["Bias", *LIMITS, "p", "Lower limit", "Upper limit"]], [each["bias"] for each in R["tibia"]])
    assert "tibia_length (B − A)" in result.values["biased"]


@pytest.mark.parametrize("as_words", [False, True])
def test_kappa_equals_psych(as_words):
    frame = AGAIN.to_frame()
    if as_words:
        frame["mastoid_score"] = "grade " + frame.mastoid_score.astype(int).astype(str)
    close(error(frame, "mastoid_score", **KEYS).tables["kappa"].iloc[:, -9:], R["mastoid"])


@pytest.mark.parametrize("name", ["{0}_{1}_{2:g}", "{1} {2:g} {0}"])
def test_the_wide_layout_equals_the_long_one(name):
    columns = ["femur_head", "tibia_length", "mastoid_score"]
    wide = AGAIN.to_frame().pivot(index="specimen", columns=["observer", "replicate"], values=columns)
    wide.columns = [name.format(*each) for each in wide.columns]
    ours, theirs = error(wide, list(wide), side_by_side="both"), error(AGAIN, columns, **KEYS)
    for key, table in theirs.tables.items():
        pd.testing.assert_frame_equal(ours.tables[key], table)


def test_names_that_can_be_read_both_ways_are_read_by_their_values():
    frame = AGAIN.to_frame().query("replicate == 1").rename(columns={"femur_head": "FHD", "femur_length": "FML"})
    wide = frame.pivot(index="specimen", columns="observer", values=["FHD", "FML"])
    for name in ("{0}_{1}", "{1}_{0}"):
        named = wide.set_axis([name.format(*each) for each in wide.columns], axis=1)
        assert error(named, list(named), side_by_side="observers").tables["error"]["Variable"].tolist() == [
            "FHD",
            "FML",
        ]


def test_unequal_numbers_of_repeats_all_count():
    frame = pd.DataFrame({"id": list("aaabbcdd"), "v": [10, 11, 12, 20, 22, 30, 40, 40]})
    table = error(frame, "v", specimen="id").tables["error"]
    close(table[["n", "TEM"]], [3, np.sqrt((2 + 2 + 0) / (2 + 1 + 1))])


@pytest.mark.parametrize(
    ("columns", "options", "said"),
    [
        ("femur_head", {}, "No specimen is there twice"),
        ("femur_head", {"specimen": "specimen", "replicate": "replicate"}, "'S01' has replicate '1' twice"),
        (["femur_head", "femur_length", "nasal_breadth"], {}, "No repeat was found of 'nasal_breadth'"),
    ],
)
def test_designs_that_make_no_sense_are_refused(columns, options, said):
    with pytest.raises(InputError, match=said):
        error(AGAIN, columns, **options)


def test_different_measurements_are_not_taken_for_repeats():
    with pytest.raises(InputError, match="differ too much"):
        error(skeletons(), ["femur", "tibia", "head"])


def test_the_columns_of_a_design_are_guessed():
    assert guess_keys(AGAIN) == Keys(**KEYS)
    assert not guess_keys(skeletons()).names
    assert not guess_keys(sheet_from_frame(pd.DataFrame(JUDGES).add_prefix("J"))).names


def test_landmarks_swapped_in_one_repeat_are_named():
    names = [f"{axis}{number}" for number in range(1, 9) for axis in "xy"]
    frame = pd.DataFrame(R["digitised"]["data"], columns=names).assign(id=list("abcdefghijkl") * 3)
    assert "times as much" not in " ".join(error(frame, "landmarks", specimen="id").notes)
    frame.loc[14, ["x2", "y2", "x3", "y3"]] = frame.loc[14, ["x3", "y3", "x2", "y2"]].to_numpy()
    (note,) = (note for note in error(frame, "landmarks", specimen="id").notes if "times as much" in note)
    assert note.endswith(("usual: c (most at landmark 2).", "usual: c (most at landmark 3)."))


def test_landmarks_have_the_repeatability_of_a_procrustes_anova():
    names = [f"{axis}{number}" for number in range(1, 9) for axis in "xy"]
    frame = pd.DataFrame(R["digitised"]["data"], columns=names).assign(id=list(range(12)) * 3)
    result = error(frame, "landmarks", specimen="id")
    close(result.tables["repeatability"]["Repeatability"], R["digitised"]["repeatability"])
    close(result.tables["landmarks"]["Error"], R["digitised"]["errors"])
    assert (result.values["landmark"], result.tables["error"]["Variable"][0]) == ("3", "landmarks.size")
    frame.loc[5, "x1"] = np.nan
    assert any("1 configuration" in note for note in error(frame, "landmarks", specimen="id").notes)


def test_a_systematic_difference_in_shape_equals_a_blocked_procrustes_anova():
    expected, names = reference("shape_bias"), [f"{axis}{number}" for number in range(1, 9) for axis in "xy"]
    frame = pd.DataFrame(expected["data"], columns=names).assign(id=list(range(12)) * 3, by=list("A" * 12 + "B" * 24))
    result = error(frame, "landmarks", specimen="id", observer="by")
    table = result.tables["shape_bias"]
    close(table[["Distance", "Share of the error", "F", "p"]], expected["tests"])
    assert list(table["Difference"]) == ["2 − 1 of B", "B − A"]
    assert result.values["biased_shape"] == "B − A (most at landmark 3)"
    alone = error(frame[12:], "landmarks", specimen="id")
    assert "biased_shape" not in alone.values
    assert "shape_bias" not in error(pd.concat([frame[:12]] * 2, ignore_index=True), "landmarks", specimen="id").tables


def test_dimorphism_equals_r():
    table = run("dimorphism", skeletons(), columns=["femur", "tibia", "head"], group="sex").tables["dimorphism"]
    close(table.iloc[:, 1:], R["dimorphism"])


@pytest.mark.parametrize("female", ["žena", "W"])
def test_females_are_the_baseline_whatever_their_name(female):
    frame = skeletons().to_frame().assign(sex=lambda each: np.where(each.sex == "F", female, "M"))
    table = run("dimorphism", frame, columns="femur", group="sex").tables["dimorphism"]
    close(table["Index"], R["dimorphism"][0][8])


def test_mahalanobis_distances_equal_r():
    table = run("biodistance", skeletons(), columns=["femur", "tibia", "head"], group="site").tables["pairs"]
    close(table[["D²", "Corrected D²", "p"]], R["sites"])


def test_the_correction_leaves_no_bias():
    random, found = np.random.default_rng(1), []
    for _ in range(120):
        frame = pd.DataFrame(random.normal(size=(24, 4)), columns=list("abcd")).assign(g=["x", "y"] * 12)
        frame.a += frame.g == "x"
        found.append(run("biodistance", frame, columns=list("abcd"), group="g").values["distance"])
    assert np.mean(found) == pytest.approx(1, abs=0.3)  # uncorrected, it is 2.16


def traits():
    return pd.DataFrame(R["traits"]["data"], columns=["g", *"abcdef"], dtype=float)


@pytest.mark.parametrize(("angles", "key"), [("freeman-tukey", "Freeman"), ("anscombe", "Anscombe")])
def test_the_mean_measure_of_divergence_equals_anthropmmd(angles, key):
    expected, options = R["traits"][key], {"columns": list("abcdef"), "group": "g", "angles": angles}
    tables = run("biodistance", traits(), **options).tables
    close(np.maximum(tables["pairs"]["MMD"], 0), expected["mmd"])
    close(tables["pairs"][["SD", "p"]].T, [expected["sd"], expected["p"]])
    close(same_signs(tables["scores"][["PCo1", "PCo2"]], expected["map"]), expected["map"])
    tree = compute(analysis_class("biodistance").configured(options), sheet_from_frame(traits())).report.plots[0]
    close(tree.merges[:, 2], expected["heights"])


def test_traits_may_be_words_and_useless_ones_are_named():
    frame = traits().assign(never=0.0, seldom=lambda each: each.a.where(each.g > 1))
    frame["a"] = frame.a.map({0: "absent", 1: "present"})
    result = run("biodistance", frame, columns=list(frame)[1:], group="g")
    close(result.tables["pairs"]["p"], R["traits"]["Freeman"]["p"])
    assert [note.rpartition(": ")[2] for note in result.notes[:2]] == ["seldom.", "never."]
    frame.loc[0, "b"] = 9
    with pytest.raises(InputError, match="more than two values in 'b'"):
        run("biodistance", frame, columns=list(frame)[1:], group="g")
