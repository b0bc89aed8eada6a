"""The ordinations against R and geomorph."""

import json

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk import InputError
from gmdesk.core.marks import Points
from gmdesk.numerics.coordinates import Stress
from gmdesk.numerics.distances import Space, space_for
from tests.support import close, example, reference, same_signs, shared, skeletons

BONES = ["femur", "tibia", "humerus", "head"]
EYES = ["brown", "blue", "hazel", "green"]
R = reference("ordination")
both_matrices = pytest.mark.parametrize("kind", ["covariance", "correlation"])


def run(name, **options):
    return gmdesk.run(name, skeletons(), columns=BONES, **options)


def values_of(table):
    return table.select_dtypes("number").to_numpy()


def same_axes(table, expected):
    close(same_signs(values_of(table)[:, : len(expected[0])], expected), expected, atol=1e-9 * np.abs(expected).max())


def test_pca_projects_supplementary_rows_in():
    result = run("pca", scale=True, supplementary="site == 'Cres'")
    close(result.tables["eigenvalues"].SD, R["pca"]["sd"])
    close(result.tables["eigenvalues"]["Broken stick"], R["pca"]["stick"])
    same_axes(result.tables["scores"], R["pca"]["scores"])
    same_axes(result.tables["correlations"], R["pca"]["correlations"])
    assert result.values["above_stick"] == 1


def test_projected_shapes_move_neither_the_mean_nor_the_axes_and_go_to_their_own_rows():
    apes = example("ape-skulls").to_frame()
    apes.iloc[:3, 0] = None
    result = gmdesk.run("pca", apes, columns=["landmarks"], group="species", project_ungrouped=True)
    without = gmdesk.run("pca", apes[3:], columns=["landmarks"])
    close(values_of(result.tables["scores"])[:-3], values_of(without.tables["scores"]))
    report = result._result.report
    assert report.new_columns[0].row_ids[-3:].tolist() == [1, 2, 3]
    (hollow,) = (mark for mark in report.plots[0].draw().marks if isinstance(mark, Points) and mark.hollow)
    close(hollow.x, result.tables["scores"].PC1[-3:])


def test_pca_does_not_depend_on_the_order_of_rows():
    apes = example("ape-skulls").to_frame()
    first, second = (gmdesk.run("pca", each, columns=["landmarks"]).tables["scores"] for each in (apes, apes[::-1]))
    close(values_of(first), values_of(second)[::-1], atol=1e-11)


@both_matrices
def test_pca_bootstrap(kind):
    """Other random numbers than R's: the limits agree to a tenth of the interval's width."""
    tables = run("pca", scale=kind == "correlation", bootstrap=True, resamples=2999).tables
    limits = ["CI lower", "CI upper"]
    ours, theirs = (
        np.vstack([tables["eigenvalues"][limits], tables["loading_intervals"][limits][:4]]),
        R["pca_bootstrap"][kind],
    )
    assert (np.abs(ours - theirs) < 0.1 * np.diff(theirs)).all()


@both_matrices
def test_between_group_pca_and_its_cross_validation(kind):
    tables, expected = run("between-group-pca", group="site", scale=kind == "correlation").tables, R["between"][kind]
    close(tables["eigenvalues"].Eigenvalue, expected["eigenvalues"])
    same_axes(tables["scores"], expected["scores"])
    same_axes(tables["validated_scores"], expected["validated"])
    close(values_of(tables["confusion"]), expected["confusion"])


def separation(figure):
    """The share of the plotted variation that lies between the groups."""
    groups = [np.column_stack([mark.x, mark.y]) for mark in figure.marks if isinstance(mark, Points)]
    return 1 - sum(len(each) * each.var(axis=0).sum() for each in groups) / (45 * np.vstack(groups).var(axis=0).sum())


def test_between_group_pca_does_not_flatter_noise():
    found = []
    for seed in range(50):
        noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(45, 200))).add_prefix("v")
        result = gmdesk.run(
            "between-group-pca", noise.assign(g=list("abc") * 15), columns=list(noise), group="g", permutations=9
        )
        plot = result._result.report.plots[0]
        styles = (plot, plot.changed(cross_validated=False), plot.changed(cross_validated=False, shuffled=True))
        found.append([result.values["accuracy"], *(separation(each.draw()) for each in styles)])
    accuracy, leading, fitted, shuffled = np.mean(found, axis=0)
    assert abs(accuracy - 1 / 3) < 0.06
    assert leading < 0.15 < 0.7 < min(fitted, shuffled)


@pytest.mark.parametrize("correction", ["none", "root", "lingoes", "cailliez", "euclidean"])
def test_pcoa(correction):
    options = {} if correction == "euclidean" else {"metric": "manhattan", "correction": correction}
    result = run("pcoa", **options)
    close(result.tables["eigenvalues"].Eigenvalue[:5], R["pcoa"][correction]["eigenvalues"])
    same_axes(result.tables["scores"], R["pcoa"][correction]["scores"])
    if correction == "none":
        close([result.values["both"], result.values["negative"]], [R["pcoa"]["both"], R["pcoa"]["negative"]])


@pytest.mark.parametrize("case", ["bones", "tied"])
def test_nmds_finds_the_stress_and_the_map_of_vegan(case):
    """Both iterate, so the stresses agree to 1e-5 and the maps to a correlation of their distances."""
    frame, metric = skeletons().to_frame().dropna()[BONES], "bray-curtis"
    if case == "tied":
        frame, metric = example("egyptian-skulls").to_frame().iloc[:40, 1:], "manhattan"
    theirs = np.array(R["nmds"][case]["points"])
    stress = Stress(space_for(frame.to_numpy(), metric, ()).condensed())
    close(stress.squared(theirs)[0] ** 0.5, R["nmds"][case]["stress"], rtol=1e-6)
    result = gmdesk.run("nmds", frame, columns=list(frame), metric=metric)
    close(result.values["stress"], R["nmds"][case]["stress"], rtol=1e-5)
    maps = [Space(each, "euclidean").condensed() for each in (values_of(result.tables["scores"]), theirs)]
    assert np.corrcoef(maps)[0, 1] > 0.9999


@pytest.mark.parametrize(
    ("scaling", "row_power", "column_power"), [("symmetric", 1, 1), ("rows", 1, 0), ("columns", 0, 1)]
)
def test_correspondence(scaling, row_power, column_power):
    result, expected = (
        gmdesk.run("correspondence", example("hair-and-eyes"), columns=EYES, scaling=scaling),
        R["correspondence"],
    )
    correlations, tables = np.array(expected["correlations"]), result.tables
    close(tables["eigenvalues"].Eigenvalue, correlations**2)
    same_axes(tables["scores"], expected["rows"] * correlations**row_power)
    same_axes(tables["column_scores"], expected["columns"] * correlations**column_power)
    close([result.values[key] for key in ("chi_squared", "df", "p")], expected["chi"], atol=1e-40)
    close(tables["column_fit"].Quality, expected["quality"])
    close(tables["column_fit"].Inertia, expected["inertia"])


def test_correspondence_refuses_what_is_no_count():
    counts = example("hair-and-eyes").to_frame()
    with pytest.raises(InputError, match="negative values in 'blue'"):
        gmdesk.run("correspondence", counts.assign(blue=-counts.blue), columns=EYES)
    with pytest.raises(InputError, match="not landmarks"):
        gmdesk.run("correspondence", example("ape-skulls"), columns=["landmarks"])


@both_matrices
def test_pls(kind):
    result = gmdesk.run("pls", skeletons(), x=BONES[:3], y=["head", "age"], scale=kind == "correlation", permutations=9)
    expected, tables = R["pls"][kind], result.tables
    close(tables["axes"]["Singular value"], expected["singular"])
    close(tables["axes"].r, expected["r"])
    close(result.values["rv"], expected["rv"])
    same_axes(tables["x_loadings"], expected["x"])
    same_axes(tables["y_loadings"], expected["y"])


def test_pls_permutes_exactly_in_a_small_sample():
    result = gmdesk.run("pls", skeletons().to_frame().dropna()[:6], x=BONES[:2], y=BONES[2:])
    close([result.values["p"], result.tables["axes"].p.iloc[0]], R["pls_exact"])


def test_pls_of_noise_is_not_confirmed_by_left_out_specimens():
    found = []
    for seed in range(20):
        noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(40, 60))).add_prefix("v")
        values = gmdesk.run("pls", noise, x=list(noise)[:30], y=list(noise)[30:], permutations=19).values
        found.append([values["r"], values["r_by_chance"], values["validated_r"]])
    r, by_chance, validated = np.mean(found, axis=0)
    assert r > 0.8
    assert abs(r - by_chance) < 0.02
    assert abs(validated) < 0.12


def entry(name, key):
    return json.loads(shared(f"geomorph/{name}.json").read_text())["entries"][key]["result"]


def test_pls_of_shape_and_diet_agrees_with_geomorph():
    sheet, expected = gmdesk.read(shared("geomorph/plethShapeFood.csv")), entry("plethShapeFood", "two_block_pls")
    food = [name for name in sheet.by_name if name.startswith("food_")]
    result = gmdesk.run("pls", sheet, x=["landmarks"], y=food, permutations=999)
    close(result.values["r"], expected["r_pls"])
    close(result.tables["axes"]["Singular value"], expected["singular_values"])
    assert result.values["p"] <= 0.005  # geomorph's is 0.001, the least that 999 permutations give


@pytest.mark.parametrize("name", ["plethodon", "scallops"])
def test_pls_within_a_configuration_agrees_with_geomorph(name):
    sheet, expected = gmdesk.read(shared(f"geomorph/{name}.csv")), entry(name, "integration")
    data = gmdesk.analyses.catalogue.analysis_class("pca")(columns=("landmarks",)).cases(sheet).matrix(["landmarks"])
    split = expected["partition"].count("A") * len(data.names) // len(expected["partition"])
    aligned = pd.DataFrame(data.values, columns=data.names)
    result = gmdesk.run("pls", aligned, x=data.names[:split], y=data.names[split:], permutations=9)
    close(result.values["r"], expected["r_pls"])
    close(result.tables["axes"]["Singular value"][:4], expected["singular_values"][:4])
    assert "superimposed already" in result.notes[0]


def test_an_incomplete_fossil_is_named_with_the_way_to_project_it():
    frame = example("ape-skulls").to_frame().astype({"species": object})
    frame.loc["gorf2", ["species", "x6", "y6"]] = [None, np.nan, np.nan]
    frame.loc["gorf5", ["x6", "y6"]] = np.nan
    options = {"columns": "landmarks", "group": "species", "project_ungrouped": True}
    (note,) = gmdesk.run("pca", frame, **options).notes
    assert note.startswith("gorf2 cannot be projected in (missing landmarks). Choose Geomet > Estimate")
    whole = gmdesk.run("estimate-missing", frame).fixed()
    notes = gmdesk.run("pca", whole, **options).notes
    assert "Projected in, with no part in finding the axes: gorf2." in notes
    assert "The data of gorf2 included 2 estimated values." in notes
