"""What all classifiers share: their options, and the specimens laid out for fitting and testing."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases, Matrix
from gmdesk.analyses.common_options import Columns, Seed
from gmdesk.analyses.method_text import EXACT_INTERVALS, percent
from gmdesk.core.arrays import Bools, Floats, Ints
from gmdesk.core.errors import InputError
from gmdesk.core.formula import Formula
from gmdesk.core.groups import Groups, Specimens
from gmdesk.core.limits import require_memory, require_time
from gmdesk.core.options import Choice, Expression, Group, Number, Numbers
from gmdesk.core.progress import Progress, silent, stage
from gmdesk.core.words import count, listing, quoted
from gmdesk.numerics.permutation import Null
from gmdesk.numerics.validation import (
    Method,
    Model,
    Verdicts,
    cross_validate,
    fewest_fitted,
    held_out_fold,
    label_nulls,
    stratified_folds,
)

Validation = Annotated[
    str,
    Choice(
        "Validation",
        {"leave-one-out": "Leave-one-out", "k-fold": "Stratified k-fold", "test-set": "Held-out test set"},
        help="How specimens are kept out of the fit, so that the accuracy is what new specimens would get.",
    ),
]
_PRIORS = {"equal": "Equal", "proportional": "Proportional to group size", "given": "Given"}


@dataclass(frozen=True, eq=False)
class Study:
    """The specimens in order: those that the model is fitted to, a held-out test set, and those without a group."""

    data: Matrix  # of the fitted ones
    values: Floats  # of all
    specimens: Specimens  # all
    groups: Groups  # of those that have one, as are `units` and `folds`
    units: Ints
    folds: Ints
    priors: Floats
    validation: str  # its name, in lower case
    notes: tuple[str, ...]

    @property
    def fitted(self) -> int:
        return len(self.data.values)

    @property
    def known(self) -> int:
        return len(self.folds)

    @property
    def tested(self) -> Ints:
        return np.flatnonzero(self.folds >= 0)

    @property
    def one_unit(self) -> bool:
        return self.data.shapes is not None

    @property
    def variables(self) -> str:
        """Their number, as words for a note."""
        return count(self.data.dimensions, "shape dimension" if self.one_unit else "variable")

    @property
    def fewest_df(self) -> int:
        """Within groups, in the fold that has least to fit."""
        return self.known - int(np.bincount(self.folds[self.tested]).max()) - len(self.priors)

    @property
    def fewest_fitted(self) -> Ints:
        return fewest_fitted(self.groups.codes, self.folds, len(self.priors))

    def fit(self, method: Method) -> Model:
        return method.fit(self.data.values, self.groups.codes[: self.fitted], self.units[: self.fitted])


@dataclass(frozen=True, eq=False)
class Outcome:
    """How one classifier did."""

    name: str
    model: Model
    validated: Verdicts  # of the tested rows
    applied: Verdicts  # of all rows, by the model itself
    null: Null | None


class Classifier(Analysis):
    columns: Columns
    group: Annotated[
        str,
        Group(
            "Group", unknown="predicted", at_least=2, help="Rows with an empty or ? group are classified, not fitted."
        ),
    ]
    priors: Annotated[
        str, Choice("Priors", _PRIORS, rare=True, help="How likely each group is before a specimen is measured.")
    ] = "equal"
    prior_values: Annotated[
        tuple[float, ...] | None,
        Numbers(
            "Prior of each group", 0, exclusive=True, unset="such as 1 3", rare=True, when=("priors", "given"),
            help="In the order of the groups. They are scaled to sum to 1.",
        ),
    ] = None  # fmt: skip
    validation: Validation = "leave-one-out"
    folds: Annotated[int, Number("Folds", 2, 1000, whole=True, when=("validation", "k-fold"))] = 5
    test_share: Annotated[
        float,
        Number(
            "Share held out", 0, 1, exclusive=True, when=("validation", "test-set"),
            help="Of each group, drawn at random.",
        ),
    ] = 0.3  # fmt: skip
    test_where: Annotated[
        str,
        Expression(
            "Or hold out where", "site == 'Brod'", when=("validation", "test-set"),
            help="The test set is the rows that meet this condition, instead of a random share.",
        ),
    ] = ""  # fmt: skip
    individual: Annotated[
        str | None,
        Group(
            "Individual", unknown="kept", offered="never", rare=True,
            help="Where one individual has several rows, the column that names it. Its rows stay in one fold.",
        ),
    ] = None  # fmt: skip
    permutations: Annotated[
        int,
        Number(
            "Permutations", 0, 1_000_000, whole=True, rare=True,
            help="Tests the accuracy by repeating the whole validation with shuffled groups. 0 for none; 999 is usual.",
        ),
    ] = 0  # fmt: skip
    seed: Seed = 1

    def fewest_members(self) -> int:
        """The rows of each group that a fit needs."""
        return 1

    def check(self, cases: Cases) -> None:
        groups, units = cases.groups(self.group), self._units(cases)
        self._priors(groups)
        fewest = self.fewest_members() + 1
        sizes = np.bincount(np.unique(units * len(groups.levels) + groups.codes) % len(groups.levels))
        if small := _named(groups, sizes < fewest):
            raise InputError(
                f"Each group of {quoted(groups.name)} needs at least {fewest} "
                f"{'individuals' if self.individual else 'specimens'}, but {listing(small, 3)} "
                f"{'has' if len(small) == 1 else 'have'} fewer; "
                "exclude those rows, or empty their group to classify them."
            )
        folds = self._folds(cases, groups.codes, units)
        if small := _named(groups, fewest_fitted(groups.codes, folds, len(sizes)) < fewest - 1):
            way = "hold out fewer rows" if self.validation == "test-set" else "use more folds or leave-one-out"
            raise InputError(f"The validation leaves too few specimens of {listing(small, 3)} to fit; {way}.")

    def study(self, cases: Cases) -> Study:
        groups, units = cases.groups(self.group), self._units(cases)
        folds = self._folds(cases, groups.codes, units)
        held_out = self.validation == "test-set"
        order = np.argsort(folds, kind="stable") if held_out else np.arange(len(cases))
        fitted = replace(cases, rows=cases.rows[folds < 0]) if held_out else cases
        others = cases.rows[order[len(fitted) :]]
        others = np.append(others, cases.unknown.rows) if cases.unknown else others
        variables = sum(len(cases.sheet.columns_behind(name)) for name in self.columns)
        rows = len(fitted) + len(others)
        require_memory(
            8.0 * rows * (6 * variables + 8 * len(groups.levels)) + 32.0 * min(rows, variables) ** 2,
            f"Classifying {rows:,} rows of {variables:,} variables into {len(groups.levels):,} groups",
            "choose fewer rows or columns",
        )
        data = fitted.matrix(self.columns)
        data.require_variation()
        values, ids, names = data.values, fitted.ids, fitted.names
        notes = fitted.shape_notes() if held_out else []
        if len(others):
            rest = Cases(cases.sheet, others, others, reference=fitted)
            values = np.vstack([values, rest.matrix(self.columns).values])
            ids, names = np.append(ids, rest.ids), names + rest.names
            notes += rest.shape_notes()
        groups = replace(groups, codes=groups.codes[order])
        everyone = replace(groups, codes=np.append(groups.codes, np.full(rows - len(cases), -1)))
        if held_out:
            notes.append(
                f"The model was fitted to {len(fitted)} specimens and tested on the other {folds.size - len(fitted)}."
            )
        if self.individual:
            notes.append(f"The rows of each of the {units.max() + 1} individuals were left out together.")
        name = {"k-fold": f"{folds.max() + 1}-fold", "test-set": "test set"}.get(self.validation, self.validation)
        priors = self._priors(replace(groups, codes=groups.codes[: len(fitted)]))
        specimens = Specimens(ids, names, everyone)
        return Study(data, values, specimens, groups, units[order], folds[order], priors, name, tuple(notes))

    def outcome(self, study: Study, name: str, method: Method, progress: Progress = silent) -> Outcome:
        """Fits, validates and, if asked, tests the accuracy by permutation."""
        fits = 1 + len(np.unique(study.folds[study.tested])) * (study.fitted == study.known)
        require_time(
            fits * method.seconds_to_fit(*study.data.values.shape),
            f"Fitting {name} to {study.fitted:,} specimens {count(fits, 'time')}",
            "use fewer rows or folds, or linear discriminant analysis",
        )
        if fits > study.fitted:
            method.foresee_leave_one_out(study.data.values)
        values, units, model = study.values[: study.known], study.units, study.fit(method)
        applied = model.classify(study.values)
        held_out, share = study.fitted < study.known, 1 / (1 + self.permutations)
        if held_out:
            validated = applied.take(study.tested)
        else:
            codes, folds = study.groups.codes, study.folds
            validated = cross_validate(method, values, codes, units, folds, self.seed, stage(progress, 0, share), model)

        def accuracy(codes: Ints) -> Floats:
            folds = (
                stratified_folds(codes, units, self.folds, self.seed) if self.validation == "k-fold" else study.folds
            )
            if not fewest_fitted(codes, folds, len(study.priors)).all():
                return np.ones(1)  # no model can be fitted; counting it as better than the observed is the safe side
            verdicts = cross_validate(method, values, codes, units, folds, self.seed)
            return np.array([np.mean(verdicts.classes == codes[folds >= 0])])

        null = None
        if self.permutations:
            (null,) = label_nulls(
                accuracy, study.groups.codes, units, np.minimum(study.folds, 0), self.permutations, self.seed,
                stage(progress, share, 1),
            )  # fmt: skip
        return Outcome(name, model, validated, applied, null)

    def validation_text(self, study: Study) -> str:
        """Two sentences for the methods."""
        priors = {"equal": "equal priors", "proportional": "priors proportional to group size"}.get(
            self.priors, "priors of " + ", ".join(f"{prior:.3g}" for prior in study.priors)
        )
        if self.validation == "test-set":
            held = (
                f"where {self.test_where}" if self.test_where else f"a random {percent(self.test_share)} of each group"
            )
            how = f"on a held-out test set ({held})"
        else:
            how = f"by {'stratified ' * (self.validation == 'k-fold')}{study.validation} cross-validation"
            how += ", repeating any scaling, reduction, selection and tuning in each fold"
        return (
            f" Accuracy with {priors} was estimated {how}"
            + ", and an individual's rows were held out together" * bool(self.individual)
            + f". It was given with 95% {EXACT_INTERVALS}"
            + ", and tested by repeating the validation with shuffled groups" * bool(self.permutations)
            + "."
        )

    def _units(self, cases: Cases) -> Ints:
        """Numbered by the rows' identities, so that sorting the sheet changes no fold."""
        ids = cases.ids
        if self.individual:
            codes = cases.groups(self.individual).codes
            first = np.full(int(codes.max()) + 2, ids.max())
            np.minimum.at(first, codes, ids)
            ids = np.where(codes >= 0, first[codes], ids)
        return np.unique(ids, return_inverse=True)[1]

    def _folds(self, cases: Cases, codes: Ints, units: Ints) -> Ints:
        if self.validation == "leave-one-out":
            return units
        if self.validation == "k-fold":
            return stratified_folds(codes, units, self.folds, self.seed)
        if not self.test_where:
            return held_out_fold(codes, units, self.test_share, self.seed)
        tested = np.nan_to_num(Formula(self.test_where).on(cases.sheet))[cases.rows] != 0
        if not tested.any():
            raise InputError(f"No row with a group meets {quoted(self.test_where)}, so there is no test set.")
        if len(both := np.flatnonzero(np.isin(units, units[~tested]) & tested)):
            raise InputError(
                f"The test set has {listing((cases.names[row] for row in both), 3)}, but other rows of the same "
                "individuals would be fitted; hold out whole individuals."
            )
        return np.where(tested, 0, -1)

    def _priors(self, groups: Groups) -> Floats:
        weights = np.ones(len(groups.levels)) if self.priors == "equal" else groups.sizes.astype(float)
        if self.priors == "given":
            weights = np.array(self.prior_values or ())
            if len(weights) != len(groups.levels):
                raise InputError(
                    f"Give {count(len(groups.levels), 'prior')}, one each for {listing(map(quoted, groups.names))}."
                )
        return np.asarray(weights / weights.sum())


def _named(groups: Groups, chosen: Bools) -> list[str]:
    return [quoted(groups.names[code]) for code in np.flatnonzero(chosen)]
