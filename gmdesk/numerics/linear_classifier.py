"""Linear discriminant analysis as a classifier: plain, shrunken or stepwise."""

from dataclasses import dataclass, replace

import numpy as np

from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.parallel import in_parallel
from gmdesk.core.progress import Progress, silent
from gmdesk.numerics import discriminant
from gmdesk.numerics.discriminant import Discriminant, canonical_variates, fit_discriminant, fit_shrunken
from gmdesk.numerics.stepwise import Step, choose_variables
from gmdesk.numerics.validation import Method, Model, Verdicts, fewest_fitted, splits


@dataclass(frozen=True, eq=False)
class LinearModel:
    fit: Discriminant
    priors: Floats
    chosen: tuple[int, ...] = ()  # by stepwise selection: variables or, with one unit, principal components
    steps: tuple[Step, ...] = ()

    def classify(self, values: Floats) -> Verdicts:
        return Verdicts.from_scores(np.log(self.priors) - self.fit.squared_distances(values) / 2)

    def scores(self, values: Floats) -> Floats:
        return (values - self.fit.mean) @ canonical_variates(self.fit).coefficients


@dataclass(frozen=True, eq=False)
class Linear(Method):
    fewest_df: int  # within groups, in the smallest fold: the model and all folds are reduced alike
    shrinkage: float | None = 0  # None to estimate it
    p_to_enter: float | None = None  # None to use all variables
    most_variables: int | None = None

    def fit(self, values: Floats, codes: Ints, units: Ints) -> LinearModel:
        if not np.ptp(values, axis=0).any():
            raise InputError(discriminant.NO_VARIATION)
        if self.p_to_enter is None:
            return LinearModel(self._fit(values, codes), self.priors)
        # A single coordinate depends on how the shapes are turned, so the choice is among their components.
        basis = discriminant.orthonormal_scores(values, True)[1] if self.one_unit else None
        candidates = values if basis is None else values @ basis
        most = min(self.most_variables or self.fewest_df, max(1, self.fewest_df))
        chosen, steps = choose_variables(candidates, codes, self.p_to_enter, most)
        if not chosen:
            raise InputError(discriminant.NO_VARIATION)
        fit = replace(self, one_unit=False)._fit(candidates[:, chosen], codes)
        whitening = np.zeros((candidates.shape[1], fit.whitening.shape[1]))
        whitening[chosen] = fit.whitening
        fit = replace(fit, mean=values.mean(axis=0), whitening=whitening if basis is None else basis @ whitening)
        return LinearModel(fit, self.priors, tuple(chosen), tuple(steps))

    def _fit(self, values: Floats, codes: Ints) -> Discriminant:
        if self.shrinkage == 0:
            return fit_discriminant(values, codes, self.one_unit, len(values) - len(self.priors) - self.fewest_df)
        return fit_shrunken(values, codes, self.one_unit, self.shrinkage)

    def foresee_leave_one_out(self, values: Floats) -> None:
        if self.shrinkage == 0 and self.p_to_enter is None:
            downdated = self.fewest_df // 2 if self.one_unit else None
            discriminant.foresee_refits(values, self.one_unit, discriminant.bearable_rank(self.fewest_df), downdated)

    def leave_one_out(self, values: Floats, codes: Ints, progress: Progress, fitted: Model | None) -> Verdicts | None:
        if self.shrinkage != 0 or self.p_to_enter is not None:
            return None
        fit = fitted.fit if isinstance(fitted, LinearModel) else self._fit(values, codes)
        squared = discriminant.leave_one_out(fit, values, codes, self.one_unit, progress)
        return Verdicts.from_scores(np.log(self.priors) - squared / 2)


def validated_scores(
    method: Linear, values: Floats, codes: Ints, units: Ints, folds: Ints, scores: Floats, progress: Progress = silent
) -> Floats:
    """Each row's scores on the variates of the fold that left it out.

    A fold's variates come in any sign and rotation, so they are turned onto the full model's `scores`.
    Only the rows that the fold was fitted to decide the turn.
    """
    if not fewest_fitted(codes, folds, len(method.priors)).all():
        raise InputError("A group has too few specimens to leave one out.")
    validated = scores.copy()

    def place(split: tuple[Ints, Ints]) -> None:
        known, tested = split
        own = method.fit(values[known], codes[known], units[known]).scores(values)
        left, _, right = np.linalg.svd(own[known].T @ scores[known], full_matrices=False)
        validated[tested] = own[tested] @ left @ right + scores[known].mean(axis=0)

    in_parallel(place, splits(codes, folds), int(folds.max()) + 1, progress)
    return validated
