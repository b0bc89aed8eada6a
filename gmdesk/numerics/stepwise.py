"""Stepwise choice of discriminating variables by Wilks' lambda."""

from dataclasses import dataclass

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.lazy import special
from gmdesk.numerics.describe import centre
from gmdesk.numerics.discriminant import group_means

_TOLERANCE = 1e-7  # a variable with less of its within-group variance left repeats the chosen ones


@dataclass(frozen=True)
class Step:
    variable: int
    entered: bool  # or else removed
    wilks: float  # of the variables that are chosen after this step
    f: float
    df: tuple[int, int]
    p: float


class _Squares:
    """A matrix of sums of squares and products, of which only the chosen variables' rows are ever made."""

    def __init__(self, deviations: Floats) -> None:
        self._deviations = deviations
        self._rows: dict[int, Floats] = {}
        self.diagonal = (deviations * deviations).sum(axis=0)

    def given(self, chosen: list[int]) -> Floats:
        """Each variable's residual sum of squares on the chosen ones, other than itself."""
        if not chosen:
            return np.asarray(self.diagonal)
        for index in set(chosen) - self._rows.keys():
            self._rows[index] = self._deviations[:, index] @ self._deviations
        rows = np.array([self._rows[index] for index in chosen])
        inverse = np.linalg.inv(rows[:, chosen])
        left = self.diagonal - (rows * (inverse @ rows)).sum(axis=0)
        left[chosen] = 1 / inverse.diagonal()
        return np.asarray(left)


def choose_variables(values: Floats, codes: Ints, p_to_enter: float, most: int) -> tuple[list[int], list[Step]]:
    """Adds the variable that lowers lambda most, and removes one whose p has risen above twice `p_to_enter`.

    The best single variable enters whatever its p, so that there is a model to validate.
    """
    n, groups = len(values), int(codes.max()) + 1
    centred = centre(values)[1]
    sd = centred.std(axis=0)
    centred /= np.where(sd > 0, sd, 1)
    total, within = _Squares(centred), _Squares(centred - group_means(centred, codes, groups)[codes])
    chosen: list[int] = []
    steps: list[Step] = []
    wilks, seen = 1.0, set[frozenset[int]]()

    def step(index: int, partial: float, entered: bool) -> Step:
        df = groups - 1, n - groups - len(chosen) + (not entered)
        f = max(1 / partial - 1, 0) * df[1] / df[0]
        after = wilks * partial if entered else wilks / partial
        return Step(index, entered, after, f, df, float(special.fdtrc(*df, f)))

    while frozenset(chosen) not in seen:
        seen.add(frozenset(chosen))
        left = within.given(chosen)
        usable = left > _TOLERANCE * np.maximum(within.diagonal, _TOLERANCE)
        usable[chosen] = True
        partial = np.divide(left, total.given(chosen), out=np.full(len(left), np.inf), where=usable)
        # Rounded, so that the choice between variables that are equally good does not hang on the unit.
        ranked = partial.round(11)
        weakest = max(chosen, key=lambda index: ranked[index], default=0)
        ranked[chosen] = np.inf
        best = int(ranked.argmin())
        if len(chosen) > 1 and (made := step(weakest, partial[weakest], False)).p > 2 * p_to_enter:
            chosen.remove(weakest)
        elif len(chosen) >= min(most, n - groups) or np.isinf(ranked[best]):
            break
        elif (made := step(best, partial[best], True)).p <= p_to_enter or not chosen:
            chosen.append(best)
        else:
            break
        steps.append(made)
        wilks = made.wilks
    return chosen, steps
