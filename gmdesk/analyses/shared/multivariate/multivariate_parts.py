"""Options, sentences and table parts that the multivariate tests share."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated

import numpy as np

from gmdesk.analyses.cases import Cases, Matrix
from gmdesk.core.errors import InputError
from gmdesk.core.groups import Groups
from gmdesk.core.options import Flag, Group
from gmdesk.core.report import Field, Finding, Plot, counts, finding, matrix, numbers, texts
from gmdesk.core.words import count, listing, quoted
from gmdesk.figures.resampled import Binned, ResampledPlot
from gmdesk.numerics.hotelling import MeanDistance
from gmdesk.numerics.permanova import Permuting
from gmdesk.numerics.permutation import Null

MOST_GROUPS_PAIRED = 10
SKULL_MEASURES = ["maximum_breadth", "basibregmatic_height", "basialveolar_length", "nasal_height"]  # of an example

Strata = Annotated[
    str | None,
    Group(
        "Permute within", offered="never", rare=True, help="Rows change places only within these groups, such as sites."
    ),
]
Pairwise = Annotated[
    bool | None, Flag("Compare pairs of groups", rare=True, help=f"By default, for up to {MOST_GROUPS_PAIRED} groups.")
]


def permuting(cases: Cases, permutations: int, seed: int, strata: str | None) -> Permuting:
    return Permuting(permutations, seed, cases.groups(strata).codes if strata else None)


def require_group_sizes(groups: Groups, fewest: int) -> None:
    if (small := np.flatnonzero(groups.sizes < fewest)).size:
        names = listing(f"{quoted(groups.names[code])} has {groups.sizes[code]}" for code in small.tolist())
        raise InputError(
            f"Each group of {quoted(groups.name)} needs at least {fewest} specimens, but {names}; "
            "exclude those rows or merge groups."
        )


def require_exchanges(null: Null, strata: str | None) -> None:
    """Refuses strata that leave the statistic no room to move."""
    if strata and np.allclose(null.values, null.observed, rtol=1e-9, atol=0):
        raise InputError(
            f"Permuting within {quoted(strata)} changes nothing, because what is tested is the same throughout each "
            "of its groups; test their means instead, or permute freely."
        )


def pairs_to_compare(groups: Groups, wanted: bool | None) -> list[tuple[int, int]]:
    size = len(groups.levels)
    if size < 3 or not (size <= MOST_GROUPS_PAIRED if wanted is None else wanted):
        return []
    return [(i, j) for i in range(size) for j in range(i + 1, size)]


def pair_fields(names: Sequence[str], pairs: Iterable[tuple[int, int]]) -> list[Field]:
    first, second = zip(*pairs, strict=True)
    return [texts("Group", [names[i] for i in first]), texts("Against", [names[j] for j in second])]


def arrangements(null: Null) -> str:
    """No comma parts the thousands, since it may stand beside decimal commas."""
    return f"all {len(null.values)} arrangements" if null.exact else f"{len(null.values)} permutations"


def permutation_finding(null: Null) -> Finding:
    said = f"Without assuming normality, {arrangements(null)} give {{permutation_p:p}}."
    return finding(said, permutation_p=null.p())


def null_plot(statistic: str, nulls: Mapping[str, Null]) -> Plot:
    distributions = tuple(Binned.of(name, null.values, null.observed) for name, null in nulls.items())
    return ResampledPlot(key="permutations", title="Permutations", distributions=distributions, statistic=statistic)


def rank_notes(data: Matrix, rank: int, dimensions: int, whose: str = "") -> list[str]:
    """Says when fewer dimensions were used than there are variables. `whose` is like ' in males'."""
    variables = f"{data.dimensions} {'shape dimensions' if data.shapes else 'variables'}"
    if dimensions < rank:
        leading = f"{dimensions} principal components" if dimensions > 1 else "principal component"
        return [
            f"There are too few specimens{whose} to estimate the covariances of {variables}. Their first "
            f"{leading} stood in, and what lies beyond was not examined."
        ]
    if rank < data.dimensions:
        return [
            f"The {variables} span only {count(rank, 'dimension')}{whose}: some are constant or are combinations of "
            "others. The degrees of freedom allow for that."
        ]
    return []


def distance_fields(distances: Sequence[MeanDistance], confidence: float) -> list[Field]:
    limits = np.array([each.interval(confidence) for each in distances])
    return [
        numbers("Mahalanobis D", np.sqrt([each.squared for each in distances])),
        *matrix(("CI lower", "CI upper"), limits),
        numbers("Unbiased D²", [each.unbiased for each in distances]),
    ]


def t_squared_fields(distances: Sequence[MeanDistance]) -> list[Field]:
    effects = [each.effect for each in distances]
    return [
        numbers("T²", [each.t_squared for each in distances]),
        numbers("F", [each.f for each in effects]),
        counts("df1", [each.df for each in effects]),
        counts("df2", [each.error_df for each in effects]),
    ]
