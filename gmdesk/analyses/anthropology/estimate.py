import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np

from gmdesk.analyses.base import Analysis
from gmdesk.analyses.cases import Cases
from gmdesk.analyses.common_options import Columns, Confidence
from gmdesk.analyses.shared.casework.incomplete_cases import (
    NO_REFERENCE,
    NO_VARIABLE,
    Ranges,
    Unknowns,
    casework_of,
    data_notes,
    is_far_out,
    landmark_method,
    reference_sizes,
    require_unknowns,
    shape_warnings,
    specimens_named,
    value_warnings,
    variables_used,
)
from gmdesk.analyses.shared.casework.wrong_units import with_unit_warning
from gmdesk.core.arrays import Floats, Ints
from gmdesk.core.column import Column
from gmdesk.core.errors import InputError
from gmdesk.core.options import Group, Variable
from gmdesk.core.progress import Progress
from gmdesk.core.report import Finding, NewColumns, Plot, Report, Table, counts, finding, matrix, numbers, texts
from gmdesk.core.sheet import Sheet
from gmdesk.core.words import count, listing, quoted
from gmdesk.figures.casework import AmongEstimates, Casework
from gmdesk.figures.estimates import Estimates, EstimatesPlot
from gmdesk.numerics.incomplete import Shared
from gmdesk.numerics.prediction import Predictor, fit_predictor

_EXTRAPOLATED = "extrapolated"
_TOO_GOOD, _SPARE_ROWS = 0.995, 5  # an R², and the rows beyond the variables that keep it from being luck
_USUAL_Y = re.compile(r"(?i)(living.|body.)?(stature|height|mass|weight|age)(.at.death)?(\W.*|_(cm|mm|kg))?")


@dataclass(frozen=True, eq=False)
class _Found:
    """A row for each unknown specimen."""

    estimates: Floats  # with their limits
    models: Floats  # reference specimens, leave-one-out error, standard error of estimate, R²
    equations: Floats  # the intercept, then a slope for each number column
    variables: Ints
    warnings: list[list[str]]


class Estimate(Analysis):
    """Estimates stature, body mass or age from whichever measurements each specimen has.
    Start on the sheet with the reference sample.

    The unknowns are the rows that lack the value, or those of another sheet.
    """

    title = "Estimate stature, mass or age"
    synonyms = (
        "stature estimation", "body mass", "age at death", "prediction interval", "inverse calibration", "body height",
        "living height", "weight",
    )  # fmt: skip
    gaps = "kept"
    example = ("simulated-cemetery", {"y": "stature", "columns": ["femur_length", "tibia_length", "humerus_length"]})

    y: Annotated[str, Variable("To be estimated", predicted=True, help="Rows where this is empty get an estimate.")]
    columns: Columns
    group: Annotated[
        str | None,
        Group(
            "Separately by", unknown="kept", offered="never",
            help="Such as sex. A specimen whose group is unknown is estimated from the whole reference.",
        ),
    ] = None  # fmt: skip
    unknowns: Unknowns = None
    confidence: Confidence = 0.95

    @classmethod
    def prefilled(cls, sheet: Sheet, values: dict[str, Any], selected: Sequence[Column]) -> dict[str, Any]:
        """Stature need not be the last column."""
        offered = [name for name in (*(values["columns"] or ()), values["y"]) if name]
        usual = [name for name in offered if _USUAL_Y.fullmatch(name)]
        if not usual or values["y"] in usual:
            return values
        return {**values, "y": usual[0], "columns": tuple(name for name in offered if name != usual[0])}

    def check(self, cases: Cases) -> None:
        if self.y in self.columns:
            raise InputError(f"{quoted(self.y)} is what is estimated, so it cannot also be one of the columns.")
        if cases.sheet.size_of(self.y):
            raise InputError("Centroid size cannot be estimated as it is; send it to the sheet from a Procrustes fit.")
        require_unknowns(cases, self.y, self.unknowns, "estimated")

    def report(self, cases: Cases, progress: Progress) -> Report:
        work, unknown, y = casework_of(cases, self.columns, self.group), cases.unknown, cases.values(self.y)
        assert unknown is not None
        ranges, own_groups = Ranges.of(work), self._own_groups(work, unknown)
        found = self._estimate_all(work, ranges, y, own_groups, progress)
        answered = np.flatnonzero(~np.isnan(found.estimates[:, 0]))
        shown = Estimates("", tuple(unknown.names[row] for row in answered.tolist()), found.estimates[answered])
        plots: list[Plot] = [
            EstimatesPlot(
                key="estimates", title="Estimates", sets=(shown,), quantity=self.y, confidence=self.confidence,
                interval="prediction interval",
            ),
            AmongEstimates(
                key="specimen", title="Among the reference", casework=work, answered=answered, y=y, y_name=self.y,
                own_groups=own_groups, confidence=self.confidence,
            ),
        ]  # fmt: skip
        names = (f"{self.y} {each}" for each in ("estimate", "lower", "upper"))
        new = NewColumns(
            "Estimates", unknown.ids, tuple(map(Column.of_numbers, names, found.estimates.T)), bool(self.unknowns)
        )
        method = (
            f"For each unknown, {self.y} was regressed by least squares (inverse calibration; Konigsberg et al. 1998) "
            "on the variables that the unknown had, in the reference specimens "
            f"{f'of the same {self.group} (where known) ' * bool(self.group)}that had them all"
            f"{reference_sizes(found.models[:, 0])}; nothing was imputed. "
            f"Estimates were given with {100 * self.confidence:g}% prediction intervals, and the error of each "
            f"equation was estimated by leave-one-out cross-validation.{landmark_method(work)}"
        )
        report = Report(
            [self._lead(unknown.names, found, answered)],
            plots if len(answered) else [],
            self._tables(work, ranges, unknown, found),
            [*self._too_good(found), *_notes(unknown.names, found), *data_notes(work, ranges, found.warnings)],
            [new],
            method=method,
        )
        return with_unit_warning(report, cases, (self.y, *self.columns), self.group)

    def _too_good(self, found: _Found) -> list[str]:
        """Published tables and site reports often list statures that a formula gave."""
        references, r_squared = found.models[:, 0], found.models[:, 3]
        if not ((r_squared > _TOO_GOOD) & (references >= found.variables + _SPARE_ROWS)).any():
            return []
        return [
            f"In the reference, {self.y} follows from the measurements almost exactly. If it was itself calculated "
            "from them, the intervals leave out that formula's error and are far too narrow."
        ]

    def _own_groups(self, work: Casework, unknown: Cases) -> Ints:
        if not (self.group and work.specimens.groups and self.group in unknown.sheet.by_name):
            return np.full(len(unknown), -1)
        names = work.specimens.groups.names
        codes = {key: code for spell in (str.casefold, str) for code, key in enumerate(map(spell, names))}
        return np.array([codes.get(own, codes.get(own.casefold(), -1)) for own in unknown.groups(self.group).labels()])

    def _estimate_all(self, work: Casework, ranges: Ranges, y: Floats, own_groups: Ints, progress: Progress) -> _Found:
        n, reference, groups, done = len(work.unknown), work.reference, work.specimens.groups, 0
        estimates, models, equations = (np.full((n, width), np.nan) for width in (3, 4, 1 + work.raw.shape[1]))
        found = _Found(estimates, models, equations, np.zeros(n, int), value_warnings(work, ranges))
        for has, alike in reference.patterns(work.unknown):
            progress(done / n)
            done += len(alike)
            found.variables[alike], complete = variables_used(work, has)[0], reference.rows_with(has)
            for code in np.unique(own_groups[alike]).tolist():
                members = alike[own_groups[alike] == code]
                rows = complete[groups.codes[complete] == code] if groups and code >= 0 else complete
                shared = reference.shared(has, rows) if has.any() and len(rows) > 2 else None
                if shared is None or (fit := fit_predictor(shared, y[rows])) is None:
                    for row in members.tolist():
                        found.warnings[row].append(NO_REFERENCE if has.any() else NO_VARIABLE)
                    continue
                values = shared.variables_of(work.unknown[members])
                estimates[members] = fit.predict(values, self.confidence)
                models[members] = len(rows), fit.left_out_error, fit.error, fit.r_squared
                if not shared.sets:
                    equations[np.ix_(members, [0, *(1 + shared.numbers)])] = fit.intercept, *fit.slopes
                pooled = [f"{self.group} not known: from all groups together"] * bool(self.group and code < 0)
                beyond = _extrapolations(work, shared, fit, values)
                for row, own, shape in zip(members, beyond, shape_warnings(shared, work.unknown[members]), strict=True):
                    found.warnings[row] += [*shape, *own, *pooled]
        return found

    def _lead(self, names: Sequence[str], found: _Found, answered: Ints) -> Finding:
        values = {"y": self.y, "estimated": len(answered), "level": self.confidence}
        if not len(answered):
            return finding("{y} could not be estimated for any specimen; the table says why.", **values)
        sound = [row for row in answered.tolist() if not is_far_out(found.warnings[row])] or answered.tolist()
        doubted = listing((names[row] for row in sorted({*answered.tolist()} - {*sound})), 3)
        estimate, lower, upper = found.estimates[sound].T
        if len(names) == 1:
            return finding(
                "The estimated {y} of {name} is {estimate} ({level:level} prediction interval {lower} to {upper}).",
                name=names[0], estimate=estimate[0], lower=lower[0], upper=upper[0], **values,
            )  # fmt: skip
        return finding(
            "Estimated {y} for {estimated} of {specimens}: from {lowest} to {highest}, typically to within ± {margin} "
            "({level:level} prediction interval)" + ", apart from {doubted}" * bool(doubted) + ".",
            doubted=doubted, specimens=count(len(names), "specimen"), lowest=estimate.min(), highest=estimate.max(),
            margin=np.median(upper - estimate), **values,
        )  # fmt: skip

    def _tables(self, work: Casework, ranges: Ranges, unknown: Cases, found: _Found) -> list[Table]:
        who, table = (
            texts("Specimen", unknown.names),
            partial(Table, row_ids=unknown.ids, of_other_sheet=bool(self.unknowns)),
        )
        fields = [
            who,
            *matrix(("Estimate", "PI lower", "PI upper"), found.estimates),
            counts("Variables", found.variables),
            numbers("Leave-one-out error", found.models[:, 1]),
            texts("Warnings", ["; ".join(own) for own in found.warnings]),
        ]
        note = (
            f"PI is the {100 * self.confidence:g}% prediction interval, for one individual. The leave-one-out error is "
            "the root mean square of the reference specimens' errors."
        )
        tables = [table("estimates", "Estimates", fields, note=note)]
        if np.isnan(found.models).all():
            return tables
        fields = [who, counts("Reference specimens", found.models[:, 0]), *matrix(("SEE", "R²"), found.models[:, 2:])]
        if not np.isnan(found.equations).all():
            fields += matrix(("Intercept", *ranges.names), found.equations[:, [0, *(1 + work.reference.numbers)]])
        note = "SEE is the standard error of estimate. Under each variable stands its slope."
        return [*tables, table("models", "Each specimen's equation", fields, note=note)]


def _extrapolations(work: Casework, shared: Shared, fit: Predictor, values: Floats) -> Iterator[list[str]]:
    plain, known = values[:, : len(shared.numbers)], shared.values[:, : len(shared.numbers)]
    unusual = fit.leverage(values) > fit.leverages.max() * (1 + 1e-9)
    for outside, odd in zip((plain < known.min(axis=0)) | (plain > known.max(axis=0)), unusual, strict=True):
        if outside.any():
            blocks = work.blocks[:, 1].searchsorted(shared.numbers[outside])
            yield [f"{_EXTRAPOLATED} in {listing((work.block_names[i] for i in blocks), 3)}"]
        else:
            yield [f"{_EXTRAPOLATED}: no reference specimen has so unusual a combination"] * bool(odd)


def _notes(names: Sequence[str], found: _Found) -> list[str]:
    said = {
        _EXTRAPOLATED: "The interval may not hold for {}: extrapolated beyond the reference.",
        NO_VARIABLE: "No usable variable in {}.",
        NO_REFERENCE: "Too few reference specimens have all the variables of {}, or vary in them; use fewer columns.",
    }
    pairs = list(zip(names, found.warnings, strict=True))
    who = {start: [name for name, own in pairs if any(each.startswith(start) for each in own)] for start in said}
    return [said[start].format(specimens_named(who[start])) for start in said if who[start]]
