"""A methods text says what ran, which the options alone do not decide."""

import re

import numpy as np
import pandas as pd
import pytest

import gmdesk
from gmdesk.analyses.catalogue import analysis_class
from gmdesk.export.text import rows_line
from gmdesk.formats.frame import sheet_from_frame
from gmdesk.project.result import compute
from tests.support import example


def method(name, rows, **options):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(rows, 12)), columns=list("abcdefghijkl"))
    frame["sex"] = np.resize(["F", "M"], rows)
    return compute(analysis_class(name).configured(options), sheet_from_frame(frame)).report.method


ALL = list("abcdefghijkl")


@pytest.mark.parametrize(
    ("name", "options", "phrase", "with_it", "without_it"),
    [
        ("mann-whitney", {"columns": ["a"], "group": "sex"}, "p was exact", 20, 200),
        ("kruskal-wallis", {"columns": ["a"], "group": "sex"}, "χ² approximation", 60, 10),
        ("correlation", {"columns": ["a", "b"], "method": "spearman"}, "p was exact", 9, 40),
        ("permutation-test", {"columns": ["a"], "group": "sex"}, "all arrangements", 10, 60),
        ("permanova", {"columns": ALL, "terms": ["sex"]}, "random permutations", 30, 6),
        ("hotelling", {"columns": ALL, "group": "sex"}, "principal components", 10, 40),
        ("lda", {"columns": ALL, "group": "sex"}, "principal components", 12, 80),
        ("qda", {"columns": ALL, "group": "sex"}, "principal components", 20, 80),
        ("normality", {"columns": ["a"]}, "Anderson-Darling", 20, 6),
        ("glm", {"y": "sex", "terms": ["a"]}, "approximated", 501, 500),
        ("regression", {"x": "a", "y": "b", "bootstrap": 99}, "BCa", 50, 2001),
    ],
)
def test_it_follows_the_data(name, options, phrase, with_it, without_it):
    assert phrase in method(name, with_it, **options)
    assert phrase not in method(name, without_it, **options)


def test_it_names_the_test_that_leads_a_table():
    assert "Fisher" in method("contingency", 3, counts="1 4; 5 1")
    assert "Fisher" not in method("contingency", 3, counts="10 40; 50 10")


def test_holm_is_cited_only_for_several_tests():
    assert "Holm" in method("t-test", 20, columns=["a", "b"], group="sex")
    assert "Holm" not in method("t-test", 20, columns=["a"], group="sex")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("correspondence", {"columns": ["brown", "blue", "green"]}),
        ("contingency", {"columns": ["brown", "blue"], "table": True}),
        ("contingency", {"columns": ["green", "sex"], "weights": "blue"}),
        ("goodness-of-fit", {"columns": ["brown"], "table": True}),
    ],
)
def test_rows_of_counts_are_not_called_specimens(name, options):
    assert rows_line(compute(analysis_class(name).configured(options), example("hair-and-eyes"))) == "8 rows"


@pytest.mark.parametrize(
    ("name", "options"),
    [("t-paired", {"block": "specimen"}), ("hotelling", {"individual": "specimen", "samples": "paired"})],
)
def test_the_halves_of_pairs_are_not_called_specimens(name, options):
    chosen = {"columns": ["cranial_length", "cranial_breadth"], "group": "observer", "where": "replicate == 1"}
    method = gmdesk.run(name, example("simulated-remeasuring"), **chosen, **options).method
    assert re.search(r"\d+ rows", method)
    assert "specimens" not in method


def test_sides_and_replicates_are_not_called_specimens():
    options = {"individual": "individual", "side": "side", "replicate": "replicate", "permutations": 9}
    assert rows_line(compute(analysis_class("symmetry").configured(options), example("simulated-hands"))) == "80 rows"
