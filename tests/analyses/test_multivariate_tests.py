"""The multivariate tests against R, and their levels where R has no counterpart."""

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk import InputError
from gmdesk.numerics.anosim import anosim
from gmdesk.numerics.covariance_tests import box_m, mardia, whiten
from gmdesk.numerics.design import Predictor, build_design
from gmdesk.numerics.distances import Space
from gmdesk.numerics.manova import manova
from gmdesk.numerics.mantel import mantel
from gmdesk.numerics.permanova import Permuting, pseudo_f_test
from gmdesk.numerics.permutation import permutation_nulls
from gmdesk.numerics.products import Products
from tests.support import CASES, close, example, reference, skeletons

BONES = ["femur", "tibia", "humerus", "head"]
SKULL = ["maximum_breadth", "basibregmatic_height", "basialveolar_length", "nasal_height"]
MEANS = [440, 365, 310, 45]
R = reference("multivariate_tests")


def bones():
    return skeletons().to_frame().dropna()


def run(name, data=None, **options):
    return gmdesk.run(name, bones() if data is None else data, **{"columns": BONES, **options})


def same_p(ours, theirs):
    """Two Monte Carlo estimates, of 9,999 and 19,999 permutations, within 4 standard errors."""
    assert abs(ours - theirs) < 4 * np.sqrt(theirs * (1 - theirs) * (1 / 9999 + 1 / 19999))


def t_squared(result):
    return result.tables["test"][["T²", "F", "df1", "df2", "p"]]


def test_hotelling_two_samples():
    result = run("hotelling", group="sex")
    close(t_squared(result), R["hotelling"]["two"])
    # R's noncentral F is right to about 1e-9 in probability.
    close(result.tables["effect_size"][["Mahalanobis D", "CI lower", "CI upper"]], R["hotelling"]["d"], rtol=1e-7)
    close(result.tables["variables"][["Difference", "CI lower", "CI upper", "t", "p"]], R["hotelling"]["variables"])


def test_hotelling_one_sample_and_both_ways_of_pairing():
    close(t_squared(run("hotelling", samples="one", means=MEANS)), R["hotelling"]["one"])
    wide = run("hotelling", samples="paired-columns", columns=BONES[:2], paired_with=BONES[2:])
    close(t_squared(wide), R["hotelling"]["paired"])
    frame = bones()
    sides = [
        pd.DataFrame({"a": frame[a].values, "b": frame[b].values, "side": side, "who": frame.index})
        for side, a, b in (("left", "femur", "tibia"), ("right", "humerus", "head"))
    ]
    long = pd.concat([*sides, sides[0][:1].assign(who="alone")]).sample(frac=1, random_state=1).reset_index(drop=True)
    result = run("hotelling", long, samples="paired", columns=["a", "b"], group="side", individual="who")
    close(t_squared(result), R["hotelling"]["paired"])
    assert (result.rows_used, len(result.left_out["no partner"])) == (2 * len(frame), 1)
    with pytest.raises(InputError, match="has 2 rows in"):
        run(
            "hotelling",
            pd.concat([long, long], ignore_index=True),
            samples="paired",
            columns=["a"],
            group="side",
            individual="who",
        )


def test_exact_permutation_tests_count_every_arrangement():
    few, exact = bones().loc[R["exact"]["rows"]], R["exact"]
    close(run("hotelling", few, group="sex").values["permutation_p"], exact["hotelling"])
    close(run("hotelling", few, samples="one", means=MEANS).values["permutation_p"], exact["one"])
    close(run("permanova", few, terms=["sex"], metric="manhattan").values["p"], exact["permanova"])
    close(run("anosim", few, group="sex").values["p"], exact["anosim"])
    close(run("box-m", few, columns=BONES[:2], group="sex", permute=True).values["permutation_p"], exact["box"])
    p = [
        gmdesk.run("mantel", few[:6], x=BONES[:2], y=["humerus"], control=each).values["p"] for each in (None, ["head"])
    ]
    close(p, exact["mantel"])


@pytest.mark.parametrize("kind", "123")
def test_manova(kind):
    result = run("manova", terms=["age", "sex*site"], sums_of_squares=kind)
    close(result.tables["manova"][["Value", "F", "df1", "df2", "p"]], R["manova"][kind])


def test_manova_compares_adjusted_means_and_leads_on_to_lda():
    result = run("manova", terms=["age", "site", "sex"], where="age > 0")
    close(result.tables["pairwise"][["Mahalanobis D", "T²"]], R["manova_pairs"])
    step = result._result.report.next_steps[0]
    assert (step.analysis_id, step.options["group"], step.options["where"]) == ("lda", "site", "age > 0")
    assert gmdesk.run("lda", bones(), **step.options).rows_used == result.rows_used


def test_a_redundant_column_changes_no_test():
    more = bones().assign(leg=lambda frame: frame.femur + frame.tibia)
    for name, key, options in (
        ("manova", "manova", {"terms": ["site"]}),
        ("hotelling", "test", {"group": "sex"}),
        ("box-m", "test", {"group": "site"}),
        ("multinormality", "mardia", {}),
        ("mahalanobis", "distances", {}),
    ):
        redundant = run(name, more, columns=[*BONES, "leg"], **options)
        close(redundant.tables[key].p, run(name, **options).tables[key].p)
        assert "span only 4 dimensions" in redundant.notes[0]


def test_shapes_have_the_degrees_of_freedom_of_their_space():
    result = gmdesk.run("manova", example("ape-skulls"), columns=["landmarks"], terms=["species"])
    assert result.tables["manova"].df1.iloc[0] == 2 * (2 * 8 - 4)
    assert not result.notes


def test_too_many_variables_and_no_error_are_explained():
    result = gmdesk.run("manova", gmdesk.read(CASES / "singular_lda.csv"), columns=list("abcde"), terms=["group"])
    assert "first 2 principal components" in result.notes[0]
    coded = bones().assign(code=lambda frame: 1.0 * (frame.sex == "M"))
    with pytest.raises(InputError, match="is fixed once 'sex' is known"):
        run("manova", coded, columns=[*BONES, "code"], terms=["sex"])


def test_tests_keep_their_level_with_more_variables_than_specimens():
    """Of 400 normal samples, 20 should be rejected; 8 and 36 are over 3 standard errors away."""
    generator, codes = np.random.default_rng(1), np.arange(45) % 3
    design = build_design([[Predictor("g", codes.astype(float), tuple("abc"))]])
    p = []
    for _ in range(400):
        values = generator.normal(size=(45, 60)) * np.geomspace(1, 20, 60) + generator.normal(size=(45, 1))
        pooled = whiten(values, codes, 41)
        p.append([
            manova(values, design)[0].criteria["wilks"].p,
            box_m(whiten(values, codes, 14), 0.95).p,
            mardia(whiten(values, 0 * codes, 42))[1].p,
            pooled.outlier_p()[0],
        ])  # fmt: skip
    rejected = (np.array(p) < 0.05).sum(axis=0)
    assert ((rejected > 7) & (rejected < 37)).all(), rejected


def test_box_m():
    result = run("box-m", group="site")
    close(result.tables["test"][["χ²", "df1", "p (χ²)"]], R["box"]["chi"])
    close(result.tables["groups"]["Log determinant"], R["box"]["logs"])
    close(run("box-m", columns=["femur"], group="site").values["m"], R["box"]["bartlett"])


def test_box_f_of_one_variable_in_equal_groups_is_near_the_exact_variance_ratio_test():
    """Box's F is an approximation; with 8 in each group it is good to about 1%."""
    from scipy import stats

    values = np.random.default_rng(3).normal(size=16) * np.repeat([1, 2.5], 8)
    ratio = values[8:].var() / values[:8].var()
    close(box_m(whiten(values[:, None], np.arange(16) // 8, 7), 0.95).p, 2 * stats.f.sf(ratio, 7, 7), rtol=0.01)


@pytest.mark.parametrize(
    ("case", "options"), [("all", {"columns": BONES[:3]}), ("few", {"columns": [*BONES, "age"], "where": "sex == 'M'"})]
)
def test_mardia(case, options):
    tables = run("multinormality", **options).tables
    close(
        [*tables["mardia"].Value, tables["mardia"].Statistic.iloc[0], tables["asymptotic"].Statistic.iloc[0]],
        R["mardia"][case],
    )


def test_mahalanobis_distances_and_their_exact_p():
    def by_row(**options):
        return run("mahalanobis", **options).tables["distances"].loc[bones().index]

    close(by_row()["D²"], R["mahalanobis"]["plain"])
    close(by_row(group="site")["D²"], R["mahalanobis"]["pooled"])
    close(by_row(group="site").p, R["mahalanobis"]["p"])


def test_an_outlier_is_named_and_selected():
    frame = bones()
    frame.loc["s7", "humerus"] /= 10
    result = run("mahalanobis", frame)
    assert result.findings[0].startswith("One specimen is an outlier: s7")
    assert result.tables["distances"]["Most unusual in"].iloc[0] == "humerus"
    assert result._result.report.selects.tolist() == [list(frame.index).index("s7") + 1]


def test_permanova_tables():
    columns, quick = ["df", "SS", "R²", "Pseudo-F"], {"permutations": 9}
    result = run("permanova", terms=["age", "sex*site"], metric="bray-curtis", sums_of_squares="1", **quick)
    close(result.tables["permanova"][columns], R["permanova"]["terms"])
    result = run("permanova", terms=["age", "sex", "site"], scale=True, **quick)
    close(result.tables["permanova"][columns], R["permanova"]["margin"])
    result = run("permanova", terms=["sex", "site"], metric="bray-curtis", **quick)
    close(result.tables["effect_size"].iloc[0], R["permanova"]["share"])


def test_permanova_p_pairs_and_dispersion():
    result = run("permanova", terms=["site"], metric="bray-curtis")
    same_p(result.values["p"], R["permanova"]["p"])
    close(result.tables["pairwise"][["R²", "Pseudo-F"]], R["permanova"]["pairs"])
    close(result.tables["dispersion"].F, R["dispersion"]["f"])
    close(result.tables["spread"]["Mean distance to centroid"], R["dispersion"]["means"])
    same_p(result.values["dispersion_p"], R["dispersion"]["p"])
    same_p(run("permanova", terms=["site"], metric="bray-curtis", strata="sex").values["p"], R["permanova"]["strata_p"])
    with pytest.raises(InputError, match="changes nothing"):
        run("permanova", terms=["site"], strata="site")


def test_permanova_keeps_its_level_beside_a_strong_correlated_term():
    generator, p = np.random.default_rng(1), []
    for seed in range(400):
        size = generator.normal(size=24)
        group = Predictor("g", 1.0 * (size + generator.normal(size=24) > 0), ("a", "b"))
        design = build_design([[Predictor("size", size)], [group]])
        products = Products.of_points(5 * size[:, None] + generator.exponential(size=(24, 30)))
        p.append(pseudo_f_test(products, design, design.hypotheses()[1], Permuting(99, seed)).null.p())
    assert 7 < np.count_nonzero(np.array(p) <= 0.05) < 37


def test_anosim():
    result = run("anosim", group="site", metric="bray-curtis")
    close(result.values["r"], R["anosim"]["r"])
    same_p(result.values["p"], R["anosim"]["p"])
    close(result.tables["pairwise"].R, R["anosim"]["pairs"])
    for unit in (1, 0.1):  # tenths leave ties to rounding
        skulls = example("egyptian-skulls").to_frame()
        skulls[SKULL] *= unit
        close(run("anosim", skulls, columns=SKULL, group="epoch", permutations=9).values["r"], R["anosim"]["tied"])


def test_the_interval_of_anosim_covers_the_mean_r():
    generator, codes = np.random.default_rng(1), np.arange(40) % 2
    samples = (Space(generator.normal(size=(40, 3)) + codes[:, None], "euclidean") for _ in range(300))
    tests = [anosim(each.condensed(), codes, Permuting(9, 1), 0.95) for each in samples]
    truth = np.mean([test.null.observed for test in tests])
    assert 0.9 < np.mean([test.lower < truth < test.upper for test in tests]) < 0.99


def test_many_groups_take_another_way_to_the_same_numbers(monkeypatch):
    skulls = example("egyptian-skulls").to_frame().assign(many=[f"g{row % 12}" for row in range(1, 151)])

    def both():
        options = {"columns": SKULL, "permutations": 199}
        return (
            run("anosim", skulls, group="many", **options).values,
            run("permanova", skulls, terms=["many"], metric="manhattan", **options).values,
        )

    looked_up = both()
    close([looked_up[0]["r"], looked_up[1]["f"]], R["many_groups"])
    monkeypatch.setattr("gmdesk.numerics.products._MOST_GROUPS_MULTIPLIED", 99)
    assert [each["p"] for each in both()] == [each["p"] for each in looked_up]


def test_mantel():
    options = {"x": BONES[:2], "y": BONES[2:], "y_metric": "manhattan", "permutations": 9}
    for case, control in (("plain", None), ("partial", ["age"])):
        table = gmdesk.run("mantel", bones(), control=control, **options).tables["mantel"]
        close(table[["r", "CI lower", "CI upper"]], R["mantel"][case])
    ranked = gmdesk.run(
        "mantel", example("egyptian-skulls"), x=SKULL[:2], y=SKULL[2:], method="spearman", permutations=9
    )
    close(ranked.values["r"], R["mantel"]["spearman"])
    same_p(gmdesk.run("mantel", bones(), x=BONES, y=["age"]).values["p"], R["mantel"]["p"])


def test_mantel_of_many_rows_has_the_exact_r_and_p_despite_single_precision():
    """Two matrices of zeros and ones, so that many permutations tie with the observed r."""
    generator = np.random.default_rng(2)
    x, y = (Space(1.0 * (generator.random((450, 1)) < 0.1), "euclidean") for _ in range(2))
    square, lower, other = x.square(), np.triu_indices(450, 1), y.condensed()

    def plainly(orders):
        return np.array([np.corrcoef(square[np.ix_(order, order)][lower], other)[0, 1] for order in orders])

    (expected,) = permutation_nulls(plainly, 450, 199, 1)
    null = mantel([x.condensed(), other], Permuting(199, 1), 0.95).null
    assert np.isclose(expected.values, expected.observed, rtol=1e-12).sum() > 10
    close(null.observed, expected.observed)
    assert [null.p(side) for side in ("greater", "less", "two-sided")] == [
        expected.p(side) for side in ("greater", "less", "two-sided")
    ]
