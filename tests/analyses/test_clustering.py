"""Trees, k-means and mixtures against R (stats, cluster, vegan, ape, mclust), and by their invariances."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.core.marks import Guide, Polygons
from gmdesk.formats.frame import sheet_from_frame
from gmdesk.project.edits import send_to_sheet
from gmdesk.project.result import compute
from tests.support import close, example, reference, skeletons

R = reference("clustering")
BONES = ["femur", "tibia", "humerus", "head"]
GORILLAS = {"where": "species == 'Gorilla'"}


def standardised():
    bones = skeletons().to_frame().dropna()[BONES]
    return (bones - bones.mean()) / bones.std()


def blobs(sizes, variables, apart=10.0, seed=1):
    random, codes = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    values = random.normal(size=(len(codes), variables))
    values[np.arange(len(codes)), codes % variables] += apart
    return pd.DataFrame(values).add_prefix("v").assign(g=[f"g{code}" for code in codes])


def run(name, frame, **options):
    return gmdesk.run(name, frame, columns=frame.select_dtypes("number").columns, **options)


def same_partition(ours, theirs):
    return pd.factorize(np.asarray(ours))[0].tolist() == pd.factorize(np.asarray(theirs))[0].tolist()


def read_newick(text):
    """Each branch as its leaves, its length and its label."""
    branches, open_nodes = [], [[]]
    for mark, label, length in re.findall(r"([(),])('(?:[^']|'')*'|[^(),:;]*)(?::([^(),;]+))?", text):
        if mark == "(":
            open_nodes.append([])
        if mark == ")" or label:
            leaves = open_nodes.pop() if mark == ")" else [label.removeprefix("'").removesuffix("'").replace("''", "'")]
            open_nodes[-1] += leaves
            branches.append((set(leaves), float(length or 0), label if mark == ")" else ""))
    assert len(open_nodes) == 1
    assert text.endswith(";\n")
    return branches


def tree_of(result):
    return read_newick(result.to_dict()["files"]["newick"])


def paths(branches, names):
    return [
        sum(length for leaves, length, _ in branches if (one in leaves) != (other in leaves))
        for one, other in combinations(names, 2)
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [*(({"linkage": name}, each) for name, each in R["cuts"].items()), ({"metric": "manhattan"}, R["manhattan"])],
)
def test_cuts_with_their_silhouettes_and_explained_variance(options, expected):
    result = gmdesk.run("cluster", skeletons(), columns=BONES, scale=True, group="site", clusters=13, **options)
    assert same_partition(result.tables["membership"].Cluster, expected["labels"])
    close(result.tables["membership"].Silhouette, expected["widths"])
    close(result.tables["elbow"].Explained[1:], expected["explained"])
    close(result.tables["elbow"]["Mean silhouette"][1:], expected["silhouettes"])
    close(result.values["rand"], expected["rand"])
    assert result.values["best_silhouette"] == 2 + np.argmax(expected["silhouettes"])


def test_divisive_clustering():
    result = run("cluster", standardised(), linkage="divisive")
    close(result.tables["merges"].Height, R["divisive"]["heights"])
    close(result.values["cophenetic"], R["divisive"]["cophenetic"])


def test_the_newick_tree_has_the_paths_of_apes():
    few = standardised().iloc[:12]
    close(paths(tree_of(run("cluster", few)), few.index), R["newick"])


def test_newick_keeps_awkward_names_and_deep_trees():
    names = ["St. John's", "a,b", "(c)", "Čech:1", *map(str, range(3000))]
    chain = pd.DataFrame({"v": np.arange(len(names)) ** 2.0}, index=names)
    assert tree_of(run("cluster", chain, linkage="single"))[-1][0] == set(names)


@pytest.mark.parametrize("outgroup", ["", "s7"])
def test_neighbour_joining_agrees_with_ape_wherever_it_is_rooted(outgroup):
    frame = standardised()
    result = run("neighbour-joining", frame, outgroup=outgroup)
    table, branches = result.tables["branches"], tree_of(result)
    at_root = table.From == "root"
    close(np.sort([*table.Length[~at_root], table.Length[at_root].sum()]), R["nj"]["lengths"])
    close(paths(branches, frame.index[:12]), R["nj"]["paths"])
    close(result.values["cophenetic"], R["nj"]["correlation"])
    if outgroup:
        assert table.From[outgroup] == "root"
    else:
        depths = [sum(length for leaves, length, _ in branches if name in leaves) for name in frame.index]
        close(max(depths), R["nj"]["longest"] / 2)


@pytest.mark.parametrize("name", R["support"])
def test_bootstrap_support_approaches_that_of_all_resamples(name):
    few = standardised().iloc[:12]
    ours = {}
    for leaves, _, label in tree_of(run(name, few, bootstrap=2000)):
        side = set(few.index) - leaves if name != "cluster" and few.index[0] in leaves else leaves
        if label:
            ours[" ".join(row for row in few.index if row in side)] = int(label) / 100
    assert ours == pytest.approx(R["support"][name], abs=0.04)  # over three standard errors, and rounding


def test_ties_earn_no_support():
    alike = pd.DataFrame({"a": [0, 0, 0, 0, 9.0], "b": [1, 1, 1, 1, 5.0]})
    assert run("cluster", alike, bootstrap=50).tables["merges"].Support.tolist()[:3] == [0, 0, 1]


@pytest.mark.parametrize(
    ("name", "options"),
    [*(("cluster", {"linkage": linkage}) for linkage in R["cuts"]), ("neighbour-joining", {})],
)
def test_a_pasted_matrix_gives_the_tree_of_the_data(name, options):
    frame = standardised().iloc[:20]
    pasted = pd.DataFrame(squareform(pdist(frame)), frame.index, frame.index).where(np.tri(20, dtype=bool))
    ours, theirs = (run(name, each, **options) for each in (pasted, frame))
    close(paths(tree_of(ours), frame.index), paths(tree_of(theirs), frame.index))
    assert ours.findings == theirs.findings
    with pytest.raises(gmdesk.InputError, match="which a distance matrix lacks"):
        run(name, pasted, bootstrap=10, **options)


def test_the_cut_line_goes_where_it_is_dropped():
    sheet = skeletons()
    analysis = analysis_class("cluster").configured({"columns": BONES, "linkage": "ward"})
    plot = compute(analysis, sheet).report.plots[0]
    for count in (2, 5, 30):
        marks = plot.changed(clusters=count).draw().marks
        (line,), (bands,) = ([mark for mark in marks if isinstance(mark, kind)] for kind in (Guide, Polygons))
        assert plot.dragged("clusters", line.x) == count == 1 + np.count_nonzero(plot.merges[:, 2] > line.x)
        labels = (
            gmdesk.run("cluster", sheet, columns=BONES, linkage="ward", clusters=count).tables["membership"].Cluster
        )
        assert sorted(labels.iloc[rows].unique().item() for rows in bands.rows) == list(range(1, count + 1))


def test_k_means_finds_the_best_of_2000_starts_in_r():
    result, expected = gmdesk.run("kmeans", skeletons(), columns=BONES, scale=True, clusters=4), R["kmeans"]
    labels = result.tables["membership"].Cluster
    assert same_partition(labels, expected["labels"])
    close(
        result.tables["centres"].to_numpy().T[labels - 1], np.array(expected["centres"])[np.add(expected["labels"], -1)]
    )
    close(result.tables["membership"].Silhouette, expected["widths"])
    explained = result.tables["elbow"].Explained.to_numpy()[1:]
    close(explained[:5], expected["explained"][:5])
    close(explained, expected["explained"], rtol=0.005)  # many clusters have more local optima than starts


@pytest.mark.parametrize(
    ("columns", "covariance", "expected"),
    [
        *((["landmarks.size", "y4", "y5"], *each) for each in R["mixture"].items()),
        *((["landmarks.size"], *each) for each in R["one_variable"].items()),
    ],
)
def test_mixtures_agree_with_mclust(columns, covariance, expected):
    options = {"columns": columns, "clusters": 2, "most_clusters": 2, "covariance": covariance}
    result = gmdesk.run("mixture", example("ape-skulls"), **options, **GORILLAS)
    close([result.values["log_likelihood"], result.values["bic"]], [expected["log_likelihood"], expected["bic"]])
    # EM stops by the likelihood, which is flat at its top.
    for ours, key in [
        (result.tables["clusters"].Proportion, "weights"),
        *((result.tables[k], k) for k in ("means", "sds")),
    ]:
        close(ours, expected[key], rtol=1e-6)
    close(result.tables["membership"].filter(like="Cluster ")[:5], expected["memberships"], rtol=0, atol=1e-6)


def test_bic_chooses_the_model_of_mclust():
    values = gmdesk.run("mixture", example("ape-skulls"), columns="landmarks.size", **GORILLAS).values
    assert {"clusters": values["clusters"], "model": {"shared": "E", "full": "V"}[values["covariance"]]} == R["chosen"]


def test_components_do_not_hand_one_cluster_its_correlations_for_free():
    result = gmdesk.run("mixture", example("ape-skulls"), columns="landmarks", group="species")
    assert result.values["clusters"] >= 3
    assert "Uncorrelated" not in set(result.tables["models"].Covariances)


@pytest.mark.parametrize(("rows", "variables"), [(40, 1), (45, 3), (30, 200)])
def test_one_normal_sample_is_seldom_taken_for_a_mixture(rows, variables):
    found = [
        run("mixture", blobs([rows], variables, seed=seed), most_clusters=4).values["clusters"] for seed in range(10)
    ]
    assert found.count(1) >= 8


@pytest.mark.parametrize("name", ["cluster", "kmeans", "mixture"])
@pytest.mark.parametrize(("sizes", "variables"), [((12, 20, 15), 3), ((12, 20, 15), 100), ((900, 1200, 1100), 3)])
def test_clear_clusters_are_counted_and_sent_to_their_rows(name, sizes, variables):
    frame = blobs(sizes, variables, apart=25).sample(frac=1, random_state=1).reset_index(drop=True)
    frame.loc[4, "v0"] = np.nan
    sheet = sheet_from_frame(frame.assign(g=frame.g.where(frame.index != 7)))
    options = {"columns": frame.columns[:-1], "group": "g", "most_clusters": 5}
    report = compute(analysis_class(name).configured(options), sheet).report
    values = {key: value for each in report.findings for key, value in each.values.items()}
    assert (values["clusters"], values.get("elbow", 3), values["rand"]) == (3, 3, 1)
    sent = send_to_sheet(sheet.take(np.arange(len(sheet))[::-1]), report.new_columns[0]).column("cluster").cells()[::-1]
    assert sent == frame.g.map({"g1": "1", "g2": "2", "g0": "3"}).where(frame.index != 4, "").tolist()


@pytest.mark.parametrize("name", ["cluster", "kmeans", "mixture", "neighbour-joining"])
def test_neither_the_order_of_rows_nor_the_unit_changes_a_cluster(name):
    frame = skeletons().to_frame().dropna()[BONES]
    sheet = sheet_from_frame(frame)
    shuffled = sheet.take(np.random.default_rng(1).permutation(len(sheet)))
    options = {"clusters": 3} if name == "mixture" else {}
    first, *others = (gmdesk.run(name, each, columns=BONES, **options) for each in (sheet, shuffled, frame / 1000))
    for other in others:
        if name == "neighbour-joining":
            assert {frozenset(each[0]) for each in tree_of(other)} == {frozenset(each[0]) for each in tree_of(first)}
        else:
            assert other.tables["membership"].Cluster.to_dict() == first.tables["membership"].Cluster.to_dict()
        if name != "mixture":  # whose BIC has the unit in it
            assert other.findings[0] == first.findings[0]


@pytest.mark.parametrize(
    ("name", "options"),
    [("cluster", {}), ("cluster", {"linkage": "divisive"}), ("neighbour-joining", {}), ("kmeans", {"clusters": 900})],
)
def test_work_that_memory_cannot_hold_is_refused(name, options, monkeypatch):
    monkeypatch.setattr("gmdesk.core.limits.psutil.virtual_memory", lambda: type("Memory", (), {"available": 5e7}))
    with pytest.raises(gmdesk.InputError, match="GB of memory"):
        run(name, blobs([6000], 2), **options)


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("cluster", {"clusters": 8}, "8 clusters are too many for 8 specimens"),
        ("kmeans", {"clusters": 5}, "too many for 4 different specimens"),
        ("mixture", {"clusters": 4, "covariance": "full"}, "a cluster shrank"),
        ("cluster", {"metric": "cosine"}, "are zero"),
        ("neighbour-joining", {"outgroup": "nobody"}, "none of the rows"),
    ],
)
def test_what_cannot_be_done_is_explained(name, options, said):
    with pytest.raises(gmdesk.InputError, match=said):
        run(name, pd.DataFrame({"a": [1, 2, 4, 8] * 2, "b": [3, 6, 12, 24] * 2}), **options)
