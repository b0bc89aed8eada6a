"""Mean shapes, allometry, Procrustes ANOVA and disparity, against geomorph and RRPP and by their invariances."""

import json
import tracemalloc
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import special_ortho_group

import gmdesk
from gmdesk.analyses.geomet.allometry import Allometry
from gmdesk.core.landmarks import coordinate_names
from gmdesk.numerics.disparity import disparities, variance_nulls
from gmdesk.numerics.permutation import Null
from gmdesk.numerics.standard_deviate import standard_deviate
from gmdesk.project.edits import send_to_sheet
from gmdesk.project.result import compute
from tests.support import CASES, close, example, reference, same_signs, shared

SIZE = "landmarks.log_size"
R = reference("shape_statistics")


def study(name):
    entries = json.loads(shared(f"geomorph/{name}.json").read_text())["entries"]
    frame = gmdesk.read(shared(f"geomorph/{name}.csv")).to_frame()
    if name == "plethodon":
        frame["both"] = (frame.species.astype(str) + "." + frame.site.astype(str)).astype("category")
    return frame, {key: entry["result"] for key, entry in entries.items()}


@cache
def apes():
    """The rows that reference/shape_statistics.R keeps."""
    frame = example("ape-skulls").to_frame()
    frame = frame.drop(frame.index[np.r_[2:20, 61:70, 99:104]])
    return frame.assign(species=frame.species.cat.reorder_categories(R["species"]))


def same_p(ours, theirs, permutations):
    """Within four standard errors of the difference between two sets of permutations."""
    ours, theirs = np.asarray(ours, dtype=float), np.asarray(theirs, dtype=float)
    p = np.maximum(ours, theirs)
    assert ours.shape == theirs.shape
    assert (np.abs(ours - theirs) <= 4 * np.sqrt(p * (1 - p) * (1 / permutations + 1 / 9999))).all()


def same_z(ours, theirs):
    """Far beyond the permuted values, Z rests on the Box-Cox power, which varies from one set of them to the next."""
    np.testing.assert_allclose(ours, np.asarray(theirs, dtype=float), rtol=0.2, atol=0.15)


def same_table(table, rows):
    expected = pd.DataFrame(rows).drop(columns="term").astype(float)
    for ours, theirs in {"df": "Df", "SS": "SS", "MS": "MS", "R²": "Rsq", "F": "F"}.items():
        close(table[ours][:-1], expected[theirs][:-1])
    close(table["SS"].iloc[-1], expected["SS"].iloc[-1])
    same_p(table["p"][:-2], expected["P"][:-2], 999)
    same_z(table["Z"][:-2], expected["Z"][:-2])


def of_pairs(table, entry):
    """The cells of geomorph's matrix for the table's pairs."""
    at = entry["levels"].index
    pairs = zip(table.index, table["Against"], strict=True)
    return [entry["matrix"][at(a.replace(", ", "."))][at(b.replace(", ", "."))] for a, b in pairs]


@pytest.mark.parametrize("name", ["plethodon", "scallops", "lizards", "hummingbirds", "plethShapeFood"])
def test_allometry_agrees_with_geomorph(name):
    frame, expected = study(name)
    tables = gmdesk.run("allometry", frame, size="cs" if name == "lizards" else None).tables
    same_table(tables["anova"], expected["allometry"]["table"])
    close(tables["regressions"]["Slope length"], expected["allometry"]["slope_vector_norm"])
    close(np.linalg.norm(tables["slope"]), expected["allometry"]["slope_vector_norm"])


@pytest.mark.parametrize(("kind", "entry"), [(1, "I"), (2, "II"), (3, "III_sum")])
@pytest.mark.parametrize("model", ["species_site", "size_species_site"])
def test_procrustes_anova_agrees_with_geomorph(model, kind, entry):
    frame, expected = study("plethodon")
    terms = ["species*site"] if model == "species_site" else [f"{SIZE}*species", "site"]
    table = gmdesk.run("procrustes-anova", frame, terms=terms, sums_of_squares=kind).tables["anova"]
    same_table(table, expected[f"procD_{model}_type{entry}"])


@pytest.mark.parametrize(
    ("name", "options", "key", "column"),
    [
        ("procrustes-anova", {"terms": "both"}, "pairs", "Distance"),
        ("procrustes-anova", {"terms": "species*site"}, "pairs_3", "Distance"),
        ("mean-shapes", {"group": "both", "permute": "all"}, "pairs", "Distance"),
    ],
)
def test_pairs_of_means_agree_with_geomorph(name, options, key, column):
    frame, expected = study("plethodon")
    table = gmdesk.run(name, frame, **options).tables[key]
    close(table[column], of_pairs(table, expected["pairwise_means"]["distance"]))
    same_p(table["p"], of_pairs(table, expected["pairwise_means"]["P"]), 999)


def test_disparity_agrees_with_geomorph():
    frame, expected = study("plethodon")
    tables, expected = gmdesk.run("disparity", frame, group="both", permute="all").tables, expected["disparity"]
    for key, column, entry in [
        ("disparity", "With divisor n", "within"),
        ("partial", "Mean squared distance", "about_grand_mean"),
        ("partial", "Partial disparity", "foote_partial"),
    ]:
        close(tables[key][column], [expected[entry][name] for name in tables[key].index])
    same_p(tables["pairs"]["p"], of_pairs(tables["pairs"], expected["P"]), 999)


@pytest.mark.parametrize(
    ("name", "options"), [("procrustes-anova", {"terms": f"{SIZE}*species"}), ("allometry", {"group": "species"})]
)
def test_pairs_of_slopes_agree_with_rrpp(name, options):
    tables = gmdesk.run(name, apes(), **options).tables
    close(tables["anova"]["F"][:3], [row[4] for row in R["anova"][:3]])
    for key in ("slope_pairs", "slope_angles", "slope_lengths"):
        table, (observed, limit, z, p) = tables[key], np.array(R[key]).T[-4:]
        close(table.iloc[:, 1], observed)
        close(table["Chance limit"], limit, rtol=0.05)
        same_z(table["Z"], z)
        same_p(table["p"], p, 4999)


def test_least_squares_means_agree_with_rrpp_and_lm():
    table = gmdesk.run("procrustes-anova", apes(), terms=[SIZE, "species"]).tables["pairs"]
    distance, limit, _, p = np.array(R["mean_pairs"]).T
    close(table["Distance"], distance)
    close(table["Chance limit"], limit, rtol=0.05)
    same_p(table["p"], p, 4999)
    tables = gmdesk.run("procrustes-anova", apes(), terms=[f"{SIZE}*species", "sex*species"], permutations=9).tables
    close(tables["pairs"]["Distance"], R["marginal_distances"])
    close(np.sort(tables["pairs_3"]["Distance"]), np.sort(R["cell_distances"]))


def test_ordinary_columns_agree_with_rrpp():
    columns = ["maximum_breadth", "basibregmatic_height", "basialveolar_length"]
    table = gmdesk.run(
        "procrustes-anova", example("egyptian-skulls"), columns=columns, terms="nasal_height*epoch", scale=True
    ).tables["anova"][:3]
    expected = np.array(R["columns"][:3])
    close(table[["df", "SS", "MS", "R²", "F"]], expected[:, :5])
    same_p(table["p"], expected[:, 6], 4999)


def test_z_agrees_with_rrpp_on_the_same_values():
    close([standard_deviate(Null(each[0], np.array(each[1:]))) for each in R["samples"]], R["z"], rtol=1e-4)


def test_allometric_scores_agree_with_geomorph_and_lm():
    scores = gmdesk.run("allometry", apes(), permutations=9).tables["scores"]
    close(scores["Regression score"], R["cac"])
    close(same_signs(scores["RSC1"], R["rsc1"]), R["rsc1"])
    result = gmdesk.run("allometry", apes(), group="species", permutations=9)
    close(result.tables["scores"]["Regression score"], R["pooled_scores"])
    close(result.values["r_squared"], R["pooled_share"])
    close(result.tables["regressions"]["R²"][1:], [R["pooled_share"], *R["own_shares"]])
    close(result.tables["regressions"]["Slope length"].iloc[1], R["pooled_length"])
    (lines,) = (plot for plot in result._result.report.plots if plot.key == "predicted")
    close(same_signs(lines.fit.values, R["predicted"]), R["predicted"])
    corrected = np.column_stack([column.values for column in result._result.report.new_columns[0].columns])
    close(pdist(corrected[::15]), R["corrected"])


def test_the_shape_change_of_a_covariate_is_its_pooled_slope():
    result = gmdesk.run("procrustes-anova", apes(), terms=f"{SIZE}*species", permutations=9)
    close(np.linalg.norm(result._result.report.plots[0].changes[0].direction), R["pooled_length"])


def test_variances_and_distances_and_their_intervals_agree_with_r():
    tables = gmdesk.run("disparity", apes(), group="species", permutations=9).tables
    close(tables["disparity"]["Procrustes variance"], R["variances"])
    close(tables["disparity"]["CI upper"], R["variance_upper"])
    close(tables["pairs"]["CI lower"].iloc[0], R["ratio_lower"])
    table = gmdesk.run("disparity", apes(), group="species", covariate=SIZE, permutations=9).tables["disparity"]
    close(table["With divisor n"], R["beside_size"])
    close(table["Procrustes variance"], R["beside_size_unbiased"])
    pairs = gmdesk.run("mean-shapes", apes(), group="species", permutations=9).tables["pairs"]
    close(pairs[["Less its bias", "CI lower", "CI upper"]].iloc[0], R["corrected_distance"])


def test_a_pair_of_small_groups_is_tested_exactly_and_by_itself():
    frame = example("ape-skulls").to_frame().iloc[np.r_[0:4, 4:9, 70:90]]
    frame = frame.assign(kind=pd.Categorical(["a"] * 4 + ["b"] * 5 + ["c"] * 20))
    points = gmdesk.run("procrustes", frame).tables["aligned"].to_numpy()[:9]
    distances = [
        np.linalg.norm(points[list(rows)].mean(axis=0) - np.delete(points, rows, axis=0).mean(axis=0))
        for rows in combinations(range(9), 4)
    ]
    pairs = gmdesk.run("mean-shapes", frame, group="kind", permutations=999).tables["pairs"]
    close(pairs["p"].iloc[0], np.mean(np.array(distances) >= distances[0] - 1e-12))


def test_disparity_keeps_its_level_with_a_small_group_and_many_variables():
    random, codes = np.random.default_rng(1), np.repeat([0, 1], [3, 40])
    samples = (disparities(random.normal(size=(43, 40)), codes) for _ in range(400))
    p = np.array([variance_nulls(each, np.arange(2), np.array([[0, 1]]), 99, 1)[1].p() for each in samples])
    assert 0.02 < np.mean(p <= 0.05) < 0.08


def test_strata_take_a_nuisance_out_of_the_permutations():
    random, site = np.random.default_rng(1), np.repeat(np.arange(6), 8)
    kind = np.where(np.arange(48) % 8 < 1 + site, "a", "b")  # commoner at the sites with larger values
    values = 5 * site[:, None] + random.normal(size=(48, 3))
    frame = pd.DataFrame(values, columns=list("uvw")).assign(kind=kind, site=pd.Categorical(site.astype(str)))
    free, within = (
        gmdesk.run("procrustes-anova", frame, columns=list("uvw"), terms="kind", strata=strata, permutations=999)
        for strata in (None, "site")
    )
    assert free.values["p"] < 0.01 < 0.1 < within.values["p"]


@pytest.mark.parametrize("data", ["ape-skulls", "macaque-skulls"])
@pytest.mark.parametrize(
    ("name", "options", "rescaled"),
    [
        ("mean-shapes", {"group": "kind"}, True),
        ("disparity", {"group": "kind"}, True),
        ("procrustes-anova", {"terms": "kind*sex"}, True),
        ("procrustes-anova", {"terms": f"{SIZE}*kind"}, False),
        ("allometry", {"group": "kind"}, False),
    ],
)
def test_moving_turning_rescaling_and_reordering_change_nothing(data, name, options, rescaled):
    sheet, random = example(data), np.random.default_rng(2)
    (landmarks,), frame = sheet.landmark_sets, sheet.to_frame()
    frame["kind"] = pd.Categorical(np.array(list("abc"))[np.arange(len(frame)) % 3])
    points, axes = sheet.coordinates(landmarks), landmarks.dimension
    points = points @ special_ortho_group.rvs(axes, len(points), random_state=random)
    points *= random.lognormal(0, 2, (len(points), 1, 1)) if rescaled else 25.4
    points += random.normal(0, 50, (len(points), 1, axes))
    moved = frame.copy()
    moved[coordinate_names("landmarks", landmarks.count, axes)] = points.reshape(len(points), -1)
    moved = moved.iloc[random.permutation(len(moved))]
    before, after = (gmdesk.run(name, each, permutations=199, **options) for each in (frame, moved))
    assert after.findings == before.findings
    for key in before.tables.keys() - {"mean_shapes", "slope", "scores"}:  # those are coordinates, or have sizes
        close(*(each.tables[key].select_dtypes("number") for each in (after, before)), rtol=1e-5, atol=1e-9)


def test_size_corrected_shapes_are_a_landmark_set_without_allometry():
    sheet = example("ape-skulls")
    new = compute(Allometry(permutations=9), sheet).report.new_columns[0]
    grown = send_to_sheet(send_to_sheet(sheet, new), new)
    assert [each.name for each in grown.landmark_sets] == ["landmarks", "corrected", "corrected2"]
    assert grown.landmark_sets[2].links == sheet.landmark_sets[0].links != ()
    again = gmdesk.run("allometry", grown, columns="corrected2", size="landmarks.size", permutations=9)
    assert again.values["r_squared"] < 1e-5
    assert gmdesk.run("allometry", grown, columns="corrected", permutations=9).values["r_squared"] < 1e-20


def test_allometry_uses_only_the_specimens_with_a_scale():
    sheet = gmdesk.read(shared("files/tps/trilobite_partial_scale.tps"))
    result = gmdesk.run("allometry", sheet, permutations=99)
    scaled = gmdesk.run("allometry", sheet.take(np.flatnonzero(~sheet.unscaled)), permutations=99)
    assert result.findings == scaled.findings
    close(result.tables["anova"]["SS"], scaled.tables["anova"]["SS"])
    assert any("Only specimens with a scale" in note and "13 specimens" in note for note in result.notes)
    assert any("same unit" in note for note in result.notes)  # its sizes span five powers of ten


def test_allometry_names_a_specimen_without_a_scale():
    with pytest.raises(gmdesk.InputError, match=r"no scale.*: a\."):
        gmdesk.run("allometry", gmdesk.read(CASES / "tps_empty_scale.tps"))


def test_a_group_of_one_has_no_slope_and_no_variance():
    frame = example("ape-skulls").to_frame().iloc[np.r_[0:10, 70:80, 166]]
    (lone,) = frame.species.iloc[-1:]
    result = gmdesk.run("allometry", frame, group="species", permutations=99)
    assert f"Too few different sizes for a slope of their own: {lone}." in result.notes
    assert len(result.tables["slope_pairs"]) == 1
    result = gmdesk.run("disparity", frame, group="species", permutations=99)
    assert f"Too few specimens for a variance: {lone}." in result.notes
    assert len(result.tables["pairs"]) == 1


def test_groups_of_two_are_drawn():
    """Their two distances from the mean differ only by rounding."""
    result = gmdesk.run("disparity", example("ape-skulls").take(np.array([0, 1, 70, 71, 166])), group="species")
    assert all(plot.draw().marks for plot in result._result.report.plots)


def test_many_more_coordinates_than_specimens_are_right_in_little_memory():
    random = np.random.default_rng(1)
    values, kind = random.normal(size=(30, 6000)), np.arange(30) % 3
    frame = pd.DataFrame(values, columns=[f"v{i}" for i in range(6000)]).assign(kind=pd.Categorical(kind.astype(str)))
    sheet = gmdesk.api.sheet_from_frame(frame)
    tracemalloc.start()
    tables = gmdesk.run("procrustes-anova", sheet, columns=frame.columns[:-1], terms="kind", permutations=99).tables
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    means = np.array([values[kind == each].mean(axis=0) for each in range(3)])
    close(tables["anova"]["SS"].iloc[1], np.sum((values - means[kind]) ** 2))
    close(tables["pairs"]["Distance"], pdist(means))
    assert peak < 60e6  # one matrix of variables by variables would be 288 MB
