"""What a classifier is, and the one way in which all of them are tried on specimens that they have not seen.

`codes` gives each row's group. `units` numbers the individuals from 0: rows of one are never parted.
`folds` gives the fold in which each row is tested, and -1 for a row that is only ever fitted.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar, Protocol

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.chance import seeded
from gmdesk.core.parallel import in_parallel
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics.describe import centre, is_constant
from gmdesk.numerics.permutation import Null, permutation_nulls


@dataclass(frozen=True, eq=False)
class Verdicts:
    classes: Ints
    posteriors: Floats  # rows x groups

    @staticmethod
    def from_scores(scores: Floats) -> "Verdicts":
        """From the logarithms of posteriors that do not yet sum to 1."""
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        return Verdicts(scores.argmax(axis=1), weights / weights.sum(axis=1, keepdims=True))

    def take(self, rows: Ints | slice) -> "Verdicts":
        return Verdicts(self.classes[rows], self.posteriors[rows])

    @property
    def log_posteriors(self) -> Floats:
        """They keep specimens apart whose largest posteriors all round to 1."""
        return np.log(np.maximum(self.posteriors, 1e-300))


class Model(Protocol):
    def classify(self, values: Floats) -> Verdicts: ...


@dataclass(frozen=True, eq=False)
class Method:
    """Everything that is learnt from data (scaling, PCA, tuning, selection) happens in `fit`, and so in each fold."""

    priors: Floats
    one_unit: bool  # the variables share a unit, as shape coordinates do, and are not standardised one by one

    fewest_members: ClassVar[int] = 1  # individuals of each group that a fit needs
    # A method that leans on how many members each group has can tell from those counts which group was left out.
    # On pure noise that gives 0% or 100%, so each of its folds is fitted to the same number from a group.
    counts_members: ClassVar[bool] = False

    def fit(self, values: Floats, codes: Ints, units: Ints) -> Model:
        raise TypeError(f"{type(self).__name__} does not fit")

    def fit_fold(self, values: Floats, codes: Ints, units: Ints) -> Model:
        """A fit that only has to classify, and may skip what a report would say of it."""
        return self.fit(values, codes, units)

    def seconds_to_fit(self, rows: int, variables: int) -> float:
        """Roughly, for a method whose validation can take too long."""
        return 0

    def foresee_leave_one_out(self, values: Floats) -> None:
        """Refuses it before any fit, if the data show that it would take too long."""

    def leave_one_out(self, values: Floats, codes: Ints, progress: Progress, fitted: Model | None) -> Verdicts | None:
        """For a method that has a quicker way than fitting once for each row. `fitted` is its fit to all rows."""
        return None


@dataclass(frozen=True, eq=False)
class Standardiser:
    """Puts variables on one footing, for methods that work with distances or penalties."""

    mean: Floats
    sd: Floats
    rotation: Floats | None  # into the span of the fitted rows, where that is smaller

    @staticmethod
    def of(values: Floats, one_unit: bool) -> "Standardiser":
        mean, centred = centre(values)
        variances = np.where(is_constant(values), 0, centred.var(axis=0, ddof=1))
        sd = np.sqrt(np.full(len(mean), variances.mean()) if one_unit else variances)
        sd[sd == 0] = np.inf  # what never varied says nothing
        wide = values.shape[1] > len(values)
        return Standardiser(mean, sd, np.linalg.qr((centred / sd).T).Q if wide else None)

    def __call__(self, values: Floats) -> Floats:
        """Distances and inner products with the fitted rows are those of the standardised variables."""
        standard = (values - self.mean) / self.sd
        if self.rotation is not None:
            inside = standard @ self.rotation
            standard = np.column_stack([inside, np.linalg.norm(standard - inside @ self.rotation.T, axis=1)])
        return standard


def _dealing_order(codes: Ints, units: Ints, seed: int) -> tuple[Ints, Ints]:
    """The individuals group by group, at random within each, and their groups."""
    group_of = np.zeros(int(units.max()) + 1, int)
    np.maximum.at(group_of, units, codes)
    order = seeded(seed).permutation(np.unique(units))
    order = order[np.argsort(group_of[order], kind="stable")]
    return order, group_of[order]


def stratified_folds(codes: Ints, units: Ints, count: int, seed: int) -> Ints:
    order, _ = _dealing_order(codes, units, seed)
    fold_of = np.zeros(int(units.max()) + 1, int)
    fold_of[order] = np.arange(len(order)) % count
    return fold_of[units]


def held_out_fold(codes: Ints, units: Ints, share: float, seed: int) -> Ints:
    """That share of each group's individuals, at least one and never all, is tested."""
    order, groups = _dealing_order(codes, units, seed)
    sizes = np.bincount(groups)
    wanted = np.minimum(np.maximum(np.floor(share * sizes + 0.5), 1), sizes - 1)
    place = np.arange(len(order)) - (np.cumsum(sizes) - sizes)[groups]
    return np.where(np.isin(units, order[place < wanted[groups]]), 0, -1)


def fewest_fitted(codes: Ints, folds: Ints, groups: int) -> Ints:
    """For each group, the fewest of its rows that any fold is fitted to."""
    tested = folds >= 0
    cells, sizes = np.unique(folds[tested] * groups + codes[tested], return_counts=True)
    most_tested = np.zeros(groups, int)
    np.maximum.at(most_tested, cells % groups, sizes)
    return np.bincount(codes, minlength=groups) - most_tested


def splits(codes: Ints, folds: Ints, even: bool = False, seed: int = 1) -> Iterator[tuple[Ints, Ints]]:
    """The rows to fit and the rows to test. With `even`, each fold has the same number of each group to fit."""
    random = seeded(seed) if even else None
    wanted = fewest_fitted(codes, folds, int(codes.max()) + 1)
    for fold in np.unique(folds[folds >= 0]).tolist():
        fitted = np.flatnonzero(folds != fold)
        if random:
            members = (random.permutation(fitted[codes[fitted] == code]) for code in range(len(wanted)))
            fitted = np.sort(np.concatenate([rows[:size] for rows, size in zip(members, wanted, strict=True)]))
        yield fitted, np.flatnonzero(folds == fold)


def cross_validate(
    method: Method,
    values: Floats,
    codes: Ints,
    units: Ints,
    folds: Ints,
    seed: int = 1,
    progress: Progress = silent,
    fitted: Model | None = None,
) -> Verdicts:
    """The verdicts on the tested rows, in their order. `fitted` is the fit to all rows, if there is one already."""
    count = len(np.unique(folds[folds >= 0]))
    if count == len(values) and (quickly := method.leave_one_out(values, codes, progress, fitted)):
        return quickly
    classes, posteriors = np.zeros(len(values), int), np.zeros((len(values), len(method.priors)))

    def test(split: tuple[Ints, Ints]) -> None:
        known, tested = split
        verdicts = method.fit_fold(values[known], codes[known], units[known]).classify(values[tested])
        classes[tested], posteriors[tested] = verdicts.classes, verdicts.posteriors

    in_parallel(test, splits(codes, folds, method.counts_members, seed), count, progress)
    return Verdicts(classes, posteriors).take(np.flatnonzero(folds >= 0))


def label_nulls(
    statistic: Callable[[Ints], Floats],
    codes: Ints,
    units: Ints,
    sides: Ints,
    permutations: int,
    seed: int,
    progress: Progress = silent,
) -> list[Null]:
    """The statistic under group labels dealt out at random, within each of the `sides` of a held-out split.

    Whole individuals change group or, where some individual is in several groups, rows change within individuals.
    """
    _, first, owner = np.unique(units, return_index=True, return_inverse=True)
    if (codes[first][owner] != codes).any():
        sides, first, owner = units, np.arange(len(codes)), np.arange(len(codes))

    def of_orders(orders: Ints) -> Floats:
        return np.array([statistic(codes[first][np.argsort(order)][owner]) for order in orders])

    # Each arrangement is a whole validation, so they come one at a time and progress is seen.
    return permutation_nulls(
        of_orders, len(first), permutations, seed, progress, codes=codes[first], strata=sides[first], bytes_each=8e6
    )


def shuffled_labels(codes: Ints, units: Ints, seed: int) -> Ints:
    """One such dealing."""
    random = seeded(seed, 1)
    _, first, owner = np.unique(units, return_index=True, return_inverse=True)
    if (codes[first][owner] == codes).all():
        return random.permutation(codes[first])[owner]
    shuffled = codes.copy()
    shuffled[np.argsort(units, kind="stable")] = codes[np.lexsort((random.random(len(codes)), units))]
    return shuffled
