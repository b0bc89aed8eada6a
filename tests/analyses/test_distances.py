"""Distances against R, and pasted distance matrices in every analysis that takes one."""

import json

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk import InputError
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.analyses.prefill import starting_values
from tests.support import close, read_text, reference, shared, skeletons

BONES = ["femur", "tibia", "humerus", "head"]
R = reference("multivariate_tests")
FOUR = [[0, 1.5, 2, 3], [1.5, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]


def square(data, key="distances", **options):
    return gmdesk.run("distances", data, **options).tables[key].to_numpy()


def first_six(matrix):
    return matrix[np.triu_indices(min(6, len(matrix)), 1)]


@pytest.mark.parametrize("metric", R["distances"])
def test_metrics(metric):
    close(first_six(square(skeletons(), columns=BONES, metric=metric)), R["distances"][metric])


def test_jaccard():
    frame = skeletons().to_frame().dropna()[BONES]
    presences = (1.0 * (frame > frame.mean())).assign(always=1.0)
    close(first_six(square(presences, columns=list(presences), metric="jaccard")), R["jaccard"])


def test_between_groups():
    options, expected = {"columns": BONES, "group": "site"}, R["group_distances"]
    close(square(skeletons(), "group_averages", **options), expected["averages"])
    close(first_six(square(skeletons(), "group_means", **options)), expected["means"])
    close(first_six(square(skeletons(), "group_means", metric="mahalanobis", **options)), expected["mahalanobis"])


def test_the_mahalanobis_example_of_the_course():
    """The last four points make the covariance diag(1, 5)."""
    x, y = [0, 0, 1, 1, 0.5 - 3**0.5, 0.5 + 3**0.5, 0.5, 0.5], [0, 1, 0, 1, 0.5, 0.5, 0.5 - 17**0.5, 0.5 + 17**0.5]
    found = square(pd.DataFrame({"a": x, "b": y}), columns=["a", "b"], metric="mahalanobis")
    close(found[0, 1:4], [0.4472135955, 1, 1.0954451150])


@pytest.mark.parametrize("name", ["plethodon", "scallops"])
def test_procrustes_distances_agree_with_shapes(name):
    entries = json.loads(shared(f"geomorph/{name}.json").read_text())["entries"]
    found = square(gmdesk.read(shared(f"geomorph/{name}.csv")), columns=["landmarks"], metric="procrustes")
    close(first_six(found), 2 * np.sin(np.array(entries["pairwise_riemannian"]["result"]["rho"]) / 2))


def test_great_circles():
    places = pd.DataFrame({"lat": [0.0, 90, 0, 0], "long": [0.0, 0, 179, -179]})
    found = square(places, columns=["lat", "long"], metric="geographic")
    close([found[0, 1], found[2, 3]], 6371.0088 * np.radians([90, 2]))


PASTED = {
    "square": ",A,B,C,D\nA,0,1.5,2,3\nB,1.5,0,4,5\nC,2,4,0,6\nD,3,5,6,0\n",
    "columns in another order": ",D,B,C,A\nA,3,1.5,2,0\nB,5,0,4,1.5\nC,6,4,0,2\nD,0,5,6,3\n",
    "no names": "0,1.5,2,3\n1.5,0,4,5\n2,4,0,6\n3,5,6,0\n",
    "lower": "A,0\nB,1.5,0\nC,2,4,0\nD,3,5,6,0\n",
    "lower without diagonal": ",A,B,C,D\nA,,,,\nB,1.5,,,\nC,2,4,,\nD,3,5,6,\n",
    "lower padded with zeros": ",A,B,C,D\nA,0,0,0,0\nB,1.5,0,0,0\nC,2,4,0,0\nD,3,5,6,0\n",
    "upper with dashes": ",A,B,C,D\nA,-,1.5,2,3\nB,,-,4,5\nC,,,-,6\nD,,,,-\n",
    "upper without its first column": "id,b,c,d\nA,1.5,2,3\nB,,4,5\nC,,,6\nD,,,\n",
}


def as_the_dialog_would(sheet):
    return gmdesk.run("distances", sheet, **starting_values(analysis_class("distances"), sheet, (), {}))


@pytest.mark.parametrize("layout", PASTED)
def test_a_pasted_matrix_is_recognised(layout, tmp_path):
    result = as_the_dialog_would(read_text(tmp_path, PASTED[layout]))
    close(result.tables["distances"], FOUR)
    assert result.notes == ["The columns were read as a distance matrix."]


@pytest.mark.parametrize("layout", ["square", "no names"])
def test_a_matrix_survives_sorting_and_leaving_rows_out(layout, tmp_path):
    sheet = read_text(tmp_path, PASTED[layout]).take(np.array([2, 0, 3, 1]))
    close(square(sheet, columns=list("ABCD"), rows="1-3"), np.array(FOUR)[np.ix_([2, 0, 1], [2, 0, 1])])


@pytest.mark.parametrize("layout", ["square", "no names", "lower without diagonal"])
def test_a_deleted_row_does_not_turn_a_matrix_into_data(layout, tmp_path):
    result = gmdesk.run(
        "distances", read_text(tmp_path, PASTED[layout]).take(np.array([0, 2, 3])), columns=list("ABCD")
    )
    close(result.tables["distances"], np.array(FOUR)[np.ix_([0, 2, 3], [0, 2, 3])])
    assert result.notes[0].endswith("row of their own: B.")


def test_two_matrices_side_by_side_and_one_of_zeros_and_ones(tmp_path):
    text = ",A,B,C,D,A,B,C,D\nA,0,1.5,2,3,0,0,1,1\nB,1.5,0,4,5,0,0,1,1\nC,2,4,0,6,1,1,0,0\nD,3,5,6,0,1,1,0,0\n"
    sheet = read_text(tmp_path, text)
    result = gmdesk.run("mantel", sheet, **starting_values(analysis_class("mantel"), sheet, (), {}))
    close(result.values["r"], np.corrcoef([1.5, 2, 3, 4, 5, 6], [0, 1, 1, 1, 1, 0])[0, 1])


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("B,1.5,", "B,1.6,", "'A' to 'B' is 1.5 and the way back is 1.6"),
        (",0", ",1", "'A' is 1 from itself"),
        ("1.5", "-1.5", "is -1.5"),
        ("1.5", "", "between 'A' and 'B' is missing"),
    ],
)
def test_a_faulty_matrix_is_refused_and_never_taken_for_data(old, new, said, tmp_path):
    with pytest.raises(InputError, match=said):
        as_the_dialog_would(read_text(tmp_path, PASTED["square"].replace(old, new)))


def test_square_data_stay_data_and_other_analyses_warn_of_a_matrix(tmp_path):
    frame = skeletons().to_frame().dropna()[:4]
    assert not gmdesk.run("distances", frame, columns=BONES).notes
    with pytest.raises(InputError, match="no distance matrix"):
        gmdesk.run("distances", frame, columns=BONES, metric="given")
    result = gmdesk.run("pca", read_text(tmp_path, PASTED["square"]), columns=list("ABCD"))
    assert "look like a distance matrix" in result.notes[0]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("pcoa", {}),
        ("nmds", {"starts": 2}),
        ("permanova", {"terms": ["sex", "age"], "permutations": 99}),
        ("anosim", {"group": "site", "permutations": 99}),
        ("mantel", {"y": ["age"], "permutations": 99}),
    ],
)
def test_a_triangle_gives_what_its_data_give(name, options):
    frame = skeletons().to_frame().dropna()[:25]
    distances = square(frame, columns=BONES)
    triangle = pd.DataFrame(np.where(np.tri(25, dtype=bool), distances, np.nan), frame.index, list(frame.index))
    option, both = "x" if name == "mantel" else "columns", frame.join(triangle)
    pasted, raw = (gmdesk.run(name, both, **{option: each}, **options).values for each in (list(frame.index), BONES))
    keys = [key for key, value in raw.items() if not isinstance(value, str)]
    # NMDS iterates, and stops within about 1e-7 of its least stress.
    close([pasted[key] for key in keys], [raw[key] for key in keys], rtol=1e-6 if name == "nmds" else 1e-8)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("distances", {"columns": ["a", "b"]}),
        ("pcoa", {"columns": ["a", "b"], "metric": "manhattan"}),
        ("nmds", {"columns": ["a", "b"]}),
        ("permanova", {"columns": ["a", "b"], "metric": "manhattan", "terms": ["g"]}),
        ("anosim", {"columns": ["a", "b"], "group": "g"}),
        ("mantel", {"x": ["a"], "y": ["b"]}),
    ],
)
def test_work_that_needs_too_much_memory_says_so(name, options, monkeypatch):
    class Full:
        available = 50e6

    monkeypatch.setattr("gmdesk.core.lazy.psutil.virtual_memory", Full)
    frame = pd.DataFrame(np.random.default_rng(1).random((3000, 2)), columns=["a", "b"]).assign(g=["u", "v"] * 1500)
    with pytest.raises(InputError, match="GB of memory"):
        gmdesk.run(name, frame, **options)
