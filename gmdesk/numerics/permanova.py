"""Analysis of variance on distances, and the test of equal dispersions that goes with it."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.design import Design, Hypothesis, new_directions
from gmdesk.numerics.discriminant import group_means
from gmdesk.numerics.inference import t_margin
from gmdesk.numerics.permutation import Null, permutation_nulls
from gmdesk.numerics.products import Products


@dataclass(frozen=True, eq=False)
class Permuting:
    permutations: int
    seed: int
    strata: Ints | None = None


@dataclass(frozen=True, eq=False)
class Term:
    name: str
    df: int
    ss: float
    residual_ss: float
    null: Null  # of pseudo-F


def pseudo_f_test(
    products: Products, design: Design, hypothesis: Hypothesis, how: Permuting, progress: Progress = silent
) -> Term:
    """Permutes the residuals of the model that the term is added to (Freedman and Lane's method)."""
    df, residual_df = hypothesis.df, design.residual_df
    ss = float(products.along(hypothesis.added, np.arange(len(products))[None]).sum())
    residual_ss = float(products.residual_diagonal(design.basis).sum())
    if residual_df < 1 or residual_ss <= 1e-12 * products.total:
        raise InputError(
            "The model leaves no variation within its groups to test against; add rows, or leave out a term."
        )
    rest = products.without(hypothesis.reduced)

    def pseudo_f(term: Floats, model: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return term / df / (np.maximum(rest.total - model, 0) / residual_df)

    codes = _one_factor(design)
    if codes is not None:
        between, size = rest.within_groups(codes, 1 / np.bincount(codes))
    else:
        columns = np.hstack([hypothesis.added, new_directions(hypothesis.added, design.basis)])
        size = rest.bytes_along(columns.shape[1])

    def statistic(orders: Ints) -> Floats:
        if codes is not None:
            term = between(orders)
            return pseudo_f(term, term)
        sums = rest.along(columns, orders)
        return pseudo_f(sums[:df].sum(axis=0), sums.sum(axis=0))

    # Rows with the same predictors are interchangeable.
    alike = codes if codes is not None else np.unique(design.columns, axis=0, return_inverse=True)[1].ravel()
    (null,) = permutation_nulls(
        statistic, len(products), how.permutations, how.seed, progress, codes=alike, strata=how.strata, bytes_each=size
    )
    return Term(hypothesis.term, df, ss, residual_ss, null)


def _one_factor(design: Design) -> Ints | None:
    predictors = [each for block in design.blocks for each in block.predictors]
    return predictors[0].values.astype(int) if len(predictors) == 1 and predictors[0].levels else None


def jackknifed_share(products: Products, hypothesis: Hypothesis, confidence: float) -> tuple[float, float, float]:
    """A term's R² with the jackknife's correction for bias, and its interval, cut off at 0 and 1."""
    n = len(products)

    def residual_ss(basis: Floats) -> Floats:
        """Of all rows, and then without each. A row takes away its squared residual over 1 less its leverage."""
        squares, slack = products.residual_diagonal(basis), 1 - 1 / n - (basis**2).sum(axis=1)
        return np.asarray(squares.sum() - np.append(0, squares / np.where(slack > 1e-9, slack, np.inf)))

    reduced = hypothesis.reduced
    term = residual_ss(reduced) - residual_ss(np.hstack([reduced, hypothesis.added]))
    totals = residual_ss(reduced[:, :0])
    shares = term / np.where(totals > 1e-12 * totals[0], totals, np.inf)
    corrected = float(n * shares[0] - (n - 1) * shares[1:].mean())
    lower = jackknife_interval(corrected, shares[1:], confidence, lowest=0)[0]
    # The error of R² shrinks with R² itself, so a sample that shows little would get too low an upper limit.
    # The error of its root does not.
    roots = np.sqrt(np.maximum(shares, 0))
    upper = jackknife_interval(float(roots[0]), roots[1:], confidence, lowest=0)[1] ** 2 + corrected - shares[0]
    return corrected, lower, float(np.clip(upper, lower, 1))


def jackknife_interval(estimate: float, left_out: Floats, confidence: float, lowest: float) -> tuple[float, float]:
    """For a statistic that cannot exceed 1, from its values without each specimen."""
    n = len(left_out)
    margin = float(t_margin(np.sqrt((n - 1) * left_out.var()), n - 1, confidence))
    lower, upper = np.clip([estimate - margin, estimate + margin], lowest, 1).tolist()
    return lower, upper


def between_share_null(points: Floats, codes: Ints, permutations: int, seed: int, progress: Progress = silent) -> Null:
    """Of the share of the sum of squares that lies between the groups."""
    products = Products.of_points(points)
    between, size = products.within_groups(codes, 1 / np.bincount(codes) / products.total)
    return permutation_nulls(between, len(points), permutations, seed, progress, codes=codes, bytes_each=size)[0]


@dataclass(frozen=True, eq=False)
class Dispersion:
    distances: Floats  # from each specimen to the centroid of its group
    means: Floats
    f: float
    p: float


def dispersion(products: Products, codes: Ints, how: Permuting, progress: Progress = silent) -> Dispersion | None:
    """None where a group has under 3 specimens, or all specimens of each group are equally far from its centroid."""
    n, sizes = len(codes), np.bincount(codes)
    if sizes.min() < 3:
        return None
    members = (codes[:, None] == np.arange(len(sizes))) / np.sqrt(sizes)
    # Specimens lie nearer to their own centroid than to the true one, the more so the smaller their group.
    distances = np.sqrt(np.maximum(products.residual_diagonal(members), 0) * (sizes / (sizes - 1))[codes])
    means = group_means(distances[:, None], codes, len(sizes))[:, 0]
    residuals = distances - means[codes]
    between, within = float(sizes @ (means - distances.mean()) ** 2), float(residuals @ residuals)
    if within <= 1e-14 * float(distances @ distances):
        return None
    null = between_share_null(residuals[:, None], codes, how.permutations, how.seed, progress)
    p = Null(between / (between + within), null.values).p()
    return Dispersion(distances, means, between / (len(sizes) - 1) / (within / (n - len(sizes))), p)
