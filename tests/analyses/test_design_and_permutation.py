import itertools

import numpy as np
import pytest

from gmdesk.analyses.cases import Cases
from gmdesk.core.options import Terms
from gmdesk.figures.resampled import Binned
from gmdesk.numerics.permutation import permutation_nulls
from tests.support import close, reference, skeletons

R = reference("basics")["design"]
ALL = Cases(skeletons(), np.arange(64), np.arange(64))


def test_terms_expand_and_sort_as_in_r():
    assert Terms("").clean(["a:b", "a*b + factor(c)", "`x:y`"]) == ("a", "b", "factor(c)", "`x:y`", "a:b")


def test_model_matrices():
    close(ALL.design(["age", "sex*site"]).columns[:8], R["columns"])
    close(ALL.design(["sex", "sex:age"]).columns[:8], R["nested"])


@pytest.mark.parametrize("kind", "123")
def test_sums_of_squares(kind):
    hypotheses = ALL.design(["age", "sex*site"]).hypotheses(kind)
    close([((each.added.T @ ALL.values("femur")) ** 2).sum() for each in hypotheses], R[kind])
    assert [each.df for each in hypotheses] == [1, 1, 2, 2]


def test_few_arrangements_are_all_tried():
    values, codes = np.array([0.1, 0.2, 0.3, 0.7, 0.4, 0.9, 0.6]), np.array([0, 1, 0, 1, 0, 1, 1])
    (null,) = permutation_nulls(lambda orders: values[orders] @ codes, 7, 9999, 1, codes=codes)
    sums = [sum(chosen) for chosen in itertools.combinations([1, 2, 3, 7, 4, 9, 6], 4)]
    assert (null.exact, len(null.values)) == (True, 35)
    assert null.p() == sum(each >= 24 for each in sums) / 35


def test_random_orders_keep_to_strata_whatever_the_block_size():
    strata, weights = np.arange(30) % 3, np.arange(30.0)

    def statistic(orders):
        assert (strata[orders] == strata).all()
        return weights[orders] @ weights

    small, large = (permutation_nulls(statistic, 30, 199, 5, strata=strata, bytes_each=size)[0] for size in (1e6, 0))
    assert small.values.tolist() == large.values.tolist()
    assert small.p() == 1 / 200


def test_a_null_distribution_on_a_lattice_is_drawn_without_a_comb():
    binned = Binned.of("", np.tile(np.arange(132) / 7, 30), 0)
    assert set(binned.counts.tolist()) == {90}
